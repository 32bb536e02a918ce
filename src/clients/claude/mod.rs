//! Claude Code. Packages are written in its formats, so it takes every item as it is.

pub(super) mod answer;
pub(super) mod grants;
pub mod layout;
pub mod listing;
pub mod memory;
mod transcript;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::shared::{self, hook_entries, rules_block};
use super::spec::{HookSpec, Names};
use super::transcript::Step;
use super::{Client, ClientSpec, Fate, Grant, ProjectView, ReadFile, RenderEnv, Rendering};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path::RelPath;
use crate::model::document::Agent;
use crate::model::event::Event;
use crate::model::item::{Body, Item, Kind, Scope};
use crate::model::output::{Content, Output};
use crate::model::place::Place;
use crate::model::reply::Reply;
use crate::model::server::Server;

pub const SETTINGS: &str = ".claude/settings.json";
pub const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
/// Loads as the file in the root does, and no other client reads it.
pub const INNER_INSTRUCTIONS: &str = ".claude/CLAUDE.md";
pub const MCP_FILE: &str = ".mcp.json";
pub const PERMISSION_KEYS: [&str; 7] = [
    "allow",
    "ask",
    "deny",
    "additionalDirectories",
    "defaultMode",
    "disableBypassPermissionsMode",
    "disableAutoMode",
];

static SPEC: ClientSpec = ClientSpec {
    name: "claude",
    title: "Claude Code",
    owns: &[".claude/", MCP_FILE, memory::FILE],
    owns_in_scope: &[
        SETTINGS,
        INNER_INSTRUCTIONS,
        ".claude/rules/",
        ".claude/skills/",
        ".claude/guards/",
    ],
    // `.claude/` is orchex's own home too. A personal override there could switch a rule off.
    protects: &[
        ".claude/hooks/",
        ".claude/guards.yaml",
        ".claude/guards.yml",
        SETTINGS,
        LOCAL_SETTINGS,
        ".claude/orchestra.json",
        ".claude/orchestra.lock",
        ".claude/config/guardrails/",
    ],
    instructions: memory::FILE,
    takes_rules_block: false,
    reads_all_rules: false,
    signs: &[],
    json_with_comments: &[],
    has_user_tier: true,
    unreported: &[],
    trust_step: None,
    hooks: HookSpec {
        file: SETTINGS,
        names: Names::Ours,
        is_own_file: false,
        session_end_limit: None,
        timeout_units: 1,
        needs_anchors: false,
        cannot_stop_before_tool: false,
        loss_before_tool: None,
    },
};

pub struct Claude;

impl Client for Claude {
    fn spec(&self) -> &'static ClientSpec {
        &SPEC
    }

    fn render(&self, items: &[Item], env: &RenderEnv) -> Result<Rendering> {
        let mut out = Rendering::default();
        let block = self
            .block_file(env.project)?
            .filter(|_| !env.is_served_by_another);
        out.outputs
            .extend(block.and_then(|file| rules_block::always_on(file, items)));
        for item in items {
            write_file(item, env.is_served_by_another || block.is_some(), &mut out)?;
        }
        hook_entries::write(items, env, &mut out)?;
        for (item, server) in shared::servers(items, env) {
            write_server(item, server, env, &mut out);
        }
        for item in items {
            if let Body::Setting(setting) = &item.body {
                out.outputs.push(Output::entry(
                    RelPath::known(SETTINGS),
                    setting.place.clone(),
                    setting.value.clone(),
                    item.origin.clone(),
                ));
            }
        }
        if env.scope == Scope::Project {
            out.outputs.extend(memory::starter(env.project)?);
        }
        Ok(out)
    }

    fn decode(&self, event: &str, payload: Value) -> Vec<Event> {
        vec![Event::new(SPEC.hooks.our_event(event), payload)]
    }

    fn encode(&self, event: &str, reply: &Reply) -> Value {
        answer::encode(&SPEC.hooks.our_event(event), reply)
    }

    /// Copilot would get the rules from `.claude/rules/` and from another target's block.
    fn block_file(&self, project: &dyn ProjectView) -> Result<Option<&'static str>> {
        let has_block = project
            .targets()
            .iter()
            .any(|it| it.spec().takes_rules_block);
        if has_block && project.has_reader_of_all_rules() {
            Ok(Some(INNER_INSTRUCTIONS))
        } else {
            Ok(None)
        }
    }

    fn loaded_instructions(&self, project: &dyn ProjectView) -> Result<Vec<PathBuf>> {
        memory::loaded(project)
    }

    fn encode_sync(&self, message: &str, written: &[&RelPath]) -> Value {
        let mut answer = json!({ "systemMessage": message });
        let is_skill = |path: &&RelPath| {
            path.starts_with(".claude/skills/") || path.starts_with(".claude/commands/")
        };
        if written.iter().any(is_skill) {
            answer["hookSpecificOutput"] =
                json!({ "hookEventName": "SessionStart", "reloadSkills": true });
        }
        answer
    }

    fn grant(&self, output: &Output) -> Option<Grant> {
        grants::of(output)
    }

    fn installed_agent(&self, name: &str, read: ReadFile) -> Result<Option<String>> {
        let text = read(&layout::main_file(Kind::Agent, name)?)?;
        Ok(text.map(Agent::instructions_in))
    }

    /// The event names the parent's transcript.
    fn subagent_transcript(&self, start: &Event) -> PathBuf {
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || *c == '-';
        let id: String = start.agent_id.chars().filter(is_plain).take(64).collect();
        start
            .transcript_path
            .with_extension("")
            .join(format!("subagents/agent-{id}.jsonl"))
    }

    fn transcript_steps(&self, line: &Value) -> Vec<Step> {
        transcript::steps(line)
    }
}

fn write_file(item: &Item, has_block: bool, out: &mut Rendering) -> Result<()> {
    if item.body.document().is_some() {
        out.record(item, Fate::Delivered);
    }
    match &item.body {
        Body::Rule(rule) if has_block && rule.paths().is_empty() => return Ok(()),
        // Assets are written whichever the targets are.
        Body::Asset(_) => return Ok(()),
        _ => {}
    }
    if let (Some(data), Some(slot)) = (item.body.data(), layout::address_in(&Scope::Project, item)?)
    {
        out.outputs.push(Output {
            slot,
            content: Content::File(data.clone()),
            origin: item.origin.clone(),
        });
    }
    Ok(())
}

pub(super) fn write_server(item: &Item, server: &Server, env: &RenderEnv, out: &mut Rendering) {
    if item.scope == Scope::User {
        let cause = "the client keeps the user's servers in a file of its own";
        let way_out = "use `claude mcp add --scope user`";
        out.record(item, Fate::dropped(format!("{cause}; {way_out}")));
        let message = format!("the MCP server `{}` is left out: {cause}", item.name);
        env.project
            .reader()
            .warn(Diagnostic::new(Code::Loss, message).help(way_out));
        return;
    }
    out.record(item, Fate::Delivered);
    let place = Place::key(&["mcpServers", &item.name]);
    out.outputs.push(Output::entry(
        RelPath::known(MCP_FILE),
        place,
        json!(server),
        item.origin.clone(),
    ));
}
