//! Keeps subagents' results and the edited files, and hands them to each later subagent.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::text;
use crate::hooks::context::Context;
use crate::model::event_name::EventName;
use crate::model::reply::Reply;

const RESULTS: &str = "results";
const ENTRIES_READ: usize = 100;
const RESULTS_SHOWN: usize = 5;
const FILES_SHOWN: usize = 20;

/// What one event tells of a subagent, and empty for the rest. The task's name comes with the tool
/// call, and a background agent's answer only with `SubagentStop`, so entries are joined by `id`.
#[derive(Serialize, Deserialize)]
struct Entry {
    id: String,
    agent: String,
    task: String,
    answer: String,
}

pub fn run(context: &Context) -> Result<Reply> {
    let event = context.event;
    if event.name == EventName::SubagentStart {
        let summary = working_context(context);
        return Ok(summary.map(Reply::context).unwrap_or_default());
    }
    if event.is_edit() {
        // Opening the journal records the edit.
        context.journal();
        return Ok(Reply::default());
    }

    let (agent, answer) = event.finished_agent().unwrap_or_default();
    let entry = Entry {
        id: event.subagent_id().into(),
        agent: agent.into(),
        task: event.description.clone(),
        answer: text::clip(answer.trim(), 2000),
    };
    let line = serde_json::to_string(&entry)?;
    context.session.append(RESULTS, &line);
    Ok(Reply::default())
}

/// The latest results and the latest edited files, if there are any.
pub fn working_context(context: &Context) -> Option<String> {
    let stored = context.session.get(RESULTS).unwrap_or_default();
    let entries: Vec<Entry> = stored
        .lines()
        .rev()
        .take(ENTRIES_READ)
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect();

    let mut lines = latest_results(&entries);
    if is_judge(&context.event.agent_type) {
        lines.clear();
    }
    if !lines.is_empty() {
        lines.insert(0, "Results of earlier subagents, the latest first:".into());
    }
    let mut files = context.journal().files();
    files.truncate(FILES_SHOWN);
    if !files.is_empty() {
        lines.push(format!("Files edited: {}", files.join(", ")));
    }

    if lines.is_empty() {
        return None;
    }
    let lines = lines.join("\n");
    Some(format!("[orchex] Earlier in this session.\n{lines}"))
}

/// These judge the work itself, and what its author or another judge says of it would sway them.
fn is_judge(agent: &str) -> bool {
    ["-reviewer", "evaluator", "reality-checker"]
        .iter()
        .any(|ending| agent.ends_with(ending))
}

/// One line for each subagent. `entries` has the latest first.
fn latest_results(entries: &[Entry]) -> Vec<String> {
    let mut seen = Vec::new();
    let mut lines = Vec::new();
    for entry in entries {
        let is_repeat = !entry.id.is_empty() && seen.contains(&&entry.id);
        if entry.answer.is_empty() || is_repeat {
            continue;
        }
        seen.push(&entry.id);
        lines.push(describe(entry, entries));
        if lines.len() == RESULTS_SHOWN {
            break;
        }
    }
    lines
}

fn describe(entry: &Entry, all: &[Entry]) -> String {
    let task = all
        .iter()
        .filter(|other| other.id == entry.id)
        .map(|other| text::one_line(&other.task))
        .find(|task| !task.is_empty());
    let agent = text::one_line(&entry.agent);
    let answer = text::clip(&text::one_line(&entry.answer), 200);
    match task {
        Some(task) => format!("- {agent} ({task}): {answer}"),
        None => format!("- {agent}: {answer}"),
    }
}
