//! Finds a package's hook group again after the user has edited it.
//!
//! Such a group goes by its hash, so after an edit it would seem to be missing, and be added a
//! second time. It is recognised by its marks instead, which its record keeps.

use std::collections::BTreeMap;

use serde_json::Value;

use super::observe::{Actual, Seen};
use super::recorded::Recorded;
use crate::base::json;
use crate::base::path::RelPath;
use crate::catalog::manifest;
use crate::model::hook_call;
use crate::model::output::{Content, Output, part_hash};
use crate::model::place::{HANDLERS, Place};
use crate::model::slot::Slot;
use crate::render::Desired;

/// A record keeps no more marks of one kind.
const KEPT: usize = 12;

/// Short hashes of a group's matcher, of the scripts that it names, and of its other words.
#[derive(Default)]
struct Marks {
    matcher: Vec<String>,
    scripts: Vec<String>,
    words: Vec<String>,
}

impl Marks {
    fn of(group: &Value) -> Self {
        let mut marks = Self::default();
        let matcher = group["matcher"].as_str().unwrap_or_default();
        marks.matcher.push(part_hash(matcher));
        for handler in group[HANDLERS].as_array().into_iter().flatten() {
            let other = handler["prompt"].as_str().or(handler["url"].as_str());
            let line = other.map_or_else(|| manifest::command_line(handler), str::to_owned);
            let line = line.replace(['"', '\''], "");
            let words = line.split(|c: char| c.is_whitespace() || ";&|()<>".contains(c));
            for word in words.filter(|word| !word.is_empty()) {
                match word.rsplit_once('/') {
                    Some((_, name)) if word.contains(".claude/") || name.contains('.') => {
                        marks.scripts.push(part_hash(name));
                    }
                    _ => marks.words.push(part_hash(word)),
                }
            }
        }
        marks
    }

    fn of_output(output: &Output) -> Option<Self> {
        match &output.content {
            Content::Entry(group) if is_package_hook(&output.slot) => Some(Self::of(group)),
            _ => None,
        }
    }

    fn parse(text: &str) -> Option<Self> {
        let mut kinds = text.split(';');
        let mut next = || Some(kinds.next()?.split_whitespace().map(Into::into).collect());
        Some(Self {
            matcher: next()?,
            scripts: next()?,
            words: next()?,
        })
    }

    /// How much `other` has of these marks, if it is enough for an edit of the same group.
    fn likeness(&self, other: &Self) -> Option<usize> {
        let shared = |ours: &[String], theirs: &[String]| {
            ours.iter().filter(|mark| theirs.contains(mark)).count()
        };
        let matcher = shared(&self.matcher, &other.matcher);
        let scripts = shared(&self.scripts, &other.scripts);
        let words = shared(&self.words, &other.words);
        let is_alike = if self.scripts.is_empty() {
            let has_half = matcher > 0 && other.scripts.is_empty() && words * 2 >= self.words.len();
            words > 0 && (words == self.words.len() || has_half)
        } else {
            scripts > 0
        };
        if is_alike {
            Some(matcher + scripts + words)
        } else {
            None
        }
    }
}

/// The marks of a package's hook group, as its record keeps them.
pub fn marks(output: &Output) -> Option<String> {
    let marks = Marks::of_output(output)?;
    let kinds = [marks.matcher, marks.scripts, marks.words].map(|mut kind| {
        kind.truncate(KEPT);
        kind.join(" ")
    });
    Some(kinds.join(";"))
}

fn is_package_hook(slot: &Slot) -> bool {
    slot.is_hook() && slot.place.as_ref().and_then(Place::call).is_none()
}

/// Points each recorded group that seems to be missing at its edited form, if there is one.
pub fn find(
    actual: &mut Actual,
    parsed: &BTreeMap<RelPath, Value>,
    desired: &Desired,
    recorded: &Recorded,
) {
    let absent = actual.slots.iter().filter(|(slot, seen)| {
        **seen == Seen::Absent && is_package_hook(slot) && parsed.contains_key(&slot.path)
    });
    let absent: Vec<Slot> = absent.map(|(slot, _)| slot.clone()).collect();

    for slot in &absent {
        let (Some(record), Some(Place::Item(keys, _))) = (recorded.committed(slot), &slot.place)
        else {
            continue;
        };
        let wanted = desired.outputs.get(slot);
        // A package that changes a group gives it a new slot, which must not be added beside it.
        let mut successors: Vec<(&Slot, Marks)> = Vec::new();
        for output in absent.iter().filter_map(|new| desired.outputs.get(new)) {
            if wanted.is_none()
                && !record.adopted
                && recorded.committed(&output.slot).is_none()
                && output.origin.package == record.package
                && matches!(&output.slot.place, Some(Place::Item(list, _)) if list == keys)
            {
                successors.extend(Marks::of_output(output).map(|marks| (&output.slot, marks)));
            }
        }
        let own = wanted.map_or_else(|| Marks::parse(&record.parts), Marks::of_output);
        let Some(marks) = own.as_ref().or(successors.first().map(|(_, marks)| marks)) else {
            continue;
        };

        let list = json::at(&parsed[&slot.path], keys).and_then(Value::as_array);
        let free = list.into_iter().flatten().filter(|group| {
            let place = Place::Item(keys.clone(), json::hash(group));
            !calls_orchex(group) && !is_taken(actual, &slot.path, place)
        });
        let alike = free.filter_map(|group| Some((marks.likeness(&Marks::of(group))?, group)));
        let Some((_, group)) = alike.max_by_key(|(likeness, _)| *likeness) else {
            continue;
        };

        let edited = Marks::of(group);
        let successor = successors.iter().find(|(new, marks)| {
            !actual.edited.contains_key(new) && marks.likeness(&edited).is_some()
        });
        for slot in [slot].into_iter().chain(successor.map(|(new, _)| *new)) {
            let place = Place::Item(keys.clone(), json::hash(group));
            actual.slots.insert(slot.clone(), Seen::entry(group));
            actual.edited.insert(slot.clone(), place);
        }
    }
}

fn calls_orchex(group: &Value) -> bool {
    let mut handlers = group[HANDLERS].as_array().into_iter().flatten();
    handlers.any(|handler| handler["command"].as_str().is_some_and(hook_call::is_ours))
}

fn is_taken(actual: &Actual, file: &RelPath, place: Place) -> bool {
    actual.edited.values().any(|taken| *taken == place)
        || actual.slots.contains_key(&Slot {
            path: file.clone(),
            place: Some(place),
        })
}
