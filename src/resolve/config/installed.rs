//! A package's config files as they are written into a project.

use anyhow::Result;
use serde_json::Value;

use super::{Config, Layer, is_data, is_json, parse};
use crate::base::decode::Text;
use crate::base::disk::{Blob, Reader};
use crate::base::path::RelPath;
use crate::base::{json, yaml};
use crate::catalog::package::Package;

/// One config file, with the two committed layers merged.
pub struct Installed {
    pub path: RelPath,
    pub from: String,
    pub blob: Blob,
}

impl Config {
    /// A file that the project does not override is copied as it is.
    pub fn installed(&self, package: &Package, reader: &Reader) -> Result<Vec<Installed>> {
        let tree = &package.source.tree;
        let mut installed = Vec::new();
        for (index, file) in self.files.iter().enumerate() {
            let from = tree.show(&file.source);
            let mut blob = tree.blob(&file.source, reader)?;
            let overrides = self.overrides_for(index);
            if !overrides.is_empty() {
                blob = overridden(&blob, overrides, &from)?;
            }
            installed.push(Installed {
                path: file.installed.clone(),
                from,
                blob,
            });
        }
        Ok(installed)
    }

    /// The project's overrides that belong in the file with this index.
    fn overrides_for(&self, index: usize) -> json::Map {
        let project = self.layers.iter().find(|it| it.layer == Layer::Project);
        let Some(Value::Object(all)) = project.map(|file| &file.value) else {
            return json::Map::new();
        };
        all.iter()
            .filter(|(key, _)| self.file_for(key) == Some(index))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    }

    /// An override goes to the file that has its top-level key, or else to the first.
    fn file_for(&self, key: &String) -> Option<usize> {
        let files = || self.files.iter();
        files()
            .position(|file| file.top_level_keys.contains(key))
            .or_else(|| files().position(|file| is_data(&file.installed)))
    }
}

fn overridden(blob: &Blob, overrides: json::Map, file: &str) -> Result<Blob> {
    let text = Text::decode(&blob.bytes, file)?.into_lf();
    let mut value = parse(&text, file)?.into();
    json::merge(&mut value, &overrides.into());

    let merged = if is_json(file) {
        format!("{value:#}\n")
    } else {
        yaml::to_string(&value)?
    };
    Ok(merged.into())
}
