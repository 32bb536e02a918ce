//! `.claude/orchestra.json`: what the project asks for. People edit it, so saving touches only what changed.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{INTENT, LOCK, Project};
use crate::base::disk::Reader;
use crate::base::edit::{self, Found};
use crate::base::lenient::{self, List, or_default};
use crate::base::{json, text};
use crate::clients::ClientId;
use crate::model::ids::PackageId;
use crate::model::place::Place;

pub const FORMAT: u32 = 1;
/// What the Python tool kept here besides the packages.
pub const PYTHON_KEYS: [&str; 3] = ["last_sync", "synced_files", "orchestra_dir"];
const KEYS: &str = "format installed_packages disabled exclude sources targets config";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Intent {
    pub format: Option<u32>,
    pub installed_packages: List<PackageId>,
    pub disabled: List<PackageId>,
    pub exclude: List<String>,
    pub targets: List<ClientId>,
    #[serde(deserialize_with = "or_default")]
    pub sources: BTreeMap<String, SourceSpec>,
    #[serde(deserialize_with = "or_default")]
    pub config: json::Map,
    #[serde(flatten)]
    pub extra: json::Map,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SourceSpec {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dir: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// The folder in the repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The marketplace that points here, and what its entry says of the plugin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plugin: Option<json::Map>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replaces_builtin: bool,
}

impl Intent {
    /// The intent with the text that it came from; `None` in a project that is not set up.
    pub fn load(project: &Project, reader: &Reader) -> Result<Option<(Self, String)>> {
        let Some(source) = reader.document(&project.path(INTENT))? else {
            return Ok(None);
        };
        json::check_format(&source, INTENT, FORMAT)?;
        let intent: Self = json::parse(&source, INTENT)?;
        // Read as an empty list, a slip in this one key would take every rule and guard away.
        let is_listed =
            !intent.installed_packages.is_empty() || source.contains("\"installed_packages\"");
        if !is_listed && project.path(LOCK).exists() {
            let line = crate::base::spelling::nearest("installed_packages", intent.extra.keys())
                .map_or(1, |key| text::line_of(&source, key));
            bail!(
                "{INTENT}:{line}: the key `installed_packages` is missing or misspelt; restore it, or give it `[]` to remove every package"
            );
        }
        if intent.format.is_some()
            || !PYTHON_KEYS
                .iter()
                .any(|key| intent.extra.contains_key(*key))
        {
            lenient::warn_unknown(reader, &intent.extra, KEYS, INTENT, &source);
        }
        Ok(Some((intent, source)))
    }

    /// The text of this intent, as an edit of the text that was loaded.
    pub fn save_over(&self, source: Option<&str>) -> Result<String> {
        let mut edited = source
            .unwrap_or("{\n  \"format\": 1,\n  \"installed_packages\": []\n}\n")
            .to_owned();
        let before = serde_json::to_value(json::parse::<Self>(&edited, INTENT)?)?;
        let mut after = serde_json::to_value(self)?;
        if source.is_none() {
            after["format"] = FORMAT.into();
        }
        let keys = [&after, &before]
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(json::Map::keys);
        for key in keys.filter(|key| before.get(key) != after.get(key)) {
            let is_empty = |value: &Value| {
                value.as_array().is_some_and(Vec::is_empty) || *value == serde_json::json!({})
            };
            let value = after
                .get(key)
                .filter(|value| key == "installed_packages" || !is_empty(value));
            edited = edit::json::set(
                INTENT,
                Some(&edited),
                &Place::key(&[key]),
                value,
                &mut Found::new(),
            )?
            .unwrap_or_else(|| "{}\n".into());
        }
        Ok(edited)
    }

    /// The targets; Claude Code alone unless others are named.
    pub fn clients(&self) -> Vec<ClientId> {
        let named: BTreeSet<ClientId> = self.targets.iter().copied().collect();
        if named.is_empty() {
            vec![ClientId::default()]
        } else {
            named.into_iter().collect()
        }
    }

    pub fn is_disabled(&self, package: &str) -> bool {
        self.disabled.iter().any(|id| id.name == package)
    }
}
