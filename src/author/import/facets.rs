//! Carries the project's own facets into the catalog, and lists its compositions in the package.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::json;

use super::Import;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::Blob;
use crate::base::placeholder;
use crate::catalog::facets::{Facet, Facets, PROJECT};
use crate::catalog::inherited;
use crate::ops::workspace::Workspace;
use crate::project::FACETS;
use crate::project::intent::Values;

impl Import<'_> {
    pub(super) fn take_facets(&mut self) -> Result<()> {
        if !self.project.path(FACETS).is_dir() {
            return Ok(());
        }
        let workspace = Workspace::open(self.project)?;
        let facets = workspace.facets(&workspace.catalog()?)?;
        let is_own = |layer: usize| facets.source(layer).name == PROJECT;

        // An override changes another catalog's item only as long as it lies in a project.
        let (own, others): (Vec<Facet>, Vec<Facet>) = facets.all().partition(|it| is_own(it.layer));
        let mut overrides: BTreeSet<_> = others.into_iter().map(|facet| facet.path).collect();
        let foreign = facets.compositions.iter().filter(|it| !is_own(it.layer));
        let foreign: BTreeSet<_> = foreign
            .map(|it| (it.recipe.kind, &it.recipe.name))
            .collect();
        for composition in facets.compositions.iter().filter(|it| is_own(it.layer)) {
            let recipe = &composition.recipe;
            if foreign.contains(&(recipe.kind, &recipe.name)) {
                overrides.insert(composition.path.clone());
                continue;
            }
            self.list(&[recipe.kind.folder()], recipe.name.as_str().into());
            overrides.remove(&composition.path);
            for (_, used) in facets.used_by(composition)? {
                if !inherits(&facets, &used) {
                    overrides.remove(&used.path);
                }
            }
        }

        for facet in own.iter().filter(|facet| !facet.path.is_local()) {
            if overrides.contains(&facet.path) {
                let shown = facets.show(facet);
                let message =
                    format!("{shown} is left out, because it overrides another catalog's");
                let warning = Diagnostic::new(Code::Loss, message);
                self.reader
                    .warn(warning.help("keep it in each project that wants it"));
                continue;
            }
            let blob = facets.blob(facet)?;
            self.declare_variables(&blob, &workspace.intent.vars);
            self.facets.push((facet.path.under("facets"), blob));
        }
        Ok(())
    }

    /// A package's text is filled only with what it declares. The project's value is the default.
    fn declare_variables(&mut self, facet: &Blob, values: &Values) {
        for used in placeholder::all(&String::from_utf8_lossy(&facet.bytes)) {
            if let Some(value) = values.get(used.name) {
                self.set(&["vars", used.name], json!({ "default": value }));
            }
        }
    }
}

fn inherits(facets: &Facets, facet: &Facet) -> bool {
    let blob = facets.blob(facet);
    blob.is_ok_and(|blob| inherited::first_line(&String::from_utf8_lossy(&blob.bytes)).is_some())
}
