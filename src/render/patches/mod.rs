//! Applies the project's patches to items, before any client gets them.

pub mod files;
mod original;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use anyhow::Result;

use super::Desired;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::FileData;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::spelling;
use crate::base::unified::{self, Section};
use crate::model::item::Item;
use crate::model::output::Output;
use crate::model::slot::Slot;
use crate::resolve::Resolved;
use files::PatchFile;
use original::Index;
pub use original::{Original, text_of};

/// Each suggestion is a search of all items. More patches than this that match nothing are no typos.
const MOST_SUGGESTIONS: usize = 10;

/// What a run knows of patches, and of the items that could have one.
#[derive(Default)]
pub struct Patches {
    pub files: Vec<PatchFile>,
    pub originals: Vec<Original>,
    /// Of `originals`. A run without patches or conflicts never makes it.
    index: OnceLock<Index>,
    /// Of the items that have a patch.
    addresses: BTreeSet<RelPath>,
    /// The patched items behind each output, by their indexes in `originals`.
    behind: BTreeMap<Slot, Vec<usize>>,
}

/// A hunk that does not apply.
pub struct Rejection {
    pub at: Location,
    pub header: String,
    /// The item has the text that is installed, which outputs that it shares can go on using.
    keeps_installed_text: bool,
}

/// The items are those of the root and of all scopes.
pub fn apply(items: &mut [Item], resolved: &Resolved, desired: &mut Desired) -> Result<()> {
    let mut patches = Patches {
        files: files::load(&resolved.project, &resolved.reader)?,
        ..Patches::default()
    };
    let originals = parallel::map(items, parallel::LOOKUPS, Original::of);
    let mut file_items = Vec::with_capacity(items.len());
    patches.originals.reserve(items.len());
    for (item, original) in items.iter_mut().zip(originals) {
        if let Some(original) = original? {
            patches.originals.push(original);
            file_items.push(item);
        }
    }

    let mut unmatched_count = 0;
    for (file_index, file) in patches.files.iter().enumerate() {
        for (section_index, section) in file.sections.iter().enumerate() {
            desired.needs_newest_format = true;
            let paths = files::named_paths(section, &resolved.project.root);
            let Some(index) = patches.index().named(&paths) else {
                unmatched_count += 1;
                let suggested = if unmatched_count <= MOST_SUGGESTIONS {
                    patches.originals.as_slice()
                } else {
                    &[]
                };
                let warning = unmatched(file, section, paths.first(), suggested);
                resolved.reader.warn(warning);
                continue;
            };
            let original = &mut patches.originals[index];
            original.sections.push((file_index, section_index));
            if original.rejection.is_none() {
                apply_section(original, file, section, resolved)?;
            }
        }
    }

    for (item, original) in file_items.into_iter().zip(&patches.originals) {
        if !original.sections.is_empty() {
            replace_data(item, original.patched.clone());
            patches.addresses.insert(original.address.clone());
        }
    }
    desired.patches = patches;
    Ok(())
}

fn apply_section(
    original: &mut Original,
    file: &PatchFile,
    section: &Section,
    resolved: &Resolved,
) -> Result<()> {
    let before = text_of(&original.patched, &original.address)?;
    match unified::apply(&before, &section.hunks) {
        Ok(after) if after == before => {
            let message = format!("the source of {} has this change already", original.address);
            let at = Location::line(&file.path, section.lines.start + 1);
            let needless = Diagnostic::new(Code::Ignored, message).at(at);
            resolved.reader.warn(needless.help("delete the patch"));
        }
        Ok(after) => original.patched = original.saved_alike(&after)?,
        Err(hunk) => {
            let installed = installed(&original.address, resolved)?;
            original.rejection = Some(Rejection {
                at: Location::line(&file.path, hunk.line),
                header: hunk.header.clone(),
                keeps_installed_text: installed.is_some(),
            });
            original.patched = installed.unwrap_or_else(|| original.data.clone());
        }
    }
    Ok(())
}

/// A rule as orchex last wrote it. Only a rule shares an output with other items.
fn installed(address: &RelPath, resolved: &Resolved) -> Result<Option<FileData>> {
    if !original::is_rule(address) {
        return Ok(None);
    }
    let lock = resolved.lock()?;
    let Some(record) = lock.files.get(address) else {
        return Ok(None);
    };
    let text = resolved.reader.text(&resolved.project.path(address));
    let data = text.ok().flatten().map(FileData::from);
    Ok(data.filter(|data| data.hash() == record.hash))
}

/// Its parts are no longer at their lines.
fn replace_data(item: &mut Item, data: FileData) {
    item.body.set_data(data);
    for part in &mut Arc::make_mut(&mut item.origin).parts {
        part.lines = None;
    }
}

fn unmatched(
    file: &PatchFile,
    section: &Section,
    path: Option<&RelPath>,
    originals: &[Original],
) -> Diagnostic {
    let name: &str = path.map_or(&section.names[0], |path| path);
    let addresses = originals.iter().map(|original| &*original.address);
    let help = match spelling::nearest(name, addresses) {
        Some(near) => format!("did you mean `{near}`? Correct its `+++` line, or delete it"),
        None => "correct its `+++` line, or delete it".into(),
    };
    let message = format!("this patch matches nothing: no package installs `{name}`");
    Diagnostic::new(Code::Ignored, message)
        .at(Location::line(&file.path, section.lines.start + 1))
        .help(help)
}

/// Notes which outputs the patched items have become.
pub fn trace(desired: &mut Desired) {
    let patches = &mut desired.patches;
    if patches.addresses.is_empty() {
        return;
    }
    for output in desired.outputs.values() {
        let mut patched = patches.indexes_behind(output);
        patched.retain(|index| !patches.originals[*index].sections.is_empty());
        if !patched.is_empty() {
            patches.behind.insert(output.slot.clone(), patched);
        }
    }
}

impl Patches {
    /// Whether the item at this address has a patch.
    pub fn changes(&self, address: &RelPath) -> bool {
        self.addresses.contains(address)
    }

    /// The items whose text is in this output: one for a file, and any number for a block of rules.
    pub fn originals_of(&self, output: &Output) -> Vec<&Original> {
        let indexes = self.indexes_behind(output).into_iter();
        indexes.map(|index| &self.originals[index]).collect()
    }

    /// The patch files that have a part in this output.
    pub fn files_of(&self, slot: &Slot) -> Vec<&RelPath> {
        let sections = self.patched(slot).flat_map(|original| &original.sections);
        let mut files: Vec<&RelPath> = sections.map(|(file, _)| &self.files[*file].path).collect();
        files.dedup();
        files
    }

    /// The hunk because of which this output must stay as it is.
    pub fn rejection(&self, slot: &Slot) -> Option<&Rejection> {
        self.patched(slot)
            .filter_map(|original| original.rejection.as_ref())
            .find(|rejection| slot.place.is_none() || !rejection.keeps_installed_text)
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::of(&self.originals))
    }

    fn indexes_behind(&self, output: &Output) -> Vec<usize> {
        self.index().behind(&self.originals, output)
    }

    fn patched(&self, slot: &Slot) -> impl Iterator<Item = &Original> {
        let indexes = self.behind.get(slot).into_iter().flatten();
        indexes.map(|index| &self.originals[*index])
    }
}
