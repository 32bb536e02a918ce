//! Notes the outcome of a test command. The model has the output already, so none is quoted.

use anyhow::Result;

use super::{Settings, is_test_path};
use crate::base::path::RelPath;
use crate::guard::shell::Simple;
use crate::hooks::context::Context;
use crate::hooks::journal::{self, Milestone};
use crate::model::level::Level;
use crate::model::reply::Reply;

const RUNNERS: [&str; 9] = [
    "pytest", "py.test", "jest", "vitest", "mocha", "rspec", "phpunit", "tox", "ctest",
];
const FLAGS_THAT_RUN_NOTHING: [&str; 4] = ["--help", "--version", "--no-run", "--collect-only"];

/// The words that follow a count in a runner's summary.
const FAILED_WORDS: &[&str] = &[
    "failed", "failing", "failure", "failures", "error", "errors",
];
const PASSED_WORDS: &[&str] = &["passed", "passing"];
/// A line that starts with one of these shows a failure, even without a count.
const FAILURE_STARTS: [&str; 7] = [
    "FAILED ",
    "FAIL\t",
    "--- FAIL",
    "test result: FAILED",
    "error: test failed",
    "error: could not compile",
    "make: ***",
];

const FAILED: &str = "[orchex] The tests failed.";
const HIDDEN_CODE: &str =
    "[orchex] The tests failed, but the exit code is that of a later command.";
const ADVICE: &str = "Find the cause before changing anything, and leave the tests as strict as \
    they are.";

pub fn run(context: &Context) -> Result<Reply> {
    if !context.commands().iter().any(is_test) || !has_outcome(context) {
        return Ok(Reply::default());
    }
    if !failed(context) {
        journal::note_milestone(&context.session, Milestone::Tested);
        return Ok(Reply::default());
    }

    journal::note_milestone(&context.session, Milestone::Tried);
    if Settings::of(context).block_on_failed_test {
        let reason = format!("{FAILED} {ADVICE}");
        return Ok(Reply::verdict("test-result", Level::Deny, reason));
    }

    let event = context.event;
    if !event.is_failure() && !context.commands().last().is_some_and(is_test) {
        let key = format!("hidden exit code {}", event.agent_id);
        return Ok(context.hint_once(&key, HIDDEN_CODE));
    }
    if !event.agent_id.is_empty() || has_new_tests(context) {
        return Ok(Reply::default());
    }
    let advice = format!("{FAILED} {ADVICE} For a hard one, use the `debug` skill.");
    Ok(context.hint_once("test failure", advice))
}

/// A test that was written since the last pass is meant to fail at first.
fn has_new_tests(context: &Context) -> bool {
    let is_test_file = |file: &str| RelPath::new(file).is_ok_and(|path| is_test_path(&path));
    let edits = context.journal().since(Milestone::Tested, is_test_file);
    !edits.files.is_empty()
}

pub fn is_test(command: &Simple) -> bool {
    // In `cargo +nightly test`, the toolchain stands before the task.
    let operands: Vec<&str> = command
        .operands()
        .filter(|word| !word.starts_with('+'))
        .collect();
    let runs_tests = match (command.program(), &operands[..]) {
        (runner, _) if RUNNERS.contains(&runner) => true,
        ("cargo", ["nextest", ..]) => true,
        (python, ["pytest" | "unittest", ..]) => python.starts_with("python"),
        ("npm" | "pnpm" | "yarn" | "bun", ["run", task, ..] | [task, ..])
        | ("go" | "cargo" | "poe" | "deno" | "dotnet", [task, ..]) => is_test_task(task),
        ("make" | "just" | "mvn" | "gradle" | "gradlew", tasks) => {
            tasks.iter().copied().any(is_test_task)
        }
        _ => false,
    };
    runs_tests && !FLAGS_THAT_RUN_NOTHING.iter().any(|flag| command.has(flag))
}

fn is_test_task(task: &str) -> bool {
    task == "test" || task.starts_with("test:") || task.starts_with("test-")
}

/// Whether this event ends a run. One that is interrupted or in the background has no outcome.
pub fn has_outcome(context: &Context) -> bool {
    !context.event.was_interrupted() && !context.event.went_to_background()
}

/// A pipe into `tail` hides the exit code, and some clients report none, so the runner's own
/// summary counts too.
pub fn failed(context: &Context) -> bool {
    let output = context.event.output();
    let shows_failure = |line: &str| FAILURE_STARTS.iter().any(|start| line.starts_with(start));
    if counts_any(&output, FAILED_WORDS) || output.lines().any(shows_failure) {
        return true;
    }
    if !context.event.is_failure() {
        return false;
    }
    // In `pytest && git push`, the exit code may be that of the push.
    context.commands().last().is_some_and(is_test) || !counts_any(&output, PASSED_WORDS)
}

/// Whether a runner's summary counts one or more of these outcomes.
fn counts_any(output: &str, outcomes: &[&str]) -> bool {
    output
        .split(['\n', ',', ';', '=', '|', ':', '.'])
        .filter_map(counted_outcome)
        .any(|outcome| outcomes.contains(&outcome))
}

/// The word after a count above zero. The count must open its clause: "3 failed" is a summary, and
/// "attempt 3 failed" is a line of a log.
fn counted_outcome(clause: &str) -> Option<&str> {
    let mut words = clause
        .split_whitespace()
        .skip_while(|word| matches!(*word, "Test" | "Tests" | "Files"));
    let count: u32 = words.next()?.parse().ok()?;
    if count > 0 { words.next() } else { None }
}
