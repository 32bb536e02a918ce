//! Goes through the syntax tree of a script, in the order in which a shell would.

use std::mem;
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Result, bail};
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::state::{CHANGED_FILES, FailedCd, Shell};
use super::words::children;
use super::{FORK_BOMB, Simple, heredoc};
use crate::base::diagnostic::{Code, Diagnostic};

/// The kinds of node that count towards the nesting limit.
const NESTING: [&str; 4] = [
    "subshell",
    "command_substitution",
    "process_substitution",
    "compound_statement",
];

/// The walk keeps a stack of these, because a long `a && b && …` is a tree as deep as it is long.
enum Step<'tree> {
    Visit(Branch<'tree>),
    /// Comes after the command's parts were visited, since its substitutions run first.
    Record(Branch<'tree>),
    LeaveSubshell {
        cwd: Option<PathBuf>,
        failure: Option<FailedCd>,
    },
}

/// A node, with what it takes over from the nodes around it.
struct Branch<'tree> {
    node: Node<'tree>,
    depth: usize,
    redirects: Vec<Node<'tree>>,
    after_pipe: bool,
}

impl Shell {
    /// Records every command of a script.
    pub fn walk(&mut self, source: &str, depth: usize) -> Result<()> {
        let tree = self.syntax_tree(source, depth)?;
        let root = tree.root_node();
        if root.has_error()
            && let Some(respelt) = heredoc::respelt(source)
        {
            return self.walk(&respelt, depth + 1);
        }

        let mut stack = vec![Step::Visit(Branch {
            node: root,
            depth,
            redirects: Vec::new(),
            after_pipe: false,
        })];
        while let Some(step) = stack.pop() {
            match step {
                Step::Visit(branch) => self.visit(branch, source, &mut stack)?,
                Step::Record(branch) => {
                    let stdin = if branch.after_pipe {
                        self.piped.clone()
                    } else {
                        String::new()
                    };
                    let command = self.command(branch.node, &branch.redirects, stdin, source);
                    self.note_cd(&command, branch.node, source);
                    self.record(command, branch.depth)?;
                }
                Step::LeaveSubshell { cwd, failure } => (self.cwd, self.failure) = (cwd, failure),
            }
        }
        Ok(())
    }

    fn syntax_tree(&self, source: &str, depth: usize) -> Result<Tree> {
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

        let Some(tree) = tree else {
            bail!(Diagnostic::new(Code::Syntax, "the parser gave up"));
        };
        Ok(tree)
    }

    fn visit<'tree>(
        &mut self,
        mut branch: Branch<'tree>,
        source: &str,
        stack: &mut Vec<Step<'tree>>,
    ) -> Result<()> {
        let node = branch.node;
        let kind = node.kind();
        let depth = branch.depth + usize::from(NESTING.contains(&kind));
        self.budget.check(depth)?;

        let parts = children(node);
        let mut inner = inner_branches(&branch, &parts, depth);
        match kind {
            "variable_assignment" => self.assign(node, &parts, source),
            "for_statement" => {
                let name = self.field(node, "variable", source);
                let list = self.field(node, "value", source);
                let leads_out = ["~/", "$HOME/", "../"]
                    .iter()
                    .any(|it| list.starts_with(it));
                let is_all = node
                    .children_by_field_name("value", &mut node.walk())
                    .count()
                    == 1;
                let value = if list == CHANGED_FILES || (leads_out && is_all) {
                    list.replacen('~', "$HOME", 1)
                } else {
                    format!("${{{name}}}")
                };
                self.variables.insert(name, value);
            }
            "heredoc_redirect" => {
                inner.retain(|branch| branch.node.kind() != "heredoc_body");
                self.walk_heredoc(&parts, source, depth)?;
            }
            "function_definition" if self.is_fork_bomb(node, source) => {
                self.commands
                    .push(Simple::from_words(vec![FORK_BOMB.into()]));
            }
            "redirected_statement" => {
                branch
                    .redirects
                    .extend(parts.iter().filter(|part| is_redirect(part)));
                if let Some(body) = inner.first_mut()
                    && !is_redirect(&body.node)
                {
                    body.redirects = mem::take(&mut branch.redirects);
                }
            }
            // The grammar hangs a redirection on the whole list. The shell means its last command.
            "list" | "pipeline" => {
                if let Some(last) = inner.last_mut() {
                    last.redirects = mem::take(&mut branch.redirects);
                }
            }
            "subshell" | "command_substitution" => {
                stack.push(Step::LeaveSubshell {
                    cwd: self.cwd.clone(),
                    failure: self.failure.clone(),
                });
            }
            _ => {}
        }

        // A redirection that no command took, as in `{ a; b; } > file`, still writes its file.
        if kind == "command" || !branch.redirects.is_empty() {
            stack.push(Step::Record(branch));
        }
        stack.extend(inner.into_iter().rev().map(Step::Visit));
        Ok(())
    }

    fn field(&self, node: Node, name: &str, source: &str) -> String {
        node.child_by_field_name(name)
            .map(|child| self.word(child, source))
            .unwrap_or_default()
    }

    fn assign(&mut self, node: Node, parts: &[Node], source: &str) {
        let name = self.field(node, "name", source);
        let mut value = self.field(node, "value", source);
        if parts.iter().any(|part| part.kind() == "+=") {
            let before = self.variables.remove(&name);
            value = before.unwrap_or_else(|| format!("${name}")) + &value;
        }
        self.variables.insert(name, value);
    }

    /// Records the commands in a heredoc's body. A quoted delimiter makes the body plain text.
    fn walk_heredoc(&mut self, parts: &[Node], source: &str, depth: usize) -> Result<()> {
        let text_of = |kind| {
            let part = parts.iter().find(|part| part.kind() == kind);
            part.map_or("", |part| &source[part.byte_range()])
        };
        if text_of("heredoc_start").contains(['\'', '"', '\\']) {
            return Ok(());
        }

        let cwd = self.cwd.clone();
        let piped = self.piped.clone();
        for script in heredoc::substitutions(text_of("heredoc_body")) {
            self.walk(script, depth + 1)?;
            self.cwd.clone_from(&cwd);
            self.piped.clone_from(&piped);
        }
        Ok(())
    }

    fn is_fork_bomb(&self, function: Node, source: &str) -> bool {
        let name = self.field(function, "name", source);
        let text = source[function.byte_range()].replace(' ', "");
        text.contains(&format!("{name}|{name}&"))
    }
}

/// The parts that may hold commands, which a leaf cannot.
fn inner_branches<'tree>(
    outer: &Branch,
    parts: &[Node<'tree>],
    depth: usize,
) -> Vec<Branch<'tree>> {
    let mut inner = Vec::new();
    let mut after_pipe = outer.after_pipe;
    for &node in parts {
        if node.child_count() > 0 {
            inner.push(Branch {
                node,
                depth,
                redirects: Vec::new(),
                after_pipe,
            });
        }
        after_pipe = node.kind().starts_with('|') && node.kind() != "||";
    }
    inner
}

fn is_redirect(node: &Node) -> bool {
    node.kind().ends_with("_redirect")
}
