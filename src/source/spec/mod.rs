//! From what a user types for a source to what the intent records.

pub mod range;

use std::path::Path;

use anyhow::{Result, bail};

use super::Access;
use super::git::{self, Remote};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path::{self, RelPath};
use crate::project::Project;
use crate::project::intent::SourceSpec;

/// `scheme://…`, or SSH's `host:path`.
fn is_url(text: &str) -> bool {
    text.split_once(':')
        .is_some_and(|(before, _)| before.len() > 1 && !before.contains(['/', '\\']))
}

/// GitHub's `owner/repo`.
fn is_shorthand(text: &str) -> bool {
    text.split_once('/').is_some_and(|(owner, repo)| {
        owner.starts_with(char::is_alphanumeric) && !repo.is_empty() && !repo.contains('/')
    })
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
    let subfolder = subfolder
        .filter(|inner| !matches!(*inner, "" | "." | "./"))
        .map(RelPath::new)
        .transpose()?;
    let folder = path::expand_home(given)
        .canonicalize()
        .ok()
        .filter(|folder| folder.is_dir());

    let url = match folder {
        Some(folder) if reference.is_some() || is_bare_repository(&folder) => {
            project.portable(&folder)
        }
        Some(mut folder) => {
            if let Some(inner) = subfolder {
                folder.push(&*inner);
            }
            return Ok(SourceSpec {
                dir: Some(project.portable(&folder)),
                ..SourceSpec::default()
            });
        }
        None if is_url(given) => {
            git::remember_credentials(given);
            git::public(given)
        }
        None if is_shorthand(given) => github(given),
        None => {
            let message = format!(
                "`{given}` does not exist as a folder, and is neither a git URL nor `owner/repo`"
            );
            bail!(Diagnostic::new(Code::Missing, message));
        }
    };
    Ok(SourceSpec {
        url: Some(url),
        reference: reference.map(Into::into),
        path: subfolder.map(|inner| inner.to_string()),
        ..SourceSpec::default()
    })
}

pub fn github(repository: &str) -> String {
    format!(
        "https://github.com/{}.git",
        repository.trim_end_matches(".git")
    )
}

/// The last part of the source's URL or folder.
pub fn default_name(spec: &SourceSpec) -> String {
    let address = spec.url.as_deref().or(spec.dir.as_deref());
    let last = address
        .unwrap_or_default()
        .trim_end_matches('/')
        .trim_end_matches(".git")
        .trim_end_matches('/')
        .rsplit(['/', ':'])
        .next();
    match last {
        Some(name) if check_name(name).is_ok() && name != "~" => name.into(),
        _ => "catalog".into(),
    }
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
