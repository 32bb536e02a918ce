//! Logs sessions, each use of a skill, agent, rule or MCP server, quality gates, and failed commands.

use anyhow::Result;
use serde_json::json;

use super::{FAILURE_CHARS, log};
use crate::clients::ClientId;
use crate::clients::claude::layout;
use crate::guard::shell::Simple;
use crate::hooks::builtin::quality::test_result;
use crate::hooks::context::Context;
use crate::log::{both_ends, excerpt, inventory};
use crate::model::item::Kind;
use crate::model::reply::Reply;

pub fn run(context: &Context) -> Result<Reply> {
    let event = context.event;
    let subagent = event.text("agent_type");
    match (&*event.name, event.tool()) {
        ("SessionStart", _) => session_start(context)?,
        ("SessionEnd", _) => log(
            context,
            "session_end",
            &json!({ "reason": event.text("reason") }),
        )?,
        ("UserPromptExpansion", _) => {
            log(
                context,
                "skill",
                &json!({ "name": event.text("command_name"), "by": "user" }),
            )?;
        }
        ("SubagentStart", _) if !subagent.is_empty() => {
            log(
                context,
                "agent",
                &json!({ "name": subagent, "id": event.text("agent_id") }),
            )?;
        }
        ("SubagentStop", _) if !subagent.is_empty() => {
            log(
                context,
                "agent_end",
                &json!({ "name": subagent, "id": event.text("agent_id") }),
            )?;
        }
        ("InstructionsLoaded", _) => {
            let file = context.project.relative(event.text("file_path").as_ref());
            if let Some((Kind::Rule, name)) = file.as_ref().and_then(layout::item_at) {
                log(
                    context,
                    "rule",
                    &json!({ "name": name, "reason": event.text("load_reason") }),
                )?;
            }
        }
        (_, "Skill") => {
            log(
                context,
                "skill",
                &json!({ "name": event.input("skill").trim_start_matches('/'), "by": "model" }),
            )?;
        }
        // Gemini has no event for a subagent's start.
        (_, "Agent") if context.client == ClientId::Gemini => {
            log(context, "agent", &json!({ "name": event.subagent_type() }))?;
        }
        (_, "Bash") if test_result::has_outcome(context) => shell_command(context)?,
        (_, tool) => {
            if let Some((server, tool)) = tool
                .strip_prefix("mcp__")
                .and_then(|rest| rest.split_once("__"))
            {
                log(
                    context,
                    "mcp",
                    &json!({ "name": server, "tool": tool, "ok": !event.is_failure() }),
                )?;
            }
        }
    }
    Ok(Reply::default())
}

fn session_start(context: &Context) -> Result<()> {
    let event = context.event;
    log(
        context,
        "session_start",
        &json!({ "client": context.client, "source": event.text("source") }),
    )?;
    if matches!(event.text("source"), "compact" | "clear") {
        return Ok(());
    }
    let things = inventory::take(context.project, &context.resolved.reader);
    let hooks = crate::hooks::handler::reached(context.resolved, None)
        .into_iter()
        .map(|handler| format!("hook:{}", handler.id));
    let items: std::collections::BTreeSet<String> = things
        .iter()
        .map(inventory::Item::key)
        .chain(hooks)
        .collect();
    log(context, "inventory", &json!({ "items": items }))
}

fn is_lint(command: &Simple) -> bool {
    match (
        command.program(),
        command.operands().collect::<Vec<_>>().as_slice(),
    ) {
        (
            "eslint" | "mypy" | "pyright" | "tsc" | "flake8" | "pylint" | "shellcheck"
            | "golangci-lint",
            _,
        ) => true,
        ("ruff" | "biome", [verb, ..]) => matches!(*verb, "check" | "lint"),
        ("npm" | "pnpm" | "yarn", ["run", task, ..] | [task, ..])
        | ("make" | "poe" | "cargo" | "go", [task, ..]) => {
            matches!(*task, "lint" | "clippy" | "vet")
        }
        _ => false,
    }
}

fn shell_command(context: &Context) -> Result<()> {
    let (event, commands) = (context.event, context.commands());
    let gate = commands
        .iter()
        .any(test_result::is_test)
        .then_some("test")
        .or(commands.iter().any(is_lint).then_some("lint"));
    let failed = if gate.is_some() {
        test_result::failed(context)
    } else {
        event.is_failure()
    };
    if gate.is_none() && !failed {
        return Ok(());
    }
    let (command, output) = failed
        .then(|| {
            (
                excerpt(event.input("command"), 200),
                both_ends(&event.output(), FAILURE_CHARS),
            )
        })
        .unzip();
    log(
        context,
        if gate.is_some() {
            "quality_gate"
        } else {
            "failure"
        },
        &json!({ "name": gate, "ok": !failed, "command": command, "output": output }),
    )
}
