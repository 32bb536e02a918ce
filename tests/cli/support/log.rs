//! Fills a project's log by hand, and reads it back.

use std::fs::{self, File};
use std::io::Write;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::Sandbox;
use super::client::overlay;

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

impl Sandbox {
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
            overlay(json!({ "v": 1, "ts": time, "sid": "one" }), event.clone())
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
