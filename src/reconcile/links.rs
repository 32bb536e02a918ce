//! Finds where the user's symlinks lead: into a source, or from one output to another.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::observe::{Actual, Seen};
use super::plan::Bar;
use super::planner::Request;
use super::recorded::Recorded;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path::{self, RelPath};
use crate::base::{json, parallel};
use crate::model::output::{Content, Output};
use crate::model::slot::Slot;
use crate::project::intent::Intent;
use crate::project::{FACETS, INTENT, Project, lock};
use crate::render::Desired;
use crate::source;

/// Where catalogs and plugins keep their content.
const CONTENT: [&str; 7] = [
    "packages", "facets", "skills", "rules", "agents", "commands", "hooks",
];

/// Notes the real path of each slot, and what must not be changed through it.
pub fn follow(
    actual: &mut Actual,
    project: &Project,
    request: &Request,
    recorded: &Recorded,
) -> Result<()> {
    let names: Vec<&RelPath> = actual.slots.keys().map(|slot| &slot.path).collect();
    let folders = RealFolders::around(&names, project);
    let real = parallel::map(&names, parallel::FILES, |&name| {
        (name.clone(), folders.file(name))
    });
    actual.real = real.into_iter().collect();
    let wanted = wanted_files(request.desired, &actual.real)?;
    let sources = Sources::of(project, request, recorded);

    for (slot, seen) in &mut actual.slots {
        let real = &actual.real[&slot.path];
        let source = sources.holding(slot, real);
        if request.desired.outputs.contains_key(slot) {
            if let Some(source) = source {
                let bar = Bar::InSource(source.into());
                actual.barred.entry(slot.path.clone()).or_insert(bar);
            }
            continue;
        }
        let is_wanted = wanted.get(real.as_path()).is_some_and(|other| {
            let same_entry = Slot {
                path: other.slot.path.clone(),
                place: slot.place.clone(),
            };
            let is_whole = slot.place.is_none() || other.slot.place.is_none();
            other.slot.path != slot.path
                && (is_whole || request.desired.outputs.contains_key(&same_entry))
        });
        if source.is_some() || is_wanted || folders.has_inner_link(slot, real) {
            *seen = Seen::Linked;
        }
    }
    Ok(())
}

/// An output for each real file. Only equal whole files may have two names, as linked skills do.
fn wanted_files<'a>(
    desired: &'a Desired,
    real: &'a BTreeMap<RelPath, PathBuf>,
) -> Result<HashMap<&'a Path, &'a Output>> {
    let mut wanted: HashMap<&Path, &Output> = HashMap::new();
    for output in desired.outputs.values() {
        // A seed is written only where there is nothing.
        if matches!(output.content, Content::Seed(_)) {
            continue;
        }
        let path = &output.slot.path;
        let first = *wanted.entry(&real[path]).or_insert(output);
        if first.slot.path != *path
            && (output.slot.place.is_some() || first.content != output.content)
        {
            let message = format!(
                "{} and {path} are one file through a link, and need different content",
                first.slot.path
            );
            let help = format!("remove the link, or add \"{path}\" to `exclude` in {INTENT}");
            bail!(Diagnostic::new(Code::Conflict, message).help(help));
        }
    }
    Ok(wanted)
}

/// Where the folders of the slots really are, by one look at each.
struct RealFolders<'a> {
    project: &'a Project,
    known: HashMap<String, PathBuf>,
}

impl<'a> RealFolders<'a> {
    fn around(files: &[&RelPath], project: &'a Project) -> Self {
        let known = HashMap::from([(String::new(), path::resolve(&project.root))]);
        let mut folders = Self { project, known };
        // In this order a folder comes before those in it.
        let above = files.iter().flat_map(|file| file.ancestors().skip(1));
        for folder in above.collect::<BTreeSet<_>>() {
            folders.known.insert(folder.into(), folders.file(folder));
        }
        folders
    }

    fn file(&self, name: &str) -> PathBuf {
        let path = self.project.path(name);
        match name.rsplit_once('/') {
            Some((folder, last)) if !path.is_symlink() => self.known[folder].join(last),
            _ => path::resolve(&path),
        }
    }

    /// `.claude/skills` may be a link into dotfiles. A link further down is the user's own
    /// arrangement, and what it leads to is theirs.
    fn has_inner_link(&self, slot: &Slot, real: &Path) -> bool {
        let mut folders = slot.path.ancestors().skip(1);
        let anchor = folders
            .find(|folder| folder.matches('/').count() <= 1)
            .unwrap_or_default();
        let below = slot.path.inside(anchor).unwrap_or(&slot.path);
        slot.place.is_none() && real != self.known[anchor].join(below)
    }
}

/// The folders that outputs are built from, before this run and after it.
struct Sources<'a> {
    /// Each real folder, and its name in messages.
    folders: BTreeMap<PathBuf, String>,
    root: &'a Path,
    /// Where `.claude` really is.
    home: PathBuf,
}

impl<'a> Sources<'a> {
    fn of(project: &'a Project, request: &Request, recorded: &Recorded) -> Self {
        let mut folders = BTreeMap::new();
        let mut add = |folder: &Path, name: String| folders.insert(path::resolve(folder), name);
        add(&project.path(FACETS), FACETS.into());

        let text = request.intent_text.unwrap_or_default();
        let before = json::parse::<Intent>(text.trim_start_matches('\u{feff}'), INTENT).ok();
        for intent in before.iter().chain([request.intent]) {
            for (name, spec) in &intent.sources {
                if let Some(dir) = &spec.dir {
                    let folder = project.root.join(path::expand_home(dir));
                    add(&folder, format!("the source `{name}`"));
                }
            }
        }
        let old_pins = recorded.lock.iter().flat_map(|lock| &lock.sources);
        for (name, pin) in old_pins.chain(&request.desired.pins) {
            if let Ok(folder) = source::pinned_folder(pin) {
                add(&folder, format!("the source `{name}`"));
            }
        }
        Self {
            folders,
            root: &project.root,
            home: path::resolve(&project.path(".claude")),
        }
    }

    /// The name of the source that a change of the slot would change.
    fn holding(&self, slot: &Slot, real: &Path) -> Option<&str> {
        let mut folders = self.folders.iter();
        let (_, name) = folders.find(|(folder, _)| self.is_content(folder, slot, real))?;
        Some(name)
    }

    fn is_content(&self, source: &Path, slot: &Slot, real: &Path) -> bool {
        let Ok(inner) = real.strip_prefix(source) else {
            return false;
        };
        // A source may hold the project, or its `.claude`. The outputs there are still outputs.
        // Only where `.claude` is itself a plugin are its skills and agents the source.
        let is_catalog = || source.join("packages").is_dir() && !inner.starts_with("packages");
        let holds_home = self.home.starts_with(source) && (self.home != source || is_catalog());
        let is_output_place = RelPath::below(self.root, real).is_ok_and(|at| lock::can_own(&at));
        if (holds_home && real.starts_with(&self.home))
            || (self.root.starts_with(source) && is_output_place)
        {
            return false;
        }
        // Dotfiles may hold both a catalog and the user's settings, of which we own only entries.
        slot.place.is_none()
            || source.ends_with(FACETS)
            || (self.home != source && inner.ends_with(".mcp.json"))
            || inner
                .iter()
                .any(|part| CONTENT.iter().any(|name| part == *name))
    }
}
