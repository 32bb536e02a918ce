//! `facet extract`: carries hand edits of composed files back into the project's facets.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use similar::{DiffTag, TextDiff};

use super::facet;
use crate::base::disk::{Blob, FILE_LIMIT};
use crate::base::path::RelPath;
use crate::base::{frontmatter, json, text, yaml};
use crate::catalog::facets::Facets;
use crate::project::FACETS;
use crate::render::output::{self, Output, Part, Role};
use crate::workspace::Workspace;

pub fn into_facets(workspace: &mut Workspace, name: Option<&str>) -> Result<String> {
    workspace.require_setup()?;
    let rendered = workspace.render()?;
    let only = name.map(|name| facet::built_from(&rendered.desired, name)).transpose()?;
    let mut edits: BTreeMap<RelPath, (Blob, RelPath)> = BTreeMap::new();
    for change in workspace.plan(&rendered.desired)?.conflicts() {
        let path = &change.slot.path;
        let output = rendered.desired.outputs.get(&change.slot).filter(|output| output.origin.composition.is_some());
        let (Some(output), Some(record)) = (output, workspace.recorded.committed(&change.slot)) else { continue };
        if only.as_ref().is_some_and(|only| !only.contains(&change.slot)) {
            continue;
        }
        let Some(actual) = workspace.reader.blob(&workspace.project.path(path), FILE_LIMIT)? else { continue };
        let found = match &output.origin.parts[..] {
            [Part { lines: None, facet: Some(facet), .. }] => vec![(facet.clone(), actual)],
            _ => edited_facets(output, &text::decode(&actual.bytes, path)?, &record.parts, &rendered.facets)?,
        };
        for (facet, blob) in found {
            if let Some((_, first)) =
                edits.insert(facet.clone(), (blob.clone(), path.clone())).filter(|(other, _)| *other != blob)
            {
                bail!(
                    "{first} and {path} both change {facet}, in different ways; extract one with `--name`, then merge by hand"
                );
            }
        }
        workspace.options.replace.insert(path.clone());
    }
    let headline = match edits.len() {
        0 => "No hand edit of a composed file to extract.".into(),
        count => format!("Extracted {}; everything that uses them follows.", text::count(count, "facet")),
    };
    for (facet, (blob, _)) in edits {
        workspace.draft(facet.under(FACETS), blob, true);
    }
    Ok(headline)
}

/// The parts that differ both from their source and from what was last built, so a newer source is no edit.
fn edited_facets(output: &Output, actual: &str, recorded_parts: &str, facets: &Facets) -> Result<Vec<(RelPath, Blob)>> {
    let built = output.text().unwrap_or_default();
    let (mut found, mut recipe) = (Vec::new(), None);
    for ((part, now), was) in output.origin.parts.iter().zip(divide(output, actual)).zip(divide(output, built)) {
        let Some(facet) =
            part.facet.clone().filter(|_| now != was && !recorded_parts.contains(&output::part_hash(&now)))
        else {
            continue;
        };
        if part.role == Role::Facet {
            found.push((facet, format!("{now}\n").into()));
            continue;
        }
        let composition = facets.compositions.iter().find(|composition| composition.shown == part.from);
        let composition = composition.with_context(|| format!("{} is no composition", part.from))?;
        let (_, fields): &mut (_, json::Map) = match &mut recipe {
            Some(started) => started,
            None => recipe.insert((facet, yaml::parse(&composition.text, &composition.shown)?)),
        };
        if part.role == Role::Frontmatter {
            let head = frontmatter::split(&now).0.and_then(frontmatter::parse);
            let head = head.with_context(|| {
                format!("{}:1: the frontmatter is not valid YAML; correct it and extract again", output.slot)
            })?;
            fields.insert("frontmatter".into(), head.into());
        } else {
            fields.insert("instruction".into(), format!("{now}\n").into());
        }
    }
    if let Some((facet, fields)) = recipe {
        found.push((facet, yaml::to_string(&fields.into())?.into()));
    }
    Ok(found)
}

/// Cuts `text` into the parts of `output`, by a line diff. What is added to the link list goes to the part before it.
fn divide(output: &Output, text: &str) -> Vec<String> {
    let parts = &output.origin.parts;
    let start = |part: &Part| part.lines.as_ref().map_or(0, |lines| lines.start);
    let part_at = |line: usize| parts.iter().rposition(|part| start(part) <= line).unwrap_or(0);
    let built: Vec<&str> = output.text().unwrap_or_default().lines().collect();
    let lines: Vec<&str> = text.lines().collect();
    // The `---` line stands two lines above the part that it opens, and the frontmatter needs none.
    let is_separator =
        |line: usize| parts.windows(2).any(|pair| pair[0].role != Role::Frontmatter && start(&pair[1]) == line + 2);

    let mut texts = vec![String::new(); parts.len()];
    for op in TextDiff::from_slices(&built, &lines).ops() {
        let (tag, old, new) = op.as_tag_tuple();
        for (step, line) in lines[new].iter().enumerate() {
            let near = match tag {
                DiffTag::Insert if parts.iter().any(|part| start(part) == old.start) => old.start,
                DiffTag::Insert => old.start.saturating_sub(1),
                _ => (old.start + step).min(old.end - 1),
            };
            let past_separator = tag != DiffTag::Equal && (is_separator(near) || near > 0 && is_separator(near - 1));
            let mut index = part_at(near) + usize::from(past_separator);
            let head_is_closed = parts[0].role == Role::Frontmatter && frontmatter::split(&texts[0]).0.is_some();
            index = index.max(usize::from(head_is_closed));
            match (tag, parts[index].role) {
                (DiffTag::Equal, _) if is_separator(near) => continue,
                (DiffTag::Equal, Role::Links) => continue,
                (_, Role::Links) if line.starts_with("- [references/") => continue,
                (_, Role::Links) => index -= 1,
                _ => {}
            }
            texts[index].extend([line, "\n"]);
        }
    }
    texts.iter().map(|text| text.trim().into()).collect()
}
