//! An item that is a file, as its source gives it, and the outputs that it becomes.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::Rejection;
use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::{Blob, FileData};
use crate::base::path::RelPath;
use crate::base::text;
use crate::clients::claude::layout;
use crate::model::item::{Item, Kind};
use crate::model::output::{Origin, Output};
use crate::model::place::Place;
use crate::render::exclude::ItemPath;

pub struct Original {
    pub address: RelPath,
    pub data: FileData,
    /// What the clients get.
    pub patched: FileData,
    /// Its patches: the index of a file, and of a section in that.
    pub sections: Vec<(usize, usize)>,
    pub rejection: Option<Rejection>,
    origin: Arc<Origin>,
}

impl Original {
    /// `None` for an item that is no file.
    pub(super) fn of(item: &Item) -> Result<Option<Self>> {
        let (Some(data), Some(slot)) = (item.body.data(), layout::address(item)?) else {
            return Ok(None);
        };
        Ok(Some(Self {
            address: slot.path,
            data: data.clone(),
            patched: data.clone(),
            sections: Vec::new(),
            rejection: None,
            origin: item.origin.clone(),
        }))
    }

    /// Whether a client has taken the item byte for byte.
    pub fn is_copied_to(&self, output: &Output) -> bool {
        output.data() == Some(&self.patched)
    }

    /// The text with the original's encoding, line ends and executable bit.
    pub(super) fn saved_alike(&self, edited: &str) -> Result<FileData> {
        let old = decode(&self.data, &self.address)?;
        let edited = edited.replace('\n', text::line_ending(&old.content));
        let blob = Blob {
            bytes: old.encode(&edited).into(),
            executable: self.data.is_executable(),
        };
        Ok(blob.into())
    }
}

/// The text of a file that is to be patched, with LF line ends.
pub fn text_of(data: &FileData, name: &str) -> Result<String> {
    Ok(decode(data, name)?.into_lf())
}

fn decode(data: &FileData, name: &str) -> Result<Text> {
    let blob = data.load()?;
    match blob.map(|blob| Text::decode(&blob.bytes, name)) {
        Some(Ok(text)) if !text.content.contains('\0') => Ok(text),
        _ => bail!(
            Diagnostic::new(Code::Encoding, "only a text file can be patched")
                .at(Location::file(name))
                .help("`exclude` it, and commit your own")
        ),
    }
}

pub(super) fn is_rule(address: &str) -> bool {
    ItemPath::of(address).is_some_and(|path| path.kind == Kind::Rule)
}

/// Finds originals without a search. Each number is a place in the list that it was made of.
#[derive(Default)]
pub(super) struct Index {
    addresses: BTreeMap<RelPath, usize>,
    /// By scope, kind and name.
    item_paths: BTreeMap<(String, Kind, String), usize>,
    /// By the file that it shares with the fewest others; `None` if it is made from none.
    rarest_files: BTreeMap<Option<String>, Vec<usize>>,
}

impl Index {
    pub fn of(originals: &[Original]) -> Self {
        let mut uses: BTreeMap<&str, usize> = BTreeMap::new();
        for file in originals.iter().flat_map(|it| files_behind(&it.origin)) {
            *uses.entry(file).or_default() += 1;
        }
        let mut index = Self::default();
        for (at, original) in originals.iter().enumerate() {
            let address = &original.address;
            index.addresses.entry(address.clone()).or_insert(at);
            if let Some(key) = item_key(address) {
                index.item_paths.entry(key).or_insert(at);
            }
            let rarest = files_behind(&original.origin).min_by_key(|file| uses[*file]);
            let sharing = index.rarest_files.entry(rarest.map(String::from));
            sharing.or_default().push(at);
        }
        index
    }

    /// The item that the first known one of these paths stands for, in any client's spelling.
    pub fn named(&self, paths: &[RelPath]) -> Option<usize> {
        paths.iter().find_map(|path| {
            let exact = self.addresses.get(path);
            exact
                .or_else(|| self.item_paths.get(&item_key(path)?))
                .copied()
        })
    }

    /// The items whose text is in an output.
    pub fn behind(&self, originals: &[Original], output: &Output) -> Vec<usize> {
        let candidates = self.made_from_files_of(originals, output).into_iter();
        let path = &output.slot.path;
        let address = |index: &usize| &originals[*index].address;
        match &output.slot.place {
            Some(Place::Block) => {
                let folder = path.strip_suffix(path.name()).unwrap_or_default();
                let rules: Vec<usize> =
                    candidates.filter(|index| is_rule(address(index))).collect();
                // One package may give the same rule to several scopes.
                let is_here = |index: &usize| {
                    ItemPath::of(address(index)).is_some_and(|rule| rule.scope == folder)
                };
                let here: Vec<usize> = rules.iter().copied().filter(is_here).collect();
                if here.is_empty() { rules } else { here }
            }
            Some(_) => Vec::new(),
            None => {
                let ranked =
                    candidates.filter_map(|index| Some((distance(address(&index), path)?, index)));
                ranked.min().map(|(_, index)| index).into_iter().collect()
            }
        }
    }

    /// The items that are made from no other files than the output is.
    fn made_from_files_of(&self, originals: &[Original], output: &Output) -> BTreeSet<usize> {
        let files: BTreeSet<&str> = files_behind(&output.origin).collect();
        let keys = files.iter().map(|file| Some(String::from(*file)));
        let mut found = BTreeSet::new();
        for key in keys.chain([None]) {
            for &at in self.rarest_files.get(&key).into_iter().flatten() {
                if files_behind(&originals[at].origin).all(|file| files.contains(file)) {
                    found.insert(at);
                }
            }
        }
        found
    }
}

fn files_behind(origin: &Origin) -> impl Iterator<Item = &str> {
    origin.parts.iter().map(|part| part.from.as_str())
}

fn item_key(path: &str) -> Option<(String, Kind, String)> {
    let ItemPath { scope, kind, name } = ItemPath::of(path)?;
    Some((scope.into(), kind, name.into()))
}

/// How unlike an item's address a path is, if a client could have put the item there.
fn distance(address: &str, path: &str) -> Option<usize> {
    if address == path {
        return Some(0);
    }
    let (ours, theirs) = (ItemPath::of(address)?, ItemPath::of(path)?);
    // A client may name an agent's file by its frontmatter, and may have no scopes.
    let is_renamed = ours.name != theirs.name;
    if ours.kind != theirs.kind || (is_renamed && ours.kind != Kind::Agent) {
        return None;
    }
    Some(1 + usize::from(is_renamed) + 2 * usize::from(ours.scope != theirs.scope))
}
