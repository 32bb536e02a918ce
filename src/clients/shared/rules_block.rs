//! Rules as one marked block in an instruction file, which no client gets twice.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;

use super::{skills, text_link};
use crate::base::edit::block;
use crate::base::path::RelPath;
use crate::clients::claude::layout;
use crate::clients::{ClientId, DeliveryKind, Fate, ProjectView, RenderEnv, Rendering};
use crate::model::item::{Body, Item, Kind};
use crate::model::output::{Filled, Origin, Output, Part};
use crate::model::place::Place;
use crate::model::slot::Slot;

/// Where the rules lie to which a block only points.
pub const FILES: &str = ".claude/rules/";

/// The file that most clients read.
pub const COMMON_FILE: &str = "AGENTS.md";

fn slot(file: &'static str) -> Slot {
    Slot {
        path: RelPath::known(file),
        place: Some(Place::Block),
    }
}

/// The targets that load another target's block: in the same file, or by an import or a link.
pub fn served_by_another(project: &dyn ProjectView) -> Result<Vec<ClientId>> {
    let targets = project.targets().into_iter();
    let (with_block, without): (Vec<_>, Vec<_>) =
        targets.partition(|it| it.spec().takes_rules_block);
    let mut written: Vec<PathBuf> = Vec::new();
    let mut served = Vec::new();
    if with_block.is_empty() {
        return Ok(served);
    }
    let files: Vec<&str> = ClientId::all().map(|any| any.spec().instructions).collect();
    for client in with_block.into_iter().chain(without) {
        let file = client
            .block_file(project)?
            .filter(|_| client.spec().takes_rules_block);
        let own = text_link::resolve(file.unwrap_or(client.spec().instructions), &files, project)?;
        let loads_one = written.contains(&own)
            || (!written.is_empty()
                && client
                    .loaded_instructions(project)?
                    .iter()
                    .any(|file| written.contains(file)));
        if loads_one {
            served.push(client);
        } else if file.is_some_and(|file| !project.excludes(&slot(file))) {
            written.push(own);
        }
    }
    Ok(served)
}

/// A block of only the rules that are always on, for a client that loads the others by itself.
pub fn always_on(file: &'static str, items: &[Item]) -> Option<Output> {
    let mut block = Block::default();
    for item in items {
        if let Body::Rule(rule) = &item.body
            && rule.paths().is_empty()
            && !item.origin.is_hand_made()
        {
            block.add(item, rule.document.body());
        }
    }
    block.into_output(file)
}

#[derive(Default)]
struct Block {
    sections: Vec<String>,
    parts: Vec<Part>,
    values: Vec<Filled>,
}

impl Block {
    fn add(&mut self, rule: &Item, text: String) {
        self.sections.push(text);
        self.parts.extend(rule.origin.translated().parts);
        self.values.extend(rule.origin.values.iter().cloned());
    }

    fn into_output(self, file: &'static str) -> Option<Output> {
        if self.sections.is_empty() {
            return None;
        }
        let path = RelPath::known(file);
        let content = block::content(&path, &self.sections.join("\n\n"));
        let origin = Origin {
            parts: self.parts,
            values: self.values,
            ..Origin::default()
        };
        Some(Output::entry(path, Place::Block, content, origin))
    }
}

/// Writes the client's block, if it needs one, and returns its size in bytes.
pub fn write(items: &[Item], env: &RenderEnv, out: &mut Rendering) -> Result<Option<usize>> {
    let file = env.client.block_file(env.project)?;
    let obstacle = match file {
        _ if env.is_served_by_another => None,
        Some(file) if env.project.excludes(&slot(file)) => {
            Some(format!("the block in {file} is excluded"))
        }
        Some(_) => None,
        None => Some("its settings name no file of instructions that orchex writes".into()),
    };
    let targets = env.project.targets();
    let mut block = Block::default();
    let mut pointers = Vec::new();

    for item in items {
        let Body::Rule(rule) = &item.body else {
            continue;
        };
        let paths = rule.paths();
        let mut fate = if paths.is_empty() {
            let text = rule.document.body();
            block.add(
                item,
                targets
                    .iter()
                    .fold(text, |text, it| it.as_instructions(text)),
            );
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
        if let Some(obstacle) = &obstacle {
            fate = Fate::dropped(obstacle);
        }
        out.record_as(DeliveryKind::Rule, item.short_name(), fate);
    }

    let Some(file) = file.filter(|_| obstacle.is_none() && !env.is_served_by_another) else {
        return Ok(None);
    };
    if !pointers.is_empty() {
        let list = pointers.join("\n");
        block
            .sections
            .push(format!("## Rules for certain files\n\n{list}"));
    }
    block.sections.extend(pointers_to_scopes(env, file));
    let size = block.sections.iter().map(|section| section.len() + 2).sum();
    let output = block.into_output(file);
    let size = output.as_ref().and(Some(size));
    out.outputs.extend(output);
    Ok(size)
}

/// Started in the root, these clients do not look for the skills of a scope, and not all of them
/// for its rules.
fn pointers_to_scopes(env: &RenderEnv, file: &str) -> Option<String> {
    let mut lines = Vec::new();
    let mut seen = BTreeSet::new();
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
        if seen.insert(line.clone()) {
            lines.push(line);
        }
    }
    let list = Some(lines.join("\n")).filter(|list| !list.is_empty())?;
    Some(format!("## Rules and skills for certain folders\n\n{list}"))
}
