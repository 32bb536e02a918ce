//! Plans a sync in which only the text of some sources has changed, from those alone.
//!
//! It renders and plans as a whole run does, but with the few builds that read those files (see
//! `render::builds`). Wherever that might give another result, it gives up before anything is
//! written, and the whole run follows. That run also reports any error.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;

use super::settled::Standing;
use crate::base::disk::{Stamp, Stamps};
use crate::ops::news;
use crate::ops::transaction::{self, Outcome};
use crate::ops::workspace::Workspace;
use crate::project::{INTENT, LOCK, Project};
use crate::reconcile::plan::{Action, FileWrite, Plan};
use crate::reconcile::stat_cache::{BUILDS, Cache};
use crate::render::builds::Build;
use crate::source::Access;
use crate::source::tree::is_litter;

/// More than this, as after a checkout, are not worth looking up one by one.
const MOST_CHANGED: usize = 64;

/// The plan, and the cache's stamps of the paths that have not changed.
pub fn plan(project: &Project, cache: &Cache) -> Option<((Workspace, Outcome), Stamps)> {
    let standing = Standing::of(cache)?;
    let (folders, files): (Vec<&Path>, Vec<&Path>) = cache
        .changed
        .iter()
        .map(Path::new)
        .partition(|it| it.is_dir());
    // The lock or the intent would be read in vain.
    let is_own = |file: &&Path| [LOCK, INTENT].iter().any(|it| project.path(it) == *file);
    if files.len() > MOST_CHANGED || files.iter().any(is_own) {
        return None;
    }
    let mut stamps = cache.stamps();
    let lines = saved_builds(project, &stamps)?;

    let mut workspace = Workspace::open_for_run(project, Access::Unattended, false).ok()?;
    let (inputs, builds) = builds_behind(&files, &lines, &workspace)?;
    let outcome = rebuild(&mut workspace, &builds)?;

    let is_about_an_input = |text: &String| inputs.iter().any(|input| text.contains(input));
    let mut warnings = standing.warnings.iter().chain(&outcome.lasting_warnings);
    let may_warn_of_a_gone_file = !folders.is_empty() && !standing.warnings.is_empty();
    if warnings.any(is_about_an_input) || may_warn_of_a_gone_file {
        return None;
    }
    let mut conflicts = standing.conflicts.iter();
    if conflicts.any(|(it, _)| outcome.desired.outputs.contains_key(&it.slot))
        || writes_a_linked_file(project, &outcome.plan, &stamps)
        || !folders
            .iter()
            .all(|it| is_only_resaved(it, &files, &stamps))
        || !cache
            .changed
            .iter()
            .all(|it| workspace.reader.is_input(it.as_ref()))
    {
        return None;
    }

    // The other warnings of this run come from all that it has left out.
    let mut outcome = Outcome {
        warnings: news::of(&workspace, &outcome.desired, &outcome.plan),
        ..outcome
    };
    standing.add_to(&mut outcome);
    for path in &cache.changed {
        stamps.remove(path);
    }
    Some(((workspace, outcome), stamps))
}

/// The lines that the last whole run wrote.
fn saved_builds(project: &Project, stamps: &Stamps) -> Option<String> {
    let file = project.state(BUILDS);
    let lines = fs::read_to_string(&file).ok()?;
    if *stamps.get(file.to_str()?)? != Stamp::of(&file.metadata().ok()?) {
        return None;
    }
    Some(lines)
}

/// The files as messages name them, and the builds that read them. `None` if one of the files is no
/// input of a build, or one of the builds has no outline.
fn builds_behind(
    files: &[&Path],
    lines: &str,
    workspace: &Workspace,
) -> Option<(Vec<String>, Vec<Build>)> {
    let catalog = workspace.resolve().ok()?.catalog;
    let own = workspace.own_facets().ok()?;
    // `resolve` has read the manifests. One may lie in a skill's folder, and is more than text.
    if files.iter().any(|file| workspace.reader.is_input(file)) {
        return None;
    }
    let trees: Vec<_> = catalog
        .sources
        .iter()
        .map(|it| &it.tree)
        .chain(&own)
        .collect();

    let mut inputs = Vec::new();
    let mut found = BTreeSet::new();
    for file in files {
        let mut is_read = false;
        for input in trees.iter().filter_map(|tree| tree.show_file(file)) {
            let quoted = serde_json::to_string(&input).ok()?;
            for line in lines.lines().filter(|line| line.contains(&quoted)) {
                is_read = true;
                found.insert(line);
            }
            inputs.push(input);
        }
        if !is_read {
            return None;
        }
    }
    let parse = |line| serde_json::from_str(line).ok();
    let with_outline = |line| parse(line).filter(|build: &Build| build.outline.is_some());
    let builds = found.into_iter().map(with_outline).collect::<Option<_>>()?;
    Some((inputs, builds))
}

/// The plan for the outputs of these builds, if they keep their outlines and are only updated.
fn rebuild(workspace: &mut Workspace, builds: &[Build]) -> Option<Outcome> {
    let names: BTreeSet<String> = builds.iter().map(|build| build.name.clone()).collect();
    workspace.rebuild_only(names.clone());
    let mut desired = transaction::reviewed(workspace).ok()?;

    let now = desired.builds.iter().filter(|it| names.contains(&it.name));
    if now.collect::<BTreeSet<_>>() != builds.iter().collect() {
        return None;
    }
    desired.outputs.retain(|_, output| {
        let build = output.origin.build.as_deref();
        build.is_some_and(|name| names.contains(name))
    });
    let outcome = Outcome::planned(workspace, desired).ok()?;
    let mut changes = outcome.plan.changes.iter();
    if !workspace.recorded.ledger.is_empty() || changes.any(|it| it.action != Action::Update) {
        return None;
    }
    Some(outcome)
}

/// Whether a file that the plan writes has a second name, under which other content may be wanted.
fn writes_a_linked_file(project: &Project, plan: &Plan, stamps: &Stamps) -> bool {
    let stamp_of = |write: &FileWrite| stamps.get(project.path(&write.path).to_str()?);
    let written: HashSet<&Stamp> = plan.writes.iter().filter_map(stamp_of).collect();
    stamps.values().filter(|it| written.contains(it)).count() > plan.writes.len()
}

/// Whether a folder has changed only because one of `files` was saved by a rename, as many editors
/// and git do. A file that is added or moved there gets a new ctime, which Windows does not have.
fn is_only_resaved(folder: &Path, files: &[&Path], stamps: &Stamps) -> bool {
    let stamp_of = |path: &Path| stamps.get(path.to_str()?);
    let (Some(before), Ok(mut entries)) = (stamp_of(folder), folder.read_dir()) else {
        return false;
    };
    let was_there = |entry: fs::DirEntry| {
        let is_old = |meta: fs::Metadata| Stamp::of(&meta).changed <= before.changed;
        let path = entry.path();
        stamp_of(&path).is_some() || is_litter(&path) || entry.metadata().is_ok_and(is_old)
    };
    cfg!(unix)
        && files.iter().any(|file| file.parent() == Some(folder))
        && entries.all(|entry| entry.is_ok_and(was_there))
}
