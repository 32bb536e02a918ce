//! `fleet`: one command over many projects.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use serde::Serialize;

use super::args::{Common, Writing};
use super::changes::PlanJson;
use super::{Exit, diff};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::ui::{self, BOLD};
use crate::base::{parallel, text};
use crate::ops::consent;
use crate::ops::fleet::{self, Job, Visit};
use crate::ops::pins::{Standing, Update};
use crate::reconcile::plan::Change;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum JobName {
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
    job: JobName,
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

impl Args {
    fn job(&self) -> Result<Job<'_>> {
        let job = match self.job {
            JobName::Status => Job::Status,
            JobName::Check => Job::Check,
            JobName::Diff => Job::Diff,
            JobName::Sync => Job::Sync,
            JobName::Update => Job::Update(Update {
                source: self.source.as_deref(),
                reference: self.reference.as_deref(),
            }),
        };
        if self.job != JobName::Update && (self.source.is_some() || self.reference.is_some()) {
            let message = "`--source` and `--ref` go with `fleet update` only";
            bail!(Diagnostic::new(Code::Usage, message));
        }
        if !job.writes() && (self.writing.force || self.writing.yes) {
            let message = "`--force` and `--yes` go with `fleet sync` and `fleet update` only";
            bail!(Diagnostic::new(Code::Usage, message));
        }
        Ok(job)
    }
}

/// What is printed of one project. The plan and the outputs are not kept, because a fleet may be
/// large.
#[derive(Serialize)]
struct Row {
    project: String,
    state: &'static str,
    exit_code: Exit,
    diff: Option<String>,
    #[serde(flatten)]
    plan: Option<PlanJson>,
    #[serde(flatten)]
    installed: Option<Installed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip)]
    detail: String,
}

/// What `fleet status` adds to a row.
#[derive(Serialize)]
struct Installed {
    /// The source of each package.
    packages: BTreeMap<String, String>,
    sources: Vec<SourceJson>,
}

#[derive(Serialize)]
struct SourceJson {
    name: String,
    #[serde(rename = "ref")]
    reference: Option<String>,
    commit: String,
    newer: Option<String>,
    reachable: bool,
}

#[derive(Serialize)]
struct FleetJson<'a> {
    projects: &'a [Row],
}

impl Row {
    fn of_visit(project: String, visit: Visit) -> Self {
        let detail = detail(&visit);
        let plan = PlanJson::of(&visit.outcome);
        let installed = visit.standings.map(|standings| Installed {
            packages: visit.outcome.plan.lock.packages,
            sources: standings.into_iter().map(SourceJson::of).collect(),
        });
        Self {
            project,
            state: visit.state.into(),
            exit_code: Exit::unless(visit.has_findings),
            diff: visit.patch.filter(|patch| !patch.is_empty()),
            plan: Some(plan),
            installed,
            error: None,
            detail,
        }
    }

    fn of_error(project: String, error: &anyhow::Error) -> Self {
        let detail = format!("{error:#}");
        Self {
            project,
            state: "error",
            exit_code: Exit::FAILED,
            diff: None,
            plan: None,
            installed: None,
            error: Some(detail.clone()),
            detail,
        }
    }
}

impl SourceJson {
    fn of(standing: Standing) -> Self {
        Self {
            newer: standing.latest(),
            reachable: standing.newer.is_ok(),
            name: standing.name,
            reference: standing.pin.reference,
            commit: standing.pin.commit,
        }
    }
}

pub fn run(common: &Common, args: &Args) -> Result<Exit> {
    let job = args.job()?;
    let folders = fleet::find(&args.folders);
    if let Some(name) = &args.source {
        fleet::require_source(&folders, name)?;
    }

    let bar = ProgressBar::new(folders.len() as u64);
    let rows = parallel::map(&folders, 1, |folder| {
        let project = folder.display().to_string();
        let row = match fleet::visit(folder, job, args.writing.options()) {
            Ok(visit) => Row::of_visit(project, visit),
            Err(error) => Row::of_error(project, &error),
        };
        consent::unless_asking(|| bar.inc(1));
        row
    });
    bar.finish_and_clear();

    if common.json {
        ui::json(&FleetJson { projects: &rows });
    } else {
        print(&rows);
    }
    let worst = rows.iter().map(|row| row.exit_code).max();
    Ok(worst.unwrap_or(Exit::DONE))
}

fn print(rows: &[Row]) {
    for row in rows {
        if let Some(patch) = &row.diff {
            ui::out(format_args!("{BOLD}== {}{BOLD:#}", row.project));
            diff::print(patch);
        }
    }
    let cells = rows
        .iter()
        .map(|row| vec![row.project.clone(), row.state.into(), row.detail.clone()]);
    ui::table(&["PROJECT", "STATE", "DETAIL"], &cells.collect::<Vec<_>>());
}

fn detail(visit: &Visit) -> String {
    let outcome = &visit.outcome;
    let mut parts = Vec::new();
    if let Some(standings) = &visit.standings {
        let mut installed = vec![text::count(outcome.plan.lock.packages.len(), "package")];
        installed.extend(standings.iter().map(describe_source));
        parts.push(installed.join(", "));
    }
    parts.push(outcome.headline.replace('\n', "; "));

    // Where there are conflicts, only they are named.
    let mut named: Vec<&Change> = outcome.plan.conflicts().collect();
    if named.is_empty() {
        named.extend(&outcome.plan.changes);
    }
    let slots: Vec<String> = named.iter().map(|change| change.slot.to_string()).collect();
    parts.push(text::clip(&slots.join(", "), 100));

    if let Some(folder) = &outcome.backups {
        parts.push(format!("backups in {}", folder.display()));
    }
    parts.extend(outcome.warnings.iter().map(ToString::to_string));
    parts.retain(|part| !part.is_empty());
    parts.join("; ")
}

fn describe_source(standing: &Standing) -> String {
    let pinned = format!("{} {}", standing.name, standing.pin.describe());
    match standing.latest() {
        Some(latest) => format!("{pinned} (behind {latest})"),
        None if standing.newer.is_err() => format!("{pinned} (remote unreachable)"),
        None => pinned,
    }
}
