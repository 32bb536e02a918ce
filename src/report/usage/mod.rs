//! `report usage`: what has lain unused, what that costs, and how to remove it.

mod advice;
mod history;
mod page;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::{self, Display};

use anyhow::Result;
use serde::{Serialize, Serializer};

use super::{OTHERS, Report, date};
use crate::base::json;
use crate::clients::ClientId;
use crate::clients::claude::LOCAL_SETTINGS;
use crate::hooks::builtin::audit;
use crate::log::inventory::{Category, Usable};
use crate::log::read;
use crate::model::hook_call;
use crate::project::SETTINGS;
use crate::resolve::Resolved;
use advice::Removals;
use history::{Activity, History};

/// The idle days after which a hook is unused, and after which anything else is.
const HOOK_DAYS: i64 = 90;
const OTHER_DAYS: i64 = 180;
/// How often a command must fail to be a candidate for a guard.
const REPEATS: usize = 3;
const MOST_CANDIDATES: usize = 20;

#[derive(Serialize)]
pub struct Usage {
    days_covered: usize,
    events: usize,
    skipped_lines: usize,
    unused: Vec<Row>,
    items: Vec<Row>,
    hooks_not_seen: usize,
    guard_candidates: Vec<GuardCandidate>,
}

#[derive(Clone, Serialize)]
struct Row {
    kind: Category,
    name: String,
    uses: usize,
    last_used: Option<String>,
    idle_days: i64,
    state: State,
    context_tokens: usize,
    remove: String,
}

#[derive(Serialize)]
struct GuardCandidate {
    command: String,
    failures: usize,
    add: String,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Used,
    Unused,
    TooSoon,
    NotSeen(Hidden),
}

/// Why the log would not show a thing's use.
#[derive(Clone, Copy, PartialEq)]
enum Hidden {
    UnreportedBy(ClientId),
    Preloaded,
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Used => output.serialize_str("used"),
            Self::Unused => output.serialize_str("unused"),
            Self::TooSoon => output.serialize_str("too soon to tell"),
            Self::NotSeen(why) => output.collect_str(&format_args!("not seen: {why}")),
        }
    }
}

impl Display for Hidden {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnreportedBy(client) => {
                write!(f, "{} does not report its use", client.spec().title)
            }
            Self::Preloaded => f.write_str("an agent preloads it"),
        }
    }
}

pub fn report(resolved: &Resolved, since: i64) -> Result<Report<Usage>> {
    let mut history = History::default();
    let skipped_lines = read::each(&resolved.project, since, |line, _| history.add(line))?;

    let items = rows(resolved, &history)?;
    let unused = items.iter().filter(|row| row.state == State::Unused);
    let data = Usage {
        days_covered: history.span.days(),
        events: history.span.events,
        skipped_lines,
        unused: unused.cloned().collect(),
        items,
        hooks_not_seen: foreign_hooks(resolved, SETTINGS) + foreign_hooks(resolved, LOCAL_SETTINGS),
        guard_candidates: guard_candidates(&history),
    };
    Ok(Report {
        page: page::of(&data, &history.span),
        data,
    })
}

fn rows(resolved: &Resolved, history: &History) -> Result<Vec<Row>> {
    let lock = resolved.lock()?;
    let things = audit::usage::usable(resolved, crate::hooks::handler::reached(resolved, None));
    let removals = Removals::new(lock);
    let footprints: Vec<_> = things
        .iter()
        .map(|thing| thing.footprint(&resolved.reader))
        .collect();
    let preloaded: BTreeSet<&String> = footprints
        .iter()
        .flat_map(|footprint| &footprint.preloads)
        .collect();

    let mut rows = Vec::new();
    for (thing, footprint) in things.iter().zip(&footprints) {
        let activity = history.activity(&thing.key());
        let hidden = why_hidden(thing, history, &preloaded);
        rows.push(Row {
            kind: thing.category,
            name: thing.name.clone(),
            uses: activity.uses,
            last_used: activity.last_used.map(date),
            idle_days: activity.idle_days,
            state: state(thing.category, &activity, hidden),
            context_tokens: footprint.tokens,
            remove: removals.of(thing),
        });
    }
    Ok(rows)
}

fn state(category: Category, activity: &Activity, hidden: Option<Hidden>) -> State {
    let limit = match category {
        Category::Hook => HOOK_DAYS,
        _ => OTHER_DAYS,
    };
    if activity.idle_days >= limit {
        hidden.map_or(State::Unused, State::NotSeen)
    } else if activity.uses == 0 {
        State::TooSoon
    } else {
        State::Used
    }
}

fn why_hidden(thing: &Usable, history: &History, preloaded: &BTreeSet<&String>) -> Option<Hidden> {
    for client in ClientId::all() {
        let spec = client.spec();
        let mut unreported = spec.unreported.iter().copied().map(Category::from);
        if history.clients.contains(spec.name) && unreported.any(|kind| kind == thing.category) {
            return Some(Hidden::UnreportedBy(client));
        }
    }
    if thing.category == Category::Skill && preloaded.contains(&thing.name) {
        return Some(Hidden::Preloaded);
    }
    None
}

fn guard_candidates(history: &History) -> Vec<GuardCandidate> {
    let mut repeated: Vec<_> = history
        .failures
        .iter()
        .filter(|(command, failures)| **failures >= REPEATS && *command != OTHERS)
        .collect();
    repeated.sort_by_key(|(_, failures)| Reverse(**failures));
    repeated
        .into_iter()
        .take(MOST_CANDIDATES)
        .map(|(command, &failures)| GuardCandidate {
            command: command.clone(),
            failures,
            add: advice::add_guard(command),
        })
        .collect()
}

/// How many handlers of a settings file the client runs without orchex.
fn foreign_hooks(resolved: &Resolved, file: &str) -> usize {
    let Ok(Some(source)) = resolved.reader.text(&resolved.project.path(file)) else {
        return 0;
    };
    let settings: json::Map = json::parse(&source, file).unwrap_or_default();
    let Some(events) = settings.get("hooks").and_then(|hooks| hooks.as_object()) else {
        return 0;
    };
    let groups = events.values().filter_map(|list| list.as_array()).flatten();
    groups
        .filter_map(|group| group["hooks"].as_array())
        .flatten()
        .filter(|handler| !handler["command"].as_str().is_some_and(hook_call::is_ours))
        .count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_thing_that_was_watched_long_enough_is_unused() {
        let preloaded = Some(Hidden::Preloaded);
        let cases = [
            (Category::Skill, 0, 179, None, "too soon to tell"),
            (Category::Skill, 1, 179, preloaded, "used"),
            (Category::Skill, 1, 180, None, "unused"),
            (Category::Hook, 0, 90, None, "unused"),
            (
                Category::Skill,
                0,
                180,
                preloaded,
                "not seen: an agent preloads it",
            ),
        ];
        for (category, uses, idle_days, hidden, expected) in cases {
            let activity = Activity {
                uses,
                last_used: None,
                idle_days,
            };
            let state = state(category, &activity, hidden);
            assert_eq!(serde_json::to_value(state).unwrap(), expected);
        }
    }
}
