//! The facets of a project and its sources, in layers. The project's own win, facet by facet.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};
use foldhash::HashMap;

use super::composition::{Composition, FacetKind};
use super::{Catalog, inherited};
use crate::base::diagnostic::{At, Code, Diagnostic};
use crate::base::disk::{Blob, Reader};
use crate::base::path::RelPath;
use crate::base::{conflict, parallel, spelling};
use crate::model::item::Kind;
use crate::source::Source;
use crate::source::tree::Tree;

pub const PROJECT: &str = "project";

/// The facets of one source, or of the project.
struct FacetFolder {
    source: Arc<Source>,
    /// Where the folder is in the source's tree.
    prefix: &'static str,
    /// The folder as messages name it, with a slash at its end.
    shown: String,
    /// Sorted.
    files: Vec<RelPath>,
    /// Has each of `files`, with its text once that has been read for a composition to share.
    texts: HashMap<RelPath, OnceLock<String>>,
}

impl FacetFolder {
    fn show(&self, path: &str) -> String {
        [&self.shown, path].concat()
    }
}

pub struct Facets {
    layers: Vec<FacetFolder>,
    pub compositions: Vec<Composition>,
    /// Indices into `compositions`, by name and by file stem.
    by_name: HashMap<String, Vec<usize>>,
    /// The builds that a run is limited to. No other composition is read.
    pub only: Option<BTreeSet<String>>,
    /// The compositions that no package names, once a render has found them. A catalog's check
    /// renders once for each package.
    pub unclaimed: OnceLock<Vec<usize>>,
    reader: Arc<Reader>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Facet {
    pub layer: usize,
    /// Such as `policies/house-style.md`.
    pub path: RelPath,
}

impl Facet {
    /// Whether a composition would name it, unlike a README or a dotfile.
    pub fn can_be_named(&self) -> bool {
        let path = &self.path;
        path.contains('/') && path.inside("compositions").is_none() && !path.name().starts_with('.')
    }
}

impl Facets {
    /// `own` are the project's trees, the strongest first.
    pub fn load(own: Vec<Tree>, catalog: &Catalog, only: Option<BTreeSet<String>>) -> Result<Self> {
        let mut facets = Self {
            layers: Vec::new(),
            compositions: Vec::new(),
            by_name: HashMap::default(),
            only,
            unclaimed: OnceLock::new(),
            reader: catalog.reader.clone(),
        };
        for tree in own {
            facets.add_layer(Arc::new(Source::of(PROJECT, tree)), "")?;
        }
        for source in &catalog.sources {
            facets.add_layer(source.clone(), "facets")?;
        }
        Ok(facets)
    }

    fn add_layer(&mut self, source: Arc<Source>, prefix: &'static str) -> Result<()> {
        let layer = self.layers.len();
        let files = source.tree.files(prefix, &self.reader)?;
        let mut shown = source.tree.show(prefix);
        if !prefix.is_empty() {
            shown.push('/');
        }
        self.layers.push(FacetFolder {
            shown,
            source,
            prefix,
            texts: files
                .iter()
                .map(|it| (it.clone(), OnceLock::new()))
                .collect(),
            files,
        });

        let files = self.layers[layer].files.iter();
        let mut paths: Vec<&RelPath> = files.filter(|path| is_composition(path)).collect();
        if let Some(only) = &self.only {
            paths.retain(|path| only.contains(&self.layers[layer].show(path)));
        }
        let parsed = parallel::map(&paths, parallel::FILES, |&path| {
            self.parse_composition(layer, path.clone())
        });
        self.compositions.reserve(parsed.len());
        self.by_name.reserve(parsed.len());
        for composition in parsed {
            self.add_composition(composition?)?;
        }
        Ok(())
    }

    fn parse_composition(&self, layer: usize, path: RelPath) -> Result<Composition> {
        let facet = Facet { layer, path };
        let text = self.read_text(&facet)?;
        let shown = self.show(&facet);
        if self.source(layer).name == PROJECT {
            inherited::refuse_in_composition(&text, &shown)?;
        }
        Composition::parse(text, layer, facet.path, shown, &self.reader)
    }

    fn add_composition(&mut self, new: Composition) -> Result<()> {
        let name = &new.recipe.name;
        let same_name = self.by_name.entry(name.clone()).or_default();
        for &index in &*same_name {
            let old = &self.compositions[index];
            if old.layer == new.layer && old.recipe.kind == new.recipe.kind {
                let message = format!(
                    "{} and {} both define `{name}`",
                    old.location(&["name"]),
                    new.location(&["name"])
                );
                bail!(Diagnostic::new(Code::Conflict, message).help("rename or delete one"));
            }
        }

        let index = self.compositions.len();
        same_name.push(index);
        let stem = new.path.stem();
        if stem != name {
            self.by_name.entry(stem.into()).or_default().push(index);
        }
        self.compositions.push(new);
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
            let help = format!("name a file in facets/{folder}/, or remove the item");
            bail!(Diagnostic::new(Code::Invalid, "an item of the list is empty").help(help));
        }
        let has_extension = kind == FacetKind::Script || name.strip_suffix(".md").is_some();
        let extension = if has_extension { "" } else { ".md" };
        // Nearly every name is spelt as its file is, and needs no tidying.
        if let Some(facet) = self.strongest(&[folder, "/", name, extension].concat(), asking) {
            return Ok(facet);
        }
        let path = RelPath::known(folder).join(&[name, extension].concat())?;
        if let Some(facet) = self.strongest(&path, asking) {
            return Ok(facet);
        }

        let ending = format!("/{name}{extension}");
        let in_subfolders: BTreeSet<RelPath> = self
            .all()
            .map(|facet| facet.path)
            .filter(|path| path.inside(folder).is_some() && path.ends_with(&ending))
            .collect();
        if in_subfolders.len() > 1 {
            let names = in_subfolders.iter().filter_map(|path| path.inside(folder));
            let names: Vec<&str> = names.map(|name| name.trim_end_matches(".md")).collect();
            let message = format!("`{name}` could be {}", names.join(" or "));
            bail!(Diagnostic::new(Code::Ambiguous, message).help("name it with its subfolder"));
        }
        let only = in_subfolders.first();
        let Some(facet) = only.and_then(|path| self.strongest(path, asking)) else {
            let message = format!("there is no facets/{path}");
            bail!(Diagnostic::new(Code::Missing, message).help(self.help_for_missing(kind, name)));
        };
        Ok(facet)
    }

    fn strongest(&self, path: &str, asking: &str) -> Option<Facet> {
        self.at(path).min_by_key(|it| self.rank(it.layer, asking))
    }

    /// The facet of a source that one of the project's stands in front of.
    pub fn overridden_by(&self, own: &Facet, asking: &str) -> Option<Facet> {
        self.at(&own.path)
            .filter(|it| self.source(it.layer).name != PROJECT)
            .min_by_key(|it| self.rank(it.layer, asking))
    }

    /// The facet that each layer has at this path.
    fn at(&self, path: &str) -> impl Iterator<Item = Facet> {
        let layers = self.layers.iter().enumerate();
        layers.filter_map(move |(layer, held)| {
            let path = held.texts.get_key_value(path)?.0.clone();
            Some(Facet { layer, path })
        })
    }

    fn help_for_missing(&self, kind: FacetKind, name: &str) -> String {
        if kind == FacetKind::Instruction && name.contains(' ') {
            return "to use this text itself, write it indented below `instruction: |`".into();
        }
        let others = self.all().filter_map(|facet| {
            let file = facet.path.inside(kind.folder())?;
            Some(file.trim_end_matches(".md").to_owned())
        });
        match spelling::nearest(name, others) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "create it, or correct the name".into(),
        }
    }

    /// The facets that a composition names, in the order of the output.
    pub fn used_by(&self, composition: &Composition) -> Result<Vec<(FacetKind, Facet)>> {
        let asking = &self.source(composition.layer).name;
        let mut used = Vec::new();
        for (kind, name) in composition.recipe.facets() {
            let found = self.find(kind, name, asking);
            used.push((
                kind,
                found.at(|| composition.location(&[kind.key(), name]))?,
            ));
        }
        Ok(used)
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
        let mut found: Vec<Facet> = Vec::new();
        for facet in self.all() {
            let is_overridden = found.iter().any(|earlier| earlier.path == facet.path);
            if is_called(&facet.path, given) && !is_overridden {
                found.push(facet);
            }
        }

        if found.len() > 1 {
            let paths: Vec<&str> = found.iter().map(|it| without_extension(&it.path)).collect();
            let message = format!("`{given}` could be {}", paths.join(" or "));
            bail!(Diagnostic::new(Code::Ambiguous, message).help("say which"));
        }
        let Some(facet) = found.pop() else {
            let known = self.all().map(|facet| {
                if given.contains('/') {
                    without_extension(&facet.path).to_owned()
                } else {
                    facet.path.stem().to_owned()
                }
            });
            bail!(Diagnostic::unknown("facet", given, known));
        };
        Ok(facet)
    }

    fn tree_path(&self, facet: &Facet) -> RelPath {
        facet.path.under(self.layers[facet.layer].prefix)
    }

    pub fn show(&self, facet: &Facet) -> String {
        self.layers[facet.layer].show(&facet.path)
    }

    pub fn blob(&self, facet: &Facet) -> Result<Blob> {
        let tree = &self.source(facet.layer).tree;
        let blob = tree.listed_blob(&self.tree_path(facet), &self.reader)?;
        if let Ok(text) = str::from_utf8(&blob.bytes) {
            self.refuse_conflict(facet, text)?;
        }
        Ok(blob)
    }

    pub fn text(&self, facet: &Facet) -> Result<Cow<'_, str>> {
        // Only what compositions share is worth keeping.
        let is_shared = !facet.path.starts_with("instructions/");
        let kept = self.layers[facet.layer].texts.get(&facet.path);
        let Some(kept) = kept.filter(|_| is_shared) else {
            return Ok(self.read_text(facet)?.into());
        };
        if let Some(text) = kept.get() {
            return Ok(text.into());
        }
        let text = self.read_text(facet)?;
        Ok(kept.get_or_init(|| text).into())
    }

    fn read_text(&self, facet: &Facet) -> Result<String> {
        let tree = &self.source(facet.layer).tree;
        let Some(text) = tree.listed_text(&self.tree_path(facet), &self.reader)? else {
            let message = format!("{} vanished while it was read", self.show(facet));
            bail!(Diagnostic::new(Code::Missing, message).help("run again"));
        };
        self.refuse_conflict(facet, &text)?;
        Ok(text)
    }

    fn refuse_conflict(&self, facet: &Facet, text: &str) -> Result<()> {
        let line = if facet.path.extension() == "md" {
            conflict::first_line_in_markdown(text)
        } else {
            conflict::first_line(text)
        };
        match line {
            Some(line) => bail!(conflict::unresolved(self.show(facet), line)),
            None => Ok(()),
        }
    }
}

fn is_composition(path: &RelPath) -> bool {
    path.inside("compositions").is_some() && matches!(&*path.extension(), "yaml" | "yml")
}

fn without_extension(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(bare, _)| bare)
}

/// Whether `given` is one of the ways to name this facet.
fn is_called(path: &RelPath, given: &str) -> bool {
    let top_folder = path.ancestors().last().unwrap_or_default();
    let short = format!("{top_folder}/{}", path.stem());
    let names: [&str; 5] = [
        path,
        without_extension(path),
        &short,
        path.stem(),
        path.name(),
    ];
    names.contains(&given)
}
