//! The file for `audit --against`. The doc comments on its fields are the schema's descriptions.

use std::path::Path;

use anyhow::{Result, bail};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::Reader;
use crate::base::lenient::{List, or_default};
use crate::base::{conflict, locate, yaml};

const SECTIONS: [(&str, [&str; 2]); 2] = [
    ("require", ["packages", "guards"]),
    ("allow", ["sources", "mcp_servers"]),
];

/// What an organisation asks of each project, for `orchex audit --against`.
#[derive(Default, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Requirements {
    /// What must be in force.
    #[serde(deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<Required>"))]
    pub require: Required,
    /// What may be used. A key that is left out allows everything, and an empty one nothing.
    #[serde(deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<Allowed>"))]
    pub allow: Allowed,
}

#[derive(Default, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Required {
    /// Packages that must be installed for the whole project, and not disabled.
    pub packages: List<String>,
    /// Guards that must fire: a built-in rule, or PACKAGE/ID.
    pub guards: List<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Allowed {
    /// URLs and folders of sources and marketplaces. `*` is a wildcard.
    #[serde(deserialize_with = "given")]
    pub sources: Option<List<String>>,
    /// Names of MCP servers. `*` is a wildcard.
    #[serde(deserialize_with = "given")]
    pub mcp_servers: Option<List<String>>,
}

/// A list whose last entry was deleted must not come to allow everything.
fn given<'de, D: Deserializer<'de>>(input: D) -> Result<Option<List<String>>, D::Error> {
    List::deserialize(input).map(Some)
}

impl Requirements {
    pub fn load(path: &Path) -> Result<Self> {
        let file = path.display().to_string();
        let Some(source) = Reader::default().text(path)? else {
            let message = format!("cannot read the requirements: {file} does not exist");
            bail!(
                Diagnostic::new(Code::Missing, message).help("correct the path after `--against`")
            );
        };
        if let Some(line) = conflict::first_line(&source) {
            bail!(conflict::unresolved(&file, line));
        }
        let place = |keys: &[&str]| Location::line(&file, locate::in_yaml(&source, keys));
        check_keys(&yaml::parse(&source, &file)?, place)?;

        let requirements = yaml::parse::<Option<Self>>(&source, &file)?.unwrap_or_default();
        if !requirements.requires_anything() && !requirements.limits_anything() {
            let message = "the requirements are empty, so every project would meet them";
            bail!(
                Diagnostic::new(Code::Invalid, message)
                    .at(Location::line(&file, 1))
                    .help("list something under `require` or `allow`")
            );
        }
        let Required { packages, guards } = &requirements.require;
        for (key, names) in [("packages", packages), ("guards", guards)] {
            if let Some(name) = names.iter().find(|name| name.contains('*')) {
                let message = format!("`{name}`: `*` is a wildcard only under `allow`");
                bail!(
                    Diagnostic::new(Code::Invalid, message)
                        .at(place(&["require", key, name]))
                        .help("give each name in full")
                );
            }
        }
        Ok(requirements)
    }

    pub(super) fn requires_anything(&self) -> bool {
        !self.require.packages.is_empty() || !self.require.guards.is_empty()
    }

    pub(super) fn limits_anything(&self) -> bool {
        self.allow.sources.is_some() || self.allow.mcp_servers.is_some()
    }
}

/// A mistyped key would ask for nothing, and let every project pass.
fn check_keys(document: &Value, place: impl Fn(&[&str]) -> Location) -> Result<()> {
    let sections = document.as_object().into_iter().flatten();
    for (section, value) in sections.filter(|(key, _)| *key != "$schema") {
        let Some((_, known)) = SECTIONS.iter().find(|(name, _)| name == section) else {
            let names = SECTIONS.map(|(name, _)| name);
            bail!(unknown_key(section, &names).at(place(&[section])));
        };
        if !value.is_object() && !value.is_null() {
            let message = format!("`{section}` must be a map");
            bail!(
                Diagnostic::new(Code::Invalid, message)
                    .at(place(&[section]))
                    .help(format!("put the names under `{}`", known.join("` or `")))
            );
        }
        for (key, _) in value.as_object().into_iter().flatten() {
            if !known.contains(&key.as_str()) {
                bail!(unknown_key(key, known).at(place(&[section, key])));
            }
        }
    }
    Ok(())
}

fn unknown_key(key: &str, known: &[&str]) -> Diagnostic {
    let unknown = Diagnostic::unknown("key", key, known);
    match SECTIONS.iter().find(|(_, keys)| keys.contains(&key)) {
        Some((section, _)) => unknown.help(format!("it belongs under `{section}`")),
        None => unknown,
    }
}
