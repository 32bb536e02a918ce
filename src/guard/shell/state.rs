//! What a shell would know as it runs a line: its folder, its variables and the last output.

use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tree_sitter::Node;

use super::limits::Budget;
use super::wrappers::{self, Run};
use super::{Simple, find};

/// How many of a script's commands get a copy of the script's input.
const FED_COMMANDS: usize = 4;

/// How far back a command is looked for that makes a folder, or has the shell stop at a failure.
const EARLIER_LOOKED_AT: usize = 64;
/// Stands for all the files that git lists as changed.
pub const CHANGED_FILES: &str = "{changed}";

pub struct Shell {
    /// The commands found so far.
    pub commands: Vec<Simple>,
    /// `None` where it cannot be known: after `cd "$X"`, or on another machine.
    pub cwd: Option<PathBuf>,
    /// Where `cd -` leads.
    previous: Option<PathBuf>,
    /// Where `popd` leads.
    pushed: Vec<Option<PathBuf>>,
    pub variables: BTreeMap<String, String>,
    /// What the last command is known to print.
    pub piped: String,
    /// The last `cd`, if it may fail.
    pub failure: Option<FailedCd>,
    pub is_remote: bool,
    /// The script was started with arguments, so `$1` is not empty.
    pub has_arguments: bool,
    pub budget: Budget,
}

#[derive(Clone)]
pub struct FailedCd {
    pub cwd: PathBuf,
    /// Up to this byte, the commands run only if it succeeds.
    pub guarded_until: usize,
}

impl FailedCd {
    pub fn cwd_for(&self, command: Node) -> Option<PathBuf> {
        if command.start_byte() < self.guarded_until {
            return None;
        }
        Some(self.cwd.clone())
    }
}

impl Shell {
    pub fn new(cwd: &Path) -> Self {
        Self {
            commands: Vec::new(),
            cwd: Some(cwd.into()),
            previous: None,
            pushed: Vec::new(),
            variables: BTreeMap::new(),
            piped: String::new(),
            failure: None,
            is_remote: false,
            has_arguments: false,
            budget: Budget::start(),
        }
    }

    /// Records a command, then whatever it runs in turn.
    pub fn record(&mut self, command: Simple, depth: usize) -> Result<()> {
        self.budget.spend(memory_of(&command));
        self.budget.check(depth)?;

        self.piped = known_output(&command);
        self.follow(&command);
        let wrapped = wrappers::wrapped_by(&command, &self.budget);
        self.budget.check(depth)?;

        let outer = Simple {
            stdin: command.stdin.clone(),
            is_captured: command.is_captured,
            ..command.with_words(Vec::new())
        };
        let has_arguments = wrappers::passes_arguments(&command);
        let is_translated = matches!(command.program(), "cmd" | "powershell" | "pwsh");
        self.commands.push(command);
        let first_inner = self.commands.len();
        for inner in wrapped {
            let mut start = outer.clone();
            if inner.is_elsewhere {
                (start.cwd, start.cwd_after_failure, start.is_remote) = (None, None, true);
            }
            match inner.run {
                Run::Words(words) => self.record(Simple { words, ..start }, depth + 1)?,
                Run::Script(script) => {
                    let had_arguments = mem::replace(&mut self.has_arguments, has_arguments);
                    self.record_script(&script, start, depth + 1)?;
                    self.has_arguments = had_arguments;
                }
            }
        }
        // A message quotes the line of Windows, not the `sh` that was made of it.
        if is_translated {
            for inner in &mut self.commands[first_inner..] {
                inner.as_written.clone_from(&outer.as_written);
            }
        }
        Ok(())
    }

    /// `start` has the place in which the script starts, and its input.
    fn record_script(&mut self, script: &str, start: Simple, depth: usize) -> Result<()> {
        let first = self.commands.len();
        let failure = start.cwd_after_failure.map(|cwd| FailedCd {
            cwd,
            guarded_until: 0,
        });
        let outer = (
            mem::replace(&mut self.cwd, start.cwd),
            mem::replace(&mut self.failure, failure),
            mem::replace(&mut self.is_remote, start.is_remote),
        );
        self.walk(script, depth)?;
        (self.cwd, self.failure, self.is_remote) = outer;

        let stdin = &*start.stdin;
        // `ssh host psql <<EOF` feeds the inner command. In `sh <<EOF` the input is the script.
        if script != stdin {
            for command in self.commands[first..].iter_mut().take(FED_COMMANDS) {
                if command.stdin.is_empty() {
                    command.stdin = stdin.into();
                }
            }
        }
        Ok(())
    }

    /// Notes where the line would go on if this `cd` failed. `node` is the command in its script.
    pub fn note_cd(&mut self, command: &Simple, node: Node, source: &str) {
        let ("cd", Some(operand)) = (command.program(), command.operands().next()) else {
            return;
        };
        let name = operand
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .unwrap_or(operand);
        let mut earlier = self.commands.iter().rev().take(EARLIER_LOOKED_AT);
        let stops_or_makes_it = |it: &Simple| match it.program() {
            "set" => it.has_flag("e", "") || it.has("errexit"),
            "mkdir" | "git" | "cp" | "mv" | "tar" | "unzip" => {
                it.words.iter().any(|word| word.contains(name))
            }
            _ => false,
        };
        let is_sure = operand == "-"
            || operand.contains("mktemp")
            || command
                .resolve(operand)
                .is_some_and(|folder| folder.is_dir())
            || earlier.any(stops_or_makes_it);

        let rest = source[node.end_byte()..]
            .split([';', '\n'])
            .next()
            .unwrap_or_default();
        let ends_line = rest
            .split_once("||")
            .is_some_and(|(_, then)| !then.trim().starts_with(['t', ':']));
        let guarded = if rest.contains("&&") { rest.len() } else { 0 };
        let cwd = command.cwd_after_failure.clone().or(self.cwd.clone());
        self.failure = cwd.filter(|_| !is_sure && !ends_line).map(|cwd| FailedCd {
            cwd,
            guarded_until: node.end_byte() + guarded,
        });
    }

    /// Keeps track of the folder and the variables.
    fn follow(&mut self, command: &Simple) {
        let operand = command.operands().next().unwrap_or("~");
        match command.program() {
            "cd" if operand == "-" => mem::swap(&mut self.cwd, &mut self.previous),
            "cd" => self.previous = mem::replace(&mut self.cwd, command.resolve(operand)),
            "pushd" => self
                .pushed
                .push(mem::replace(&mut self.cwd, command.resolve(operand))),
            "popd" => self.cwd = self.pushed.pop().flatten(),
            "read" => {
                for name in command.operands() {
                    self.variables.insert(name.into(), format!("${{{name}}}"));
                }
            }
            _ => {}
        }
    }
}

/// About how many bytes it takes to keep the command.
fn memory_of(command: &Simple) -> usize {
    let texts = command
        .words
        .iter()
        .chain(&command.outputs)
        .chain([&command.stdin, &command.as_written]);
    let texts: usize = texts.map(|text| size_of::<String>() + text.len()).sum();
    let folder = command.cwd.as_ref().map_or(0, |cwd| cwd.as_os_str().len());
    size_of::<Simple>() + texts + folder
}

/// What the command prints, as far as its words tell.
fn known_output(command: &Simple) -> String {
    match command.program() {
        "echo" | "printf" => command
            .operands()
            .collect::<Vec<_>>()
            .join(" ")
            .replace("\\n", "\n"),
        "cat" | "tee" => command.stdin.clone(),
        "ls" if command.operands().next().is_none() => "*".into(),
        "ls" if command.has_flag("d", "") || command.operands().all(|it| it.contains('*')) => {
            command.operands().collect::<Vec<_>>().join("\n")
        }
        "yes" => "yes".into(),
        "find" => find::everything_below(command).join("\n"),
        "grep" | "egrep" if command.has_flag("v", "invert-match") => find::most_of(&command.stdin),
        "git" if lists_changes(&command.words.join(" ")) => CHANGED_FILES.into(),
        _ => String::new(),
    }
}

/// Whether this line, or this substitution, prints every changed file.
pub fn lists_changes(line: &str) -> bool {
    let line = line
        .trim_matches(['$', '(', ')', '`', '"'])
        .replace(" -z", "")
        .replace(" HEAD", "");
    matches!(
        &*line,
        "git diff --name-only" | "git ls-files -m" | "git ls-files --modified"
    )
}
