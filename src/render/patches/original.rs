//! An item that is a file, as its source gives it, and the outputs that it becomes.

use anyhow::{Result, bail};

use super::Rejection;
use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::{Blob, FileData};
use crate::base::path::RelPath;
use crate::base::text;
use crate::model::item::Kind;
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
    origin: Origin,
}

impl Original {
    pub(super) fn new(address: RelPath, data: &FileData, origin: &Origin) -> Self {
        Self {
            address,
            data: data.clone(),
            patched: data.clone(),
            sections: Vec::new(),
            rejection: None,
            origin: origin.clone(),
        }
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

    /// Whether the output is made from all the files that this item is made from.
    pub(super) fn may_be_in(&self, output: &Output) -> bool {
        let theirs = &output.origin.parts;
        let mut ours = self.origin.parts.iter();
        ours.all(|part| theirs.iter().any(|other| other.from == part.from))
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

/// The item that the first known one of these paths stands for, in any client's spelling.
pub(super) fn named(originals: &[Original], paths: &[RelPath]) -> Option<usize> {
    paths.iter().find_map(|path| {
        let exact = originals.iter().position(|it| it.address == *path);
        exact.or_else(|| {
            let wanted = Some(ItemPath::of(path)?);
            let mut originals = originals.iter();
            originals.position(|it| ItemPath::of(&it.address) == wanted)
        })
    })
}

/// The indexes of the items whose text is in an output.
pub(super) fn behind(originals: &[Original], output: &Output) -> Vec<usize> {
    let candidates = (0..originals.len()).filter(|index| originals[*index].may_be_in(output));
    let path = &output.slot.path;
    let address = |index: &usize| &originals[*index].address;
    match &output.slot.place {
        Some(Place::Block) => {
            let folder = path.strip_suffix(path.name()).unwrap_or_default();
            let rules: Vec<usize> = candidates.filter(|index| is_rule(address(index))).collect();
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
