//! A sandbox whose PATH holds only what a test puts there: no real `codex`, `gemini`, `tmux` or
//! `uvx` is ever found.

use std::fs;
use std::ops::Deref;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{BINARY, Run, Sandbox};

pub const ALL_TARGETS: &str = "--target claude --target codex --target gemini";

pub struct Project(Sandbox);

impl Deref for Project {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Project {
    pub fn new() -> Self {
        let mut sandbox = Sandbox::new();
        sandbox.programs = Some(sandbox.path("../bin"));

        let project = Self(sandbox);
        fs::create_dir(project.path("../bin")).unwrap();
        project.link("../bin/orchex", BINARY);
        for program in ["git", "sh", "cat", "env", "tail"] {
            project.link(&format!("../bin/{program}"), which::which(program).unwrap());
        }
        project
    }

    /// With built-in packages, for all three targets.
    pub fn with(packages: &str) -> Self {
        let project = Self::new();
        project.write(
            ".claude/orchestra.json",
            json!({ "targets": ["claude", "codex", "gemini"] }).to_string(),
        );
        project.orchex(&format!("install {packages}")).ok();
        project
    }

    /// Installs the folder catalog.
    pub fn setup(&self, targets: &str) -> Run {
        self.orchex(&format!("setup all --source ../catalog {targets}"))
    }

    pub fn link(&self, path: &str, to: impl AsRef<Path>) {
        symlink(to, self.path(path)).unwrap();
    }

    /// The answer to a recorded payload with `changes` laid over it. Null for no answer.
    #[track_caller]
    pub fn answer(&self, payload: &str, changes: &Value) -> Value {
        self.replay_with(payload, changes.clone()).answer()
    }

    /// The answer to a tool call with this input.
    #[track_caller]
    pub fn call(&self, payload: &str, input: &Value) -> Value {
        self.answer(payload, &json!({ "tool_input": input }))
    }

    /// What `status` says of one thing on one target.
    #[track_caller]
    pub fn fate(&self, target: &str, name: &str) -> Value {
        let status = self.orchex("status --json").ok().json();
        let mut delivery = status["delivery"].as_array().unwrap().iter();
        delivery
            .find(|one| one["target"] == target && one["name"] == name)
            .expect(name)
            .clone()
    }

    pub fn toml(&self, path: &str) -> Value {
        toml_edit::de::from_str(&self.read(path)).expect(path)
    }
}

/// What a hook's answer tells the model.
pub fn hint(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default()
}
