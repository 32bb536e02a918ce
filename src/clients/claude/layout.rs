//! Where Claude Code looks for each kind of item. `exclude` names items by these addresses too.

use anyhow::Result;

use super::SETTINGS;
use crate::base::path::RelPath;
use crate::clients::split_scoped;
use crate::model::item::{self, Body, Item, Kind, Scope};
use crate::model::slot::Slot;

const HOME: &str = ".claude";

/// The file that defines an item, below the folder of its kind.
pub fn inner_main_file(kind: Kind, name: &str) -> String {
    match kind {
        Kind::Skill => [name, "/SKILL.md"].concat(),
        Kind::Rule | Kind::Agent | Kind::Command => [name, ".md"].concat(),
    }
}

pub fn main_file(kind: Kind, name: &str) -> Result<RelPath> {
    RelPath::new(&[HOME, "/", kind.folder(), "/", &inner_main_file(kind, name)].concat())
}

/// The kind and name, if `path` is the file that defines an item, in the root or in a scope.
pub fn item_at(path: &RelPath) -> Option<(Kind, &str)> {
    let path = split_scoped(path).map_or(&**path, |(_, rest)| rest);
    let (folder, rest) = path
        .strip_prefix(HOME)?
        .strip_prefix('/')?
        .split_once('/')?;
    let kind = Kind::ALL.into_iter().find(|kind| kind.folder() == folder)?;
    Some((kind, item::main_file_name(kind, rest)?))
}

/// The slot of a file or a setting. Hooks share their entries, and servers have one in each client.
pub fn address(item: &Item) -> Result<Option<Slot>> {
    address_in(&item.scope, item)
}

/// The slot that an item would have in `scope`.
pub fn address_in(scope: &Scope, item: &Item) -> Result<Option<Slot>> {
    if let Some((kind, _)) = item.body.document() {
        return Ok(Some(scope.place(&main_file(kind, &item.name)?)?.into()));
    }
    let home = scope.place(HOME)?;
    Ok(match &item.body {
        Body::Attachment(attachment) => Some(
            home.join(attachment.beside.folder())?
                .join(&item.name)?
                .into(),
        ),
        Body::Asset(_) => Some(home.join(&item.name)?.into()),
        Body::Setting(setting) => Some(Slot {
            path: scope.place(SETTINGS)?,
            place: Some(setting.place.clone()),
        }),
        _ => None,
    })
}
