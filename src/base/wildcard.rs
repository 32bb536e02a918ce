//! Patterns in which only `*` is special.

/// `*` is any text, spaces and slashes included. Everything else stands for itself: commands are full of `?`, `[` and `{`.
pub fn wildcard(pattern: &str, line: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else {
        return pattern == line;
    };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = line
        .strip_prefix(first)
        .and_then(|line| line.strip_suffix(last));
    between
        .and_then(|line| {
            middle
                .split('*')
                .try_fold(line, |line, piece| Some(line.split_once(piece)?.1))
        })
        .is_some()
}
