//! The shape of every command that changes a project: edit the intent in memory, make one plan,
//! get the user's consent, and apply the plan.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::consent::{self, Consent, Prompt};
use super::remedy::Remedy;
use super::sync::settled;
use super::variables::{self, Assignment};
use super::workspace::Workspace;
use super::{nesting, news, overrides, portability, upgrade};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::parallel;
use crate::model::slot::Slot;
use crate::project::Project;
use crate::project::exclusive::Exclusive;
use crate::reconcile::plan::{Change, Plan};
use crate::reconcile::{apply, version};
use crate::render::Desired;
use crate::source::Access;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Make the plan, and change nothing.
    pub dry_run: bool,
    /// Replace hand edits, after a backup.
    pub force: bool,
    /// Agree to new code without being asked.
    pub yes: bool,
    /// Without one the run is unattended: it moves no pin, and agrees to no new code.
    pub prompt: Option<&'a dyn Prompt>,
}

#[derive(Default)]
pub struct Outcome {
    pub desired: Desired,
    pub plan: Plan,
    /// For each of the plan's conflicts.
    pub remedies: BTreeMap<Slot, Remedy>,
    pub warnings: Vec<Diagnostic>,
    /// Those of the warnings that are about the project, and not about this run.
    pub(super) lasting_warnings: Vec<String>,
    /// Nothing has changed since an earlier run, whose warnings and conflicts these are.
    pub is_repeated: bool,
    /// No output at all is wanted any more.
    pub has_left: bool,
    pub backups: Option<PathBuf>,
    /// What the command did, in the user's terms. It is empty where the changes say it all.
    pub headline: String,
}

/// How often a run plans again because something else wrote in between, before it gives up.
const ROUNDS: usize = 5;

/// Runs a command. `edit` is the command's own part, and returns the headline. It is called again
/// whenever the project may have changed under the plan, as if the user had repeated the command.
pub fn run(
    project: &Project,
    options: Options,
    edit: impl Fn(&mut Workspace) -> Result<String>,
) -> Result<Outcome> {
    if options.dry_run {
        let (workspace, mut outcome) = agreed_plan(project, options, &edit, &mut Vec::new())?;
        portability::add_warnings(&workspace, &mut outcome);
        return Ok(outcome);
    }
    let exclusive = options.lock(project)?;
    let (workspace, outcome) = converge(project, options, &edit, None, &exclusive)?;
    if !workspace.is_leaving() {
        drop(workspace);
        settled::remember_anew(project);
    }
    Ok(outcome)
}

impl Options<'_> {
    pub(super) fn lock(self, project: &Project) -> Result<Exclusive> {
        match self.prompt {
            Some(_) => project.lock(),
            None => project.lock_briefly(),
        }
    }
}

/// Plans and applies until a plan goes through, starting with `ready` if there is one.
pub(super) fn converge(
    project: &Project,
    options: Options,
    edit: &impl Fn(&mut Workspace) -> Result<String>,
    mut ready: Option<(Workspace, Outcome)>,
    exclusive: &Exclusive,
) -> Result<(Workspace, Outcome)> {
    let mut answers = Vec::new();
    let mut earlier = Outcome::default();
    let mut round = 1;
    loop {
        let (workspace, mut outcome) = match ready.take() {
            Some(planned) => planned,
            None => agreed_plan(project, options, edit, &mut answers)?,
        };
        let applied = apply::run(project, &outcome.plan, &workspace.reader, exclusive)?;
        outcome.backups = applied.backups;
        // Git is asked only now, since the plan may have brought it new rules.
        portability::add_warnings(&workspace, &mut outcome);
        match applied.overtaken {
            None => {
                if let Err(error) = workspace.settlement.note_done(project) {
                    let fault = Diagnostic::from(error);
                    outcome
                        .warnings
                        .push(fault.during("cannot note that the merge is settled"));
                }
                project.note_synced(workspace.is_leaving());
                return Ok((workspace, outcome.after(earlier)));
            }
            Some(overtaken) if round == ROUNDS => bail!(overtaken.into_error()),
            Some(overtaken) => {
                outcome.plan.stop_before(overtaken.step);
                earlier = outcome.after(earlier);
                round += 1;
            }
        }
    }
}

/// A plan that has the user's consent. One that waited for an answer is stale, and is made anew.
/// `answers` are the values of variables that the user has typed in this run.
fn agreed_plan(
    project: &Project,
    options: Options,
    edit: &impl Fn(&mut Workspace) -> Result<String>,
    answers: &mut Vec<Assignment>,
) -> Result<(Workspace, Outcome)> {
    let access = match options.prompt {
        Some(_) => Access::Free,
        None => Access::Unattended,
    };
    let mut shown = Vec::new();
    loop {
        let mut workspace = Workspace::open_for_run(project, access, options.force)?;
        let headline = carry_out(&mut workspace, edit)?;
        for answer in &*answers {
            answer.record(&mut workspace);
        }
        let desired = reviewed(&workspace)?;
        let missing = &desired.variables.missing;
        if !missing.is_empty() {
            answers.extend(variables::ask(&workspace, missing, options.prompt)?);
            continue;
        }
        let mut outcome = plan(&workspace, desired, headline)?;
        outcome
            .warnings
            .append(&mut news::of(&workspace, &outcome.desired, &outcome.plan));
        outcome.warnings.retain(|warning| !shown.contains(warning));
        match consent::obtain(&workspace, &outcome.desired, options, &outcome.warnings)? {
            Consent::AtOnce => return Ok((workspace, outcome)),
            Consent::AfterQuestion => shown.append(&mut outcome.warnings),
        }
    }
}

impl Outcome {
    /// The plan for what is desired, with all that the workspace has noticed so far.
    pub fn planned(workspace: &Workspace, desired: Desired) -> Result<Self> {
        let plan = workspace.plan(&desired)?;
        let remedy = |it: &Change| (it.slot.clone(), Remedy::of(it, &plan, &desired));
        let warnings = workspace.reader.take_warnings();
        Ok(Self {
            remedies: plan.conflicts().map(remedy).collect(),
            lasting_warnings: warnings.iter().map(ToString::to_string).collect(),
            has_left: desired.outputs.is_empty() && !workspace.is_partial(),
            desired,
            plan,
            warnings,
            ..Self::default()
        })
    }

    /// Adds what an earlier round of the same run has done.
    fn after(mut self, mut earlier: Self) -> Self {
        self.plan.changes.splice(0..0, earlier.plan.changes);
        self.plan.writes.splice(0..0, earlier.plan.writes);
        earlier
            .warnings
            .retain(|warning| !self.warnings.contains(warning));
        self.warnings.splice(0..0, earlier.warnings);
        // Each round has a folder of its own, and both lie in the one that is then named.
        self.backups = match (self.backups, earlier.backups) {
            (Some(folder), Some(_)) => folder.parent().map(PathBuf::from),
            (now, before) => now.or(before),
        };
        if !earlier.headline.is_empty() {
            self.headline = earlier.headline;
        }
        self
    }
}

/// The plan that `run` would make with every pin held. It writes nothing and asks nothing.
pub fn preview(
    project: &Project,
    edit: impl Fn(&mut Workspace) -> Result<String>,
) -> Result<Outcome> {
    let mut workspace = Workspace::open(project)?;
    let headline = carry_out(&mut workspace, edit)?;
    let desired = reviewed(&workspace)?;
    if !desired.variables.missing.is_empty() {
        bail!(variables::error_for(&desired.variables.missing));
    }
    let mut outcome = plan(&workspace, desired, headline)?;
    let lock = workspace.recorded.lock.as_ref();
    if let Some(older) = lock.and_then(|it| version::outgrown(&outcome.plan, &outcome.desired, it))
    {
        let ours = env!("CARGO_PKG_VERSION");
        let message = format!(
            "this project is out of date only because orchex {ours} has a newer catalog than \
             {older}, which wrote the lock"
        );
        let help = format!("run `orchex sync` to upgrade, or check with orchex {older}");
        outcome
            .warnings
            .push(Diagnostic::new(Code::Caution, message).help(help));
    }
    workspace.close();
    Ok(outcome)
}

/// The plan of a sync, made without the stat cache.
pub fn check(project: &Project) -> Result<Outcome> {
    preview(project, edit_nothing)
}

pub(super) fn edit_nothing(workspace: &mut Workspace) -> Result<String> {
    workspace.require_setup()?;
    Ok(String::new())
}

/// Changes the intent in memory, and returns the headline.
fn carry_out(
    workspace: &mut Workspace,
    edit: impl Fn(&mut Workspace) -> Result<String>,
) -> Result<String> {
    let mut headline = edit(workspace)?;
    nesting::refuse_over_scope(workspace)?;
    if workspace.is_from_python() && !workspace.is_leaving() {
        headline = upgrade::take_over(workspace)? + &headline;
    }
    workspace.follow_catalog(headline)
}

/// What is desired, with a warning for each value and override that has no part in it.
pub(super) fn reviewed(workspace: &Workspace) -> Result<Desired> {
    if workspace.is_leaving() {
        return workspace.desired();
    }
    let rendered = workspace.render_for_plan()?;
    variables::warn_of_idle(workspace, &rendered.desired.variables);
    overrides::warn_of_idle(workspace, &rendered);
    let compositions = rendered.facets.compositions.len();
    parallel::drop_aside(rendered.facets, compositions);
    Ok(rendered.desired)
}

fn plan(workspace: &Workspace, desired: Desired, mut headline: String) -> Result<Outcome> {
    let outcome = Outcome::planned(workspace, desired)?;
    if workspace.is_leaving() && outcome.plan.changes.is_empty() {
        let root = workspace.project.root.display();
        headline = format!("Nothing to uninstall: orchex is not set up in {root}.");
    }
    Ok(Outcome {
        headline,
        ..outcome
    })
}
