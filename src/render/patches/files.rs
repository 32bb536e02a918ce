//! The files under `.claude/patches/`.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::Reader;
use crate::base::path::RelPath;
use crate::base::unified::{self, Section};
use crate::project::Project;
use crate::source::tree::Tree;

pub const FOLDER: &str = ".claude/patches";

pub struct PatchFile {
    pub path: RelPath,
    pub text: String,
    pub sections: Vec<Section>,
}

/// In the order of their names, with those that the command has drafted.
pub fn load(project: &Project, reader: &Reader) -> Result<Vec<PatchFile>> {
    let folder = project.path(FOLDER);
    let mut names = BTreeSet::new();
    if let Some(tree) = Tree::folder(&folder, FOLDER, reader)? {
        names.extend(tree.files_even_ignored("", reader)?);
    }
    for drafted in reader.substituted_in(&folder) {
        names.insert(RelPath::below(&folder, &drafted)?);
    }

    let mut files = Vec::new();
    for name in names {
        let path = name.under(FOLDER);
        if matches!(&*name.extension(), "patch" | "diff") {
            let text = reader.text(&project.path(&path))?.unwrap_or_default();
            let sections = unified::parse(&text, &path)?;
            files.push(PatchFile {
                path,
                text,
                sections,
            });
        } else if !name.name().starts_with('.') && !name.stem().eq_ignore_ascii_case("readme") {
            let unread = Diagnostic::new(Code::Ignored, "this file is not applied");
            let help = "end its name in `.patch` or `.diff`";
            reader.warn(unread.at(Location::file(path)).help(help));
        }
    }
    Ok(files)
}

/// Where a new patch of the item at this address goes.
pub fn path_for(address: &RelPath) -> Result<RelPath> {
    let short = address.replacen(".claude/", "", 1);
    RelPath::known(FOLDER).join(&format!("{short}.patch"))
}

/// The paths in the project that a section's names may stand for, the likeliest first.
pub fn named_paths(section: &Section, root: &Path) -> Vec<RelPath> {
    let mut paths = Vec::new();
    for name in &section.names {
        let bare = match name.split_once('/') {
            Some((side, rest)) if side.len() == 1 => rest,
            _ => name,
        };
        // Git names a file from the top of the repository, which may lie above the project.
        let below_root = bare
            .match_indices('/')
            .filter(|(at, _)| root.ends_with(&bare[..*at]))
            .map(|(at, _)| &bare[at + 1..]);
        let short = format!(".claude/{bare}");
        let spellings = [bare, name, &short].into_iter().chain(below_root);
        paths.extend(spellings.filter_map(|spelling| RelPath::new(spelling).ok()));
    }
    paths
}
