//! Whether a guard's patterns match a command, a tool or a path.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Mutex;

use globset::GlobMatcher;

use super::Target;
use crate::base::lenient::List;
use crate::base::parallel::locked;
use crate::base::path::{self, RelPath};
use crate::base::text;
use crate::base::wildcard::wildcard;
use crate::guard::name_matches;
use crate::guard::shell::Simple;
use crate::model::matcher::Matcher;

impl Target {
    /// The commands that permission rules for Bash with these patterns cover.
    pub fn of_bash_rules<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Self {
        let patterns = patterns.into_iter().map(|rule| rule.replace(":*", " *"));
        Self {
            command: List(patterns.collect()),
            ..Self::default()
        }
    }

    pub fn matches_command(&self, command: &Simple) -> bool {
        !self.command.is_empty() && self.matches_spelling(&command.spellings())
    }

    /// The same for spellings that are held against many guards.
    pub fn matches_spelling(&self, lines: &[String]) -> bool {
        self.command.iter().any(|pattern| {
            let pattern = as_words(pattern);
            lines.iter().any(|line| matches_line(&pattern, line))
        })
    }

    pub fn matches_tool(&self, tool: &str) -> bool {
        if self.tool.is_empty() {
            return false;
        }
        // As in a permission rule, a server's name alone stands for all its tools.
        let server = tool
            .rsplit_once("__")
            .map(|(server, _)| server)
            .filter(|server| server.starts_with("mcp__"));

        self.tool
            .iter()
            .filter_map(|pattern| Matcher::new(pattern).ok())
            .any(|matcher| {
                matcher.matches(tool) || server.is_some_and(|server| matcher.matches(server))
            })
    }
}

/// The pattern as a command's words are spelt: without quotes, and with one space between them.
pub(super) fn as_words(pattern: &str) -> Cow<'_, str> {
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !matches!(byte, b'\'' | b'"');
    let mut words = pattern.as_bytes().split(|byte| *byte == b' ');
    if words.all(|word| !word.is_empty() && word.iter().all(is_plain)) {
        return pattern.into();
    }
    if pattern.contains(['\'', '"'])
        && let Some(words) = shlex::split(pattern)
    {
        return words.join(" ").into();
    }
    text::one_line(pattern).into()
}

/// What each line that these words match starts with.
pub(super) fn command_start(words: &str) -> &str {
    let start = words.split_once('*').map_or(words, |(start, _)| start);
    start.trim_start_matches("./").trim_end()
}

/// As in a permission rule, `git push *` also means `git push` alone.
fn matches_line(pattern: &str, line: &str) -> bool {
    let pattern = pattern.trim_start_matches("./");
    wildcard(pattern, line)
        || pattern
            .strip_suffix(" *")
            .is_some_and(|bare| wildcard(bare, line))
}

/// As in `.gitignore`, a pattern without a slash matches at any depth, and a folder covers what
/// is in it.
pub fn covers(patterns: &[String], file: &RelPath) -> bool {
    // Callers hold one guard against many files, and compiling costs far more than matching.
    static COMPILED: Mutex<BTreeMap<String, Option<GlobMatcher>>> = Mutex::new(BTreeMap::new());
    let mut compiled = locked(&COMPILED);
    patterns.iter().any(|pattern| {
        let glob = compiled
            .entry(pattern.clone())
            .or_insert_with(|| compile(pattern));
        glob.as_ref()
            .is_some_and(|glob| file.ancestors().any(|above| glob.is_match(above)))
    })
}

fn compile(pattern: &str) -> Option<GlobMatcher> {
    if pattern.trim_end_matches('/').contains('/') {
        path::glob(pattern).ok()
    } else {
        path::glob(&format!("**/{pattern}")).ok()
    }
}

/// Whether removing `folder`, which may hold a `*`, takes something guarded along.
/// Removing `tests/*` does so for the pattern `tests/golden/**`.
pub fn holds_guarded(patterns: &[String], folder: &RelPath) -> bool {
    patterns.iter().any(|pattern| is_above(folder, pattern))
}

fn is_above(folder: &RelPath, pattern: &str) -> bool {
    let names: Vec<&str> = path::bare_glob(pattern).split('/').collect();
    // A pattern of one name matches at any depth, so it says nothing about a particular folder.
    if names.len() == 1 || folder.split('/').count() > names.len() {
        return false;
    }

    folder
        .split('/')
        .zip(names)
        .all(|(given, name)| name != "**" && (wildcard(name, given) || name_matches(given, name)))
}
