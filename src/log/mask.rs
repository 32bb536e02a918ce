//! Keeps secrets out of the log. It knows the usual shapes; a password in plain prose gets through.

use std::sync::OnceLock;

use regex_lite::{Captures, Regex};

use crate::base::text;

/// How far past a cut the text is read, to see the whole of a secret that straddles it.
const MARGIN: usize = 500;

struct Shape {
    /// The pattern is compiled only for a text that has one of these, since a hook must be quick.
    signs: &'static [&'static str],
    /// Group 1 leads up to the secret and stays, and so does group 2 after it.
    pattern: &'static str,
}

const NAME_SIGNS: &[&str] = &[
    "pass",
    "pwd",
    "secret",
    "token",
    "key",
    "credential",
    "auth",
];

const SHAPES: [Shape; 10] = [
    Shape {
        signs: &["private key"],
        pattern: r"(?s)()-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$)",
    },
    Shape {
        signs: &["private key"],
        pattern: r"(?s)^().*-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----",
    },
    Shape {
        signs: &["authorization", "cookie"],
        pattern: r#"(?i)(\b(?:authorization|cookie)\\?["']?[:=] *\\?["']?)[^\n"']+"#,
    },
    Shape {
        signs: &["bearer "],
        pattern: r"(?i)(\bbearer +)(?:[\w.~+/=-]{20,}|[a-z]*[\d_=][\w.~+/=-]{5,})",
    },
    Shape {
        signs: &["://"],
        pattern: r"(://)(?:[^/\s:@]*:[^/\s]+|[\w-]{20,})(@)",
    },
    Shape {
        signs: &["hooks", "sig"],
        pattern: concat!(
            r"(hooks\.slack\.com/services/|/api/webhooks/|[?&](?:sig|[\w-]*[sS]ignature)=)",
            r"[\w/%+=-]+",
        ),
    },
    Shape {
        signs: NAME_SIGNS,
        pattern: r#"(?i)((?:NAME|[?&]key)\\?["']?[ \t]*(?:=>|:=|=|:)[ \t]*\\?)VALUE"#,
    },
    Shape {
        signs: NAME_SIGNS,
        pattern: r"(?i)((?:--[\w-]*|_)NAME +|\b(?:password|passphrase) is +)VALUE",
    },
    Shape {
        signs: &["curl", "mysql", "mariadb", "redis-cli", "sshpass", "login"],
        pattern: concat!(
            r"(\bcurl\b.*? (?:-u|--user)[ =]?",
            r"|\b(?:mysql\w*|mariadb)\b.*? -p",
            r"|\bredis-cli\b.*? (?:-a|--pass) +",
            r"|\b(?:sshpass|(?:docker|podman|az) login)\b.*? -p ?)VALUE",
        ),
    },
    Shape {
        signs: &[
            "sk-", "k_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "glpat-", "xox", "akia",
            "asia", "aiza", "ya29.", "npm_", "hf_", "pypi-", "whsec_", "sg.", "eyj",
        ],
        pattern: concat!(
            r"(\b|\[[\d;]*m|\\n)",
            r"(?:sk-[\w-]{16,}",
            r"|[spr]k_(?:live|test)_\w{8,}",
            r"|(?:gh[pousr]|github_pat|whsec)_\w{16,}",
            r"|(?:glpat|xox[a-z])-[\w-]{10,}",
            r"|(?:AKIA|ASIA)[A-Z0-9]{12,}",
            r"|(?:AIza|ya29\.|SG\.|pypi-Ag)[\w.-]{20,}",
            r"|(?:npm|hf)_[A-Za-z0-9]{20,}",
            r"|eyJ[\w-]{8,}\.[\w-]+\.?[\w-]*)",
        ),
    },
];

/// A name must end in one of these, so that `max_tokens=5` and `token.rs:12` stay readable.
const NAME: &str = concat!(
    r"(?:pass(?:word|wd|phrase)|[_-](?:pass|pwd|auth)|[;&?]pwd|secret|token|credentials?",
    r"|(?:api|access|account|private|secret|signing|encryption|master|license)[_-]?key(?:_base)?",
    r"|(?-i:_KEY))",
);
const VALUE: &str = r#"(?:"[^"]*"?|'[^']*'?|[^\s"':=][^\s"']*)"#;

static COMPILED: [OnceLock<Option<Regex>>; SHAPES.len()] =
    [const { OnceLock::new() }; SHAPES.len()];

fn compile(pattern: &str) -> Option<Regex> {
    Regex::new(&pattern.replace("NAME", NAME).replace("VALUE", VALUE)).ok()
}

fn mask(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let mut masked = text.to_owned();
    for (shape, compiled) in SHAPES.iter().zip(&COMPILED) {
        if shape.signs.iter().any(|sign| lower.contains(sign))
            && let Some(pattern) = compiled.get_or_init(|| compile(shape.pattern))
        {
            masked = pattern.replace_all(&masked, without_secret).into_owned();
        }
    }
    masked
}

fn without_secret(found: &Captures) -> String {
    let after = found.get(2).map_or("", |rest| rest.as_str());
    format!("{}[masked]{after}", &found[1])
}

/// The start of a text, masked before it is cut so that no half of a secret is left.
pub fn excerpt(text: &str, limit: usize) -> String {
    let text = text.trim();
    let Some((end, _)) = text.char_indices().nth(limit.saturating_add(MARGIN)) else {
        return text::clip(&mask(text), limit);
    };

    // Masking can shrink the text until its end shows, so a word that was cut there is dropped.
    let masked = mask(&text[..end]);
    let whole_words = masked.trim_end_matches(|c: char| c.is_ascii_graphic());
    text::clip(&format!("{whole_words}…"), limit)
}

/// The start and the last lines of a program's output, which says last what went wrong.
pub fn both_ends(text: &str, limit: usize) -> String {
    let text = text.trim();
    if text.chars().nth(limit).is_none() {
        return excerpt(text, limit);
    }

    let head_limit = limit / 3;
    let masked = mask(last_lines(text, limit + MARGIN));
    let tail = last_lines(&masked, limit - head_limit - 1);
    if tail.is_empty() {
        return excerpt(text, limit);
    }
    format!("{}\n{tail}", excerpt(text, head_limit))
}

/// Takes whole lines only, so that no secret is parted from the name that gives it away.
fn last_lines(text: &str, limit: usize) -> &str {
    match text.char_indices().nth_back(limit) {
        Some((cut, _)) => text[cut..].split_once('\n').map_or("", |(_, lines)| lines),
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        for Shape { pattern, .. } in &SHAPES {
            assert!(compile(pattern).is_some(), "{pattern}");
        }
    }

    #[test]
    fn only_the_secret_is_masked() {
        let cases = [
            ("API_KEY=abc make", "API_KEY=[masked] make"),
            ("https://me:abc@host/x", "https://[masked]@host/x"),
            ("mysql -u root -pabc db", "mysql -u root -p[masked] db"),
            ("max_tokens=5", "max_tokens=5"),
        ];
        for (text, expected) in cases {
            assert_eq!(mask(text), expected);
        }
    }
}
