//! Plays Claude Code's part: sends its recorded payloads to `orchex hook`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

pub fn with(package: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.orchex(&format!("install {package}")).ok();
    sandbox
}

/// A project with one package, `team`, from a folder catalog.
pub fn with_team(manifest: Value, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.package("team", manifest, files);
    sandbox.orchex("setup all --source ../catalog").ok();
    sandbox
}

impl Sandbox {
    /// The recorded payload of this name, moved into the project, with `fields` replaced.
    pub fn payload(&self, name: &str, fields: &Value) -> Value {
        let file = format!(
            "{}/tests/payloads/claude/{name}.json",
            env!("CARGO_MANIFEST_DIR")
        );
        let mut payload: Value = serde_json::from_str(&fs::read_to_string(file).unwrap()).unwrap();
        (payload["cwd"], payload["session_id"]) = (json!(self.root), json!("one"));
        fields
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| payload[key] = value.clone());
        payload
    }

    #[track_caller]
    #[expect(clippy::needless_pass_by_value, reason = "callers write it in place")]
    pub fn fire(&self, name: &str, fields: Value) -> Run {
        let event = name.split('-').next().unwrap();
        self.orchex_with_stdin(
            &format!("hook {event}"),
            self.payload(name, &fields).to_string(),
        )
        .ok()
    }

    #[track_caller]
    pub fn event(&self, name: &str) -> Run {
        self.fire(name, json!({}))
    }

    /// Writes a file as the Write tool would, and reports it.
    #[track_caller]
    pub fn save(&self, file: &str, content: &str) -> Run {
        let response = json!({ "originalFile": fs::read_to_string(self.path(file)).ok() });
        self.write(file, content);
        let input = json!({ "file_path": self.path(file), "content": content });
        self.fire(
            "PostToolUse-Write",
            json!({ "tool_input": input, "tool_response": response }),
        )
    }

    /// Reports a command that exited with 0. Nothing is run.
    #[track_caller]
    pub fn passed(&self, command: &str, output: &str) -> Run {
        self.fire(
            "PostToolUse-Bash",
            json!({ "tool_input": { "command": command }, "tool_response": { "stdout": output } }),
        )
    }

    #[track_caller]
    pub fn failed(&self, command: &str, output: &str) -> Run {
        let error = format!("Exit code 1\n{output}");
        self.fire(
            "PostToolUseFailure-Bash",
            json!({ "tool_input": { "command": command }, "error": error }),
        )
    }

    pub fn program(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(0o755)).unwrap();
    }
}

impl Run {
    #[track_caller]
    pub fn is_silent(&self) {
        assert!(
            self.stdout.is_empty() && self.stderr.is_empty(),
            "expected silence: {self:#?}"
        );
    }

    #[track_caller]
    fn holds(self, pointer: &str, text: &str) -> Self {
        let is_there = self
            .json()
            .pointer(pointer)
            .and_then(Value::as_str)
            .is_some_and(|found| found.contains(text));
        assert!(is_there, "expected {text:?} at {pointer}: {self:#?}");
        self
    }

    #[track_caller]
    pub fn tells_model(self, text: &str) -> Self {
        self.holds("/hookSpecificOutput/additionalContext", text)
    }

    /// And does nothing else: no verdict, and no context.
    #[track_caller]
    pub fn only_tells_user(self, text: &str) -> Self {
        assert_eq!(self.json().as_object().unwrap().len(), 1, "{self:#?}");
        self.holds("/systemMessage", text)
    }

    #[track_caller]
    pub fn decides(self, decision: &str, reason: &str) -> Self {
        let (at, why) = match decision {
            "block" => ("/decision", "/reason"),
            _ => (
                "/hookSpecificOutput/permissionDecision",
                "/hookSpecificOutput/permissionDecisionReason",
            ),
        };
        self.holds(at, decision).holds(why, reason)
    }
}
