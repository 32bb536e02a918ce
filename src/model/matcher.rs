//! Hook matchers, with the meaning that Claude Code gives them, and wildcards over command lines.

use anyhow::{Context, Result};
use regex_lite::Regex;

pub enum Matcher<'a> {
    Everything,
    /// Exact names between pipes or commas.
    Names(&'a str),
    /// Unanchored.
    Pattern(Regex),
}

impl<'a> Matcher<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        Ok(match text.trim() {
            "" | "*" | ".*" => Self::Everything,
            names
                if names
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"_-|, ".contains(&byte)) =>
            {
                Self::Names(names)
            }
            pattern => Self::Pattern(Regex::new(pattern).with_context(|| {
                format!("the matcher `{pattern}` is no valid regular expression")
            })?),
        })
    }

    pub fn matches(&self, subject: &str) -> bool {
        // Codex turns the hyphens in an MCP server's name into underscores.
        let given = match self {
            Self::Names(names) => names,
            Self::Pattern(pattern) => pattern.as_str(),
            Self::Everything => "",
        };
        if subject.starts_with("mcp__")
            && given.contains('-')
            && !given.contains('[')
            && Matcher::new(&given.replace('-', "_")).is_ok_and(|plain| plain.matches(subject))
        {
            return true;
        }
        match self {
            Self::Everything => true,
            Self::Names(names) => split(names).any(|name| name == subject),
            Self::Pattern(pattern) => {
                pattern.is_match(subject) || subject == "Agent" && pattern.is_match("Task")
            }
        }
    }

    /// The narrowest matcher that serves all of these; `None` for everything.
    pub fn union(matchers: &[Self]) -> Option<String> {
        let (mut names, mut patterns) = (Vec::new(), Vec::new());
        for matcher in matchers {
            match matcher {
                Self::Everything => return None,
                Self::Names(list) => names.extend(split(list)),
                Self::Pattern(pattern) => patterns.push(pattern.as_str()),
            }
        }
        for list in [&mut names, &mut patterns] {
            list.sort_unstable();
            list.dedup();
        }
        Some(match (names.join("|"), patterns.join("|")) {
            (only, none) | (none, only) if none.is_empty() => only,
            (names, patterns) => format!("^({names})$|{patterns}"),
        })
    }
}

fn split(names: &str) -> impl Iterator<Item = &str> {
    names
        .split(['|', ','])
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(|name| if name == "Task" { "Agent" } else { name })
}
