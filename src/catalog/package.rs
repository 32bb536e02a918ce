//! One package: its manifest, and where its files lie.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use serde_json::Value;

use super::manifest::{self, Listing, Manifest};
use super::plugin::one_skill;
use crate::base::diagnostic::{At, Code, Diagnostic, Location};
use crate::base::disk::Reader;
use crate::base::folders;
use crate::base::lenient::warn_unknown_keys;
use crate::base::path::{self, RelPath};
use crate::base::{json, locate};
use crate::clients::claude::PERMISSION_KEYS;
use crate::model::ids::PackageId;
use crate::model::item::Kind;
use crate::project::intent::SourceSpec;
use crate::source::Source;
use crate::source::marketplace::Shape;

pub struct Package {
    pub name: String,
    pub source: Arc<Source>,
    pub manifest: Manifest,
    /// In the source's tree; empty for its root.
    pub folder: String,
    pub plugin: Option<Plugin>,
    pub(super) listing: OnceLock<Listing>,
    pub(super) manifest_path: String,
    pub(super) manifest_text: String,
}

/// What else is known of a package that was read from a Claude Code plugin.
#[derive(Default)]
pub struct Plugin {
    /// Its parts that orchex has no way to deliver.
    pub uncarried: Vec<String>,
    /// Where it lives, if that is not in its marketplace.
    pub remote: Option<SourceSpec>,
    /// Why it cannot be installed.
    pub obstacle: Option<Diagnostic>,
    pub shape: Shape,
    /// What may stand before the colon in `PLUGIN:NAME`, besides the package's name.
    pub prefix: Option<String>,
    /// For one skill, the names of all items of its plugin.
    pub siblings: Arc<BTreeSet<String>>,
    /// The plugins that it asks for. Those that are on offer are also the manifest's `depends`.
    pub dependencies: Vec<String>,
    /// By folder, the skills that do not go by their folder's name.
    pub skill_names: BTreeMap<String, String>,
    /// Workflows, output styles, and the files beside agents and commands.
    pub extras: Vec<Extra>,
    pub lsp_servers: json::Map,
}

pub struct Extra {
    /// In the source's tree.
    pub from: RelPath,
    /// Below `.claude/`.
    pub to: RelPath,
}

impl Package {
    pub(super) fn empty(source: &Arc<Source>, name: &str) -> Self {
        Self {
            name: name.into(),
            source: source.clone(),
            manifest: Manifest::default(),
            folder: String::new(),
            plugin: None,
            listing: Listing::default().into(),
            manifest_path: String::new(),
            manifest_text: String::new(),
        }
    }

    /// `None` where the source has no manifest under this name.
    pub fn load(source: &Arc<Source>, name: &str, reader: &Reader) -> Result<Option<Self>> {
        let folder = format!("packages/{name}");
        let path = RelPath::new(&format!("{folder}/manifest.json"))?;
        let Some(manifest_text) = source.tree.text(&path, reader)? else {
            return Ok(None);
        };
        let manifest_path = source.tree.show(&path);
        let mut package = Self {
            manifest: json::parse(&manifest_text, &manifest_path)?,
            folder,
            listing: OnceLock::new(),
            manifest_path,
            manifest_text,
            ..Self::empty(source, name)
        };

        package.warn_of_unknown_keys(reader);
        package.manifest.depend_on_guardrails();
        let permissions = &mut package.manifest.permissions;
        permissions.retain(|key, _| PERMISSION_KEYS.contains(&key.as_str()));

        let stated = &package.manifest.name;
        path::check_name(stated).at(|| package.location(&["name"]))?;
        if stated != name {
            let message = format!("`{stated}` goes by its folder's name, `{name}`");
            reader.warn(
                Diagnostic::new(Code::Ignored, message)
                    .at(package.location(&["name"]))
                    .help("make them agree"),
            );
        }
        Ok(Some(package))
    }

    /// Fails if the manifest's lists are not lists of names. Unless this is called, such lists
    /// count as empty.
    pub(super) fn read_listing(&mut self) -> Result<()> {
        let listing: Listing = json::parse_flat(&self.manifest_text, &self.manifest_path)?;
        self.listing = listing.into();
        Ok(())
    }

    /// Its skills, rules, agents and commands, as the manifest names them.
    pub fn listing(&self) -> &Listing {
        self.listing
            .get_or_init(|| serde_json::from_str(&self.manifest_text).unwrap_or_default())
    }

    fn warn_of_unknown_keys(&self, reader: &Reader) {
        let manifest = &self.manifest;
        warn_unknown_keys(reader, &manifest.extra, &manifest::KEYS, |key| {
            self.location(&[key])
        });
        warn_unknown_keys(reader, &manifest.permissions, &PERMISSION_KEYS, |key| {
            self.location(&["permissions", key])
        });
        for (event, hooks) in &manifest.hooks {
            for (index, hook) in hooks.iter().enumerate() {
                warn_unknown_keys(reader, &hook.extra, &manifest::HOOK_KEYS, |key| {
                    // One hook may stand in place of a list. The path without an index then leads
                    // further, and so to the later line.
                    let listed = self.location(&["hooks", event, &index.to_string(), key]);
                    listed.max(self.location(&["hooks", event, key]))
                });
            }
        }
    }

    pub fn id(&self) -> PackageId {
        PackageId::from_source(&self.source.name, &self.name)
    }

    /// Its own name and, for a plugin, those of its skills.
    pub fn installable_names(&self) -> Vec<String> {
        let mut names = vec![self.name.clone()];
        if self.plugin.is_some() {
            names.extend(one_skill::skills_of(self).into_iter().map(|(name, _)| name));
        }
        names
    }

    /// Where its scripts keep data for this user, across projects and updates. It may not exist yet.
    pub fn data_folder(&self) -> Option<PathBuf> {
        let is_odd = |c: char| !c.is_alphanumeric() && !"-_".contains(c);
        let [source, name] = [&self.source.name, &self.name].map(|name| name.replace(is_odd, "-"));
        Some(folders::data()?.join("orchex/data").join(source).join(name))
    }

    /// The place of a value in the manifest.
    pub fn location(&self, path: &[&str]) -> Location {
        let line = locate::in_json(&self.manifest_text, path);
        Location::line(&self.manifest_path, line)
    }

    /// The place of the first value in the manifest that is exactly this text.
    fn location_of_value(&self, text: &str) -> Location {
        let manifest = serde_json::from_str(&self.manifest_text).unwrap_or_default();
        let path = path_to(&manifest, text).unwrap_or_default();
        let line = locate::in_json(&self.manifest_text, &path);
        Location::line(&self.manifest_path, line)
    }

    /// A path that the manifest gives, as a path in the source's tree.
    pub fn path(&self, given: &str) -> Result<RelPath> {
        let inner = RelPath::new(given).at(|| self.location_of_value(given))?;
        if self.folder.is_empty() {
            Ok(inner)
        } else {
            RelPath::try_from([&self.folder, "/", &inner].concat())
        }
    }

    /// The name of the item that a file of a plugin defines.
    pub fn name_of(&self, kind: Kind, file: &RelPath) -> String {
        let inner = file.inside(&self.folder).unwrap_or(file);
        if kind == Kind::Skill {
            let folder = file.ancestors().nth(1).unwrap_or_default();
            return match self.skill_name_for(folder) {
                Some(name) => name.into(),
                None if folder == self.folder => self.name.clone(),
                None => folder.rsplit('/').next().unwrap_or(folder).into(),
            };
        }
        // Agents and commands keep their subfolders.
        match inner.strip_prefix(&format!("{}/", kind.folder())) {
            Some(rest) => rest.strip_suffix(".md").unwrap_or(rest).into(),
            None => match file.stem().rsplit_once('.') {
                Some((name, "agent" | "chatmode" | "prompt" | "instructions")) => name.into(),
                _ => file.stem().into(),
            },
        }
    }

    /// The name of a plugin's skill in this folder, if that is not the folder's own.
    pub fn skill_name_for(&self, folder: &str) -> Option<&str> {
        let names = &self.plugin.as_ref()?.skill_names;
        names.get(folder).map(String::as_str)
    }

    /// Like `path`, for a file in one of the package's folders. The manifest may leave that out.
    pub fn path_in(&self, folder: &str, given: &str) -> Result<RelPath> {
        let inner = RelPath::new(given).at(|| self.location_of_value(given))?;
        let file = inner.inside(folder).unwrap_or(&inner);
        self.path(&format!("{folder}/{file}"))
    }
}

/// The keys and indices that lead to the first string that equals `text`.
fn path_to(value: &Value, text: &str) -> Option<Vec<String>> {
    let via = |step: String, child| Some([vec![step], path_to(child, text)?].concat());
    match value {
        Value::String(found) if found == text => Some(Vec::new()),
        Value::Object(map) => map.iter().find_map(|(key, child)| via(key.clone(), child)),
        Value::Array(list) => {
            let mut items = list.iter().enumerate();
            items.find_map(|(index, child)| via(index.to_string(), child))
        }
        _ => None,
    }
}
