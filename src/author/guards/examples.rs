//! Puts the examples of guards through the real dispatcher. An example is judged, and never run.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::catalog::{self, Bench};
use super::{InForce, Place};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::placeholder;
use crate::guard::own::Guard;
use crate::guard::{Levels, PACKAGE};
use crate::hooks;
use crate::hooks::context::Rehearsal;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::model::tool_name::ToolName;
use crate::project::Project;
use crate::resolve::Resolved;

#[derive(Default, Serialize)]
pub struct Report {
    pub examples: Vec<Trial>,
    pub failed: usize,
    pub problems: Vec<Diagnostic>,
    /// The ids of the guards that stop calls, and have no example of one.
    #[serde(skip)]
    pub untried: Vec<String>,
    /// The ids of a catalog's guards that cannot be tried without a project's values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<String>,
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

pub fn test_all(place: &Place) -> Result<Report> {
    let mut report = Report::default();
    if place.bare_catalog().is_none() {
        let in_force = InForce::load(&place.project)?;
        let levels: Levels = in_force.resolved.config(PACKAGE);
        for guard in &in_force.resolved.guards().guards {
            if levels.chosen_for(guard) != Some(Level::Off) {
                report.try_out(&in_force.resolved, guard);
            }
        }
        report.problems = in_force.problems;
    }
    if let Some(catalog) = &place.catalog {
        let mut bench = Bench::of(catalog)?;
        for guards in bench.guards() {
            bench.resolved = catalog::with_only(bench.resolved, guards);
            for guard in &bench.resolved.guards().guards {
                report.try_out(&bench.resolved, guard);
            }
        }
        report.problems.extend(bench.problems);
    }
    Ok(report)
}

impl Report {
    fn try_out(&mut self, resolved: &Resolved, guard: &Guard) {
        if lacks_a_value(guard) {
            self.skipped.push(guard.id.clone());
            return;
        }
        if guard.stops_calls() && guard.examples.blocks.is_empty() {
            self.untried.push(guard.id.clone());
        }
        for trial in trials(resolved, guard) {
            self.failed += usize::from(!trial.passed);
            self.examples.push(trial);
        }
    }
}

/// Whether a package's patterns or examples hold a variable that only a project can fill.
fn lacks_a_value(guard: &Guard) -> bool {
    let judged = json!([guard.deny, guard.ask, guard.examples]);
    guard.home.package.is_some() && placeholder::is_in(&judged.to_string())
}

pub(super) fn first_failure(resolved: &Resolved, guard: &Guard) -> Option<Diagnostic> {
    if lacks_a_value(guard) {
        return None;
    }
    trials(resolved, guard).iter().find_map(Trial::failure)
}

fn trials(resolved: &Resolved, guard: &Guard) -> Vec<Trial> {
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
            .flat_map(|call| hooks::rehearse(resolved, call, Rehearsal::Example).verdicts)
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
        let folder = guard.home.folder(project);
        let cwd = folder.to_string_lossy();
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
