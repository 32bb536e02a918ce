//! The coding agents that a harness is delivered to, a module each.
//!
//! All that is known about a client lies in its module, and `ALL` is the only list of them. orchex
//! thinks in Claude Code's names for events and tools; each other client translates.

pub mod claude;
mod codex;
mod copilot;
mod cursor;
#[cfg(test)]
mod example;
mod gemini;
mod opencode;

pub mod delegation;
mod id;
mod rendering;
mod scoped;
mod shared;
mod spec;
#[cfg(test)]
mod tests;
pub mod transcript;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use crate::base::path::{self, RelPath};
use crate::model::document::ToolAccess;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::item::Item;
use crate::model::output::Output;
use crate::model::reply::Reply;
pub use id::ClientId;
pub use rendering::{
    Delivery, DeliveryKind, DeliveryState, Fate, Grant, ProjectView, RenderEnv, Rendering,
};
pub use scoped::{reserved_part, split_scoped};
pub use shared::imports::imports;
pub use shared::rules_block::served_by_another;
pub use spec::ClientSpec;

/// The first is the default. Where two clients can share a file, the earlier one writes it.
static ALL: &[&dyn Client] = &[
    &claude::Claude,
    &codex::Codex,
    &gemini::Gemini,
    &copilot::Copilot,
    &cursor::Cursor,
    &opencode::OpenCode,
    #[cfg(test)]
    &example::Example,
];

/// Gives the text of a file in the project, if there is one.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Result<Option<String>>;

pub trait Client: Sync {
    fn spec(&self) -> &'static ClientSpec;

    /// The files and entries that carry these items, and what became of each.
    fn render(&self, items: &[Item], env: &RenderEnv) -> Result<Rendering>;

    /// A hook's input in orchex's terms: one event, or several where a call touches several files.
    /// `event` is spelt as the client spells it.
    fn decode(&self, event: &str, payload: Value) -> Vec<Event>;

    /// Whether this input is its own. Such a client also runs the hooks in Claude Code's settings.
    fn recognizes(&self, _payload: &Value) -> bool {
        false
    }

    /// What a tool of an MCP server may be in orchex's terms, where its name does not tell.
    fn server_tools(&self, _tool: &str, _read: ReadFile) -> Vec<String> {
        Vec::new()
    }

    /// The event on which it can ask the user about this call, if it cannot now.
    fn asks_on(&self, _event: &Event) -> Option<EventName> {
        None
    }

    /// The tools of one of its agents, where only orchex's hook can keep the agent to them.
    fn unenforced_tools(&self, _agent: &str, _read: ReadFile) -> Option<ToolAccess> {
        None
    }

    /// The file that takes its block of rules, if any does.
    fn block_file(&self, _project: &dyn ProjectView) -> Result<Option<&'static str>> {
        let spec = self.spec();
        if spec.takes_rules_block {
            Ok(Some(spec.instructions))
        } else {
            Ok(None)
        }
    }

    /// The text of a rule, written so that it reads nothing into it.
    fn as_instructions(&self, text: String) -> String {
        text
    }

    /// The answer to that input; null where there is nothing to say.
    fn encode(&self, event: &str, reply: &Reply) -> Value;

    /// The real paths of the instruction files that it loads, so that no rule reaches it twice.
    fn loaded_instructions(&self, project: &dyn ProjectView) -> Result<Vec<PathBuf>> {
        Ok(vec![path::resolve(&project.path(self.spec().instructions))])
    }

    /// The answer of `sync --hook`, which has written these paths.
    fn encode_sync(&self, message: &str, _written: &[&RelPath]) -> Value {
        json!({ "systemMessage": message })
    }

    /// What one of its outputs allows the agent, if anything. A git source needs consent for that.
    fn grant(&self, _output: &Output) -> Option<Grant> {
        None
    }

    /// The instructions of an agent, from the file that `render` wrote for it.
    fn installed_agent(&self, _name: &str, _read: ReadFile) -> Result<Option<String>> {
        Ok(None)
    }

    /// How `orchex delegate` starts it, if it can.
    fn cli(&self) -> Option<&'static dyn delegation::Cli> {
        None
    }

    /// Where the subagent that has just started writes its transcript.
    fn subagent_transcript(&self, start: &Event) -> PathBuf {
        start.transcript_path.clone()
    }

    /// What one line of such a transcript shows; nothing for a line in another client's format.
    fn transcript_steps(&self, _line: &Value) -> Vec<transcript::Step> {
        Vec::new()
    }
}

fn specs() -> impl Iterator<Item = &'static ClientSpec> {
    ALL.iter().map(|client| client.spec())
}

/// Whether any client's module names this as a place for outputs, in the root or in a scope.
pub fn may_own(path: &RelPath) -> bool {
    specs().any(|spec| spec.may_own(path)) || split_scoped(path).is_some()
}

/// The files and folders by which any client's hooks could be switched off.
pub fn protected_paths() -> impl Iterator<Item = &'static str> {
    specs().flat_map(|spec| spec.protects.iter().copied())
}

pub fn is_instruction_file(path: &str) -> bool {
    let path = scoped::without_scope(path);
    path == claude::INNER_INSTRUCTIONS || specs().any(|spec| spec.instructions == path)
}

/// Whether the client that reads this JSON file takes comments in it.
pub fn allows_comments(path: &str) -> bool {
    let path = scoped::without_scope(path);
    specs().any(|spec| spec.json_with_comments.contains(&path))
}
