//! A sandbox whose PATH holds only what a test puts there: no real `codex`, `gemini`, `tmux` or `uvx` is ever found.

use std::fs::{self, File};
use std::ops::Deref;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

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
        let project = Self(Sandbox::new());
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

    /// A shell writes it: a file that this process had open for writing could be busy when another thread has forked.
    pub fn fake(&self, program: &str, script: &str) {
        self.write("../script", format!("#!/bin/sh\n{script}\n"));
        self.sh(&format!(
            "cat ../script > ../bin/{program} && chmod +x ../bin/{program}"
        ))
        .ok();
    }

    pub fn orchex_command(&self, line: &str) -> Command {
        let mut command = self.0.orchex_command(line);
        command.env("PATH", self.path("../bin"));
        command
    }

    pub fn orchex(&self, line: &str) -> Run {
        Run::of(&mut self.orchex_command(line))
    }

    pub fn orchex_with_stdin(&self, line: &str, input: &str) -> Run {
        self.write("../stdin", input);
        Run::of(
            self.orchex_command(line)
                .stdin(File::open(self.path("../stdin")).unwrap()),
        )
    }

    /// Sends a captured payload, such as `codex/PreToolUse-Bash`, with `changes` laid over it. Null for no answer.
    #[track_caller]
    pub fn hook(&self, payload: &str, changes: &Value) -> Value {
        let file =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/payloads/{payload}.json"));
        let text = fs::read_to_string(file)
            .unwrap()
            .replace("\"/project", &format!("\"{}", self.root.display()));
        let mut input: Value = serde_json::from_str(&text).unwrap();
        changes
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| input[key] = value.clone());
        let (client, _) = payload.split_once('/').unwrap();
        let line = format!("hook {} --client {client}", input["hook_event_name"]);
        let run = self.orchex_with_stdin(&line, &input.to_string()).ok();
        if run.stdout.is_empty() {
            Value::Null
        } else {
            run.json()
        }
    }

    /// The answer to a tool call with this input.
    #[track_caller]
    pub fn call(&self, payload: &str, input: &Value) -> Value {
        self.hook(payload, &json!({ "tool_input": input }))
    }

    /// What `status` says of one thing on one target.
    #[track_caller]
    pub fn fate(&self, target: &str, name: &str) -> Value {
        let status = self.orchex("status --json").ok().json();
        let mut account = status["delivery"].as_array().unwrap().iter();
        account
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

pub fn decision(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["permissionDecision"]
        .as_str()
        .or(answer["decision"].as_str())
        .unwrap_or_default()
}
