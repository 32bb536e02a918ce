//! The guards of a package, as they are in its source.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::{Guard, GuardSet, GuardsFile, Home};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::Reader;
use crate::base::{conflict, placeholder, yaml};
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
    /// Masked, since braces mean something in YAML and in a glob.
    entries: Vec<Value>,
    homes: Vec<Home>,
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
            let text = placeholder::mask(text);
            let Some(mut parsed) = yaml::parse::<Option<GuardsFile>>(&text, shown)? else {
                continue;
            };
            all.entries.extend(parsed.guards.0.clone());
            for entry in &mut parsed.guards.0 {
                drop_variable_timeouts(entry);
            }
            let mut set = GuardSet::default();
            set.add_parsed(parsed, &text, &Home::of_package(package, shown));
            if let Some(mut problem) = set.problems.into_iter().next() {
                problem.message = placeholder::unmask(&problem.message);
                bail!(problem.during(format!("cannot use the guards of `{package}`")));
            }
            for Guard { id, home, .. } in set.guards {
                let fault = |message| Diagnostic::new(Code::Invalid, message).at(home.location());
                if placeholder::unmask(&id) != id {
                    bail!(fault("a guard's id cannot hold a variable".into()).help("spell it out"));
                }
                if !ids.insert(id.clone()) {
                    bail!(fault(format!("there is already a guard `{id}`")).help("rename one"));
                }
                all.homes.push(home);
            }
        }
        Ok(Self { files, ..all })
    }

    /// The one file that a project gets. A lone file keeps its comments, if it is YAML as it is.
    pub fn joined(&self) -> Result<String> {
        let entries: Vec<Value> = self.entries.iter().map(placeholder::unmask_value).collect();
        if let [file] = &self.files[..]
            && let Ok(Some(plain)) = yaml::parse::<Option<GuardsFile>>(&file.text, &file.shown)
            && plain.guards.0 == entries
        {
            return Ok(file.text.clone());
        }
        yaml::to_string(&json!({ "guards": entries }))
    }

    /// The guards with each variable that has a default filled in.
    pub fn with_defaults(&self, package: &Package) -> Result<Vec<Guard>> {
        self.guards(|name| {
            Some(
                package
                    .manifest
                    .vars
                    .get(name)?
                    .default
                    .as_ref()?
                    .to_string(),
            )
        })
    }

    /// The guards with their `{{ vars.NAME }}`.
    pub fn as_written(&self) -> Result<Vec<Guard>> {
        self.guards(|_| None)
    }

    fn guards(&self, value_of: impl Fn(&str) -> Option<String>) -> Result<Vec<Guard>> {
        let mut fill =
            |text: &str| placeholder::replace(&placeholder::unmask(text), |it| value_of(it.name));
        let mut guards = Vec::new();
        for (mut entry, home) in self.entries.iter().cloned().zip(&self.homes) {
            drop_variable_timeouts(&mut entry);
            let filled = placeholder::map_texts(&entry, &mut fill);
            guards.push(Guard::read(filled, home.clone())?);
        }
        Ok(guards)
    }
}

/// A `timeout` that is a variable becomes a number only in a project.
fn drop_variable_timeouts(entry: &mut Value) {
    for key in ["after_edit", "before_stop"] {
        if let Some(check) = entry.get_mut(key).and_then(Value::as_object_mut)
            && let Some(timeout) = check.get("timeout").and_then(Value::as_str)
            && placeholder::is_in(&placeholder::unmask(timeout))
        {
            check.shift_remove("timeout");
        }
    }
}
