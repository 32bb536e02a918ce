//! `why`: from an output to its sources, and from a facet to its uses.

use anyhow::{Result, bail};
use serde::Serialize;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path::RelPath;
use crate::base::spelling;
use crate::catalog::facets::Facet;
use crate::model::output::{Content, Filled, Giver, Output, Part, Role};
use crate::model::place::Place;
use crate::ops::workspace::{Rendered, Workspace};
use crate::project::Project;
use crate::render::Desired;

#[derive(Serialize)]
#[serde(untagged)]
pub enum Explanation {
    Outputs { outputs: Vec<Provenance> },
    Facet(Uses),
}

/// Where a file or an entry comes from.
#[derive(Serialize)]
pub struct Provenance {
    /// The path and the entry together, as messages name them.
    #[serde(skip)]
    pub shown: String,
    #[serde(skip)]
    pub is_seed: bool,
    path: RelPath,
    entry: Option<Place>,
    pub package: Option<String>,
    pub source: Option<String>,
    composition: Option<String>,
    pub parts: Vec<PartProvenance>,
    pub vars: Vec<ValueProvenance>,
    pub patches: Vec<RelPath>,
}

#[derive(Serialize)]
pub struct ValueProvenance {
    pub name: String,
    pub value: String,
    /// `scope`, `project` or `default`.
    pub origin: &'static str,
    pub scope: Option<String>,
    /// The file and line.
    pub from: String,
}

#[derive(Serialize)]
pub struct PartProvenance {
    /// The first and the last line, counted from 1. `None` for the whole file.
    pub lines: Option<[usize; 2]>,
    pub from: String,
    source: String,
    facet: Option<RelPath>,
    pub inherited: bool,
}

/// The outputs that a facet is part of.
#[derive(Serialize)]
pub struct Uses {
    facet: RelPath,
    pub from: String,
    pub used_by: Vec<String>,
}

/// `given` is an output, a folder of outputs, or a facet.
pub fn explain(project: &Project, given: &str) -> Result<Explanation> {
    let workspace = Workspace::open(project)?;
    workspace.require_setup()?;
    let rendered = workspace.render()?;

    for path in possible_paths(project, given) {
        let outputs: Vec<Provenance> = rendered
            .desired
            .outputs
            .values()
            .filter(|output| output.slot.path.ancestors().any(|above| *above == *path))
            .map(|output| Provenance::of(output, &rendered.desired))
            .collect();
        if !outputs.is_empty() {
            return Ok(Explanation::Outputs { outputs });
        }
    }

    match rendered.facets.named(given) {
        Ok(facet) => Ok(Explanation::Facet(Uses::of(facet, &rendered))),
        Err(no_such_facet) => {
            let Some(help) = help_for_path(project, &rendered.desired, given) else {
                return Err(no_such_facet);
            };
            let message = format!("orchex does not write {given}");
            bail!(Diagnostic::new(Code::Unknown, message).help(help))
        }
    }
}

/// A path may start at the current folder, at the project's root, or at `.claude/`.
fn possible_paths(project: &Project, given: &str) -> Vec<RelPath> {
    let mut paths = Vec::new();
    if let Ok(absolute) = std::path::absolute(given)
        && let Some(path) = project.relative(&absolute)
    {
        paths.push(path);
    }
    if let Ok(path) = RelPath::new(given) {
        paths.extend([path.clone(), path.under(".claude")]);
    }
    paths
}

/// `None` unless `given` seems to be meant as a file, rather than as a facet.
fn help_for_path(project: &Project, desired: &Desired, given: &str) -> Option<String> {
    if project.path(given).exists() {
        return Some("it is yours".into());
    }
    if !given.starts_with('.') {
        return None;
    }
    let near = spelling::nearest(given, desired.outputs.keys().map(|slot| &*slot.path))?;
    Some(format!("did you mean {near}?"))
}

impl Provenance {
    fn of(output: &Output, desired: &Desired) -> Self {
        let patches = desired.patches.files_of(&output.slot);
        let origin = &output.origin;
        Self {
            shown: output.slot.to_string(),
            is_seed: matches!(output.content, Content::Seed(_)),
            path: output.slot.path.clone(),
            entry: output.slot.place.clone(),
            package: origin.package.clone(),
            source: origin.source.clone(),
            composition: origin.composition.clone(),
            parts: origin.parts.iter().map(PartProvenance::of).collect(),
            vars: origin.values.iter().fold(Vec::new(), ValueProvenance::add),
            patches: patches.into_iter().cloned().collect(),
        }
    }
}

impl ValueProvenance {
    /// Several rules in one file may use the same value.
    fn add(mut all: Vec<Self>, filled: &Filled) -> Vec<Self> {
        let (origin, scope) = match &filled.giver {
            Giver::Scope(folder) => ("scope", Some(folder.clone())),
            Giver::Project => ("project", None),
            Giver::Default => ("default", None),
        };
        let from = filled.at.to_string();
        if !all
            .iter()
            .any(|it| it.name == filled.name && it.from == from)
        {
            all.push(Self {
                name: filled.name.clone(),
                value: filled.value.clone(),
                origin,
                scope,
                from,
            });
        }
        all
    }
}

impl PartProvenance {
    fn of(part: &Part) -> Self {
        Self {
            lines: part
                .lines
                .as_ref()
                .map(|lines| [lines.start + 1, lines.end]),
            from: part.from.clone(),
            source: part.source.clone(),
            facet: part.facet.clone(),
            inherited: part.role == Role::Inherited,
        }
    }
}

impl Uses {
    fn of(facet: Facet, rendered: &Rendered) -> Self {
        let is_the_facet = |part: &Part| part.facet.as_ref() == Some(&facet.path);
        let used_by = rendered
            .desired
            .outputs
            .values()
            .filter(|output| output.origin.parts.iter().any(is_the_facet))
            .map(|output| output.slot.to_string())
            .collect();
        Self {
            from: rendered.facets.show(&facet),
            facet: facet.path,
            used_by,
        }
    }
}
