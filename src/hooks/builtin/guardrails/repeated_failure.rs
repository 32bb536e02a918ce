//! Breaks the loop of running one command into the same failure again and again.

use anyhow::Result;
use regex_lite::Regex;
use serde::Deserialize;

use crate::base::text;
use crate::guard;
use crate::hooks::builtin::quality::test_result;
use crate::hooks::context::Context;
use crate::model::reply::Reply;

/// What differs between two runs that fail alike. Other numbers stay: `3 != 4` is not `5 != 4`.
const INCIDENTAL: [&str; 9] = [
    // Durations, dates and times of day.
    r"\b\d+(\.\d+)? ?([mnµu]?s|secs?|seconds?|m|min)\b|\b\d+m[\d.]+s|duration_ms:? [\d.]+",
    r"\d{4}[-/]\d\d[-/]\d\d(T[\d:_.]+)?|\b\d\d?:\d\d:\d\d([.,]\d+)?",
    // Addresses, ids, seeds and temporary files.
    r"\b0x[0-9a-f]{6,}",
    r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    r"(?i:\b(pid|seed|process|goroutine))[ :=]+\d+|\(node:\d+\)|' \(\d+\) panicked",
    r"/(tmp|var/folders)/(pytest-of-[^/]+/)?[^/\s]+",
    // Places in a file, which move with each edit above them.
    r"\.[a-z]+(:\d+(:\d+)?|\(\d+,\d+\))",
    r"\bline \d+",
    r"^[ >]*\d+ ?\|",
];
/// Of a long output only the end is compared, where runners sum up.
const LINES_COMPARED: usize = 300;
const LINE_LIMIT: usize = 500;

#[derive(Default, Deserialize)]
struct Settings {
    repeated_failure_limit: usize,
}

pub fn run(context: &Context) -> Result<Reply> {
    let event = context.event;
    if !test_result::has_outcome(context) {
        return Ok(Reply::default());
    }
    // Each subagent has its own tries.
    let command = event.command.trim();
    let key = format!("{} {command}", event.agent_id);
    let tally = format!("failures-{}", text::hash(key.as_bytes()));
    if !has_failed(context) {
        context.session.remove(&tally);
        return Ok(Reply::default());
    }

    // Each failure adds a line, so that parallel hooks lose no count.
    let failure = fingerprint(&event.output())?;
    context.session.append(&tally, &failure);
    let earlier = context.session.get(&tally).unwrap_or_default();
    let failures = earlier.lines().filter(|line| *line == failure).count();
    let settings: Settings = context.resolved.config(guard::PACKAGE);
    if failures == 0 || !failures.is_multiple_of(settings.repeated_failure_limit) {
        return Ok(Reply::default());
    }

    let command = text::clip(command, 200);
    let advice = if event.agent_id.is_empty() {
        "Stop, tell the user what you tried and what you saw, and ask how to go on."
    } else {
        "Stop, and report what you tried and what you saw."
    };
    Ok(Reply::context(format!(
        "[orchex] `{command}` has now failed {failures} times in the same way. {advice}"
    )))
}

/// A pipe may hide the exit code of a test run.
fn has_failed(context: &Context) -> bool {
    context.event.is_failure()
        || context.commands().iter().any(test_result::is_test) && test_result::failed(context)
}

/// The same for two outputs that tell of the same failure.
fn fingerprint(output: &str) -> Result<String> {
    let incidental = Regex::new(&INCIDENTAL.join("|"))?;
    let mut lines = Vec::new();
    for line in output.lines().rev().take(LINES_COMPARED) {
        let mut line = text::clip(line, LINE_LIMIT);
        if line.contains(|letter: char| letter.is_ascii_digit() || letter == '/') {
            line = incidental.replace_all(&line, "").into_owned();
        }
        // A runner pads its summary to the width of the terminal.
        lines.push(line.trim_matches(['=', ' ']).to_owned());
    }
    // Tests that run in parallel end in any order.
    lines.sort_unstable();
    Ok(text::hash(lines.join("\n").as_bytes()))
}
