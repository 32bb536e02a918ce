//! What each output is built from, so that a sync can rebuild only what depends on a changed file.
//!
//! A *build* is one composition, or one path that a manifest lists. Its *outline* is all that the
//! rest of a project can depend on: its composition, the names and the frontmatter of its items,
//! the values and files that went into them, and the places of its outputs. While that stays the
//! same, a change of its text reaches nothing but its own outputs.
//!
//! That does not hold for every build. A rule may be part of a block, a patch may stop applying, and
//! of two items of one name it is the text that decides whether they are twins. Such a build has no
//! outline, and a change of its files needs a whole run. So does whatever else comes to depend on
//! the text of an item: see `stands_alone`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::Desired;
use crate::base::disk::FileData;
use crate::base::{decode, frontmatter};
use crate::catalog::facets::Facets;
use crate::model::item::Item;
use crate::model::output::{Content, Origin};
use crate::resolve::Resolved;
use crate::source::BUILTIN;

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Build {
    /// As `Origin::build` has it. It is empty for all that belongs to no build.
    pub name: String,
    /// The files in folders that it reads, as messages name them.
    pub inputs: BTreeSet<String>,
    /// A hash, which only the same binary can compare.
    pub outline: Option<u64>,
}

/// The builds of a project, while it is rendered.
pub struct Trace {
    builds: BTreeMap<String, Draft>,
    /// The sources whose files never change.
    fixed: BTreeSet<String>,
}

#[derive(Default)]
struct Draft {
    inputs: BTreeSet<String>,
    outline: DefaultHasher,
    is_entangled: bool,
}

impl Trace {
    /// The items are those of all scopes, before any is renamed, patched or dropped.
    pub fn of(items: &[Item], facets: &Facets, resolved: &Resolved, desired: &Desired) -> Self {
        let mut trace = Self {
            builds: BTreeMap::new(),
            fixed: desired
                .pins
                .keys()
                .cloned()
                .chain([BUILTIN.into()])
                .collect(),
        };
        let mut namesakes: HashMap<_, usize> = HashMap::new();
        for item in items {
            *namesakes.entry(identity(item)).or_default() += 1;
        }
        for item in items {
            let is_unique = namesakes[&identity(item)] == 1;
            let draft = trace.add(&item.origin, item.body.data());
            item.name.hash(&mut draft.outline);
            draft.is_entangled |= !is_unique || !stands_alone(&item.origin, resolved, desired);
        }
        // A composition may also name facets that leave no part in it, such as empty ones.
        for composition in &facets.compositions {
            if let Some(draft) = trace.builds.get_mut(&composition.shown) {
                composition.text.hash(&mut draft.outline);
            }
        }
        trace
    }

    pub fn finish(mut self, desired: &Desired) -> Vec<Build> {
        for (slot, output) in &desired.outputs {
            let draft = self.add(&output.origin, output.data());
            slot.path.hash(&mut draft.outline);
            draft.is_entangled |= !matches!(output.content, Content::File(_))
                || output.origin.build.is_none()
                || !desired.patches.files_of(slot).is_empty();
        }
        let mut builds = Vec::new();
        for (name, draft) in self.builds {
            if !draft.inputs.is_empty() {
                let outline = if draft.is_entangled {
                    None
                } else {
                    Some(draft.outline.finish())
                };
                let inputs = draft.inputs;
                builds.push(Build {
                    name,
                    inputs,
                    outline,
                });
            }
        }
        builds
    }

    fn add(&mut self, origin: &Origin, data: Option<&FileData>) -> &mut Draft {
        let name = origin.build.as_deref().unwrap_or_default();
        let draft = self.builds.entry(name.into()).or_default();
        // A composition without frontmatter is no part of its text.
        let is_in_folder = |source: &String| !self.fixed.contains(source);
        if origin.composition.is_some() && origin.source.iter().all(is_in_folder) {
            draft.inputs.insert(name.into());
        }
        for part in &origin.parts {
            part.from.hash(&mut draft.outline);
            if is_in_folder(&part.source) && !draft.inputs.contains(&part.from) {
                draft.inputs.insert(part.from.clone());
            }
        }
        origin.package.hash(&mut draft.outline);
        for filled in &origin.values {
            filled.name.hash(&mut draft.outline);
        }
        if let Some(blob) = data.and_then(FileData::in_memory) {
            let text = decode::readable(&blob.bytes);
            frontmatter::split(&text).0.hash(&mut draft.outline);
        }
        draft
    }
}

fn identity(item: &Item) -> impl Hash + Eq {
    (std::mem::discriminant(&item.body), item.name.to_lowercase())
}

/// Whether its text can be made, and written, without a look at any other item.
fn stands_alone(origin: &Origin, resolved: &Resolved, desired: &Desired) -> bool {
    // What comes from git may need consent, of which the lock keeps one list.
    let mut sources = origin
        .parts
        .iter()
        .map(|it| &it.source)
        .chain(&origin.source);
    if origin.build.is_none() || sources.any(|it| desired.pins.contains_key(it)) {
        return false;
    }
    let Some(package) = origin.package.as_ref().and_then(|it| resolved.package(it)) else {
        return true;
    };
    // A plugin's links, and the mentions of a renamed item, lead to other items.
    let mut renamed = resolved
        .intent
        .renames
        .keys()
        .filter_map(|it| it.split_once(':'));
    package.plugin.is_none() && renamed.all(|(owner, _)| owner != package.name)
}
