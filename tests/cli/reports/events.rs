//! What each hook writes.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::log::audited;

#[test]
fn sessions_and_each_use_in_every_client() {
    let sandbox = audited();
    let claude =
        "SessionStart UserPromptExpansion PostToolUse-Skill SubagentStop-internal SessionEnd";
    let others = "codex/PostToolUse-mcp gemini/AfterTool-mcp gemini/AfterTool-activate_skill \
         gemini/AfterTool-invoke_agent";
    for name in claude.split(' ') {
        sandbox.replay(name);
    }
    for name in others.split(' ') {
        sandbox.replay(name);
    }
    sandbox.replay_with("SubagentStart", json!({ "agent_type": "scout" }));
    sandbox.replay_with("SubagentStop", json!({ "agent_type": "scout" }));
    sandbox.replay_with(
        "InstructionsLoaded",
        json!({ "file_path": sandbox.path(".claude/rules/api/rest.md") }),
    );
    sandbox.replay_with(
        "InstructionsLoaded",
        json!({ "file_path": sandbox.path("CLAUDE.md") }),
    );

    assert_eq!(
        sandbox.logged("session_start,session_end", "sid client"),
        json!([["one", "claude"], ["one", null]])
    );
    assert_eq!(
        sandbox.logged("skill", "name by"),
        json!([["demo", "user"], ["demo", "model"], ["s-agents", "model"]])
    );
    assert_eq!(
        sandbox.logged("mcp", "name tool ok"),
        json!([["my_docs", "ping", true], ["my-docs", "ping", true]])
    );
    assert_eq!(
        sandbox.logged("agent", "name"),
        json!([["code-reviewer"], ["scout"]])
    );
    assert_eq!(sandbox.logged("agent_end", "name"), json!([["scout"]]));
    assert_eq!(sandbox.logged("rule", "name"), json!([["api/rest"]]));
}

#[test]
fn routes_are_held_against_the_prompt() {
    let sandbox = audited();
    sandbox.replay_with(
        "UserPromptSubmit",
        json!({ "prompt": "Do a security review of the login code" }),
    );
    sandbox.replay("UserPromptSubmit-task-notification");
    let prompts = sandbox.logged("prompt", "expected_agent");
    assert_eq!(prompts.as_array().unwrap().len(), 1);
    let expected = prompts[0][0].as_str().unwrap();
    for agent in [expected, "scout", "Explore"] {
        sandbox.replay_with(
            "PostToolUse-Agent",
            json!({ "tool_input": { "subagent_type": agent } }),
        );
    }
    sandbox.passed("gemini -p why", "ok");
    sandbox.passed("ls", "ok");
    let first = format!("task:{expected}");
    let routes = json!([
        [first, true],
        ["task:scout", false],
        ["task:Explore", null],
        ["bash:gemini", false]
    ]);
    assert_eq!(sandbox.logged("route", "name ok"), routes);
}

#[test]
fn success_is_short_and_failure_keeps_both_ends_of_its_output() {
    let sandbox = audited();
    sandbox.passed("cargo test", "ok");
    sandbox.passed("ls", "ok");
    sandbox.failed("ruff check", "E501");
    sandbox.failed(
        "./deploy",
        &format!(
            "starting\n{}the real cause",
            "a step went well\n".repeat(5000)
        ),
    );

    let gates = json!([
        ["test", true, null, null],
        ["lint", false, "ruff check", "Exit code 1\nE501"]
    ]);
    assert_eq!(
        sandbox.logged("quality_gate", "name ok command output"),
        gates
    );
    let failures = sandbox.logged("failure", "output");
    let output = failures[0][0].as_str().unwrap();
    assert!(
        output.starts_with("Exit code 1\nstarting") && output.ends_with("the real cause"),
        "{output}"
    );
    assert!(output.chars().count() <= 1000);
}

#[test]
fn verdicts_and_hook_runs() {
    let sandbox = audited();
    sandbox.orchex("install guardrails").ok();
    sandbox
        .orchex("guard add no-marker --command 'touch marker'")
        .ok();
    sandbox.replay_with(
        "PreToolUse-Bash",
        json!({ "tool_input": { "command": "touch marker" } }),
    );
    assert_eq!(
        sandbox.logged("guard", "name decision tool"),
        json!([["no-marker", "deny", "Bash"]])
    );
    let hook = &sandbox.logged("hook", "name us ran")[0];
    assert!(
        hook[0] == "PreToolUse" && hook[1].is_u64() && !hook[2].as_object().unwrap().is_empty(),
        "{hook}"
    );
}

#[test]
fn cli_calls_in_the_shell() {
    let sandbox = Sandbox::new();
    sandbox.orchex("install cli-logging").ok();
    sandbox.passed("codex exec -m big hello", "ok");
    sandbox.passed("echo codex exec; codex --version", "ok");
    assert_eq!(
        sandbox.logged("cli_call", "name model duration_ms ok prompt"),
        json!([["codex", "big", 88, true, null]])
    );
    for output in [
        "timed out",
        "429 Too Many Requests",
        "Not logged in",
        "gemini: not found",
        "boom",
    ] {
        sandbox.failed("gemini -p hello", output);
    }
    let classes = json!([
        [null],
        ["timeout"],
        ["rate_limit"],
        ["auth"],
        ["not_found"],
        ["unknown"]
    ]);
    assert_eq!(sandbox.logged("cli_call", "error_class"), classes);
    assert_eq!(
        sandbox.logged("hook,failure", "type"),
        json!([]),
        "these belong to route-audit"
    );
}

#[cfg(unix)]
#[test]
fn delegated_calls() {
    let sandbox = audited();
    sandbox.write("../bin/codex", "#!/bin/sh\ncat >/dev/null; echo answer\n");
    sandbox.write(
        "../bin/gemini",
        "#!/bin/sh\ncat >/dev/null; echo quota exceeded >&2; exit 1\n",
    );
    let script = "chmod +x ../bin/*; PATH=$PWD/../bin:$PATH; for tool in codex gemini; \
         do orchex delegate debugger --tool $tool why; done";
    sandbox.sh(script).says("answer");
    let calls = json!([
        ["codex", "debugger", true, null],
        ["gemini", "debugger", false, "rate_limit"]
    ]);
    assert_eq!(
        sandbox.logged("cli_call", "name agent ok error_class"),
        calls
    );
}

#[test]
fn the_python_tools_package_names_resolve() {
    let sandbox = Sandbox::new();
    sandbox.orchex("install audit git-workflow").ok();
    let intent = sandbox.json(".claude/orchestra.json");
    for name in ["cli-logging", "route-audit", "issue-workflow"] {
        assert!(
            intent["installed_packages"]
                .as_array()
                .unwrap()
                .contains(&json!(name)),
            "{intent}"
        );
    }
}
