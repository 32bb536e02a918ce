//! Puts the examples of guards through the real dispatcher. An example is judged, and never run.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::InForce;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::guard::own::Guard;
use crate::hooks;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::tool_name::ToolName;
use crate::project::Project;
use crate::resolve::Resolved;

#[derive(Serialize)]
pub struct Report {
    pub examples: Vec<Trial>,
    pub failed: usize,
    pub problems: Vec<Diagnostic>,
    /// The ids of the guards that stop calls, and have no example of one.
    #[serde(skip)]
    pub untried: Vec<String>,
}

#[derive(Serialize)]
pub struct Trial {
    guard: String,
    example: String,
    expected: Expected,
    stopped_by: Vec<String>,
    passed: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Expected {
    Block,
    Allow,
}

pub fn test_all(project: &Project) -> Result<Report> {
    let in_force = InForce::load(project)?;
    let mut examples = Vec::new();
    let mut untried = Vec::new();
    for guard in &in_force.resolved.guards().guards {
        examples.extend(trials(&in_force.resolved, guard));
        let stops_calls = guard.deny.is_some() || guard.ask.is_some();
        if stops_calls && guard.examples.blocks.is_empty() {
            untried.push(guard.id.clone());
        }
    }
    Ok(Report {
        failed: examples.iter().filter(|trial| !trial.passed).count(),
        examples,
        problems: in_force.problems,
        untried,
    })
}

pub(super) fn trials(resolved: &Resolved, guard: &Guard) -> Vec<Trial> {
    let mut trials = Vec::new();
    for example in guard.examples.blocks.iter() {
        trials.push(Trial::run(resolved, guard, example, Expected::Block));
    }
    for example in guard.examples.allows.iter() {
        trials.push(Trial::run(resolved, guard, example, Expected::Allow));
    }
    trials
}

impl Trial {
    fn run(resolved: &Resolved, guard: &Guard, example: &str, expected: Expected) -> Self {
        let stopped_by: Vec<String> = calls(&resolved.project, guard, example)
            .iter()
            .flat_map(|call| hooks::rehearse(resolved, call).verdicts)
            .map(|verdict| verdict.guard)
            .collect();
        let passed = match expected {
            Expected::Block => stopped_by.contains(&guard.id),
            Expected::Allow => stopped_by.is_empty(),
        };
        Self {
            guard: guard.id.clone(),
            example: example.into(),
            expected,
            stopped_by,
            passed,
        }
    }

    pub fn failure(&self) -> Option<Diagnostic> {
        if self.passed {
            return None;
        }
        let Self { guard, example, .. } = self;
        Some(match self.expected {
            Expected::Block => {
                let message = format!("{guard} should block `{example}`, but lets it through");
                Diagnostic::new(Code::Invalid, message).help("widen its pattern")
            }
            Expected::Allow => {
                let stoppers = self.stopped_by.join(" and ");
                let message = format!("{guard} should allow `{example}`, but {stoppers} stops it");
                Diagnostic::new(Code::Invalid, message).help("narrow the pattern")
            }
        })
    }
}

/// An example is a command, a path or a tool's name, whichever the guard is about.
fn calls(project: &Project, guard: &Guard, example: &str) -> Vec<Event> {
    let call = |tool: &str, input: Value| {
        let cwd = project.root.to_string_lossy();
        let payload = json!({ "cwd": cwd, "tool_name": tool, "tool_input": input });
        Event::new(EventName::PreToolUse, payload)
    };

    let mut calls = Vec::new();
    for target in [&guard.deny, &guard.ask].into_iter().flatten() {
        if !target.command.is_empty() {
            calls.push(call(ToolName::Bash.as_str(), json!({ "command": example })));
        }
        if !target.path.is_empty() {
            calls.push(call(
                ToolName::Edit.as_str(),
                json!({ "file_path": example }),
            ));
        }
        if !target.tool.is_empty() {
            calls.push(call(example, json!({})));
        }
    }
    calls
}
