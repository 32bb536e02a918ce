//! Rules as one marked block in an instruction file, which no client gets twice.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::Value;

use super::{skills, text_link};
use crate::base::edit::block;
use crate::base::path::RelPath;
use crate::clients::claude::layout;
use crate::clients::{ClientId, DeliveryKind, Fate, ProjectView, RenderEnv, Rendering};
use crate::model::item::{Body, Item, Kind};
use crate::model::output::{Origin, Output};
use crate::model::place::Place;
use crate::model::slot::Slot;

/// Where the rules lie to which a block only points.
pub const FILES: &str = ".claude/rules/";

fn slot(client: ClientId) -> Slot {
    Slot {
        path: RelPath::known(client.spec().instructions),
        place: Some(Place::Block),
    }
}

/// The targets that load another target's block, through an import or a link.
pub fn served_by_another(targets: &[ClientId], project: &dyn ProjectView) -> Result<Vec<ClientId>> {
    let (with_block, without): (Vec<ClientId>, Vec<ClientId>) = targets
        .iter()
        .partition(|client| client.spec().takes_rules_block);
    let mut written: Vec<PathBuf> = Vec::new();
    let mut served = Vec::new();
    if with_block.is_empty() {
        return Ok(served);
    }
    let files: Vec<&str> = ClientId::all().map(|any| any.spec().instructions).collect();
    for client in with_block.into_iter().chain(without) {
        let own = text_link::resolve(client.spec().instructions, &files, project)?;
        let loads_one = written.contains(&own)
            || (!written.is_empty()
                && client
                    .loaded_instructions(project)?
                    .iter()
                    .any(|file| written.contains(file)));
        if loads_one {
            served.push(client);
        } else if client.spec().takes_rules_block && !project.excludes(&slot(client)) {
            written.push(own);
        }
    }
    Ok(served)
}

/// Writes the client's block, if it needs one, and returns its size in bytes.
pub fn write(items: &[Item], env: &RenderEnv, out: &mut Rendering) -> Result<Option<usize>> {
    let slot = slot(env.client);
    let is_lost = !env.is_served_by_another && env.project.excludes(&slot);
    let mut sections = Vec::new();
    let mut pointers = Vec::new();
    let mut parts = Vec::new();
    let mut values = Vec::new();

    for item in items {
        let Body::Rule(rule) = &item.body else {
            continue;
        };
        let paths = rule.paths();
        let mut fate = if paths.is_empty() {
            sections.push(rule.document.body());
            parts.extend_from_slice(&item.origin.translated().parts);
            values.extend(item.origin.values.iter().cloned());
            Fate::Delivered
        } else {
            // The rule stays a file of its own, at the place where Claude Code has it too.
            let file = layout::main_file(Kind::Rule, &item.name)?;
            let place = env.scope.folder().map(|folder| format!(" in `{folder}/`"));
            pointers.push(format!(
                "- Before working on `{}`{}, read `{}`.",
                paths.join("`, `"),
                place.unwrap_or_default(),
                env.scope.place(&file)?
            ));
            out.outputs.push(Output::file(
                file,
                rule.document.data.clone(),
                item.origin.clone(),
            ));
            Fate::degraded("the client cannot load a rule by path, so it is told when to read it")
        };
        if is_lost {
            fate = Fate::dropped(format!("the block in {} is excluded", slot.path));
        }
        out.record_as(DeliveryKind::Rule, item.short_name(), fate);
    }

    if !pointers.is_empty() {
        sections.push(format!(
            "## Rules for certain files\n\n{}",
            pointers.join("\n")
        ));
    }
    sections.extend(pointers_to_scopes(env));
    if sections.is_empty() || is_lost || env.is_served_by_another {
        return Ok(None);
    }
    let content: Value = block::content(&slot.path, &sections.join("\n\n"));
    let origin = Origin {
        parts: parts.into(),
        values,
        ..Origin::default()
    };
    let size = content.as_str().map(str::len);
    out.outputs
        .push(Output::entry(slot.path, Place::Block, content, origin));
    Ok(size)
}

/// Started in the root, these clients do not look for the skills of a scope, and not all of them
/// for its rules.
fn pointers_to_scopes(env: &RenderEnv) -> Option<String> {
    let file = env.client.spec().instructions;
    let mut lines = Vec::new();
    for item in env.below {
        let folder = item.scope.folder()?;
        let line = match item.body {
            Body::Rule(_) => format!("- Before working in `{folder}/`, read `{folder}/{file}`."),
            Body::Skill(_) => {
                format!(
                    "- The skills for `{folder}/` are in `{folder}/{}`.",
                    skills::PLACE
                )
            }
            _ => continue,
        };
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    let list = Some(lines.join("\n")).filter(|list| !list.is_empty())?;
    Some(format!("## Rules and skills for certain folders\n\n{list}"))
}
