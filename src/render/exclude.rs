//! The intent's `exclude`: outputs that a project does without.

use anyhow::{Context, Result};
use globset::GlobMatcher;

use crate::base::path;
use crate::model::slot::Slot;
use crate::project::INTENT;

/// Each is a path, a folder, a glob or `FILE#ENTRY`, for any package or, after `PACKAGE:`, for one.
#[derive(Default)]
pub struct Excludes(Vec<(Option<String>, String, Option<GlobMatcher>)>);

impl Excludes {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let parsed = patterns.iter().map(|given| {
            let scoped = given
                .split_once(':')
                .filter(|(package, _)| !package.contains(['/', '#']));
            let (package, pattern) = scoped.map_or((None, &**given), |(package, rest)| {
                (Some(package.into()), rest)
            });
            let glob = Some(pattern)
                .filter(|pattern| !pattern.contains("#/"))
                .map(|pattern| path::glob(&pattern.replace('\\', "/")));
            Ok((
                package,
                pattern.into(),
                glob.transpose()
                    .with_context(|| format!("{INTENT}: cannot exclude `{given}`"))?,
            ))
        });
        parsed.collect::<Result<_>>().map(Self)
    }

    pub fn covers(&self, slot: &Slot, package: Option<&str>) -> bool {
        let mut applying = self
            .0
            .iter()
            .filter(|(only, ..)| only.as_deref().is_none_or(|only| Some(only) == package));
        applying.any(|(_, pattern, glob)| {
            let names = slot
                .path
                .ancestors()
                .flat_map(|path| [path, path.strip_prefix(".claude/").unwrap_or(path)]);
            *pattern == slot.to_string()
                || glob
                    .as_ref()
                    .is_some_and(|glob| names.into_iter().any(|name| glob.is_match(name)))
        })
    }
}
