//! Permission rules that never match, and ways to write them that Claude Code does not have.

use serde_json::{Value, json};

use super::Exam;
use super::document::Document;
use super::settings::{self, Settings};
use crate::base::path::RelPath;
use crate::base::wildcard::wildcard;
use crate::base::{json, text};
use crate::clients::TOOLS;
use crate::model::place::Place;
use crate::project::SETTINGS;

const KEYS: &str =
    "allow ask deny additionalDirectories defaultMode disableBypassPermissionsMode disableAutoMode";
const MODES: &str = "default acceptEdits plan dontAsk bypassPermissions auto manual";
/// Keys that articles recommend under `permissions`, and the real list for each.
const IMAGINED: [(&str, &[&str]); 5] = [
    ("allowedCommands", &["permissions", "allow"]),
    ("deniedCommands", &["permissions", "deny"]),
    ("blockedCommands", &["permissions", "deny"]),
    (
        "allowedDirectories",
        &["permissions", "additionalDirectories"],
    ),
    ("allowedDomains", &["sandbox", "network", "allowedDomains"]),
];
/// Commands that nobody means to forbid only when they have no operand.
const TAKE_OPERANDS: &str = "rm,rmdir,mv,cp,touch,chmod,chown,dd,sudo,curl,wget,ssh,kill,git push,git reset,git clean,\
    terraform apply,terraform destroy,kubectl apply,kubectl delete,docker system prune";

/// A rule's tool, and what stands in its brackets.
pub fn parts(rule: &str) -> (&str, Option<&str>) {
    rule.strip_suffix(')')
        .and_then(|rule| rule.split_once('('))
        .map_or((rule, None), |(tool, inner)| (tool, Some(inner)))
}

/// Adds to the list at `keys`, which is made if need be. `None` if something else is in the way.
pub fn extend(settings: &mut Value, keys: &[&str], items: &[Value]) -> Option<()> {
    let slot = keys.iter().try_fold(settings, |value, key| {
        (value.is_null() || value.is_object()).then(|| &mut value[*key])
    })?;
    if slot.is_null() {
        *slot = json!([]);
    }
    let list = slot.as_array_mut()?;
    for item in items {
        if !list.contains(item) {
            list.push(item.clone());
        }
    }
    Some(())
}

/// Moves what stands under keys that do not exist to the ones that do.
pub fn rehome(exam: &Exam, document: &Document, settings: &mut Value) {
    if settings["agent"].get("permissions").is_some() {
        let moved = without_agent(settings.clone());
        let message = format!(
            "`agent.permissions` does not exist, and `agent` must be a string: {}",
            document.dropped
        );
        let fix = "use `permissions.allow`, `permissions.deny`, `permissions.additionalDirectories` and `sandbox.network.allowedDomains`";
        if exam.offer(
            "agent-permissions",
            &document.locate("/agent"),
            moved.is_some(),
            message,
            fix,
        ) {
            *settings = moved.unwrap_or_default();
        }
    }
    for (key, home) in IMAGINED {
        let Some(given) = settings["permissions"].get(key) else {
            continue;
        };
        let mut moved = settings.clone();
        let is_moved = adopt(&mut moved, key, given)
            .and_then(|()| moved["permissions"].as_object_mut()?.shift_remove(key))
            .is_some();
        let (at, message) = (
            document.locate(&format!("/permissions/{key}")),
            format!("`permissions.{key}` is no setting: Claude Code ignores it"),
        );
        if exam.offer(
            "unknown-key",
            &at,
            is_moved,
            message,
            format!("use `{}`", home.join(".")),
        ) {
            *settings = moved;
        }
    }
}

/// `None` if anything in `agent` would be lost.
fn without_agent(mut settings: Value) -> Option<Value> {
    let agent = settings.as_object_mut()?.shift_remove("agent")?;
    let given = agent
        .as_object()
        .filter(|agent| agent.len() == 1)?
        .get("permissions")?
        .as_object()?;
    given
        .iter()
        .try_for_each(|(key, value)| adopt(&mut settings, key, value))?;
    Some(settings)
}

/// A list under a key that has no real counterpart keeps its name, where it does no harm and is pointed out.
fn adopt(settings: &mut Value, key: &str, given: &Value) -> Option<()> {
    let rule = |item: &Value| match item.as_str() {
        Some(command) if key.ends_with("Commands") => {
            json!(format!(
                "Bash({command}{})",
                if command.ends_with('*') { "" } else { " *" }
            ))
        }
        _ => item.clone(),
    };
    let same = ["permissions", key];
    let home = IMAGINED
        .iter()
        .find(|(name, _)| *name == key)
        .map_or(&same[..], |(_, home)| home);
    extend(
        settings,
        home,
        &given.as_array()?.iter().map(rule).collect::<Vec<_>>(),
    )
}

pub fn check(exam: &Exam, document: &Document, settings: &mut Value) {
    let Some(permissions) = settings
        .get_mut("permissions")
        .and_then(Value::as_object_mut)
    else {
        return;
    };
    let keys = permissions
        .keys()
        .filter(|key| IMAGINED.iter().all(|(name, _)| name != key));
    keys.for_each(|key| settings::check_key(exam, document, "/permissions", key, KEYS));
    if let Some(mode) = permissions
        .get_mut("defaultMode")
        .filter(|mode| !MODES.split(' ').any(|known| **mode == known))
    {
        let given = json::plain(mode);
        let meant = MODES
            .split(' ')
            .find(|known| known.eq_ignore_ascii_case(&given.replace(['-', '_'], "")));
        let message = format!("`{given}` is no `defaultMode`: {}", document.dropped);
        let fix = format!(
            "write {}",
            meant.map_or(
                format!("one of {}", MODES.replace(' ', ", ")),
                |meant| format!("`{meant}`")
            )
        );
        if exam.offer(
            "setting-type",
            &document.locate("/permissions/defaultMode"),
            meant.is_some(),
            message,
            fix,
        ) {
            *mode = meant.into();
        }
    }
    let owned = exam
        .lock
        .entries
        .get(&RelPath::known(SETTINGS))
        .filter(|_| document.at.path == SETTINGS);
    for list in ["deny", "ask", "allow"] {
        let Some(rules) = permissions.get_mut(list).and_then(Value::as_array_mut) else {
            continue;
        };
        let given: Vec<String> = rules
            .iter()
            .map(|rule| json::plain(rule).replace(":*)", " *)"))
            .collect();
        for (index, rule) in rules.iter_mut().enumerate() {
            let at = document.locate(&format!("/permissions/{list}/{index}"));
            // One repair may bring out another fault: `write(/a)` is `Write(/a)`, which must be `Edit(/a)`.
            while let Some((id, why, meant)) = fault(&json::plain(rule), list) {
                let text = json::plain(rule);
                // The working form beside it does the job.
                if meant
                    .as_ref()
                    .is_some_and(|meant| is_covered(meant, &given))
                {
                    break;
                }
                let is_generated = owned.is_some_and(|owned| {
                    owned.contains_key(&Place::item(&["permissions", list], &text))
                });
                // Bringing an `allow` to life would loosen the harness, which is for the user to do.
                let has_repair = meant.is_some() && list != "allow" && !is_generated;
                let fix = meant.as_ref().map_or(
                    "write `Tool` or `Tool(pattern)`, with any `:*` last".into(),
                    |meant| format!("write `{meant}`"),
                );
                let id = if list == "allow" {
                    "permission-dead"
                } else {
                    id
                };
                if !exam.offer(id, &at, has_repair, format!("{list} `{text}` {why}"), fix) {
                    break;
                }
                *rule = meant.into();
            }
        }
    }
}

fn is_covered(rule: &str, others: &[String]) -> bool {
    let is_wider =
        |other: &str| other.starts_with("Bash(") && other.ends_with("*)") && wildcard(other, rule);
    others.iter().any(|other| other == rule || is_wider(other))
}

/// The finding's id, the consequence, and the rule that was meant.
fn fault(rule: &str, list: &str) -> Option<(&'static str, &'static str, Option<String>)> {
    let (tool, inner) = parts(rule);
    let skipped = "is malformed: Claude Code skips it";
    if let Some(real) = TOOLS
        .split(' ')
        .find(|real| *real != tool && real.eq_ignore_ascii_case(tool))
    {
        return Some((
            "deny-malformed",
            skipped,
            Some(rule.replacen(tool, real, 1)),
        ));
    }
    match (tool, inner) {
        (_, Some("")) => Some(("deny-malformed", skipped, None)),
        (_, None) if tool.is_empty() || tool.contains(['(', ')', ' ', '{']) => {
            let closed = format!("{rule})");
            Some((
                "deny-malformed",
                skipped,
                Some(closed).filter(|_| rule.matches('(').count() == 1 && !rule.contains(')')),
            ))
        }
        ("Bash", Some(command)) if command.contains(":* ") => Some((
            "deny-malformed",
            "never matches: `:*` works only at the end",
            None,
        )),
        ("Write", Some(path)) if path != "*" => Some((
            "deny-write",
            "has no effect: Claude Code checks paths against `Edit` rules only",
            Some(format!("Edit({path})")),
        )),
        ("Bash", Some(command)) if list != "allow" && !command.contains('*') => {
            let bare: Vec<&str> = command
                .split_whitespace()
                .filter(|word| !word.starts_with('-'))
                .collect();
            let why = "matches only that exact text: with one more argument the command runs";
            TAKE_OPERANDS
                .split(',')
                .any(|known| known == bare.join(" "))
                .then(|| {
                    (
                        "deny-exact",
                        why,
                        Some(format!("Bash({} *)", command.trim())),
                    )
                })
        }
        _ => None,
    }
}

pub fn check_claudeignore(exam: &Exam, settings: &Settings) {
    let Some(file) = exam.read(&exam.project.path(".claudeignore")) else {
        return;
    };
    let is_denied = |pattern: &str| {
        settings
            .limits
            .iter()
            .any(|rule| rule.starts_with("Read(") && rule.contains(pattern.trim_matches('/')))
    };
    let patterns = file
        .text
        .trim_start_matches(text::BOM)
        .lines()
        .map(str::trim)
        .zip(1..);
    let open: Vec<_> = patterns
        .filter(|(pattern, _)| {
            !pattern.is_empty() && !pattern.starts_with(['#', '!']) && !is_denied(pattern)
        })
        .collect();
    if let Some((first, line)) = open.first() {
        let message = format!(
            "Claude Code has no .claudeignore, and still reads what {} here would hide",
            text::count(open.len(), "pattern")
        );
        let fix = format!(
            "put what must stay unread in `permissions.deny`, as in `Read({first}{})`, and delete this file",
            if first.ends_with('/') { "**" } else { "" }
        );
        exam.report("claudeignore", &file.at.line(*line), message, fix);
    }
}
