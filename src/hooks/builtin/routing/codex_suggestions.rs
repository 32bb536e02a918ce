//! Suggests a second opinion from Codex before a structural write and after a plan; requires one for chosen paths.

use anyhow::Result;
use serde::Deserialize;

use super::suggest;
use crate::base::lenient::List;
use crate::base::path::RelPath;
use crate::guard::own;
use crate::hooks::builtin::core::plan_gate;
use crate::hooks::context::Context;
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::routing::keywords::occurs;
use crate::routing::{self, Routes, Tool};

const CONSULT: &str = "`orchex delegate architect --tool codex`";
const CONSULTED: &str = "codex-consulted";
const STRUCTURAL: [&str; 9] = [
    "design",
    "architecture",
    "schema*",
    "model*",
    "interface*",
    "core",
    "config",
    "migration*",
    "api",
];
const EXEMPT: [&str; 8] = [
    "readme",
    "changelog",
    "license",
    "package",
    "package-lock",
    "pyproject",
    "cargo",
    "go",
];

#[derive(Default, Deserialize)]
struct Settings {
    block_paths: List<String>,
}

pub fn run(context: &Context) -> Result<Reply> {
    let event = context.event;
    if event.name == "PreToolUse" {
        let reply = || required(context).or_else(|| Some(suggested(context, context.edited()?)));
        return Ok((!super::is_inside(context, Tool::Codex))
            .then(reply)
            .flatten()
            .unwrap_or_default());
    }
    let asks_codex = |command| {
        super::direct_call(command).or_else(|| Some(super::delegation(context, command)?.1))
            == Some(Tool::Codex)
    };
    // A pipe or `|| true` hides the exit code, and in the background nothing has come of the call yet.
    let has_answer = || {
        event.payload["tool_input"]["run_in_background"] != true
            && !event
                .output()
                .lines()
                .any(|line| line.starts_with("error: ") && line.contains("codex"))
    };
    if context.commands().iter().any(asks_codex) && has_answer() {
        context.session.put(CONSULTED, "");
    }
    // A background planner ends in SubagentStop, where a hint would go to the planner; the next event delivers it.
    if event
        .finished_agent()
        .is_some_and(|(agent, _)| plan_gate::is_planner(agent))
    {
        context.session.put("planned", "");
    }
    let can_tell = event.tool() == "Agent" || event.is_task_notification();
    if can_tell && context.session.get("planned").is_some() {
        return Ok(suggest(
            context,
            Tool::Codex,
            "codex plan",
            &format!("Have Codex look for gaps in this plan before the user decides: {CONSULT}."),
        ));
    }
    Ok(Reply::default())
}

/// Also for a write through the shell, which is what a model tries next after a refused edit.
fn required(context: &Context) -> Option<Reply> {
    let Settings { block_paths } = context.resolved.config("codex-suggestions");
    if block_paths.is_empty() || context.session.get(CONSULTED).is_some() {
        return None;
    }
    let (file, _) = context
        .touched()
        .iter()
        .find(|(file, _)| own::covers(&block_paths, file))?;
    let required =
        format!("[orchex codex] This project wants Codex consulted before {file} is changed");
    Some(
        match context
            .resolved
            .config::<Routes>(routing::PACKAGE)
            .obstacle(Tool::Codex)
        {
            None => Reply::verdict(
                "codex-check",
                Level::Deny,
                format!(
                    "{required}. Describe the change to {CONSULT} in the foreground, then write it."
                ),
            ),
            // A refusal would be a dead end, so the user decides.
            Some(obstacle) => Reply::verdict(
                "codex-check",
                Level::Ask,
                format!("{required}, but {obstacle}."),
            ),
        },
    )
}

fn suggested(context: &Context, file: &RelPath) -> Reply {
    let (path, text) = (
        file.to_lowercase().replace('_', " "),
        context.event.replacement().1,
    );
    let declares = |line: &str| {
        ["class ", "interface ", "trait "].iter().any(|word| {
            line.trim_start_matches("export ")
                .trim_start_matches("pub ")
                .starts_with(word)
        })
    };
    let is_long = text.len() > if file.starts_with("src/") { 200 } else { 500 };
    let is_structural =
        STRUCTURAL.iter().any(|word| occurs(word, &path)) || is_long || text.lines().any(declares);
    if !is_structural || EXEMPT.contains(&&*file.stem().to_lowercase()) || file.starts_with('.') {
        return Reply::default();
    }
    suggest(
        context,
        Tool::Codex,
        "codex write",
        &format!(
            "{file} looks structural. Before building on it, get a second opinion: {CONSULT}."
        ),
    )
}
