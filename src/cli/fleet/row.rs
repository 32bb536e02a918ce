//! The result of one project in a fleet.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::audit::Audit;
use crate::base::text;
use crate::cli::Exit;
use crate::cli::changes::PlanJson;
use crate::ops::fleet::Visit;
use crate::ops::pins::Standing;
use crate::reconcile::plan::Change;

/// What is printed of one project. The plan and the outputs are not kept, because a fleet may be
/// large.
#[derive(Serialize)]
pub struct Row {
    pub project: String,
    pub state: &'static str,
    pub exit_code: Exit,
    pub diff: Option<String>,
    #[serde(flatten)]
    plan: Option<PlanJson>,
    #[serde(flatten)]
    installed: Option<Installed>,
    #[serde(flatten)]
    pub audit: Option<Audit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip)]
    pub detail: String,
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

impl Row {
    fn new(project: String, state: &'static str, exit_code: Exit, detail: String) -> Self {
        Self {
            project,
            state,
            exit_code,
            diff: None,
            plan: None,
            installed: None,
            audit: None,
            error: None,
            detail,
        }
    }

    pub fn of_visit(project: String, visit: Visit) -> Self {
        let detail = detail(&visit);
        let plan = PlanJson::of(&visit.outcome);
        let installed = visit.standings.map(|standings| Installed {
            packages: visit.outcome.plan.lock.packages,
            sources: standings.into_iter().map(SourceJson::of).collect(),
        });
        let exit = Exit::unless(visit.has_findings);
        Self {
            diff: visit.patch.filter(|patch| !patch.is_empty()),
            plan: Some(plan),
            installed,
            ..Self::new(project, visit.state.into(), exit, detail)
        }
    }

    pub fn of_audit(project: String, audit: Audit) -> Self {
        let state = match (audit.set_up, audit.breaches.is_empty()) {
            (false, _) => "not adopted",
            (true, false) => "breach",
            (true, true) => "ok",
        };
        let mut parts = Vec::new();
        match audit.breaches.len() {
            0 => {}
            1 => parts.push("1 breach".into()),
            count => parts.push(format!("{count} breaches")),
        }
        parts.extend(audit.problems.iter().map(ToString::to_string));
        let exit = Exit::unless(!audit.breaches.is_empty());
        Self {
            audit: Some(audit),
            ..Self::new(project, state, exit, parts.join("; "))
        }
    }

    pub fn of_error(project: String, error: &anyhow::Error) -> Self {
        let detail = format!("{error:#}");
        Self {
            error: Some(detail.clone()),
            ..Self::new(project, "error", Exit::FAILED, detail)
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

fn detail(visit: &Visit) -> String {
    let outcome = &visit.outcome;
    let mut parts = Vec::new();
    if let Some(standings) = &visit.standings {
        let mut installed = vec![text::count(outcome.plan.lock.packages.len(), "package")];
        installed.extend(standings.iter().map(describe_source));
        parts.push(installed.join(", "));
    }
    let headline = outcome.headline.lines();
    parts.extend(headline.map(|line| line.trim_end_matches('.').into()));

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
    let newer = standing.newer.as_ref().ok();
    // What `update` would take says more than what lies beyond the range.
    match newer.and_then(|it| it.within.clone()).or(standing.latest()) {
        Some(latest) => format!("{pinned} (behind {latest})"),
        None if standing.newer.is_err() => format!("{pinned} (remote unreachable)"),
        None => pinned,
    }
}
