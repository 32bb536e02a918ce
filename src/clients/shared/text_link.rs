//! Follows a link that git checked out as text, so that every checkout has the same outputs.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::path;
use crate::clients::ProjectView;
use crate::model::text_link;

/// No link between the clients' own files has a longer target.
const LONGEST: u64 = 64;

/// Where `name` really is. A file that holds nothing but the way to one of `partners` counts as a
/// link to it, and the user is told that the client does not follow it.
pub fn resolve(name: &str, partners: &[&str], project: &dyn ProjectView) -> Result<PathBuf> {
    let file = project.path(name);
    let reader = project.reader();
    let meta = reader.stat(&file)?;
    if meta.is_some_and(|meta| meta.is_file() && meta.len() <= LONGEST)
        && let Ok(Some(text)) = reader.text(&file)
    {
        let target = path::normalize(&file.with_file_name(Path::new(&text)));
        let mut others = partners.iter().filter(|other| **other != name);
        if others.any(|other| project.path(other) == target) {
            reader.warn(text_link::fault(name));
            return Ok(path::resolve(&target));
        }
    }
    Ok(path::resolve(&file))
}
