//! A hint goes only to one who can act on it, and only when it tells them something new.

use serde_json::{Value, json};

use super::with;
use crate::support::{Run, Sandbox};

fn in_subagent(sandbox: &Sandbox, payload: &str, mut fields: Value) -> Run {
    fields["agent_id"] = "a1".into();
    fields["agent_type"] = "tester".into();
    sandbox.replay_with(payload, fields)
}

/// With these programs on PATH, and no others.
fn having(programs: &[&str], packages: &str) -> Sandbox {
    let mut sandbox = with(packages);
    for program in programs {
        sandbox.program(&format!("../bin/{program}"), "");
    }
    sandbox.programs = Some(sandbox.path("../bin"));
    sandbox
}

#[test]
fn different_failures_are_progress() {
    let sandbox = with("guardrails");
    for output in [
        "assert # == 4",
        "FAILED test_a.py::test_case#",
        "# failed, 9 passed in 0.1s",
        "Received: {\"total\":#}",
    ] {
        for round in ["1", "2", "3"] {
            let output = output.replace('#', round);
            sandbox.failed("pytest", &output).stays_silent();
        }
    }
}

#[test]
fn a_failure_is_the_same_whatever_its_times_and_places() {
    let sandbox = with("guardrails");
    for output in [
        "=== 1 failed in 0.#s ===\ntests/test_a.py:#: in <Cart object at 0x7f00aa0#>",
        "Start at 10:00:0#\nDuration #ms\n ❯ a.test.ts:#:5\n  #| expect(a)",
        "File \"/tmp/pytest-of-me/pytest-#/a.py\", line #",
        "2025-01-01T10:00:0#.123Z pid=# refused",
        "thread 'a' (#) panicked at src/a.rs:#:9",
    ] {
        let fail = |round| sandbox.failed("make", &output.replace('#', round));
        fail("1").stays_silent();
        fail("2").stays_silent();
        fail("3").tells_model("3 times in the same way");
    }
}

#[test]
fn each_agent_has_its_own_tries_and_a_pipe_hides_none() {
    let sandbox = with("guardrails");
    let command = "pytest | tail";
    let call = json!({
        "tool_input": { "command": command },
        "tool_response": { "stdout": "1 failed" },
    });
    for _ in 0..2 {
        sandbox.passed(command, "1 failed").stays_silent();
        in_subagent(&sandbox, "PostToolUse-Bash", call.clone()).stays_silent();
    }
    sandbox.passed(command, "1 failed").tells_model("the user");
    in_subagent(&sandbox, "PostToolUse-Bash", call)
        .tells_model("report")
        .omits("user");
}

#[test]
fn a_subagent_gets_no_reminder_and_uses_none_up() {
    let sandbox = with("quality-gates");
    let input = json!({ "file_path": sandbox.path("a.py"), "content": "x = 1\n".repeat(100) });
    in_subagent(
        &sandbox,
        "PostToolUse-Write",
        json!({ "tool_input": input }),
    )
    .stays_silent();
    let failure = json!({ "tool_input": { "command": "pytest" }, "error": "1 failed" });
    in_subagent(&sandbox, "PostToolUseFailure-Bash", failure).stays_silent();
    sandbox
        .save("b.py", "x")
        .tells_model("`review`")
        .omits("Run the tests");
}

#[test]
fn scratch_files_and_shell_searches_draw_no_advice() {
    let sandbox = with("quality-gates");
    sandbox
        .save(".scratch/try.py", &"x = 1\n".repeat(100))
        .stays_silent();
    sandbox.bash("grep -rn total src").stays_silent();
    sandbox.replay("Stop").stays_silent();
}

#[test]
fn a_missing_launcher_is_named_once_in_a_checkout() {
    let sandbox = having(&[], "cocoindex");
    sandbox.replay("SessionStart").says("`uvx`");
    sandbox.replay("SessionEnd");
    sandbox
        .replay_with("SessionStart", json!({ "session_id": "two" }))
        .omits("uvx");
}

#[test]
fn another_cli_is_not_suggested_for_everyday_work_or_to_a_subagent() {
    let sandbox = having(&["codex", "gemini"], "codex-suggestions gemini-suggestions");
    let write = |file: &str, content: &str| json!({ "tool_input": { "file_path": sandbox.path(file), "content": content } });
    let class = format!("class Cart:\n{}", "    x = 1\n".repeat(60));
    sandbox.write("src/models.py", "x = 1\n");
    for (file, content) in [
        ("Plans.md", &*class),
        ("docs/handoffs/api.md", &class),
        ("tests/test_models.py", &class),
        ("src/models.py", "x = 2\n"),
    ] {
        sandbox
            .replay_with("PreToolUse-Write", write(file, content))
            .stays_silent();
    }

    let search = json!({ "tool_input": { "query": "compare job queues" } });
    for (payload, call) in [
        ("PreToolUse-Write", write("src/cart.py", &class)),
        ("PreToolUse-WebSearch", search),
    ] {
        in_subagent(&sandbox, payload, call.clone()).stays_silent();
        sandbox
            .replay_with(payload, call)
            .tells_model("orchex delegate");
    }
}

#[test]
fn a_judge_gets_the_files_and_not_the_authors_report() {
    let sandbox = with("core");
    sandbox.save("a.txt", "");
    let report = json!({ "agent_type": "backend-dev", "last_assistant_message": "All works" });
    sandbox.replay_with("SubagentStop", report);
    let start = |agent| sandbox.replay_with("SubagentStart", json!({ "agent_type": agent }));
    start("tester").tells_model("All works");
    for judge in ["code-reviewer", "testing-reality-checker"] {
        start(judge).tells_model("a.txt").omits("All works");
    }
}
