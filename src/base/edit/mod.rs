//! Edits that leave every other byte of a file alone. Adding something and then removing it gives
//! the original bytes.

pub mod block;
pub mod json;
pub mod toml;
pub mod yaml;

use std::collections::BTreeMap;

/// What edits had to overwrite, such as an empty `{ }`, by where it stood. Removal puts it back.
pub type Overwritten = BTreeMap<String, String>;

/// The keys as a JSON pointer, with `[` escaped as well, so that an `[id]` can follow.
pub fn pointer(keys: &[String]) -> String {
    let escaped = keys
        .iter()
        .map(|key| key.replace('~', "~0").replace('/', "~1").replace('[', "~2"));
    format!("/{}", escaped.collect::<Vec<_>>().join("/"))
}

/// The keys of a text that `pointer` wrote.
pub fn keys_of(pointer: &str) -> Option<Vec<String>> {
    let unescape = |key: &str| key.replace("~2", "[").replace("~1", "/").replace("~0", "~");
    Some(
        pointer
            .strip_prefix('/')?
            .split('/')
            .map(unescape)
            .collect(),
    )
}
