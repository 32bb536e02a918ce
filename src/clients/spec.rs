//! TRANSITION: the signatures here are final, and the bodies move into each client's module.

use super::ClientId;
use crate::base::path::RelPath;
use crate::model::{
    event::Event, event_name::EventName, item::Kind, place::Place, reply::Reply, slot::Slot,
};
use serde_json::{Value, json};

pub struct ClientSpec {
    /// As `--target` and `--client` take it.
    pub name: &'static str,
    /// As a sentence names it.
    pub title: &'static str,
    /// The kinds of item whose use fires no hook, so that the log cannot show it.
    pub unreported: &'static [Kind],
}

impl ClientId {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Claude, Self::Codex, Self::Gemini].into_iter()
    }
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|client| client.name().eq_ignore_ascii_case(name))
    }
    pub fn spec(self) -> &'static ClientSpec {
        match self {
            Self::Claude => &ClientSpec {
                name: "claude",
                title: "Claude Code",
                unreported: &[],
            },
            Self::Codex => &ClientSpec {
                name: "codex",
                title: "Codex",
                unreported: &[Kind::Skill, Kind::Rule],
            },
            Self::Gemini => &ClientSpec {
                name: "gemini",
                title: "Gemini",
                unreported: &[Kind::Rule],
            },
        }
    }
    /// `event` is spelt as the client spells it.
    pub fn decode(self, event: &str, payload: Value) -> Vec<Event> {
        super::protocol::events(self, event, payload)
    }
    /// Null where there is nothing to say.
    pub fn encode(self, event: &str, reply: &Reply) -> Value {
        super::protocol::answer(self, event, reply)
    }
    /// The answer of `sync --hook`, which has written these paths.
    pub fn encode_sync(self, message: &str, written: &[&RelPath]) -> Value {
        let mut reply = json!({ "systemMessage": message });
        if self == Self::Claude
            && written.iter().any(|path| {
                path.starts_with(".claude/skills/") || path.starts_with(".claude/commands/")
            })
        {
            reply["hookSpecificOutput"] =
                json!({ "hookEventName": "SessionStart", "reloadSkills": true });
        }
        reply
    }
    /// The entry by which this client calls orchex on an event, if it has that event.
    pub fn hook_slot(self, event: &EventName) -> Option<Slot> {
        let event = self.event(event)?;
        Some(Slot {
            path: RelPath::known(self.hooks_file()),
            place: Some(Place::item(
                &["hooks", event],
                &crate::model::hook_call::for_event(event),
            )),
        })
    }
}

/// Whether any client's module names this as a place for outputs.
pub fn may_own(path: &RelPath) -> bool {
    [
        ".claude",
        ".agents",
        ".codex",
        ".gemini",
        ".mcp.json",
        "CLAUDE.md",
        "AGENTS.md",
        "GEMINI.md",
    ]
    .contains(&path.ancestors().last().unwrap_or_default())
}
/// The files and folders by which any client's hooks could be switched off. A folder ends in a slash.
pub fn protected_paths() -> impl Iterator<Item = &'static str> {
    HARNESS.into_iter()
}
pub fn is_instruction_file(path: &str) -> bool {
    ["CLAUDE.md", "AGENTS.md", "GEMINI.md"].contains(&path)
}
/// Whether the client that reads this JSON file takes comments in it.
pub fn allows_comments(path: &str) -> bool {
    path.starts_with(".gemini/")
}

/// A folder ends in a slash. The personal overrides are here because they could switch a rule off.
pub const HARNESS: [&str; 11] = [
    ".claude/hooks/",
    ".claude/guards.yaml",
    ".claude/guards.yml",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/orchestra.json",
    ".claude/orchestra.lock",
    ".claude/config/guardrails/",
    ".codex/hooks.json",
    ".codex/config.toml",
    ".gemini/settings.json",
];
