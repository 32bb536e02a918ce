//! What packages ask of a git source, and the one pin that serves them all.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::spec::range::Range;
use super::{Source, git, spec};
use crate::base::diagnostic::{At, Code, Diagnostic, Location};
use crate::base::path::RelPath;
use crate::project::intent::SourceSpec;
use crate::project::lock::Pin;

const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "git+ssh"];

/// One entry under `sources`, in a manifest or in the intent.
#[derive(Clone, PartialEq)]
pub struct Requirement {
    /// `None` for the project's own.
    pub package: Option<String>,
    pub at: Location,
    pub spec: SourceSpec,
}

impl Requirement {
    /// Refuses what a package of the source `from` may not ask for.
    pub fn check(&self, name: &str, from: &Source) -> Result<()> {
        let checked = spec::check_name(name).and_then(|()| self.check_spec(from));
        let attempt = format!("{} cannot bring the source `{name}`", self.asker());
        checked
            .at(|| self.at.clone())
            .map_err(|error| error.context(attempt))
    }

    fn check_spec(&self, from: &Source) -> Result<()> {
        let spec = &self.spec;
        if spec.replaces_builtin || spec.via.is_some() || spec.plugin.is_some() {
            let message = "`replaces_builtin`, `via` and `plugin` are for a project's own sources";
            bail!(Diagnostic::new(Code::Invalid, message).help("give `url`, `ref` and `path`"));
        }
        let help = "give the `url` of a git repository, such as https://HOST/OWNER/REPO.git";
        let (None, Some(url)) = (&spec.dir, &spec.url) else {
            let message = "a package brings git repositories, and no folder of the user's machine";
            bail!(Diagnostic::new(Code::Refused, message).help(help));
        };
        let is_allowed = match &from.pin {
            _ if is_on_network(url) => true,
            Some(pin) => url.starts_with("file://") && is_on_this_machine(&pin.url),
            None => url.starts_with("file://") || url.starts_with('/'),
        };
        if !is_allowed {
            let url = git::public(url);
            let message = format!("`{url}` is a folder or a program of the user's machine");
            bail!(Diagnostic::new(Code::Refused, message).help(help));
        }
        if let Some(inner) = inner_folder(spec.path.as_deref()) {
            RelPath::new(inner)?;
        }
        Range::parse(spec.reference.as_deref().unwrap_or_default())?;
        Ok(())
    }

    /// Whether the pin's commit is one that this asks for.
    pub(super) fn accepts(&self, pin: &Pin) -> bool {
        let release = pin.tag.as_ref().or(pin.reference.as_ref());
        let has_version = match self.range() {
            Some(range) => release.is_some_and(|tag| range.matches(tag)),
            None => release == self.spec.reference.as_ref(),
        };
        has_version && self.address() == address_of(pin)
    }

    /// The repository and the folder in it, however they are spelt.
    pub fn address(&self) -> String {
        let spec = &self.spec;
        let place = spec.url.as_deref().or(spec.dir.as_deref());
        address(place.unwrap_or_default(), spec.path.as_deref())
    }

    pub(super) fn range(&self) -> Option<Range> {
        Range::parse(self.spec.reference.as_deref()?).ok()?
    }

    /// Of two ranges only the repository's tags can tell.
    pub(super) fn excludes(&self, other: &Self) -> bool {
        let misses = |range: Range, exact: &Self| {
            let tag = exact.spec.reference.as_deref();
            !tag.is_some_and(|tag| range.matches(tag))
        };
        let are_apart = match (self.range(), other.range()) {
            (None, None) => self.spec.reference != other.spec.reference,
            (Some(range), None) => misses(range, other),
            (None, Some(range)) => misses(range, self),
            (Some(_), Some(_)) => false,
        };
        are_apart || self.spec.dir != other.spec.dir || self.address() != other.address()
    }

    pub fn asker(&self) -> String {
        match &self.package {
            Some(package) => format!("`{package}`"),
            None => "the project".into(),
        }
    }

    fn describe(&self) -> String {
        let spec = &self.spec;
        let mut wanted = match (&spec.url, spec.reference.as_deref()) {
            (Some(url), Some(name)) => format!("{} at `{name}`", git::public(url)),
            (Some(url), None) => format!("{} at its default branch", git::public(url)),
            (None, _) => format!("the folder `{}`", spec.dir.as_deref().unwrap_or_default()),
        };
        if let Some(inner) = &spec.path {
            wanted = format!("`{inner}` in {wanted}");
        }
        format!("{} asks for {wanted} ({})", self.asker(), self.at)
    }
}

/// The error for requirements that no one pin serves. The project's own comes first.
pub(super) fn conflict(name: &str, all: &[&Requirement]) -> Diagnostic {
    let asked: Vec<String> = all.iter().map(|it| it.describe()).collect();
    let message = format!("no one version serves both: {}", asked.join(", and "));
    let help = match all {
        [own, other] if own.package.is_none() && own.address() == other.address() => {
            let (wanted, asker) = (other.spec.reference.as_deref(), other.asker());
            let wanted = wanted.map_or("no ref".into(), |it| format!("the ref `{it}`"));
            format!("give the project's `{name}` {wanted} too, or do without {asker}")
        }
        _ => "make them agree, or uninstall a package that asks".into(),
    };
    Diagnostic::new(Code::Conflict, message).help(help)
}

/// The one spec that stands for requirements that do not exclude each other.
pub(super) fn combined(first: &Requirement, all: &[Requirement]) -> SourceSpec {
    let mut ranges: Vec<String> = Vec::new();
    for range in all.iter().filter_map(Requirement::range) {
        ranges.push(range.to_string());
    }
    ranges.sort();
    ranges.dedup();
    let reference = match all.iter().find(|it| it.range().is_none()) {
        Some(exact) => exact.spec.reference.clone(),
        None => Some(ranges.join(", ")),
    };
    SourceSpec {
        reference,
        path: inner_folder(first.spec.path.as_deref()).map(Into::into),
        ..first.spec.clone()
    }
}

pub fn address_of(pin: &Pin) -> String {
    address(&pin.url, pin.path.as_deref())
}

fn address(url: &str, path: Option<&str>) -> String {
    let repository = spec::repository(url);
    match inner_folder(path) {
        Some(inner) => format!("{repository}//{inner}"),
        None => repository,
    }
}

fn inner_folder(path: Option<&str>) -> Option<&str> {
    let inner = path?.trim_start_matches("./").trim_end_matches('/');
    Some(inner).filter(|inner| !matches!(*inner, "" | "."))
}

/// A known scheme, or SSH's `host:path`. Git starts a helper program for `NAME::` and for any
/// other scheme.
fn is_on_network(url: &str) -> bool {
    let Some((front, rest)) = url.split_once(':') else {
        return false;
    };
    if rest.starts_with("//") {
        return SCHEMES.contains(&front);
    }
    let is_of_host = |c: char| c.is_ascii_alphanumeric() || "@.-_".contains(c);
    front.len() > 1
        && front.starts_with(char::is_alphanumeric)
        && front.chars().all(is_of_host)
        && !front.eq_ignore_ascii_case("file")
        && !rest.starts_with(':')
}

fn is_on_this_machine(url: &str) -> bool {
    url.starts_with("file://") || url.find(':').is_none_or(|colon| colon == 1)
}

/// The sources that packages bring, as the lock has them.
pub fn brought_specs(pins: &BTreeMap<String, Pin>) -> BTreeMap<String, SourceSpec> {
    let brought = pins.iter().filter(|(_, pin)| !pin.brought_by.is_empty());
    let specs = brought.map(|(name, pin)| (name.clone(), spec_of(pin)));
    specs.collect()
}

pub fn spec_of(pin: &Pin) -> SourceSpec {
    SourceSpec {
        url: Some(pin.url.clone()),
        reference: pin.reference.clone(),
        path: pin.path.clone(),
        ..SourceSpec::default()
    }
}

/// Where a source is from and who brings it. `None` for one that the intent lists.
pub fn provenance(pin: &Pin) -> Option<String> {
    if pin.brought_by.is_empty() {
        return None;
    }
    let (url, packages) = (&pin.url, pin.brought_by.join(", "));
    let mut version = format!("commit {}", pin.commit);
    if let Some(name) = pin.tag.as_ref().or(pin.reference.as_ref()) {
        version = format!("{name}, {version}");
    }
    Some(format!("{url} at {version}, brought by {packages}"))
}
