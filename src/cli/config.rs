//! `config get` and `config set`.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::args::{Common, Writing};
use super::{Exit, converge};
use crate::base::diagnostic::Diagnostic;
use crate::base::{json, text, ui};
use crate::catalog::package::Package;
use crate::ops::workspace::Workspace;
use crate::project::INTENT;
use crate::resolve::config::Config;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show merged values, and the layer that each came from
    #[command(after_help = "Example: orchex config get core markers")]
    Get {
        /// An installed package
        package: String,
        /// Keys joined by dots
        key: Option<String>,
    },
    /// Set a value in the project layer, which is committed
    #[command(after_help = "Example: orchex config set core plans_file MEMORY.md")]
    Set {
        /// An installed package
        package: String,
        /// Keys joined by dots
        key: String,
        /// JSON, such as true, 3 or a list; anything else is text. `null` removes the override
        #[arg(allow_hyphen_values = true)]
        value: String,
        #[command(flatten)]
        writing: Writing,
    },
}

pub fn run(common: &Common, command: Command) -> Result<Exit> {
    match command {
        Command::Get { package, key } => get(common, &package, key.as_deref()),
        Command::Set {
            package,
            key,
            value,
            writing,
        } => converge::run(common, writing, |workspace| {
            set(workspace, &package, &key, &value)
        }),
    }
}

fn installed(workspace: &Workspace, name: &str) -> Result<Package> {
    workspace.require_setup()?;
    let mut packages = workspace
        .catalog()?
        .with_dependencies(&workspace.intent.installed_packages)?;
    match packages
        .iter()
        .position(|package| package.name == name || package.id() == name.into())
    {
        Some(index) => Ok(packages.swap_remove(index)),
        None => Err(Diagnostic::unknown(
            "installed package",
            name,
            packages.iter().map(|package| &package.name),
        )
        .into()),
    }
}

fn split(key: &str) -> Vec<String> {
    key.split('.')
        .filter(|part| !part.is_empty())
        .map(str::to_owned)
        .collect()
}

fn get(common: &Common, name: &str, key: Option<&str>) -> Result<Exit> {
    let workspace = Workspace::open(&common.project()?)?;
    let package = installed(&workspace, name)?;
    let mut config = Config::committed(&package, &workspace.intent, &workspace.reader)?;
    if let Some(problem) = config
        .add_local(&workspace.project, &workspace.reader)
        .pop()
    {
        return Err(problem);
    }
    workspace
        .reader
        .take_warnings()
        .iter()
        .chain(&config.suspect_overrides())
        .for_each(ui::warn);
    let (merged, keys) = (config.merged(), split(key.unwrap_or_default()));
    let Some(value) = json::at(&merged, &keys) else {
        return Err(Diagnostic::unknown(
            "key",
            &keys.join("."),
            json::leaves(&merged).iter().map(|(keys, _)| keys.join(".")),
        )
        .into());
    };
    let (mut rows, mut values) = (Vec::new(), Vec::new());
    for (rest, leaf) in json::leaves(value) {
        let keys = [&keys[..], &rest].concat();
        let Some(layer) = config.origin(&keys) else {
            continue;
        };
        values.push(json!({ "key": keys.join("."), "value": leaf, "layer": layer.name, "file": layer.file }));
        let from = if layer.name == "package" {
            String::new()
        } else {
            format!(": {}", layer.file)
        };
        rows.push(format!(
            "{} = {leaf}  ({}{from})",
            keys.join("."),
            layer.name
        ));
    }
    if common.json {
        let layer = config.origin(&keys).map(|layer| layer.name);
        ui::json(
            &json!({ "package": package.name, "key": key, "value": value, "layer": layer, "values": values }),
        );
    } else {
        rows.iter().for_each(ui::out);
    }
    Ok(Exit::DONE)
}

fn set(workspace: &mut Workspace, name: &str, key: &str, given: &str) -> Result<String> {
    let package = installed(workspace, name)?;
    let keys = split(key);
    if keys.is_empty() {
        bail!("the key is empty; `orchex config get {name}` lists the keys");
    }
    let mut config = Config::committed(&package, &workspace.intent, &workspace.reader)?;
    let defaults = config.defaults();
    let value = match (
        json::at(&defaults, &keys),
        serde_json::from_str(given).unwrap_or_else(|_| Value::from(given)),
    ) {
        (_, Value::Null) => Value::Null,
        (Some(Value::String(_)), value) if !value.is_string() => given.into(),
        (Some(Value::Array(_)), Value::String(one)) if !one.starts_with('[') => vec![one].into(),
        (Some(default), value)
            if !default.is_null()
                && std::mem::discriminant(default) != std::mem::discriminant(&value) =>
        {
            bail!(
                "`{key}` takes JSON of the same kind as its default, {}; `{given}` is not",
                text::clip(&default.to_string(), 60)
            )
        }
        (_, value) => value,
    };
    let path = [std::slice::from_ref(&package.name), &keys].concat();
    let mut all = Value::Object(std::mem::take(&mut workspace.intent.config));
    if value.is_null() {
        remove(&mut all, &path);
    } else {
        for (_, why) in Config::misspelt(&defaults, &json::nest(&keys, value.clone())) {
            workspace.reader.warn(format!("{INTENT}: {why}"));
        }
        json::merge(&mut all, &json::nest(&path, value));
    }
    workspace.intent.config = serde_json::from_value(all)?;
    config
        .add_local(&workspace.project, &workspace.reader)
        .iter()
        .for_each(|problem| workspace.reader.warn(format!("{problem:#}")));
    if let Some(local) = config.origin(&keys).filter(|layer| layer.name == "local") {
        workspace.reader.warn(format!(
            "{} also sets `{key}`, and wins on this machine",
            local.file
        ));
    }
    Ok(String::new())
}

/// Removes a key, and each map that this leaves empty.
fn remove(value: &mut Value, keys: &[String]) {
    let (Some(map), [key, rest @ ..]) = (value.as_object_mut(), keys) else {
        return;
    };
    map.get_mut(key)
        .into_iter()
        .for_each(|inner| remove(inner, rest));
    if rest.is_empty() || map.get(key) == Some(&json!({})) {
        map.shift_remove(key);
    }
}
