//! The format of `manifest.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::json;
use crate::base::lenient::{List, Short, or_default};
use crate::model::ids::PackageId;
use crate::model::item::Kind;

/// With `files` and `context_files` of the Python tool, which are accepted and have no effect.
pub const KEYS: &str = "name version description depends skills rules agents commands config hooks scripts \
                        permissions sandbox mcp_servers assets settings_hooks files context_files";

/// In a group of `settings_hooks`: a command line that, where a project runs it already, stands for the group.
pub const UNLESS_PRESENT: &str = "unless_present";

#[derive(Default, Deserialize)]
pub struct Manifest {
    pub name: String,
    #[serde(default)]
    pub version: Value,
    #[serde(default, deserialize_with = "or_default")]
    pub description: String,
    #[serde(default)]
    pub depends: List<PackageId>,
    #[serde(default)]
    pub skills: List<String>,
    #[serde(default)]
    pub rules: List<String>,
    #[serde(default)]
    pub agents: List<String>,
    #[serde(default)]
    pub commands: List<String>,
    #[serde(default)]
    pub config: List<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub hooks: BTreeMap<String, List<Short<Hook>>>,
    #[serde(default)]
    pub scripts: List<Short<Script>>,
    #[serde(default, deserialize_with = "or_default")]
    pub permissions: json::Map,
    #[serde(default, deserialize_with = "or_default")]
    pub sandbox: json::Map,
    #[serde(default, deserialize_with = "or_default")]
    pub mcp_servers: BTreeMap<String, Server>,
    /// Files and folders that go to the same path under `.claude/`.
    #[serde(default)]
    pub assets: List<String>,
    /// Hook groups that go into `settings.json` word for word, for the client to run.
    #[serde(default, deserialize_with = "or_default")]
    pub settings_hooks: BTreeMap<String, List<json::Map>>,
    #[serde(flatten)]
    pub extra: json::Map,
}

impl Manifest {
    pub fn version(&self) -> String {
        if self.version.is_null() {
            String::new()
        } else {
            json::plain(&self.version)
        }
    }

    pub fn items(&self) -> impl Iterator<Item = (Kind, &String)> {
        let lists = [
            (Kind::Skill, &self.skills),
            (Kind::Rule, &self.rules),
            (Kind::Agent, &self.agents),
            (Kind::Command, &self.commands),
        ];
        lists
            .into_iter()
            .flat_map(|(kind, list)| list.iter().map(move |item| (kind, item)))
    }
}

/// As assets, these would let a package act without being asked about, or overwrite orchex's own records.
pub fn is_reserved(file: &str) -> bool {
    let reserved = [
        "settings",
        "orchestra.",
        "guards.",
        "state/",
        "logs/",
        "facets/",
    ];
    reserved
        .iter()
        .any(|start| file.to_lowercase().starts_with(start))
}

/// The `command` and `args` of a handler in `settings.json`, as one text.
pub fn command_line(handler: &Value) -> String {
    let words = [&handler["command"]]
        .into_iter()
        .chain(handler["args"].as_array().into_iter().flatten());
    words
        .filter_map(Value::as_str)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Exactly one of `file`, `builtin` and `command` is set.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Hook {
    pub file: Option<String>,
    pub builtin: Option<String>,
    pub command: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub matcher: String,
    /// Seconds.
    pub timeout: Option<u32>,
    #[serde(flatten)]
    pub extra: json::Map,
}

impl From<String> for Hook {
    fn from(file: String) -> Self {
        Self {
            file: Some(file),
            ..Self::default()
        }
    }
}

#[derive(Deserialize)]
pub struct Script {
    pub path: String,
    #[serde(default)]
    pub description: String,
}

impl From<String> for Script {
    fn from(path: String) -> Self {
        Self {
            path,
            description: String::new(),
        }
    }
}

/// An MCP server, as `.mcp.json` has it.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, remote = "Self")]
pub struct Server {
    /// Keys that were given empty. They are written back, so that an imported server equals its original.
    #[serde(flatten, skip_deserializing)]
    pub blank: json::Map,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: List<Value>,
    #[serde(
        skip_serializing_if = "json::Map::is_empty",
        deserialize_with = "or_default"
    )]
    pub env: json::Map,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(
        skip_serializing_if = "json::Map::is_empty",
        deserialize_with = "or_default"
    )]
    pub headers: json::Map,
    #[serde(flatten)]
    pub extra: json::Map,
}

impl<'de> Deserialize<'de> for Server {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let given = json::Map::deserialize(input)?;
        let is_blank = |(key, value): &(String, Value)| {
            ["args", "env", "headers"].contains(&&**key)
                && ["[]", "{}"].contains(&&*value.to_string())
        };
        let blank = given.clone().into_iter().filter(is_blank).collect();
        Ok(Self {
            blank,
            ..Self::deserialize(Value::Object(given)).map_err(serde::de::Error::custom)?
        })
    }
}

impl Serialize for Server {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, output)
    }
}
