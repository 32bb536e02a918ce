//! `report usage`: what has lain unused, what that costs, and how to remove it.
//!
//! A thing is idle from its last use, or from the first session that had it, up to the last event in the log. So neither
//! a new thing nor a log that stopped makes anything look unused.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::{Page, Span, Table, date, entry};
use crate::base::{json, text};
use crate::hooks::harness::Harness;
use crate::log::inventory::{self, Item};
use crate::log::{DAY_SECONDS, read};
use crate::project::SETTINGS;
use crate::project::lock::Lock;

const HOOK_DAYS: i64 = 90;
const OTHER_DAYS: i64 = 180;
const REPEATS: usize = 3;

#[derive(Default)]
struct History {
    first_present: Option<i64>,
    last_used: Option<i64>,
    uses: usize,
}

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

pub fn page(harness: &Harness, since: i64) -> Result<Page> {
    let (mut span, mut has_codex) = (Span::default(), false);
    let (mut histories, mut failures) = (BTreeMap::<String, History>::new(), BTreeMap::<String, usize>::new());
    let skipped = read::each(&harness.project, since, |line, _| {
        span.add(line.second);
        let mut used = |kind: &str, name: &str| {
            let history = entry(&mut histories, &[kind, ":", name].concat());
            (history.uses, history.last_used) = (history.uses + 1, history.last_used.max(Some(line.second)));
        };
        match &*line.kind.0 {
            "hook" => line.ran.keys().for_each(|handler| used("hook", &handler.0)),
            kind @ ("skill" | "agent" | "rule" | "mcp") => used(kind, &line.name.0),
            "cli_call" => used("agent", &line.agent.0),
            "session_start" => has_codex |= line.client.0 == "codex",
            "inventory" => line
                .items
                .iter()
                .for_each(|item| _ = entry(&mut histories, &item.0).first_present.get_or_insert(line.second)),
            "failure" => *entry(&mut failures, &line.command.0) += 1,
            _ => {}
        }
    })?;

    let lock = Lock::load(&harness.project, &harness.reader)?.unwrap_or_default();
    let mut hooks: Vec<String> = harness.handlers(None).into_iter().map(|handler| handler.id).collect();
    hooks.sort();
    hooks.dedup();
    let hooks = hooks.into_iter().map(|name| Item { kind: "hook", name, address: String::new(), context_bytes: 0 });
    let row = |item: Item| {
        let never = History::default();
        let history = histories.get(&item.key()).unwrap_or(&never);
        let idle_days = history.last_used.or(history.first_present).map_or(0, |from| (span.last - from) / DAY_SECONDS);
        let is_overdue = idle_days >= if item.kind == "hook" { HOOK_DAYS } else { OTHER_DAYS };
        let state = match (is_overdue, history.uses) {
            (true, _) if has_codex && matches!(item.kind, "skill" | "rule") => {
                "not seen: Codex does not report its use"
            }
            (true, _) => "unused",
            (false, 0) => "too soon to tell",
            (false, _) => "used",
        };
        let (remove, context_tokens) = (removal(&item, &lock), item.context_bytes.div_ceil(4));
        Row {
            kind: item.kind,
            name: item.name,
            uses: history.uses,
            last_used: history.last_used.map(date),
            idle_days,
            state,
            context_tokens,
            remove,
        }
    };
    let rows: Vec<Row> = inventory::take(&harness.project, &harness.reader).into_iter().chain(hooks).map(row).collect();
    let mut repeated: Vec<(&String, &usize)> =
        failures.iter().filter(|(command, count)| **count >= REPEATS && *command != "(others)").collect();
    repeated.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    repeated.truncate(20);

    let having = |state: &'static str| rows.iter().filter(move |row| row.state == state);
    let unseen = own_hooks(harness);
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
        format!("The log cannot see the {} in settings that orchex does not run.", text::count(unseen, "hook"))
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
    Ok(Page { title: "What the harness uses", summary: summary.join(" "), tables: tables(&rows, &repeated), json })
}

fn tables(rows: &[Row], repeated: &[(&String, &usize)]) -> Vec<Table> {
    let cost = |row: &Row| if row.kind == "mcp" { "its tools".into() } else { row.context_tokens.to_string() };
    let unused = rows
        .iter()
        .filter(|row| row.state == "unused")
        .map(|row| vec![row.kind.into(), row.name.clone(), row.idle_days.to_string(), cost(row), row.remove.clone()]);
    let mut used: Vec<&Row> =
        rows.iter().filter(|row| row.state == "used" && !matches!(row.kind, "hook" | "rule")).collect();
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
    let repeated = repeated.iter().map(|(command, count)| vec![count.to_string(), guard_line(command)]);
    vec![
        Table {
            title: "Unused",
            header: &["Kind", "Name", "Idle days", "Tokens a request", "Remove with"],
            rows: unused.collect(),
            chart: Some(3),
        },
        Table {
            title: "Repeated failures: candidates for a guard",
            header: &["Failures", "Add with"],
            rows: repeated.collect(),
            chart: Some(0),
        },
        Table {
            title: "Used",
            header: &["Kind", "Name", "Uses", "Last used", "Tokens a request"],
            rows: used.collect(),
            chart: Some(2),
        },
    ]
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into()
}

fn guard_line(command: &str) -> String {
    format!("orchex guard add ID --deny --command {}", quoted(command))
}

fn removal(item: &Item, lock: &Lock) -> String {
    let slot = lock
        .slots()
        .find(|slot| slot.to_string() == item.address || slot.path.inside(&item.address) == Some("SKILL.md"));
    match (item.kind, slot.and_then(|slot| lock.get(&slot)).map(|record| &*record.package)) {
        ("hook", _) => format!("orchex disable {}", quoted(item.name.split('/').next().unwrap_or_default())),
        (_, Some("")) => format!("delete the composition that `orchex why {}` names", quoted(&item.address)),
        (_, Some(package)) => format!("orchex install {} --exclude {}", quoted(package), quoted(&item.address)),
        ("mcp", None) => format!("claude mcp remove --scope project {}", quoted(&item.name)),
        (_, None) => format!("git rm -r {}", quoted(&item.address)),
    }
}

/// How many handlers the client runs itself.
fn own_hooks(harness: &Harness) -> usize {
    let settings = [SETTINGS, ".claude/settings.local.json"]
        .map(|file| harness.reader.text(&harness.project.path(file)).ok().flatten());
    let settings: Vec<json::Map> = settings.iter().flatten().filter_map(|text| json::parse(text, "").ok()).collect();
    let groups = settings
        .iter()
        .filter_map(|settings| settings.get("hooks")?.as_object())
        .flat_map(json::Map::values)
        .filter_map(|groups| groups.as_array())
        .flatten();
    let handlers = groups.filter_map(|group| group["hooks"].as_array()).flatten();
    handlers
        .filter(|handler| !handler["command"].as_str().is_some_and(|command| command.starts_with("orchex ")))
        .count()
}
