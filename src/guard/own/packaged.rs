//! The guards of a package, as they are in its source.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::placeholders::Placeholders;
use super::{Guard, GuardSet, GuardsFile, Home};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::Reader;
use crate::base::{conflict, yaml};
use crate::catalog::package::Package;

/// One of the files that a manifest lists under `guards`.
pub struct PackageFile {
    /// As messages name it.
    pub shown: String,
    pub text: String,
}

/// Guards that are all sound, with their variables not filled in.
#[derive(Default)]
pub struct Packaged {
    pub files: Vec<PackageFile>,
    entries: Vec<Value>,
    homes: Vec<Home>,
    placeholders: Placeholders,
}

impl PackageFile {
    pub fn all_of(package: &Package, reader: &Reader) -> Result<Vec<Self>> {
        let tree = &package.source.tree;
        let mut files: Vec<Self> = Vec::new();
        for given in package.manifest.guards.iter() {
            let path = package.path(given)?;
            let Some(text) = tree.text(&path, reader)? else {
                bail!(
                    Diagnostic::new(Code::Missing, format!("`{given}` does not exist"))
                        .at(package.location(&["guards", given]))
                        .help("add it, or correct the name")
                );
            };
            let shown = tree.show(&path);
            if files.iter().all(|file| file.shown != shown) {
                files.push(Self { shown, text });
            }
        }
        Ok(files)
    }
}

impl Packaged {
    pub fn read(package: &Package, reader: &Reader) -> Result<Self> {
        Self::of(&package.name, PackageFile::all_of(package, reader)?)
    }

    /// Fails at the first fault: a package is not installed with some of its guards off.
    pub fn of(package: &str, files: Vec<PackageFile>) -> Result<Self> {
        let mut all = Self::default();
        let mut ids = BTreeSet::new();
        for PackageFile { shown, text } in &files {
            if let Some(line) = conflict::first_line(text) {
                bail!(conflict::unresolved(shown, line));
            }
            let text = all.placeholders.hide(text);
            let parsed = yaml::parse::<Option<GuardsFile>>(&text, shown)?;
            let set = GuardSet::parse_in(&text, &Home::of_package(package, shown));
            if let Some(mut problem) = set.problems.into_iter().next() {
                problem.message = all.placeholders.restore(&problem.message);
                bail!(problem.during(format!("cannot use the guards of `{package}`")));
            }
            for Guard { id, home, .. } in set.guards {
                let fault = |message| Diagnostic::new(Code::Invalid, message).at(home.location());
                if all.placeholders.restore(&id) != id {
                    bail!(fault("a guard's id cannot hold a variable".into()).help("spell it out"));
                }
                if !ids.insert(id.clone()) {
                    bail!(fault(format!("there is already a guard `{id}`")).help("rename one"));
                }
                all.homes.push(home);
            }
            all.entries
                .extend(parsed.into_iter().flat_map(|it| it.guards.0));
        }
        Ok(Self { files, ..all })
    }

    /// The one file that a project gets. A lone file keeps its comments, if it is YAML as it is.
    pub fn joined(&self) -> Result<String> {
        let entries = self.entries_with(&|text| self.placeholders.restore(text));
        if let [file] = &self.files[..]
            && let Ok(Some(plain)) = yaml::parse::<Option<GuardsFile>>(&file.text, &file.shown)
            && plain.guards.0 == entries
        {
            return Ok(file.text.clone());
        }
        yaml::to_string(&json!({ "guards": entries }))
    }

    /// The guards with each variable at its default. One that has none stands for itself, by name.
    pub fn with_defaults(&self, package: &Package) -> Result<Vec<Guard>> {
        let default = |name: &str| {
            let default = package.manifest.vars.get(name)?.default.as_ref();
            Some(default.map_or_else(|| name.to_owned(), ToString::to_string))
        };
        self.guards(&|text| self.placeholders.fill(text, default))
    }

    /// The guards with their `{{ vars.NAME }}`.
    pub fn as_written(&self) -> Result<Vec<Guard>> {
        self.guards(&|text| self.placeholders.restore(text))
    }

    fn guards(&self, fill: &dyn Fn(&str) -> String) -> Result<Vec<Guard>> {
        let entries = self.entries_with(fill).into_iter().zip(&self.homes);
        entries
            .map(|(entry, home)| Guard::read(entry, home.clone()))
            .collect()
    }

    fn entries_with(&self, fill: &dyn Fn(&str) -> String) -> Vec<Value> {
        let mut entries = self.entries.clone();
        for entry in &mut entries {
            rewrite_texts(entry, fill);
        }
        entries
    }
}

fn rewrite_texts(value: &mut Value, rewrite: &dyn Fn(&str) -> String) {
    let inner: Vec<&mut Value> = match value {
        Value::String(text) => {
            *text = rewrite(text);
            return;
        }
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(map) => map.values_mut().collect(),
        _ => return,
    };
    for value in inner {
        rewrite_texts(value, rewrite);
    }
}
