//! Keeps secrets out of the log. It knows the usual shapes; a password in plain prose gets through.

use std::sync::OnceLock;

use regex_lite::{Captures, Regex};

use crate::base::text;

/// How far past a cut the text is read, to see the whole of a secret that straddles it.
const MARGIN: usize = 500;
const NAME_SIGNS: &str = "pass|pwd|secret|token|key|credential|auth";

/// Signs, and a pattern that is compiled only for a text that has one: most have none, and a hook must be quick.
/// Group 1 leads up to the secret and stays, and so does group 2 after it.
const SHAPES: [(&str, &str); 10] = [
    (
        "private key",
        r"(?s)()-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$)",
    ),
    (
        "private key",
        r"(?s)^().*-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----",
    ),
    (
        "authorization|cookie",
        r#"(?i)(\b(?:authorization|cookie)\\?["']?[:=] *\\?["']?)[^\n"']+"#,
    ),
    (
        "bearer ",
        r"(?i)(\bbearer +)(?:[\w.~+/=-]{20,}|[a-z]*[\d_=][\w.~+/=-]{5,})",
    ),
    ("://", r"(://)(?:[^/\s:@]*:[^/\s]+|[\w-]{20,})(@)"),
    (
        "hooks|sig",
        r"(hooks\.slack\.com/services/|/api/webhooks/|[?&](?:sig|[\w-]*[sS]ignature)=)[\w/%+=-]+",
    ),
    (
        NAME_SIGNS,
        r#"(?i)((?:NAME|[?&]key)\\?["']?[ \t]*(?:=>|:=|=|:)[ \t]*\\?)VALUE"#,
    ),
    (
        NAME_SIGNS,
        r"(?i)((?:--[\w-]*|_)NAME +|\b(?:password|passphrase) is +)VALUE",
    ),
    (
        "curl|mysql|mariadb|redis-cli|sshpass|login",
        r"(\bcurl\b.*? (?:-u|--user)[ =]?|\b(?:mysql\w*|mariadb)\b.*? -p|\bredis-cli\b.*? (?:-a|--pass) +|\b(?:sshpass|(?:docker|podman|az) login)\b.*? -p ?)VALUE",
    ),
    (
        "sk-|k_|ghp_|gho_|ghu_|ghs_|ghr_|_pat_|glpat-|xox|akia|asia|aiza|ya29.|npm_|hf_|pypi-|whsec_|sg.|eyj",
        r"(\b|\[[\d;]*m|\\n)(?:sk-[\w-]{16,}|[spr]k_(?:live|test)_\w{8,}|(?:gh[pousr]|github_pat|whsec)_\w{16,}|(?:glpat|xox[a-z])-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{12,}|(?:AIza|ya29\.|SG\.|pypi-Ag)[\w.-]{20,}|(?:npm|hf)_[A-Za-z0-9]{20,}|eyJ[\w-]{8,}\.[\w-]+\.?[\w-]*)",
    ),
];
/// A name must end in one of these, so that `max_tokens=5` and `token.rs:12` stay readable.
const NAME: &str = r"(?:pass(?:word|wd|phrase)|[_-](?:pass|pwd|auth)|[;&?]pwd|secret|token|credentials?|(?:api|access|account|private|secret|signing|encryption|master|license)[_-]?key(?:_base)?|(?-i:_KEY))";
const VALUE: &str = r#"(?:"[^"]*"?|'[^']*'?|[^\s"':=][^\s"']*)"#;

static COMPILED: [OnceLock<Option<Regex>>; SHAPES.len()] =
    [const { OnceLock::new() }; SHAPES.len()];

fn compile(pattern: &str) -> Option<Regex> {
    Regex::new(&pattern.replace("NAME", NAME).replace("VALUE", VALUE)).ok()
}

fn mask(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let likely = SHAPES
        .iter()
        .zip(&COMPILED)
        .filter(|((signs, _), _)| signs.split('|').any(|sign| lower.contains(sign)));
    let patterns =
        likely.filter_map(|((_, pattern), cell)| cell.get_or_init(|| compile(pattern)).as_ref());
    let hide = |found: &Captures| {
        [
            &found[1],
            "[masked]",
            found.get(2).map_or("", |rest| rest.as_str()),
        ]
        .concat()
    };
    patterns.fold(text.into(), |text, pattern| {
        pattern.replace_all(&text, hide).into_owned()
    })
}

/// The start of a text, masked before it is cut so that no half of a secret is left.
pub fn excerpt(text: &str, limit: usize) -> String {
    let text = text.trim();
    let Some((end, _)) = text.char_indices().nth(limit.saturating_add(MARGIN)) else {
        return text::clip(&mask(text), limit);
    };
    // Masking can shrink the text until its end shows, so a word that was cut there goes.
    let masked = mask(&text[..end]);
    text::clip(
        &format!(
            "{}…",
            masked.trim_end_matches(|c: char| c.is_ascii_graphic())
        ),
        limit,
    )
}

/// The start and the last lines of a program's output: test runners and CLIs say last what went wrong.
pub fn both_ends(text: &str, limit: usize) -> String {
    let (text, head) = (text.trim(), limit / 3);
    // Whole lines only, so that no secret is parted from the name that gives it away.
    let last_lines = |text: &str, length: usize| {
        let from = text
            .char_indices()
            .nth_back(length)
            .map(|(at, _)| &text[at..]);
        from.map_or(text, |rest| {
            rest.split_once('\n').map_or("", |(_, lines)| lines)
        })
        .to_owned()
    };
    if text.chars().nth(limit).is_none() {
        return excerpt(text, limit);
    }
    match last_lines(&mask(&last_lines(text, limit + MARGIN)), limit - head - 1) {
        tail if tail.is_empty() => excerpt(text, limit),
        tail => format!("{}\n{tail}", excerpt(text, head)),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_pattern_compiles() {
        for (_, pattern) in &super::SHAPES {
            assert!(super::compile(pattern).is_some(), "{pattern}");
        }
    }
}
