//! Reads a command off the syntax tree: its words without their quotes, and its redirections.

use tree_sitter::Node;

use super::Simple;
use super::command::{KNOWN_VARIABLES, PROJECT_ROOT};
use super::state::{CHANGED_FILES, Shell, lists_changes};
use crate::base::text;

const QUOTED_STAR: &str = "\u{ff0a}";
const QUOTED_CHARS: usize = 200;
const USES_LOOKED_AT: usize = 16;
const LEVELS_LOOKED_AT: usize = 12;

pub fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

/// What follows the operator of a redirection.
fn operands(redirect: Node) -> Vec<Node> {
    let mut parts = children(redirect);
    parts.retain(|part| part.is_named() && part.kind() != "file_descriptor");
    parts
}

impl Shell {
    /// For a node that is not a simple command, the result has only the redirections.
    pub fn command<'tree>(
        &self,
        node: Node<'tree>,
        redirects: &[Node<'tree>],
        stdin: String,
        source: &str,
    ) -> Simple {
        let mut command = Simple {
            cwd: self.cwd.clone(),
            cwd_after_failure: self.failure.as_ref().and_then(|it| it.cwd_for(node)),
            is_remote: self.is_remote,
            as_written: as_written(node, redirects, source),
            stdin,
            ..Simple::default()
        };
        let mut pending = if node.kind() == "command" {
            children(node)
        } else {
            Vec::new()
        };
        pending.extend(redirects);
        pending.reverse();

        while let Some(part) = pending.pop() {
            match part.kind() {
                "variable_assignment"
                | "comment"
                | "heredoc_start"
                | "heredoc_end"
                | "pipeline"
                | "list"
                | "command"
                | "redirected_statement" => {}
                // The grammar puts the rest of the line inside a heredoc's node.
                "heredoc_redirect" => pending.extend(operands(part).into_iter().rev()),
                "heredoc_body" => command.stdin = source[part.byte_range()].into(),
                "herestring_redirect" => command.stdin = self.joined(&operands(part), source),
                "file_redirect" => self.redirect(&mut command, part, source),
                // In quotes, a star is a file of that name.
                "raw_string" | "string" if is_removal(&command.words) => {
                    command
                        .words
                        .push(self.word(part, source).replace('*', QUOTED_STAR));
                }
                _ => command.words.push(self.word(part, source)),
            }
        }
        let mut files = command.words.iter().chain(&command.inputs);
        command.is_captured = files.any(|word| word.contains(".env")) && is_captured(node, source);
        command
    }

    fn redirect(&self, command: &mut Simple, redirect: Node, source: &str) {
        let operator = children(redirect)
            .into_iter()
            .find(|part| !part.is_named())
            .map_or("", |operator| operator.kind());
        let mut words = operands(redirect)
            .into_iter()
            .map(|word| self.word(word, source));
        let Some(target) = words.next() else {
            return;
        };
        // The grammar takes the arguments after `> file` for more targets.
        command.words.extend(words);

        let is_descriptor = operator.ends_with('&') && target.parse::<u8>().is_ok();
        if is_descriptor {
            return;
        }
        if operator.contains('>') {
            if !operator.contains(">>") {
                command.truncated.push(target.clone());
            }
            command.outputs.push(target);
        } else {
            command.inputs.push(target);
        }
    }

    /// A word without its quotes. Variables that this line sets are filled in, and others stay as
    /// `$NAME`.
    pub fn word(&self, node: Node, source: &str) -> String {
        let text = &source[node.byte_range()];
        let between_quotes = |opening: &str| {
            let inside = opening.len()..text.len().saturating_sub(1);
            text.get(inside).unwrap_or_default()
        };
        match node.kind() {
            "command_name" | "concatenation" => self.joined(&children(node), source),
            "word" => unescape(text, |_| true),
            "simple_expansion" | "expansion" => self.expand(text, source),
            "command_substitution" => match text {
                "$(pwd)" | "`pwd`" => "$PWD".into(),
                "$(git rev-parse --show-toplevel)" => PROJECT_ROOT.into(),
                _ if lists_changes(text) => CHANGED_FILES.into(),
                _ => text.into(),
            },
            "raw_string" if text == "'$HOME'" => "./$HOME".into(),
            "raw_string" => not_home(between_quotes("'").into()),
            "ansi_c_string" => not_home(between_quotes("$'").replace("\\n", "\n")),
            "string" => not_home(self.double_quoted(node, source)),
            _ => text.into(),
        }
    }

    fn joined(&self, parts: &[Node], source: &str) -> String {
        parts.iter().map(|&part| self.word(part, source)).collect()
    }

    /// One that is not known reads `$NAME` if it may be empty, and otherwise `${NAME}`.
    fn expand(&self, expansion: &str, source: &str) -> String {
        let name = expansion
            .trim_start()
            .trim_start_matches(['$', '{'])
            .split([':', '?', '}'])
            .next()
            .unwrap_or_default();
        if let Some(value) = self.variables.get(name) {
            // `${X:-default}` and `${X:?}` are never empty.
            let is_replaced = value.is_empty() && expansion.contains(':');
            if !is_replaced && self.budget.spend(value.len()) {
                return value.clone();
            }
        }
        let is_argument = name.starts_with(|c: char| c.is_ascii_digit());
        match name {
            _ if KNOWN_VARIABLES.contains(&name) => format!("${name}"),
            _ if is_argument && self.has_arguments => format!("${{{name}}}"),
            // Under its own name, a shell further in would take it for one of its arguments.
            _ if is_argument => format!("$argument{name}"),
            _ if expansion.contains(':') || is_checked(name, source) => format!("${{{name}}}"),
            _ => format!("${name}"),
        }
    }

    fn double_quoted(&self, node: Node, source: &str) -> String {
        let literal = |range| {
            let text = source.get(range).unwrap_or_default();
            unescape(text, |c| matches!(c, '"' | '\\' | '$' | '`'))
        };

        let mut joined = String::new();
        let mut at = node.start_byte() + 1;
        for part in children(node) {
            if !part.kind().ends_with("expansion") && part.kind() != "command_substitution" {
                continue;
            }
            // The grammar counts the blanks before an expansion as part of it.
            let start = part.end_byte() - source[part.byte_range()].trim_start().len();
            joined += &literal(at..start);
            joined += self.word(part, source).trim_start();
            at = part.end_byte();
        }
        joined + &literal(at..node.end_byte().saturating_sub(1))
    }
}

/// Whether the script makes sure that a variable is not empty.
fn is_checked(name: &str, source: &str) -> bool {
    let is_check = |before: &str| {
        ["-n", "-z", "-d", "-e"]
            .iter()
            .any(|test| before.ends_with(test))
    };
    let mut uses = source.match_indices(name).take(USES_LOOKED_AT);
    uses.any(|(at, _)| {
        let before = source[..at].trim_end_matches(['$', '{', '"']).trim_end();
        is_check(before) || source[at + name.len()..].starts_with(":?")
    })
}

fn is_removal(words: &[String]) -> bool {
    let mut words = words.iter().skip_while(|word| *word == "sudo");
    words.next().is_some_and(|word| word == "rm")
}

fn as_written(node: Node, redirects: &[Node], source: &str) -> String {
    let end = redirects
        .iter()
        .map(Node::end_byte)
        .fold(node.end_byte(), usize::max);
    excerpt(source.get(node.start_byte()..end).unwrap_or_default())
}

/// As much of a command as a message quotes.
pub fn excerpt(written: &str) -> String {
    text::clip(written, QUOTED_CHARS)
}

/// Whether the command lies in a substitution that only sets variables.
fn is_captured(node: Node, source: &str) -> bool {
    let mut above = std::iter::successors(node.parent(), Node::parent).take(LEVELS_LOOKED_AT);
    if !above.any(|it| matches!(it.kind(), "command_substitution" | "process_substitution")) {
        return false;
    }
    let user = above.find(|it| {
        matches!(
            it.kind(),
            "command" | "declaration_command" | "variable_assignment"
        )
    });
    user.is_some_and(|user| {
        match user
            .child_by_field_name("name")
            .filter(|_| user.kind() == "command")
        {
            Some(name) => match &source[name.byte_range()] {
                // Without a command, `env` prints the variables.
                "env" => user.named_child_count() > 2,
                name => matches!(name, "eval" | "source" | "."),
            },
            None => true,
        }
    })
}

/// In quotes, `~` is a file of that name.
fn not_home(quoted: String) -> String {
    if quoted == "~" { "./~".into() } else { quoted }
}

fn unescape(text: &str, is_escapable: fn(char) -> bool) -> String {
    let mut plain = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.next_if(|&next| c == '\\' && (next == '\n' || is_escapable(next))) {
            // An escaped line break continues the line.
            Some('\n') => {}
            Some(escaped) => plain.push(escaped),
            None => plain.push(c),
        }
    }
    plain
}
