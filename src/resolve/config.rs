//! A package's config, in three layers: its own files, `config.<package>` in the intent, and `*.local.*` overrides.

use std::mem::discriminant;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::base::diagnostic::Diagnostic;
use crate::base::disk::{Blob, Reader};
use crate::base::path::RelPath;
use crate::base::{json, text, yaml};
use crate::catalog::package::Package;
use crate::project::intent::Intent;
use crate::project::{INTENT, Project};

pub struct Layer {
    /// `package`, `project` or `local`.
    pub name: &'static str,
    pub file: String,
    pub value: Value,
}

/// One config file as it is installed: the first two layers.
pub struct Installed {
    pub path: RelPath,
    pub from: String,
    pub blob: Blob,
}

#[derive(Default)]
pub struct Config {
    pub layers: Vec<Layer>,
    /// Each file's place in the project, its path in the source, and its own keys.
    files: Vec<(RelPath, RelPath, Vec<String>)>,
}

fn is_data(path: &RelPath) -> bool {
    matches!(&*path.extension(), "json" | "yaml" | "yml")
}

fn parse(source: &str, path: &RelPath, shown: &str) -> Result<Value> {
    let map: Option<json::Map> = if path.extension() == "json" {
        json::parse(source, shown)?
    } else {
        yaml::parse(source, shown)?
    };
    Ok(map.unwrap_or_default().into())
}

fn merge<'a>(layers: impl IntoIterator<Item = &'a Layer>) -> Value {
    let mut merged = Value::Object(json::Map::new());
    layers
        .into_iter()
        .for_each(|layer| json::merge(&mut merged, &layer.value));
    merged
}

impl Config {
    /// The layers that are committed, and so may shape what is installed.
    pub fn committed(package: &Package, intent: &Intent, reader: &Reader) -> Result<Self> {
        let mut config = Self::default();
        config.add_package(package, reader)?;
        config.add_project(&package.name, intent)?;
        Ok(config)
    }

    pub fn add_package(&mut self, package: &Package, reader: &Reader) -> Result<()> {
        for given in package.manifest.config.iter() {
            let (tree, path) = (&package.source.tree, package.path(given)?);
            let mut keys = Vec::new();
            if is_data(&path) {
                let source = tree.text(&path, reader)?;
                let source = source.with_context(|| {
                    format!(
                        "{}: `{given}` does not exist; add it",
                        package.locate(given)
                    )
                })?;
                let value = parse(&source, &path, &tree.show(&path))?;
                keys.extend(
                    value
                        .as_object()
                        .into_iter()
                        .flat_map(json::Map::keys)
                        .cloned(),
                );
                self.layers.push(Layer {
                    name: "package",
                    file: tree.show(&path),
                    value,
                });
            }
            let installed = RelPath::known(".claude/config")
                .join(&package.name)?
                .join(path.name())?;
            self.files.push((installed, path, keys));
        }
        Ok(())
    }

    pub fn add_project(&mut self, package: &str, intent: &Intent) -> Result<()> {
        if let Some(value) = intent.config.get(package).filter(|value| !value.is_null()) {
            value
                .as_object()
                .with_context(|| format!("{INTENT}: `config.{package}` must be an object"))?;
            self.layers.push(Layer {
                name: "project",
                file: INTENT.into(),
                value: value.clone(),
            });
        }
        Ok(())
    }

    /// Adds the personal layer. What does not parse is returned, and the other layers stay usable.
    pub fn add_local(&mut self, project: &Project, reader: &Reader) -> Vec<anyhow::Error> {
        let mut problems = Vec::new();
        for (installed, ..) in self.files.iter().filter(|(path, ..)| is_data(path)) {
            for extension in ["yaml", "yml", "json"] {
                let file = format!(
                    "{}.local.{extension}",
                    installed.rsplit_once('.').unwrap_or_default().0
                );
                let read = || {
                    reader
                        .text(&project.path(&file))?
                        .map(|text| parse(&text, &RelPath::new(&file)?, &file))
                        .transpose()
                };
                match read() {
                    Ok(value) => self.layers.extend(value.map(|value| Layer {
                        name: "local",
                        file,
                        value,
                    })),
                    Err(error) => problems.push(error),
                }
            }
        }
        problems
    }

    pub fn merged(&self) -> Value {
        merge(&self.layers)
    }

    /// The merged value as `T`. An override that does not fit is reported and left out, key by key.
    pub fn typed<T: DeserializeOwned + Default>(&self, report: impl Fn(String)) -> T {
        T::deserialize(self.merged()).unwrap_or_else(|_| {
            let mut fitting = self.defaults();
            for layer in self.layers.iter().filter(|layer| layer.name != "package") {
                for (keys, leaf) in json::leaves(&layer.value) {
                    let mut tried = fitting.clone();
                    json::merge(&mut tried, &json::nest(&keys, leaf.clone()));
                    match T::deserialize(&tried) {
                        Ok(_) => fitting = tried,
                        Err(error) => report(format!(
                            "{}: `{}` is left out: {error}",
                            layer.file,
                            keys.join(".")
                        )),
                    }
                }
            }
            T::deserialize(fitting)
                .inspect_err(|error| report(format!("a package's own config is unusable: {error}")))
                .unwrap_or_default()
        })
    }

    pub fn defaults(&self) -> Value {
        merge(self.layers.iter().filter(|layer| layer.name == "package"))
    }

    /// Each key of an override that the package does not have, with the reason to suspect it.
    pub fn misspelt(defaults: &Value, over: &Value) -> Vec<(String, String)> {
        let (Some(known), Some(given)) = (
            defaults.as_object().filter(|known| !known.is_empty()),
            over.as_object(),
        ) else {
            return Vec::new();
        };
        // A map of records, such as `agents`, takes new names, and its records have optional keys.
        let takes_names = known.len() > 1 && known.values().all(Value::is_object);
        let mut suspects = Vec::new();
        for (key, value) in given {
            match known.get(key) {
                Some(inner) if takes_names => suspects.extend(
                    Self::misspelt(inner, value)
                        .into_iter()
                        .filter(|(_, why)| why.contains("did you mean")),
                ),
                Some(inner) => suspects.extend(Self::misspelt(inner, value)),
                None if takes_names
                    && !known
                        .keys()
                        .any(|name| strsim::damerau_levenshtein(name, key) <= 2) => {}
                None => suspects.push((
                    key.clone(),
                    Diagnostic::unknown("config key", key, known.keys()).to_string(),
                )),
            }
        }
        suspects
    }

    /// What looks wrong in the overrides: a key that is nearly one of the package's, or a value of another kind.
    pub fn suspect_overrides(&self) -> Vec<Diagnostic> {
        let (defaults, mut slips) = (self.defaults(), Vec::new());
        for Layer { file, value, .. } in self.layers.iter().filter(|layer| layer.name != "package")
        {
            let near = Self::misspelt(&defaults, value)
                .into_iter()
                .filter(|(_, why)| why.contains("did you mean"));
            slips.extend(near.map(|(_, why)| format!("{file}: {why}")));
            for (keys, leaf) in json::leaves(value) {
                match (json::at(&defaults, &keys), leaf) {
                    (Some(Value::Null), _) | (_, Value::Null) | (Some(Value::Array(_)), Value::String(_)) => {}
                    (Some(default), _) if discriminant(default) != discriminant(leaf) => slips.push(format!(
                        "{file}: `{}` is {}; give it a value of the same kind as its default, {}",
                        keys.join("."),
                        text::clip(&leaf.to_string(), 60),
                        text::clip(&default.to_string(), 60)
                    )),
                    _ => {}
                }
            }
        }
        slips.into_iter().map(Diagnostic::from).collect()
    }

    /// The strongest layer that sets a key.
    pub fn origin(&self, keys: &[String]) -> Option<&Layer> {
        self.layers
            .iter()
            .rfind(|layer| json::at(&layer.value, keys).is_some())
    }

    /// An override goes to the file that has its top-level key, else to the first. A file without one is copied as it is.
    pub fn installed(&self, package: &Package, reader: &Reader) -> Result<Vec<Installed>> {
        let overrides = self
            .layers
            .iter()
            .find(|layer| layer.name == "project")
            .and_then(|layer| layer.value.as_object());
        let home = |key: &String| {
            let having = self.files.iter().position(|(.., keys)| keys.contains(key));
            having.or_else(|| self.files.iter().position(|(path, ..)| is_data(path)))
        };
        let mut installed = Vec::new();
        for (index, (path, source, _)) in self.files.iter().enumerate() {
            let (mut blob, from) = (
                package.source.tree.blob(source, reader)?,
                package.source.tree.show(source),
            );
            let own = overrides
                .into_iter()
                .flatten()
                .filter(|(key, _)| home(key) == Some(index));
            let own: json::Map = own
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect();
            if !own.is_empty() {
                let mut value = parse(&text::decode(&blob.bytes, &from)?, source, &from)?;
                json::merge(&mut value, &own.into());
                blob = if path.extension() == "json" {
                    format!("{value:#}\n")
                } else {
                    yaml::to_string(&value)?
                }
                .into();
            }
            installed.push(Installed {
                path: path.clone(),
                from,
                blob,
            });
        }
        Ok(installed)
    }
}
