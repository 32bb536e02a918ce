//! Plays the client's side of a hook call.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

pub const GUARDS: &str = ".claude/guards.yaml";
pub const LOCAL_CONFIG: &str = ".claude/config/guardrails/guardrails.local.yaml";

pub fn guarded() -> Sandbox {
    let project = Sandbox::new();
    project.git("checkout -q -b feature/x");
    project.orchex("install guardrails").ok();
    project
}

pub fn with_guards(yaml: &str) -> Sandbox {
    let project = guarded();
    project.write(GUARDS, yaml);
    project
}

impl Sandbox {
    /// `fields` win over the usual ones.
    #[track_caller]
    pub fn hook(&self, event: &str, mut fields: Value) -> Run {
        for (key, usual) in [("session_id", json!("one")), ("cwd", json!(self.root))] {
            fields.as_object_mut().unwrap().entry(key).or_insert(usual);
        }
        self.orchex_with_stdin(&format!("hook {event}"), fields.to_string())
            .ok()
    }

    pub fn bash(&self, command: &str) -> Run {
        self.hook(
            "PreToolUse",
            json!({ "tool_name": "Bash", "tool_input": { "command": command } }),
        )
    }

    pub fn before(&self, tool: &str, file: &str) -> Run {
        self.hook(
            "PreToolUse",
            json!({ "tool_name": tool, "tool_input": { "file_path": self.path(file) } }),
        )
    }

    /// Writes the file, and reports that.
    pub fn edit(&self, file: &str, content: &str) -> Run {
        self.write(file, content);
        self.hook(
            "PostToolUse",
            json!({ "tool_name": "Write", "tool_input": { "file_path": self.path(file) } }),
        )
    }
}

impl Run {
    /// `deny`, `ask` or `block`; `notice` or `context` where there is no more than that; `pass` for silence.
    pub fn verdict(&self) -> String {
        if self.stdout.is_empty() && self.stderr.is_empty() {
            return "pass".into();
        }
        let answer = self.json();
        let decision = answer["hookSpecificOutput"]["permissionDecision"]
            .as_str()
            .or(answer["decision"].as_str());
        decision
            .unwrap_or(if answer["systemMessage"].is_string() {
                "notice"
            } else {
                "context"
            })
            .into()
    }

    #[track_caller]
    pub fn is(self, verdict: &str) -> Self {
        assert!(self.verdict() == verdict, "expected {verdict}: {self:#?}");
        self
    }
}
