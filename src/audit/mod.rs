//! What can run in a project, and whether that meets an organisation's requirements.
//!
//! The project is not trusted: nothing of it is run, and neither its lock nor its own settings for
//! `doctor` can make a breach go away.

mod address;
mod breaches;
pub mod cyclonedx;
mod declared;
mod files;
mod guards;
mod installed;
pub mod inventory;
mod requirements;
mod subject;
mod wiring;

use std::collections::BTreeSet;
use std::fmt::Display;

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::project::Project;
use breaches::Judge;
use declared::Declared;
use guards::Guards;
use inventory::Inventory;
pub use requirements::Requirements;
use subject::Subject;

#[derive(Serialize)]
pub struct Audit {
    /// Whether the project has an intent, be it a broken one.
    pub set_up: bool,
    #[serde(flatten)]
    pub inventory: Inventory,
    /// Each has a file, relative to the project, a line and a fix.
    #[serde(serialize_with = "in_parts")]
    pub breaches: Vec<Diagnostic>,
    /// What could not be read, and so is missing from the inventory.
    pub problems: Vec<Diagnostic>,
}

/// Never fails: a project that cannot be read cannot show that it meets a requirement.
pub fn run(project: &Project, requirements: &Requirements) -> Audit {
    let subject = &Subject::read(project);
    let guards = Guards::examine(subject);
    let mut inventory = Inventory::default();
    installed::add_to(&mut inventory, subject);
    for config in &subject.files.configs {
        Declared { subject, config }.add_to(&mut inventory);
    }
    installed::add_pending_servers(&mut inventory.mcp_servers, subject);
    declared::add_implied_marketplaces(&mut inventory);
    inventory.guards = guards
        .all
        .iter()
        .map(|guard| guard.listed(subject))
        .collect();

    let judge = Judge {
        requirements,
        subject,
        inventory: &inventory,
        guards: &guards,
    };
    let breaches = judge.breaches();

    let mut problems = subject.files.unreadable.clone();
    if subject.is_set_up {
        problems.extend(subject.desired.as_ref().err().cloned());
    }
    problems.extend(guards.problems);
    Audit {
        set_up: subject.is_set_up,
        inventory,
        problems: in_other_files(&problems, &breaches),
        breaches,
    }
}

/// Something that should run, and does not.
fn off(message: impl Display, at: Location, fix: impl Display) -> Diagnostic {
    Diagnostic::new(Code::Off, message).at(at).help(fix)
}

fn file_of(fault: &Diagnostic) -> Option<&str> {
    fault.at.as_ref().map(|at| at.file.as_str())
}

/// The faults in files that none of `reported` is about, so that a broken file is named once.
fn in_other_files(faults: &[Diagnostic], reported: &[Diagnostic]) -> Vec<Diagnostic> {
    let named: BTreeSet<&str> = reported.iter().filter_map(file_of).collect();
    let mut others = faults.to_vec();
    others.retain(|fault| file_of(fault).is_none_or(|file| !named.contains(file)));
    others
}

fn in_parts<S: Serializer>(breaches: &[Diagnostic], output: S) -> Result<S::Ok, S::Error> {
    output.collect_seq(breaches.iter().map(|breach| {
        let at = breach.at.as_ref();
        let message = match &breach.attempt {
            Some(attempt) => format!("{attempt}: {}", breach.message),
            None => breach.message.clone(),
        };
        json!({
            "file": at.map(|at| &at.file),
            "line": at.and_then(|at| at.line),
            "message": message,
            "fix": breach.help,
        })
    }))
}
