//! Forwarders to `source::marketplace`.
#![allow(deprecated)]

use crate::base::disk::Reader;
use crate::source::Source;
use crate::source::marketplace::PluginHome;

#[deprecated = "use `source::marketplace::PluginHome`"]
pub type Place = PluginHome;

pub struct Entry {
    pub name: String,
    pub place: Place,
    pub is_part: bool,
}

#[deprecated = "use `Source::plugins`; `place` is `home` there"]
pub fn entries(source: &Source, reader: &Reader) -> anyhow::Result<Vec<Entry>> {
    let entries = source.plugins(reader)?.iter().map(|entry| Entry {
        name: entry.name.clone(),
        place: entry.home.clone(),
        is_part: entry.is_part,
    });
    Ok(entries.collect())
}
