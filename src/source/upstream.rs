//! What a remote has that is newer than a pin.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use semver::Version;
use serde::Serialize;

use super::cache::Once;
use super::{Access, spec};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::project::Project;
use crate::project::lock::Pin;

#[derive(Serialize)]
pub struct Newer {
    /// Where the pin's own ref points now, if that is elsewhere.
    pub commit: Option<String>,
    /// The highest release, where the ref is a lower one.
    pub tag: Option<String>,
}

impl Newer {
    pub fn describe(&self) -> Option<String> {
        let commit = self
            .commit
            .as_ref()
            .map(|commit| commit.chars().take(12).collect());
        self.tag.clone().or(commit)
    }
}

/// `v2` and `v2.1` count as versions too.
fn version(tag: &str) -> Option<Version> {
    ["", ".0", ".0.0"].iter().find_map(|padding| {
        Version::parse(&format!("{}{padding}", tag.trim_start_matches('v'))).ok()
    })
}

pub fn newer(project: &Project, pin: &Pin) -> Result<Newer> {
    static REFS: Once<BTreeMap<String, String>> = Once::new();
    let remote = spec::remote(project, &pin.url, Access::Pinned)?;
    let refs = REFS.get(remote.url.clone(), || remote.refs())?;

    let wanted = pin.reference.as_deref().unwrap_or("HEAD");
    let now = ["", "refs/tags/", "refs/heads/"]
        .iter()
        .find_map(|prefix| refs.get(&format!("{prefix}{wanted}")));
    if now.is_none() && !pin.commit.starts_with(wanted) {
        bail!(
            Diagnostic::new(
                Code::Missing,
                format!("{} no longer has `{wanted}`", pin.url)
            )
            .help("choose another with `orchex update SOURCE --ref REF`")
        );
    }

    Ok(Newer {
        commit: now.filter(|commit| **commit != pin.commit).cloned(),
        tag: highest_release_above(wanted, &refs),
    })
}

fn highest_release_above(pinned: &str, refs: &BTreeMap<String, String>) -> Option<String> {
    let pinned = version(pinned)?;
    refs.keys()
        .filter_map(|name| name.strip_prefix("refs/tags/"))
        .filter_map(|tag| Some((version(tag)?, tag)))
        .filter(|(release, _)| release.pre.is_empty() && *release > pinned)
        .max()
        .map(|(_, tag)| tag.into())
}
