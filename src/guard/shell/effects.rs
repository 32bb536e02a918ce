//! The files that well-known programs remove, write and print.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::Simple;
use crate::base::path::{self, LOOK_LIMIT};

const RSYNC_OPTIONS: &[&str] = &["-e", "--exclude", "--include", "--filter", "--exclude-from"];
const GREP_OPTIONS: &[&str] = &[
    "-e",
    "-A",
    "-B",
    "-C",
    "-m",
    "-g",
    "-t",
    "--type",
    "--regexp",
    "--glob",
    "--exclude",
    "--include",
    "--exclude-dir",
];

/// One source of a copy or move, and where it ends up.
pub(super) struct Transfer {
    pub source: String,
    pub destination: String,
}

impl Simple {
    /// What it removes or moves away: folders as well as files.
    pub fn removed(&self) -> Vec<PathBuf> {
        let git = self
            .git()
            .filter(|git| matches!(git.program(), "rm" | "mv") && !git.has("--cached"));
        let command = git.as_ref().unwrap_or(self);
        let words: Vec<String> = match command.program() {
            "rm" | "unlink" | "shred" => command.operands().map(Into::into).collect(),
            "mv" => command
                .transfers()
                .into_iter()
                .map(|moved| moved.source)
                .collect(),
            "rsync"
                if command.words.iter().any(|word| word.starts_with("--del"))
                    && !command.is_dry_run() =>
            {
                command
                    .transfers()
                    .into_iter()
                    .map(|copied| copied.destination)
                    .collect()
            }
            _ => Vec::new(),
        };
        words.iter().flat_map(|word| command.paths(word)).collect()
    }

    /// The paths that `git checkout` or `git restore` takes back to an earlier state.
    pub fn reverted(&self) -> Vec<PathBuf> {
        let Some(git) = self.git() else {
            return Vec::new();
        };
        git.reverted_words()
            .iter()
            .flat_map(|word| git.paths(word))
            .collect()
    }

    /// The same as they are written, for git's subcommand.
    pub(super) fn reverted_words(&self) -> Vec<String> {
        let git = self.without_options(&["-b", "-B", "-s", "--source", "--orphan"]);
        let operands = git.operands().map(String::from);
        match (
            git.program(),
            git.words.iter().position(|word| word == "--"),
        ) {
            ("restore", _) if !git.only_unstages() => operands.collect(),
            ("checkout", Some(at)) => git.words[at + 1..].into(),
            // Without `--`, only the disk tells a path from a branch.
            ("checkout", None) => {
                let is_path = |word: &String| {
                    word.contains('*') || git.resolve(word).is_some_and(|it| it.exists())
                };
                operands.filter(is_path).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether the flags of a `git restore` leave the work tree alone.
    pub fn only_unstages(&self) -> bool {
        self.has_flag("S", "staged") && !self.has_flag("W", "worktree")
    }

    /// Whether a `git checkout` or `git switch` goes ahead over uncommitted changes.
    pub fn overrides_changes(&self) -> bool {
        self.has_flag("f", "force") || self.has("--discard-changes")
    }

    /// The files that it plainly creates or changes. What a script does inside is not seen.
    pub fn written(&self) -> Vec<PathBuf> {
        let mut words: Vec<String> = self.outputs.clone();
        match self.program() {
            "tee" | "touch" | "truncate" | "chmod" | "chown" | "sponge" => {
                words.extend(self.operands().map(Into::into));
            }
            "sed" | "perl" | "yq" if self.edits_in_place() => {
                words.extend(self.operands_after_script());
            }
            "cp" | "mv" | "install" | "ln" | "rsync" if !self.is_dry_run() => {
                for Transfer {
                    source,
                    destination,
                } in self.transfers()
                {
                    if self.program() != "ln"
                        && let Some(folder) = self.resolve(&source)
                        && folder.is_dir()
                    {
                        let inside = first_entries(&folder);
                        words.extend(inside.iter().map(|inner| format!("{destination}/{inner}")));
                    }
                    words.push(destination);
                }
            }
            "dd" => {
                let outputs = self.operands().filter_map(|word| word.strip_prefix("of="));
                words.extend(outputs.map(Into::into));
            }
            _ => {}
        }
        words.iter().flat_map(|word| self.paths(word)).collect()
    }

    /// The files whose content it would print.
    pub fn shown(&self) -> Vec<PathBuf> {
        match self.program() {
            _ if self.is_captured => Vec::new(),
            "cat" | "head" | "tail" | "less" | "more" | "bat" | "nl" | "tac" | "strings"
            | "xxd" | "od" | "base64" | "sort" | "cut" | "diff" => self.files_read(self.operands()),
            "grep" | "egrep" | "rg" => self.shown_by_search(),
            // The first operand of these is their program.
            "sed" if !self.has_flag("i", "in-place") => self.files_read(self.operands().skip(1)),
            "awk" => self.files_read(self.without_options(&["-F", "-v"]).operands().skip(1)),
            _ => Vec::new(),
        }
    }

    fn shown_by_search(&self) -> Vec<PathBuf> {
        let search = self.without_options(GREP_OPTIONS);
        let prints_no_lines = ["quiet", "count", "files-with-matches"]
            .iter()
            .any(|long| search.has_flag("qlLc", long));
        if prints_no_lines {
            return Vec::new();
        }

        // Unless an option gives the pattern, the first operand does.
        let has_pattern_option = self
            .words
            .iter()
            .any(|word| word.starts_with("-e") || word == "--regexp");
        self.files_read(search.operands().skip(usize::from(!has_pattern_option)))
    }

    /// The paths of these operands and of the input redirections.
    fn files_read<'a>(&'a self, operands: impl Iterator<Item = &'a str>) -> Vec<PathBuf> {
        let words = operands.chain(self.inputs.iter().map(String::as_str));
        words.flat_map(|word| self.paths(word)).collect()
    }

    pub(super) fn edits_in_place(&self) -> bool {
        // The `i` in perl's `-Mstrict` or `-Ilib` is not a flag.
        let flags = self.without_options(&["-M", "-I"]);
        flags.has_flag("i", "in-place") || self.has("--inplace")
    }

    /// The files of `sed` and its like. The first operand is the script, unless a flag holds that.
    pub(super) fn operands_after_script(&self) -> Vec<String> {
        let holds_script = |word: &String| {
            (word.len() > 2 && word.starts_with("-e")) || word.starts_with("--expression=")
        };
        let scripts = usize::from(!self.words.iter().any(holds_script));
        self.operands().skip(scripts).map(String::from).collect()
    }

    pub(super) fn is_dry_run(&self) -> bool {
        self.program() == "rsync" && self.has_flag("n", "dry-run")
    }

    pub(super) fn transfers(&self) -> Vec<Transfer> {
        let is_rsync = self.program() == "rsync";
        let command = self.without_options(if is_rsync { RSYNC_OPTIONS } else { &[] });
        let mut sources: Vec<&str> = command.operands().collect();

        let target = match self.option_value(&["-t", "--target-directory"]) {
            Some(named) if !is_rsync => {
                sources.retain(|source| *source != named);
                named
            }
            _ => sources.pop().unwrap_or_default(),
        };
        let is_folder =
            target.ends_with('/') || self.resolve(target).is_some_and(|path| path.is_dir());

        let mut transfers = Vec::new();
        for source in sources {
            // To rsync, `folder/` means what is in it.
            let named = if is_rsync {
                source
            } else {
                source.trim_end_matches('/')
            };
            let name = named.rsplit('/').next().unwrap_or_default();
            let destination = if is_folder {
                format!("{target}/{name}")
            } else {
                target.into()
            };
            transfers.push(Transfer {
                source: source.into(),
                destination,
            });
        }
        transfers
    }
}

/// As much of a folder's top two levels as a hook has time for, by relative path.
fn first_entries(folder: &Path) -> Vec<String> {
    WalkDir::new(folder)
        .min_depth(1)
        .max_depth(2)
        .into_iter()
        .filter_map(Result::ok)
        .take(LOOK_LIMIT)
        .filter_map(|entry| Some(path::with_slashes(entry.path().strip_prefix(folder).ok()?)))
        .collect()
}
