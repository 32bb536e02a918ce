//! One simple command, and what can be told from its words.

use std::path::{Path, PathBuf};

use crate::base::folders;
use crate::base::path;

/// The variable in which a hook finds the project's folder.
pub(super) const PROJECT_ROOT: &str = "$CLAUDE_PROJECT_DIR";
/// The variables that `resolve` knows.
pub const KNOWN_VARIABLES: [&str; 3] = ["HOME", "PWD", "CLAUDE_PROJECT_DIR"];
const SCRIPT_EXTENSIONS: &[&str] = &["sh", "py", "js", "mjs", "cjs", "ts", "mts"];
/// The options that take a value and may stand before git's subcommand.
const GIT_OPTIONS: &[&str] = &["-C", "-c", "--git-dir", "--work-tree", "--namespace"];
/// The same for git, kubectl, aws and docker together.
const GLOBAL_OPTIONS: &[&str] = &[
    "-C",
    "-c",
    "-n",
    "--git-dir",
    "--work-tree",
    "--namespace",
    "--context",
    "--kubeconfig",
    "--profile",
    "--region",
    "--host",
];
/// How many of the choices in `{a,b}` are looked at.
const CHOICE_LIMIT: usize = 64;

/// A program with its arguments. An *option* here is a flag that takes a value.
#[derive(Clone, Default)]
pub struct Simple {
    pub words: Vec<String>,
    /// What is known of its input: a heredoc, a here-string, or an `echo` piped into it.
    pub stdin: String,
    /// The files of its redirections.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// Those of the outputs that are emptied first.
    pub truncated: Vec<String>,
    pub cwd: Option<PathBuf>,
    /// Where it would run if a `cd` before it fails, as that may, and nothing stops the line then.
    pub cwd_after_failure: Option<PathBuf>,
    /// It runs on another machine, or in a container.
    pub is_remote: bool,
    /// Its output goes into variables, and is not printed.
    pub is_captured: bool,
    /// The start of its text in the line, or of the command that runs it.
    pub as_written: String,
}

impl Simple {
    pub(super) fn from_words(words: Vec<String>) -> Self {
        Self {
            words,
            ..Self::default()
        }
    }

    /// Other words in the same folder, with no input or redirection.
    pub(super) fn with_words(&self, words: Vec<String>) -> Self {
        Self {
            words,
            cwd: self.cwd.clone(),
            cwd_after_failure: self.cwd_after_failure.clone(),
            is_remote: self.is_remote,
            as_written: self.as_written.clone(),
            ..Self::default()
        }
    }

    /// The program's name, without its folder, and without the extension that it has on Windows.
    pub fn program(&self) -> &str {
        let name = self.words.first().and_then(|word| word.rsplit('/').next());
        name.map_or("", |name| name.strip_suffix(".exe").unwrap_or(name))
    }

    pub fn arguments(&self) -> &[String] {
        self.words.get(1..).unwrap_or_default()
    }

    pub fn has(&self, word: &str) -> bool {
        self.arguments().iter().any(|argument| argument == word)
    }

    /// `--long`, or any letter of `short` in a cluster such as `-rf`.
    pub fn has_flag(&self, short: &str, long: &str) -> bool {
        self.arguments()
            .iter()
            .take_while(|word| *word != "--")
            .any(|word| match word.strip_prefix("--") {
                Some(name) => name.split('=').next() == Some(long),
                None => word
                    .strip_prefix('-')
                    .is_some_and(|letters| letters.contains(|letter| short.contains(letter))),
            })
    }

    /// The arguments that are not flags.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        let mut flags_ended = false;
        self.arguments()
            .iter()
            .map(String::as_str)
            .filter(move |word| {
                let is_operand = flags_ended || !word.starts_with('-') || *word == "-";
                flags_ended |= *word == "--";
                is_operand
            })
    }

    /// The arguments from the first operand on. The values of `options` are not operands.
    pub fn after_options(&self, options: &[&str]) -> &[String] {
        let mut rest = self.arguments();
        while let Some(flag) = rest.first().filter(|word| word.starts_with('-')) {
            let length = if takes_value(flag, options) { 2 } else { 1 };
            rest = rest.get(length..).unwrap_or_default();
        }
        rest
    }

    /// The command without these options, so that no value is taken for an operand or for flags.
    pub fn without_options(&self, options: &[&str]) -> Self {
        let mut kept = Vec::new();
        let mut words = self.words.iter();
        while let Some(word) = words.next() {
            // A short option may end a cluster, and may have its value attached, as in `-qA3`.
            let letters = word
                .strip_prefix('-')
                .filter(|it| !it.starts_with('-'))
                .unwrap_or_default();
            let is_option = |letter: char| options.contains(&format!("-{letter}").as_str());
            if options.contains(&word.as_str()) {
                words.next();
            } else if let Some((flags, value)) = letters.split_once(is_option) {
                if !flags.is_empty() {
                    kept.push(format!("-{flags}"));
                }
                if value.is_empty() {
                    words.next();
                }
            } else {
                kept.push(word.clone());
            }
        }
        self.with_words(kept)
    }

    /// The word after the first of these options.
    pub fn option_value(&self, options: &[&str]) -> Option<&str> {
        self.words
            .windows(2)
            .find(|pair| options.contains(&pair[0].as_str()))
            .map(|pair| pair[1].as_str())
    }

    /// `git -C x push -f` as `push -f`, where `-C` is among `options`.
    pub fn subcommand_after(&self, options: &[&str]) -> Self {
        self.with_words(self.after_options(options).into())
    }

    /// The subcommand of a git command, in the folder that `-C` names.
    pub fn git(&self) -> Option<Self> {
        if self.program() != "git" {
            return None;
        }
        let mut git = self.subcommand_after(GIT_OPTIONS);
        let before = &self.words[..self.words.len() - git.words.len()];
        if let Some([_, folder]) = before.windows(2).find(|pair| pair[0] == "-C") {
            git.cwd = self.resolve(folder);
        }
        Some(git)
    }

    /// The same command where it runs if a `cd` before it has failed.
    pub fn after_failed_cd(&self) -> Option<Self> {
        Some(Self {
            cwd: Some(self.cwd_after_failure.clone()?),
            ..self.clone()
        })
    }

    /// The file of code that an interpreter is given.
    pub fn script(&self) -> Option<&str> {
        let starts_with_flag = self.arguments().first()?.starts_with('-');
        match self.program() {
            "sh" | "bash" | "zsh" | "python" | "python3" | "node" | "ruby" | "perl" | "php"
                if !starts_with_flag =>
            {
                self.operands().next()
            }
            "sh" | "bash" | "zsh" | "python" | "python3" | "node" | "tsx" | "ts-node" | "bun"
            | "deno" => self.script_by_extension(),
            _ => None,
        }
    }

    /// After a flag or a subcommand, only its extension tells a script from code or a module.
    fn script_by_extension(&self) -> Option<&str> {
        let operand = self.operands().find(|word| *word != "run")?;
        let (_, extension) = operand.rsplit_once('.')?;
        let is_code_or_module = self
            .arguments()
            .iter()
            .take_while(|word| *word != operand)
            .any(|flag| !flag.starts_with("--") && flag.contains(['c', 'm']));
        if SCRIPT_EXTENSIONS.contains(&extension) && !is_code_or_module {
            Some(operand)
        } else {
            None
        }
    }

    /// The lines that a pattern is compared with: the command as given, without the program's
    /// folder, without the options before a subcommand, and from its script on.
    pub fn spellings(&self) -> Vec<String> {
        let mut lines = vec![self.words.join(" "), self.line_with(self.arguments())];

        let subcommand = self.after_options(GLOBAL_OPTIONS);
        if !subcommand.is_empty() {
            lines.push(self.line_with(subcommand));
        }

        // With `-n` a shell only checks the script's syntax.
        if let Some(script) = self.script()
            && !self.has("-n")
        {
            let words = self.arguments().iter().skip_while(|word| *word != script);
            let direct = Self::from_words(words.cloned().collect());
            lines.push(direct.words.join(" "));
            lines.push(direct.line_with(direct.arguments()));
        }

        lines
            .iter()
            .map(|line| line.trim_start_matches("./").into())
            .collect()
    }

    fn line_with(&self, arguments: &[String]) -> String {
        [&[self.program().to_owned()], arguments].concat().join(" ")
    }

    /// The path that a word stands for, unless that depends on something unknown.
    pub fn resolve(&self, word: &str) -> Option<PathBuf> {
        if let Some(path) = path::on_drive(word) {
            // This also gives each name the case that it has on the disk.
            return Some(path::resolve(&path));
        }
        let (first, rest) = word.split_once('/').unwrap_or((word, ""));
        let base = match first {
            "~" | "$HOME" => folders::home()?,
            "$PWD" => self.cwd.clone()?,
            PROJECT_ROOT => self
                .cwd
                .as_ref()?
                .ancestors()
                .find(|folder| folder.join(".git").exists())?
                .into(),
            "" if !word.is_empty() => "/".into(),
            _ if word.is_empty() || word == "-" || first.contains(['$', '`']) => return None,
            _ => match first.strip_prefix('~') {
                Some(user) => Path::new("/home").join(user),
                None => self.cwd.as_ref()?.join(first),
            },
        };

        let path = path::normalize(&base.join(rest.trim_start_matches('/')));
        if path.as_os_str().len() >= path::LENGTH_LIMIT {
            return None;
        }
        Some(path)
    }

    /// Like `resolve`, with `/{etc,usr}` as `/etc` and `/usr`.
    pub fn paths(&self, word: &str) -> Vec<PathBuf> {
        if let Some((before, rest)) = word.split_once('{')
            && let Some((choices, after)) = rest.split_once('}')
            && choices.contains(',')
        {
            return choices
                .split(',')
                .take(CHOICE_LIMIT)
                .filter_map(|choice| self.resolve(&[before, choice, after].concat()))
                .collect();
        }
        match self.resolve(word) {
            Some(path) => vec![path],
            None => Vec::new(),
        }
    }
}

/// Whether `flag` is one of `options`, or a short cluster that ends in one, as `-Eu` ends in `-u`.
fn takes_value(flag: &str, options: &[&str]) -> bool {
    if options.contains(&flag) {
        return true;
    }
    let is_cluster = !flag.starts_with("--") && flag.len() <= 4;
    let ends_in = |last: char| options.contains(&format!("-{last}").as_str());
    is_cluster && flag.chars().last().is_some_and(ends_in)
}
