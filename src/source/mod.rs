//! Where catalogs come from.

mod builtin;
pub mod tree;

use anyhow::{Context, Result};

use crate::base::disk::Reader;
use crate::base::path;
use crate::project::intent::Intent;
use crate::project::{INTENT, Project};
pub use builtin::DIGEST;
use tree::Tree;

pub const BUILTIN: &str = "builtin";

pub struct Source {
    pub name: String,
    pub tree: Tree,
}

impl Source {
    pub fn builtin() -> Self {
        Self { name: BUILTIN.into(), tree: Tree::Builtin }
    }
}

/// The main catalog comes first.
pub fn open_all(project: &Project, intent: &Intent, reader: &Reader) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    if !intent.sources.values().any(|spec| spec.replaces_builtin) {
        sources.push(Source::builtin());
    }
    for (name, spec) in &intent.sources {
        let dir = spec.dir.as_deref().with_context(|| format!("{INTENT}: source `{name}` needs a `dir`"))?;
        let tree = Tree::folder(&project.root.join(path::expand_home(dir)), dir, reader)?.with_context(|| {
            format!("the folder `{dir}` of source `{name}` does not exist; restore it, or correct it in {INTENT}")
        })?;
        sources.insert(if spec.replaces_builtin { 0 } else { sources.len() }, Source { name: name.clone(), tree });
    }
    Ok(sources)
}
