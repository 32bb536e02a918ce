//! Repeated failures and git context: neither ever blocks.

use serde_json::json;

use super::project::{LOCAL_CONFIG, guarded};

#[test]
fn the_third_failure_in_a_row_says_to_stop() {
    let project = guarded();
    let call = |event: &str, session: &str, command: &str| {
        project.hook(
            event,
            json!({
                "session_id": session,
                "tool_name": "Bash",
                "tool_input": { "command": command },
            }),
        )
    };
    let fail = |session, command| call("PostToolUseFailure", session, command);
    fail("a", "make").stays_silent();
    call("PostToolUse", "a", "make").stays_silent();
    for (session, command) in [
        ("a", "make"),
        ("a", "make"),
        ("b", "make"),
        ("a", "make docs"),
    ] {
        fail(session, command).stays_silent();
    }
    fail("a", "make").decides("context").says("failed 3 times");

    project.write(LOCAL_CONFIG, "repeated_failure_limit: 2");
    fail("b", "make").decides("context").says("failed 2 times");
    project.write(LOCAL_CONFIG, "repeated_failure_limit: 0");
    fail("c", "make").stays_silent();
}

#[test]
fn git_context_comes_with_a_persons_prompt_once_switched_on() {
    let project = guarded();
    let prompt = |text: &str| project.hook("UserPromptSubmit", json!({ "prompt": text }));
    prompt("hello").stays_silent();
    project
        .orchex("config set guardrails git_context true")
        .ok();
    prompt("before any commit")
        .decides("context")
        .says("feature/x");
    project.commit();
    project.write("設計.md", "");
    prompt("hello")
        .decides("context")
        .says("設計.md")
        .says(project.git("rev-parse --short HEAD").trim());
    prompt("<task-notification>done").stays_silent();
    project.remove(".git");
    prompt("hello").stays_silent();
}
