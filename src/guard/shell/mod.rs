//! Finds every simple command that a line of shell would run. Nothing is ever executed.

mod command;
mod effects;
mod find;
mod heredoc;
mod limits;
mod wrappers;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

pub use command::Simple;
pub use find::SOME_FILE;
use limits::Budget;
use wrappers::Inner;

const NESTING: [&str; 4] = [
    "subshell",
    "command_substitution",
    "process_substitution",
    "compound_statement",
];
/// Stands for a function that starts copies of itself without end.
pub const FORK_BOMB: &str = "fork bomb";

pub fn parse(line: &str, cwd: &Path) -> Result<Vec<Simple>> {
    let mut walk = Walk {
        cwd: Some(cwd.into()),
        commands: Vec::new(),
        variables: BTreeMap::new(),
        piped: String::new(),
        previous: None,
        pushed: Vec::new(),
        budget: Budget::start(),
    };
    walk.script(line, 0)?;
    Ok(walk.commands)
}

struct Walk {
    commands: Vec<Simple>,
    /// `None` where it cannot be known: after `cd "$X"`, or on another machine.
    cwd: Option<PathBuf>,
    /// Where `cd -` and `popd` lead.
    previous: Option<PathBuf>,
    pushed: Vec<Option<PathBuf>>,
    variables: BTreeMap<String, String>,
    /// What the last command is known to print.
    piped: String,
    budget: Budget,
}

/// An explicit stack, because a long `a && b && …` is a tree as deep as it is long.
enum Step<'tree> {
    Visit(Item<'tree>),
    Emit(Item<'tree>),
    LeaveSubshell(Option<PathBuf>),
}

struct Item<'tree> {
    node: Node<'tree>,
    depth: usize,
    redirects: Vec<Node<'tree>>,
    after_pipe: bool,
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

impl Walk {
    fn tree(&self, source: &str, depth: usize) -> Result<Tree> {
        self.budget.admit(source, depth)?;
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into())?;
        let mut in_time = |_: &ParseState| {
            if self.budget.check(depth).is_ok() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut in_time);
        let mut read = |at, _| source.as_bytes().get(at..).unwrap_or_default();
        let tree = parser.parse_with_options(&mut read, None, Some(options));
        self.budget.check(depth)?;
        tree.context("the parser gave up")
    }

    fn script(&mut self, source: &str, depth: usize) -> Result<()> {
        let tree = self.tree(source, depth)?;
        if let Some(respelt) = tree
            .root_node()
            .has_error()
            .then(|| heredoc::respelt(source))
            .flatten()
        {
            return self.script(&respelt, depth + 1);
        }
        let mut stack = vec![Step::Visit(Item {
            node: tree.root_node(),
            depth,
            redirects: Vec::new(),
            after_pipe: false,
        })];
        while let Some(step) = stack.pop() {
            match step {
                Step::LeaveSubshell(cwd) => self.cwd = cwd,
                Step::Emit(item) => {
                    let command = self.simple(&item, source);
                    self.emit(command, item.depth)?;
                }
                Step::Visit(item) => self.visit(item, source, &mut stack)?,
            }
        }
        Ok(())
    }

    fn visit<'tree>(
        &mut self,
        mut item: Item<'tree>,
        source: &str,
        stack: &mut Vec<Step<'tree>>,
    ) -> Result<()> {
        let (node, kind) = (item.node, item.node.kind());
        let depth = item.depth + usize::from(NESTING.contains(&kind));
        self.budget.check(depth)?;
        let all = children(node);
        let mut inner: Vec<Item> = Vec::new();
        for (index, &child) in all
            .iter()
            .enumerate()
            .filter(|(_, child)| child.child_count() > 0)
        {
            let after_pipe = if index == 0 {
                item.after_pipe
            } else {
                all[index - 1].kind().starts_with('|') && all[index - 1].kind() != "||"
            };
            inner.push(Item {
                node: child,
                depth,
                redirects: Vec::new(),
                after_pipe,
            });
        }
        let field = |name| {
            node.child_by_field_name(name)
                .map(|child| self.word(child, source))
        };
        match kind {
            "variable_assignment" => {
                let (name, value) = (
                    field("name").unwrap_or_default(),
                    field("value").unwrap_or_default(),
                );
                let appends = all.iter().any(|child| child.kind() == "+=");
                let kept = appends.then(|| {
                    self.variables
                        .remove(&name)
                        .unwrap_or_else(|| format!("${name}"))
                });
                self.variables
                    .insert(name, kept.unwrap_or_default() + &value);
            }
            "for_statement" => {
                _ = self
                    .variables
                    .remove(&field("variable").unwrap_or_default())
            }
            "heredoc_redirect" => {
                inner.retain(|item| item.node.kind() != "heredoc_body");
                let text = |kind| {
                    all.iter()
                        .find(|child| child.kind() == kind)
                        .map_or("", |part| &source[part.byte_range()])
                };
                if !text("heredoc_start").contains(['\'', '"', '\\']) {
                    let outer = (self.cwd.clone(), self.piped.clone());
                    for script in heredoc::substitutions(text("heredoc_body")) {
                        self.script(script, depth + 1)?;
                        (self.cwd, self.piped) = outer.clone();
                    }
                }
            }
            "function_definition" => {
                let (name, body) = (
                    field("name").unwrap_or_default(),
                    source[node.byte_range()].replace(' ', ""),
                );
                if body.contains(&format!("{name}|{name}&")) {
                    self.commands.push(Simple {
                        words: vec![FORK_BOMB.into()],
                        ..Simple::default()
                    });
                }
            }
            "redirected_statement" => {
                item.redirects.extend(
                    all.iter()
                        .filter(|child| child.kind().ends_with("_redirect")),
                );
                if let Some(body) = inner
                    .first_mut()
                    .filter(|first| !first.node.kind().ends_with("_redirect"))
                {
                    body.redirects = std::mem::take(&mut item.redirects);
                }
            }
            // The grammar hangs a redirection on the whole list, where the shell means its last command.
            "list" | "pipeline" => {
                inner
                    .last_mut()
                    .into_iter()
                    .for_each(|last| last.redirects = std::mem::take(&mut item.redirects));
            }
            "subshell" | "command_substitution" => {
                stack.push(Step::LeaveSubshell(self.cwd.clone()))
            }
            _ => {}
        }
        if kind == "command" || !item.redirects.is_empty() {
            stack.push(Step::Emit(item));
        }
        stack.extend(inner.into_iter().rev().map(Step::Visit));
        Ok(())
    }

    fn simple(&self, item: &Item, source: &str) -> Simple {
        let mut command = Simple {
            cwd: self.cwd.clone(),
            ..Simple::default()
        };
        if item.after_pipe {
            command.stdin.clone_from(&self.piped);
        }
        let own = if item.node.kind() == "command" {
            children(item.node)
        } else {
            Vec::new()
        };
        let mut parts: Vec<Node> = own
            .into_iter()
            .chain(item.redirects.iter().copied())
            .rev()
            .collect();
        while let Some(part) = parts.pop() {
            let inner = || {
                children(part)
                    .into_iter()
                    .filter(|child| child.is_named() && child.kind() != "file_descriptor")
            };
            match part.kind() {
                "variable_assignment"
                | "comment"
                | "heredoc_start"
                | "heredoc_end"
                | "pipeline"
                | "list"
                | "command"
                | "redirected_statement" => {}
                "heredoc_redirect" => parts.extend(inner().rev()),
                "heredoc_body" => command.stdin = source[part.byte_range()].into(),
                "herestring_redirect" => {
                    command.stdin = inner().map(|text| self.word(text, source)).collect()
                }
                "file_redirect" => {
                    let mut words = inner().map(|word| self.word(word, source));
                    let operator = children(part)
                        .into_iter()
                        .find(|child| !child.is_named())
                        .map_or("", |operator| operator.kind());
                    let files = if operator.contains('>') {
                        &mut command.outputs
                    } else {
                        &mut command.inputs
                    };
                    files.extend(
                        words
                            .next()
                            .filter(|file| !operator.ends_with('&') || file.parse::<u8>().is_err()),
                    );
                    command.words.extend(words);
                }
                _ => command.words.push(self.word(part, source)),
            }
        }
        command
    }

    /// A word without its quotes. Variables that this line sets are filled in, and others stay as `$NAME`.
    fn word(&self, node: Node, source: &str) -> String {
        let text = &source[node.byte_range()];
        let between = |open: usize| {
            text.get(open..text.len().saturating_sub(1))
                .unwrap_or_default()
        };
        let quoted = match node.kind() {
            "command_name" | "concatenation" => {
                return children(node)
                    .into_iter()
                    .map(|part| self.word(part, source))
                    .collect();
            }
            "word" => return unescape(text, |_| true),
            "simple_expansion" | "expansion" => {
                let name = text
                    .trim_start_matches(['$', '{'])
                    .split([':', '?', '}'])
                    .next()
                    .unwrap_or_default();
                // `${X:-default}` and `${X:?}` are never empty.
                let value = self
                    .variables
                    .get(name)
                    .filter(|value| !(value.is_empty() && text.contains(':')));
                return value
                    .filter(|value| self.budget.spend(value.len()))
                    .cloned()
                    .unwrap_or_else(|| format!("${name}"));
            }
            "command_substitution" if matches!(text, "$(pwd)" | "`pwd`") => return "$PWD".into(),
            "command_substitution" if text == "$(git rev-parse --show-toplevel)" => {
                return "$CLAUDE_PROJECT_DIR".into();
            }
            "raw_string" if text == "'$HOME'" => "./$HOME".into(),
            "raw_string" => between(1).into(),
            "ansi_c_string" => between(2).replace("\\n", "\n"),
            "string" => {
                let (mut joined, mut at) = (String::new(), node.start_byte() + 1);
                let literal = |range| {
                    unescape(source.get(range).unwrap_or_default(), |c| {
                        "\"\\$`".contains(c)
                    })
                };
                for part in children(node).into_iter().filter(|part| {
                    part.kind().ends_with("expansion") || part.kind() == "command_substitution"
                }) {
                    // The grammar counts the blanks before an expansion as part of it.
                    let start = part.end_byte() - source[part.byte_range()].trim_start().len();
                    joined.extend([
                        literal(at..start),
                        self.word(part, source).trim_start().into(),
                    ]);
                    at = part.end_byte();
                }
                joined + &literal(at..node.end_byte().saturating_sub(1))
            }
            _ => return text.into(),
        };
        if quoted == "~" { "./~".into() } else { quoted }
    }

    /// Keeps track of the folder and the variables.
    fn follow(&mut self, command: &Simple) {
        let operand = command.operands().next().unwrap_or("~");
        match command.program() {
            "cd" if operand == "-" => std::mem::swap(&mut self.cwd, &mut self.previous),
            "cd" => self.previous = std::mem::replace(&mut self.cwd, command.resolve(operand)),
            "pushd" => self
                .pushed
                .push(std::mem::replace(&mut self.cwd, command.resolve(operand))),
            "popd" => self.cwd = self.pushed.pop().flatten(),
            "read" => command
                .operands()
                .for_each(|name| _ = self.variables.remove(name)),
            _ => {}
        }
    }

    /// Records a command, then whatever it runs in turn.
    fn emit(&mut self, command: Simple, depth: usize) -> Result<()> {
        let texts = command
            .words
            .iter()
            .chain(&command.outputs)
            .chain([&command.stdin]);
        self.budget
            .spend(texts.map(|text| size_of::<String>() + text.len()).sum());
        self.budget.spend(
            size_of::<Simple>() + command.cwd.as_ref().map_or(0, |cwd| cwd.as_os_str().len()),
        );
        self.budget.check(depth)?;
        self.piped = match command.program() {
            "echo" | "printf" => command
                .operands()
                .collect::<Vec<_>>()
                .join(" ")
                .replace("\\n", "\n"),
            "cat" | "tee" => command.stdin.clone(),
            "ls" if command.operands().next().is_none() => "*".into(),
            "find" => find::everything_below(&command).join("\n"),
            _ => String::new(),
        };
        self.follow(&command);
        let inner = wrappers::inner(&command, &self.budget);
        self.budget.check(depth)?;
        let (cwd, stdin) = (command.cwd.clone(), command.stdin.clone());
        self.commands.push(command);
        for (inner, is_elsewhere) in inner {
            let cwd = cwd.clone().filter(|_| !is_elsewhere);
            match inner {
                Inner::Words(words) => {
                    self.emit(
                        Simple {
                            words,
                            cwd,
                            stdin: stdin.clone(),
                            ..Simple::default()
                        },
                        depth + 1,
                    )?;
                }
                Inner::Script(script) => {
                    let outer = std::mem::replace(&mut self.cwd, cwd);
                    let first = self.commands.len();
                    self.script(&script, depth + 1)?;
                    self.cwd = outer;
                    // `ssh host psql <<EOF` feeds the inner command.
                    let fed = self.commands[first..]
                        .iter_mut()
                        .take(4)
                        .filter(|command| command.stdin.is_empty() && script != stdin);
                    fed.for_each(|command| command.stdin.clone_from(&stdin));
                }
            }
        }
        Ok(())
    }
}

fn unescape(text: &str, is_escapable: fn(char) -> bool) -> String {
    let (mut plain, mut chars) = (String::new(), text.chars().peekable());
    while let Some(c) = chars.next() {
        let escaped = chars.next_if(|&next| c == '\\' && (next == '\n' || is_escapable(next)));
        plain.extend(escaped.map_or(Some(c), |next| Some(next).filter(|next| *next != '\n')));
    }
    plain
}
