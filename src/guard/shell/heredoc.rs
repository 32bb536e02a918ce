//! What the grammar gets wrong about heredocs.

use regex_lite::Regex;

/// The commands that the body of an unquoted heredoc runs. The grammar misses those in backticks,
/// and a `$(` after an indent.
pub fn substitutions(body: &str) -> Vec<&str> {
    let mut scripts = Vec::new();
    let mut start = 0;
    let mut open_brackets = 0_usize;
    let mut in_backticks = false;
    let mut bytes = body.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => {
                bytes.next();
            }
            b'`' if open_brackets == 0 => {
                if in_backticks {
                    scripts.push(&body[start..at]);
                }
                start = at + 1;
                in_backticks = !in_backticks;
            }
            b'$' if open_brackets == 0 && !in_backticks && body[at..].starts_with("$(") => {
                bytes.next();
                start = at;
                open_brackets = 1;
            }
            b'(' if open_brackets > 0 => open_brackets += 1,
            b')' if open_brackets > 0 => {
                open_brackets -= 1;
                if open_brackets == 0 {
                    scripts.push(&body[start..=at]);
                }
            }
            _ => {}
        }
    }
    scripts
}

/// `cat <<EOF; next` as `cat <<EOF && next`, the only form of the two that the grammar reads.
pub fn respelt(source: &str) -> Option<String> {
    if !source.contains("<<") {
        return None;
    }
    let opening = Regex::new(r#"(<<-? *['"]?\w+['"]?(?: *>+ *[^\s;]+)?) *; *(\w)"#).ok()?;
    if !opening.is_match(source) {
        return None;
    }
    Some(opening.replace_all(source, "$1 && $2").into())
}
