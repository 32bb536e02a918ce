//! Cursor. Its formats are taken from its documentation and its SDK, since it runs only with its
//! own service.

mod hooks;
mod render;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use super::shared::{hook_io, rules_block, skills};
use super::spec::{HookSpec, Names};
use super::{Client, ClientSpec, ProjectView, ReadFile, RenderEnv, Rendering};
use crate::base::path;
use crate::model::document::Agent;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::item::{Item, Kind};
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;

const HOOKS: &str = ".cursor/hooks.json";
const SERVERS: &str = ".cursor/mcp.json";
const PERMISSIONS: &str = ".cursor/cli.json";
const RULES: &str = ".cursor/rules/";

static SPEC: ClientSpec = ClientSpec {
    name: "cursor",
    title: "Cursor",
    owns: &[
        HOOKS,
        SERVERS,
        PERMISSIONS,
        RULES,
        ".cursor/agents/",
        ".cursor/commands/",
        ".agents/",
    ],
    owns_in_scope: &[RULES, skills::PLACE, skills::CLAUDES_PLACE],
    protects: &[HOOKS, PERMISSIONS],
    instructions: rules_block::COMMON_FILE,
    takes_rules_block: false,
    reads_all_rules: false,
    signs: &[".cursor", ".cursorrules"],
    json_with_comments: &[],
    has_user_tier: false,
    unreported: &[Kind::Skill, Kind::Rule],
    trust_step: Some("needs the folder trusted, and each server approved"),
    hooks: HookSpec {
        file: HOOKS,
        is_own_file: false,
        names: Names::Own {
            events: &[
                (EventName::SessionStart, "sessionStart"),
                (EventName::SessionEnd, "sessionEnd"),
                (EventName::UserPromptSubmit, "beforeSubmitPrompt"),
                (EventName::PreToolUse, "preToolUse"),
                // Only here can it ask the user. On this event of ours, only the guards run.
                (EventName::PreSkillShellCommand, "beforeShellExecution"),
                (EventName::PostToolUse, "postToolUse"),
                (EventName::PostToolUseFailure, "postToolUseFailure"),
                (EventName::SubagentStart, "subagentStart"),
                (EventName::SubagentStop, "subagentStop"),
                (EventName::PreCompact, "preCompact"),
                (EventName::Stop, "stop"),
            ],
            tools: &[
                (ToolName::Bash, "Shell"),
                (ToolName::Write, "Write"),
                (ToolName::Edit, "Write"),
                (ToolName::Edit, "Delete"),
                (ToolName::Read, "Read"),
                (ToolName::Grep, "Grep"),
                (ToolName::Glob, "List"),
                (ToolName::WebFetch, "Fetch"),
                (ToolName::Agent, "Task"),
            ],
        },
        session_end_limit: None,
        timeout_units: 1,
        needs_anchors: false,
        cannot_stop_before_tool: false,
        loss_before_tool: Some("it can block, but only a guard can ask, and only about a command"),
    },
};

pub struct Cursor;

impl Client for Cursor {
    fn spec(&self) -> &'static ClientSpec {
        &SPEC
    }

    fn render(&self, items: &[Item], env: &RenderEnv) -> Result<Rendering> {
        render::all(items, env)
    }

    fn recognizes(&self, payload: &Value) -> bool {
        ["cursor_version", "workspace_roots"]
            .iter()
            .any(|key| payload.get(key).is_some())
    }

    fn decode(&self, event: &str, payload: Value) -> Vec<Event> {
        hooks::decode(event, payload)
    }

    /// Cursor does not name the server, so it may be any of the project's.
    fn server_tools(&self, tool: &str, read: ReadFile) -> Vec<String> {
        let Some(tool) = tool.strip_prefix("MCP:") else {
            return Vec::new();
        };
        let mut servers = hook_io::servers_in(SERVERS, "mcpServers", read);
        if servers.is_empty() {
            servers = hook_io::servers_in(super::claude::MCP_FILE, "mcpServers", read);
        }
        if servers.is_empty() {
            servers.push("unknown".into());
        }
        servers
            .iter()
            .map(|server| format!("mcp__{server}__{tool}"))
            .collect()
    }

    fn asks_on(&self, event: &Event) -> Option<EventName> {
        if event.name == EventName::PreToolUse && event.tool == ToolName::Bash {
            Some(EventName::PreSkillShellCommand)
        } else {
            None
        }
    }

    fn encode(&self, event: &str, reply: &Reply) -> Value {
        hooks::encode(&SPEC.hooks.our_event(event), reply)
    }

    fn loaded_instructions(&self, project: &dyn ProjectView) -> Result<Vec<PathBuf>> {
        let files = [rules_block::COMMON_FILE, "CLAUDE.md"];
        Ok(files.map(|file| path::resolve(&project.path(file))).into())
    }

    fn installed_agent(&self, name: &str, read: ReadFile) -> Result<Option<String>> {
        Ok(read(&render::agent_file(name))?.map(Agent::instructions_in))
    }
}
