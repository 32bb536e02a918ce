//! What a finished process printed, and checks on it.

use std::process::Command;

use serde_json::Value;

/// A finished process. Its checks chain: `sandbox.orchex("check").exits(1).says("stale")`.
#[derive(Debug)]
pub struct Run {
    pub arguments: String,
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        let arguments = command
            .get_args()
            .map(|word| word.to_string_lossy())
            .collect::<Vec<_>>()
            .join(" ");
        Self {
            arguments,
            code: output.status.code(),
            stdout,
            stderr,
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == Some(code), "expected exit {code}: {self:#?}");
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "expected {text:?}: {self:#?}"
        );
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(
            !self.stdout.contains(text) && !self.stderr.contains(text),
            "did not expect {text:?}: {self:#?}"
        );
        self
    }

    /// Stdout, which must be one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        let Ok(value) = serde_json::from_str(&self.stdout) else {
            panic!("expected JSON on stdout: {self:#?}")
        };
        value
    }
}

/// Checks on the answer of a hook.
impl Run {
    #[track_caller]
    pub fn stays_silent(self) -> Self {
        assert!(
            self.stdout.is_empty() && self.stderr.is_empty(),
            "expected silence: {self:#?}"
        );
        self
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

    /// The answer has no verdict and no context besides.
    #[track_caller]
    pub fn only_tells_user(self, text: &str) -> Self {
        assert_eq!(self.json().as_object().unwrap().len(), 1, "{self:#?}");
        self.holds("/systemMessage", text)
    }

    /// Stdout as JSON, or null if it is empty.
    #[track_caller]
    pub fn answer(&self) -> Value {
        if self.stdout.is_empty() {
            Value::Null
        } else {
            self.json()
        }
    }

    /// `deny`, `ask` or `block`. Without a decision it is `notice` or `context`, and for silence
    /// it is `pass`.
    pub fn verdict(&self) -> String {
        if self.stdout.is_empty() && self.stderr.is_empty() {
            return "pass".into();
        }
        let answer = self.json();
        match decision(&answer) {
            "" if answer["systemMessage"].is_string() => "notice".into(),
            "" => "context".into(),
            decided => decided.into(),
        }
    }

    /// Checks the verdict, and that a decision stands where Claude Code looks for it.
    #[track_caller]
    pub fn decides(self, verdict: &str) -> Self {
        assert!(self.verdict() == verdict, "expected {verdict}: {self:#?}");
        match verdict {
            "pass" | "notice" | "context" => self,
            "block" => self.holds("/decision", verdict),
            _ => self.holds("/hookSpecificOutput/permissionDecision", verdict),
        }
    }

    /// Checks the reason that comes with the decision.
    #[track_caller]
    pub fn because(self, reason: &str) -> Self {
        if self.verdict() == "block" {
            self.holds("/reason", reason)
        } else {
            self.holds("/hookSpecificOutput/permissionDecisionReason", reason)
        }
    }
}

/// The decision in a hook's answer to any client. It is empty if there is none.
pub fn decision(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["permissionDecision"]
        .as_str()
        .or(answer["decision"].as_str())
        .unwrap_or_default()
}
