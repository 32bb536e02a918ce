//! Reads a command off the syntax tree: its words without their quotes, and its redirections.

use tree_sitter::Node;

use super::Simple;
use super::command::PROJECT_ROOT;
use super::state::Shell;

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
                _ => command.words.push(self.word(part, source)),
            }
        }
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
            "simple_expansion" | "expansion" => self.expand(text),
            "command_substitution" => match text {
                "$(pwd)" | "`pwd`" => "$PWD".into(),
                "$(git rev-parse --show-toplevel)" => PROJECT_ROOT.into(),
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

    fn expand(&self, expansion: &str) -> String {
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
        format!("${name}")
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
