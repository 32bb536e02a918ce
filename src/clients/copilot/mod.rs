//! GitHub Copilot: its CLI, VS Code and the cloud agent.

mod input;
mod render;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use super::claude::{self, MCP_FILE, grants};
use super::shared::{hook_io, imports, rules_block, skills};
use super::spec::{HookSpec, Names};
use super::{Client, ClientSpec, Grant, ProjectView, ReadFile, RenderEnv, Rendering};
use crate::base::path;
use crate::model::document::Agent;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::item::{Item, Kind};
use crate::model::output::Output;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;

const HOOKS: &str = ".github/hooks/orchex.json";
const AGENTS: &str = ".github/agents/";
const RULES: &str = ".github/instructions/";
const COMMANDS: &str = ".github/skills/";

static SPEC: ClientSpec = ClientSpec {
    name: "copilot",
    title: "Copilot",
    owns: &[HOOKS, AGENTS, RULES, COMMANDS, ".agents/", MCP_FILE],
    owns_in_scope: &[skills::PLACE, skills::CLAUDES_PLACE, rules_block::FILES],
    protects: &[
        ".github/hooks/",
        ".github/copilot/settings.json",
        ".github/copilot/settings.local.json",
    ],
    instructions: rules_block::COMMON_FILE,
    takes_rules_block: false,
    reads_all_rules: true,
    signs: &[
        ".github/copilot-instructions.md",
        ".github/copilot",
        ".github/instructions",
        ".github/agents",
        ".github/prompts",
    ],
    json_with_comments: &[],
    has_user_tier: false,
    unreported: &[Kind::Rule],
    trust_step: Some("skips a project's hooks and servers in silence until you trust the folder"),
    hooks: HookSpec {
        file: HOOKS,
        is_own_file: true,
        names: Names::Own {
            // With Claude Code's spelling of an event, its input is nearly Claude Code's too.
            events: &[
                (EventName::SessionStart, "SessionStart"),
                (EventName::SessionEnd, "SessionEnd"),
                (EventName::UserPromptSubmit, "UserPromptSubmit"),
                (EventName::PreToolUse, "PreToolUse"),
                (EventName::PostToolUse, "PostToolUse"),
                (EventName::PostToolUseFailure, "PostToolUseFailure"),
                (EventName::Stop, "Stop"),
                (EventName::SubagentStart, "SubagentStart"),
                (EventName::SubagentStop, "SubagentStop"),
                (EventName::PreCompact, "PreCompact"),
                (EventName::SessionStart, "sessionStart"),
                (EventName::SessionEnd, "sessionEnd"),
                (EventName::UserPromptSubmit, "userPromptSubmitted"),
                (EventName::PreToolUse, "preToolUse"),
                (EventName::PostToolUse, "postToolUse"),
                (EventName::PostToolUseFailure, "postToolUseFailure"),
                (EventName::Stop, "agentStop"),
                (EventName::SubagentStart, "subagentStart"),
                (EventName::SubagentStop, "subagentStop"),
            ],
            // For each: in that spelling, in the CLI's own, and in VS Code.
            tools: &[
                (ToolName::Bash, "Bash"),
                (ToolName::Bash, "bash"),
                (ToolName::Bash, "run_in_terminal"),
                (ToolName::PowerShell, "powershell"),
                (ToolName::Read, "Read"),
                (ToolName::Read, "view"),
                (ToolName::Read, "read_file"),
                (ToolName::Write, "Write"),
                (ToolName::Write, "create"),
                (ToolName::Write, "create_file"),
                (ToolName::Edit, "Edit"),
                (ToolName::Edit, "edit"),
                (ToolName::Edit, "apply_patch"),
                (ToolName::Edit, "replace_string_in_file"),
                (ToolName::Edit, "multi_replace_string_in_file"),
                (ToolName::Edit, "insert_edit_into_file"),
                (ToolName::Edit, "edit_notebook_file"),
                (ToolName::Grep, "Grep"),
                (ToolName::Grep, "grep"),
                (ToolName::Grep, "rg"),
                (ToolName::Grep, "grep_search"),
                (ToolName::Glob, "Glob"),
                (ToolName::Glob, "glob"),
                (ToolName::Glob, "file_search"),
                (ToolName::Glob, "list_dir"),
                (ToolName::Agent, "Agent"),
                (ToolName::Agent, "task"),
                (ToolName::Skill, "skill"),
                (ToolName::WebFetch, "web_fetch"),
                (ToolName::WebFetch, "fetch_webpage"),
                (ToolName::WebSearch, "web_search"),
            ],
        },
        session_end_limit: None,
        timeout_units: 1,
        needs_anchors: false,
        cannot_stop_before_tool: false,
        loss_before_tool: None,
    },
};

pub struct Copilot;

impl Client for Copilot {
    fn spec(&self) -> &'static ClientSpec {
        &SPEC
    }

    fn render(&self, items: &[Item], env: &RenderEnv) -> Result<Rendering> {
        render::all(items, env)
    }

    fn recognizes(&self, payload: &Value) -> bool {
        // Gemini's input has a time too, and its calls always name their client.
        ["timestamp", "sessionId", "toolName"]
            .iter()
            .any(|key| payload.get(key).is_some())
            && payload.get("cursor_version").is_none()
    }

    fn decode(&self, event: &str, payload: Value) -> Vec<Event> {
        input::decode(event, payload)
    }

    fn server_tools(&self, tool: &str, read: ReadFile) -> Vec<String> {
        let mut servers = hook_io::servers_in(MCP_FILE, "mcpServers", read);
        servers.push("github-mcp-server".into());
        hook_io::split_server_tool(tool, '-', &servers)
    }

    /// The CLI reads some fields only at the top, and VS Code only further in, so both are given.
    fn encode(&self, event: &str, reply: &Reply) -> Value {
        let event = SPEC.hooks.our_event(event);
        let mut answer = claude::answer::encode(&event, reply);
        let Some(fields) = answer.as_object_mut() else {
            return answer;
        };
        let mut inner = fields
            .shift_remove("hookSpecificOutput")
            .unwrap_or_default();
        if let Some(input) = hook_io::updated_input(reply) {
            inner["updatedInput"] = hook_io::with_own_arguments(input, &input::ARGUMENTS[..4]);
        }
        match (&event, fields.get("reason").cloned()) {
            // A block would take the place of the tool's result.
            (EventName::PostToolUse | EventName::PostToolUseFailure, Some(reason)) => {
                fields.retain(|key, _| key != "decision" && key != "reason");
                let texts = [&reason, &inner["additionalContext"]].map(Value::as_str);
                inner["additionalContext"] = texts
                    .into_iter()
                    .flatten()
                    .collect::<Vec<_>>()
                    .join("\n\n")
                    .into();
            }
            (EventName::Stop | EventName::SubagentStop, Some(reason)) => {
                inner["decision"] = "block".into();
                inner["reason"] = reason;
            }
            _ => {}
        }
        for key in [
            "additionalContext",
            "permissionDecision",
            "permissionDecisionReason",
        ] {
            fields.extend(inner.get(key).map(|value| (key.to_owned(), value.clone())));
        }
        if !inner.is_null() {
            inner["hookEventName"] = event.as_str().into();
            answer["hookSpecificOutput"] = inner;
        }
        answer
    }

    fn loaded_instructions(&self, project: &dyn ProjectView) -> Result<Vec<PathBuf>> {
        let files = [rules_block::COMMON_FILE, "CLAUDE.md", "GEMINI.md"].map(|it| project.path(it));
        let mut loaded = imports::follow(&files, project.reader())?;
        loaded.extend(files.iter().map(|file| path::resolve(file)));
        Ok(loaded)
    }

    /// It honours a skill's `allowed-tools`.
    fn grant(&self, output: &Output) -> Option<Grant> {
        let path = &output.slot.path;
        if path.contains(skills::PLACE) && path.name() == "SKILL.md" {
            grants::of_document(output)
        } else {
            None
        }
    }

    fn installed_agent(&self, name: &str, read: ReadFile) -> Result<Option<String>> {
        Ok(read(&render::agent_file(name))?.map(Agent::instructions_in))
    }
}
