//! The events that a hook can be for. Manifests name them as Claude Code does.

use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumIter, EnumString, IntoEnumIterator};

#[derive(
    Clone, Debug, PartialEq, Eq, Hash, AsRefStr, EnumIter, EnumString, Serialize, Deserialize,
)]
#[serde(from = "String", into = "String")]
pub enum EventName {
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    PostToolBatch,
    Notification,
    UserPromptSubmit,
    UserPromptExpansion,
    SessionStart,
    SessionEnd,
    Stop,
    StopFailure,
    Interrupt,
    SubagentStart,
    SubagentStop,
    PreCompact,
    PostCompact,
    PreModelSwitch,
    PostModelSwitch,
    PermissionRequest,
    PermissionDenied,
    Setup,
    TeammateIdle,
    TaskCreated,
    TaskCompleted,
    Elicitation,
    ElicitationResult,
    ConfigChange,
    WorktreeCreate,
    WorktreeRemove,
    InstructionsLoaded,
    CwdChanged,
    FileChanged,
    DirectoryAdded,
    MessageDisplay,
    PreSkillShellCommand,
    /// One that is newer than this list. A script hook can still be for it.
    #[strum(disabled)]
    Other(String),
}

impl EventName {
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

    /// Whether a hook answers it with a `permissionDecision`.
    pub fn takes_permission(&self) -> bool {
        matches!(
            self,
            Self::PreToolUse | Self::PreSkillShellCommand | Self::PreModelSwitch
        )
    }

    /// Whether a hook's plain output is context for the model.
    pub fn takes_plain_context(&self) -> bool {
        matches!(
            self,
            Self::SessionStart | Self::UserPromptSubmit | Self::UserPromptExpansion
        )
    }

    /// Whether orchex knows both what a matcher is held against, and how answers add up.
    pub fn is_understood(&self) -> bool {
        self.is_tool_use()
            || matches!(
                self,
                Self::PreSkillShellCommand
                    | Self::UserPromptSubmit
                    | Self::SessionStart
                    | Self::SessionEnd
                    | Self::Stop
                    | Self::SubagentStart
                    | Self::SubagentStop
                    | Self::PreCompact
                    | Self::PostCompact
                    | Self::Notification
                    | Self::InstructionsLoaded
            )
    }

    /// Whether it comes before or after a tool call.
    pub fn is_tool_use(&self) -> bool {
        matches!(
            self,
            Self::PreToolUse | Self::PostToolUse | Self::PostToolUseFailure
        )
    }
}

impl From<String> for EventName {
    fn from(name: String) -> Self {
        name.parse().unwrap_or(Self::Other(name))
    }
}

impl From<EventName> for String {
    fn from(name: EventName) -> Self {
        name.as_str().into()
    }
}

impl fmt::Display for EventName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
