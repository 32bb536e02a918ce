//! Suggests a second opinion from Codex before a structural write and after a plan.
//! For the paths that a project chooses, it requires one.

use anyhow::Result;
use serde::Deserialize;

use super::suggest;
use crate::base::lenient::List;
use crate::base::path::RelPath;
use crate::clients::ClientId;
use crate::guard::own;
use crate::guard::shell::Simple;
use crate::hooks::builtin::core::plan_gate;
use crate::hooks::builtin::quality::{is_code, is_test_path};
use crate::hooks::context::Context;
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;
use crate::routing::Tool;
use crate::routing::words::occurs;

const CONSULT: &str = "`orchex delegate architect --tool codex`";

/// The names of two notes in the session.
const CONSULTED: &str = "codex-consulted";
const PLANNED: &str = "planned";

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
/// What skills write about the work.
const NOTES: [&str; 2] = ["docs/checkpoints/", "docs/handoffs/"];
const LONGEST_SMALL_EDIT: usize = 500;

#[derive(Default, Deserialize)]
struct Settings {
    block_paths: List<String>,
}

pub fn run(context: &Context) -> Result<Reply> {
    if context.event.name == EventName::PreToolUse {
        return Ok(before_write(context));
    }
    if has_consulted(context) {
        context.session.put(CONSULTED, "");
    }
    Ok(after_plan(context))
}

fn before_write(context: &Context) -> Reply {
    if super::is_inside(context, Tool::Cli(codex())) {
        return Reply::default();
    }
    if let Some(verdict) = require_consulting(context) {
        return verdict;
    }
    match context.edited() {
        Some(file) if looks_structural(context, file) && lacks_opinion(context) => {
            let advice = format!(
                "{file} looks structural. Before building on it, get a second opinion: {CONSULT}."
            );
            suggest(context, codex(), "codex write", &advice)
        }
        _ => Reply::default(),
    }
}

/// This covers a write through the shell too, which is what a model tries after a refused edit.
fn require_consulting(context: &Context) -> Option<Reply> {
    let Settings { block_paths } = context.resolved.config("codex-suggestions");
    if block_paths.is_empty() || context.session.get(CONSULTED).is_some() {
        return None;
    }
    let mut files = context.touched().iter().map(|touched| &touched.path);
    let file = files.find(|file| own::covers(&block_paths, file))?;

    let wish =
        format!("[orchex codex] This project wants Codex consulted before {file} is changed");
    let (level, reason) = match super::routes(context).obstacle(codex()) {
        None => (
            Level::Deny,
            format!("{wish}. Describe the change to {CONSULT} in the foreground, then write it."),
        ),
        // A refusal would be a dead end, so the user decides.
        Some(obstacle) => (Level::Ask, format!("{wish}, but {obstacle}.")),
    };
    Some(Reply::verdict("codex-check", level, reason))
}

/// A subagent carries out a decision that was made before it started.
fn lacks_opinion(context: &Context) -> bool {
    context.event.agent_id.is_empty() && context.session.get(CONSULTED).is_none()
}

/// One sign alone is everyday work: a small change to a model, a new class, a long function.
fn looks_structural(context: &Context, file: &RelPath) -> bool {
    if file.starts_with('.')
        || is_test_path(file)
        || NOTES.iter().any(|folder| file.starts_with(folder))
        || EXEMPT.contains(&file.stem().to_lowercase().as_str())
    {
        return false;
    }
    let new_text = context.event.edit().new;
    let is_long = new_text.len() > LONGEST_SMALL_EDIT;
    let has_type = is_code(file) && new_text.lines().any(declares_type);

    let path_words = file.to_lowercase().replace('_', " ");
    if STRUCTURAL.iter().any(|word| occurs(word, &path_words)) {
        is_long || has_type || !context.project.path(file).exists()
    } else {
        is_long && has_type
    }
}

fn declares_type(line: &str) -> bool {
    let line = line
        .trim_start_matches("export ")
        .trim_start_matches("pub ");
    ["class ", "interface ", "trait "]
        .iter()
        .any(|keyword| line.starts_with(keyword))
}

/// Whether this call asked Codex, and got an answer.
fn has_consulted(context: &Context) -> bool {
    let event = context.event;
    let mut commands = context.commands().iter();
    if !commands.any(|command| asks_codex(context, command)) || event.runs_in_background {
        return false;
    }
    // A pipe or `|| true` hides the exit code, so the output has to tell.
    !event
        .output()
        .lines()
        .any(|line| line.starts_with("error: ") && line.contains("codex"))
}

fn asks_codex(context: &Context, command: &Simple) -> bool {
    match super::delegation(context, command) {
        Some((_, tool)) => tool == Tool::Cli(codex()),
        None => super::direct_call(command) == Some(Tool::Cli(codex())),
    }
}

/// A background planner ends in `SubagentStop`, where a hint would go to the planner itself. So
/// its end is noted, and the next event of the main conversation delivers the hint.
fn after_plan(context: &Context) -> Reply {
    let event = context.event;
    if let Some((agent, _)) = event.finished_agent()
        && plan_gate::is_planner(agent)
    {
        context.session.put(PLANNED, "");
    }

    let can_tell = event.tool == ToolName::Agent || event.is_task_notification();
    if !can_tell || !event.agent_id.is_empty() || context.session.get(PLANNED).is_none() {
        return Reply::default();
    }
    let advice =
        format!("Have Codex look for gaps in this plan before the user decides: {CONSULT}.");
    suggest(context, codex(), "codex plan", &advice)
}

fn codex() -> ClientId {
    ClientId::named("codex").expect("Codex is a client")
}
