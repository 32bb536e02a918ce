//! What the grammar gets wrong about heredocs.

use regex_lite::Regex;

/// The commands that the body of an unquoted heredoc runs. The grammar misses backticks, and `$(` after an indent.
pub fn substitutions(body: &str) -> Vec<&str> {
    let (mut scripts, mut start, mut open, mut in_backticks) = (Vec::new(), 0, 0_usize, false);
    let mut bytes = body.bytes().enumerate().peekable();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'`' if open == 0 => {
                scripts.extend(in_backticks.then(|| &body[start..at]));
                (start, in_backticks) = (at + 1, !in_backticks);
            }
            b'$' if open == 0
                && !in_backticks
                && bytes.next_if(|(_, next)| *next == b'(').is_some() =>
            {
                (start, open) = (at, 1);
            }
            b'(' if open > 0 => open += 1,
            b')' if open > 0 => {
                open -= 1;
                scripts.extend((open == 0).then(|| &body[start..=at]));
            }
            _ => {}
        }
    }
    scripts
}

/// `cat <<EOF; next` as `cat <<EOF && next`, the only form of the two that the grammar reads.
pub fn respelt(source: &str) -> Option<String> {
    let opening = source
        .contains("<<")
        .then(|| Regex::new(r#"(<<-? *['"]?\w+['"]?(?: *>+ *[^\s;]+)?) *; *(\w)"#))?
        .ok()?;
    opening
        .is_match(source)
        .then(|| opening.replace_all(source, "$1 && $2").into())
}
