//! The `@path` imports in Claude Code's instruction files.

use crate::base::markdown;

pub struct Import {
    /// Counted from 1.
    pub line: usize,
    pub path: String,
}

/// Those that the client follows: none in code or in a comment.
pub fn imports(source: &str) -> Vec<Import> {
    let mut found = Vec::new();
    for (text, line) in markdown::prose(source).lines().zip(1..) {
        for word in text
            .split_whitespace()
            .filter_map(|word| word.strip_prefix('@'))
        {
            let path = word.trim_end_matches(['.', ',', ';', ':', ')']);
            if !path.is_empty() {
                found.push(Import {
                    line,
                    path: path.into(),
                });
            }
        }
    }
    found
}
