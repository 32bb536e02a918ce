//! The Codex CLI.

mod cli;
mod render;
mod rules;
mod servers;

use anyhow::Result;
use serde_json::{Value, json};

use super::delegation::Cli;
use super::shared::{hook_io, patch, rules_block, skills};
use super::spec::{HookSpec, Names};
use super::transcript::{self, Step};
use super::{Client, ClientSpec, ReadFile, RenderEnv, Rendering};
use crate::base::edit::toml;
use crate::base::{json, path};
use crate::model::document::ToolAccess;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::item::{Item, Kind};
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;

const CONFIG: &str = ".codex/config.toml";
const HOOKS: &str = ".codex/hooks.json";
const INSTRUCTIONS: &str = "AGENTS.md";

static SPEC: ClientSpec = ClientSpec {
    name: "codex",
    title: "Codex",
    owns: &[".codex/", ".agents/", INSTRUCTIONS],
    // It reads `.codex/` in each folder from the repository's root down to where it starts.
    owns_in_scope: &[
        INSTRUCTIONS,
        skills::PLACE,
        skills::CLAUDES_PLACE,
        rules_block::FILES,
    ],
    protects: &[HOOKS, CONFIG, ".codex/rules/"],
    instructions: INSTRUCTIONS,
    takes_rules_block: true,
    reads_all_rules: false,
    signs: &[".codex"],
    json_with_comments: &[],
    has_user_tier: false,
    unreported: &[Kind::Skill, Kind::Rule],
    trust_step: Some(
        "runs project hooks only after you trust each one, in the dialog at its start",
    ),
    hooks: HookSpec {
        file: HOOKS,
        names: Names::Own {
            // A tool call that fails is an ordinary `PostToolUse`.
            events: &[
                (EventName::SessionStart, "SessionStart"),
                (EventName::SessionEnd, "SessionEnd"),
                (EventName::UserPromptSubmit, "UserPromptSubmit"),
                (EventName::PreToolUse, "PreToolUse"),
                (EventName::PostToolUse, "PostToolUse"),
                (EventName::Stop, "Stop"),
                (EventName::SubagentStart, "SubagentStart"),
                (EventName::SubagentStop, "SubagentStop"),
                (EventName::PreCompact, "PreCompact"),
                (EventName::PostCompact, "PostCompact"),
                (EventName::PermissionRequest, "PermissionRequest"),
                (EventName::Interrupt, "Interrupt"),
            ],
            tools: &[
                (ToolName::Bash, "Bash"),
                (ToolName::Edit, "apply_patch"),
                (ToolName::Write, "apply_patch"),
                // The name depends on the model.
                (ToolName::Agent, "collaborationspawn_agent"),
                (ToolName::Agent, "spawn_agent"),
            ],
        },
        is_own_file: false,
        session_end_limit: Some(3),
        timeout_units: 1,
        needs_anchors: false,
        cannot_stop_before_tool: true,
        loss_before_tool: Some("it can block, but `ask` becomes `deny`"),
    },
};

const ARGUMENTS: [(&str, &str); 3] = [
    ("agent_type", "subagent_type"),
    ("message", "prompt"),
    ("task_name", "description"),
];

pub struct Codex;

impl Client for Codex {
    fn spec(&self) -> &'static ClientSpec {
        &SPEC
    }

    fn render(&self, items: &[Item], env: &RenderEnv) -> Result<Rendering> {
        render::all(items, env)
    }

    fn decode(&self, event: &str, mut payload: Value) -> Vec<Event> {
        let tool = hook_io::rename_tool(&SPEC, &mut payload, &ARGUMENTS);
        // In its later events, Codex calls a subagent of no type `default`.
        if payload["tool_name"] == ToolName::Agent.as_str()
            && payload["tool_input"]["agent_type"].is_null()
        {
            let kind = json!({ "agent_type": "default", "subagent_type": "default" });
            json::merge(&mut payload["tool_input"], &kind);
        }
        let calls = match &*tool {
            "apply_patch" => patch::calls(
                payload["tool_input"]["command"]
                    .as_str()
                    .unwrap_or_default(),
            ),
            _ => Vec::new(),
        };
        hook_io::events(SPEC.hooks.our_event(event), payload, calls)
    }

    fn encode(&self, event: &str, reply: &Reply) -> Value {
        let refuse = |reason| {
            json!({ "hookSpecificOutput": {
                "hookEventName": event,
                "permissionDecision": "deny",
                "permissionDecisionReason": reason,
            } })
        };
        // An edit is one part of a patch there, and has no input of its own.
        let rewrite = |input: &Value| {
            if input["file_path"].is_null() {
                Some(json!({ "permissionDecision": "allow", "updatedInput": input }))
            } else {
                None
            }
        };
        hook_io::answer(&SPEC, event, reply, refuse, rewrite)
    }

    fn unenforced_tools(&self, agent: &str, read: ReadFile) -> Option<ToolAccess> {
        path::check_name(agent).ok()?;
        let source = read(&render::agent_file(agent)).ok()??;
        serde_json::from_str(source.lines().next()?.strip_prefix(render::TOOLS_NOTE)?).ok()
    }

    fn installed_agent(&self, name: &str, read: ReadFile) -> Result<Option<String>> {
        let file = render::agent_file(name);
        let Some(source) = read(&file)? else {
            return Ok(None);
        };
        let fields = toml::read(&file, &source)?;
        let instructions = fields["developer_instructions"].as_str();
        Ok(Some(instructions.unwrap_or_default().trim_end().into()))
    }

    fn cli(&self) -> Option<&'static dyn Cli> {
        Some(&Self)
    }

    /// What the agent said and did. The other lines are mostly Codex's own instructions.
    fn transcript_steps(&self, line: &Value) -> Vec<Step> {
        if line["type"] != "response_item" {
            return Vec::new();
        }
        let item = &line["payload"];
        match item["type"].as_str().unwrap_or_default() {
            "message" if item["role"] == "assistant" => transcript::blocks(&item["content"])
                .iter()
                .filter_map(transcript::text_of)
                .map(Step::Said)
                .collect(),
            "function_call" | "custom_tool_call" => {
                let arguments = item["arguments"]
                    .as_str()
                    .and_then(|text| serde_json::from_str(text).ok());
                vec![Step::Called {
                    tool: json::plain(&item["name"]),
                    input: arguments.unwrap_or_else(|| item["input"].clone()),
                }]
            }
            "function_call_output" | "custom_tool_call_output" => vec![Step::Returned {
                text: transcript::first_text(&item["output"]),
                is_error: false,
            }],
            _ => Vec::new(),
        }
    }
}
