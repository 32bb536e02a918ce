//! Finds the merge at hand, and asks git for the files that both of its sides changed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};

use super::reflog::{self, Finished};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{decode, disk, git, text};

/// Git keeps one of these while it waits for a conflict to be settled. After `git stash pop` there
/// is only `AUTO_MERGE`.
const SIGNS: [&str; 6] = [
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "AUTO_MERGE",
    "MERGE_MSG",
    "rebase-apply",
];
const REFLOG: &str = "logs/HEAD";
/// In the git folder: a line for each lock that orchex has left behind during a merge.
const NOTES: &str = "orchex-merges";
const NOTES_KEPT: usize = 100;
const TIME_LIMIT: Duration = Duration::from_secs(20);

enum Stage {
    /// `git merge` waits for its commit.
    Merging,
    /// A rebase or the like has stopped. Only the index knows its sides.
    Stopped,
    Committed(Finished),
}

pub struct Merge {
    root: PathBuf,
    git_folder: PathBuf,
    stage: Stage,
    /// The reflog's last line from before the merge. It names the merge before and after its commit.
    after: String,
    /// When git stopped. It tells a merge that was aborted from the next try.
    stopped: Option<SystemTime>,
}

/// The ids of a file's blobs: the base, ours and theirs. Each is `None` where there was no file.
pub type Blobs = [Option<String>; 3];

impl Merge {
    /// Goes by the files in the git folder, so that an ordinary run starts no process.
    pub fn find(root: &Path) -> Option<Self> {
        let git_folder = git::folder_of(git::top_of(root)?);
        let modified = |name| fs::metadata(git_folder.join(name)).ok()?.modified().ok();
        let sign = SIGNS.into_iter().find_map(|name| {
            let time = modified(name)?;
            let is_left_over = name == "AUTO_MERGE" && Some(time) < modified(REFLOG);
            if is_left_over {
                return None;
            }
            Some((name, time))
        });

        let log = reflog::tail(&git_folder.join(REFLOG)).unwrap_or_default();
        let last = log.lines().last().unwrap_or_default();
        let (stage, after) = match sign {
            Some(("MERGE_HEAD", _)) => (Stage::Merging, last),
            Some(_) => (Stage::Stopped, last),
            None => {
                let (finished, before) = reflog::last_merge(&log)?;
                (Stage::Committed(finished), before)
            }
        };
        Some(Self {
            root: root.into(),
            git_folder,
            stage,
            after: after.into(),
            stopped: sign.map(|(_, time)| time),
        })
    }

    pub fn is_committed(&self) -> bool {
        matches!(self.stage, Stage::Committed(_))
    }

    /// Whether orchex has left the lock with this hash behind since the merge began.
    pub fn is_noted(&self, lock: &str) -> bool {
        let [merge, attempt] = self.note_for(lock);
        self.notes().lines().any(|line| {
            line.starts_with(&merge) && (self.is_committed() || line.ends_with(&attempt))
        })
    }

    pub fn note(&self, lock: &str) -> Result<()> {
        if self.is_noted(lock) {
            return Ok(());
        }
        let notes = self.notes() + &self.note_for(lock).join(" ");
        let lines: Vec<&str> = notes.lines().collect();
        let kept = lines[lines.len().saturating_sub(NOTES_KEPT)..].join("\n") + "\n";
        disk::write(&self.git_folder.join(NOTES), &kept.into(), false)
    }

    fn notes(&self) -> String {
        fs::read_to_string(self.git_folder.join(NOTES)).unwrap_or_default()
    }

    fn note_for(&self, lock: &str) -> [String; 2] {
        // A repository may hold several projects, and may be moved.
        let top = git::top_of(&self.root);
        let project = top.and_then(|top| self.root.strip_prefix(top).ok());
        [
            format!("{project:?} {} {lock}", self.after),
            format!("{:?}", self.stopped),
        ]
        .map(|part| text::hash(part.as_bytes()))
    }

    /// The project's files that both sides changed. Empty where git cannot say, as in a shallow
    /// clone.
    pub fn contested(&self) -> BTreeMap<String, Blobs> {
        let mut files = match &self.stage {
            Stage::Merging => self.changed_by_both("HEAD", "MERGE_HEAD"),
            Stage::Committed(merge) => self.changed_by_both(&merge.ours, &merge.theirs),
            Stage::Stopped => None,
        }
        .unwrap_or_default();
        if !self.is_committed() {
            // The index still knows the sides of a file after `git add`.
            for flag in ["--resolve-undo", "--unmerged"] {
                files.append(&mut self.in_index(flag).unwrap_or_default());
            }
        }
        files
    }

    fn changed_by_both(&self, ours: &str, theirs: &str) -> Option<BTreeMap<String, Blobs>> {
        let base = self.git(&["merge-base", ours, theirs])?;
        let mut theirs = self.changes(base.trim(), theirs)?;
        let mut files = BTreeMap::new();
        for (path, [old, ours]) in self.changes(base.trim(), ours)? {
            if let Some([_, theirs]) = theirs.remove(&path)
                && theirs != ours
            {
                files.insert(path, [old, ours, theirs]);
            }
        }
        Some(files)
    }

    /// The old and the new blob of each file that differs between two commits.
    fn changes(&self, from: &str, to: &str) -> Option<BTreeMap<String, [Option<String>; 2]>> {
        let listed = self.git(&["diff-tree", "-r", "-z", "--relative", from, to, "--"])?;
        let mut fields = listed.split('\0');
        let mut changes = BTreeMap::new();
        while let (Some(head), Some(path)) = (fields.next(), fields.next()) {
            let blob = |index| {
                let id = head.split(' ').nth(index);
                id.filter(|id| id.contains(|digit| digit != '0'))
                    .map(String::from)
            };
            changes.insert(path.into(), [blob(2), blob(3)]);
        }
        Some(changes)
    }

    fn in_index(&self, flag: &str) -> Option<BTreeMap<String, Blobs>> {
        let mut files: BTreeMap<String, Blobs> = BTreeMap::new();
        for entry in self.git(&["ls-files", "-z", flag])?.split_terminator('\0') {
            let (head, path) = entry.split_once('\t')?;
            let (id, stage) = head.split_once(' ')?.1.split_once(' ')?;
            let index = ["1", "2", "3"].iter().position(|known| *known == stage)?;
            files.entry(path.into()).or_default()[index] = Some(id.into());
        }
        Some(files)
    }

    /// The texts of the blobs, with LF line ends. A file that was not there is empty.
    pub fn texts(&self, blobs: &Blobs) -> Result<[String; 3]> {
        let mut texts: [String; 3] = Default::default();
        for (text, id) in texts.iter_mut().zip(blobs) {
            let Some(id) = id else { continue };
            let Some(read) = self.text(id) else {
                let message = format!("git cannot show {id}, which is one side of the merge");
                bail!(Diagnostic::new(Code::External, message).help("run the command again"));
            };
            *text = read;
        }
        Ok(texts)
    }

    /// The file as the merge's commit has it.
    pub fn committed_text(&self, path: &str) -> Option<String> {
        let Stage::Committed(merge) = &self.stage else {
            return None;
        };
        self.text(&format!("{}:./{path}", merge.result))
    }

    fn text(&self, name: &str) -> Option<String> {
        let text = self.git(&["cat-file", "blob", name])?;
        Some(decode::without_mark(&text).replace("\r\n", "\n"))
    }

    fn git(&self, arguments: &[&str]) -> Option<String> {
        git::ask_within(&self.root, arguments, "", TIME_LIMIT)
    }
}
