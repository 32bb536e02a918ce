//! Where catalogs come from.

mod builtin;
pub mod tree;

use anyhow::{Context, Result};

use crate::base::disk::Reader;
use crate::base::path;
use crate::project::intent::{Intent, SourceSpec};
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

/// The sources that can be opened, the main catalog first, and what is wrong with the others.
pub fn open_each(project: &Project, intent: &Intent, reader: &Reader) -> (Vec<Source>, Vec<anyhow::Error>) {
    let (mut sources, mut errors) = (Vec::new(), Vec::new());
    if !intent.sources.values().any(|spec| spec.replaces_builtin) {
        sources.push(Source::builtin());
    }
    for (name, spec) in &intent.sources {
        match open(project, name, spec, reader) {
            Ok(tree) => sources
                .insert(if spec.replaces_builtin { 0 } else { sources.len() }, Source { name: name.clone(), tree }),
            Err(error) => errors.push(error),
        }
    }
    (sources, errors)
}

fn open(project: &Project, name: &str, spec: &SourceSpec, reader: &Reader) -> Result<Tree> {
    let dir = spec.dir.as_deref().with_context(|| format!("{INTENT}: source `{name}` needs a `dir`"))?;
    Tree::folder(&project.root.join(path::expand_home(dir)), dir, reader)?.with_context(|| {
        format!("the folder `{dir}` of source `{name}` does not exist; restore it, or correct it in {INTENT}")
    })
}
