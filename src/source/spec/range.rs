//! Ranges such as `^1` and `~1.2` over the version tags of a repository.

use std::fmt;

use anyhow::{Result, bail};
use semver::{Version, VersionReq};

use crate::base::diagnostic::{Code, Diagnostic};

#[derive(Clone, PartialEq)]
pub struct Range {
    written: String,
    requirement: VersionReq,
}

impl Range {
    /// `None` for a branch, tag or commit. Git allows neither `^` nor `~` in their names.
    pub fn parse(reference: &str) -> Result<Option<Self>> {
        if !reference.starts_with(['^', '~']) {
            return Ok(None);
        }
        // Several ranges that must all hold are joined by commas.
        let bare =
            reference
                .split(',')
                .map(str::trim)
                .map(|part| match part.strip_prefix(['^', '~']) {
                    Some(rest) => format!("{}{}", &part[..1], without_v(rest)),
                    None => part.into(),
                });
        let Ok(requirement) = VersionReq::parse(&bare.collect::<Vec<_>>().join(",")) else {
            let message = format!("`{reference}` is no range of versions");
            let help = "write `^1.2` for 1.2 and later below 2, or `~1.2` for any 1.2.x";
            bail!(Diagnostic::new(Code::Invalid, message).help(help));
        };
        Ok(Some(Self {
            written: reference.into(),
            requirement,
        }))
    }

    /// A pre-release matches only a range that names a pre-release of the same version.
    pub fn matches(&self, tag: &str) -> bool {
        version(tag).is_some_and(|version| self.requirement.matches(&version))
    }

    /// The highest of the tags that matches all the ranges.
    pub fn highest<'a>(ranges: &[Self], tags: &'a [String]) -> Option<&'a str> {
        let mut highest_first = in_order(tags).into_iter().rev();
        highest_first.find(|tag| ranges.iter().all(|range| range.matches(tag)))
    }
}

impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.written)
    }
}

/// The range that holds this version tag, and the later ones that are compatible with it.
pub fn starting_at(tag: &str) -> String {
    format!("^{}", without_v(tag))
}

fn without_v(text: &str) -> &str {
    text.strip_prefix(['v', 'V']).unwrap_or(text)
}

/// `v2` and `v2.1` count as versions too.
pub fn version(tag: &str) -> Option<Version> {
    ["", ".0", ".0.0"]
        .iter()
        .find_map(|padding| Version::parse(&format!("{}{padding}", without_v(tag))).ok())
}

/// The tags that are versions, lowest first. `v1.0.0` ranks above `v1`, which is often moved.
pub fn in_order(tags: &[String]) -> Vec<&str> {
    let mut versions: Vec<&str> = tags.iter().map(String::as_str).collect();
    versions.retain(|tag| version(tag).is_some());
    versions.sort_by_cached_key(|tag| (version(tag), tag.len()));
    versions
}
