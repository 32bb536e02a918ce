//! Recognises a symlink that git checked out as a file that holds its target, which it does under
//! `core.symlinks=false`. Once committed, any change of that text breaks the link for everyone.

use std::collections::BTreeMap;
use std::fs;

use crate::base::git;
use crate::base::path::{self, RelPath};
use crate::project::Project;

/// Git's mode for a symlink.
const LINK_MODE: &str = "120000 ";

pub struct TextLinks<'a> {
    project: &'a Project,
    answers: BTreeMap<RelPath, bool>,
}

impl<'a> TextLinks<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self {
            project,
            answers: BTreeMap::new(),
        }
    }

    pub fn includes(&mut self, name: &RelPath) -> bool {
        let answer = self.answers.entry(name.clone());
        *answer.or_insert_with(|| is_text_link(self.project, name))
    }

    /// All that have been found.
    pub fn found(&self) -> impl Iterator<Item = &RelPath> {
        let links = self.answers.iter().filter(|(_, is_link)| **is_link);
        links.map(|(name, _)| name)
    }
}

/// A link's target is one short line with no line end.
fn could_be_target(bytes: &[u8]) -> bool {
    (1..=path::LENGTH_LIMIT).contains(&bytes.len()) && !bytes.contains(&b'\n')
}

fn is_text_link(project: &Project, name: &RelPath) -> bool {
    let file = project.path(name);
    let is_short = |meta: fs::Metadata| meta.is_file() && meta.len() <= path::LENGTH_LIMIT as u64;
    if !file.metadata().is_ok_and(is_short)
        || !fs::read(&file).is_ok_and(|bytes| could_be_target(&bytes))
    {
        return false;
    }
    // Asked in the file's own folder, since that may belong to another repository.
    let real = path::resolve(&file);
    let (Some(folder), Some(name)) = (real.parent(), real.file_name()) else {
        return false;
    };
    let name = name.to_string_lossy();
    let question = ["--literal-pathspecs", "ls-files", "--stage", "--", &name];
    git::ask_quickly(folder, &question).is_some_and(|entry| entry.starts_with(LINK_MODE))
}
