//! `report usage`: what has lain unused, what that costs, and how to remove it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::history::History;
use super::{Page, Table, date};
use crate::base::{json, text};
use crate::guard::own;
use crate::guard::shell;
use crate::log::inventory::{self, Item};
use crate::log::read;
use crate::project::SETTINGS;
use crate::project::lock::Lock;
use crate::resolve::Resolved;

const HOOK_DAYS: i64 = 90;
const OTHER_DAYS: i64 = 180;
const REPEATS: usize = 3;

#[derive(Serialize)]
struct Row {
    kind: &'static str,
    name: String,
    uses: usize,
    last_used: Option<String>,
    idle_days: i64,
    /// `used`, `unused`, or why it is too soon or impossible to tell.
    state: &'static str,
    context_tokens: usize,
    remove: String,
}

fn rows(resolved: &Resolved, history: &History) -> Result<Vec<Row>> {
    let lock = Lock::load(&resolved.project, &resolved.reader)?.unwrap_or_default();
    let hooks: BTreeSet<String> = crate::hooks::handler::reached(resolved, None)
        .into_iter()
        .map(|handler| handler.id)
        .collect();
    let mut items = inventory::take(&resolved.project, &resolved.reader);
    items.extend(hooks.iter().map(|name| Item {
        kind: "hook",
        name: name.clone(),
        ..Item::default()
    }));
    let preloaded: BTreeSet<&String> = items.iter().flat_map(|item| &item.preloads).collect();
    let row = |item: &Item| {
        let (uses, idle_days) = history.of(&item.key());
        let state = match item.kind {
            kind if idle_days
                < if kind == "hook" {
                    HOOK_DAYS
                } else {
                    OTHER_DAYS
                } =>
            {
                if uses.count == 0 {
                    "too soon to tell"
                } else {
                    "used"
                }
            }
            "skill" | "rule" if history.clients.contains("codex") => {
                "not seen: Codex does not report its use"
            }
            "rule" if history.clients.contains("gemini") => {
                "not seen: Gemini does not report its use"
            }
            "skill" if preloaded.contains(&item.name) => "not seen: an agent preloads it",
            _ => "unused",
        };
        Row {
            kind: item.kind,
            name: item.name.clone(),
            uses: uses.count,
            last_used: uses.last.map(date),
            idle_days,
            state,
            context_tokens: item.context_bytes.div_ceil(4),
            remove: removal(item, &lock, &hooks),
        }
    };
    Ok(items.iter().map(row).collect())
}

pub fn page(resolved: &Resolved, since: i64) -> Result<Page> {
    let mut history = History::default();
    let skipped = read::each(&resolved.project, since, |line, _| history.add(line))?;
    let (rows, span, failures) = (rows(resolved, &history)?, &history.span, &history.failures);
    let mut repeated: Vec<(&String, &usize)> = failures
        .iter()
        .filter(|(command, count)| **count >= REPEATS && *command != "(others)")
        .collect();
    repeated.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    repeated.truncate(20);

    let having = |state: &'static str| rows.iter().filter(move |row| row.state == state);
    let unseen = own_hooks(resolved);
    let mut summary = vec![
        span.describe(skipped),
        format!(
            "Unused means {HOOK_DAYS} idle days for a hook and {OTHER_DAYS} for the rest: {} of {}.",
            having("unused").count(),
            rows.len()
        ),
    ];
    summary.extend(
        Some(having("too soon to tell").count())
            .filter(|count| *count > 0)
            .map(|count| format!("For {count} it is too soon to tell.")),
    );
    summary.extend((unseen > 0).then(|| {
        format!(
            "The log cannot see the {} in settings that orchex does not run.",
            text::count(unseen, "hook")
        )
    }));
    let candidates: Vec<_> = repeated
        .iter()
        .map(|(command, count)| json!({ "command": command, "failures": count, "add": guard_line(command) }))
        .collect();
    let json = json!({
        "days_covered": span.days(),
        "events": span.events,
        "skipped_lines": skipped,
        "unused": having("unused").collect::<Vec<_>>(),
        "items": rows,
        "hooks_not_seen": unseen,
        "guard_candidates": candidates,
    });
    Ok(Page {
        title: "What the harness uses",
        summary: summary.join(" "),
        tables: tables(&rows, &repeated),
        json,
    })
}

fn tables(rows: &[Row], repeated: &[(&String, &usize)]) -> Vec<Table> {
    let cost = |row: &Row| {
        if row.kind == "mcp" {
            "its tools".into()
        } else {
            row.context_tokens.to_string()
        }
    };
    let unused = rows.iter().filter(|row| row.state == "unused").map(|row| {
        vec![
            row.kind.into(),
            row.name.clone(),
            row.idle_days.to_string(),
            cost(row),
            row.remove.clone(),
        ]
    });
    let mut used: Vec<&Row> = rows
        .iter()
        .filter(|row| row.state == "used" && !matches!(row.kind, "hook" | "rule"))
        .collect();
    used.sort_by_key(|row| std::cmp::Reverse(row.uses));
    let used = used.iter().map(|row| {
        vec![
            row.kind.into(),
            row.name.clone(),
            row.uses.to_string(),
            row.last_used.clone().unwrap_or_default(),
            cost(row),
        ]
    });
    let repeated = repeated.iter().map(|(command, count)| {
        vec![
            count.to_string(),
            text::clip(command, 60),
            guard_line(command),
        ]
    });
    let unseen = rows.iter().filter_map(|row| {
        Some(vec![
            row.kind.into(),
            row.name.clone(),
            row.state.strip_prefix("not seen: ")?.into(),
        ])
    });
    vec![
        Table {
            title: "Unused",
            header: &[
                "Kind",
                "Name",
                "Idle days",
                "Tokens a request",
                "Remove with",
            ],
            rows: unused.collect(),
            chart: Some(3),
        },
        Table {
            title: "Repeated failures: candidates for a guard",
            header: &["Failures", "Command", "Add with"],
            rows: repeated.collect(),
            chart: Some(0),
        },
        Table {
            title: "Used",
            header: &["Kind", "Name", "Uses", "Last used", "Tokens a request"],
            rows: used.collect(),
            chart: Some(2),
        },
        Table {
            title: "Use not visible",
            header: &["Kind", "Name", "Why"],
            rows: unseen.collect(),
            chart: None,
        },
    ]
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into()
}

/// A guard matches one simple command: the last of the line, but for those that only trim its output.
fn guard_line(line: &str) -> String {
    let commands = shell::parse(line, Path::new("/")).unwrap_or_default();
    let is_filter = |program: &str| {
        [
            "head", "tail", "grep", "tee", "cat", "sort", "wc", "sed", "awk", "jq",
        ]
        .contains(&program)
    };
    let last = commands
        .iter()
        .rfind(|command| !is_filter(command.program()))
        .or(commands.first());
    let last = last.map_or_else(|| line.into(), |command| command.words.join(" "));
    let id = own::suggest_id("no", &last, 3);
    format!(
        "orchex guard add {id} --deny --command {}",
        quoted(&last.replace("[masked]", "*").replace('…', "*"))
    )
}

fn removal(item: &Item, lock: &Lock, hooks: &BTreeSet<String>) -> String {
    let slot = lock.slots().find(|slot| {
        slot.to_string() == item.address || slot.path.inside(&item.address) == Some("SKILL.md")
    });
    match (
        item.kind,
        slot.and_then(|slot| lock.get(&slot))
            .map(|record| record.package.as_deref().unwrap_or_default()),
    ) {
        ("hook", _) => {
            let package = item.name.split('/').next().unwrap_or_default();
            let others = hooks
                .iter()
                .filter(|id| id.split('/').next() == Some(package))
                .count()
                - 1;
            let warning = (others > 0)
                .then(|| format!(" # also stops {}", text::count(others, "other hook")));
            format!(
                "orchex disable {}{}",
                quoted(package),
                warning.unwrap_or_default()
            )
        }
        (_, Some("")) => format!(
            "delete the composition that `orchex why {}` names",
            quoted(&item.address)
        ),
        (_, Some(package)) => format!(
            "orchex install {} --exclude {}",
            quoted(package),
            quoted(&item.address)
        ),
        ("mcp", None) => format!("claude mcp remove --scope project {}", quoted(&item.name)),
        (_, None) => format!("rm -r {}", quoted(&item.address)),
    }
}

/// How many handlers the client runs itself.
fn own_hooks(resolved: &Resolved) -> usize {
    let settings = [SETTINGS, ".claude/settings.local.json"].map(|file| {
        resolved
            .reader
            .text(&resolved.project.path(file))
            .ok()
            .flatten()
    });
    let settings: Vec<json::Map> = settings
        .iter()
        .flatten()
        .filter_map(|text| json::parse(text, "").ok())
        .collect();
    let groups = settings
        .iter()
        .filter_map(|settings| settings.get("hooks")?.as_object())
        .flat_map(json::Map::values)
        .filter_map(|groups| groups.as_array())
        .flatten();
    let handlers = groups
        .filter_map(|group| group["hooks"].as_array())
        .flatten();
    handlers
        .filter(|handler| {
            !handler["command"]
                .as_str()
                .is_some_and(|command| command.starts_with("orchex "))
        })
        .count()
}
