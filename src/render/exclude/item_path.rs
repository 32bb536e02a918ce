//! What the paths of one item have in common in all clients.

use crate::model::item::Kind;

/// A path of the form `SCOPE/.CLIENT/KIND/NAME`, without the client.
#[derive(PartialEq)]
pub struct ItemPath<'a> {
    /// Empty, or a folder with its last slash.
    pub scope: &'a str,
    pub kind: Kind,
    /// A skill's files keep their extensions. Others differ in theirs from client to client.
    pub name: &'a str,
}

impl<'a> ItemPath<'a> {
    /// The same for a skill and for each of its files.
    pub fn top_name(&self) -> &'a str {
        self.name.split('/').next().unwrap_or_default()
    }

    pub fn of(path: &'a str) -> Option<Self> {
        let inner_starts = path.match_indices('/').map(|(at, _)| at + 1);
        [0].into_iter().chain(inner_starts).find_map(|start| {
            let (scope, rest) = path.split_at(start);
            let (_client, rest) = rest.strip_prefix('.')?.split_once('/')?;
            let (folder, name) = rest.split_once('/')?;
            let folder = if folder == "instructions" {
                Kind::Rule.folder()
            } else {
                folder
            };
            let kind = Kind::ALL.into_iter().find(|kind| kind.folder() == folder)?;
            let name = match name.rsplit_once('.') {
                Some((stem, "md" | "mdc" | "toml")) if kind != Kind::Skill => stem
                    .trim_end_matches(".agent")
                    .trim_end_matches(".instructions"),
                _ => name.trim_end_matches('/'),
            };
            Some(Self { scope, kind, name })
        })
    }
}
