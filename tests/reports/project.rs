//! Fills a project's log, through the hooks or by hand.

use std::fs::{self, File};
use std::io::Write;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

pub fn audited() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.orchex("install route-audit").ok();
    sandbox
}

pub fn days_ago(days: i64) -> String {
    Timestamp::from_second(Timestamp::now().as_second() - days * 86_400)
        .unwrap()
        .to_string()
}

pub fn file_of(time: &str) -> String {
    format!(".claude/logs/events-{}.jsonl", &time[..10])
}

fn with(mut base: Value, fields: &Value) -> Value {
    fields
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(key, value)| base[key] = value.clone());
    base
}

impl Sandbox {
    /// Sends a recorded payload, such as `claude/Stop`, with `fields` replaced. No command in it is run.
    #[track_caller]
    pub fn fire(&self, payload: &str, fields: &Value) -> Run {
        let text = fs::read_to_string(format!(
            "{}/tests/payloads/{payload}.json",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap();
        let here = json!({ "cwd": self.root, "session_id": "one" });
        let sent = with(with(serde_json::from_str(&text).unwrap(), &here), fields);
        let (client, event) = (
            payload.split('/').next().unwrap(),
            sent["hook_event_name"].as_str().unwrap(),
        );
        self.orchex_with_stdin(&format!("hook {event} --client {client}"), sent.to_string())
            .ok()
    }

    pub fn passed(&self, command: &str) {
        self.fire(
            "claude/PostToolUse-Bash",
            &json!({ "tool_input": { "command": command } }),
        );
    }

    pub fn failed(&self, command: &str, output: &str) {
        self.fire(
            "claude/PostToolUseFailure-Bash",
            &json!({ "tool_input": { "command": command }, "error": output }),
        );
    }

    pub fn log(&self, time: &str, event: &Value) {
        fs::create_dir_all(self.path(".claude/logs")).unwrap();
        let mut file = File::options()
            .create(true)
            .append(true)
            .open(self.path(&file_of(time)))
            .unwrap();
        writeln!(
            file,
            "{}",
            with(json!({ "v": 1, "ts": time, "sid": "one" }), event)
        )
        .unwrap();
    }

    #[track_caller]
    pub fn report(&self, line: &str) -> Value {
        self.orchex(&format!("report {line} --json")).ok().json()
    }

    /// A row of these fields for each event of a type.
    #[track_caller]
    pub fn logged(&self, kind: &str, fields: &str) -> Value {
        let row = |event: &Value| {
            fields
                .split(' ')
                .map(|field| event[field].clone())
                .collect::<Value>()
        };
        self.report(&format!("log --type {kind}"))["events"]
            .as_array()
            .unwrap()
            .iter()
            .map(row)
            .collect()
    }
}
