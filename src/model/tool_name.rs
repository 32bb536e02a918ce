//! The tools that an agent calls. Guards, hooks and agents name them as Claude Code does.

use std::fmt;

use strum::{AsRefStr, EnumIter, EnumString, IntoEnumIterator};

#[derive(Clone, Debug, PartialEq, Eq, AsRefStr, EnumIter, EnumString)]
pub enum ToolName {
    Bash,
    Read,
    Edit,
    Write,
    MultiEdit,
    NotebookEdit,
    NotebookRead,
    Glob,
    Grep,
    #[strum(serialize = "LS")]
    Ls,
    #[strum(serialize = "LSP")]
    Lsp,
    Agent,
    /// The former name of `Agent`.
    Task,
    Skill,
    WebFetch,
    WebSearch,
    TodoWrite,
    TodoRead,
    AskUserQuestion,
    EnterPlanMode,
    ExitPlanMode,
    BashOutput,
    KillShell,
    PowerShell,
    ToolSearch,
    TaskCreate,
    TaskUpdate,
    TaskGet,
    TaskList,
    TaskOutput,
    TaskStop,
    Monitor,
    /// A tool of an MCP server, or one that is newer than this list.
    /// The name is empty where no tool is called.
    #[strum(disabled)]
    Other(String),
}

impl ToolName {
    /// All but `Other`.
    pub fn known() -> impl Iterator<Item = Self> {
        Self::iter()
    }

    pub fn as_str(&self) -> &str {
        match self {
            Self::Other(name) => name,
            known => known.as_ref(),
        }
    }

    pub fn is_edit(&self) -> bool {
        matches!(
            self,
            Self::Edit | Self::Write | Self::MultiEdit | Self::NotebookEdit
        )
    }
}

impl From<String> for ToolName {
    fn from(name: String) -> Self {
        name.parse().unwrap_or(Self::Other(name))
    }
}

impl fmt::Display for ToolName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
