//! Keeps subagents' results and the edited files, and hands them to each later subagent.

use anyhow::Result;
use serde_json::{Value, json};

use crate::base::text;
use crate::hooks::context::Context;
use crate::model::reply::Reply;

const RESULTS: &str = "results";

pub fn run(context: &Context) -> Result<Reply> {
    let event = context.event;
    if event.name == "SubagentStart" {
        return Ok(working_context(context)
            .map(Reply::context)
            .unwrap_or_default());
    }
    if event.is_edit() {
        context.journal();
        return Ok(Reply::default());
    }
    // The task's name comes with the tool call, and a background agent's answer only with SubagentStop.
    let id = event.payload["tool_response"]["agentId"]
        .as_str()
        .unwrap_or(event.text("agent_id"));
    let (agent, answer) = event.finished_agent().unwrap_or_default();
    let entry = json!({ "id": id, "agent": agent, "task": event.input("description"), "answer": text::clip(answer.trim(), 2000) });
    context.session.append(RESULTS, &entry.to_string());
    Ok(Reply::default())
}

/// The last 5 results and the last 20 edited files.
pub fn working_context(context: &Context) -> Option<String> {
    let stored = context.session.get(RESULTS).unwrap_or_default();
    let entries: Vec<Value> = stored
        .lines()
        .rev()
        .take(100)
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect();
    let field = |entry: &Value, key: &str| {
        entry[key]
            .as_str()
            .unwrap_or_default()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let (mut seen, mut lines) = (Vec::new(), Vec::new());
    for entry in entries.iter().filter(|entry| entry["answer"] != "") {
        if lines.len() < 5 && (entry["id"] == "" || !seen.contains(&&entry["id"])) {
            seen.push(&entry["id"]);
            let task = entries
                .iter()
                .filter(|other| other["id"] == entry["id"])
                .map(|other| field(other, "task"))
                .find(|task| !task.is_empty());
            let task = task.map(|task| format!(" ({task})")).unwrap_or_default();
            lines.push(format!(
                "- {}{task}: {}",
                field(entry, "agent"),
                text::clip(&field(entry, "answer"), 200)
            ));
        }
    }
    if !lines.is_empty() {
        lines.insert(0, "Results of earlier subagents, the latest first:".into());
    }
    let files = context.journal().files();
    if !files.is_empty() {
        lines.push(format!(
            "Files edited: {}",
            files[..files.len().min(20)].join(", ")
        ));
    }
    (!lines.is_empty()).then(|| format!("[orchex] Earlier in this session.\n{}", lines.join("\n")))
}
