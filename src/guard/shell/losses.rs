//! What a command would delete, overwrite or discard, as far as its words tell.

use std::path::PathBuf;

use super::{CHANGED_FILES, KNOWN_VARIABLES, MOST_FILES, SOME_FILE, Simple};

pub enum Loss {
    /// A file, or a folder with all in it. It may hold wildcards.
    Path(PathBuf),
    /// Some of the files below this folder.
    Somewhere(PathBuf),
    /// The paths cannot be known.
    Anywhere,
}

/// Those of a whole line, in which a file may be moved first and deleted under its new name.
pub fn losses_of_line(commands: &[Simple]) -> Vec<Loss> {
    let last_rm = commands.iter().rposition(|it| it.program() == "rm");
    let moves = commands[..last_rm.unwrap_or(0)]
        .iter()
        .filter(|it| it.program() == "mv");
    let moved = moves.flat_map(Simple::removed).map(Loss::Path);
    commands
        .iter()
        .flat_map(Simple::losses)
        .chain(moved)
        .collect()
}

impl Simple {
    pub fn losses(&self) -> Vec<Loss> {
        if self.is_remote {
            return Vec::new();
        }
        let mut losses = self.losses_here();
        losses.extend(self.after_failed_cd().iter().flat_map(Self::losses_here));
        losses
    }

    fn losses_here(&self) -> Vec<Loss> {
        // A file in a variable is written to far more often than it is overwritten by mistake.
        let outputs = self.truncated.iter().flat_map(|word| self.paths(word));
        let mut losses: Vec<Loss> = outputs.map(Loss::Path).collect();
        // The variable of a loop, though, names a file that is there.
        if self.truncated.iter().any(|word| word.starts_with("${")) {
            losses.push(Loss::Anywhere);
        }
        if let Some(git) = self.git() {
            losses.extend(git.losses_of_git());
        } else if let Some(words) = self.lost_words() {
            losses.extend(self.losses_at(&words));
        }
        losses
    }

    /// `None` for a command that destroys nothing, and empty if its input names the files.
    fn lost_words(&self) -> Option<Vec<String>> {
        let operands = self.operands().map(String::from);
        let if_any = |words: Vec<String>| if words.is_empty() { None } else { Some(words) };
        match self.program() {
            "rm" | "unlink" | "shred" | "rimraf" | "truncate" => Some(operands.collect()),
            "tee" | "sponge" if !self.has_flag("a", "append") => {
                if_any(operands.filter(|word| !word.contains('$')).collect())
            }
            "sed" | "perl" | "yq" if self.edits_in_place() => Some(self.operands_after_script()),
            "curl" | "sort" | "wget" => {
                let flag = if self.program() == "wget" { "-O" } else { "-o" };
                let file = self.option_value(&[flag, "--output", "--output-document"]);
                Some(vec![file.filter(|it| !it.contains('$'))?.into()])
            }
            "dd" => {
                let file = self.operands().find_map(|word| word.strip_prefix("of="))?;
                Some(vec![file.into()])
            }
            "cp" | "mv" if self.has_flag("n", "no-clobber") => None,
            "cp" | "mv" | "install" | "ln" | "rsync" if !self.is_dry_run() => {
                let transfers = self.transfers().into_iter();
                if_any(transfers.map(|it| it.destination).collect())
            }
            _ => None,
        }
    }

    fn losses_of_git(&self) -> Vec<Loss> {
        if self.git_reaches_any_file() {
            return vec![Loss::Anywhere];
        }
        let Some(pathspecs) = self.lost_pathspecs() else {
            return Vec::new();
        };
        self.losses_at(&pathspecs.into_iter().map(widened).collect::<Vec<_>>())
    }

    fn git_reaches_any_file(&self) -> bool {
        match self.program() {
            "reset" => self.has("--hard") || self.has("--merge"),
            "read-tree" | "checkout-index" => self.has_flag("uf", "force"),
            "merge" | "rebase" | "cherry-pick" | "revert" | "am" => {
                self.has("--abort") || self.has("--skip")
            }
            "apply" => self.has_flag("R", "reverse"),
            "submodule" => self.has_flag("f", "force"),
            _ => false,
        }
    }

    /// As `lost_words`, for git's subcommand.
    fn lost_pathspecs(&self) -> Option<Vec<String>> {
        let operands = self.operands().map(String::from);
        match self.program() {
            "clean" if !self.has_flag("n", "dry-run") => {
                let command = self.without_options(&["-e", "--exclude"]);
                let mut named: Vec<String> = command.operands().map(String::from).collect();
                if named.is_empty() {
                    named.push(".".into());
                }
                Some(named)
            }
            "rm" if !self.has("--cached") => Some(operands.collect()),
            "mv" if self.has_flag("f", "force") => Some(operands.last().into_iter().collect()),
            "checkout" | "switch" | "restore" => {
                let words = self.reverted_words();
                let flags = self.without_options(&["-b", "-B", "-c", "-C"]);
                // The paths may come from `xargs`, or from a variable.
                let is_open =
                    self.operands().next().is_none() || self.operands().any(|it| it.contains('$'));
                let may_hide_paths = is_open && self.program() != "switch";
                if words.is_empty() && !flags.overrides_changes() && !may_hide_paths {
                    return None;
                }
                Some(words)
            }
            _ => None,
        }
    }

    /// Without any word, they come from its input.
    fn losses_at(&self, words: &[String]) -> Vec<Loss> {
        if words.is_empty() {
            return vec![Loss::Anywhere];
        }
        let mut losses = Vec::new();
        for word in words {
            if word == "-" || word.contains("(mktemp") || word.contains("`mktemp") {
                continue;
            }
            let known = known_start(word);
            let found: Vec<Loss> = if known.len() == word.len() {
                self.paths(word).into_iter().map(Loss::Path).collect()
            } else if let Some(slash) = known.rfind('/') {
                let folders = self.paths(&known[..=slash]);
                folders.into_iter().map(Loss::Somewhere).collect()
            } else {
                Vec::new()
            };
            if found.is_empty() {
                losses.push(Loss::Anywhere);
            }
            losses.extend(found);
        }
        losses
    }
}

/// Git's own wildcards cross folders.
fn widened(pathspec: String) -> String {
    let Some((start, _)) = pathspec.split_once(['*', ':']) else {
        return pathspec;
    };
    let folder = start.rsplit_once('/').map_or("", |(folder, _)| folder);
    format!("./{folder}/{SOME_FILE}")
}

/// The word up to the first part whose value cannot be known.
fn known_start(word: &str) -> &str {
    let rest = KNOWN_VARIABLES
        .into_iter()
        .find_map(|name| word.strip_prefix('$')?.strip_prefix(name))
        .unwrap_or(word);
    // A range such as `{1..3}` is not spelt out.
    let braces = if word.contains("..") { "{" } else { SOME_FILE };
    let marks = [braces, MOST_FILES, CHANGED_FILES, "!(", "$", "`"];
    match marks.iter().filter_map(|mark| rest.find(mark)).min() {
        Some(at) => &word[..word.len() - rest.len() + at],
        None => word,
    }
}
