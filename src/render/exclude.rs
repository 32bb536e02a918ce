//! The intent's `exclude`: outputs that a project does without.

use anyhow::{Context, Result};
use globset::GlobMatcher;

use crate::base::diagnostic::{At, Location};
use crate::base::path;
use crate::model::slot::Slot;
use crate::project::INTENT;

#[derive(Default)]
pub struct Excludes(Vec<Exclude>);

/// A path, a folder, a glob or `FILE#ENTRY`; for any package or, after `PACKAGE:`, for one.
struct Exclude {
    package: Option<String>,
    pattern: String,
    /// `None` for an entry, which is compared as it is written.
    glob: Option<GlobMatcher>,
}

impl Excludes {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let mut excludes = Vec::new();
        for given in patterns {
            let exclude =
                Exclude::parse(given).with_context(|| format!("cannot exclude `{given}`"));
            excludes.push(exclude.at(|| Location::file(INTENT))?);
        }
        Ok(Self(excludes))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn covers(&self, slot: &Slot, package: Option<&str>) -> bool {
        self.0.iter().any(|exclude| exclude.covers(slot, package))
    }
}

impl Exclude {
    fn parse(given: &str) -> Result<Self> {
        let (package, pattern) = match given.split_once(':') {
            Some((package, rest)) if !package.contains(['/', '#']) => (Some(package.into()), rest),
            _ => (None, given),
        };
        let glob = if pattern.contains("#/") {
            None
        } else {
            Some(path::glob(&pattern.replace('\\', "/"))?)
        };
        Ok(Self {
            package,
            pattern: pattern.into(),
            glob,
        })
    }

    fn covers(&self, slot: &Slot, package: Option<&str>) -> bool {
        if self.package.is_some() && self.package.as_deref() != package {
            return false;
        }
        if self.pattern == slot.to_string() {
            return true;
        }
        let Some(glob) = &self.glob else { return false };
        slot.path.ancestors().any(|path| {
            glob.is_match(path)
                || path
                    .strip_prefix(".claude/")
                    .is_some_and(|short| glob.is_match(short))
        })
    }
}
