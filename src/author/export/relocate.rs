//! Has each path of a file that would lie in the project's `.claude/` lead into the plugin.

use serde_json::Value;

use super::Files;
use crate::catalog::plugin::ROOT_VARIABLE;

/// How a command line or a text may start a path in the project's `.claude/`, the longest first.
const CLAUDE_FOLDER: [(&str, &str); 5] = [
    ("\"$CLAUDE_PROJECT_DIR\"/.claude/", "\""),
    ("${CLAUDE_PROJECT_DIR}/.claude/", ""),
    ("$CLAUDE_PROJECT_DIR/.claude/", ""),
    ("./.claude/", ""),
    (".claude/", ""),
];

pub struct Relocator<'a> {
    /// The plugin's files, sorted.
    files: Vec<&'a str>,
}

impl<'a> Relocator<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self {
            files: files.keys().map(|path| &**path).collect(),
        }
    }

    pub fn in_text(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for (start, quote) in CLAUDE_FOLDER {
            let mut pieces = text.split(start);
            let mut moved = pieces.next().unwrap_or_default().to_owned();
            for after in pieces {
                if self.starts_with_a_file(after) && !moved.ends_with(['/', '.']) {
                    moved.extend([quote, ROOT_VARIABLE, quote, "/", after]);
                } else {
                    moved.extend([start, after]);
                }
            }
            text = moved;
        }
        text
    }

    pub fn in_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.in_text(text),
            Value::Array(list) => {
                for inner in list {
                    self.in_json(inner);
                }
            }
            Value::Object(map) => {
                for inner in map.values_mut() {
                    self.in_json(inner);
                }
            }
            _ => {}
        }
    }

    /// Such a file is the last that sorts before the text, or a start that the two have in common.
    fn starts_with_a_file(&self, text: &str) -> bool {
        let mut text = text.as_bytes();
        loop {
            let before = self.files.partition_point(|file| file.as_bytes() <= text);
            let Some(last) = self.files[..before].last() else {
                return false;
            };
            let pairs = last.as_bytes().iter().zip(text);
            let common = pairs.take_while(|(one, other)| one == other).count();
            if common == last.len() {
                return true;
            }
            text = &text[..common];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_paths_of_the_plugins_files_move() {
        let relocator = Relocator {
            files: vec!["hooks/a", "hooks/a-b.sh", "hooks/c.sh"],
        };
        let cases = [
            (".claude/hooks/c.sh --fast", true),
            ("./.claude/hooks/a.", true),
            (".claude/hooks/b.sh", false),
            (".claude/agents/a.md", false),
            ("~/.claude/hooks/c.sh", false),
        ];
        for (text, moves) in cases {
            let moved = relocator.in_text(text);
            assert_eq!(moved.starts_with(ROOT_VARIABLE), moves, "{moved}");
        }
    }
}
