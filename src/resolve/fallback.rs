//! What a hook runs while the project's intent cannot be read.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::json::Map;
use crate::base::lenient::List;
use crate::guard;
use crate::model::ids::PackageId;
use crate::model::level::Level;
use crate::project::Project;
use crate::project::intent::Intent;
use crate::project::salvage::{self, LockHead};
use crate::source::{self, BUILTIN};

/// Stands in for an intent that cannot be read.
pub struct Fallback {
    pub intent: Intent,
    /// What is wrong, and what runs meanwhile.
    pub problem: Diagnostic,
}

impl Fallback {
    pub fn new(project: &Project, fault: Diagnostic) -> Self {
        if !matches!(fault.code, Code::MergeConflict | Code::NewerFormat) {
            return Self::of_builtins(project, fault);
        }
        let sides = salvage::intent_sides(project);
        let is_whole = fault.code == Code::MergeConflict && sides.iter().all(Option::is_some);
        let Some(mut intent) = sides.into_iter().flatten().reduce(join) else {
            return Self::of_builtins(project, fault);
        };
        if is_whole {
            let problem = fault.consequence("Until then the hooks of both sides run");
            return Self { intent, problem };
        }

        let builtins = Self::of_builtins(project, fault.clone()).intent;
        add_packages(&mut intent.installed_packages, builtins.installed_packages);
        let problem = fault.consequence("Until then hooks run as far as the file can be read");
        Self { intent, problem }
    }

    /// The code of built-in packages needs neither a source nor consent.
    fn of_builtins(project: &Project, fault: Diagnostic) -> Self {
        let lock = LockHead::read(project);
        let mut names = BTreeSet::new();
        for (name, source) in &lock.packages {
            if source == BUILTIN {
                names.insert(name.clone());
            }
        }

        let running = if lock.is_reliable {
            "the built-in packages' hooks".into()
        } else {
            for id in salvage::listed_packages(project) {
                let source = id.source.as_ref().or(lock.packages.get(&id.name));
                if source.is_none_or(|source| source == BUILTIN) {
                    names.insert(id.name);
                }
            }
            // Nothing says for sure that the guards are not installed, so they run.
            names.insert(guard::PACKAGE.into());
            names.retain(|name| source::is_builtin_package(name));
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            format!("the hooks of {}", names.join(", "))
        };

        let ids = names.iter().map(|name| PackageId::named(name));
        Self {
            intent: Intent {
                installed_packages: List(ids.collect()),
                ..Intent::default()
            },
            problem: fault.consequence(format!(
                "Until then only {running} run, with their defaults"
            )),
        }
    }
}

/// What either side of a merge runs. Nobody has chosen yet, so the stricter side counts.
fn join(mut ours: Intent, theirs: Intent) -> Intent {
    let mut hooks = [&ours.disabled_hooks[..], &theirs.disabled_hooks[..]].concat();
    hooks.retain(|id| ours.is_hook_disabled(id) && theirs.is_hook_disabled(id));
    ours.disabled_hooks = List(hooks);
    ours.disabled.0.retain(|id| theirs.is_disabled(&id.name));
    add_packages(&mut ours.installed_packages, theirs.installed_packages);
    ours.targets.0.extend(theirs.targets.0);
    for (name, spec) in theirs.sources {
        ours.sources.entry(name).or_insert(spec);
    }
    for (folder, scope) in theirs.scopes {
        let listed = &mut ours.scopes.entry(folder).or_default().installed_packages;
        add_packages(listed, scope.installed_packages);
    }
    join_config(&mut ours.config, theirs.config);
    ours
}

fn add_packages(listed: &mut List<PackageId>, more: List<PackageId>) {
    for id in more.0 {
        if !listed.iter().any(|other| other.name == id.name) {
            listed.0.push(id);
        }
    }
}

fn join_config(ours: &mut Map, theirs: Map) {
    for (key, other) in theirs {
        match (ours.get_mut(&key), other) {
            (Some(Value::Object(own)), Value::Object(other)) => join_config(own, other),
            (Some(Value::Array(own)), Value::Array(mut other)) => {
                other.retain(|item| !own.contains(item));
                own.append(&mut other);
            }
            (Some(own), other) if strictness(own) >= strictness(&other) => {}
            (_, other) => _ = ours.insert(key, other),
        }
    }
}

/// `None` for a value that is no rule's level.
fn strictness(value: &Value) -> Option<usize> {
    let level = Level::deserialize(value).ok()?;
    [Level::Off, Level::Ask, Level::Deny]
        .iter()
        .position(|known| *known == level)
}
