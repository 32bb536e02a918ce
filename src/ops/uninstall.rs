//! Takes packages out of a project.

use anyhow::{Result, bail};

use super::rerun;
use super::workspace::Workspace;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::catalog::package::Package;
use crate::guard::own;
use crate::log::{self, DayFile};
use crate::model::ids::PackageId;
use crate::project::FACETS;
use crate::reconcile::planner::Goal;

/// Removes packages, and all that the intent says of them. Returns the headline.
pub fn remove(workspace: &mut Workspace, ids: &[PackageId]) -> Result<String> {
    // Once the lock is written, nothing tells any more which packages an interrupted run removed.
    let has_gone = |id: &PackageId| installed(workspace, std::slice::from_ref(id)).is_err();
    if workspace.has_only_ledger_left() && ids.iter().all(has_gone) {
        return Ok(rerun::FINISHED.into());
    }

    let names = installed(workspace, ids)?;
    let intent = &mut workspace.intent;
    let stays = |id: &PackageId| !names.contains(&id.name);
    intent.installed_packages.0.retain(stays);
    intent.disabled.0.retain(stays);
    intent.forget_hooks_of(&names);
    intent.exclude.0.retain(|pattern| {
        let scope = pattern.split_once(':');
        scope.is_none_or(|(package, _)| stays(&package.into()))
    });
    // A plugin's own source goes with the plugin.
    intent
        .sources
        .retain(|name, spec| spec.via.is_none() || !names.contains(name));

    refuse_needed(workspace, &names)?;
    Ok(format!("Uninstalled {}.", names.join(", ")))
}

fn refuse_needed(workspace: &Workspace, removed: &[String]) -> Result<()> {
    let catalog = workspace.catalog()?;
    let remaining = catalog.with_dependencies(&workspace.intent.installed_packages)?;
    let mut names = remaining.iter().map(|package| &package.name);
    let Some(needed) = names.find(|name| removed.contains(name)) else {
        return Ok(());
    };

    let users: Vec<&str> = remaining
        .iter()
        .filter(|package| depends_on(package, needed))
        .map(|package| package.name.as_str())
        .collect();
    let message = format!("`{needed}` is needed by {}", users.join(", "));
    let help = format!("uninstall them together, or use `orchex disable {needed}`");
    bail!(Diagnostic::new(Code::Conflict, message).help(help))
}

fn depends_on(package: &Package, name: &str) -> bool {
    package.manifest.depends.iter().any(|id| id.name == name)
}

/// Removes all that orchex put here. Returns the headline.
pub fn remove_all(workspace: &mut Workspace) -> String {
    workspace.set_goal(Goal::Leave);
    let project = &workspace.project;
    if workspace.is_set_up() && log::files(project).iter().any(DayFile::is_ours) {
        let message = format!("the event log in {}/ goes too, with no backup", log::FOLDER);
        workspace.reader.warn(Diagnostic::new(Code::Loss, message));
    }

    let mut kept = vec![FACETS, own::file(project)];
    kept.retain(|path| project.path(path).exists());
    if kept.is_empty() {
        return "Uninstalled everything.".into();
    }
    let kept = kept.join(" and ");
    format!("Uninstalled everything but your own {kept}.")
}

/// The installed packages that these ids mean. One that its catalog has dropped can still be named.
pub(super) fn installed(workspace: &Workspace, ids: &[PackageId]) -> Result<Vec<String>> {
    workspace.require_setup()?;
    let in_intent = workspace.intent.installed_packages.iter();
    let listed: Vec<&String> = in_intent.map(|id| &id.name).collect();
    let mut present = listed.clone();
    if let Some(lock) = &workspace.recorded.lock {
        present.extend(lock.packages.keys());
    }

    let mut meant = Vec::new();
    for id in ids {
        if present.contains(&&id.name) {
            meant.push(id.name.clone());
            continue;
        }
        // The id may be an alias for packages that are installed.
        let Ok(found) = workspace.catalog()?.find(id, None) else {
            let name = id.to_string();
            bail!(Diagnostic::unknown("installed package", &name, &listed));
        };
        if !found.iter().any(|package| present.contains(&&package.name)) {
            bail!(
                Diagnostic::new(Code::Missing, format!("`{id}` is not installed"))
                    .help("`orchex status` lists what is")
            );
        }
        meant.extend(found.iter().map(|package| package.name.clone()));
    }
    Ok(meant)
}
