//! Patterns in which only `*` is special.

/// `*` is any text, spaces and slashes included. Everything else stands for itself, because
/// commands are full of `?`, `[` and `{`.
pub fn wildcard(pattern: &str, line: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else {
        return pattern == line;
    };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(mut unmatched) = line
        .strip_prefix(first)
        .and_then(|line| line.strip_suffix(last))
    else {
        return false;
    };

    for piece in middle.split('*') {
        match unmatched.split_once(piece) {
            Some((_, after)) => unmatched = after,
            None => return false,
        }
    }
    true
}
