//! From what a user types for a source to what the intent records.

use anyhow::{Result, bail, ensure};

use super::git::{self, Remote};
use crate::base::path::{self, RelPath};
use crate::project::Project;
use crate::project::intent::SourceSpec;

/// `scheme://…`, or SSH's `host:path`.
fn is_url(text: &str) -> bool {
    text.split_once(':')
        .is_some_and(|(before, _)| before.len() > 1 && !before.contains(['/', '\\']))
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
    let is_shorthand = matches!(given.split('/').collect::<Vec<_>>()[..], [owner, repo] if owner.starts_with(char::is_alphanumeric) && !repo.is_empty());
    let url = match folder {
        Some(folder)
            if reference.is_some()
                || folder.join("HEAD").is_file() && folder.join("objects").is_dir() =>
        {
            project.portable(&folder)
        }
        Some(folder) => {
            let folder = subfolder.map_or(folder.clone(), |inner| folder.join(&*inner));
            return Ok(SourceSpec {
                dir: Some(project.portable(&folder)),
                ..SourceSpec::default()
            });
        }
        None if is_url(given) => git::public(given),
        None if is_shorthand => github(given),
        None => {
            bail!("`{given}` does not exist as a folder, and is neither a git URL nor `owner/repo`")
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

/// The last part of where it is.
pub fn default_name(spec: &SourceSpec) -> String {
    let place = spec.url.as_ref().or(spec.dir.as_ref()).map_or("", |place| {
        place
            .trim_end_matches('/')
            .trim_end_matches(".git")
            .trim_end_matches('/')
    });
    place
        .rsplit(['/', ':'])
        .next()
        .filter(|name| check_name(name).is_ok() && *name != "~")
        .unwrap_or("catalog")
        .into()
}

pub fn check_name(name: &str) -> Result<()> {
    ensure!(
        ![super::BUILTIN, "project"].contains(&name),
        "`{name}` is reserved; choose another name for the source"
    );
    path::check_name(name)
}

pub fn remote(project: &Project, url: &str, unattended: bool) -> Result<Remote> {
    ensure!(
        !url.starts_with('-'),
        "`{url}` would be read as an option; give a URL"
    );
    let url = if is_url(url) {
        git::public(url)
    } else {
        path::normalize(&project.root.join(path::expand_home(url)))
            .to_string_lossy()
            .into()
    };
    Ok(Remote { url, unattended })
}
