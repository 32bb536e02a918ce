//! What Claude Code's settings files say, as they are on disk, about calling orchex.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Project, SETTINGS};
use crate::base::disk::Reader;
use crate::clients::claude::LOCAL_SETTINGS;
use crate::model::event_name::EventName;
use crate::model::hook_call;
use crate::model::matcher::Matcher;
use crate::model::place::makes_call;

/// What an administrator sets for all users, on each platform.
const MANAGED_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode\managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

/// How far a tier's own entries go for one call of the client.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Calls {
    Never,
    /// They call orchex on this event, but for other tools or for single scripts.
    ForOthers,
    /// One of them starts the dispatcher.
    Dispatcher,
}

impl Project {
    /// What this tier's settings do on an event, whose matchers are compared with `subject`.
    pub fn calls_on(&self, event: &EventName, subject: Option<&str>) -> Calls {
        calls_in(&read(&self.path(SETTINGS)), event, subject)
    }

    /// Whether `disableAllHooks` is on. The strongest file that has the key decides.
    pub fn has_all_hooks_disabled(&self) -> bool {
        let mut files = vec![PathBuf::from(MANAGED_SETTINGS)];
        files.extend([LOCAL_SETTINGS, SETTINGS].map(|file| self.path(file)));
        files.extend(Self::user_tier().map(|user| user.path(SETTINGS)));
        let mut values = files.iter().map(|file| read(file));
        values.find_map(|settings| settings["disableAllHooks"].as_bool()) == Some(true)
    }
}

fn calls_in(settings: &Value, event: &EventName, subject: Option<&str>) -> Calls {
    let call = hook_call::for_event(event.as_str());
    let mut calls = Calls::Never;
    for group in list(&settings["hooks"][event.as_str()]) {
        let is_reached = Matcher::new(group["matcher"].as_str().unwrap_or_default())
            .is_ok_and(|matcher| subject.is_none_or(|subject| matcher.matches(subject)));
        for handler in list(&group["hooks"]) {
            if is_reached && makes_call(handler, &call) {
                return Calls::Dispatcher;
            }
            let command = handler["command"].as_str().unwrap_or_default();
            if command.contains(&call) {
                calls = Calls::ForOthers;
            }
        }
    }
    calls
}

/// The client drops a file that does not parse.
fn read(file: &Path) -> Value {
    let text = Reader::default().text(file).ok().flatten();
    serde_json::from_str(&text.unwrap_or_default()).unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_call_of_the_dispatcher_counts_whatever_follows_it() {
        for (matcher, command, expected) in [
            ("", "orchex hook PreToolUse", Calls::Dispatcher),
            ("", "orchex hook PreToolUse ; exit 0", Calls::Dispatcher),
            ("", "orchex hook PreToolUse; exit 0", Calls::Dispatcher),
            ("", "sh -c 'orchex hook PreToolUse'", Calls::Dispatcher),
            ("", "orchex hook PreToolUse.0123abcd", Calls::ForOthers),
            ("Edit", "orchex hook PreToolUse", Calls::ForOthers),
            ("", "./check.sh", Calls::Never),
        ] {
            let group = json!({ "matcher": matcher, "hooks": [{ "command": command }] });
            let settings = json!({ "hooks": { "PreToolUse": [group] } });
            let calls = calls_in(&settings, &EventName::PreToolUse, Some("Bash"));
            assert_eq!(calls, expected, "{command}");
        }
    }
}
