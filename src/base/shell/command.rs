//! One simple command, and what can be told from its words.

use std::path::{Path, PathBuf};

use crate::base::path;

#[derive(Clone, Default)]
pub struct Simple {
    pub words: Vec<String>,
    /// What is known of its input: a heredoc, a here-string, or an `echo` piped into it.
    pub stdin: String,
    /// The files of its redirections.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub cwd: Option<PathBuf>,
}

impl Simple {
    /// Without its folder.
    pub fn program(&self) -> &str {
        self.words.first().and_then(|word| word.rsplit('/').next()).unwrap_or_default()
    }

    pub fn arguments(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn has(&self, word: &str) -> bool {
        self.arguments().iter().any(|argument| argument == word)
    }

    /// `--long`, or any letter of `short` in a cluster such as `-rf`.
    pub fn has_flag(&self, short: &str, long: &str) -> bool {
        self.arguments().iter().take_while(|word| *word != "--").any(|word| match word.strip_prefix("--") {
            Some(name) => name.split('=').next() == Some(long),
            None => word.strip_prefix('-').is_some_and(|letters| letters.contains(|letter| short.contains(letter))),
        })
    }

    /// The arguments that are not flags.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        let mut flags_ended = false;
        self.arguments().iter().map(String::as_str).filter(move |word| {
            let is_operand = flags_ended || !word.starts_with('-') || *word == "-";
            flags_ended |= *word == "--";
            is_operand
        })
    }

    /// The arguments from the first operand on. `valued` lists the flags that take a value, between spaces.
    pub fn after_flags(&self, valued: &str) -> &[String] {
        let mut rest = self.arguments();
        while let Some(flag) = rest.first().filter(|word| word.starts_with('-')) {
            let last_letter = flag
                .chars()
                .last()
                .filter(|_| !flag.starts_with("--") && flag.len() <= 4)
                .map(|letter| format!("-{letter}"));
            let takes_value = valued.split(' ').any(|name| name == flag || Some(name) == last_letter.as_deref());
            rest = rest.get(1 + usize::from(takes_value)..).unwrap_or_default();
        }
        rest
    }

    /// `git -C x push -f` as `push -f`.
    pub fn subcommand(&self, valued: &str) -> Self {
        Self { words: self.after_flags(valued).into(), cwd: self.cwd.clone(), ..Self::default() }
    }

    pub fn git(&self) -> Option<Self> {
        (self.program() == "git").then(|| self.subcommand("-C -c --git-dir --work-tree --namespace"))
    }

    /// The path that a word stands for, unless that depends on something unknown.
    pub fn resolve(&self, word: &str) -> Option<PathBuf> {
        let (first, rest) = word.split_once('/').unwrap_or((word, ""));
        let base = match first {
            "~" | "$HOME" => dirs::home_dir()?,
            "$PWD" => self.cwd.clone()?,
            "$CLAUDE_PROJECT_DIR" => self.cwd.as_ref()?.ancestors().find(|folder| folder.join(".git").exists())?.into(),
            "" if !word.is_empty() => "/".into(),
            _ if word.is_empty() || word == "-" || first.contains(['$', '`']) => return None,
            _ => match first.strip_prefix('~') {
                Some(user) => Path::new("/home").join(user),
                None => self.cwd.as_ref()?.join(first),
            },
        };
        Some(path::normalize(&base.join(rest.trim_start_matches('/'))))
    }

    /// What it removes or moves away: folders as well as files.
    pub fn removed(&self) -> Vec<PathBuf> {
        let git = self.git().filter(|git| matches!(git.program(), "rm" | "mv") && !git.has("--cached"));
        let command = git.as_ref().unwrap_or(self);
        let mut operands: Vec<&str> = command.operands().collect();
        match command.program() {
            "rm" | "unlink" | "shred" => {}
            "mv" => _ = operands.pop(),
            _ => operands.clear(),
        }
        operands.into_iter().filter_map(|word| self.resolve(word)).collect()
    }

    /// The files that it plainly creates or changes. What a script does inside is not seen.
    pub fn written(&self) -> Vec<PathBuf> {
        let operands: Vec<&str> = self.operands().collect();
        let mut words: Vec<String> = self.outputs.clone();
        match (self.program(), &operands[..]) {
            ("tee" | "touch" | "truncate" | "chmod" | "chown" | "sponge", all) => {
                words.extend(all.iter().map(|&word| word.into()))
            }
            ("sed" | "perl", [_script, files @ ..]) if self.has_flag("i", "in-place") => {
                words.extend(files.iter().map(|&word| word.into()))
            }
            ("cp" | "mv" | "install" | "ln" | "rsync", [sources @ .., target]) if !sources.is_empty() => {
                let is_folder = target.ends_with('/') || self.resolve(target).is_some_and(|path| path.is_dir());
                let name = |source: &&str| format!("{target}/{}", source.rsplit('/').next().unwrap_or_default());
                words.extend(if is_folder { sources.iter().map(name).collect() } else { vec![(*target).into()] });
            }
            ("dd", all) => words.extend(all.iter().filter_map(|word| Some(word.strip_prefix("of=")?.into()))),
            _ => {}
        }
        words.iter().filter_map(|word| self.resolve(word)).collect()
    }

    /// The files whose content it would print.
    pub fn shown(&self) -> Vec<PathBuf> {
        let skipped = match self.program() {
            "cat" | "head" | "tail" | "less" | "more" | "bat" | "nl" | "tac" | "strings" | "xxd" | "od" | "base64"
            | "sort" | "cut" | "diff" => 0,
            "grep" | "egrep" | "rg" if self.has_flag("qlLc", "quiet") => return Vec::new(),
            "sed" if self.has_flag("i", "in-place") => return Vec::new(),
            "grep" | "egrep" | "rg" | "sed" | "awk" => 1,
            _ => return Vec::new(),
        };
        // The value of `-A 3` or `--exclude .env` is neither the pattern nor a file.
        let valued = ["-A", "-B", "-C", "-m", "-g", "--glob", "--exclude", "--include", "--exclude-dir"];
        let is_value = |word: &&str| {
            skipped == 1 && self.words.windows(2).any(|pair| pair[1] == *word && valued.contains(&&*pair[0]))
        };
        let files = self.operands().filter(|word| !is_value(word)).skip(skipped);
        files.chain(self.inputs.iter().map(String::as_str)).filter_map(|word| self.resolve(word)).collect()
    }
}
