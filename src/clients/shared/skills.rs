//! Skills in `.agents/skills/`, where most clients look.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::json;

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

pub const BY_USER_ONLY: &str = "disable-model-invocation";
const CLAUDES_KEYS: [&str; 5] = [BY_USER_ONLY, "allowed-tools", "hooks", "context", "model"];

/// Writes every skill, with its attachments, and returns the folder that they are in.
pub fn write(
    items: &[Item],
    env: &RenderEnv,
    honoured: &[&str],
    out: &mut Rendering,
) -> Result<&'static str> {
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
    write_to(folder, items, out)?;
    record(items, honoured, folder == FOLDER, out);
    Ok(folder)
}

pub fn write_to<'a>(
    folder: &str,
    items: impl IntoIterator<Item = &'a Item> + Clone,
    out: &mut Rendering,
) -> Result<()> {
    let names = stated_names(items.clone());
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
        out.outputs.push(match &item.body {
            Body::Skill(skill) if folder != CLAUDES_FOLDER && !loads(item, skill, &names) => {
                Output::file(path, loadable(&item.name, skill)?, item.origin.translated())
            }
            _ => Output::file(path, data.clone(), item.origin.clone()),
        });
    }
    Ok(())
}

/// How many skills state each name, or lie in a folder of that name.
fn stated_names<'a>(items: impl IntoIterator<Item = &'a Item>) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    for item in items {
        if let Body::Skill(skill) = &item.body {
            let stated = skill.text_field("name").filter(|name| *name != item.name);
            for name in stated.into_iter().chain([item.name.as_str()]) {
                *counts.entry(name).or_default() += 1;
            }
        }
    }
    counts
}

/// Claude Code goes by a skill's folder. The others need a description and a name that no other
/// skill has, in strict YAML with nothing before it.
fn loads(item: &Item, skill: &Document, names: &BTreeMap<&str, usize>) -> bool {
    let is_own = |name: &str| name == item.name || names.get(name) == Some(&1);
    skill.text_field("name").is_some_and(is_own)
        && skill
            .text_field("description")
            .is_some_and(|text| !text.trim().is_empty())
        && skill.has_strict_head()
}

fn loadable(name: &str, skill: &Document) -> Result<String> {
    let body = skill.body();
    let first_line = body
        .lines()
        .map(|line| line.trim_matches(['#', ' ']))
        .find(|it| !it.is_empty());
    let stated = skill
        .text_field("description")
        .filter(|text| !text.trim().is_empty());
    let mut head = json!({ "name": name, "description": stated.or(first_line).unwrap_or(name) });
    for (key, value) in skill.fields() {
        if head.get(key).is_none() {
            head[key] = value.clone();
        }
    }
    super::markdown(&head, &body)
}

/// Records the fate of each skill in a client that, of the keys that only Claude Code was made
/// for, honours those in `honoured`.
fn record(items: &[Item], honoured: &[&str], is_adapted: bool, out: &mut Rendering) {
    let names = stated_names(items);
    for item in items {
        let Body::Skill(skill) = &item.body else {
            continue;
        };
        if !is_adapted && !loads(item, skill, &names) {
            let reason = "it needs a `name` of its own and a `description`, in plain UTF-8";
            out.record(item, Fate::dropped(reason));
            continue;
        }
        let is_ignored = |key: &&str| skill.switches_on(key) && !honoured.contains(key);
        let ignored: Vec<&str> = CLAUDES_KEYS.into_iter().filter(is_ignored).collect();
        let mut losses: Vec<String> = ignored
            .iter()
            .map(|key| format!("`{key}` is ignored"))
            .collect();
        let unexpanded = skill.claudes_syntax().iter();
        losses.extend(unexpanded.map(|name| format!("{name} is not expanded")));
        let widens_access = ignored
            .iter()
            .any(|key| [BY_USER_ONLY, "hooks"].contains(key));
        out.record(item, Fate::with_losses(&losses, widens_access));
    }
}

/// The skills that the model must not start by itself.
pub fn by_user_only(items: &[Item]) -> impl Iterator<Item = &Item> {
    let is_one =
        |item: &&Item| matches!(&item.body, Body::Skill(it) if it.switches_on(BY_USER_ONLY));
    items.iter().filter(is_one)
}
