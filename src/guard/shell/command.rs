//! One simple command, and what can be told from its words.

use std::path::{Path, PathBuf};

use crate::base::path;

/// No file has a longer path.
const PATH_LIMIT: usize = 4096;
const SCRIPTS: [&str; 7] = ["sh", "py", "js", "mjs", "cjs", "ts", "mts"];
/// Those of git, kubectl, aws and docker that take a value.
const GLOBAL_OPTIONS: &str =
    "-C -c -n --git-dir --work-tree --namespace --context --kubeconfig --profile --region --host";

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
        self.words
            .first()
            .and_then(|word| word.rsplit('/').next())
            .unwrap_or_default()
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

    /// The arguments from the first operand on. `valued` lists the flags that take a value, between spaces.
    pub fn after_flags(&self, valued: &str) -> &[String] {
        let mut rest = self.arguments();
        while let Some(flag) = rest.first().filter(|word| word.starts_with('-')) {
            let last_letter = flag
                .chars()
                .last()
                .filter(|_| !flag.starts_with("--") && flag.len() <= 4)
                .map(|letter| format!("-{letter}"));
            let takes_value = valued
                .split(' ')
                .any(|name| name == flag || Some(name) == last_letter.as_deref());
            rest = rest.get(1 + usize::from(takes_value)..).unwrap_or_default();
        }
        rest
    }

    /// The command without these flags and their values, so that a value is taken for neither an operand nor flags.
    pub fn without(&self, valued: &str) -> Self {
        let (mut words, mut given) = (Vec::new(), self.words.iter());
        while let Some(word) = given.next() {
            match valued
                .split(' ')
                .find(|flag| flag == word || flag.len() == 2 && word.starts_with(flag))
            {
                Some(flag) if flag == word => _ = given.next(),
                Some(_) => {}
                None => words.push(word.clone()),
            }
        }
        Self {
            words,
            cwd: self.cwd.clone(),
            ..Self::default()
        }
    }

    /// The word after the first of these flags.
    pub fn value(&self, flags: &str) -> Option<&str> {
        self.words
            .windows(2)
            .find(|pair| flags.split(' ').any(|flag| flag == pair[0]))
            .map(|pair| &*pair[1])
    }

    /// `git -C x push -f` as `push -f`.
    pub fn subcommand(&self, valued: &str) -> Self {
        Self {
            words: self.after_flags(valued).into(),
            cwd: self.cwd.clone(),
            ..Self::default()
        }
    }

    pub fn git(&self) -> Option<Self> {
        let mut git = (self.program() == "git")
            .then(|| self.subcommand("-C -c --git-dir --work-tree --namespace"))?;
        if let Some([_, folder]) = self.words[..self.words.len() - git.words.len()]
            .windows(2)
            .find(|pair| pair[0] == "-C")
        {
            git.cwd = self.resolve(folder);
        }
        Some(git)
    }

    /// The file of code that an interpreter is given.
    pub fn script(&self) -> Option<&str> {
        let is_code = |word: &&str| {
            word.rsplit_once('.')
                .is_some_and(|(_, extension)| SCRIPTS.contains(&extension))
        };
        match self.program() {
            "sh" | "bash" | "zsh" | "python" | "python3" | "node" | "ruby" | "perl" | "php"
                if !self.arguments().first()?.starts_with('-') =>
            {
                self.operands().next()
            }
            // After a flag, the operand may be code or a module; and these have subcommands.
            "sh" | "bash" | "zsh" | "python" | "python3" | "node" | "tsx" | "ts-node" | "bun"
            | "deno" => {
                let operand = self
                    .operands()
                    .find(|word| *word != "run")
                    .filter(is_code)?;
                let mut flags = self.arguments().iter().take_while(|word| *word != operand);
                flags
                    .all(|flag| flag.starts_with("--") || !flag.contains(['c', 'm']))
                    .then_some(operand)
            }
            _ => None,
        }
    }

    /// The line as given; without the program's folder; without the options before a subcommand; and from its script on.
    pub fn spellings(&self) -> Vec<String> {
        let mut lines = vec![self.words.join(" "), self.named(self.arguments())];
        let after_options = Some(self.after_flags(GLOBAL_OPTIONS)).filter(|rest| !rest.is_empty());
        lines.extend(after_options.map(|rest| self.named(rest)));
        if let Some(script) = self.script().filter(|_| !self.has("-n")) {
            let words = self
                .arguments()
                .iter()
                .skip_while(|word| *word != script)
                .cloned()
                .collect();
            let direct = Self {
                words,
                ..Self::default()
            };
            lines.extend([direct.words.join(" "), direct.named(direct.arguments())]);
        }
        lines
            .into_iter()
            .map(|line| line.trim_start_matches("./").into())
            .collect()
    }

    fn named(&self, arguments: &[String]) -> String {
        [&[self.program().to_owned()], arguments].concat().join(" ")
    }

    /// The path that a word stands for, unless that depends on something unknown.
    pub fn resolve(&self, word: &str) -> Option<PathBuf> {
        let (first, rest) = word.split_once('/').unwrap_or((word, ""));
        let base = match first {
            "~" | "$HOME" => dirs::home_dir()?,
            "$PWD" => self.cwd.clone()?,
            "$CLAUDE_PROJECT_DIR" => self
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
        Some(path::normalize(&base.join(rest.trim_start_matches('/'))))
            .filter(|path| path.as_os_str().len() < PATH_LIMIT)
    }

    /// Like `resolve`, with `/{etc,usr}` as `/etc` and `/usr`.
    pub fn paths(&self, word: &str) -> Vec<PathBuf> {
        match word
            .split_once('{')
            .and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        {
            Some((before, (choices, after))) if choices.contains(',') => choices
                .split(',')
                .take(64)
                .filter_map(|choice| self.resolve(&[before, choice, after].concat()))
                .collect(),
            _ => Vec::from_iter(self.resolve(word)),
        }
    }
}
