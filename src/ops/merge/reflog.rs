//! Finds a finished merge or rebase in the reflog of HEAD.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

const TAIL: u64 = 16 << 10;

/// The commits of a merge, as git's commands take them.
pub struct Finished {
    pub ours: String,
    pub theirs: String,
    pub result: String,
}

/// One line: HEAD went from `old` to `new`.
struct Move<'a> {
    old: &'a str,
    new: &'a str,
    /// Such as `commit (amend)`, or `pull --rebase (start)`.
    action: &'a str,
    detail: &'a str,
}

impl<'a> Move<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (ids, message) = line.split_once('\t').unwrap_or((line, ""));
        let (action, detail) = message.split_once(": ").unwrap_or((message, ""));
        let mut ids = ids.split(' ');
        Some(Self {
            old: ids.next()?,
            new: ids.next()?,
            action,
            detail,
        })
    }

    /// One by the strategy `ours` is as its author meant it.
    fn is_merge(&self) -> bool {
        let is_automatic = !self.action.starts_with("commit")
            && self.detail.starts_with("Merge made by ")
            && !self.detail.contains("'ours'");
        is_automatic || self.action == "commit (merge)"
    }
}

pub fn tail(path: &Path) -> Option<String> {
    let mut file = File::open(path).ok()?;
    let start = file.metadata().ok()?.len().saturating_sub(TAIL);
    file.seek(SeekFrom::Start(start)).ok()?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into())
}

/// The merge made in this checkout from which only plain commits lead to HEAD, and the line before
/// it. A merge that came from elsewhere is as its author meant it.
pub fn last_merge(reflog: &str) -> Option<(Finished, &str)> {
    let mut head = Move::parse(reflog.lines().last()?)?.new;
    // An amended merge is still the merge.
    let mut result = head;
    let mut lines = reflog.lines().rev();
    while let Some(line) = lines.next() {
        let step = Move::parse(line)?;
        if step.new != head {
            continue;
        }
        if step.is_merge() {
            let merge = Finished {
                ours: format!("{head}^1"),
                theirs: format!("{head}^2"),
                result: result.into(),
            };
            return Some((merge, lines.next().unwrap_or_default()));
        }
        match step.action {
            "commit (amend)" => head = step.old,
            "commit" => (head, result) = (step.old, step.old),
            action if action.ends_with("(finish)") => return rebase(lines, result),
            _ => {}
        }
    }
    None
}

/// `earlier` are the lines before a rebase's end, the latest first. Only one that went on after a
/// stop counts, since another can have lost nothing but the commits that the user dropped.
fn rebase<'a>(
    mut earlier: impl Iterator<Item = &'a str>,
    result: &str,
) -> Option<(Finished, &'a str)> {
    let mut before_stop = None;
    let mut has_gone_on = false;
    loop {
        let line = earlier.next()?;
        let step = Move::parse(line)?;
        if has_gone_on {
            before_stop.get_or_insert(line);
        }
        has_gone_on |= step.action.ends_with("(continue)") || step.action == "commit";
        if step.action.ends_with("(start)") {
            let merge = Finished {
                ours: step.new.into(),
                theirs: step.old.into(),
                result: result.into(),
            };
            return Some((merge, before_stop?));
        }
    }
}
