//! What runs in a pane: follows a subagent's transcript, in readable form.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::base::{json, text, ui};

const POLL: Duration = Duration::from_millis(200);
/// A client that crashed sends no `SessionEnd`, so a pane also closes by itself.
const IDLE_LIMIT: Duration = Duration::from_secs(2 * 60 * 60);

pub fn follow(path: &Path) {
    let (mut reader, mut line, mut active) = (None, Vec::new(), Instant::now());
    while active.elapsed() < IDLE_LIMIT {
        reader = reader.or_else(|| File::open(path).ok().map(BufReader::new));
        if reader
            .as_mut()
            .is_some_and(|reader| reader.read_until(b'\n', &mut line).is_ok())
            && line.ends_with(b"\n")
        {
            let entry: Value =
                serde_json::from_slice(&std::mem::take(&mut line)).unwrap_or_default();
            match entry["type"].as_str() {
                Some("user" | "assistant") if entry["isMeta"] != true => show(&entry),
                Some("response_item") => show(&from_codex(&entry["payload"])),
                // The client's own records hold messages too, such as whole system prompts.
                _ => {}
            }
            active = Instant::now();
        } else {
            thread::sleep(POLL);
        }
    }
}

/// What the agent said and did, in Claude Code's form. The rest is mostly Codex's own instructions.
fn from_codex(item: &Value) -> Value {
    let content = match item["type"].as_str().unwrap_or_default() {
        "message" if item["role"] == "assistant" => item["content"].clone(),
        "function_call" | "custom_tool_call" => {
            let arguments = item["arguments"]
                .as_str()
                .and_then(|text| serde_json::from_str::<Value>(text).ok());
            json!({ "type": "tool_use", "name": item["name"], "input": arguments.as_ref().unwrap_or(&item["input"]) })
        }
        "function_call_output" | "custom_tool_call_output" => {
            json!({ "type": "tool_result", "content": item["output"] })
        }
        _ => Value::Null,
    };
    json!({ "message": { "content": content } })
}

fn show(entry: &Value) {
    let content = &entry["message"]["content"];
    // A tool's output must not get to steer the terminal.
    let safe = |text: &str| text.replace(|c: char| c.is_control() && c != '\n', " ");
    let short = |text: &str, limit| {
        text::clip(
            &safe(text).split_whitespace().collect::<Vec<_>>().join(" "),
            limit,
        )
    };
    for block in content
        .as_array()
        .map_or(std::slice::from_ref(content), Vec::as_slice)
    {
        match (
            block["type"].as_str(),
            block.as_str().or(block["text"].as_str()),
        ) {
            (_, Some(said)) if entry["type"] == "user" => {
                ui::out(format_args!(
                    "{}> {}{:#}",
                    ui::BOLD,
                    short(said, 300),
                    ui::BOLD
                ));
            }
            (_, Some(said)) => ui::out(safe(said)),
            (Some("tool_use"), _) => {
                let main = ["command", "cmd", "file_path", "pattern", "query", "url"]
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
                let result = block["content"]
                    .as_str()
                    .or(block["content"][0]["text"].as_str())
                    .unwrap_or_default();
                ui::out(format_args!(
                    "  {} {}",
                    if block["is_error"] == true {
                        "failed:"
                    } else {
                        "->"
                    },
                    short(result, 160)
                ));
            }
            _ => {}
        }
    }
}
