//! The catalog that `build.rs` embedded.

use std::ops::Range;

pub const DIGEST: &str = env!("CATALOG_DIGEST");
static PATHS: &str = include_str!(concat!(env!("OUT_DIR"), "/paths"));
static CONTENTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/contents"));
#[allow(clippy::unreadable_literal)]
static TABLE: &[(Range<usize>, Range<usize>)] = &include!(concat!(env!("OUT_DIR"), "/table.rs"));

pub fn file(path: &str) -> Option<&'static [u8]> {
    let index = TABLE
        .binary_search_by(|(name, _)| PATHS[name.clone()].cmp(path))
        .ok()?;
    Some(&CONTENTS[TABLE[index].1.clone()])
}

/// Paths relative to `folder`, sorted.
pub fn files_in(folder: &str) -> impl Iterator<Item = &'static str> {
    TABLE
        .iter()
        .filter_map(move |(name, _)| PATHS[name.clone()].strip_prefix(folder)?.strip_prefix('/'))
}

/// The values of a config file, as JSON.
pub fn parsed(path: &str) -> Option<&'static [u8]> {
    file(&["parsed/", path].concat())
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::base::yaml;

    #[test]
    fn parsed_config_is_what_the_yaml_reader_makes_of_it() {
        let paths: Vec<&str> = files_in("parsed").collect();
        assert!(paths.contains(&"packages/guardrails/config/guardrails.yaml"));
        for path in paths {
            let text = str::from_utf8(file(path).unwrap()).unwrap();
            let read: Value = yaml::parse(text, path).unwrap();
            assert_eq!(read.to_string().as_bytes(), parsed(path).unwrap(), "{path}");
        }
    }
}
