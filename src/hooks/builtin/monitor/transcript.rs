//! What runs in a pane: follows a subagent's transcript, in readable form.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::base::{json, text, ui};

const POLL: Duration = Duration::from_millis(200);
/// A client that crashed sends no `SessionEnd`, so a pane also closes by itself.
const IDLE_LIMIT: Duration = Duration::from_secs(2 * 60 * 60);

pub fn follow(path: &Path) {
    let (mut reader, mut line, mut active) = (None, Vec::new(), Instant::now());
    while active.elapsed() < IDLE_LIMIT {
        reader = reader.or_else(|| File::open(path).ok().map(BufReader::new));
        if reader.as_mut().is_some_and(|reader| reader.read_until(b'\n', &mut line).is_ok()) && line.ends_with(b"\n") {
            show(&serde_json::from_slice(&std::mem::take(&mut line)).unwrap_or_default());
            active = Instant::now();
        } else {
            thread::sleep(POLL);
        }
    }
}

fn show(entry: &Value) {
    let content = &entry["message"]["content"];
    // A tool's output must not get to steer the terminal.
    let safe = |text: &str| text.replace(|c: char| c.is_control() && c != '\n', " ");
    let short = |text: &str, limit| text::clip(&safe(text).split_whitespace().collect::<Vec<_>>().join(" "), limit);
    for block in content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice) {
        match (block["type"].as_str(), block.as_str().or(block["text"].as_str())) {
            (_, Some(said)) if entry["type"] == "user" => {
                ui::out(format_args!("{}> {}{:#}", ui::BOLD, short(said, 300), ui::BOLD))
            }
            (_, Some(said)) => ui::out(safe(said)),
            (Some("tool_use"), _) => {
                let main = ["command", "file_path", "pattern", "query", "url"]
                    .iter()
                    .find_map(|key| block["input"].get(key))
                    .unwrap_or(&block["input"]);
                ui::out(format_args!(
                    "{}{}{:#} {}",
                    ui::GREEN,
                    safe(&json::plain(&block["name"])),
                    ui::GREEN,
                    short(&json::plain(main), 160)
                ));
            }
            (Some("tool_result"), _) => {
                let result = block["content"].as_str().or(block["content"][0]["text"].as_str()).unwrap_or_default();
                ui::out(format_args!(
                    "  {} {}",
                    if block["is_error"] == true { "failed:" } else { "->" },
                    short(result, 160)
                ));
            }
            _ => {}
        }
    }
}
