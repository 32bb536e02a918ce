//! Reads the outcome of a test command: a pass is noted in silence, a failure is pointed out.

use anyhow::Result;

use super::Settings;
use crate::base::text;
use crate::guard::shell::Simple;
use crate::hooks::context::Context;
use crate::model::level::Level;
use crate::model::reply::Reply;

pub fn is_test(command: &Simple) -> bool {
    let operands: Vec<&str> = command
        .operands()
        .filter(|word| !word.starts_with('+'))
        .collect();
    let is_test_task =
        |task: &str| task == "test" || task.starts_with("test:") || task.starts_with("test-");
    let runs_tests = match (command.program(), &operands[..]) {
        (
            "pytest" | "py.test" | "jest" | "vitest" | "mocha" | "rspec" | "phpunit" | "tox"
            | "ctest",
            _,
        )
        | ("cargo", ["nextest", ..]) => true,
        (python, ["pytest" | "unittest", ..]) => python.starts_with("python"),
        ("npm" | "pnpm" | "yarn" | "bun", ["run", task, ..] | [task, ..])
        | ("go" | "cargo" | "poe" | "deno" | "dotnet", [task, ..]) => is_test_task(task),
        ("make" | "just" | "mvn" | "gradle" | "gradlew", tasks) => {
            tasks.iter().copied().any(is_test_task)
        }
        _ => false,
    };
    runs_tests
        && !["--help", "--version", "--no-run", "--collect-only"]
            .iter()
            .any(|flag| command.has(flag))
}

/// Whether a runner's summary counts one or more of these. "3 failed" must open its clause: "attempt 3 failed" is a log.
fn counts(output: &str, outcomes: &[&str]) -> bool {
    output
        .split(['\n', ',', ';', '=', '|', ':', '.'])
        .any(|clause| {
            let mut words = clause
                .split_whitespace()
                .skip_while(|word| matches!(*word, "Test" | "Tests" | "Files"));
            words
                .next()
                .is_some_and(|count| count.parse::<u32>().is_ok_and(|count| count > 0))
                && words
                    .next()
                    .is_some_and(|outcome| outcomes.contains(&outcome))
        })
}

/// A pipe into `tail` hides the exit code, and Codex reports none, so the runner's own summary counts too.
pub fn failed(context: &Context) -> bool {
    let output = context.event.output();
    let verdicts = [
        "FAILED ",
        "FAIL\t",
        "--- FAIL",
        "test result: FAILED",
        "error: test failed",
        "error: could not compile",
        "make: ***",
    ];
    // In `pytest && git push`, the exit code may be that of the push.
    let failed_later = || {
        !context.commands().last().is_some_and(is_test) && counts(&output, &["passed", "passing"])
    };
    counts(
        &output,
        &[
            "failed", "failing", "failure", "failures", "error", "errors",
        ],
    ) || output
        .lines()
        .any(|line| verdicts.iter().any(|start| line.starts_with(start)))
        || context.event.is_failure() && !failed_later()
}

/// Whether this event ends a run at all: one that is interrupted or sent to the background has no outcome.
pub fn has_outcome(context: &Context) -> bool {
    let payload = &context.event.payload;
    ![
        &payload["is_interrupt"],
        &payload["tool_response"]["interrupted"],
        &payload["tool_input"]["run_in_background"],
    ]
    .iter()
    .any(|flag| **flag == true)
        && payload["tool_response"]["backgroundTaskId"].is_null()
}

pub fn run(context: &Context) -> Result<Reply> {
    if !context.commands().iter().any(is_test) || !has_outcome(context) {
        return Ok(Reply::default());
    }
    if !failed(context) {
        context.session.note_milestone("tested");
        return Ok(Reply::default());
    }
    let output = context.event.output();
    let is_telling = |line: &&str| {
        ["FAIL", "Error", "error", "panicked", "assert", "failed"]
            .iter()
            .any(|sign| line.contains(sign))
    };
    let is_pass = |line: &str| {
        line.ends_with(" ok") || line.contains(" PASSED") || line.contains(" 0 failed")
    };
    let lines: Vec<String> = output
        .lines()
        .filter(is_telling)
        .filter(|line| !is_pass(line))
        .take(3)
        .map(|line| text::clip(line.trim(), 300))
        .collect();
    let mut message = format!("[orchex] The tests failed.\n{}", lines.join("\n"))
        .trim()
        .to_owned();
    if context.session.first_time("test failure") {
        message += "\nFind the cause before changing anything, and leave the tests as strict as they are. For a hard one, use the `debugger` agent.";
    }
    Ok(if Settings::of(context).block_on_failed_test {
        Reply::verdict("test-result", Level::Deny, message)
    } else {
        Reply::context(message)
    })
}
