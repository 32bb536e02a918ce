//! Reminders to test and review, context hints, and the summary on Stop.

use serde_json::json;

use super::with;

#[test]
fn each_reminder_comes_once_until_its_work_is_done() {
    let sandbox = with("quality-gates");
    let long = "x = 1\n".repeat(100);
    sandbox.save("README.md", &long).stays_silent();
    sandbox.save("a.py", &"\n".repeat(200)).stays_silent();
    sandbox.save("b.py", "x").stays_silent();
    sandbox
        .save("c.py", "x")
        .tells_model("Run the tests")
        .tells_model("`review`");
    sandbox.failed("pytest", "1 failed");
    sandbox.save("d.py", &long).stays_silent();

    sandbox.passed("pytest", "3 passed").stays_silent();
    sandbox
        .save("a.py", &long)
        .tells_model("Run the tests")
        .omits("`review`");
    sandbox
        .replay_with("SubagentStop", json!({ "agent_type": "code-reviewer" }))
        .stays_silent();
    sandbox
        .save("a.py", &long)
        .tells_model("`review`")
        .omits("Run the tests");
}

#[test]
fn a_context_hint_comes_once_and_only_for_an_unbounded_call() {
    let sandbox = with("quality-gates");
    sandbox.write("long.txt", "x\n".repeat(201));
    sandbox.write("short.txt", "x\n".repeat(200));
    for (tool, bounded, unbounded, hint) in [
        (
            "Read",
            json!([
                { "file_path": "short.txt" },
                { "file_path": "long.txt", "limit": 9 },
                { "file_path": "." },
            ]),
            json!({ "file_path": "long.txt" }),
            "201 lines",
        ),
        (
            "Grep",
            json!([{}, { "output_mode": "content", "head_limit": 9 }]),
            json!({ "output_mode": "content" }),
            "head_limit",
        ),
    ] {
        let call = |input| {
            sandbox.replay_with(
                "PreToolUse-Read",
                json!({ "tool_name": tool, "tool_input": input }),
            )
        };
        for input in bounded.as_array().unwrap() {
            call(input).stays_silent();
        }
        call(&unbounded).tells_model(hint).omits("ecision");
        call(&unbounded).stays_silent();
    }
}

#[test]
fn the_summary_tells_the_user_what_is_loose_when_that_grows() {
    let sandbox = with("quality-gates");
    sandbox.write("stray", "");
    sandbox.replay("Stop").stays_silent();
    for content in ["one", "two"] {
        sandbox.save("[notes] é.txt", content);
        sandbox
            .replay("Stop")
            .only_tells_user("orchex: 1 edited file uncommitted.");
        sandbox.replay("Stop").stays_silent();
        sandbox.commit();
        sandbox.replay("Stop").stays_silent();
    }

    sandbox.git("init -q --bare ../remote");
    sandbox.git("remote add origin ../remote");
    sandbox.git("push -q origin main");
    sandbox.write("Plans.md", "- [ ] a\n- [x] b\n");
    sandbox.commit();
    sandbox.save("new/a.py", "x");
    sandbox
        .replay_with("Stop", json!({ "stop_hook_active": true }))
        .stays_silent();
    sandbox
        .replay_with(
            "Stop",
            json!({ "background_tasks": [{ "type": "subagent", "status": "running" }] }),
        )
        .stays_silent();
    let counts = "1 edited file uncommitted, 1 unpushed commit, 1 open task.";
    sandbox.replay("Stop").only_tells_user(counts).says("a.py");
    sandbox.passed("pytest", "");
    sandbox.replay("Stop").stays_silent();
    sandbox.save("new/a.py", "y");
    sandbox.replay("Stop").only_tells_user(counts).says("a.py");
}
