//! `facet extract`: carries hand edits of composed files back into the project's facets.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;
use similar::{DiffTag, TextDiff};

use crate::base::diagnostic::Diagnostic;
use crate::base::disk::{Blob, FILE_LIMIT};
use crate::base::path::RelPath;
use crate::base::{edit, frontmatter, json, text};
use crate::catalog::composition::Recipe;
use crate::catalog::facets::Facets;
use crate::model::item::Kind;
use crate::model::output::{self, Output, Part, Role};
use crate::model::slot::Slot;
use crate::ops::workspace::Workspace;
use crate::project::FACETS;
use crate::reconcile::plan::State;
use crate::render::Desired;
use crate::render::Models;
use std::collections::BTreeSet;

pub fn into_facets(workspace: &mut Workspace, name: Option<&str>) -> Result<String> {
    workspace.require_setup()?;
    let rendered = workspace.render()?;
    let only = name
        .map(|name| built_from(&rendered.desired, name))
        .transpose()?;
    let models = Models::of(&rendered.resolved)?;
    let mut edits: BTreeMap<RelPath, (Blob, RelPath)> = BTreeMap::new();
    for change in workspace.plan(&rendered.desired)?.conflicts() {
        let path = &change.slot.path;
        let output = rendered
            .desired
            .outputs
            .get(&change.slot)
            .filter(|output| output.origin.composition.is_some());
        let (Some(output), Some(record)) = (output, workspace.recorded.committed(&change.slot))
        else {
            continue;
        };
        if only
            .as_ref()
            .is_some_and(|only| !only.contains(&change.slot))
        {
            continue;
        }
        let Some(actual) = workspace
            .reader
            .blob(&workspace.project.path(path), FILE_LIMIT)?
        else {
            continue;
        };
        let found = match &output.origin.parts[..] {
            [
                Part {
                    lines: None, from, ..
                },
            ] if change.state == State::Conflict => Err(both_changed(output, from)),
            [
                Part {
                    lines: None,
                    facet: Some(facet),
                    ..
                },
            ] => Ok(vec![(facet.clone(), actual)]),
            _ => text::decode(&actual.bytes, path).and_then(|actual| {
                edited_facets(output, &actual, &record.parts, &rendered.facets, &models)
            }),
        };
        // A file is rebuilt only if all of its edit is carried over. Otherwise it stays a conflict.
        let Ok(found) = found.inspect_err(|why| workspace.reader.warn(format!("{why:#}"))) else {
            continue;
        };
        for (facet, blob) in found {
            if let Some((_, first)) = edits
                .insert(facet.clone(), (blob.clone(), path.clone()))
                .filter(|(other, _)| *other != blob)
            {
                bail!(
                    "{first} and {path} both change {facet}, in different ways; extract one with `--name`, then merge by hand"
                );
            }
        }
        workspace.allow_replacing(path.clone());
    }
    let headline = match edits.len() {
        0 => "No hand edit of a composed file was extracted.".into(),
        count => format!(
            "Extracted {}; everything that uses them follows.",
            text::count(count, "facet")
        ),
    };
    for (facet, (blob, _)) in edits {
        workspace.draft(facet.under(FACETS), blob, true);
    }
    Ok(headline)
}

fn both_changed(output: &Output, source: &str) -> anyhow::Error {
    anyhow!(
        "{} and {source} both changed since the last sync; merge them by hand, see `orchex diff`",
        output.slot
    )
}

/// The parts that differ both from their source and from what was last built, so a newer source is no edit.
fn edited_facets(
    output: &Output,
    actual: &str,
    recorded_parts: &str,
    facets: &Facets,
    models: &Models,
) -> Result<Vec<(RelPath, Blob)>> {
    let is_recorded = |part: &str| recorded_parts.contains(&output::part_hash(part));
    let (built, parts) = (
        divide(output, output.text().unwrap_or_default()),
        &output.origin.parts,
    );
    let (mut found, mut recipe, mut changes) = (Vec::new(), None, json::Map::new());
    for ((part, now), was) in parts.iter().zip(divide(output, actual)).zip(built) {
        let Some(facet) = part
            .facet
            .clone()
            .filter(|_| now != was && !is_recorded(&now))
        else {
            continue;
        };
        if !is_recorded(&was) {
            return Err(both_changed(output, &part.from));
        }
        if part.role == Role::Facet {
            found.push((facet, format!("{now}\n").into()));
            continue;
        }
        let composition = facets
            .compositions
            .iter()
            .find(|composition| composition.shown == part.from);
        let composition =
            composition.with_context(|| format!("{} is no composition", part.from))?;
        let new_line = now
            .lines()
            .find(|line| !was.lines().any(|old| old == *line));
        let line = new_line.map_or(
            part.lines.as_ref().map_or(0, |lines| lines.start) + 1,
            |new| text::line_of(actual, new),
        );
        let at = || {
            format!(
                "{}:{line}: cannot carry this edit into a facet",
                output.slot
            )
        };
        match part.role {
            Role::Frontmatter => changes
                .extend(edited_head(&composition.recipe, &was, &now, models).with_context(at)?),
            Role::Links => bail!(
                "{}: the links are made from `knowledge` in {}; change that instead",
                at(),
                part.from
            ),
            _ => _ = changes.insert("instruction".into(), format!("{now}\n").into()),
        }
        recipe = Some((facet, composition));
    }
    if let Some((facet, composition)) = recipe.filter(|_| !changes.is_empty()) {
        found.push((
            facet,
            edit::yaml::set(&composition.shown, &composition.text, &changes)?.into(),
        ));
    }
    Ok(found)
}

/// The keys of the composition that change. What the build adds by itself, such as a configured model, stays out.
fn edited_head(recipe: &Recipe, was: &str, now: &str, models: &Models) -> Result<json::Map> {
    let head = frontmatter::split(now)
        .0
        .context("the file must open with its frontmatter; restore that")?;
    let fields = frontmatter::parse(head)
        .context("the frontmatter is not valid YAML; correct it and extract again")?;
    let is_comment = |at: usize| {
        let end = head[at..]
            .find('\n')
            .map_or(head.len(), |length| at + length);
        frontmatter::parse(&[&head[..at], &head[end..]].concat()).as_ref() == Some(&fields)
    };
    if head.match_indices('#').any(|(at, _)| is_comment(at)) {
        bail!("built frontmatter holds no comments; move the comment into the composition");
    }
    let (built, mut own, mut changes) = (
        frontmatter::fields(was),
        recipe.frontmatter.clone(),
        json::Map::new(),
    );
    for key in fields
        .keys()
        .chain(built.keys())
        .filter(|key| fields.get(*key) != built.get(*key))
    {
        let is_required = recipe.kind != Kind::Rule && ["name", "description"].contains(&&**key);
        match fields.get(key) {
            _ if key == "model"
                && recipe.kind == Kind::Agent
                && models.of_agent(&recipe.name).is_some() =>
            {
                bail!(
                    "the config decides `model`; run `orchex config set agent-routing agents.{}.model MODEL`",
                    recipe.name
                )
            }
            None if is_required => bail!("a {} needs its `{key}`; put it back", recipe.kind.noun()),
            None => _ = own.shift_remove(key),
            Some(text @ Value::String(_))
                if is_required && key == "description" && !own.contains_key(key) =>
            {
                changes.insert(key.clone(), text.clone());
            }
            Some(value) => _ = own.insert(key.clone(), value.clone()),
        }
    }
    changes.extend((own != recipe.frontmatter).then(|| ("frontmatter".into(), own.into())));
    Ok(changes)
}

/// Cuts `text` into the parts of `output`, by a line diff. What is added to the link list goes to the part before it.
fn divide(output: &Output, text: &str) -> Vec<String> {
    let parts = &output.origin.parts;
    let start = |part: &Part| part.lines.as_ref().map_or(0, |lines| lines.start);
    let part_at = |line: usize| {
        parts
            .iter()
            .rposition(|part| start(part) <= line)
            .unwrap_or(0)
    };
    let built: Vec<&str> = output.text().unwrap_or_default().lines().collect();
    let lines: Vec<&str> = text.lines().collect();
    // The `---` line stands two lines above the part that it opens, and the frontmatter needs none.
    let is_separator = |line: usize| {
        parts
            .windows(2)
            .any(|pair| pair[0].role != Role::Frontmatter && start(&pair[1]) == line + 2)
    };

    let mut texts = vec![String::new(); parts.len()];
    for op in TextDiff::from_slices(&built, &lines).ops() {
        let (tag, old, new) = op.as_tag_tuple();
        for (step, line) in lines[new].iter().enumerate() {
            let near = match tag {
                DiffTag::Insert if parts.iter().any(|part| start(part) == old.start) => old.start,
                DiffTag::Insert => old.start.saturating_sub(1),
                _ => (old.start + step).min(old.end - 1),
            };
            let past_separator =
                tag != DiffTag::Equal && (is_separator(near) || near > 0 && is_separator(near - 1));
            let mut index = part_at(near) + usize::from(past_separator);
            let head_is_closed =
                parts[0].role == Role::Frontmatter && frontmatter::split(&texts[0]).0.is_some();
            index = index.max(usize::from(head_is_closed));
            match (tag, parts[index].role) {
                (DiffTag::Equal, _) if is_separator(near) => continue,
                (DiffTag::Equal, _) => {}
                (_, Role::Links) if !line.starts_with("- [references/") => index -= 1,
                _ => {}
            }
            texts[index].extend([line, "\n"]);
        }
    }
    texts.iter().map(|text| text.trim().into()).collect()
}

pub fn built_from(desired: &Desired, name: &str) -> Result<BTreeSet<Slot>> {
    let named = desired
        .outputs
        .values()
        .filter(|output| output.origin.composition.as_deref() == Some(name));
    let slots: BTreeSet<Slot> = named.map(|output| output.slot.clone()).collect();
    if slots.is_empty() {
        let known: BTreeSet<&String> = desired
            .outputs
            .values()
            .flat_map(|output| &output.origin.composition)
            .collect();
        return Err(Diagnostic::unknown("installed composition", name, known).into());
    }
    Ok(slots)
}
