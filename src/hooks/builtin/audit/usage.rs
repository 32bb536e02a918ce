//! Logs sessions, each use of a skill, agent, rule or MCP server, quality gates and failures.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{INPUT_CHARS, OUTPUT_CHARS, log};
use crate::clients::claude::layout;
use crate::guard::shell::Simple;
use crate::hooks::builtin::quality::test_result;
use crate::hooks::context::Context;
use crate::hooks::handler::Handler;
use crate::log::inventory::{self, Usable};
use crate::log::record::{FailedCommand, Gate, Invoker, Record};
use crate::log::{both_ends, excerpt};
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::item::Kind;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;
use crate::resolve::Resolved;

const LINTERS: [&str; 8] = [
    "eslint",
    "mypy",
    "pyright",
    "tsc",
    "flake8",
    "pylint",
    "shellcheck",
    "golangci-lint",
];

pub fn run(context: &Context) -> Result<Reply> {
    match context.event.name {
        EventName::SessionStart => log_session_start(context)?,
        EventName::InstructionsLoaded => log_rule(context)?,
        _ => {
            if let Some(record) = record_of_event(context) {
                log(context, &record)?;
            }
        }
    }
    Ok(Reply::default())
}

/// All that a session could use, with the hooks last.
pub fn usable(resolved: &Resolved, handlers: Vec<Handler>) -> Vec<Usable> {
    let hooks: BTreeSet<String> = handlers.into_iter().map(|handler| handler.id).collect();
    let mut things = inventory::take(&resolved.project, &resolved.reader);
    things.extend(hooks.into_iter().map(Usable::hook));
    things
}

fn log_session_start(context: &Context) -> Result<()> {
    let client = context.client.spec().name;
    let source = context.event.source.as_str();
    log(context, &Record::SessionStart { client, source })?;
    if matches!(source, "compact" | "clear") {
        return Ok(());
    }

    let handlers = context.handlers().into_iter();
    let hooks: BTreeSet<String> = handlers.map(|it| Usable::hook(it.id).key()).collect();
    let others = inventory::keys(context.project, &context.resolved.reader);
    let mut items: Vec<&str> = others
        .lines()
        .chain(hooks.iter().map(String::as_str))
        .collect();
    items.sort_unstable();
    log(context, &Record::Inventory { items })
}

fn log_rule(context: &Context) -> Result<()> {
    let file = context.project.relative(&context.event.loaded_file);
    let Some((Kind::Rule, name)) = file.as_ref().and_then(layout::item_at) else {
        return Ok(());
    };
    let reason = &context.event.load_reason;
    log(context, &Record::Rule { name, reason })
}

fn record_of_event<'a>(context: &Context<'a>) -> Option<Record<'a>> {
    let event = context.event;
    let names_agent = !event.agent_type.is_empty();
    match event.name {
        EventName::SessionEnd => Some(Record::SessionEnd {
            reason: &event.reason,
        }),
        EventName::UserPromptExpansion => Some(Record::Skill {
            name: &event.command_name,
            by: Invoker::User,
        }),
        EventName::SubagentStart if names_agent => Some(Record::Agent {
            name: &event.agent_type,
            id: Some(&event.agent_id),
        }),
        EventName::SubagentStop if names_agent => Some(Record::AgentEnd {
            name: &event.agent_type,
            id: &event.agent_id,
        }),
        _ => record_of_tool_call(context),
    }
}

fn record_of_tool_call<'a>(context: &Context<'a>) -> Option<Record<'a>> {
    let event = context.event;
    match &event.tool {
        ToolName::Skill => Some(Record::Skill {
            name: event.skill.trim_start_matches('/'),
            by: Invoker::Model,
        }),
        // The call stands in for the subagent's start where the client has no event for that.
        ToolName::Agent
            if context
                .client
                .hook_slot(&EventName::SubagentStart)
                .is_none() =>
        {
            Some(Record::Agent {
                name: event.subagent_type(),
                id: None,
            })
        }
        ToolName::Bash if test_result::has_outcome(context) => record_of_command(context),
        other => {
            let (server, tool) = other.as_str().strip_prefix("mcp__")?.split_once("__")?;
            Some(Record::Mcp {
                name: server,
                tool,
                ok: !event.is_failure(),
            })
        }
    }
}

fn record_of_command(context: &Context) -> Option<Record<'static>> {
    let event = context.event;
    match gate_of(context.commands()) {
        Some(name) => {
            let ok = !test_result::failed(context);
            let failure = if ok { None } else { Some(failed(event)) };
            Some(Record::QualityGate { name, ok, failure })
        }
        None if event.is_failure() => Some(Record::Failure {
            ok: false,
            failure: failed(event),
        }),
        None => None,
    }
}

fn failed(event: &Event) -> FailedCommand {
    FailedCommand {
        command: excerpt(&event.command, INPUT_CHARS),
        output: both_ends(&event.output(), OUTPUT_CHARS),
    }
}

fn gate_of(commands: &[Simple]) -> Option<Gate> {
    if commands.iter().any(test_result::is_test) {
        Some(Gate::Test)
    } else if commands.iter().any(is_lint) {
        Some(Gate::Lint)
    } else {
        None
    }
}

fn is_lint(command: &Simple) -> bool {
    let operands: Vec<&str> = command.operands().collect();
    match (command.program(), operands.as_slice()) {
        ("ruff" | "biome", [verb, ..]) => matches!(*verb, "check" | "lint"),
        ("npm" | "pnpm" | "yarn", ["run", task, ..] | [task, ..])
        | ("make" | "poe" | "cargo" | "go", [task, ..]) => {
            matches!(*task, "lint" | "clippy" | "vet")
        }
        (program, _) => LINTERS.contains(&program),
    }
}
