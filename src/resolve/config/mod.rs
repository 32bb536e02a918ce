//! A package's config, in three layers: its own files, `config.<package>` in the intent, and
//! `*.local.*` overrides.

mod installed;
mod suspects;

use std::sync::Arc;

use anyhow::{Result, bail};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::Reader;
use crate::base::path::RelPath;
use crate::base::{json, locate, yaml};
use crate::catalog::package::Package;
use crate::project::intent::Intent;
use crate::project::{INTENT, Project};

/// The weakest comes first.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Layer {
    Package,
    Project,
    Local,
}

/// The values that one file gives to a layer.
pub struct LayerFile {
    pub layer: Layer,
    pub file: String,
    pub value: Value,
    text: Arc<str>,
    /// The keys that lead to `value` in the file.
    prefix: Vec<String>,
}

/// A file that the package's manifest lists under `config`.
struct PackageFile {
    /// Its place in the project.
    installed: RelPath,
    /// Its path in the source.
    source: RelPath,
    top_level_keys: Vec<String>,
}

#[derive(Default)]
pub struct Config {
    layers: Vec<LayerFile>,
    files: Vec<PackageFile>,
}

impl LayerFile {
    fn new(layer: Layer, file: String, value: Value, text: Arc<str>) -> Self {
        Self {
            layer,
            file,
            value,
            text,
            prefix: Vec::new(),
        }
    }

    pub fn location(&self, keys: &[String]) -> Location {
        let path = [&self.prefix[..], keys].concat();
        let line = if is_json(&self.file) {
            locate::in_json(&self.text, &path)
        } else {
            locate::in_yaml(&self.text, &path)
        };
        Location::line(&self.file, line)
    }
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
            let source = package.path(given)?;
            let mut top_level_keys = Vec::new();
            if is_data(&source) {
                let Some(text) = package.source.tree.text(&source, reader)? else {
                    bail!(
                        Diagnostic::new(Code::Missing, format!("`{given}` does not exist"))
                            .at(package.location(&["config", given]))
                            .help("add it")
                    );
                };
                let file = package.source.tree.show(&source);
                let values = match package.source.tree.parsed(&source) {
                    Some(ready) => serde_json::from_slice(ready)?,
                    None => parse(&text, &file)?,
                };
                top_level_keys = values.keys().cloned().collect();
                let defaults = LayerFile::new(Layer::Package, file, values.into(), text.into());
                self.layers.push(defaults);
            }

            let folder = RelPath::known(".claude/config").join(&package.name)?;
            self.files.push(PackageFile {
                installed: folder.join(source.name())?,
                source,
                top_level_keys,
            });
        }
        Ok(())
    }

    pub fn add_project(&mut self, package: &str, intent: &Intent) -> Result<()> {
        match intent.config.get(package) {
            None | Some(Value::Null) => {}
            Some(value @ Value::Object(_)) => {
                let text = intent.text.clone();
                let mut file = LayerFile::new(Layer::Project, INTENT.into(), value.clone(), text);
                file.prefix = vec!["config".into(), package.into()];
                self.layers.push(file);
            }
            Some(_) => {
                let message = format!("`config.{package}` must be an object");
                bail!(Diagnostic::new(Code::Invalid, message).at(Location::file(INTENT)));
            }
        }
        Ok(())
    }

    /// Adds the personal layer. What does not parse is returned, and the other layers stay usable.
    pub fn add_local(&mut self, project: &Project, reader: &Reader) -> Vec<anyhow::Error> {
        let mut problems = Vec::new();
        for file in self.files.iter().filter(|file| is_data(&file.installed)) {
            let (stem, _) = file.installed.rsplit_once('.').unwrap_or_default();
            for extension in ["yaml", "yml", "json"] {
                match read_local(format!("{stem}.local.{extension}"), project, reader) {
                    Ok(Some(local)) => self.layers.push(local),
                    Ok(None) => {}
                    Err(error) => problems.push(error),
                }
            }
        }
        problems
    }

    pub fn merged(&self) -> Value {
        merge(&self.layers)
    }

    /// The package's own values.
    pub fn defaults(&self) -> Value {
        merge(self.layers.iter().filter(|it| it.layer == Layer::Package))
    }

    fn overrides(&self) -> impl Iterator<Item = &LayerFile> {
        self.layers.iter().filter(|it| it.layer != Layer::Package)
    }

    /// The merged value as `T`. An override that does not fit is reported and left out, key by key.
    pub fn typed<T: DeserializeOwned + Default>(&self, report: impl Fn(Diagnostic)) -> T {
        if let Ok(whole) = T::deserialize(self.merged()) {
            return whole;
        }

        let mut fitting = self.defaults();
        for file in self.overrides() {
            for (keys, leaf) in json::leaves(&file.value) {
                let mut tried = fitting.clone();
                json::merge(&mut tried, &json::nest(&keys, leaf.clone()));
                match T::deserialize(&tried) {
                    Ok(_) => fitting = tried,
                    Err(error) => {
                        let message = format!("`{}` is left out: {error}", keys.join("."));
                        let at = Location::file(&file.file);
                        report(Diagnostic::new(Code::Invalid, message).at(at));
                    }
                }
            }
        }

        T::deserialize(fitting).unwrap_or_else(|error| {
            let message = format!("a package's own config is unusable: {error}");
            report(Diagnostic::new(Code::Invalid, message));
            T::default()
        })
    }

    /// The strongest file that sets a key.
    pub fn origin(&self, keys: &[String]) -> Option<&LayerFile> {
        self.layers
            .iter()
            .rfind(|file| json::at(&file.value, keys).is_some())
    }
}

fn read_local(file: String, project: &Project, reader: &Reader) -> Result<Option<LayerFile>> {
    let Some(text) = reader.text(&project.path(&file))? else {
        return Ok(None);
    };
    let value = parse(&text, &file)?.into();
    Ok(Some(LayerFile::new(Layer::Local, file, value, text.into())))
}

/// Other config files, such as templates, are copied and never read.
fn is_data(path: &RelPath) -> bool {
    matches!(&*path.extension(), "json" | "yaml" | "yml")
}

fn is_json(file: &str) -> bool {
    file.rsplit_once('.')
        .is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("json"))
}

fn parse(text: &str, file: &str) -> Result<json::Map> {
    let map: Option<json::Map> = if is_json(file) {
        json::parse(text, file)?
    } else {
        yaml::parse(text, file)?
    };
    Ok(map.unwrap_or_default())
}

fn merge<'a>(files: impl IntoIterator<Item = &'a LayerFile>) -> Value {
    let mut merged = Value::Object(json::Map::new());
    for file in files {
        json::merge(&mut merged, &file.value);
    }
    merged
}
