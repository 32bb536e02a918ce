//! `config get` and `config set`.

use std::mem::{discriminant, take};

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::Value;

use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::{json, text};
use crate::catalog::package::Package;
use crate::model::ids::PackageId;
use crate::ops::workspace::Workspace;
use crate::project::{INTENT, Project};
use crate::resolve::config::{Config, Layer};

/// An installed package's config, with all three layers.
pub struct Layered {
    pub package: String,
    config: Config,
    pub warnings: Vec<Diagnostic>,
}

/// What a key holds once the layers are merged.
#[derive(Serialize)]
pub struct Lookup<'a> {
    package: &'a str,
    key: Option<&'a str>,
    value: Value,
    layer: Option<Layer>,
    pub values: Vec<Setting<'a>>,
}

/// One value at or below that key, and the layer that it came from.
#[derive(Serialize)]
pub struct Setting<'a> {
    pub key: String,
    pub value: Value,
    pub layer: Layer,
    pub file: &'a str,
}

impl Layered {
    pub fn load(project: &Project, name: &str) -> Result<Self> {
        let workspace = Workspace::open(project)?;
        Self::of(installed(&workspace, name)?, &workspace)
    }

    /// That of each installed package.
    pub fn load_all(project: &Project) -> Result<Vec<Self>> {
        let workspace = Workspace::open(project)?;
        workspace.require_setup()?;
        let mut all = Vec::new();
        for package in workspace.resolve()?.packages {
            all.push(Self::of(package, &workspace)?);
        }
        Ok(all)
    }

    fn of(package: Package, workspace: &Workspace) -> Result<Self> {
        let mut config = Config::committed(&package, &workspace.intent, &workspace.reader)?;
        if let Some(problem) = config
            .add_local(&workspace.project, &workspace.reader)
            .pop()
        {
            bail!(problem);
        }

        let mut warnings = workspace.reader.take_warnings();
        warnings.extend(config.suspect_overrides());
        Ok(Self {
            package: package.name,
            config,
            warnings,
        })
    }

    /// Without a key, the whole config.
    pub fn get<'a>(&'a self, key: Option<&'a str>) -> Result<Lookup<'a>> {
        let merged = self.config.merged();
        let keys = split(key.unwrap_or_default());
        let Some(value) = json::at(&merged, &keys) else {
            let known = json::leaves(&merged)
                .into_iter()
                .map(|(keys, _)| keys.join("."));
            bail!(Diagnostic::unknown("key", &keys.join("."), known));
        };

        let mut values = Vec::new();
        for (inner_keys, leaf) in json::leaves(value) {
            let path = [keys.as_slice(), &inner_keys].concat();
            if let Some(origin) = self.config.origin(&path) {
                values.push(Setting {
                    key: path.join("."),
                    value: leaf.clone(),
                    layer: origin.layer,
                    file: &origin.file,
                });
            }
        }
        Ok(Lookup {
            package: &self.package,
            key,
            value: value.clone(),
            layer: self.config.origin(&keys).map(|origin| origin.layer),
            values,
        })
    }
}

/// Sets a key in the intent, or removes it if `given` is `null`.
pub fn set(workspace: &mut Workspace, name: &str, key: &str, given: &str) -> Result<()> {
    let package = installed(workspace, name)?;
    let keys = split(key);
    if keys.is_empty() {
        bail!(
            Diagnostic::new(Code::Usage, "the key is empty")
                .help(format!("`orchex config get {name}` lists the keys"))
        );
    }
    let reader = &workspace.reader;
    let mut config = Config::committed(&package, &workspace.intent, reader)?;
    let defaults = config.defaults();
    let value = coerce(key, given, json::at(&defaults, &keys))?;

    let unknown_keys = if value.is_null() {
        Vec::new()
    } else {
        Config::unknown_keys(&defaults, &json::nest(&keys, value.clone()))
    };

    let path = [std::slice::from_ref(&package.name), &keys].concat();
    let mut overrides = Value::Object(take(&mut workspace.intent.config));
    if value.is_null() {
        remove(&mut overrides, &path);
    } else {
        json::merge(&mut overrides, &json::nest(&path, value));
    }
    workspace.intent.config = serde_json::from_value(overrides)?;

    let suspects = Config::committed(&package, &workspace.intent, reader)?.suspect_overrides();
    for warning in unknown_keys {
        reader.warn(located(warning, &suspects));
    }
    for problem in config.add_local(&workspace.project, reader) {
        reader.warn(Diagnostic::from(problem));
    }
    if let Some(origin) = config.origin(&keys)
        && origin.layer == Layer::Local
    {
        let message = format!(
            "{} also sets `{key}`, and wins on this machine",
            origin.file
        );
        reader.warn(Diagnostic::new(Code::Caution, message));
    }
    Ok(())
}

/// The sync that follows reports its `suspects` too. A warning is printed only once if it has the
/// same location both times.
fn located(warning: Diagnostic, suspects: &[Diagnostic]) -> Diagnostic {
    let warning = warning.at(Location::file(INTENT));
    let is_same = |suspect: &&Diagnostic| (*suspect).clone().at(Location::file(INTENT)) == warning;
    suspects.iter().find(is_same).cloned().unwrap_or(warning)
}

/// Reads a word of the command line as a value of the same kind as the key's default.
fn coerce(key: &str, given: &str, default: Option<&Value>) -> Result<Value> {
    let value = serde_json::from_str(given).unwrap_or_else(|_| Value::from(given));
    let Some(default) = default else {
        return Ok(value);
    };
    if default.is_null() || value.is_null() || discriminant(default) == discriminant(&value) {
        return Ok(value);
    }

    match (default, value) {
        (Value::String(_), _) => Ok(given.into()),
        // Text that opens with a bracket is a mistyped list, and not a list's only item.
        (Value::Array(_), Value::String(item)) if !item.starts_with('[') => Ok(vec![item].into()),
        _ => {
            let default = text::clip(&default.to_string(), 60);
            let message = format!("`{key}` takes JSON of the same kind as its default, {default}");
            bail!(Diagnostic::new(Code::Invalid, message).help(format!("`{given}` is not")))
        }
    }
}

/// Removes a key, and each map that this leaves empty.
fn remove(value: &mut Value, keys: &[String]) {
    let (Some(map), [key, rest @ ..]) = (value.as_object_mut(), keys) else {
        return;
    };
    let Some(inner) = map.get_mut(key) else {
        return;
    };
    remove(inner, rest);
    if rest.is_empty() || inner.as_object().is_some_and(json::Map::is_empty) {
        map.shift_remove(key);
    }
}

fn installed(workspace: &Workspace, name: &str) -> Result<Package> {
    workspace.require_setup()?;
    let catalog = workspace.catalog()?;
    let mut packages = catalog.with_dependencies(&workspace.intent.all_listed())?;
    let is_meant = |one: &Package| one.name == name || one.id() == PackageId::from(name);
    let Some(index) = packages.iter().position(is_meant) else {
        let known = packages.iter().map(|package| &package.name);
        bail!(Diagnostic::unknown("installed package", name, known));
    };
    Ok(packages.swap_remove(index))
}

fn split(key: &str) -> Vec<String> {
    key.split('.')
        .filter(|part| !part.is_empty())
        .map(str::to_owned)
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_takes_the_kind_of_its_default() {
        let cases = [
            (json!("text"), "3", Some(json!("3"))),
            (json!("text"), "\"a\"", Some(json!("a"))),
            (json!("text"), "null", Some(Value::Null)),
            (json!([]), "a", Some(json!(["a"]))),
            (json!([]), "[1]", Some(json!([1]))),
            (json!([]), "[a", None),
            (json!(true), "false", Some(json!(false))),
            (json!(true), "no", None),
            (Value::Null, "3", Some(json!(3))),
        ];
        for (default, given, expected) in cases {
            let value = coerce("key", given, Some(&default)).ok();
            assert_eq!(value, expected, "{given} for {default}");
        }
    }
}
