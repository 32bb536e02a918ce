//! Takes packages out of a project.

use anyhow::{Result, bail};

use super::rerun;
use super::workspace::Workspace;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path::RelPath;
use crate::catalog::package::Package;
use crate::guard::own;
use crate::log::{self, DayFile};
use crate::model::ids::PackageId;
use crate::project::FACETS;
use crate::project::intent::Intent;
use crate::reconcile::planner::Goal;
use crate::render::patches;

/// Removes packages from the root. One that only scopes list goes from those. Returns the headline.
pub fn remove(workspace: &mut Workspace, ids: &[PackageId]) -> Result<String> {
    // Once the lock is written, nothing tells any more which packages an interrupted run removed.
    let has_gone = |id: &PackageId| installed(workspace, std::slice::from_ref(id)).is_err();
    if workspace.has_only_ledger_left() && ids.iter().all(has_gone) {
        return Ok(rerun::FINISHED.into());
    }

    let names = installed(workspace, ids)?;
    let mut elsewhere = names.clone();
    elsewhere.retain(|name| !lists(workspace, None, name));
    let mut places = vec![(None, names.clone())];
    let mut losing = Vec::new();
    for folder in workspace.intent.folders() {
        if elsewhere
            .iter()
            .any(|it| lists(workspace, Some(&folder), it))
        {
            losing.push(folder.to_string());
        }
        places.push((Some(folder), elsewhere.clone()));
    }
    take_out(workspace, &places)?;

    let mut headline = format!("Uninstalled {}.", names.join(", "));
    if !losing.is_empty() {
        headline = format!("{headline} That changes {}.", losing.join(", "));
    }
    let mut keeping = workspace.intent.folders();
    keeping.retain(|folder| names.iter().any(|it| lists(workspace, Some(folder), it)));
    if !keeping.is_empty() {
        let folders: Vec<&str> = keeping.iter().map(|folder| &**folder).collect();
        let folders = folders.join(", ");
        headline = format!("{headline} What {folders} lists stays there.");
    }
    Ok(headline)
}

/// Removes packages from one scope, or without `ids` the whole scope. Returns the headline.
pub fn remove_in(workspace: &mut Workspace, folder: &RelPath, ids: &[PackageId]) -> Result<String> {
    workspace.require_setup()?;
    let scopes = &workspace.intent.scopes;
    let Some(scope) = scopes.get(&**folder) else {
        if workspace.has_only_ledger_left() {
            return Ok(rerun::FINISHED.into());
        }
        bail!(Diagnostic::unknown("scope", folder, scopes.keys()));
    };
    let listed = scope.installed_packages.0.clone();
    if ids.is_empty() {
        let names = listed.into_iter().map(|id| id.name).collect();
        workspace.intent.scopes.remove(&**folder);
        take_out(workspace, &[(Some(folder.clone()), names)])?;
        return Ok(format!("Uninstalled everything in {folder}."));
    }

    let names = installed(workspace, ids)?;
    take_out(workspace, &[(Some(folder.clone()), names.clone())])?;
    let is_unlisted = |name: &&String| !listed.iter().any(|id| id.name == **name);
    if let Some(name) = names.iter().find(is_unlisted) {
        let message = format!("`{name}` is not installed in {folder}");
        bail!(Diagnostic::new(Code::Missing, message).help("`orchex status` lists what is"));
    }
    Ok(format!("Uninstalled {} in {folder}.", names.join(", ")))
}

fn lists(workspace: &Workspace, folder: Option<&RelPath>, name: &str) -> bool {
    let listed = workspace.intent.listed_in(folder);
    listed.iter().any(|id| id.name == name)
}

/// Takes the names out of the list of each place. A scope goes with its last package.
fn take_out(workspace: &mut Workspace, places: &[(Option<RelPath>, Vec<String>)]) -> Result<()> {
    let intent = &mut workspace.intent;
    for (folder, names) in places {
        let stays = |id: &PackageId| !names.contains(&id.name);
        let Some(folder) = folder else {
            intent.installed_packages.0.retain(stays);
            continue;
        };
        if let Some(scope) = intent.scopes.get_mut(&**folder)
            && !scope.installed_packages.iter().all(stays)
        {
            scope.installed_packages.0.retain(stays);
            if scope.installed_packages.is_empty() {
                intent.scopes.remove(&**folder);
            }
        }
    }

    let listed = intent.all_listed();
    let mut gone: Vec<String> = places.iter().flat_map(|(_, names)| names.clone()).collect();
    gone.retain(|name| !listed.iter().any(|id| id.name == *name));
    // A plugin's own source goes with the plugin.
    intent
        .sources
        .retain(|name, spec| spec.via.is_none() || !gone.contains(name));

    let catalog = workspace.catalog()?;
    for (folder, names) in places {
        let listed = workspace.intent.listed_in(folder.as_ref());
        refuse_needed(&catalog.with_dependencies(listed)?, names)?;
    }
    let remaining = catalog.with_dependencies(&listed)?;
    gone.retain(|name| !remaining.iter().any(|package| package.name == *name));
    forget(&mut workspace.intent, &gone);
    Ok(())
}

/// Removes all else that the intent says of these packages.
fn forget(intent: &mut Intent, names: &[String]) {
    let stays = |id: &PackageId| !names.contains(&id.name);
    intent.disabled.0.retain(stays);
    intent.forget_hooks_of(names);
    intent.exclude.0.retain(|pattern| {
        let owner = pattern.split_once(':');
        owner.is_none_or(|(package, _)| stays(&package.into()))
    });
}

fn refuse_needed(remaining: &[Package], removed: &[String]) -> Result<()> {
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

    let mut kept = vec![FACETS, patches::files::FOLDER, own::file(project)];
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
    let in_intent = workspace.intent.all_listed();
    let listed: Vec<&String> = in_intent.iter().map(|id| &id.name).collect();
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
