//! Which commands are test runs, and how they ended.

use serde_json::json;

use super::with;
use crate::support::Sandbox;

const FAILED: &str = "The tests failed";

/// Here every failure gets an answer.
fn blocking() -> Sandbox {
    let sandbox = with("quality-gates");
    sandbox
        .orchex("config set quality-gates block_on_failed_test true")
        .ok();
    sandbox
}

#[test]
fn test_commands_are_known_by_what_they_run() {
    let sandbox = blocking();
    let tests = "pytest -q, python3 -m pytest, uv run pytest, poetry run pytest, uv run poe test, \
         npm test, pnpm run test:unit, yarn test, npx vitest, go test ./..., cd a && \
         CI=1 cargo +nightly test, make -C a test, mvn clean test";
    for command in tests.split(", ") {
        sandbox.failed(command, command).because(FAILED);
    }
    for command in [
        "echo pytest",
        "git commit -m 'cargo test'",
        "pip install pytest",
        "cargo test --no-run",
        "test -f a",
    ] {
        sandbox.failed(command, "1 failed").stays_silent();
    }
}

#[test]
fn a_pass_stays_silent_whatever_words_it_prints() {
    let sandbox = blocking();
    for output in [
        "test result: ok. 3 passed; 0 failed",
        "test_failed_login PASSED",
        "attempt 2 failed, retrying",
        "1 xfailed",
    ] {
        sandbox.passed("cargo test", output).stays_silent();
    }
    sandbox
        .failed(
            "pytest && git push",
            "3 passed in 0.1s\nerror: failed to push",
        )
        .stays_silent();
}

#[test]
fn a_failure_is_seen_through_a_pipe() {
    let sandbox = blocking();
    for output in [
        "=== 1 failed, 2 passed in 0.1s ===",
        "1 error in 0.1s",
        "Tests:  1 failed, 2 total",
        " Tests  1 failed | 2 passed (3)",
        "  2 failing",
        "FAIL\texample/a\t0.1s",
        "error: could not compile `a`",
    ] {
        sandbox
            .passed("make test 2>&1 | tail", output)
            .because(FAILED);
    }
}

#[test]
fn advice_comes_once_for_an_unexpected_failure_and_quotes_nothing() {
    let sandbox = with("quality-gates");
    let output = "FAILED test_sum - assert 3 == 4\n1 failed";
    sandbox.save("tests/test_sum.py", "x");
    sandbox.failed("pytest", output).stays_silent();
    sandbox.passed("pytest", "1 passed").stays_silent();

    sandbox.save("sum.py", "x");
    sandbox
        .failed("pytest", output)
        .tells_model("Find the cause")
        .omits("test_sum");
    sandbox.failed("pytest", output).stays_silent();
    sandbox
        .passed("pytest | tail", output)
        .tells_model("exit code")
        .omits("test_sum");
    sandbox.passed("pytest | tail", output).stays_silent();
    blocking()
        .failed("pytest", output)
        .decides("block")
        .omits("test_sum");
}

#[test]
fn a_run_that_has_not_ended_is_neither_pass_nor_failure() {
    let sandbox = with("quality-gates");
    let input = json!({ "command": "pytest" });
    sandbox.save("a.py", "x");
    sandbox
        .replay_with(
            "PostToolUseFailure-Bash",
            json!({ "tool_input": input, "is_interrupt": true }),
        )
        .stays_silent();
    sandbox.replay_with(
        "PostToolUse-Bash",
        json!({ "tool_input": { "command": "pytest", "run_in_background": true } }),
    );
    sandbox.replay_with(
        "PostToolUse-Bash",
        json!({ "tool_input": input, "tool_response": { "backgroundTaskId": "b1" } }),
    );
    sandbox.replay("Stop").only_tells_user("a.py");
}
