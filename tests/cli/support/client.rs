//! Plays the client's side of a hook call. No command in a payload is ever run.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{Run, Sandbox};

const SESSION: &str = "one";

/// `base` with the top-level keys of `fields` replaced.
pub(super) fn overlay(mut base: Value, fields: Value) -> Value {
    if let Value::Object(fields) = fields {
        base.as_object_mut().unwrap().extend(fields);
    }
    base
}

impl Sandbox {
    /// Sends a payload that has only `fields`, a session and a folder.
    #[track_caller]
    pub fn hook(&self, event: &str, fields: Value) -> Run {
        let payload = overlay(json!({ "session_id": SESSION, "cwd": self.root }), fields);
        self.orchex_with_stdin(&format!("hook {event}"), payload.to_string())
            .ok()
    }

    /// A recorded payload, moved into the project, with `fields` replaced.
    /// `name` is like `codex/Stop`, or just `Stop` for Claude Code.
    pub fn payload(&self, name: &str, fields: Value) -> Value {
        let (client, name) = name.split_once('/').unwrap_or(("claude", name));
        let file = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join(format!("tests/payloads/{client}/{name}.json"));
        let root = json!(self.root).to_string();
        let text = fs::read_to_string(file)
            .unwrap()
            .replace("\"/project", root.trim_end_matches('"'));

        let mut recorded: Value = serde_json::from_str(&text).unwrap();
        recorded["session_id"] = SESSION.into();
        overlay(recorded, fields)
    }

    /// Sends a recorded payload as its client would.
    #[track_caller]
    pub fn replay(&self, name: &str) -> Run {
        self.replay_with(name, json!({}))
    }

    #[track_caller]
    pub fn replay_with(&self, name: &str, fields: Value) -> Run {
        let payload = self.payload(name, fields);
        let event = payload["hook_event_name"].as_str().unwrap();
        let line = match name.split_once('/') {
            Some((client, _)) => format!("hook {event} --client {client}"),
            None => format!("hook {event}"),
        };
        self.orchex_with_stdin(&line, payload.to_string()).ok()
    }

    /// Asks whether a shell command may run.
    #[track_caller]
    pub fn bash(&self, command: &str) -> Run {
        let call = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
        self.hook("PreToolUse", call)
    }

    /// Asks whether a tool may touch a file.
    #[track_caller]
    pub fn before(&self, tool: &str, file: &str) -> Run {
        let call = json!({ "tool_name": tool, "tool_input": { "file_path": self.path(file) } });
        self.hook("PreToolUse", call)
    }

    /// Writes a file as the Write tool would, and reports it.
    #[track_caller]
    pub fn save(&self, file: &str, content: &str) -> Run {
        let original = fs::read_to_string(self.path(file)).ok();
        self.write(file, content);
        let call = json!({
            "tool_input": { "file_path": self.path(file), "content": content },
            "tool_response": { "originalFile": original },
        });
        self.replay_with("PostToolUse-Write", call)
    }

    /// Reports a command that exited with 0.
    #[track_caller]
    pub fn passed(&self, command: &str, output: &str) -> Run {
        let call = json!({
            "tool_input": { "command": command },
            "tool_response": { "stdout": output },
        });
        self.replay_with("PostToolUse-Bash", call)
    }

    /// Reports a command that exited with 1.
    #[track_caller]
    pub fn failed(&self, command: &str, output: &str) -> Run {
        let call = json!({
            "tool_input": { "command": command },
            "error": format!("Exit code 1\n{output}"),
        });
        self.replay_with("PostToolUseFailure-Bash", call)
    }
}
