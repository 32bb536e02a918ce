//! Named sets of packages, from `presets.json`.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Catalog;
use crate::base::json;
use crate::base::lenient::{List, or_default};
use crate::base::path::RelPath;
use crate::model::ids::PackageId;

const EVERYTHING: &str = "__all__";

#[derive(Deserialize, Serialize)]
pub struct Preset {
    #[serde(default, deserialize_with = "or_default")]
    pub description: String,
    pub packages: List<PackageId>,
}

/// `all` always exists, and means the main catalog: an added marketplace is not installed wholesale.
pub fn load(catalog: &Catalog) -> Result<BTreeMap<String, Preset>> {
    let mut presets = BTreeMap::new();
    for (rank, source) in catalog.sources.iter().enumerate() {
        let mut own: BTreeMap<String, Preset> = BTreeMap::new();
        for path in ["packages/presets.json", "presets.json"].map(RelPath::known) {
            if let Some(text) = source.tree.text(&path, &catalog.reader)? {
                own.append(&mut json::parse(&text, source.tree.show(&path))?);
            }
        }
        if rank == 0 {
            let all = Preset {
                description: "Every package".into(),
                packages: List(vec![EVERYTHING.into()]),
            };
            own.entry("all".into()).or_insert(all);
        }
        for (name, mut preset) in own {
            let offered = catalog.offered_by(source)?;
            if *preset.packages == [EVERYTHING.into()] {
                preset.packages = List(
                    offered
                        .iter()
                        .map(|package| PackageId::named(&package.name))
                        .collect(),
                );
            }
            for id in preset
                .packages
                .0
                .iter_mut()
                .filter(|_| catalog.sources.len() > 1)
            {
                if catalog.find(id, None).is_err()
                    && offered
                        .iter()
                        .any(|package| PackageId::named(&package.name) == *id)
                {
                    *id = PackageId::from_source(&source.name, &id.name);
                }
            }
            let name = if presets.contains_key(&name) {
                format!("{}/{name}", source.name)
            } else {
                name
            };
            presets.insert(name, preset);
        }
    }
    Ok(presets)
}
