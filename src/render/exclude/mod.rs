//! The intent's `exclude`: outputs that a project does without.

mod item_path;
mod items;

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use globset::{Glob, GlobSet};

use super::Desired;
use crate::base::diagnostic::{At, Code, Diagnostic, Location};
use crate::base::{path, spelling};
use crate::model::slot::Slot;
use crate::project::INTENT;
use crate::resolve::Resolved;
pub use item_path::ItemPath;
pub use items::{address, without};

#[derive(Default)]
pub struct Excludes {
    all: Vec<Exclude>,
    /// The patterns that are paths, and the index in `all` of each.
    globs: GlobSet,
    of_globs: Vec<usize>,
    /// Indexes in `all`: by the pattern as it is written, and by the name of the item that it names.
    by_pattern: HashMap<String, Vec<usize>>,
    by_item: HashMap<String, Vec<usize>>,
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
    glob: Option<Glob>,
}

impl Excludes {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let mut excludes = Self::default();
        for (index, given) in patterns.iter().enumerate() {
            let exclude =
                Exclude::parse(given).with_context(|| format!("cannot exclude `{given}`"));
            let exclude = exclude.at(|| Location::file(INTENT))?;
            if exclude.glob.is_some() {
                excludes.of_globs.push(index);
            }
            let alike = excludes.by_pattern.entry(exclude.pattern.clone());
            alike.or_default().push(index);
            if let Some(named) = ItemPath::of(&exclude.pattern) {
                let alike = excludes.by_item.entry(named.top_name().into());
                alike.or_default().push(index);
            }
            excludes.all.push(exclude);
        }
        let globs = excludes.all.iter().filter_map(|it| it.glob.as_ref());
        excludes.globs = GlobSet::new(globs).at(|| Location::file(INTENT))?;
        Ok(excludes)
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn hands_over(&self, slot: &Slot) -> bool {
        self.handed_over.contains(slot)
    }

    pub fn covers(&self, slot: &Slot, package: Option<&str>) -> bool {
        let covering = self.covering(slot, package);
        for index in &covering {
            self.all[*index].note_match();
        }
        !covering.is_empty()
    }

    /// The indexes of those that name the slot, or a folder above it.
    fn covering(&self, slot: &Slot, package: Option<&str>) -> BTreeSet<usize> {
        let mut found = BTreeSet::new();
        if self.is_empty() {
            return found;
        }
        found.extend(self.by_pattern.get(&slot.to_string()).into_iter().flatten());
        for path in slot.path.ancestors() {
            for spelling in [path].into_iter().chain(path.strip_prefix(".claude/")) {
                let matches = self.globs.matches(spelling).into_iter();
                found.extend(matches.map(|glob| self.of_globs[glob]));
            }
        }
        found.retain(|index| self.all[*index].is_for(package));
        found
    }
}

/// The package before the colon, if an exclude names one, and the pattern.
pub fn split_package(given: &str) -> (Option<&str>, &str) {
    match given.split_once(':') {
        Some((package, rest)) if !package.contains(['/', '#']) => (Some(package), rest),
        _ => (None, given),
    }
}

/// Once all is rendered, reports each exclude that nothing has met, as after a rename upstream.
pub fn warn_of_unmatched(desired: &Desired, resolved: &Resolved) {
    for exclude in &desired.excludes.all {
        if exclude.has_matched.load(Ordering::Relaxed) {
            continue;
        }
        let message = format!("the exclude `{}` matches nothing", exclude.given);
        let intent = &resolved.intent;
        // One that the command line has just added is on no line yet.
        let at = if intent.text.contains(&exclude.given) {
            intent.location(&["exclude", &exclude.given])
        } else {
            Location::file(INTENT)
        };
        let warning = Diagnostic::new(Code::Ignored, message).help(exclude.correction(desired));
        resolved.reader.warn(warning.at(at));
    }
}

impl Exclude {
    fn parse(given: &str) -> Result<Self> {
        let (package, pattern) = split_package(given);
        let glob = if pattern.contains("#/") {
            None
        } else {
            Some(path::parse_glob(&pattern.replace('\\', "/"))?)
        };
        Ok(Self {
            given: given.into(),
            has_matched: AtomicBool::new(false),
            package: package.map(String::from),
            pattern: pattern.into(),
            glob,
        })
    }

    /// What may have been meant by one that matches nothing.
    fn correction(&self, desired: &Desired) -> String {
        let pattern = &self.pattern;
        let mut outputs = desired.outputs.values();
        let for_any = Excludes::new(std::slice::from_ref(pattern)).unwrap_or_default();
        if let Some(output) = outputs.find(|it| for_any.covers(&it.slot, None)) {
            return match &output.origin.package {
                Some(owner) => format!("that is a part of `{owner}`, so write `{owner}:{pattern}`"),
                None => format!("that is a part of no package, so write `{pattern}`"),
            };
        }

        let mut names = BTreeSet::new();
        for slot in desired.outputs.keys() {
            names.insert(slot.to_string());
            for path in slot.path.ancestors() {
                names.insert(path.into());
                names.extend(path.strip_prefix(".claude/").map(String::from));
            }
        }
        match spelling::nearest(pattern, &names) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "correct it, or remove it".into(),
        }
    }

    fn is_for(&self, package: Option<&str>) -> bool {
        self.package.is_none() || self.package.as_deref() == package
    }

    fn note_match(&self) {
        self.has_matched.store(true, Ordering::Relaxed);
    }
}
