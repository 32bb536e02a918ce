//! Where Claude Code looks for each kind of item.

use anyhow::Result;

use crate::base::path::RelPath;
use crate::model::item::Kind;

pub fn main_file(kind: Kind, name: &str) -> Result<RelPath> {
    let file = if kind == Kind::Skill {
        format!("{name}/SKILL.md")
    } else {
        format!("{name}.md")
    };
    RelPath::known(".claude").join(kind.folder())?.join(&file)
}

/// The kind and name, if `path` is the main file of something under `.claude/`.
pub fn item_at(path: &RelPath) -> Option<(Kind, &str)> {
    let (folder, rest) = path.inside(".claude")?.split_once('/')?;
    match Kind::ALL.into_iter().find(|kind| kind.folder() == folder)? {
        Kind::Skill => rest
            .strip_suffix("/SKILL.md")
            .filter(|name| !name.contains('/'))
            .map(|name| (Kind::Skill, name)),
        kind => rest.strip_suffix(".md").map(|name| (kind, name)),
    }
}
