//! Keeps secrets out of the log. It knows the usual shapes; a password in plain prose gets through.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::base::text;

const NAMES: &str = "password|passwd|passphrase|pwd|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|credential|authorization|cookie";
const VALUE: &str = r#"(?:"[^"]*"?|'[^']*'?|[^\s"'&]+)"#;

/// In each, the first group is what leads up to the secret, and stays.
static SECRETS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let patterns = [
        r"(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|$)",
        r"(?i)(\b(?:bearer|basic) +)[\w.~+/=-]{8,}",
        r"(://)[^/\s]+(@)",
        &format!(r#"(?i)((?:{NAMES}|_key|_pass)[\w-]*\\?["']?\s*[=:]\s*\\?){VALUE}"#),
        &format!(
            r"(?i)(--[\w-]*(?:{NAMES})[\w-]* +|\b(?:password|token|secret|key) is +|\bcurl\b.* (?:-u|--user) +|\b(?:mysql\w*|mariadb|sshpass)\b.* -p ?){VALUE}"
        ),
        r"(\b)(?:(?:sk|pk|rk)[-_][\w-]{16,}|gh[pousr]_\w{16,}|github_pat_\w{16,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{12,}|AIza[\w-]{20,}|(?:npm|hf)_[A-Za-z0-9]{20,}|eyJ[\w-]{8,}\.[\w-]+\.?[\w-]*)",
    ];
    patterns.into_iter().flat_map(Regex::new).collect()
});

/// The start of a text, masked before it is cut so that no half of a secret is left.
pub fn excerpt(text: &str, limit: usize) -> String {
    let start = text::clip(text.trim(), limit.saturating_add(500));
    text::clip(
        &SECRETS.iter().fold(start, |text, secret| secret.replace_all(&text, "${1}[masked]${2}").into_owned()),
        limit,
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_pattern_compiles() {
        assert_eq!(super::SECRETS.len(), 6);
    }
}
