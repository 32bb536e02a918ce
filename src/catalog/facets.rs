//! The facets of a project and its sources, in layers. The project's own win, facet by facet.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail};

use super::Catalog;
use super::composition::Composition;
use super::composition::FacetKind;
use crate::base::diagnostic::Diagnostic;
use crate::base::disk::{Blob, Reader};
use crate::base::parallel::{self, locked};
use crate::base::path::RelPath;
use crate::base::text;
use crate::model::item::Kind;
use crate::source::Source;
use crate::source::tree::Tree;

pub const PROJECT: &str = "project";

struct Layer {
    source: Arc<Source>,
    prefix: &'static str,
    /// Sorted.
    files: Vec<RelPath>,
}

pub struct Facets {
    layers: Vec<Layer>,
    pub compositions: Vec<Composition>,
    by_name: HashMap<String, Vec<usize>>,
    texts: Mutex<HashMap<Facet, Arc<str>>>,
    reader: Arc<Reader>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Facet {
    pub layer: usize,
    /// Such as `policies/house-style.md`.
    pub path: RelPath,
}

impl Facets {
    /// `own` are the project's trees, the strongest first.
    pub fn load(own: Vec<Tree>, catalog: &Catalog) -> Result<Self> {
        let own = own
            .into_iter()
            .map(|tree| (Arc::new(Source::of(PROJECT, tree)), ""));
        let mut facets = Self {
            layers: Vec::new(),
            compositions: Vec::new(),
            by_name: HashMap::new(),
            texts: Mutex::default(),
            reader: catalog.reader.clone(),
        };
        for (source, prefix) in own.chain(
            catalog
                .sources
                .iter()
                .map(|source| (source.clone(), "facets")),
        ) {
            let files = source.tree.files(prefix, &facets.reader)?;
            facets.layers.push(Layer {
                source,
                prefix,
                files,
            });
            facets.parse_compositions(facets.layers.len() - 1)?;
        }
        Ok(facets)
    }

    fn parse_compositions(&mut self, layer: usize) -> Result<()> {
        let is_composition = |path: &&RelPath| {
            path.inside("compositions").is_some() && matches!(&*path.extension(), "yaml" | "yml")
        };
        let paths: Vec<&RelPath> = self.layers[layer]
            .files
            .iter()
            .filter(is_composition)
            .collect();
        let parsed = parallel::map(&paths, parallel::FILES, |&path| {
            let facet = Facet {
                layer,
                path: path.clone(),
            };
            Composition::parse(
                self.text(&facet)?.to_string(),
                layer,
                path.clone(),
                self.show(&facet),
                &self.reader,
            )
        });
        for (path, new) in paths.into_iter().zip(parsed) {
            let new = new?;
            let namesakes = self
                .by_name
                .get(&new.recipe.name)
                .into_iter()
                .flatten()
                .map(|&at| &self.compositions[at]);
            if let Some(old) = namesakes
                .filter(|old| old.layer == layer)
                .find(|old| old.recipe.kind == new.recipe.kind)
            {
                bail!(
                    "{} and {} both define `{}`; rename or delete one",
                    old.locate("name"),
                    new.locate("name"),
                    new.recipe.name
                );
            }
            self.by_name
                .entry(new.recipe.name.clone())
                .or_default()
                .push(self.compositions.len());
            if path.stem() != new.recipe.name {
                self.by_name
                    .entry(path.stem().into())
                    .or_default()
                    .push(self.compositions.len());
            }
            self.compositions.push(new);
        }
        Ok(())
    }

    pub fn source(&self, layer: usize) -> &Source {
        &self.layers[layer].source
    }

    /// Lower wins: the project, then the source that asks, then the others.
    fn rank(&self, layer: usize, asking: &str) -> (bool, bool, usize) {
        let name = &self.source(layer).name;
        (name != PROJECT, name != asking, layer)
    }

    /// The index of the composition that `name` means to a source.
    pub fn composition(&self, kind: Kind, name: &str, asking: &str) -> Option<usize> {
        self.by_name.get(name)?.iter().copied().min_by_key(|&at| {
            let Composition { recipe, layer, .. } = &self.compositions[at];
            (
                recipe.kind != kind,
                recipe.name != name,
                self.rank(*layer, asking),
            )
        })
    }

    pub fn find(&self, kind: FacetKind, name: &str, asking: &str) -> Result<Facet> {
        let folder = kind.folder();
        if name.is_empty() {
            bail!(
                "an item of the list is empty; name a file in facets/{folder}/, or remove the item"
            );
        }
        let suffix = if folder == "scripts" || name.strip_suffix(".md").is_some() {
            ""
        } else {
            ".md"
        };
        let path = RelPath::new(folder)?.join(&format!("{name}{suffix}"))?;
        let having = (0..self.layers.len())
            .filter(|&layer| self.layers[layer].files.binary_search(&path).is_ok());
        let Some(layer) = having.min_by_key(|&layer| self.rank(layer, asking)) else {
            if folder == "instructions" && name.contains(' ') {
                bail!(
                    "there is no facets/{path}; to use this text itself, write it indented below `instruction: |`"
                );
            }
            let others = self.all().filter_map(|facet| {
                Some(
                    facet
                        .path
                        .inside(folder)?
                        .trim_end_matches(".md")
                        .to_owned(),
                )
            });
            let hint = crate::base::spelling::nearest(name, others)
                .map_or("create it, or correct the name".into(), |near| {
                    format!("did you mean `{near}`?")
                });
            bail!("there is no facets/{path}; {hint}");
        };
        Ok(Facet { layer, path })
    }

    /// The facets that a composition names, in the order of the output, each with the key that names it.
    pub fn used_by(&self, composition: &Composition) -> Result<Vec<(FacetKind, Facet)>> {
        let asking = &self.source(composition.layer).name;
        let found = composition.recipe.facets().map(|(kind, name)| {
            Ok((
                kind,
                self.find(kind, name, asking)
                    .with_context(|| composition.locate_in(kind.key(), name))?,
            ))
        });
        found.collect()
    }

    /// Every facet and composition file, the project's first.
    pub fn all(&self) -> impl Iterator<Item = Facet> {
        let layers = self.layers.iter().enumerate();
        layers.flat_map(|(layer, held)| {
            held.files.iter().map(move |path| Facet {
                layer,
                path: path.clone(),
            })
        })
    }

    /// A facet as the user names it: `policies/x.md`, `policies/x`, or `x` where that is unique.
    pub fn named(&self, given: &str) -> Result<Facet> {
        let given = given.rsplit_once("facets/").map_or(given, |(_, rest)| rest);
        let bare = |path: &RelPath| {
            path.rsplit_once('.')
                .map_or(&**path, |(bare, _)| bare)
                .to_owned()
        };
        let mut found: Vec<Facet> = Vec::new();
        for facet in self.all() {
            let short = format!(
                "{}/{}",
                facet.path.ancestors().last().unwrap_or_default(),
                facet.path.stem()
            );
            let is_meant = [
                &*facet.path,
                &bare(&facet.path),
                &short,
                facet.path.stem(),
                facet.path.name(),
            ]
            .contains(&given);
            if is_meant && !found.iter().any(|earlier| earlier.path == facet.path) {
                found.push(facet);
            }
        }
        if found.len() > 1 {
            let paths: Vec<String> = found.iter().map(|facet| bare(&facet.path)).collect();
            bail!("`{given}` could be {}; say which", paths.join(" or "));
        }
        let spelt = |facet: Facet| {
            if given.contains('/') {
                bare(&facet.path)
            } else {
                facet.path.stem().into()
            }
        };
        found
            .pop()
            .ok_or_else(|| Diagnostic::unknown("facet", given, self.all().map(spelt)).into())
    }

    fn tree_path(&self, facet: &Facet) -> RelPath {
        facet.path.under(self.layers[facet.layer].prefix)
    }

    pub fn show(&self, facet: &Facet) -> String {
        self.source(facet.layer).tree.show(&self.tree_path(facet))
    }

    pub fn blob(&self, facet: &Facet) -> Result<Blob> {
        self.source(facet.layer)
            .tree
            .listed_blob(&self.tree_path(facet), &self.reader)
    }

    pub fn text(&self, facet: &Facet) -> Result<Arc<str>> {
        // Only what compositions share is worth keeping.
        let is_shared =
            !facet.path.starts_with("instructions/") && !facet.path.starts_with("compositions/");
        if let Some(text) = is_shared
            .then(|| locked(&self.texts).get(facet).cloned())
            .flatten()
        {
            return Ok(text);
        }
        let text = self
            .source(facet.layer)
            .tree
            .listed_text(&self.tree_path(facet), &self.reader)?;
        let text: Arc<str> = text
            .with_context(|| format!("{} vanished while it was read; run again", self.show(facet)))?
            .into();
        if is_shared {
            locked(&self.texts).insert(facet.clone(), text.clone());
        }
        Ok(text)
    }
}
