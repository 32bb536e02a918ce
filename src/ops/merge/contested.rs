//! One file that both sides of a merge changed, and what the user has done with it so far.

use anyhow::{Result, bail};

use super::lines;
use crate::base::conflict;
use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::path::RelPath;
use crate::base::text;

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    /// It holds markers, from this line on.
    Marked(usize),
    /// It is one side's file, and so lacks what the other side did.
    Taken,
    /// Git, orchex or the user has merged it.
    Merged,
}

/// Every text in it has LF line ends.
pub struct Contested {
    pub path: RelPath,
    pub progress: Progress,
    /// As it is on the disk.
    pub now: String,
    /// The base, ours and theirs. If a side was taken, that one counts as ours.
    pub versions: [String; 3],
    saved: Text,
}

impl Contested {
    pub fn new(path: RelPath, saved: Text, mut versions: [String; 3]) -> Self {
        let now = saved.clone().into_lf();
        if now == versions[2] {
            versions.swap(1, 2);
        }
        // Markers that a side has committed may be an example in its text.
        let is_example = |line: usize| {
            let marker = now.lines().nth(line - 1);
            let mut lines = versions.iter().flat_map(|version| version.lines());
            lines.any(|line| Some(line) == marker)
        };
        let marked = match conflict::first_line(&now) {
            Some(line) if is_example(line) => conflict::first_line_in_markdown(&now),
            line => line,
        };
        let progress = match marked {
            _ if now == versions[1] => Progress::Taken,
            Some(line) => Progress::Marked(line),
            None => Progress::Merged,
        };
        Self {
            path,
            progress,
            now,
            versions,
            saved,
        }
    }

    pub fn in_git(&self) -> [&str; 3] {
        self.versions.each_ref().map(String::as_str)
    }

    pub fn is_gits_work(&self) -> bool {
        lines::is_gits_work(&self.now, self.in_git())
    }

    /// The texts to merge. They come from the markers where somebody has edited the file, so that
    /// the edit is kept.
    pub fn to_merge(&self, parses: impl Fn(&str) -> bool) -> Result<[String; 3]> {
        let Progress::Marked(line) = self.progress else {
            return Ok(self.versions.clone());
        };
        let [ours, theirs] = conflict::sides(&self.now);
        let is_usable = |side: &str| conflict::first_line(side).is_none() && parses(side);
        if is_usable(&ours) && is_usable(&theirs) {
            return Ok([self.versions[0].clone(), ours, theirs]);
        }
        if !self.is_gits_work() {
            bail!(conflict::unresolved(&self.path, line));
        }
        Ok(self.versions.clone())
    }

    /// An error while the markers stand. Once a side is taken, the user has chosen, and it is only
    /// a warning.
    pub fn clash(&self, what: &str) -> Result<Diagnostic> {
        let path = &self.path;
        let Progress::Marked(line) = self.progress else {
            let message = format!(
                "both sides of the merge changed {what}, and it stays as on the side that you took"
            );
            return Ok(Diagnostic::new(Code::Caution, message).at(Location::file(path)));
        };
        let message = format!("merge conflict: both sides changed {what}, so nothing was changed");
        let help = format!(
            "choose by hand, or with `git checkout --ours {path}` or `--theirs`, \
             and run `orchex sync` to merge the rest"
        );
        bail!(
            Diagnostic::new(Code::MergeConflict, message)
                .at(Location::line(path, line))
                .help(help)
        )
    }

    /// The bytes of `merged`, saved as the file is.
    pub fn encode(&self, merged: &str) -> Vec<u8> {
        let newline = text::line_ending(&self.saved.content);
        self.saved.encode(&merged.replace('\n', newline))
    }
}
