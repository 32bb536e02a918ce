//! Skills in `.agents/skills/`, where most clients look.

use anyhow::Result;

use super::text_link;
use crate::base::path::RelPath;
use crate::clients::claude::layout;
use crate::clients::{Fate, RenderEnv, Rendering};
use crate::model::document::Document;
use crate::model::item::{Attachment, Body, Item, Kind};
use crate::model::output::Output;

pub const PLACE: &str = ".agents/skills/";
pub const CLAUDES_PLACE: &str = ".claude/skills/";
const FOLDER: &str = ".agents/skills";
const CLAUDES_FOLDER: &str = ".claude/skills";

/// Writes every skill, with its attachments.
pub fn write(items: &[Item], env: &RenderEnv, out: &mut Rendering) -> Result<()> {
    // The stamp of the folder behind any link tells the stat cache when the link changes.
    env.project
        .reader()
        .stat(&env.project.path(&format!("{FOLDER}/.")))?;
    // Where one folder is a link to the other, each file is written once, by its Claude Code name.
    let real = |folder| text_link::resolve(folder, &[FOLDER, CLAUDES_FOLDER], env.project);
    let folder = if real(FOLDER)? == real(CLAUDES_FOLDER)? {
        CLAUDES_FOLDER
    } else {
        FOLDER
    };
    write_to(folder, items, out)
}

pub fn write_to<'a>(
    folder: &str,
    items: impl IntoIterator<Item = &'a Item>,
    out: &mut Rendering,
) -> Result<()> {
    for item in items {
        let (inner, data) = match &item.body {
            Body::Skill(skill) => (
                layout::inner_main_file(Kind::Skill, &item.name),
                &skill.data,
            ),
            Body::Attachment(Attachment {
                beside: Kind::Skill,
                data,
            }) => (item.name.clone(), data),
            _ => continue,
        };
        let path = RelPath::new(folder)?.join(&inner)?;
        out.outputs
            .push(Output::file(path, data.clone(), item.origin.clone()));
    }
    Ok(())
}

/// The fate of a skill in a client that reads only its name, description and text.
pub fn fate(skill: &Document) -> Fate {
    let losses: Vec<String> = [
        "disable-model-invocation",
        "allowed-tools",
        "hooks",
        "context",
        "model",
    ]
    .into_iter()
    .filter(|key| skill.switches_on(key))
    .map(|key| format!("`{key}` is ignored"))
    .collect();
    let widens_access = skill.switches_on("disable-model-invocation") || skill.switches_on("hooks");
    Fate::with_losses(&losses, widens_access)
}
