//! The Gemini CLI.

mod cli;
mod context;
mod input;
mod paths;
mod policies;
mod render;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::delegation::Cli;
use super::shared::{hook_io, imports, rules_block, skills};
use super::spec::{HookSpec, Names};
use super::{Client, ClientSpec, ProjectView, ReadFile, RenderEnv, Rendering};
use crate::model::document::Agent;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::item::{Item, Kind};
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;

const SETTINGS: &str = ".gemini/settings.json";
const OWN_SKILLS: &str = ".gemini/skills/";
const INSTRUCTIONS: &str = "GEMINI.md";

static SPEC: ClientSpec = ClientSpec {
    name: "gemini",
    title: "Gemini",
    owns: &[".gemini/", ".agents/", INSTRUCTIONS],
    owns_in_scope: &[
        INSTRUCTIONS,
        SETTINGS,
        OWN_SKILLS,
        policies::FOLDER,
        rules_block::COMMON_FILE,
        skills::PLACE,
        skills::CLAUDES_PLACE,
        rules_block::FILES,
    ],
    protects: &[SETTINGS, policies::FOLDER],
    instructions: INSTRUCTIONS,
    takes_rules_block: true,
    reads_all_rules: false,
    signs: &[".gemini", INSTRUCTIONS],
    json_with_comments: &[SETTINGS],
    has_user_tier: false,
    unreported: &[Kind::Rule],
    trust_step: Some("needs the folder trusted, and each project agent acknowledged"),
    hooks: HookSpec {
        file: SETTINGS,
        names: Names::Own {
            // `PreCompress` is left out: it fires before every request, compaction or not.
            events: &[
                (EventName::SessionStart, "SessionStart"),
                (EventName::SessionEnd, "SessionEnd"),
                (EventName::UserPromptSubmit, "BeforeAgent"),
                (EventName::PreToolUse, "BeforeTool"),
                (EventName::PostToolUse, "AfterTool"),
                (EventName::PostToolUseFailure, "AfterTool"),
                (EventName::Stop, "AfterAgent"),
                (EventName::Notification, "Notification"),
            ],
            tools: &[
                (ToolName::Bash, "run_shell_command"),
                (ToolName::Edit, "replace"),
                (ToolName::Write, "write_file"),
                (ToolName::Read, "read_file"),
                (ToolName::Read, "read_many_files"),
                (ToolName::Grep, "grep_search"),
                (ToolName::Glob, "glob"),
                (ToolName::Glob, "list_directory"),
                (ToolName::WebSearch, "google_web_search"),
                (ToolName::WebFetch, "web_fetch"),
                (ToolName::Skill, "activate_skill"),
                (ToolName::TodoWrite, "write_todos"),
                (ToolName::Agent, "invoke_agent"),
            ],
        },
        is_own_file: false,
        session_end_limit: None,
        timeout_units: 1000,
        needs_anchors: true,
        cannot_stop_before_tool: false,
        loss_before_tool: Some(
            "it can block, but `ask` becomes `deny` and hints do not reach the model",
        ),
    },
};

pub struct Gemini;

impl Client for Gemini {
    fn spec(&self) -> &'static ClientSpec {
        &SPEC
    }

    fn render(&self, items: &[Item], env: &RenderEnv) -> Result<Rendering> {
        render::all(items, env)
    }

    fn decode(&self, event: &str, payload: Value) -> Vec<Event> {
        input::decode(event, payload)
    }

    fn encode(&self, event: &str, reply: &Reply) -> Value {
        let refuse = |reason| json!({ "decision": "deny", "reason": reason });
        let rewrite = |input: &Value| Some(json!({ "tool_input": input }));
        hook_io::answer(&SPEC, event, reply, refuse, rewrite)
    }

    fn block_file(&self, project: &dyn ProjectView) -> Result<Option<&'static str>> {
        Ok(context::block_file(project))
    }

    fn as_instructions(&self, text: String) -> String {
        context::without_imports(&text)
    }

    fn loaded_instructions(&self, project: &dyn ProjectView) -> Result<Vec<PathBuf>> {
        let files: Vec<PathBuf> = context::files(project)
            .iter()
            .map(|it| project.path(it))
            .collect();
        imports::follow(&files, project.reader())
    }

    fn installed_agent(&self, name: &str, read: ReadFile) -> Result<Option<String>> {
        Ok(read(&render::agent_file(name))?.map(Agent::instructions_in))
    }

    fn cli(&self) -> Option<&'static dyn Cli> {
        Some(&Self)
    }
}
