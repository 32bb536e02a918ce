//! Hook matchers, with the meaning that Claude Code gives them.

use anyhow::{Result, bail};
use regex_lite::Regex;

use crate::base::diagnostic::{Code, Diagnostic};

/// The tool that starts a subagent, and its former name, which matchers may still use.
const AGENT: &str = "Agent";
const FORMER_AGENT: &str = "Task";

pub enum Matcher<'a> {
    Everything,
    /// Exact names between pipes or commas.
    Names(&'a str),
    /// A regular expression, which may match anywhere in a name.
    Pattern(Regex),
}

impl<'a> Matcher<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let text = text.trim();
        if matches!(text, "" | "*" | ".*") {
            return Ok(Self::Everything);
        }
        if text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-|, ".contains(&byte))
        {
            return Ok(Self::Names(text));
        }
        match Regex::new(text) {
            Ok(pattern) => Ok(Self::Pattern(pattern)),
            Err(error) => {
                let message =
                    format!("the matcher `{text}` is no valid regular expression: {error}");
                bail!(Diagnostic::new(Code::Syntax, message))
            }
        }
    }

    pub fn matches(&self, subject: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::Names(names) => {
                split(names).any(|name| name == subject) || matches_with_underscores(names, subject)
            }
            Self::Pattern(pattern) => {
                pattern.is_match(subject)
                    || (subject == AGENT && pattern.is_match(FORMER_AGENT))
                    || matches_with_underscores(pattern.as_str(), subject)
            }
        }
    }

    /// `None` unless it lists exact names.
    pub fn names(&self) -> Option<Vec<&'a str>> {
        match self {
            Self::Names(list) => Some(split(list).collect()),
            Self::Everything | Self::Pattern(_) => None,
        }
    }

    /// The narrowest matcher that serves all of these; `None` for everything.
    pub fn union(matchers: &[Self]) -> Option<String> {
        let mut names = Vec::new();
        let mut patterns = Vec::new();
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

        let names = names.join("|");
        let patterns = patterns.join("|");
        Some(if patterns.is_empty() {
            names
        } else if names.is_empty() {
            patterns
        } else {
            format!("^({names})$|{patterns}")
        })
    }
}

/// Some clients turn the hyphens in an MCP server's name into underscores. A matcher with `[` is
/// left alone, since its hyphen may be a range.
fn matches_with_underscores(matcher: &str, subject: &str) -> bool {
    subject.starts_with("mcp__")
        && matcher.contains('-')
        && !matcher.contains('[')
        && Matcher::new(&matcher.replace('-', "_")).is_ok_and(|plain| plain.matches(subject))
}

fn split(names: &str) -> impl Iterator<Item = &str> {
    names
        .split(['|', ','])
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(|name| if name == FORMER_AGENT { AGENT } else { name })
}

#[cfg(test)]
mod tests {
    use super::Matcher;

    #[test]
    fn matches() {
        for (matcher, subject, expected) in [
            ("", "Bash", true),
            (" * ", "Bash", true),
            (".*", "", true),
            ("Edit|Write", "Write", true),
            ("Edit, Write", "Write", true),
            ("Edit", "MultiEdit", false),
            ("bash", "Bash", false),
            ("Edit|", "", false),
            ("Edit$", "MultiEdit", true),
            ("^Edit", "MultiEdit", false),
            ("Task", "Agent", true),
            ("^Task$", "Agent", true),
            ("mcp__a-b__get", "mcp__a_b__get", true),
            ("mcp__a-b__.*", "mcp__a_b__get", true),
            ("mcp__a-b__.*", "mcp__a-b__get", true),
            ("mcp__[a-c]_", "mcp____", false),
            ("a-b", "a_b", false),
        ] {
            let found = Matcher::new(matcher).unwrap().matches(subject);
            assert_eq!(found, expected, "{matcher:?} on {subject:?}");
        }
        assert!(Matcher::new("(Bash").is_err());
    }

    #[test]
    fn union() {
        let cases: [(&[&str], _); 5] = [
            (&["Write|Edit", "Edit, Bash"], Some("Bash|Edit|Write")),
            (&["Task", "Agent"], Some("Agent")),
            (&["b.*", "a.*", "b.*"], Some("a.*|b.*")),
            (&["mcp__.*", "Read|Bash"], Some("^(Bash|Read)$|mcp__.*")),
            (&["Bash", "*"], None),
        ];
        for (texts, expected) in cases {
            let matchers: Vec<_> = texts.iter().flat_map(|text| Matcher::new(text)).collect();
            assert_eq!(Matcher::union(&matchers).as_deref(), expected, "{texts:?}");
        }
    }
}
