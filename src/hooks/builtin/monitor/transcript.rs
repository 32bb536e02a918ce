//! What runs in a pane: follows a subagent's transcript, in readable form.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::base::ui::{BOLD, GREEN};
use crate::base::{json, text, ui};
use crate::clients::ClientId;
use crate::clients::transcript::Step;

const POLL: Duration = Duration::from_millis(200);
/// A client that crashed sends no `SessionEnd`, so a pane also closes by itself.
const IDLE_LIMIT: Duration = Duration::from_secs(2 * 60 * 60);
/// The arguments that say most about a tool call.
const MAIN_ARGUMENTS: [&str; 6] = ["command", "cmd", "file_path", "pattern", "query", "url"];

pub fn follow(path: &Path) {
    let mut file = None;
    let mut line = Vec::new();
    let mut last_active = Instant::now();
    while last_active.elapsed() < IDLE_LIMIT {
        if file.is_none() {
            file = File::open(path).ok().map(BufReader::new);
        }
        let has_read = file
            .as_mut()
            .is_some_and(|file| file.read_until(b'\n', &mut line).is_ok());
        if !has_read || !line.ends_with(b"\n") {
            thread::sleep(POLL);
            continue;
        }
        let entry: Value = serde_json::from_slice(&line).unwrap_or_default();
        for step in ClientId::all().flat_map(|client| client.transcript_steps(&entry)) {
            ui::out(describe(&step));
        }
        line.clear();
        last_active = Instant::now();
    }
}

fn describe(step: &Step) -> String {
    match step {
        Step::Asked(text) => format!("{BOLD}> {}{BOLD:#}", one_line(text, 300)),
        Step::Said(text) => printable(text),
        Step::Called { tool, input } => {
            let main = MAIN_ARGUMENTS.iter().find_map(|key| input.get(key));
            let main = one_line(&json::plain(main.unwrap_or(input)), 160);
            format!("{GREEN}{}{GREEN:#} {main}", printable(tool))
        }
        Step::Returned { text, is_error } => {
            let mark = if *is_error { "failed:" } else { "->" };
            format!("  {mark} {}", one_line(text, 160))
        }
    }
}

/// A tool's output must not get to steer the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

fn one_line(text: &str, limit: usize) -> String {
    text::clip(&text::one_line(&printable(text)), limit)
}
