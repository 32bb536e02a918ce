//! The items of a monorepo's scopes: which stay in their folder, which go to the root, and which
//! are there already.

mod repeated;
mod targets;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use super::names::hash;
use super::{Desired, files, guards, services, variables};
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::path::RelPath;
use crate::catalog::facets::Facets;
use crate::clients::DeliveryKind;
use crate::clients::claude::layout;
use crate::model::item::{Attachment, Body, Item, Kind, Scope};
use crate::project::INTENT;
use crate::resolve::Resolved;
pub use targets::for_targets;

/// What one scope has.
#[derive(Serialize)]
pub struct Report {
    pub folder: RelPath,
    pub packages: Vec<String>,
    /// What it alone asks for, but no client can keep to a folder.
    pub at_root: Vec<AtRoot>,
    /// The skills that it asks for, and that this scope around it has in the same words.
    #[serde(skip)]
    inherited: Vec<(Scope, String)>,
}

#[derive(Serialize)]
pub struct AtRoot {
    pub kind: DeliveryKind,
    pub name: String,
    pub package: String,
}

/// A rule, or a skill with its files. It is repeated in a scope as a whole, or not at all.
type Unit = (Kind, String);
/// The hash of each file of a unit.
type Contents = BTreeMap<Unit, BTreeMap<String, String>>;

/// The units of the root and of each scope, before any patch. A scope comes before those in it.
#[derive(Default)]
pub struct AsGiven(Vec<(Scope, Contents)>);

/// Adds the items of each scope to those of the root, with their variables filled in.
pub fn add(
    items: &mut Vec<Item>,
    resolved: &Resolved,
    facets: &Facets,
    desired: &mut Desired,
) -> Result<AsGiven> {
    if resolved.intent.scopes.is_empty() {
        return Ok(AsGiven::default());
    }
    let mut known = vec![(Scope::Project, contents(items))];
    let mut scoped = Vec::new();
    for folder in resolved.intent.folders() {
        check(&folder, resolved)?;
        warn_of_own_guards(&folder, resolved)?;

        let scope = Scope::Folder(folder.clone());
        let packages = resolved.packages_in(Some(&folder));
        let mut own = files::items(resolved, facets, &scope)?;
        own.extend(services::servers(
            packages.iter().copied(),
            resolved,
            &scope,
        )?);
        let first_guard = own.len();
        for package in &packages {
            own.extend(guards::item(package, &resolved.reader, scope.clone())?);
        }
        variables::fill(&mut own, resolved, Some(&folder), desired)?;
        let guards = own.split_off(first_guard);

        let (own, unscopable): (Vec<_>, Vec<_>) =
            own.into_iter().partition(|item| unit(item).is_some());
        for item in unscopable {
            move_to_root(item, items, resolved);
        }
        known.push((scope, contents(&own)));
        scoped.extend(own.into_iter().chain(guards));
        desired.scopes.push(Report {
            folder,
            packages: packages.iter().map(|it| it.name.clone()).collect(),
            at_root: Vec::new(),
            inherited: Vec::new(),
        });
    }
    items.append(&mut scoped);
    Ok(AsGiven(known))
}

fn check(folder: &RelPath, resolved: &Resolved) -> Result<()> {
    let Err(error) = resolved.project.check_scope(folder, &resolved.reader) else {
        return Ok(());
    };
    let mut fault = Diagnostic::from(error).at(resolved.intent.location(&["scopes", folder]));
    if fault.code == Code::Missing {
        let remove = format!("orchex uninstall --in {folder} --all");
        fault = fault.help(format!("restore it, correct its name, or run `{remove}`"));
    }
    Err(fault.into())
}

/// Only a project's root has a file of guards that people write.
fn warn_of_own_guards(folder: &RelPath, resolved: &Resolved) -> Result<()> {
    let file = folder.join(".claude/guards.yaml")?;
    if resolved
        .reader
        .stat(&resolved.project.path(&file))?
        .is_some()
    {
        let unread = Diagnostic::new(Code::Off, "these guards are not read")
            .at(Location::file(&file))
            .help("move them to .claude/guards.yaml in the root, or into a package of this scope");
        resolved.reader.warn(unread);
    }
    Ok(())
}

fn unit(item: &Item) -> Option<Unit> {
    match &item.body {
        Body::Rule(_) => Some((Kind::Rule, item.name.clone())),
        Body::Skill(_)
        | Body::Attachment(Attachment {
            beside: Kind::Skill,
            ..
        }) => Some((Kind::Skill, item.name.split('/').next()?.into())),
        _ => None,
    }
}

fn contents(items: &[Item]) -> Contents {
    let mut contents = Contents::new();
    for item in items {
        if let (Some(unit), Some(hash)) = (unit(item), hash(item)) {
            let files = contents.entry(unit).or_default();
            files.insert(item.name.clone(), hash);
        }
    }
    contents
}

/// Takes out of each scope what the nearest scope around it has in the same words. What a scope
/// has patched stays, and so does what is excluded further out.
pub fn drop_inherited(
    items: &mut Vec<Item>,
    as_given: AsGiven,
    desired: &mut Desired,
) -> Result<()> {
    let mut known: Vec<(Scope, Contents)> = Vec::new();
    for (scope, mut units) in as_given.0 {
        let mut present = BTreeSet::new();
        let mut patched = BTreeSet::new();
        for item in items.iter().filter(|item| item.scope == scope) {
            present.extend(unit(item));
            if layout::address(item)?.is_some_and(|slot| desired.patches.changes(&slot.path)) {
                patched.extend(unit(item));
            }
        }
        units.retain(|unit, _| present.contains(unit));

        let mut reports = desired.scopes.iter_mut();
        if let Some(report) = reports.find(|it| Some(&it.folder) == scope.folder()) {
            let mut repeated = repeated_units(&units, &report.folder, &known);
            repeated.retain(|unit, _| !patched.contains(unit));
            units.retain(|unit, _| !repeated.contains_key(unit));
            items.retain(|item| {
                item.scope != scope
                    || depends_on_its_folder(item)
                    || unit(item).is_none_or(|unit| !repeated.contains_key(&unit))
            });
            let skills = repeated
                .into_iter()
                .filter(|(unit, _)| unit.0 == Kind::Skill);
            report.inherited = skills.map(|(unit, around)| (around, unit.1)).collect();
        }
        known.push((scope, units));
    }
    Ok(())
}

/// The units that a scope around `folder` has already, each with that scope.
fn repeated_units(
    units: &Contents,
    folder: &RelPath,
    known: &[(Scope, Contents)],
) -> BTreeMap<Unit, Scope> {
    let is_around = |scope: &Scope| scope.folder().is_none_or(|it| folder.inside(it).is_some());
    let mut repeated = BTreeMap::new();
    for (unit, files) in units {
        let mut around = known.iter().rev().filter(|(scope, _)| is_around(scope));
        let nearest = around.find_map(|(scope, theirs)| Some((scope, theirs.get(unit)?)));
        if let Some((scope, _)) = nearest.filter(|(_, theirs)| *theirs == files) {
            repeated.insert(unit.clone(), scope.clone());
        }
    }
    repeated
}

/// A rule's `paths` start at its folder, so the same words mean other files in a scope.
fn depends_on_its_folder(item: &Item) -> bool {
    let is_anchored = |path: &String| path.contains('/') && !path.starts_with("**/");
    matches!(&item.body, Body::Rule(rule) if rule.paths().iter().any(is_anchored))
}

/// The root has room for one version of an item, so the first stays. Two packages that want one
/// name with different contents collide as they would in the root.
fn move_to_root(mut item: Item, root: &mut Vec<Item>, resolved: &Resolved) {
    let scope = std::mem::replace(&mut item.scope, Scope::Project);
    let kind = DeliveryKind::of(&item.body);
    let is_twin = |other: &&Item| {
        other.name == item.name
            && DeliveryKind::of(&other.body) == kind
            && (other.origin.package == item.origin.package || hash(other) == hash(&item))
    };
    match (root.iter().find(is_twin), scope.folder()) {
        (None, _) => root.push(item),
        (Some(twin), Some(folder)) if hash(twin) != hash(&item) => {
            let message = format!(
                "the {kind} `{}` exists once for the whole project, so it lacks the values of \
                 {folder}",
                item.name
            );
            let help = format!("make it a skill, or give it the same values in {INTENT}");
            let at = resolved.intent.location(&["scopes", folder]);
            let loss = Diagnostic::new(Code::Loss, message).at(at).help(help);
            resolved.reader.warn(loss);
        }
        _ => {}
    }
}

/// Notes for each scope what of its packages the whole project gets.
pub fn note_what_is_at_root(items: &[Item], resolved: &Resolved, reports: &mut [Report]) {
    let of_root = resolved.packages_in(None);
    for item in items.iter().filter(|item| item.scope == Scope::Project) {
        let kind = DeliveryKind::of(&item.body);
        let Some(package) = &item.origin.package else {
            continue;
        };
        if kind == DeliveryKind::File || of_root.iter().any(|it| it.name == *package) {
            continue;
        }
        for report in reports.iter_mut() {
            if report.packages.contains(package) {
                report.at_root.push(AtRoot {
                    kind,
                    name: item.name.clone(),
                    package: package.clone(),
                });
            }
        }
    }
}
