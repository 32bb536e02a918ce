//! `fleet`: one command over many projects.

mod args;
mod groups;
mod row;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail};
use serde::Serialize;

use super::args::Common;
use super::{Exit, diff};
use crate::audit::{self, Requirements};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::parallel;
use crate::base::ui::{self, BOLD};
use crate::model::ids::PackageId;
use crate::ops::add::{self, Wanted};
use crate::ops::fleet::search::{self, Reach};
use crate::ops::fleet::{self, Job};
use crate::ops::pins::Update;
use crate::ops::workspace::Workspace;
use crate::ops::{consent, install};
use crate::project::Project;
use crate::source::git::progress;
use args::JobName;
pub use args::{Args, with_rest};
use row::Row;

#[derive(Serialize)]
struct FleetJson<'a> {
    projects: &'a [Row],
}

pub fn run(common: &Common, args: &Args) -> Result<Exit> {
    args.check()?;
    let rows = match args.job {
        JobName::Status => in_projects(args, Job::Status),
        JobName::Check => in_projects(args, Job::Check),
        JobName::Diff => in_projects(args, Job::Diff),
        JobName::Sync => sync_all(args),
        JobName::Update => update_all(args)?,
        JobName::Add => add_to_all(args)?,
        JobName::Install => install_in_all(args)?,
        JobName::Audit => audit_all(args)?,
    };

    if common.json {
        ui::json(&FleetJson { projects: &rows });
    } else {
        print_diffs(&rows, args.job);
        print_breaches(&rows);
        print_table(&rows);
    }
    let worst = rows.iter().map(|row| row.exit_code).max();
    Ok(worst.unwrap_or(Exit::DONE))
}

/// A project that fails gets a row that says so, and stops no other.
fn each(folders: &[PathBuf], work: impl Fn(&Path) -> Result<Row> + Sync) -> Vec<Row> {
    let done = AtomicUsize::new(0);
    let rows = parallel::map(folders, 1, |folder| {
        let row = work(folder)
            .unwrap_or_else(|error| Row::of_error(folder.display().to_string(), &error));
        // Until the first project is done, all may be waiting for one fetch, which shows itself.
        progress::hide();
        let count = done.fetch_add(1, Ordering::Relaxed) + 1;
        consent::unless_asking(|| ui::progress(&format!("{count} of {} projects", folders.len())));
        row
    });
    ui::progress("");
    rows
}

fn visit(folder: &Path, job: Job, args: &Args) -> Result<Row> {
    let visit = fleet::visit(folder, job, args.writing.options())?;
    Ok(Row::of_visit(folder.display().to_string(), visit))
}

fn in_projects(args: &Args, job: Job) -> Vec<Row> {
    let folders = search::find(&args.folders, Reach::Projects);
    each(&folders, |folder| visit(folder, job, args))
}

fn sync_all(args: &Args) -> Vec<Row> {
    if args.values.assignments.is_empty() && args.targets.clients.is_empty() {
        return in_projects(args, Job::Sync);
    }
    let edit = |workspace: &mut Workspace| {
        workspace.require_setup()?;
        args.values.record(workspace)?;
        args.targets.record(workspace);
        Ok(String::new())
    };
    in_projects(args, Job::Edit(&edit))
}

fn update_all(args: &Args) -> Result<Vec<Row>> {
    let folders = search::find(&args.folders, Reach::Projects);
    if let Some(name) = &args.source {
        fleet::require_source(&folders, name)?;
    }
    let update = Update {
        source: args.source.as_deref(),
        reference: args.reference.as_deref(),
    };
    let edit = |workspace: &mut Workspace| {
        workspace.require_setup()?;
        args.values.record(workspace)?;
        fleet::update_if_present(workspace, update)
    };
    Ok(each(&folders, |folder| {
        visit(folder, Job::Update(&edit), args)
    }))
}

fn add_to_all(args: &Args) -> Result<Vec<Row>> {
    let mut names = args.names();
    let address = names.remove(0);
    let (suppliers, folders): (Vec<_>, Vec<_>) = search::find(&args.folders, Reach::Outermost)
        .into_iter()
        .partition(|folder| search::is_supplier(folder, &address));
    for folder in suppliers {
        let folder = folder.display();
        ui::say(format_args!("Left out {folder}, which is a catalog."));
    }
    if folders.is_empty() {
        let help = "name the repositories that are to use it, or a folder above them";
        bail!(Diagnostic::new(Code::Missing, "there is nothing but a catalog").help(help));
    }

    let edit = |workspace: &mut Workspace| {
        args.targets.record(workspace);
        let scope = args.values.record(workspace)?;
        let wanted = Wanted {
            address: &address,
            names: &names,
            scope: scope.as_ref(),
        };
        add::add(workspace, &wanted)
    };
    Ok(each(&folders, |folder| {
        search::require_member(folder)?;
        visit(folder, Job::Edit(&edit), args)
    }))
}

fn install_in_all(args: &Args) -> Result<Vec<Row>> {
    let mut names: Vec<PackageId> = Vec::new();
    for name in args.names() {
        names.push(name.parse()?);
    }
    let edit = |workspace: &mut Workspace| {
        workspace.require_setup()?;
        args.targets.record(workspace);
        let scope = args.values.record(workspace)?;
        install::exclude(workspace, scope.as_ref(), &names, &args.exclude);
        install::add_in(workspace, scope.as_ref(), &names)
    };
    Ok(in_projects(args, Job::Edit(&edit)))
}

fn audit_all(args: &Args) -> Result<Vec<Row>> {
    let requirements = match &args.against {
        Some(file) => Requirements::load(file)?,
        None => Requirements::default(),
    };
    let folders = search::find(&args.folders, Reach::Everything);
    Ok(each(&folders, |folder| {
        search::require_member(folder)?;
        let audit = audit::run(&Project::at(folder)?, &requirements);
        Ok(Row::of_audit(folder.display().to_string(), audit))
    }))
}

fn print_diffs(rows: &[Row], job: JobName) {
    let patches = rows
        .iter()
        .filter_map(|row| Some((row.project.as_str(), row.diff.as_deref()?)));
    if job == JobName::Update {
        for group in groups::of(patches) {
            print_heading(&group.projects.join(", "));
            diff::print(&group.patch);
        }
    } else {
        for (project, patch) in patches {
            print_heading(project);
            diff::print(patch);
        }
    }
}

fn print_breaches(rows: &[Row]) {
    for row in rows {
        if let Some(audit) = &row.audit
            && !audit.breaches.is_empty()
        {
            print_heading(&row.project);
            for breach in &audit.breaches {
                ui::paragraph(&breach.to_string());
            }
        }
    }
}

fn print_heading(projects: &str) {
    ui::out(format_args!("{BOLD}== {projects}{BOLD:#}"));
}

fn print_table(rows: &[Row]) {
    let cells = rows
        .iter()
        .map(|row| vec![row.project.clone(), row.state.into(), row.detail.clone()]);
    ui::table(&["PROJECT", "STATE", "DETAIL"], &cells.collect::<Vec<_>>());
}
