//! The intent's `exclude`: outputs that a project does without.

mod item_path;
mod items;

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use globset::GlobMatcher;

use super::Desired;
use crate::base::diagnostic::{At, Code, Diagnostic, Location};
use crate::base::{locate, path, spelling};
use crate::model::slot::Slot;
use crate::project::INTENT;
use crate::resolve::Resolved;
pub use item_path::ItemPath;
pub use items::{address, without};

#[derive(Default)]
pub struct Excludes {
    all: Vec<Exclude>,
    /// The files of an excluded skill that the user has edited: they stay together.
    handed_over: BTreeSet<Slot>,
}

/// A path, a folder, a glob or `FILE#ENTRY`; for any package or, after `PACKAGE:`, for one.
struct Exclude {
    given: String,
    has_matched: AtomicBool,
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
        Ok(Self {
            all: excludes,
            ..Self::default()
        })
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn hands_over(&self, slot: &Slot) -> bool {
        self.handed_over.contains(slot)
    }

    pub fn covers(&self, slot: &Slot, package: Option<&str>) -> bool {
        let mut is_covered = false;
        for exclude in self.all.iter().filter(|it| it.covers(slot, package)) {
            exclude.note_match();
            is_covered = true;
        }
        is_covered
    }
}

/// Once all is rendered, reports each exclude that nothing has met, as after a rename upstream.
pub fn warn_of_unmatched(desired: &Desired, resolved: &Resolved) {
    for exclude in &desired.excludes.all {
        if exclude.has_matched.load(Ordering::Relaxed) {
            continue;
        }
        let mut names = BTreeSet::new();
        for slot in desired.outputs.keys() {
            names.insert(slot.to_string());
            for path in slot.path.ancestors() {
                names.insert(path.into());
                names.extend(path.strip_prefix(".claude/").map(String::from));
            }
        }
        let help = match spelling::nearest(&exclude.pattern, &names) {
            Some(near) if *near == exclude.pattern => "correct the package before the colon".into(),
            Some(near) => format!("did you mean `{near}`?"),
            None => "correct it, or remove it".into(),
        };
        let message = format!("the exclude `{}` matches nothing", exclude.given);
        let line = locate::in_json(&resolved.intent.text, &["exclude", &exclude.given]);
        let warning = Diagnostic::new(Code::Ignored, message).help(help);
        resolved
            .reader
            .warn(warning.at(Location::line(INTENT, line)));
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
            given: given.into(),
            has_matched: AtomicBool::new(false),
            package,
            pattern: pattern.into(),
            glob,
        })
    }

    fn is_for(&self, package: Option<&str>) -> bool {
        self.package.is_none() || self.package.as_deref() == package
    }

    fn note_match(&self) {
        self.has_matched.store(true, Ordering::Relaxed);
    }

    fn covers(&self, slot: &Slot, package: Option<&str>) -> bool {
        if !self.is_for(package) {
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
