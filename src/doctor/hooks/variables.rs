//! Hooks that expect their input in variables, which the client never sets.

use std::collections::BTreeSet;
use std::env;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::Hook;
use crate::doctor::checker::Checker;
use crate::doctor::finding::FindingId;

const PREFIX: &str = "CLAUDE_";
/// What follows the prefix in the variables that the client sets or documents.
const REAL: [&str; 8] = [
    "PROJECT_DIR",
    "ENV_FILE",
    "CONFIG_DIR",
    "EFFORT",
    "PID",
    "JOB_DIR",
    "CODE_",
    "AGENT_SDK_",
];
/// A variable with the prefix and one of these words is taken for a part of the event.
const INPUT_WORDS: [&str; 13] = [
    "TOOL",
    "FILE",
    "FILES",
    "FILEPATH",
    "PATHS",
    "COMMAND",
    "PROMPT",
    "INPUT",
    "OUTPUT",
    "EVENT",
    "TRANSCRIPT",
    "NOTIFICATION",
    "SESSION",
];
/// The same mistake without the prefix.
const BARE_INPUTS: [&str; 8] = [
    "TOOL_INPUT",
    "TOOL_NAME",
    "TOOL_OUTPUT",
    "TOOL_RESPONSE",
    "TOOL_RESULT",
    "FILE_PATH",
    "EDITED_FILE",
    "USER_PROMPT",
];

/// A name in capitals, with what reads it in a shell, Python, JavaScript or Ruby, if anything does.
static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r#"(?<read>\$env:|\$\{?|\benv\.|(?:environ|environ\.get|env|env\.get|ENV)[(\[]\\?["'])?"#,
        r"\b(?<name>[A-Z]\w+)(?<default>:?[-+=])?",
    ))
    .expect("a fixed pattern")
});

/// `is_set` tells whether some settings file gives a variable under `env`.
pub fn check(checker: &Checker, hook: &Hook, is_set: impl Fn(&str) -> bool) {
    let Some(scripts) = hook.scripts.as_deref().filter(|_| !hook.is_ours()) else {
        return;
    };
    let script_lines = scripts.lines().map(str::trim_start);
    let code = script_lines.filter(|line| !line.starts_with('#') && !line.starts_with("//"));

    let mut unset = BTreeSet::new();
    // A name that stands anywhere without being read is assigned, or filled by `read` or `for`.
    let mut own = BTreeSet::new();
    for (index, line) in [hook.action.as_str()].into_iter().chain(code).enumerate() {
        if !line.contains('_') {
            continue;
        }
        for mention in MENTION.captures_iter(line) {
            let name = mention["name"].to_owned();
            // A script may get its variables from a file that it loads, and one with a default
            // may be a switch of the user's.
            let is_needed = index == 0 && mention.name("default").is_none();
            if mention.name("read").is_none() {
                own.insert(name);
            } else if is_never_set(&name, is_needed) {
                unset.insert(name);
            }
        }
    }

    for name in unset.difference(&own) {
        if !is_set(name) && env::var_os(name).is_none() {
            let message = format!("Claude Code never sets ${name}: the hook finds it empty");
            checker.report(
                FindingId::HookUnsetVariable,
                &hook.site,
                message,
                remedy(name),
            );
        }
    }
}

fn is_never_set(name: &str, is_needed: bool) -> bool {
    let Some(rest) = name.strip_prefix(PREFIX) else {
        return name.starts_with("TOOL_INPUT_")
            || is_needed && BARE_INPUTS.iter().any(|bare| name.starts_with(bare));
    };
    let is_real = |real: &&str| rest == *real || real.ends_with('_') && rest.starts_with(real);
    !REAL.iter().any(is_real) && (is_needed || names_input(rest))
}

fn names_input(name: &str) -> bool {
    name.split('_').any(|word| INPUT_WORDS.contains(&word))
}

fn remedy(name: &str) -> String {
    let field = [
        ("FILE", "tool_input.file_path"),
        ("COMMAND", "tool_input.command"),
        ("TOOL_NAME", "tool_name"),
        ("INPUT", "tool_input"),
        ("TOOL", "tool_response"),
        ("PROMPT", "prompt"),
        ("SESSION", "session_id"),
        ("TRANSCRIPT", "transcript_path"),
        ("NOTIFICATION", "message"),
        ("EVENT", "hook_event_name"),
    ]
    .into_iter()
    .find(|(word, _)| name.contains(word));
    match field {
        Some((_, field)) => format!("read the JSON on stdin, as in `jq -r .{field}`"),
        None => "set it under `env`; the project's folder is $CLAUDE_PROJECT_DIR".into(),
    }
}
