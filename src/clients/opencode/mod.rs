//! OpenCode. Its hooks are a plugin, `plugin.js`, which speaks to `orchex hook` in the terms below.

mod permissions;
mod render;

use anyhow::Result;
use serde_json::Value;

use super::claude::grants;
use super::shared::hook_io::{self, CANNOT_ASK};
use super::shared::{patch, rules_block, skills};
use super::spec::{HookSpec, Names};
use super::{Client, ClientSpec, Grant, ReadFile, RenderEnv, Rendering};
use crate::model::document::Agent;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::item::{Item, Kind};
use crate::model::level::Level;
use crate::model::output::Output;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;

const CONFIG: &str = "opencode.json";
const PLUGIN: &str = ".opencode/plugins/orchex.js";
const COMMANDS: &str = ".opencode/commands/";

static SPEC: ClientSpec = ClientSpec {
    name: "opencode",
    title: "OpenCode",
    owns: &[
        CONFIG,
        PLUGIN,
        COMMANDS,
        ".opencode/agents/",
        ".agents/",
        rules_block::COMMON_FILE,
    ],
    owns_in_scope: &[
        rules_block::COMMON_FILE,
        skills::PLACE,
        skills::CLAUDES_PLACE,
        rules_block::FILES,
    ],
    protects: &[
        CONFIG,
        "opencode.jsonc",
        ".opencode/opencode.json",
        ".opencode/opencode.jsonc",
        ".opencode/plugin/",
        ".opencode/plugins/",
    ],
    instructions: rules_block::COMMON_FILE,
    takes_rules_block: true,
    reads_all_rules: false,
    signs: &[".opencode", CONFIG, "opencode.jsonc"],
    json_with_comments: &[CONFIG],
    has_user_tier: false,
    unreported: &[Kind::Rule],
    trust_step: None,
    hooks: HookSpec {
        file: PLUGIN,
        is_own_file: true,
        names: Names::Own {
            events: &[
                (EventName::SessionStart, "SessionStart"),
                (EventName::UserPromptSubmit, "UserPromptSubmit"),
                (EventName::PreToolUse, "PreToolUse"),
                (EventName::PostToolUse, "PostToolUse"),
                (EventName::PostToolUseFailure, "PostToolUse"),
                (EventName::Stop, "Stop"),
            ],
            tools: &[
                (ToolName::Bash, "bash"),
                (ToolName::Read, "read"),
                (ToolName::Write, "write"),
                (ToolName::Edit, "edit"),
                (ToolName::Edit, "apply_patch"),
                (ToolName::Grep, "grep"),
                (ToolName::Glob, "glob"),
                (ToolName::WebFetch, "webfetch"),
                (ToolName::WebSearch, "websearch"),
                (ToolName::Skill, "skill"),
                (ToolName::TodoWrite, "todowrite"),
                (ToolName::Agent, "task"),
            ],
        },
        session_end_limit: None,
        timeout_units: 1,
        needs_anchors: false,
        cannot_stop_before_tool: false,
        loss_before_tool: Some(
            "it can block, but `ask` becomes `deny` and hints do not reach the model",
        ),
    },
};

/// Those of a file come first.
const ARGUMENTS: [(&str, &str); 5] = [
    ("filePath", "file_path"),
    ("oldString", "old_string"),
    ("newString", "new_string"),
    ("include", "glob"),
    ("name", "skill"),
];

pub struct OpenCode;

impl Client for OpenCode {
    fn spec(&self) -> &'static ClientSpec {
        &SPEC
    }

    fn render(&self, items: &[Item], env: &RenderEnv) -> Result<Rendering> {
        render::all(items, env)
    }

    fn decode(&self, event: &str, mut payload: Value) -> Vec<Event> {
        let mut name = SPEC.hooks.our_event(event);
        hook_io::rename_tool(&SPEC, &mut payload, &ARGUMENTS);
        hook_io::start_in(&mut payload, "workdir");
        if let Some(result) = payload.get("result").cloned() {
            let text = result["output"]
                .as_str()
                .or(result["content"][0]["text"].as_str());
            let has_failed = result["metadata"]["exit"]
                .as_i64()
                .is_some_and(|code| code != 0);
            name = hook_io::set_result(&mut payload, text.unwrap_or_default(), has_failed);
        }
        let calls = patch::calls(
            payload["tool_input"]["patchText"]
                .as_str()
                .unwrap_or_default(),
        );
        hook_io::events(name, payload, calls)
    }

    fn server_tools(&self, tool: &str, read: ReadFile) -> Vec<String> {
        hook_io::split_server_tool(tool, '_', &hook_io::servers_in(CONFIG, "mcp", read))
    }

    fn encode(&self, event: &str, reply: &Reply) -> Value {
        let event = SPEC.hooks.our_event(event);
        let mut answer = Value::Null;
        let mut contexts = Vec::new();
        match reply.strictest() {
            Some((_, reason)) if event == EventName::PostToolUse => contexts.push(reason),
            Some((Level::Ask, reason)) => answer["refusal"] = (reason + CANNOT_ASK).into(),
            Some((_, reason)) => answer["refusal"] = reason.into(),
            None => {}
        }
        if let Some(reason) = reply.stop_reason().filter(|_| event != EventName::Stop) {
            answer["refusal"] = reason.into();
        }
        contexts.extend(reply.joined_context());
        if !contexts.is_empty() {
            answer["context"] = contexts.join("\n\n").into();
        }
        if let Some(input) = hook_io::updated_input(reply) {
            answer["args"] = hook_io::with_own_arguments(input, &ARGUMENTS[..3]);
        }
        if !reply.notices.is_empty() {
            answer["systemMessage"] = reply.notices.join("\n").into();
        }
        answer
    }

    /// It runs a command's inline shell.
    fn grant(&self, output: &Output) -> Option<Grant> {
        if output.slot.path.starts_with(COMMANDS) {
            grants::of_document(output)
        } else {
            None
        }
    }

    fn installed_agent(&self, name: &str, read: ReadFile) -> Result<Option<String>> {
        Ok(read(&render::agent_file(name))?.map(Agent::instructions_in))
    }
}
