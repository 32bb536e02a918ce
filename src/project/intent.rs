//! `.claude/orchestra.json`: what the project asks for.
//!
//! People edit it, so saving touches only what changed. The doc comments on its fields are the
//! schema's descriptions.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::{INTENT, LOCK, Project};
use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::Reader;
use crate::base::edit;
use crate::base::lenient::{self, List, Scalar, or_default};
use crate::base::path::RelPath;
use crate::base::{json, locate, spelling};
use crate::clients::ClientId;
use crate::model::ids::PackageId;

/// The format that 0.3.0 reads: that of the lock, and of an intent that needs nothing newer.
pub const FORMAT: u32 = 1;
/// The format of an intent that holds what 0.3.0 would ignore.
pub const NEWEST_FORMAT: u32 = 2;
/// What the Python tool kept here besides the packages.
pub const PYTHON_KEYS: [&str; 3] = ["last_sync", "synced_files", "orchestra_dir"];
/// Those that 0.3.0 knows.
const FIRST_TARGETS: [&str; 3] = ["claude", "codex", "gemini"];
const PACKAGES_KEY: &str = "installed_packages";
pub const KEYS: [&str; 13] = [
    "format",
    PACKAGES_KEY,
    "disabled",
    "disabled_hooks",
    "exclude",
    "sources",
    "targets",
    "config",
    "vars",
    "scopes",
    "renames",
    "share_own",
    "install_hint",
];
const NEW_FILE: &str = "{\n  \"format\": 1,\n  \"installed_packages\": []\n}\n";

/// `.claude/orchestra.json`: what a project asks for.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Intent {
    /// The version of this file's format.
    #[cfg_attr(test, schemars(range(min = 1, max = NEWEST_FORMAT)))]
    pub format: Option<u32>,
    /// NAME or SOURCE/NAME. Dependencies need not be listed.
    pub installed_packages: List<PackageId>,
    /// Packages whose hooks are off.
    pub disabled: List<PackageId>,
    /// Single hooks that are off, each as PACKAGE/HOOK. They make the format 2.
    pub disabled_hooks: List<String>,
    /// Outputs to do without: a path, folder, glob or `FILE#ENTRY`, optionally after `PACKAGE:`.
    pub exclude: List<String>,
    /// The clients to deliver to; Claude Code alone by default.
    pub targets: List<ClientId>,
    /// Catalogs besides the built-in one, by name.
    #[serde(deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<BTreeMap<String, SourceSpec>>"))]
    pub sources: BTreeMap<String, SourceSpec>,
    /// By package, overrides of its config; the second config layer.
    #[serde(deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<BTreeMap<String, Option<json::Map>>>"))]
    pub config: json::Map,
    /// The values of variables, by name. They make the format 2.
    #[serde(deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<Values>"))]
    pub vars: Values,
    /// By folder of a monorepo, what is installed for that folder alone. They make the format 2.
    #[serde(deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<BTreeMap<String, ScopeIntent>>"))]
    pub scopes: BTreeMap<String, ScopeIntent>,
    /// By `PACKAGE:KIND/NAME`, the name that an item has here. They make the format 2.
    #[serde(deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<Renames>"))]
    pub renames: Renames,
    /// Whether the hand-made content of `.claude/` goes to the other targets too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub share_own: bool,
    /// What a teammate who lacks orchex is told to do, such as the command that installs it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub install_hint: Option<String>,
    #[serde(flatten)]
    #[cfg_attr(test, schemars(skip))]
    pub extra: json::Map,
    /// The file as it was loaded, to find lines in.
    #[serde(skip)]
    pub text: Arc<str>,
}

pub type Values = BTreeMap<String, Scalar>;
pub type Renames = BTreeMap<String, String>;

/// What one folder of a monorepo asks for.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ScopeIntent {
    /// NAME or SOURCE/NAME. Dependencies need not be listed.
    pub installed_packages: List<PackageId>,
    /// The values of variables in this folder. The project's hold for the others.
    #[serde(
        deserialize_with = "or_default",
        skip_serializing_if = "BTreeMap::is_empty"
    )]
    #[cfg_attr(test, schemars(with = "Option<Values>"))]
    pub vars: Values,
}

/// A source is either a `dir` or a `url`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(
    extend("oneOf" = crate::schemas::each_required(&["dir", "url"]))
))]
pub struct SourceSpec {
    /// A folder: relative to the project, below `~`, or absolute.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dir: Option<String>,
    /// A git repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Its branch, tag or commit. The lock holds the pin.
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// The catalog's folder in the repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Written by orchex: the marketplace that points here.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub via: Option<String>,
    /// Written by orchex: what that marketplace says of the plugin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plugin: Option<json::Map>,
    /// Whether the built-in catalog is left out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub replaces_builtin: bool,
}

impl Intent {
    /// The intent with the file's exact text; `None` in a project that is not set up.
    pub fn load(project: &Project, reader: &Reader) -> Result<Option<(Self, String)>> {
        let path = project.path(INTENT);
        let Some(text) = reader.editable(&path)? else {
            return Ok(None);
        };
        let text = text.require_utf8(path.display())?;
        json::check_format(&text.content, INTENT, NEWEST_FORMAT)?;
        let mut intent: Self = json::parse(&text.content, INTENT)?;
        intent.text = text.content.as_str().into();
        intent.normalize_scopes()?;

        // Read as an empty list, a typo in this one key would take every rule and guard away.
        if !intent.has_packages_key() && project.path(LOCK).exists() {
            bail!(intent.missing_packages_key());
        }
        if !intent.is_python_tools() {
            lenient::warn_unknown_keys(reader, &intent.extra, &KEYS, |key| intent.location(&[key]));
        }

        let exact = String::from_utf8(text.encode(&text.content))?;
        Ok(Some((intent, exact)))
    }

    /// The place of a value in the file as it was loaded.
    pub fn location(&self, path: &[&str]) -> Location {
        Location::line(INTENT, locate::in_json(&self.text, path))
    }

    fn has_packages_key(&self) -> bool {
        !self.installed_packages.is_empty() || self.text.contains(&format!("\"{PACKAGES_KEY}\""))
    }

    fn missing_packages_key(&self) -> Diagnostic {
        let at = match spelling::nearest(PACKAGES_KEY, self.extra.keys()) {
            Some(misspelt) => self.location(&[misspelt]),
            None => Location::line(INTENT, 1),
        };
        let message = format!("the key `{PACKAGES_KEY}` is missing or misspelt");
        Diagnostic::new(Code::Missing, message)
            .at(at)
            .help("restore it, or give it `[]` to remove every package")
    }

    fn is_python_tools(&self) -> bool {
        self.format.is_none() && PYTHON_KEYS.iter().any(|key| self.extra.contains_key(*key))
    }

    /// The text of this intent, as an edit of the text that was loaded. `uses_newest` says that
    /// the project's other files or its packages hold what 0.3.0 would ignore.
    pub fn save_over(&self, source: Option<&str>, uses_newest: bool) -> Result<String> {
        let original = Text::lossy(source.unwrap_or(NEW_FILE).as_bytes());
        let loaded: Self = json::parse(&original.content, INTENT)?;
        let mut before = loaded.to_map()?;
        let mut after = self.to_map()?;
        // The user's spelling of the scopes stays for as long as nothing else changes.
        let mut plain = loaded.clone();
        plain.normalize_scopes()?;
        if plain.to_map()? == after {
            before.clone_from(&after);
        }
        // Beside a lock, an intent without this key is refused.
        if !original.content.contains(&format!("\"{PACKAGES_KEY}\"")) {
            before.shift_remove(PACKAGES_KEY);
        }
        if uses_newest || self.needs_newest_format() {
            after.insert("format".into(), NEWEST_FORMAT.into());
        } else if source.is_none() || loaded.needs_newest_format() {
            after.insert("format".into(), FORMAT.into());
        }

        let mut edited = original.content.clone();
        for key in after.keys().chain(before.keys()) {
            if before.get(key) == after.get(key) {
                continue;
            }
            let value = after
                .get(key)
                .filter(|value| key == PACKAGES_KEY || !json::is_empty_collection(value));
            edited = edit::json::set_key(INTENT, &edited, &[key], value)?;
        }
        Ok(String::from_utf8(original.encode(&edited))?)
    }

    fn needs_newest_format(&self) -> bool {
        let follows_range = |spec: &SourceSpec| {
            let reference = spec.reference.as_deref();
            reference.is_some_and(|name| name.starts_with(['^', '~']))
        };
        !self.disabled_hooks.is_empty()
            || !self.vars.is_empty()
            || !self.scopes.is_empty()
            || !self.renames.is_empty()
            || self.share_own
            || self.install_hint.is_some()
            || self
                .targets
                .iter()
                .any(|it| !FIRST_TARGETS.contains(&it.name()))
            || self.sources.values().any(follows_range)
    }

    fn to_map(&self) -> Result<json::Map> {
        Ok(serde_json::from_value(serde_json::to_value(self)?)?)
    }

    /// The targets; Claude Code alone unless others are named.
    pub fn clients(&self) -> Vec<ClientId> {
        let named: BTreeSet<ClientId> = self.targets.iter().copied().collect();
        if named.is_empty() {
            vec![ClientId::CLAUDE]
        } else {
            named.into_iter().collect()
        }
    }

    /// The folders of the scopes, each before those that lie in it.
    pub fn folders(&self) -> Vec<RelPath> {
        let names = self.scopes.keys();
        names.filter_map(|name| RelPath::new(name).ok()).collect()
    }

    /// What the root, or the scope in `folder`, lists.
    pub fn listed_in(&self, folder: Option<&RelPath>) -> &[PackageId] {
        match folder.map(|folder| self.scopes.get(&**folder)) {
            None => &self.installed_packages,
            Some(Some(scope)) => &scope.installed_packages,
            Some(None) => &[],
        }
    }

    /// What the root and the scopes list, each id once.
    pub fn all_listed(&self) -> Vec<PackageId> {
        let mut all = self.installed_packages.0.clone();
        let mut seen: BTreeSet<&PackageId> = self.installed_packages.iter().collect();
        for scope in self.scopes.values() {
            for id in scope.installed_packages.iter() {
                if seen.insert(id) {
                    all.push(id.clone());
                }
            }
        }
        all
    }

    /// The root's list of packages, and that of each scope.
    pub fn lists_mut(&mut self) -> impl Iterator<Item = &mut Vec<PackageId>> {
        let scopes = self.scopes.values_mut();
        std::iter::once(&mut self.installed_packages.0)
            .chain(scopes.map(|scope| &mut scope.installed_packages.0))
    }

    pub fn is_disabled(&self, package: &str) -> bool {
        self.disabled.iter().any(|id| id.name == package)
    }

    /// Whether `PACKAGE/HOOK` is off, by itself or with its package.
    pub fn is_hook_disabled(&self, id: &str) -> bool {
        self.is_disabled(package_of_hook(id)) || self.disabled_hooks.iter().any(|off| off == id)
    }

    /// Forgets which single hooks of these packages are off.
    pub fn forget_hooks_of(&mut self, packages: &[String]) {
        let stays = |id: &String| !packages.iter().any(|name| name == package_of_hook(id));
        self.disabled_hooks.0.retain(stays);
    }
}

/// The first part of `PACKAGE/HOOK`. The hook's name may hold more slashes.
pub fn package_of_hook(id: &str) -> &str {
    id.split_once('/').map_or(id, |(package, _)| package)
}
