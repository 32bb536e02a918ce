//! `audit`: lists what can run in a project, and holds it against requirements.

use std::path::PathBuf;

use anyhow::Result;

use super::Exit;
use super::args::Common;
use super::github::{self, Annotator, Level};
use crate::audit::inventory::{Entry, Inventory, Origin};
use crate::audit::{self, Audit, Requirements, cyclonedx};
use crate::base::diagnostic::Diagnostic;
use crate::base::{table, text, ui};

const TITLE: &str = "orchex audit";

#[derive(clap::Args)]
pub struct Args {
    /// Exit 1 unless the project meets the requirements in this file
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Print a bill of materials, or the breaches as annotations of a GitHub workflow
    #[arg(long, value_name = "FORMAT")]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Cyclonedx,
    Github,
}

pub fn run(common: &Common, args: &Args) -> Result<Exit> {
    if args.format.is_some() {
        github::refuse_json(common)?;
    }
    let project = common.project()?;
    let annotator = Annotator::of(&project);
    let mut requirements = args.against.as_deref().map(Requirements::load).transpose();
    if args.format == Some(Format::Github) {
        requirements = annotator.noting_failure(TITLE, requirements);
    }
    let audit = audit::run(&project, &requirements?.unwrap_or_default());

    match args.format {
        None if common.json => ui::json(&audit),
        None if args.against.is_none() => list(&audit.inventory),
        None => {
            for breach in &audit.breaches {
                ui::out(printable(breach));
            }
        }
        Some(Format::Cyclonedx) => {
            let name = project.root.file_name().unwrap_or_default();
            ui::json(&cyclonedx::bill(&name.to_string_lossy(), &audit.inventory));
            for breach in &audit.breaches {
                ui::say(printable(breach));
            }
        }
        Some(Format::Github) => {
            for breach in &audit.breaches {
                annotator.diagnostic(Level::Error, TITLE, breach);
            }
            for problem in &audit.problems {
                annotator.diagnostic(Level::Warning, TITLE, problem);
            }
        }
    }
    if !common.json {
        sum_up(&audit, args);
    }
    Ok(Exit::unless(!audit.breaches.is_empty()))
}

/// A breach quotes the audited files, which must not be able to add lines of their own.
fn printable(diagnostic: &Diagnostic) -> String {
    table::printable(&diagnostic.to_string())
}

fn sum_up(audit: &Audit, args: &Args) {
    if args.format != Some(Format::Github) {
        for problem in &audit.problems {
            ui::warn(printable(problem));
        }
    }
    let Some(file) = &args.against else {
        return;
    };
    let file = file.display();
    match audit.breaches.len() {
        0 => ui::say(format_args!(
            "The project meets the requirements in {file}."
        )),
        1 => ui::say(format_args!("1 breach of {file}.")),
        count => ui::say(format_args!("{count} breaches of {file}.")),
    }
}

fn list(inventory: &Inventory) {
    let or_empty = |text: &Option<String>| text.clone().unwrap_or_default();
    let sources = inventory.sources.iter().map(|source| {
        let brought = if source.brought { ", brought" } else { "" };
        vec![
            source.name.clone(),
            format!("{}{brought}", source.kind),
            or_empty(&source.url),
            or_empty(&source.reference),
            or_empty(&source.commit),
        ]
    });
    let packages = inventory.packages.iter().map(|package| {
        let state = if package.enabled { "" } else { "disabled" };
        let (name, source) = (package.name.clone(), package.source.clone());
        vec![name, or_empty(&package.version), source, state.into()]
    });
    let guards = inventory.guards.iter().map(|guard| {
        let mut level = guard.level.to_owned();
        if guard.level != guard.declared {
            level = format!("{level} (declared {})", guard.declared);
        }
        if !guard.fires && guard.level != "off" {
            level += ", does not fire";
        }
        let runs = guard.runs.join("; ");
        vec![
            guard.id.clone(),
            level,
            guard.origin.to_string(),
            place(&guard.origin),
            runs,
        ]
    });

    let sections: [(&[&str], Vec<Vec<String>>); 8] = [
        (
            &["SOURCE", "KIND", "ADDRESS", "REF", "COMMIT"],
            sources.collect(),
        ),
        (&["PACKAGE", "VERSION", "SOURCE", ""], packages.collect()),
        (
            &["PLUGIN", "FROM", "FILE", "MARKETPLACE"],
            rows(&inventory.plugins),
        ),
        (&["HOOK", "FROM", "FILE", "RUNS"], rows(&inventory.hooks)),
        (
            &["MCP SERVER", "FROM", "FILE", "RUNS"],
            rows(&inventory.mcp_servers),
        ),
        (&["SCRIPT", "FROM", "FILE", ""], rows(&inventory.scripts)),
        (
            &["GRANT", "FROM", "FILE", "ALLOWS"],
            rows(&inventory.grants),
        ),
        (
            &["GUARD", "LEVEL", "FROM", "FILE", "RUNS"],
            guards.collect(),
        ),
    ];
    let mut is_first = true;
    for (header, rows) in sections.iter().filter(|(_, rows)| !rows.is_empty()) {
        if !std::mem::take(&mut is_first) {
            ui::out("");
        }
        ui::table(header, rows);
    }
    if is_first {
        ui::say("Nothing in this project's files runs in a coding agent.");
    }
}

fn rows(entries: &[Entry]) -> Vec<Vec<String>> {
    let row = |entry: &Entry| {
        // A long matcher would push every other row's columns off the screen.
        let name = text::clip(&entry.name, 60);
        vec![
            name,
            entry.origin.to_string(),
            place(&entry.origin),
            entry.detail.clone(),
        ]
    };
    entries.iter().map(row).collect()
}

fn place(origin: &Origin) -> String {
    origin
        .location()
        .map(|at| at.to_string())
        .unwrap_or_default()
}
