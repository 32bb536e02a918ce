//! From what a user types for a source to what the intent records.

mod address;
pub mod range;

use std::path::Path;

use anyhow::{Context, Result, bail};

use super::git::{self, Remote};
use super::{Access, upstream};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path::{self, RelPath};
use crate::project::Project;
use crate::project::intent::SourceSpec;
use address::Address;

/// `scheme://…`, or SSH's `host:path`.
fn is_url(text: &str) -> bool {
    text.split_once(':')
        .is_some_and(|(before, _)| before.len() > 1 && !before.contains(['/', '\\']))
}

fn is_bare_repository(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && folder.join("objects").is_dir()
}

/// A folder is read as it is, unless a ref is asked for or it is a bare repository.
pub fn parse(
    project: &Project,
    given: &str,
    reference: Option<&str>,
    subfolder: Option<&str>,
) -> Result<SourceSpec> {
    let (url, named, inner) = match Address::parse(given)? {
        Address::Folder {
            mut folder,
            reference: None,
        } if reference.is_none() && !is_bare_repository(&folder) => {
            if let Some(inner) = catalog_path(None, subfolder)? {
                folder.push(inner);
            }
            return Ok(SourceSpec {
                dir: Some(project.portable(&folder)),
                ..SourceSpec::default()
            });
        }
        Address::Folder { folder, reference } => (project.portable(&folder), reference, None),
        Address::Git {
            url,
            reference,
            path,
        } => (url, reference, path),
        Address::Page { url, rest, is_file } => {
            let remote = remote(project, &url, Access::Free)?;
            let (shown, inner) = upstream::split_after_ref(&remote, &rest)
                .with_context(|| format!("cannot tell the ref from the folder in `{rest}`"))?;
            let inner = if is_file { folder_of(inner) } else { inner };
            // A page always names a ref, whether or not the user chose it.
            (
                url,
                Some(reference.unwrap_or(shown).into()),
                Some(inner.into()),
            )
        }
    };

    if let (Some(named), Some(flag)) = (&named, reference)
        && named != flag
    {
        let message = format!("the address names the ref `{named}`, and `--ref` names `{flag}`");
        bail!(Diagnostic::new(Code::Usage, message).help("give only one"));
    }
    git::remember_credentials(&url);
    Ok(SourceSpec {
        url: Some(git::public(&url)),
        reference: named.or(reference.map(Into::into)),
        path: catalog_path(inner.as_deref(), subfolder)?,
        ..SourceSpec::default()
    })
}

/// The folder that a file stands for: a skill's, or that of a plugin or marketplace.
fn folder_of(file: &str) -> &str {
    let folder = file.rsplit_once('/').map_or("", |(folder, _)| folder);
    let folder = folder.strip_suffix(".claude-plugin").unwrap_or(folder);
    folder.trim_end_matches('/')
}

/// The path in the address, and `--path` below it.
fn catalog_path(named: Option<&str>, flag: Option<&str>) -> Result<Option<String>> {
    let named = named.map(|inner| match inner.rsplit('/').next() {
        Some("SKILL.md") => folder_of(inner),
        _ => inner,
    });
    let mut parts = Vec::new();
    for part in [named, flag].into_iter().flatten() {
        if !matches!(part, "" | "." | "./") {
            parts.push(RelPath::new(part)?.to_string());
        }
    }
    Ok(Some(parts.join("/")).filter(|path| !path.is_empty()))
}

/// Whether the URL in an address has credentials, which are not recorded.
pub fn has_credentials(given: &str) -> bool {
    match Address::parse(given) {
        Ok(Address::Git { url, .. } | Address::Page { url, .. }) => git::public(&url) != url,
        _ => false,
    }
}

/// Whether both are the same folder of the same repository, by whatever protocol and at any ref.
pub fn is_same_place(project: &Project, one: &SourceSpec, other: &SourceSpec) -> bool {
    one.path == other.path && home(project, one) == home(project, other)
}

/// For a source in `CATALOG/packages/NAME`, the source of that catalog, and the name.
pub fn catalog_around(spec: &SourceSpec) -> Option<(SourceSpec, String)> {
    let (parent, name) = spec.path.as_ref().or(spec.dir.as_ref())?.rsplit_once('/')?;
    let above = match parent {
        "packages" => None,
        _ => Some(parent.strip_suffix("/packages")?.to_owned()),
    };
    let mut catalog = spec.clone();
    if spec.path.is_some() {
        catalog.path = above;
    } else {
        catalog.dir = Some(above.unwrap_or(".".into()));
    }
    Some((catalog, name.into()))
}

fn address_of(spec: &SourceSpec) -> &str {
    let address = spec.url.as_deref().or(spec.dir.as_deref());
    address.unwrap_or_default()
}

/// One spelling of where a source is: `host/path`, or an absolute folder.
fn home(project: &Project, spec: &SourceSpec) -> String {
    let address = git::public(address_of(spec));
    let local = address.strip_prefix("file://").unwrap_or(&address);
    if !is_url(local) {
        return path::with_slashes(&path::resolve(&project.locate(local, Path::exists)));
    }
    repository(&address)
}

/// One spelling of a repository, whichever protocol and login reach it: `host/path`, or a folder.
pub(super) fn repository(url: &str) -> String {
    let address = git::public(url);
    let local = address.strip_prefix("file://").unwrap_or(&address);
    if !is_url(local) {
        let folder = local.trim_end_matches('/').trim_end_matches(".git");
        return folder.trim_end_matches('/').into();
    }
    let plain = match address.split_once("://") {
        Some((_, rest)) => rest.into(),
        None => address.replacen(':', "/", 1),
    };
    let (host, inner) = plain.split_once('/').unwrap_or((&plain, ""));
    let host = host.rsplit('@').next().unwrap_or(host);
    let inner = inner.trim_matches('/').trim_end_matches(".git");
    format!("{host}/{inner}").to_lowercase()
}

pub fn github(repository: &str) -> String {
    format!(
        "https://github.com/{}.git",
        repository.trim_end_matches(".git")
    )
}

/// The parts of the source's URL or folder, the last one first.
fn parts_from_end(spec: &SourceSpec) -> impl Iterator<Item = &str> {
    let address = address_of(spec)
        .trim_end_matches('/')
        .trim_end_matches(".git");
    address.trim_end_matches('/').rsplit(['/', ':'])
}

/// The last part of the source's URL or folder.
pub fn default_name(spec: &SourceSpec) -> String {
    match parts_from_end(spec).next() {
        Some(name) if check_name(name).is_ok() && name != "~" => name.into(),
        _ => "catalog".into(),
    }
}

/// What tells a source from another of its name: its folder in the repository, or else its owner.
pub fn longer_name(spec: &SourceSpec, name: &str) -> Option<String> {
    let folder = spec.path.as_deref().and_then(|it| it.rsplit('/').next());
    let longer = match folder {
        Some(folder) if folder != name => format!("{name}-{folder}"),
        _ => format!("{}-{name}", parts_from_end(spec).nth(1)?),
    };
    let is_usable = longer.starts_with(char::is_alphanumeric) && check_name(&longer).is_ok();
    Some(longer).filter(|_| is_usable)
}

pub fn check_name(name: &str) -> Result<()> {
    if [super::BUILTIN, "project"].contains(&name) {
        bail!(
            Diagnostic::new(Code::Invalid, format!("`{name}` is reserved"))
                .help("choose another name for the source")
        );
    }
    path::check_name(name)
}

pub(super) fn remote(project: &Project, url: &str, access: Access) -> Result<Remote> {
    if url.starts_with('-') {
        let message = format!("`{url}` would be read as an option");
        bail!(Diagnostic::new(Code::Invalid, message).help("give a URL"));
    }
    let url = if is_url(url) {
        git::remember_credentials(url);
        git::public(url)
    } else {
        let folder = path::normalize(&project.locate(url, Path::exists));
        folder.to_string_lossy().into()
    };
    Ok(Remote {
        url,
        unattended: access == Access::Unattended,
    })
}
