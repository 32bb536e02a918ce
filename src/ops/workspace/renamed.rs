//! Carries a project over a package that has a new name.

use serde_json::Value;

use super::Workspace;
use std::sync::Arc;

use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::json;
use crate::catalog::Catalog;
use crate::guard;
use crate::model::ids::PackageId;
use crate::project::intent::Intent;
use crate::project::lock::Lock;
use crate::resolve::Request;
use crate::source::Access;

struct Rename {
    source: String,
    old: String,
    new: String,
}

/// Has all that the project says of a former name say it of the new one. Returns a line for each
/// package that the project had under a former name.
pub(super) fn follow(workspace: &mut Workspace, catalog: &Catalog) -> Vec<String> {
    let mut lines = Vec::new();
    let mut all = renames(&workspace.intent, catalog);
    all.extend(undone(workspace, catalog));
    for rename in all {
        let Rename { old, new, .. } = &rename;
        let mut was_here = workspace
            .intent
            .all_listed()
            .iter()
            .any(|id| id.name == *old);
        rename.in_intent(&mut workspace.intent);
        if let Some(lock) = &mut workspace.recorded.lock
            && lock.packages.contains_key(old)
        {
            rename.in_consent(Arc::make_mut(lock));
            was_here = true;
        }
        if was_here {
            rename.warn_of_local_config(workspace);
            lines.push(format!("The package `{old}` is now `{new}`."));
        }
    }
    lines
}

/// What cannot be loaded is left for the run itself to report.
fn renames(intent: &Intent, catalog: &Catalog) -> Vec<Rename> {
    let installed = catalog.load_each(&intent.all_listed()).packages;
    let mut renames = Vec::new();
    for package in &installed {
        for old in package.manifest.replaces.iter() {
            let id = PackageId::from_source(&package.source.name, old);
            let meant = catalog.find(&id, None).unwrap_or_default();
            let is_in_use = installed.iter().any(|it| it.name == *old);
            if !is_in_use && meant.iter().any(|it| it.id() == package.id()) {
                renames.push(Rename {
                    source: package.source.name.clone(),
                    old: old.clone(),
                    new: package.name.clone(),
                });
            }
        }
    }
    renames
}

/// A source that goes back to an older version offers the former name again. Only the version
/// that the lock pins knows that the two are one package.
fn undone(workspace: &Workspace, catalog: &Catalog) -> Vec<Rename> {
    let Some(lock) = &workspace.recorded.lock else {
        return Vec::new();
    };
    let find = |catalog: &Catalog, source: &str, name: &str| {
        let id = PackageId::from_source(source, name);
        catalog.find(&id, None).ok()?.pop()
    };
    let has_moved = |name: &str| {
        let now = catalog.sources.iter().find(|it| it.name == name);
        let pins = now.and_then(|it| it.pin.as_ref().zip(lock.sources.get(name)));
        pins.is_some_and(|(now, before)| now.commit != before.commit)
    };

    let mut renames = Vec::new();
    for (name, source) in &lock.packages {
        if !has_moved(source) || find(catalog, source, name).is_some() {
            continue;
        }
        let as_locked = Request {
            pins: &lock.sources,
            access: Access::Pinned,
            ..workspace.request()
        };
        let before = as_locked.catalog().ok();
        let Some(package) = before.and_then(|it| find(&it, source, name)) else {
            continue;
        };
        let mut former = package.manifest.replaces.iter();
        if let Some(offered) = former.find_map(|it| find(catalog, source, it)) {
            renames.push(Rename {
                source: source.clone(),
                old: name.clone(),
                new: offered.name,
            });
        }
    }
    renames
}

impl Rename {
    fn in_intent(&self, intent: &mut Intent) {
        self.in_ids(&mut intent.disabled.0);
        for list in intent.lists_mut() {
            self.in_ids(list);
        }
        for hook in &mut intent.disabled_hooks.0 {
            *hook = self.in_prefix(hook, '/');
        }
        let Self { source, old, new } = self;
        for pattern in &mut intent.exclude.0 {
            *pattern = self
                .in_prefix(pattern, ':')
                .replace(&format!("config/{old}/"), &format!("config/{new}/"))
                .replace(&format!("guards/{old}.yaml"), &format!("guards/{new}.yaml"));
        }

        let renames = std::mem::take(&mut intent.renames).into_iter();
        intent.renames = renames
            .map(|(key, name)| (self.in_prefix(&key, ':'), name))
            .collect();
        rename_keys(&mut intent.config, |key| {
            if key == old || *key == format!("{source}/{old}") {
                return new.clone();
            }
            key.into()
        });
        let guardrails = intent.config.get_mut(guard::PACKAGE);
        if let Some(Value::Object(levels)) = guardrails.and_then(|it| it.get_mut("rules")) {
            rename_keys(levels, |id| self.in_prefix(id, '/'));
        }
    }

    fn in_ids(&self, ids: &mut Vec<PackageId>) {
        if ids.iter().any(|id| id.name == self.new) {
            ids.retain(|id| id.name != self.old);
        }
        for id in ids.iter_mut().filter(|id| id.name == self.old) {
            id.name.clone_from(&self.new);
        }
    }

    /// `OLD/rest` or `OLD:rest` with the new name; any other text as it is.
    fn in_prefix(&self, text: &str, separator: char) -> String {
        match text.split_once(separator) {
            Some((package, rest)) if package == self.old => {
                format!("{}{separator}{rest}", self.new)
            }
            _ => text.into(),
        }
    }

    /// A label holds the package's name somewhere, and the plan keeps only labels that are in use.
    /// The hashes stay, so code that changed along with the name is still asked about.
    fn in_consent(&self, lock: &mut Lock) {
        let Some(agreed) = lock.agreed.get_mut(&self.source) else {
            return;
        };
        for (label, hash) in agreed.clone() {
            for (start, old) in label.match_indices(&self.old) {
                let mut renamed = label.clone();
                renamed.replace_range(start..start + old.len(), &self.new);
                agreed.entry(renamed).or_insert_with(|| hash.clone());
            }
        }
    }

    /// Personal files are never moved, and would lose their effect in silence.
    fn warn_of_local_config(&self, workspace: &Workspace) {
        let [old, new] = [&self.old, &self.new].map(|name| format!(".claude/config/{name}"));
        let entries = workspace.project.path(&old).read_dir();
        for entry in entries.into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.contains(".local.") {
                let warning = Diagnostic::new(Code::Ignored, "its package has a new name")
                    .at(Location::file(format!("{old}/{name}")))
                    .help(format!("move it to {new}/"));
                workspace.reader.warn(warning);
            }
        }
    }
}

/// Where the new key is there already, its own settings win.
fn rename_keys(map: &mut json::Map, renamed: impl Fn(&str) -> String) {
    for key in map.keys().cloned().collect::<Vec<_>>() {
        let new = renamed(&key);
        if new != key
            && let Some(value) = map.shift_remove(&key)
        {
            fill_in(map, new, value);
        }
    }
}

fn fill_in(map: &mut json::Map, key: String, value: Value) {
    match (map.get_mut(&key), value) {
        (None, value) => _ = map.insert(key, value),
        (Some(Value::Object(kept)), Value::Object(added)) => {
            for (key, value) in added {
                fill_in(kept, key, value);
            }
        }
        (Some(_), _) => {}
    }
}
