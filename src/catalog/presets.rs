//! Named sets of packages, from `presets.json`.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Catalog;
use super::package::Package;
use crate::base::json;
use crate::base::lenient::{List, or_default};
use crate::base::path::RelPath;
use crate::model::ids::PackageId;
use crate::source::Source;

const EVERYTHING: &str = "__all__";

#[derive(Deserialize, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Preset {
    /// One line, shown by `orchex setup`.
    #[serde(default, deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub description: String,
    /// The packages, or `__all__` for every one of this catalog.
    pub packages: List<PackageId>,
}

/// The presets of the project's own sources. Where a name is taken, a later one is `SOURCE/NAME`.
pub fn load(catalog: &Catalog) -> Result<BTreeMap<String, Preset>> {
    let mut presets = BTreeMap::new();
    let listed = catalog.sources.iter().filter(|it| !it.is_brought());
    for (rank, source) in listed.enumerate() {
        let mut own = read(source, catalog)?;
        // `all` means the main catalog, so that an added marketplace is not installed wholesale.
        if rank == 0 {
            own.entry("all".into()).or_insert(Preset {
                description: "Every package".into(),
                packages: List(vec![EVERYTHING.into()]),
            });
        }
        if own.is_empty() {
            continue;
        }

        let offered = catalog.offered_by(source)?;
        for (mut name, mut preset) in own {
            preset.spell_out(&offered, catalog);
            if presets.contains_key(&name) {
                name = format!("{}/{name}", source.name);
            }
            presets.insert(name, preset);
        }
    }
    Ok(presets)
}

fn read(source: &Source, catalog: &Catalog) -> Result<BTreeMap<String, Preset>> {
    let mut presets = BTreeMap::new();
    for path in ["packages/presets.json", "presets.json"].map(RelPath::known) {
        if let Some(text) = source.tree.text(&path, &catalog.reader)? {
            presets.append(&mut json::parse(&text, source.tree.show(&path))?);
        }
    }
    Ok(presets)
}

impl Preset {
    /// Expands `__all__`, and adds the preset's own source to each name that is ambiguous.
    fn spell_out(&mut self, offered: &[Package], catalog: &Catalog) {
        let name_of = |package: &Package| PackageId::named(&package.name);
        if *self.packages == [EVERYTHING.into()] {
            self.packages = List(offered.iter().map(name_of).collect());
        }
        if catalog.sources.len() == 1 {
            return;
        }
        let by_id: BTreeMap<PackageId, &Package> =
            offered.iter().map(|it| (name_of(it), it)).collect();
        for id in &mut self.packages.0 {
            if let Some(own) = by_id.get(id)
                && catalog.find(id, None).is_err()
            {
                *id = own.id();
            }
        }
    }
}
