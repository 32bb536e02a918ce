//! What a shell would know as it runs a line: its folder, its variables and the last output.

use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::limits::Budget;
use super::wrappers::{self, Run};
use super::{Simple, find};

/// How many of a script's commands get a copy of the script's input.
const FED_COMMANDS: usize = 4;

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
    pub budget: Budget,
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

        let cwd = command.cwd.clone();
        let stdin = command.stdin.clone();
        self.commands.push(command);
        for inner in wrapped {
            let cwd = if inner.is_elsewhere {
                None
            } else {
                cwd.clone()
            };
            match inner.run {
                Run::Words(words) => {
                    let command = Simple {
                        words,
                        cwd,
                        stdin: stdin.clone(),
                        ..Simple::default()
                    };
                    self.record(command, depth + 1)?;
                }
                Run::Script(script) => self.record_script(&script, cwd, &stdin, depth + 1)?,
            }
        }
        Ok(())
    }

    fn record_script(
        &mut self,
        script: &str,
        cwd: Option<PathBuf>,
        stdin: &str,
        depth: usize,
    ) -> Result<()> {
        let first = self.commands.len();
        let outer = mem::replace(&mut self.cwd, cwd);
        self.walk(script, depth)?;
        self.cwd = outer;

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
                    self.variables.remove(name);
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
        .chain([&command.stdin]);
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
        "find" => find::everything_below(command).join("\n"),
        _ => String::new(),
    }
}
