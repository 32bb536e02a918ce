//! Finds every simple command that a line of shell would run. Nothing is ever executed.

mod command;
mod wrappers;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use super::disk::NESTING_LIMIT;
pub use command::Simple;
use wrappers::Inner;

const TIME_LIMIT: Duration = Duration::from_secs(2);
const NESTING: [&str; 4] = ["subshell", "command_substitution", "process_substitution", "compound_statement"];
/// Stands for a function that starts copies of itself without end.
pub const FORK_BOMB: &str = "fork bomb";

pub fn parse(line: &str, cwd: &Path) -> Result<Vec<Simple>> {
    let mut walk = Walk {
        cwd: Some(cwd.into()),
        commands: Vec::new(),
        variables: BTreeMap::new(),
        piped: String::new(),
        deadline: Instant::now() + TIME_LIMIT,
    };
    walk.script(line, 0)?;
    Ok(walk.commands)
}

struct Walk {
    commands: Vec<Simple>,
    /// `None` where it cannot be known: after `cd "$X"`, or on another machine.
    cwd: Option<PathBuf>,
    variables: BTreeMap<String, String>,
    /// What the last command is known to print.
    piped: String,
    deadline: Instant,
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

fn too_deep() -> anyhow::Error {
    anyhow::anyhow!("it is nested deeper than the limit of {NESTING_LIMIT}")
}

impl Walk {
    fn script(&mut self, source: &str, depth: usize) -> Result<()> {
        // Refused before the parser spends memory on it.
        if depth > NESTING_LIMIT || super::text::bracket_depth(source, b"(", b")") > 64 * NESTING_LIMIT {
            return Err(too_deep());
        }
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into())?;
        let deadline = self.deadline;
        let mut in_time =
            |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let options = ParseOptions::new().progress_callback(&mut in_time);
        let tree = parser.parse_with_options(
            &mut |at, _| source.as_bytes().get(at..).unwrap_or_default(),
            None,
            Some(options),
        );
        let tree = tree.with_context(|| format!("it takes longer to read than the limit of {TIME_LIMIT:?}"))?;

        let mut stack =
            vec![Step::Visit(Item { node: tree.root_node(), depth, redirects: Vec::new(), after_pipe: false })];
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

    fn visit<'tree>(&mut self, mut item: Item<'tree>, source: &str, stack: &mut Vec<Step<'tree>>) -> Result<()> {
        let (node, kind) = (item.node, item.node.kind());
        let depth = item.depth + usize::from(NESTING.contains(&kind));
        if depth > NESTING_LIMIT {
            return Err(too_deep());
        }
        let all = children(node);
        let mut inner: Vec<Item> = Vec::new();
        for (index, &child) in all.iter().enumerate().filter(|(_, child)| child.child_count() > 0) {
            let after_pipe = if index == 0 {
                item.after_pipe
            } else {
                all[index - 1].kind().starts_with('|') && all[index - 1].kind() != "||"
            };
            inner.push(Item { node: child, depth, redirects: Vec::new(), after_pipe });
        }
        let field = |name| node.child_by_field_name(name).map(|child| self.word(child, source));
        match kind {
            "variable_assignment" => {
                let assignment = field("name").zip(field("value").filter(|value| value.len() < 4096));
                self.variables.extend(assignment);
            }
            "function_definition" => {
                let (name, body) = (field("name").unwrap_or_default(), source[node.byte_range()].replace(' ', ""));
                if body.contains(&format!("{name}|{name}&")) {
                    self.commands.push(Simple { words: vec![FORK_BOMB.into()], ..Simple::default() });
                }
            }
            "redirected_statement" => {
                item.redirects.extend(all.iter().filter(|child| child.kind().ends_with("_redirect")));
                if let Some(body) = inner.first_mut().filter(|first| !first.node.kind().ends_with("_redirect")) {
                    body.redirects = std::mem::take(&mut item.redirects);
                }
            }
            // The grammar hangs a redirection on the whole list, where the shell means its last command.
            "list" | "pipeline" => {
                inner.last_mut().into_iter().for_each(|last| last.redirects = std::mem::take(&mut item.redirects))
            }
            "subshell" | "command_substitution" => stack.push(Step::LeaveSubshell(self.cwd.clone())),
            _ => {}
        }
        if kind == "command" || !item.redirects.is_empty() {
            stack.push(Step::Emit(item));
        }
        stack.extend(inner.into_iter().rev().map(Step::Visit));
        Ok(())
    }

    fn simple(&self, item: &Item, source: &str) -> Simple {
        let mut command = Simple { cwd: self.cwd.clone(), ..Simple::default() };
        if item.after_pipe {
            command.stdin.clone_from(&self.piped);
        }
        let own = if item.node.kind() == "command" { children(item.node) } else { Vec::new() };
        let mut parts: Vec<Node> = own.into_iter().chain(item.redirects.iter().copied()).rev().collect();
        while let Some(part) = parts.pop() {
            let inner =
                || children(part).into_iter().filter(|child| child.is_named() && child.kind() != "file_descriptor");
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
                "herestring_redirect" => command.stdin = inner().map(|text| self.word(text, source)).collect(),
                "file_redirect" => {
                    let mut words = inner().map(|word| self.word(word, source));
                    let operator = children(part)
                        .into_iter()
                        .find(|child| !child.is_named())
                        .map_or("", |operator| operator.kind());
                    let files = if operator.contains('>') { &mut command.outputs } else { &mut command.inputs };
                    files.extend(words.next().filter(|file| !operator.ends_with('&') || file.parse::<u8>().is_err()));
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
        let between = |open: usize| text.get(open..text.len().saturating_sub(1)).unwrap_or_default();
        let quoted = match node.kind() {
            "command_name" | "concatenation" => {
                return children(node).into_iter().map(|part| self.word(part, source)).collect();
            }
            "word" => return unescape(text, |_| true),
            "simple_expansion" | "expansion" => {
                let name = text.trim_start_matches(['$', '{']).split([':', '?', '}']).next().unwrap_or_default();
                return self.variables.get(name).cloned().unwrap_or_else(|| format!("${name}"));
            }
            "command_substitution" if matches!(text, "$(pwd)" | "`pwd`") => return "$PWD".into(),
            "command_substitution" if text == "$(git rev-parse --show-toplevel)" => {
                return "$CLAUDE_PROJECT_DIR".into();
            }
            "raw_string" => between(1).into(),
            "ansi_c_string" => between(2).replace("\\n", "\n"),
            "string" => {
                let (mut joined, mut at) = (String::new(), node.start_byte() + 1);
                let literal = |range| unescape(source.get(range).unwrap_or_default(), |c| "\"\\$`".contains(c));
                for part in children(node)
                    .into_iter()
                    .filter(|part| part.kind().ends_with("expansion") || part.kind() == "command_substitution")
                {
                    // The grammar counts the blanks before an expansion as part of it.
                    let start = part.end_byte() - source[part.byte_range()].trim_start().len();
                    joined.extend([literal(at..start), self.word(part, source).trim_start().into()]);
                    at = part.end_byte();
                }
                joined + &literal(at..node.end_byte().saturating_sub(1))
            }
            _ => return text.into(),
        };
        if quoted == "~" { "./~".into() } else { quoted }
    }

    /// Records a command, then whatever it runs in turn.
    fn emit(&mut self, command: Simple, depth: usize) -> Result<()> {
        if depth > NESTING_LIMIT {
            return Err(too_deep());
        }
        if Instant::now() > self.deadline {
            bail!("it takes longer to read than the limit of {TIME_LIMIT:?}");
        }
        self.piped = match command.program() {
            "echo" | "printf" => command.operands().collect::<Vec<_>>().join(" ").replace("\\n", "\n"),
            "cat" | "tee" => command.stdin.clone(),
            _ => String::new(),
        };
        if matches!(command.program(), "cd" | "pushd") {
            self.cwd = command.resolve(command.operands().next().unwrap_or("~"));
        }
        let inner = wrappers::inner(&command);
        let (cwd, stdin) = (command.cwd.clone(), command.stdin.clone());
        self.commands.push(command);
        for (inner, is_remote) in inner {
            let cwd = cwd.clone().filter(|_| !is_remote);
            match inner {
                Inner::Words(words) => {
                    self.emit(Simple { words, cwd, stdin: stdin.clone(), ..Simple::default() }, depth + 1)?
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
