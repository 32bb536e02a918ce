//! Where Claude Code looks for each kind of item. `exclude` names items by these addresses too.

use anyhow::Result;

use super::SETTINGS;
use crate::base::path::RelPath;
use crate::model::item::{self, Body, Item, Kind};
use crate::model::slot::Slot;

const HOME: &str = ".claude";

/// The file that defines an item, below the folder of its kind.
pub fn inner_main_file(kind: Kind, name: &str) -> String {
    match kind {
        Kind::Skill => format!("{name}/SKILL.md"),
        Kind::Rule | Kind::Agent | Kind::Command => format!("{name}.md"),
    }
}

pub fn main_file(kind: Kind, name: &str) -> Result<RelPath> {
    RelPath::known(HOME).join(&format!(
        "{}/{}",
        kind.folder(),
        inner_main_file(kind, name)
    ))
}

/// The kind and name, if `path` is the file that defines an item.
pub fn item_at(path: &RelPath) -> Option<(Kind, &str)> {
    let (folder, rest) = path.inside(HOME)?.split_once('/')?;
    let kind = Kind::ALL.into_iter().find(|kind| kind.folder() == folder)?;
    Some((kind, item::main_file_name(kind, rest)?))
}

/// The slot of a file or a setting. Hooks share their entries, and servers have one in each client.
pub fn address(item: &Item) -> Result<Option<Slot>> {
    if let Some((kind, _)) = item.body.document() {
        return Ok(Some(
            item.scope.place(&main_file(kind, &item.name)?)?.into(),
        ));
    }
    let home = item.scope.place(HOME)?;
    Ok(match &item.body {
        Body::Attachment(attachment) => Some(
            home.join(attachment.beside.folder())?
                .join(&item.name)?
                .into(),
        ),
        Body::Asset(_) => Some(home.join(&item.name)?.into()),
        Body::Setting(setting) => Some(Slot {
            path: item.scope.place(SETTINGS)?,
            place: Some(setting.place.clone()),
        }),
        _ => None,
    })
}
