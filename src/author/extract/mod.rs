//! `facet extract`: carries hand edits of composed files back into the project's facets.
//!
//! It is a three-way merge, part by part: the file as it is now, the file as it would be built
//! now, and the hashes that the lock has of the parts as they were last built.

mod divide;
mod head;
mod unfill;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};

use super::Files;
use super::facets::built_from;
use crate::base::diagnostic::{At, Code, Diagnostic, Location};
use crate::base::disk::{Blob, FILE_LIMIT};
use crate::base::path::RelPath;
use crate::base::{edit, json, placeholder, text};
use crate::catalog::composition::Composition;
use crate::catalog::facets::Facets;
use crate::model::output::{self, Output, Part, Role};
use crate::ops::workspace::Workspace;
use crate::project::FACETS;
use crate::reconcile::plan::State;
use crate::render::Models;

const CANNOT_CARRY: &str = "cannot carry this edit into a facet";

/// The new content of a facet.
struct FacetEdit {
    blob: Blob,
    /// The built file in which the edit was made.
    made_in: RelPath,
}

/// Drafts the facets that were edited, or those of the composition `name`. Returns their number.
pub fn into_facets(workspace: &mut Workspace, name: Option<&str>) -> Result<usize> {
    workspace.require_setup()?;
    let rendered = workspace.render()?;
    let desired = &rendered.desired;
    let only = name.map(|name| built_from(desired, name)).transpose()?;
    let models = Models::of(&rendered.resolved)?;

    let mut edits = BTreeMap::new();
    for change in workspace.plan(desired)?.conflicts() {
        let slot = &change.slot;
        let Some(output) = desired.outputs.get(slot) else {
            continue;
        };
        let Some(record) = workspace.recorded.committed(slot) else {
            continue;
        };
        let is_wanted = only.as_ref().is_none_or(|only| only.contains(slot));
        if output.origin.composition.is_none() || !is_wanted {
            continue;
        }
        let file = workspace.project.path(&slot.path);
        let Some(actual) = workspace.reader.blob(&file, FILE_LIMIT)? else {
            continue;
        };

        let merge = Merge {
            output,
            recorded_parts: &record.parts,
            facets: &rendered.facets,
            models: &models,
        };
        // A file is rebuilt only if all of its edit is carried over. Otherwise it stays a conflict.
        match merge.edited_facets(actual, change.state) {
            Ok(facets) => {
                collect(&mut edits, facets, &slot.path)?;
                workspace.allow_replacing(slot.path.clone());
            }
            Err(error) => workspace.reader.warn(Diagnostic::from(error)),
        }
    }

    let count = edits.len();
    for (facet, edit) in edits {
        workspace.draft(facet.under(FACETS), edit.blob, true);
    }
    Ok(count)
}

/// Adds the edits that were made in one file. Files that share a facet must agree on it.
fn collect(
    edits: &mut BTreeMap<RelPath, FacetEdit>,
    facets: Files,
    made_in: &RelPath,
) -> Result<()> {
    for (facet, blob) in facets {
        if let Some(earlier) = edits.get(&facet)
            && earlier.blob != blob
        {
            let other = &earlier.made_in;
            let message = format!("{other} and {made_in} both change {facet}, in different ways");
            bail!(
                Diagnostic::new(Code::Conflict, message)
                    .help("extract one with `--name`, then merge by hand")
            );
        }
        let made_in = made_in.clone();
        edits.insert(facet, FacetEdit { blob, made_in });
    }
    Ok(())
}

/// What is needed to trace the edits of one built file to its facets.
struct Merge<'a> {
    output: &'a Output,
    /// The hashes of its parts when it was last built.
    recorded_parts: &'a str,
    facets: &'a Facets,
    models: &'a Models,
}

impl Merge<'_> {
    fn edited_facets(&self, actual: Blob, state: State) -> Result<Files> {
        // A file that is a copy of one facet is taken whole, since it need not be text.
        if let [part] = &self.output.origin.parts[..]
            && part.lines.is_none()
        {
            if state == State::Conflict {
                bail!(self.both_changed(part));
            }
            if let Some(facet) = &part.facet {
                return Ok(vec![(facet.clone(), self.unfilled_whole(actual)?)]);
            }
        }
        self.edited_parts(&text::decode(&actual.bytes, &self.output.slot.path)?)
    }

    fn unfilled_whole(&self, actual: Blob) -> Result<Blob> {
        let Output { origin, slot, .. } = self.output;
        let Some(template) = &origin.unfilled else {
            return Ok(actual);
        };
        let was = self.output.text().unwrap_or_default();
        let now = text::decode(&actual.bytes, &slot.path)?;
        let text = unfill::variables(template, was, &now, &origin.values)
            .context(CANNOT_CARRY)
            .at(|| Location::file(slot))?;
        Ok(text.into())
    }

    /// The edited text of a part of the body, as its source must have it.
    fn unfilled(&self, part: &Part, now: &str) -> Result<String> {
        let origin = &self.output.origin;
        let built = self.output.text().unwrap_or_default();
        let was: Vec<&str> = built.lines().collect();
        let stated: Vec<&str> = origin
            .unfilled
            .as_deref()
            .unwrap_or(built)
            .lines()
            .collect();
        // Only the frontmatter can differ in length, so lines are counted from the end.
        let cut = |lines: &[&str], part: &Part| {
            let range = part.lines.clone().unwrap_or_default();
            let start = (range.start + lines.len()).saturating_sub(was.len());
            let lines = lines.get(start..start + range.len());
            lines.unwrap_or_default().join("\n")
        };

        let (template, built) = (cut(&stated, part), cut(&was, part));
        let mut text = unfill::variables(&template, &built, now, &origin.values)?;
        let own = part.lines.clone().unwrap_or_default();
        for inner in origin.parts.iter().filter(|it| it.role == Role::Inherited) {
            if (own.start..=own.end).contains(&divide::start(inner)) {
                text = unfill::inheritance(&text, &cut(&stated, inner), &inner.from)?;
            }
        }
        Ok(text)
    }

    fn edited_parts(&self, actual: &str) -> Result<Files> {
        let mut parts = self.output.origin.parts.clone();
        parts.retain(|part| part.role != Role::Inherited);
        let built = self.output.text().unwrap_or_default();
        let built_sections = divide::into_sections(&parts, built, built);
        let actual_sections = divide::into_sections(&parts, built, actual);

        let mut edited = Files::new();
        let mut recipe = None;
        let mut recipe_changes = json::Map::new();
        for (index, part) in parts.iter().enumerate() {
            let Some(facet) = &part.facet else {
                continue;
            };
            let was = built_sections[index].text();
            let now = actual_sections[index].text();
            // A part that is as it was last built is no edit, even if its source is newer.
            if now == was || self.is_recorded(&now) {
                continue;
            }
            if !self.is_recorded(&was) {
                if self.is_carried_over(part, &was, &now) {
                    continue;
                }
                bail!(self.both_changed(part));
            }
            let location = || self.edit_location(part, &actual_sections[index], &was);
            if part.role == Role::Facet {
                let text = self
                    .unfilled(part, &now)
                    .context(CANNOT_CARRY)
                    .at(location)?;
                edited.push((facet.clone(), format!("{text}\n").into()));
                continue;
            }

            let composition = self.composition_of(part)?;
            let changes = self
                .changed_keys(part, composition, &was, &now)
                .context(CANNOT_CARRY)
                .at(location)?;
            recipe_changes.extend(changes);
            recipe = Some((facet, composition));
        }

        if let Some((facet, composition)) = recipe
            && !recipe_changes.is_empty()
        {
            let masked = placeholder::mask(&composition.text);
            let text = edit::yaml::set(&composition.shown, &masked, &recipe_changes)?;
            edited.push((facet.clone(), placeholder::unmask(&text).into()));
        }
        Ok(edited)
    }

    /// Whether the frontmatter differs only in its spelling, as after an interrupted run that has
    /// written the composition already.
    fn is_carried_over(&self, part: &Part, was: &str, now: &str) -> bool {
        let changes = self
            .composition_of(part)
            .and_then(|composition| self.changed_keys(part, composition, was, now));
        part.role == Role::Frontmatter && changes.is_ok_and(|changes| changes.is_empty())
    }

    /// The keys of the composition that change, for a part that the composition itself supplies.
    fn changed_keys(
        &self,
        part: &Part,
        composition: &Composition,
        was: &str,
        now: &str,
    ) -> Result<json::Map> {
        match part.role {
            Role::Frontmatter => head::changed_keys(
                &composition.recipe,
                was,
                now,
                &self.output.origin,
                self.models,
            ),
            Role::Links => {
                let message = format!("the links are made from `knowledge` in {}", part.from);
                bail!(Diagnostic::new(Code::Invalid, message).help("change that instead"))
            }
            _ => {
                let now = self.unfilled(part, now)?;
                let instruction = ("instruction".into(), format!("{now}\n").into());
                Ok(json::Map::from_iter([instruction]))
            }
        }
    }

    fn composition_of(&self, part: &Part) -> Result<&Composition> {
        let compositions = &self.facets.compositions;
        let Some(composition) = compositions.iter().find(|one| one.shown == part.from) else {
            let message = format!("{} is no composition", part.from);
            bail!(Diagnostic::new(Code::Other, message));
        };
        Ok(composition)
    }

    fn is_recorded(&self, text: &str) -> bool {
        self.recorded_parts.contains(&output::part_hash(text))
    }

    /// The first new line of the part, or its start if lines were only removed.
    fn edit_location(&self, part: &Part, now: &divide::Section, was: &str) -> Location {
        let line = now.first_line_not_in(was);
        Location::line(&self.output.slot, line.unwrap_or(divide::start(part) + 1))
    }

    fn both_changed(&self, part: &Part) -> Diagnostic {
        let message = format!(
            "{} and {} both changed since the last sync",
            self.output.slot, part.from
        );
        Diagnostic::new(Code::Conflict, message).help("merge them by hand, see `orchex diff`")
    }
}
