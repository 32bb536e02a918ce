//! What a command would delete, overwrite or discard, as far as its words tell.

use std::path::PathBuf;

use super::{CHANGED_FILES, MOST_FILES, SOME_FILE, Simple};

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
        match self.git() {
            Some(git) => losses.extend(git.losses_of_git()),
            None => losses.extend(
                self.lost_words()
                    .iter()
                    .flat_map(|words| self.losses_at(words)),
            ),
        }
        losses
    }

    /// `None` for a program that destroys nothing.
    fn lost_words(&self) -> Option<Vec<String>> {
        let operands = self.operands().map(String::from);
        Some(match self.program() {
            "rm" | "unlink" | "shred" | "rimraf" | "truncate" => operands.collect(),
            "tee" | "sponge" if !self.has_flag("a", "append") => Some(
                operands
                    .filter(|word| !word.contains('$'))
                    .collect::<Vec<_>>(),
            )
            .filter(|it| !it.is_empty())?,
            "sed" | "perl" | "yq" if self.edits_in_place() => {
                let has_script = self
                    .words
                    .iter()
                    .any(|it| it.len() > 2 && it.starts_with("-e"));
                operands.skip(usize::from(!has_script)).collect()
            }
            "curl" | "sort" | "wget" => {
                let flag = if self.program() == "wget" { "-O" } else { "-o" };
                let file = self.option_value(&[flag, "--output", "--output-document"]);
                vec![file.filter(|it| !it.contains('$'))?.into()]
            }
            "dd" => vec![
                self.operands()
                    .find_map(|word| word.strip_prefix("of="))?
                    .into(),
            ],
            "cp" | "mv" if self.has_flag("n", "no-clobber") => return None,
            "cp" | "mv" | "install" | "ln" | "rsync" if !self.is_dry_run() => {
                let transfers = self.transfers().into_iter();
                Some(transfers.map(|it| it.destination).collect::<Vec<_>>())
                    .filter(|it| !it.is_empty())?
            }
            _ => return None,
        })
    }

    fn losses_of_git(&self) -> Vec<Loss> {
        let is_forced = self.has_flag("f", "force") || self.has("--discard-changes");
        let words: Vec<String> = match self.program() {
            "reset" if self.has("--hard") || self.has("--merge") => return vec![Loss::Anywhere],
            "read-tree" | "checkout-index" if self.has_flag("uf", "force") => {
                return vec![Loss::Anywhere];
            }
            "merge" | "rebase" | "cherry-pick" | "revert" | "am"
                if self.has("--abort") || self.has("--skip") =>
            {
                return vec![Loss::Anywhere];
            }
            "apply" if self.has_flag("R", "reverse") => return vec![Loss::Anywhere],
            "submodule" if is_forced => return vec![Loss::Anywhere],
            "clean" if !self.has_flag("n", "dry-run") => {
                let command = self.without_options(&["-e", "--exclude"]);
                let named: Vec<String> = command.operands().map(String::from).collect();
                if named.is_empty() {
                    vec![".".into()]
                } else {
                    named
                }
            }
            "rm" if !self.has("--cached") => self.operands().map(String::from).collect(),
            "mv" if is_forced => self
                .operands()
                .last()
                .map(String::from)
                .into_iter()
                .collect(),
            "checkout" | "switch" | "restore" => {
                let switches = self.without_options(&["-b", "-B", "-c", "-C"]);
                let words = self.reverted_words();
                let is_forced = switches.has_flag("f", "force") || self.has("--discard-changes");
                // The paths may come from `xargs`, or from a variable.
                let is_open =
                    self.operands().next().is_none() || self.operands().any(|it| it.contains('$'));
                if words.is_empty() && !is_forced && (!is_open || self.program() == "switch") {
                    return Vec::new();
                }
                words
            }
            _ => return Vec::new(),
        };
        // Git's own wildcards cross folders.
        let widened = |word: String| match word.split_once(['*', ':']) {
            Some((start, _)) => format!(
                "./{}/{SOME_FILE}",
                start.rsplit_once('/').map_or("", |it| it.0)
            ),
            None => word,
        };
        self.losses_at(&words.into_iter().map(widened).collect::<Vec<_>>())
    }

    /// Without any word, they come from its input.
    fn losses_at(&self, words: &[String]) -> Vec<Loss> {
        if words.is_empty() {
            return vec![Loss::Anywhere];
        }
        let mut losses = Vec::new();
        for word in words
            .iter()
            .filter(|word| !word.contains("(mktemp") && !word.contains("`mktemp") && *word != "-")
        {
            // A range such as `{1..3}` is not spelt out.
            let braces = if word.contains("..") { "{" } else { SOME_FILE };
            let marks = [braces, MOST_FILES, CHANGED_FILES, "!(", "$", "`"];
            let skipped = ["$HOME", "$PWD", "$CLAUDE_PROJECT_DIR"]
                .iter()
                .find(|it| word.starts_with(*it));
            let from = skipped.map_or(0, |start| start.len());
            let unknown = marks
                .iter()
                .filter_map(|mark| word[from..].find(mark))
                .min();
            let found: Vec<Loss> = match unknown.map(|at| word[..from + at].rsplit_once('/')) {
                None => self.paths(word).into_iter().map(Loss::Path).collect(),
                Some(Some((folder, _))) => self
                    .paths(&format!("{folder}/"))
                    .into_iter()
                    .map(Loss::Somewhere)
                    .collect(),
                Some(None) => Vec::new(),
            };
            if found.is_empty() {
                losses.push(Loss::Anywhere);
            }
            losses.extend(found);
        }
        losses
    }
}
