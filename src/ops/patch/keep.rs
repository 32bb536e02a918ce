//! `patch`: drafts a patch for each item whose output was edited by hand.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::edits;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::path::RelPath;
use crate::base::{text, unified};
use crate::model::output::Output;
use crate::model::slot::Slot;
use crate::ops::workspace::Workspace;
use crate::reconcile::plan::{Action, Change, State};
use crate::render::Desired;
use crate::render::patches::{Original, Patches, files, text_of};

/// Which edits to keep.
pub struct Choice<'a> {
    /// Files or folders. Without any, every edit is kept.
    pub paths: &'a [RelPath],
    /// Take a file as it stands, even where that undoes a change of its source.
    pub as_it_stands: bool,
}

struct Edit<'a> {
    original: &'a Original,
    text: String,
    made_in: &'a Slot,
}

/// Returns the headline.
pub fn keep_edits(workspace: &mut Workspace, choice: &Choice) -> Result<String> {
    workspace.require_setup()?;
    let desired = workspace.desired()?;
    for path in choice.paths {
        require_patchable(path, &desired)?;
    }

    let plan = workspace.plan(&desired)?;
    let mut edits = BTreeMap::new();
    let mut promised = Vec::new();
    // After a merge the lock may call a file stale that holds what the user has merged by hand.
    let takes_any = choice.as_it_stands && !choice.paths.is_empty();
    let is_edit = |change: &&Change| {
        change.action == Action::Keep || (takes_any && change.action == Action::Update)
    };
    for change in plan.changes.iter().filter(is_edit) {
        let slot = &change.slot;
        let Some(output) = desired.outputs.get(slot) else {
            continue;
        };
        let originals = desired.patches.originals_of(output);
        let is_blocked = plan.barred.contains_key(&slot.path) || plan.obstacles.contains_key(slot);
        let is_chosen = if choice.paths.is_empty() {
            // A file that was never orchex's is no edit.
            workspace.recorded.committed(slot).is_some()
        } else {
            let mut paths = choice.paths.iter();
            paths.any(|path| is_named(path, output, &originals))
        };
        if originals.is_empty() || is_blocked || !is_chosen {
            continue;
        }

        let traced = wanted_text(workspace, &desired, output, change.state, choice)
            .and_then(|wanted| Ok((edits::trace(output, &originals, &wanted)?, wanted)));
        match traced {
            Ok((texts, wanted)) => {
                collect(&mut edits, texts, slot)?;
                workspace.allow_replacing(slot.path.clone());
                promised.push((slot, wanted));
            }
            // It stays a conflict, and the other edits are kept all the same.
            Err(error) => workspace.reader.warn(Diagnostic::from(error)),
        }
    }
    if edits.is_empty() && promised.is_empty() {
        return Ok("No hand edit was kept as a patch.".into());
    }

    let headline = draft(workspace, &desired.patches, &edits)?;
    // What the run warns of is what holds with the new patches.
    let mut warnings = workspace.reader.take_warnings();
    warnings.retain(|warning| warning.code != Code::Ignored);
    for warning in warnings {
        workspace.reader.warn(warning);
    }
    verify(workspace, &promised)?;
    Ok(headline)
}

fn is_named(path: &RelPath, output: &Output, originals: &[&Original]) -> bool {
    let addresses = originals.iter().map(|original| &original.address);
    let mut names = addresses.chain([&output.slot.path]);
    names.any(|name| is_within(name, path))
}

fn is_within(name: &RelPath, path: &RelPath) -> bool {
    name == path || name.inside(path).is_some()
}

fn require_patchable(path: &RelPath, desired: &Desired) -> Result<()> {
    let patches = &desired.patches;
    if patches
        .originals
        .iter()
        .any(|it| is_within(&it.address, path))
    {
        return Ok(());
    }
    let mut outputs = desired.outputs.values();
    if outputs.any(|it| is_within(&it.slot.path, path) && !patches.originals_of(it).is_empty()) {
        return Ok(());
    }
    if desired.outputs.keys().any(|slot| slot.path == *path) {
        let message = "no package gives this file as a whole, so it cannot be patched";
        let help = "to keep an entry that you changed, `exclude` it as `orchex check` says";
        let fault = Diagnostic::new(Code::Invalid, message);
        bail!(fault.at(Location::file(path)).help(help));
    }
    let known = desired.outputs.keys().map(|slot| &*slot.path);
    bail!(Diagnostic::unknown("installed file", path, known))
}

/// What the output is to read: the user's version, with what its source has changed since.
fn wanted_text(
    workspace: &Workspace,
    desired: &Desired,
    output: &Output,
    state: State,
    choice: &Choice,
) -> Result<String> {
    let slot = &output.slot;
    let unmerged = |message: &str| {
        let help = format!(
            "bring in by hand what `orchex diff` shows of the new version, \
             then run `orchex patch --force {}`",
            slot.path
        );
        let fault = Diagnostic::new(Code::Conflict, message);
        fault.at(Location::file(slot)).help(help)
    };
    let Some(actual) = edits::actual_text(workspace, slot)? else {
        let fault = Diagnostic::new(Code::Missing, "it is not installed, so it has no edit");
        bail!(fault.at(Location::file(slot)));
    };
    let Some(record) = workspace.recorded.committed(slot) else {
        return Ok(actual);
    };

    if desired.patches.rejection(slot).is_some() {
        // An edit of a file that is held back is the user's merge.
        if edits::hash_in(slot, &actual) != record.hash || choice.as_it_stands {
            return Ok(actual);
        }
        bail!(unmerged(
            "a new patch would undo what its source has changed"
        ));
    }
    if state == State::Edited || choice.as_it_stands {
        return Ok(actual);
    }
    let is_ancestor = |text: &str| edits::hash_in(slot, text) == record.hash;
    let merged = unified::merge(&actual, &edits::desired_text(output)?, is_ancestor);
    merged.ok_or_else(|| unmerged("you and its source have changed the same lines").into())
}

/// Adds the edits that were made in one output. The copies of an item must agree.
fn collect<'a>(
    edits: &mut BTreeMap<&'a RelPath, Edit<'a>>,
    texts: Vec<(&'a Original, String)>,
    made_in: &'a Slot,
) -> Result<()> {
    for (original, text) in texts {
        if let Some(earlier) = edits.get(&original.address)
            && earlier.text != text
        {
            let message = format!(
                "{} and {made_in} are edited in different ways",
                earlier.made_in
            );
            let help = "make all edits in one of them, and delete the other";
            bail!(Diagnostic::new(Code::Conflict, message).help(help));
        }
        let edit = Edit {
            original,
            text,
            made_in,
        };
        edits.insert(&original.address, edit);
    }
    Ok(())
}

/// An item's new diff takes the place of its first section, and its other sections go. The rest of
/// a patch file stays, such as a description.
fn draft(
    workspace: &mut Workspace,
    patches: &Patches,
    edits: &BTreeMap<&RelPath, Edit>,
) -> Result<String> {
    let mut replacements = BTreeMap::new();
    let mut additions: BTreeMap<RelPath, String> = BTreeMap::new();
    let mut undone = 0;
    for (address, edit) in edits {
        let source = text_of(&edit.original.data, address)?;
        let mut diff = unified::write(address, &source, &edit.text);
        undone += usize::from(diff.is_empty());
        warn_of_side_effects(workspace, edit);
        for section in &edit.original.sections {
            replacements.insert(*section, std::mem::take(&mut diff));
        }
        if !diff.is_empty() {
            *additions.entry(files::path_for(address)?).or_default() += &diff;
        }
    }

    let mut texts = BTreeMap::new();
    for (file_index, file) in patches.files.iter().enumerate() {
        let mut lines: Vec<&str> = file.text.split_inclusive('\n').collect();
        for (index, section) in file.sections.iter().enumerate().rev() {
            if let Some(diff) = replacements.get(&(file_index, index)) {
                lines.splice(section.lines.clone(), [diff.as_str()]);
            }
        }
        let added = additions.remove(&file.path).unwrap_or_default();
        let text = added + &lines.concat();
        if text != file.text {
            texts.insert(file.path.clone(), text);
        }
    }
    texts.append(&mut additions);
    for (path, text) in texts {
        draft_file(workspace, path, text)?;
    }

    Ok(match (edits.len() - undone, undone) {
        (0, _) => format!("Removed the patch of {}.", text::count(undone, "file")),
        (kept, _) => format!(
            "Patched {}. Commit {}/.",
            text::count(kept, "file"),
            files::FOLDER
        ),
    })
}

fn warn_of_side_effects(workspace: &Workspace, edit: &Edit) {
    let original = edit.original;
    let (message, help) = if original.rejection.is_some() {
        (
            "its patch now holds all that differs from the new version",
            "read the patch, to see that it undoes nothing that you want",
        )
    } else if original.address.starts_with(".claude/config/") {
        (
            "orchex itself does not read this copy of the config",
            "to change a value for hooks, run `orchex config set`",
        )
    } else {
        return;
    };
    let warning = Diagnostic::new(Code::Caution, message).help(help);
    workspace
        .reader
        .warn(warning.at(Location::file(edit.made_in)));
}

/// A file without a section goes.
fn draft_file(workspace: &mut Workspace, path: RelPath, text: String) -> Result<()> {
    let file = workspace.project.path(&path);
    workspace.reader.stat(&file)?;
    if text.lines().any(|line| line.starts_with("@@")) {
        workspace.reader.substitute(file, text.clone().into());
        workspace.draft(path, text.into(), false);
    } else {
        workspace.reader.substitute(file, Vec::new());
        workspace.draft_deletion(path);
    }
    Ok(())
}

/// An edited file may be replaced only by one that has all of the edit.
fn verify(workspace: &Workspace, promised: &[(&Slot, String)]) -> Result<()> {
    let desired = workspace.desired()?;
    for (slot, wanted) in promised {
        // An edit of the frontmatter can take an item away from a place.
        let Some(output) = desired.outputs.get(slot) else {
            continue;
        };
        if edits::desired_text(output)?.trim_end() != wanted.trim_end() {
            bail!(edits::untraceable(slot));
        }
    }
    Ok(())
}
