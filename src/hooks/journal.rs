//! A session's edits, in order. Each line is `LINES<tab>FILE`, or the name of a milestone.

use std::collections::BTreeSet;

use strum::{AsRefStr, Display};

use super::session::Session;

const FILE: &str = "journal";
/// For advice only the recent past matters, however long the session has been.
const RECENT_LINES: usize = 500;
const FILE_LIMIT: usize = 100;
/// Throwaway files are worth no advice.
const SCRATCH: &str = ".scratch/";

/// Something that has happened to all the edits before it.
#[derive(Clone, Copy, AsRefStr, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Milestone {
    /// A test run has ended, whether or not it passed.
    Tried,
    /// A test run has passed.
    Tested,
    /// A reviewer has finished.
    Reviewed,
    /// The guards' `before_stop` checks have run, and no longer block.
    Checked,
}

pub fn note_edit(session: &Session, file: &str, lines: usize) {
    session.append(FILE, &format!("{lines}\t{file}"));
}

pub fn note_milestone(session: &Session, milestone: Milestone) {
    session.append(FILE, milestone.as_ref());
}

pub struct Journal(String);

/// The edits since a milestone.
pub struct Edits<'a> {
    /// Each file once, the latest first.
    pub files: Vec<&'a str>,
    pub lines: usize,
}

impl Journal {
    pub fn read(session: &Session) -> Self {
        Self(session.get(FILE).unwrap_or_default())
    }

    /// Only the files that pass `counts` are included.
    pub fn since(&self, milestone: Milestone, counts: impl Fn(&str) -> bool) -> Edits<'_> {
        let mut start = self.start_of(milestone);
        if matches!(milestone, Milestone::Tried) {
            start = start.max(self.start_of(Milestone::Tested));
        }
        self.edits_from(start, counts)
    }

    /// Without the limits of `since`, for a guard, which must miss none.
    pub fn every_file_since(&self, milestone: Milestone) -> BTreeSet<&str> {
        let entries = self.0[self.start_of(milestone)..].lines();
        let edits = entries.filter_map(|entry| entry.split_once('\t'));
        edits.map(|(_, file)| file).collect()
    }

    /// It changes each time that the milestone is reached.
    pub fn start_of(&self, milestone: Milestone) -> usize {
        let found = self.0.rfind(&format!("\n{milestone}\n"));
        found.map_or(0, |at| at + 1)
    }

    /// The files that the session has edited, the latest first.
    pub fn files(&self) -> Vec<&str> {
        self.edits_from(0, |_| true).files
    }

    fn edits_from(&self, start: usize, counts: impl Fn(&str) -> bool) -> Edits<'_> {
        let mut edits = Edits {
            files: Vec::new(),
            lines: 0,
        };
        for entry in self.0[start..].lines().rev().take(RECENT_LINES) {
            if let Some((lines, file)) = entry.split_once('\t')
                && !file.starts_with(SCRATCH)
                && counts(file)
            {
                edits.lines += lines.parse().unwrap_or(0);
                if edits.files.len() < FILE_LIMIT && !edits.files.contains(&file) {
                    edits.files.push(file);
                }
            }
        }
        edits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_milestone_hides_the_edits_before_it() {
        let journal = Journal("1\ta\ntested\n2\tb\nreviewed\n4\tc\n8\tb\n".into());
        let cases = [
            (Milestone::Tested, 14, &["b", "c"][..]),
            (Milestone::Tried, 14, &["b", "c"]),
            (Milestone::Reviewed, 12, &["b", "c"]),
            (Milestone::Checked, 15, &["b", "c", "a"]),
        ];
        for (milestone, lines, files) in cases {
            let edits = journal.since(milestone, |_| true);
            assert_eq!(edits.lines, lines, "{milestone}");
            assert_eq!(edits.files, files, "{milestone}");
        }
    }
}
