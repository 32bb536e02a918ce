//! Merges the user's part of a file that orchex shares with them. The plan then sets our entries.

use anyhow::Result;
use serde_json::Value;

use super::contested::Contested;
use super::lines::{self, Additions};
use super::values;
use crate::base::edit::{self, block};
use crate::base::path::RelPath;
use crate::base::{conflict, json};
use crate::model::place::{Found, Place};
use crate::model::slot::Slot;
use crate::project::lock::Lock;
use crate::reconcile::entries::{self, read};

pub struct Merged {
    pub text: String,
    /// What both sides changed, in words. `text` has ours there.
    pub clash: Option<String>,
}

/// `locks` say which entries are orchex's, and untouched.
pub fn merge(file: &Contested, locks: &[&Lock]) -> Result<Merged> {
    let path = &file.path;
    let texts = file.to_merge(|text| read(path, text).is_ok())?;
    let mut users = texts.clone();
    for text in &mut users {
        *text = without_our_entries(path, text, locks)?;
    }
    let [_, ours, theirs] = texts;
    let whole = |text| Ok(Merged { text, clash: None });
    match values::changed(users.each_ref()) {
        Some(text) if *text == users[1] => return whole(ours),
        Some(_) => return whole(theirs),
        None => {}
    }

    let users = users.each_ref().map(String::as_str);
    let merged = match &*path.extension() {
        "json" | "toml" => merge_data(path, users, &ours)?,
        "md" => merge_text(path, users, &ours, Additions::Clash),
        _ => merge_text(path, users, &ours, Additions::KeepBoth),
    };
    Ok(merged.unwrap_or(Merged {
        text: ours,
        clash: Some("the same lines".into()),
    }))
}

/// The hashes of the block on each side of the markers, if nobody has edited it.
pub fn untouched_blocks(file: &Contested, locks: &[&Lock]) -> Option<Vec<String>> {
    let path = &file.path;
    let block_of = |text: &str| block::read(path, text).ok();
    let [base, ours, theirs] = file.in_git().map(block_of);
    let blocks = [base?, ours?, theirs?];
    let is_ours = |block: &Value| block.is_null() || is_recorded(path, &Place::Block, block, locks);
    if !blocks[1..].iter().all(is_ours) {
        return None;
    }

    let versions = blocks.each_ref().map(|it| it.as_str().unwrap_or_default());
    let mut hashes = Vec::new();
    for side in conflict::sides(&file.now) {
        let block = block_of(&side)?;
        if block
            .as_str()
            .is_some_and(|text| lines::is_gits_work(text, versions))
        {
            hashes.push(json::hash(&block));
        }
    }
    Some(hashes)
}

fn is_recorded(path: &RelPath, place: &Place, value: &Value, locks: &[&Lock]) -> bool {
    let slot = Slot {
        path: path.clone(),
        place: Some(place.clone()),
    };
    let hash = json::hash(value);
    let mut records = locks.iter().filter_map(|lock| lock.get(&slot));
    records.any(|record| record.hash == hash && !record.adopted)
}

fn without_our_entries(path: &RelPath, text: &str, locks: &[&Lock]) -> Result<String> {
    let document = read(path, text)?;
    let mut found: Found = locks
        .iter()
        .filter_map(|lock| lock.found.get(path))
        .flat_map(Clone::clone)
        .collect();
    let mut rest = Some(text.to_owned());
    let recorded = locks.iter().filter_map(|lock| lock.entries.get(path));
    for place in recorded.flat_map(|entries| entries.keys()) {
        let value = place.owned(&document);
        if rest.is_some() && value.is_some_and(|value| is_recorded(path, place, &value, locks)) {
            rest = entries::set(path, rest.as_deref(), place, None, &mut found)?;
        }
    }
    Ok(rest.unwrap_or_default())
}

/// The arguments of a server are no set: their order matters.
fn is_unit(keys: &[&str]) -> bool {
    keys.last() == Some(&"args")
}

fn merge_data(path: &RelPath, users: [&str; 3], ours: &str) -> Result<Option<Merged>> {
    let [base, own, theirs] = users.map(|text| read(path, text));
    let versions = [base?, own?, theirs?];

    // A splice would not carry their comments over, so TOML and commented JSON go by lines.
    if edit::json::read(path, users[2]).is_ok() && path.extension() == "json" {
        let [base, _, theirs] = versions;
        let versions = [base, read(path, ours)?, theirs];
        let merged = values::merge(&versions, is_unit);
        return Ok(Some(Merged {
            text: values::rewrite(path, ours, &versions[1], &merged.value)?,
            clash: name_keys(&merged.clashes),
        }));
    }

    let merged = values::merge(&versions, is_unit);
    if let Some(clash) = name_keys(&merged.clashes) {
        return Ok(Some(Merged {
            text: ours.into(),
            clash: Some(clash),
        }));
    }
    let text = lines::merge(users, Additions::KeepBoth)
        .filter(|text| read(path, text).is_ok_and(|value| value == merged.value));
    Ok(text.map(|text| Merged { text, clash: None }))
}

/// Our block is put back by one more merge, so that it keeps its place. Failing that, the plan
/// appends it.
fn merge_text(
    path: &RelPath,
    users: [&str; 3],
    ours: &str,
    additions: Additions,
) -> Option<Merged> {
    let bare = lines::merge(users, additions)?;
    let text = lines::merge([users[1], ours, &bare], Additions::KeepBoth)
        .filter(|text| read(path, text).is_ok())
        .unwrap_or(bare);
    Some(Merged { text, clash: None })
}

pub fn name_keys(keys: &[String]) -> Option<String> {
    let mut keys = keys.to_vec();
    keys.sort();
    keys.dedup();
    if keys.is_empty() {
        return None;
    }
    Some(format!("`{}`", keys.join("`, `")))
}
