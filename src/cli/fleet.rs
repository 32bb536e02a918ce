//! `fleet`: one command over many projects.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use serde_json::{Value, json};

use super::args::{Common, Writing};
use super::converge::{self, Outcome};
use super::{Exit, changes, diff, sources, sync};
use crate::base::diagnostic::Diagnostic;
use crate::base::disk::Reader;
use crate::base::{parallel, text, ui};
use crate::project::intent::Intent;
use crate::project::{INTENT, Project};
use crate::source::upstream;

const SEARCH_DEPTH: usize = 8;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Job {
    Status,
    Check,
    Diff,
    Sync,
    Update,
}

#[derive(clap::Args)]
pub struct Args {
    /// What to do in each project; `status` also shows which are behind their sources
    #[arg(value_name = "COMMAND")]
    job: Job,
    /// Projects, or folders to search for them
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// With update: only this source
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// With update: move to this branch, tag or commit
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    #[command(flatten)]
    writing: Writing,
}

struct Row {
    exit: Exit,
    state: &'static str,
    detail: String,
    patch: String,
    json: Value,
}

pub fn run(common: &Common, args: &Args) -> Result<Exit> {
    if args.job != Job::Update && (args.source.is_some() || args.reference.is_some()) {
        bail!("`--source` and `--ref` go with `fleet update` only");
    }
    if !matches!(args.job, Job::Sync | Job::Update) && (args.writing.force || args.writing.yes) {
        bail!("`--force` and `--yes` go with `fleet sync` and `fleet update` only");
    }
    let folders = find(&args.folders);
    if let Some(name) = &args.source {
        let intents = folders.iter().filter_map(|folder| {
            Intent::load(&Project::at(folder).ok()?, &Reader::default()).ok()?
        });
        let known: BTreeSet<String> = intents
            .flat_map(|(intent, _)| intent.sources.into_keys())
            .collect();
        if !known.contains(name) {
            return Err(Diagnostic::unknown("source", name, known).into());
        }
    }
    let bar = ProgressBar::new(folders.len() as u64);
    let rows = parallel::map(&folders, 1, |folder| {
        let row = Project::at(folder)
            .and_then(|project| visit(&project, args))
            .unwrap_or_else(|error| {
                let detail = format!("{error:#}");
                Row {
                    exit: Exit::FAILED,
                    state: "error",
                    json: json!({ "error": detail }),
                    detail,
                    patch: String::new(),
                }
            });
        super::consent::when_quiet(|| bar.inc(1));
        (folder.display().to_string(), row)
    });
    bar.finish_and_clear();
    print(common, &rows);
    Ok(rows
        .iter()
        .map(|(_, row)| row.exit)
        .max()
        .unwrap_or(Exit::DONE))
}

/// A folder with no project in it stays in the list, and so is reported.
fn find(given: &[PathBuf]) -> Vec<PathBuf> {
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    for start in given {
        let (mut walk, mut any) = (
            walkdir::WalkDir::new(start)
                .max_depth(SEARCH_DEPTH)
                .sort_by_file_name()
                .into_iter(),
            false,
        );
        while let Some(entry) = walk.next() {
            let Some(entry) = entry.ok().filter(|entry| !entry.file_type().is_file()) else {
                continue;
            };
            let name = entry.file_name().to_string_lossy();
            let is_passed_over = entry.depth() > 0
                && (name.starts_with('.')
                    || ["node_modules", "target", "vendor"].contains(&&*name));
            let is_project = !is_passed_over
                && entry.path().join(INTENT).is_file()
                && !Project::at(entry.path()).is_ok_and(|project| project.is_user_tier());
            if (is_project || is_passed_over) && entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            any |= is_project;
            found.extend(
                (is_project && seen.insert(crate::base::path::resolve(entry.path())))
                    .then(|| entry.into_path()),
            );
        }
        found.extend((!any).then(|| start.clone()));
    }
    found
}

fn visit(project: &Project, args: &Args) -> Result<Row> {
    let outcome = match args.job {
        Job::Status | Job::Check | Job::Diff => converge::preview(project)?,
        Job::Sync => sync::outcome(project, args.writing)?,
        Job::Update => converge::converge(project, args.writing, |workspace| {
            let has_it = args
                .source
                .as_ref()
                .map_or(!workspace.pins.is_empty(), |name| {
                    workspace.intent.sources.contains_key(name)
                });
            if has_it {
                sources::unpin(workspace, args.source.as_deref(), args.reference.as_deref())
            } else {
                let remark = args
                    .source
                    .as_ref()
                    .map(|name| format!("has no source `{name}`"));
                workspace
                    .require_setup()
                    .map(|()| remark.unwrap_or_default())
            }
        })?,
    };
    let (pending, conflicts) = (outcome.plan.changes.len(), outcome.plan.conflicts().count());
    let writes = matches!(args.job, Job::Sync | Job::Update);
    let state = match (conflicts, pending) {
        (1.., _) => "conflict",
        (0, 0) => "ok",
        _ if !writes => "stale",
        _ if args.writing.dry_run => "would change",
        _ => "updated",
    };
    let named: Vec<String> = outcome
        .plan
        .changes
        .iter()
        .filter(|change| conflicts == 0 || change.action == crate::reconcile::plan::Action::Keep)
        .map(|change| change.slot.to_string())
        .collect();
    let mut details = vec![
        outcome.headline.replace('\n', "; "),
        text::clip(&named.join(", "), 100),
    ];
    details.extend(
        outcome
            .backups
            .iter()
            .map(|folder| format!("backups in {}", folder.display()))
            .chain(outcome.warnings.iter().map(ToString::to_string)),
    );
    let shows_text = args.job == Job::Diff || args.job == Job::Update && args.writing.dry_run;
    let patch = if shows_text {
        diff::patch(project, &outcome)?
    } else {
        String::new()
    };
    let exit =
        Exit::unless(args.job != Job::Status && if writes { conflicts > 0 } else { pending > 0 });
    let mut row = Row {
        exit,
        state,
        detail: String::new(),
        json: changes::to_json(&outcome),
        patch,
    };
    if args.job == Job::Status {
        details.insert(0, standing(project, &outcome, &mut row));
    }
    details.retain(|detail| !detail.is_empty());
    Ok(Row {
        detail: details.join("; "),
        ..row
    })
}

/// Each source's pin, and whether the remote has moved on.
fn standing(project: &Project, outcome: &Outcome, row: &mut Row) -> String {
    let lock = &outcome.plan.lock;
    let mut parts = vec![text::count(lock.packages.len(), "package")];
    (row.json["packages"], row.json["sources"]) = (json!(lock.packages), json!([]));
    for (name, pin) in &lock.sources {
        let newer = upstream::newer(project, pin).map(|newer| newer.describe());
        let latest = newer.as_ref().ok().and_then(Option::as_ref);
        row.state = if row.state == "ok" && latest.is_some() {
            "behind"
        } else {
            row.state
        };
        let remark = latest.map_or_else(
            || {
                if newer.is_ok() {
                    ""
                } else {
                    " (remote unreachable)"
                }
                .into()
            },
            |latest| format!(" (behind {latest})"),
        );
        parts.push(format!("{name} {}{remark}", pin.describe()));
        let source = json!({ "name": name, "ref": pin.reference, "commit": pin.commit, "newer": latest, "reachable": newer.is_ok() });
        row.json["sources"]
            .as_array_mut()
            .into_iter()
            .for_each(|sources| sources.push(source.clone()));
    }
    parts.join(", ")
}

fn print(common: &Common, rows: &[(String, Row)]) {
    if common.json {
        let objects = rows.iter().map(|(project, row)| {
            let mut object = json!({ "project": project, "state": row.state, "exit_code": row.exit.0, "diff": Some(&row.patch).filter(|patch| !patch.is_empty()) });
            crate::base::json::merge(&mut object, &row.json);
            object
        });
        return ui::json(&json!({ "projects": objects.collect::<Vec<_>>() }));
    }
    for (project, row) in rows.iter().filter(|(_, row)| !row.patch.is_empty()) {
        ui::out(format_args!("{}== {project}{:#}", ui::BOLD, ui::BOLD));
        diff::print(&row.patch);
    }
    let table = rows
        .iter()
        .map(|(project, row)| vec![project.clone(), row.state.into(), row.detail.clone()]);
    ui::table(&["PROJECT", "STATE", "DETAIL"], &table.collect::<Vec<_>>());
}
