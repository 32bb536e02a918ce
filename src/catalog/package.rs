//! One package: its manifest, and where its files lie.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::manifest::{self, Manifest};
use crate::base::diagnostic::Location;
use crate::base::disk::Reader;
use crate::base::locate;
use crate::base::path::{self, RelPath};
use crate::base::{json, lenient, text};
use crate::model::ids::PackageId;
use crate::project::intent::SourceSpec;
use crate::source::Source;

const PERMISSION_KEYS: &str =
    "allow ask deny additionalDirectories defaultMode disableBypassPermissionsMode disableAutoMode";

pub struct Package {
    pub name: String,
    pub source: Arc<Source>,
    pub manifest: Manifest,
    /// In the source's tree; empty for its root.
    pub folder: String,
    pub plugin: Option<Plugin>,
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
    pub obstacle: Option<String>,
}

impl Package {
    pub(super) fn unread(source: &Arc<Source>, name: &str) -> Self {
        let (folder, manifest_path, manifest_text) = Default::default();
        Self {
            name: name.into(),
            source: source.clone(),
            manifest: Manifest::default(),
            folder,
            plugin: None,
            manifest_path,
            manifest_text,
        }
    }

    pub fn load(source: &Arc<Source>, name: &str, reader: &Reader) -> Result<Option<Self>> {
        let folder = format!("packages/{name}");
        let path = RelPath::new(&format!("{folder}/manifest.json"))?;
        let Some(manifest_text) = source.tree.text(&path, reader)? else {
            return Ok(None);
        };
        let manifest_path = source.tree.show(&path);
        let mut manifest: Manifest = json::parse(&manifest_text, &manifest_path)?;
        lenient::warn_unknown(
            reader,
            &manifest.extra,
            manifest::KEYS,
            &manifest_path,
            &manifest_text,
        );
        lenient::warn_unknown(
            reader,
            &manifest.permissions,
            PERMISSION_KEYS,
            &manifest_path,
            &manifest_text,
        );
        manifest
            .permissions
            .retain(|key, _| PERMISSION_KEYS.split(' ').any(|known| known == key));
        for hook in manifest.hooks.values().flat_map(|hooks| hooks.iter()) {
            lenient::warn_unknown(
                reader,
                &hook.extra,
                "file builtin command matcher timeout",
                &manifest_path,
                &manifest_text,
            );
        }
        let package = Self {
            manifest,
            folder,
            manifest_path,
            manifest_text,
            ..Self::unread(source, name)
        };
        let stated = &package.manifest.name;
        path::check_name(stated).with_context(|| package.locate("name"))?;
        if stated != name {
            reader.warn(format!(
                "{}: `{stated}` goes by its folder's name, `{name}`; make them agree",
                package.locate("name")
            ));
        }
        Ok(Some(package))
    }

    pub fn id(&self) -> PackageId {
        PackageId::from_source(&self.source.name, &self.name)
    }

    /// The place of a value in the manifest.
    pub fn location(&self, path: &[&str]) -> Location {
        Location::line(
            &self.manifest_path,
            locate::in_json(&self.manifest_text, path),
        )
    }

    /// `FILE:LINE` of a text in the manifest.
    #[deprecated = "use `location`"]
    pub fn locate(&self, needle: &str) -> String {
        format!(
            "{}:{}",
            self.manifest_path,
            text::line_of(&self.manifest_text, needle)
        )
    }

    /// A path that the manifest gives, as a path in the source's tree.
    pub fn path(&self, given: &str) -> Result<RelPath> {
        let inner = RelPath::new(given).with_context(|| self.locate(given))?;
        if self.folder.is_empty() {
            Ok(inner)
        } else {
            RelPath::new(&self.folder)?.join(&inner)
        }
    }

    /// The same for a file in one of the package's own folders, which the manifest may or may not spell out.
    pub fn path_in(&self, folder: &str, given: &str) -> Result<RelPath> {
        let inner = RelPath::new(given).with_context(|| self.locate(given))?;
        self.path(&format!(
            "{folder}/{}",
            inner.inside(folder).unwrap_or(&inner)
        ))
    }
}
