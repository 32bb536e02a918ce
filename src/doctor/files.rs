//! Reading that names what it cannot read, and carries on.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{At, Exam};
use crate::base::frontmatter;

#[derive(Clone)]
pub struct File {
    pub path: PathBuf,
    pub at: At,
    /// With its BOM and line ends, so that a repair keeps them.
    pub text: String,
}

impl File {
    /// The lines that reach the model, with their numbers and whether they are fenced code. Frontmatter and HTML
    /// comments on lines of their own do not.
    pub fn loaded_lines(&self) -> impl Iterator<Item = (usize, &str, bool)> {
        let body = frontmatter::split(&self.text).1;
        let first = self.text[..self.text.len() - body.len()]
            .matches('\n')
            .count()
            + 1;
        let (mut is_code, mut is_comment) = (false, false);
        body.lines().zip(first..).filter_map(move |(line, number)| {
            let bare = line.trim();
            if is_comment
                || !is_code
                    && bare.starts_with("<!--")
                    && (bare.ends_with("-->") || !bare.contains("-->"))
            {
                is_comment = !bare.contains("-->");
                return None;
            }
            is_code ^= bare.starts_with("```") || bare.starts_with("~~~");
            Some((number, line, is_code))
        })
    }
}

impl Exam<'_> {
    pub(super) fn read(&self, path: &Path) -> Option<File> {
        match self.reader.document(path) {
            Ok(Some(text)) => {
                return Some(File {
                    path: path.into(),
                    at: self.at(path),
                    text,
                });
            }
            Ok(None) if path.is_symlink() => self.unreadable(path, "it is a link to nothing"),
            Ok(None) => {}
            Err(error) => self.unreadable(path, &format!("{error:#}")),
        }
        None
    }

    fn unreadable(&self, path: &Path, why: &str) {
        let at = self.at(path);
        let why = why.replace(&*path.to_string_lossy(), &at.path);
        let (why, fix) = why
            .rsplit_once("; ")
            .unwrap_or((&why, "make it readable, or remove it"));
        self.report(
            "unreadable",
            &at,
            format!("not checked, and Claude Code may not load it either: {why}"),
            fix,
        );
    }

    /// Everything but folders, down to `depth`, in a fixed order.
    pub(super) fn walk(&self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        if folder.symlink_metadata().is_err() {
            return Vec::new();
        }
        let walk = WalkDir::new(folder)
            .follow_links(true)
            .min_depth(1)
            .max_depth(depth)
            .sort_by_file_name()
            .into_iter();
        let entries = walk.filter_entry(|entry| {
            entry.file_name() != ".git" && entry.file_name() != "node_modules"
        });
        let readable = entries.filter_map(|entry| {
            entry
                .map_err(|error| {
                    self.unreadable(error.path().unwrap_or(folder), &error.to_string())
                })
                .ok()
        });
        readable
            .filter(|entry| !entry.file_type().is_dir())
            .map(walkdir::DirEntry::into_path)
            .collect()
    }
}
