//! What a remote has: the commit that a ref or range stands for, and what is newer than a pin.

use std::collections::BTreeMap;
use std::slice;

use anyhow::{Result, bail};
use semver::Version;
use serde::Serialize;

use super::cache::{self, Once};
use super::git::{self, Remote};
use super::spec::range::{self, Range, version};
use super::{Access, spec};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::text;
use crate::project::Project;
use crate::project::lock::Pin;

const TAGS: &str = "refs/tags/";

#[derive(Serialize)]
pub struct Newer {
    /// Where the pin's own ref points now, if that is elsewhere.
    pub commit: Option<String>,
    /// The highest release, where the pin is a lower one.
    pub tag: Option<String>,
    /// For a range, the tag that `update` would take, if that is not what is pinned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// For a range, the highest release above it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beyond: Option<String>,
}

impl Newer {
    pub fn describe(&self) -> Option<String> {
        let commit = self
            .commit
            .as_ref()
            .map(|commit| commit.chars().take(12).collect());
        self.tag.clone().or(self.within.clone()).or(commit)
    }
}

/// The commit that a ref or range stood for when it was fetched.
pub struct Taken {
    pub commit: String,
    /// The tag that a range chose.
    pub tag: Option<String>,
}

/// The commit of each branch and tag by its whole name, and of `HEAD`.
pub(super) fn refs(remote: &Remote) -> Result<BTreeMap<String, String>> {
    static REFS: Once<BTreeMap<String, String>> = Once::new();
    REFS.get(remote.url.clone(), || remote.refs())
}

pub fn tags(remote: &Remote) -> Result<Vec<String>> {
    let refs = refs(remote)?;
    let tags = refs.keys().filter_map(|name| name.strip_prefix(TAGS));
    Ok(tags.map(Into::into).collect())
}

/// Fetches a branch, a tag, a commit or the highest tag in a range into the cache.
pub fn fetch(remote: &Remote, reference: Option<&str>) -> Result<Taken> {
    let wanted = reference.unwrap_or("HEAD");
    match Range::parse(wanted)? {
        Some(range) => fetch_highest(remote, &range),
        None => Ok(Taken {
            commit: cache::fetch(remote, wanted)?,
            tag: None,
        }),
    }
}

fn fetch_highest(remote: &Remote, range: &Range) -> Result<Taken> {
    let tag = highest_tag(remote, range)?;
    Ok(Taken {
        commit: cache::fetch(remote, &format!("{TAGS}{tag}"))?,
        tag: Some(tag),
    })
}

pub(super) fn highest_tag(remote: &Remote, range: &Range) -> Result<String> {
    let tags = tags(remote)?;
    if let Some(tag) = Range::highest(slice::from_ref(range), &tags) {
        return Ok(tag.into());
    }
    let message = format!("no tag of {} matches `{range}`", remote.url);
    let mut versions = range::in_order(&tags);
    versions.reverse();
    let listed = |tags: String| text::clip(&tags, 300);
    let help = if !versions.is_empty() {
        let versions = listed(versions.join(", "));
        format!("choose a range or a tag among its versions: {versions}")
    } else if tags.is_empty() {
        "it has no tags, so name a branch, or tag a release such as `v1.0.0`".into()
    } else {
        let tags = listed(tags.join(", "));
        format!("no tag is a version such as `v1.0.0`, so name a branch or one of: {tags}")
    };
    bail!(Diagnostic::new(Code::Missing, message).help(help))
}

pub fn newer(project: &Project, pin: &Pin) -> Result<Newer> {
    let remote = spec::remote(project, &pin.url, Access::Pinned)?;
    let refs = refs(&remote)?;

    let wanted = pin.reference.as_deref().unwrap_or("HEAD");
    if let Some(range) = Range::parse(wanted)? {
        let best = highest_tag(&remote, &range)?;
        return Ok(newer_in_range(pin, best, &refs));
    }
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
        within: None,
        beyond: None,
    })
}

fn newer_in_range(pin: &Pin, best: String, refs: &BTreeMap<String, String>) -> Newer {
    let now = refs.get(&format!("{TAGS}{best}"));
    let commit = now.filter(|commit| **commit != pin.commit).cloned();
    let pinned = pin.tag.as_deref().unwrap_or(&best);
    let has_moved = commit.is_some() || pinned != best;
    Newer {
        commit,
        tag: highest_release_above(pinned, refs),
        beyond: highest_release_above(&best, refs),
        within: if has_moved { Some(best) } else { None },
    }
}

/// Splits `feature/x/skills/a`, from a browser's URL, into the ref and the folder after it.
pub(super) fn split_after_ref<'a>(remote: &Remote, rest: &'a str) -> Result<(&'a str, &'a str)> {
    let refs = refs(remote)?;
    let is_ref = |name: &str| {
        let mut prefixes = ["", TAGS, "refs/heads/"].iter();
        prefixes.any(|prefix| refs.contains_key(&format!("{prefix}{name}")))
    };
    let splits = rest
        .rmatch_indices('/')
        .map(|(at, _)| (&rest[..at], &rest[at + 1..]));
    let mut longest_first = [(rest, "")].into_iter().chain(splits);
    if let Some(found) = longest_first.find(|(name, _)| is_ref(name)) {
        return Ok(found);
    }

    let (first, inner) = rest.split_once('/').unwrap_or((rest, ""));
    if !git::may_be_commit(first) {
        let message = format!("{} has no branch or tag that it starts with", remote.url);
        let names = refs.keys().filter_map(|name| name.splitn(3, '/').nth(2));
        let names = text::clip(&names.collect::<Vec<_>>().join(", "), 300);
        bail!(Diagnostic::new(Code::Missing, message).help(format!("choose from: {names}")));
    }
    Ok((first, inner))
}

fn highest_release_above(pinned: &str, refs: &BTreeMap<String, String>) -> Option<String> {
    let pinned = version(pinned)?;
    // A date or a build number, such as `20240101`, does not follow `v3.0.0`.
    let is_counter = |release: &Version| release.major >= 1000;
    refs.keys()
        .filter_map(|name| name.strip_prefix("refs/tags/"))
        .filter_map(|tag| Some((version(tag)?, tag)))
        .filter(|(release, _)| release.pre.is_empty() && *release > pinned)
        .filter(|(release, _)| is_counter(release) == is_counter(&pinned))
        .max()
        .map(|(_, tag)| tag.into())
}
