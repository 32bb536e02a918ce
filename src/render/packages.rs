//! The files that packages and unclaimed compositions put under `.claude/`.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use serde_json::Value;

use super::{Inputs, compose, plugin_text};
use crate::base::disk::Reader;
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::base::{frontmatter, text};
use crate::catalog::facets::{Facets, PROJECT};
use crate::catalog::manifest;
use crate::catalog::package::Package;
use crate::clients::claude::layout;
use crate::model::item::Kind;
use crate::model::output::{Origin, Output};
use crate::project::intent::Intent;
use crate::resolve::config::Config;
use crate::source::tree::Node;

/// What an entry of a manifest's `skills`, `rules`, `agents` or `commands` stands for.
pub enum Item {
    Composed(usize),
    Copied(RelPath, Node),
    Missing,
}

pub fn resolve(
    package: &Package,
    kind: Kind,
    given: &str,
    facets: &Facets,
    inputs: &Inputs,
) -> Result<Item> {
    let path = package.path(given)?;
    let node = |path: &RelPath| package.source.tree.node(path, &inputs.catalog.reader);
    let is_bare = !given.contains(['/', '\\']) && path.extension() != "md";
    if !is_bare && node(&path)? != Node::Absent {
        return Ok(Item::Copied(path.clone(), node(&path)?));
    }
    let folder = path.trim_end_matches("/SKILL.md");
    let name = folder
        .rsplit('/')
        .next()
        .unwrap_or(folder)
        .trim_end_matches(".md");
    let composed = facets.composition(kind, name, &package.source.name);
    Ok(composed.map_or(Item::Missing, Item::Composed))
}

pub fn files(inputs: &Inputs) -> Result<Vec<Output>> {
    let (facets, reader) = (inputs.facets, &*inputs.catalog.reader);
    let models = Models::of(inputs.resolved)?;
    let build = |index: usize, package: &str| {
        let composition = &facets.compositions[index];
        let model = models
            .of_agent(&composition.recipe.name)
            .filter(|_| composition.recipe.kind == Kind::Agent);
        compose::build(composition, facets, package, model, reader)
    };

    let (mut outputs, mut built, mut due) = (Vec::new(), BTreeSet::new(), Vec::new());
    for package in inputs.packages {
        for (kind, given) in package.manifest.items() {
            match resolve(package, kind, given, facets, inputs)? {
                Item::Composed(index) if built.insert(index) => due.push((index, &*package.name)),
                Item::Composed(_) => {}
                Item::Copied(path, node) => {
                    outputs.extend(copy(package, kind, &path, node, &models, inputs)?)
                }
                Item::Missing => {
                    let names = facets
                        .compositions
                        .iter()
                        .map(|composition| &composition.recipe.name);
                    let hint = crate::base::spelling::nearest(given, names)
                        .map_or("add it, or correct the name".into(), |near| {
                            format!("did you mean `{near}`?")
                        });
                    bail!(
                        "{}: the {} `{given}` is neither a path in the package nor a composition; {hint}",
                        package.locate(given),
                        kind.noun()
                    );
                }
            }
        }
        for given in package.manifest.assets.iter() {
            outputs.extend(assets(package, given, inputs)?);
        }
        let config = Config::committed(package, inputs.intent, reader)?;
        config
            .suspect_overrides()
            .into_iter()
            .for_each(|slip| reader.warn(slip));
        for file in config.installed(package, reader)? {
            outputs.push(Output::file(
                file.path,
                file.blob,
                Origin::copied(package, file.from),
            ));
        }
    }
    due.extend(
        unclaimed(built, inputs)?
            .into_iter()
            .map(|index| (index, "")),
    );
    for files in parallel::map(&due, parallel::FILES, |&(index, package)| {
        build(index, package)
    }) {
        outputs.extend(files?);
    }
    // A client that takes all rules as one text gets them package by package.
    outputs.sort_by_cached_key(|output| {
        inputs
            .packages
            .iter()
            .position(|package| Some(&package.name) == output.origin.package.as_ref())
            .unwrap_or(usize::MAX)
    });
    Ok(outputs)
}

/// Compositions that no package names, installed or not, and that the project does not override.
fn unclaimed(mut claimed: BTreeSet<usize>, inputs: &Inputs) -> Result<Vec<usize>> {
    let facets = inputs.facets;
    let is_installed = |package: &Package| {
        inputs
            .packages
            .iter()
            .any(|installed| installed.id() == package.id())
    };
    for package in inputs
        .catalog
        .offered()?
        .iter()
        .filter(|package| !is_installed(package))
    {
        for (kind, given) in package.manifest.items() {
            if let Ok(Item::Composed(index)) = resolve(package, kind, given, facets, inputs) {
                claimed.insert(index);
            }
        }
    }
    let in_force = |&index: &usize| {
        let composition = &facets.compositions[index];
        let asking = &facets.source(composition.layer).name;
        let winner = facets.composition(composition.recipe.kind, &composition.recipe.name, asking);
        winner == Some(index)
            || winner.is_some_and(|at| facets.source(facets.compositions[at].layer).name != PROJECT)
    };
    Ok((0..facets.compositions.len())
        .filter(|index| !claimed.contains(index))
        .filter(in_force)
        .collect())
}

fn copy(
    package: &Package,
    kind: Kind,
    path: &RelPath,
    node: Node,
    models: &Models,
    inputs: &Inputs,
) -> Result<Vec<Output>> {
    let (tree, reader) = (&package.source.tree, &*inputs.catalog.reader);
    let home = RelPath::known(".claude").join(kind.folder())?;
    let (mut pairs, mut is_listed) = (Vec::new(), false);
    let mut copy_folder = |folder: &str, to: &RelPath| -> Result<()> {
        is_listed = true;
        for file in tree.files(folder, reader)? {
            pairs.push((
                RelPath::new(&format!("./{folder}/{file}"))?,
                to.join(&file)?,
            ));
        }
        Ok(())
    };
    // Rules, agents and commands keep their subfolders. A skill loads only from the top level.
    let below = path.inside(&package.folder).unwrap_or(path);
    let below = below
        .strip_prefix(kind.folder())
        .filter(|rest| rest.is_empty() || rest.starts_with('/'));
    let target = RelPath::new(&format!("{home}/{}", below.unwrap_or(path.name())))?;
    match (kind, node) {
        (Kind::Skill, Node::File) if path.name() != "SKILL.md" => {
            pairs.push((path.clone(), layout::main_file(kind, path.stem())?));
        }
        (Kind::Skill, _) if target != home => {
            let folder = if node == Node::File {
                path.ancestors().nth(1).unwrap_or_default()
            } else {
                path
            };
            let name = if folder == package.folder {
                &package.name
            } else {
                folder.rsplit('/').next().unwrap_or(folder)
            };
            copy_folder(folder, &home.join(name)?)?;
        }
        (_, Node::Folder) => copy_folder(path, &target)?,
        _ => pairs.push((path.clone(), target)),
    }
    let copied = pairs.into_iter().map(|(from, to)| {
        let mut blob = if is_listed {
            tree.listed_blob(&from, reader)
        } else {
            tree.blob(&from, reader)
        }?;
        if let (Some((Kind::Agent, _)), Ok(source)) =
            (layout::item_at(&to), str::from_utf8(&blob.bytes))
        {
            let fields = frontmatter::fields(source);
            if let Some(model) = models.of_agent(
                fields
                    .get("name")
                    .and_then(Value::as_str)
                    .unwrap_or(to.stem()),
            ) {
                blob.bytes = frontmatter::set(source, "model", model).into_bytes().into();
            }
        }
        if package.plugin.is_some()
            && to.extension() == "md"
            && let Ok(text) = str::from_utf8(&blob.bytes)
        {
            blob.bytes = plugin_text::adapt(text, package)?.into_bytes().into();
        }
        Ok(Output::file(
            to,
            blob,
            Origin::copied(package, tree.show(&from)),
        ))
    });
    copied.collect()
}

fn assets(package: &Package, given: &str, inputs: &Inputs) -> Result<Vec<Output>> {
    let (tree, reader, path) = (
        &package.source.tree,
        &*inputs.catalog.reader,
        package.path(given)?,
    );
    let inner = RelPath::new(given)?;
    let files = match tree.node(&path, reader)? {
        Node::Folder => tree
            .files(&path, reader)?
            .iter()
            .map(|file| inner.join(file))
            .collect::<Result<_>>()?,
        Node::File => vec![inner],
        Node::Absent => bail!(
            "{}: `{given}` does not exist; add it, or correct the name",
            package.locate(given)
        ),
    };
    let each = files.iter().map(|file| {
        if manifest::is_reserved(file) {
            bail!(
                "{}: .claude/{file} cannot be an asset; leave it out",
                package.locate(given)
            );
        }
        let from = package.path(file)?;
        Ok(Output::file(
            file.under(".claude"),
            tree.blob(&from, reader)?,
            Origin::copied(package, tree.show(&from)),
        ))
    });
    each.collect()
}

/// The committed config of `agent-routing`, which decides the `model:` of the agents that orchex owns.
pub struct Models(Value);

impl Models {
    pub fn of(resolved: &crate::resolve::Resolved) -> Result<Self> {
        let (packages, intent, reader) = (&resolved.packages, &resolved.intent, &resolved.reader);
        Ok(Self(
            match packages
                .iter()
                .find(|package| package.name == "agent-routing")
            {
                Some(package) => Config::committed(package, intent, reader)?.merged(),
                None => intent
                    .config
                    .get("agent-routing")
                    .cloned()
                    .unwrap_or_default(),
            },
        ))
    }

    /// `None` leaves the agent as its source has it.
    pub fn of_agent(&self, name: &str) -> Option<&str> {
        let default = self.0["subagent"]["default_model"]
            .as_str()
            .filter(|model| *model != "inherit");
        self.0["agents"][name]["model"]
            .as_str()
            .or(default)
            .filter(|model| !model.is_empty())
    }
}
