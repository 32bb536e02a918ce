//! The clients that a harness is delivered to. orchex thinks in Claude Code's names; these tables give the others'.

pub mod claude;
mod delivery;
mod protocol;
mod spec;

pub use delivery::{Delivery, Fate};
use serde::{Deserialize, Serialize};
pub use spec::*;

#[derive(
    Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum ClientId {
    #[default]
    Claude,
    Codex,
    Gemini,
}

#[deprecated = "use ToolName::known"]
pub const TOOLS: &str = "Bash Read Edit Write MultiEdit NotebookEdit NotebookRead Glob Grep LS LSP Agent Task Skill WebFetch \
    WebSearch TodoWrite TodoRead AskUserQuestion EnterPlanMode ExitPlanMode BashOutput KillShell PowerShell ToolSearch \
    TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop";
/// Ours, then the client's. Neither has an event of its own for a failed tool call.
const CODEX_EVENTS: &[(&str, &str)] = &[
    ("SessionStart", "SessionStart"),
    ("SessionEnd", "SessionEnd"),
    ("UserPromptSubmit", "UserPromptSubmit"),
    ("PreToolUse", "PreToolUse"),
    ("PostToolUse", "PostToolUse"),
    ("Stop", "Stop"),
    ("SubagentStart", "SubagentStart"),
    ("SubagentStop", "SubagentStop"),
    ("PreCompact", "PreCompact"),
    ("PostCompact", "PostCompact"),
];
/// `PreCompress` is left out: it fires before every request, compaction or not.
const GEMINI_EVENTS: &[(&str, &str)] = &[
    ("SessionStart", "SessionStart"),
    ("SessionEnd", "SessionEnd"),
    ("UserPromptSubmit", "BeforeAgent"),
    ("PreToolUse", "BeforeTool"),
    ("PostToolUse", "AfterTool"),
    ("PostToolUseFailure", "AfterTool"),
    ("Stop", "AfterAgent"),
];
const CODEX_TOOLS: &[(&str, &str)] = &[
    ("Bash", "Bash"),
    ("Edit", "apply_patch"),
    ("Write", "apply_patch"),
    ("Agent", "collaborationspawn_agent"),
];
const GEMINI_TOOLS: &[(&str, &str)] = &[
    ("Bash", "run_shell_command"),
    ("Edit", "replace"),
    ("Write", "write_file"),
    ("Read", "read_file"),
    ("Read", "read_many_files"),
    ("Grep", "grep_search"),
    ("Glob", "glob"),
    ("Glob", "list_directory"),
    ("WebSearch", "google_web_search"),
    ("WebFetch", "web_fetch"),
    ("Skill", "activate_skill"),
    ("TodoWrite", "write_todos"),
    ("Agent", "invoke_agent"),
];

impl ClientId {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
        }
    }

    pub fn hooks_file(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Gemini => ".gemini/settings.json",
        }
    }

    pub fn events(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Claude => &[],
            Self::Codex => CODEX_EVENTS,
            Self::Gemini => GEMINI_EVENTS,
        }
    }

    pub fn tools(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Claude => &[],
            Self::Codex => CODEX_TOOLS,
            Self::Gemini => GEMINI_TOOLS,
        }
    }

    /// The client's name for one of our events, if it has that event.
    pub fn event(self, ours: &crate::model::event_name::EventName) -> Option<&str> {
        let ours = ours.as_str();
        let found = self
            .events()
            .iter()
            .find(|(name, _)| *name == ours)
            .map(|(_, theirs)| *theirs);
        found.or((self == Self::Claude).then_some(ours))
    }
}

/// Our name for a name from one of the tables above, or the name itself.
pub fn ours<'a>(table: &[(&'a str, &str)], theirs: &'a str) -> &'a str {
    table
        .iter()
        .find(|(_, name)| *name == theirs)
        .map_or(theirs, |(ours, _)| ours)
}
