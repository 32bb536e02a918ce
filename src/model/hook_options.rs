//! The keys by which Claude Code decides whether a hook runs, and what its end means.

use serde::{Deserialize, Serialize};

/// Each has a type, since the client drops all of its settings over one value of the wrong type.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct HookOptions {
    /// A permission rule, such as `Bash(git *)`. The hook runs only for the calls that it matches.
    #[serde(rename = "if", skip_serializing_if = "Option::is_none")]
    pub condition: Option<String>,
    /// The hook runs in the background, and blocks nothing.
    #[serde(rename = "async", skip_serializing_if = "is_default")]
    pub is_async: bool,
    /// The hook runs in the background, and wakes the model if it exits with 2.
    #[serde(skip_serializing_if = "is_default")]
    pub async_rewake: bool,
    /// With `block`, a hook that crashes or times out blocks the action.
    #[serde(skip_serializing_if = "is_default")]
    pub on_failure: OnFailure,
    /// Passed to Claude Code, which decides where a hook runs only once.
    #[serde(skip_serializing_if = "is_default")]
    pub once: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum OnFailure {
    Block,
    #[default]
    Continue,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl HookOptions {
    pub fn are_default(&self) -> bool {
        is_default(self)
    }

    pub fn runs_in_background(&self) -> bool {
        self.is_async || self.async_rewake
    }

    pub fn blocks_on_failure(&self) -> bool {
        self.on_failure == OnFailure::Block && !self.runs_in_background()
    }

    /// What is lost where the dispatcher runs the hook among the others.
    pub fn losses_in_dispatcher(&self) -> Vec<String> {
        let mut losses = Vec::new();
        if self.runs_in_background() {
            losses.push("`async` is not applied, so the client waits for it".into());
        }
        if self.once {
            losses.push("`once` is not applied, so it runs every time".into());
        }
        losses
    }
}
