//! `route` and the router hook, with keywords of the test's own.

use serde_json::{Value, json};

use super::project::{Project, hint};

const KEYWORDS: &str = "
min_score: 3
min_lead: 1
no_hint: { strong: [qtypo] }
keywords:
  debugger: { strong: [qbug*, ゑゐ], weak: [qerror] }
  tester: { strong: [qt, qwrite + qcase|qspec] }
";

fn project() -> Project {
    let project = Project::with("agent-routing");
    project.write(".claude/config/agent-routing/routing.local.yaml", KEYWORDS);
    project
        .orchex("config set agent-routing agents.debugger.tool codex")
        .ok();
    project
}

#[test]
fn whole_words_are_scored_and_doubt_stays_silent() {
    let project = project();
    for (prompt, agent) in [
        ("QT, then", Some("tester")),
        ("aqt qts qt_x", None),
        ("qbugging", Some("debugger")),
        ("ぬゑゐぬ", Some("debugger")),
        ("ぬqtぬ", Some("tester")),
        ("qspec qwrite", Some("tester")),
        ("qwrite", None),
        ("qerror", None),
        ("qt qbug", None),
        ("qt qbug qerror", Some("debugger")),
        ("qbug qtypo", None),
        ("/fix qbug", None),
        ("<task-notification>qbug</task-notification>", None),
    ] {
        let decision = project
            .orchex(&format!("route --json '{prompt}'"))
            .ok()
            .json();
        assert_eq!(decision["agent"].as_str(), agent, "{prompt}: {decision}");
        assert_eq!(decision["tool"].is_null(), agent.is_none());
        assert_ne!(decision["reason"], "");
    }
}

#[test]
fn a_missing_or_disabled_cli_falls_back_and_says_why() {
    let project = project();
    project
        .orchex("route qbug")
        .ok()
        .says("debugger: claude-direct")
        .says("codex is not installed");
    project.program("../bin/codex", "");
    project
        .orchex("route qbug")
        .ok()
        .says("debugger: codex")
        .says("matched \"qbug\"");
    project.write(
        ".claude/config/agent-routing/cli-tools.local.yaml",
        "codex: { enabled: false }",
    );
    project
        .orchex("route qbug")
        .ok()
        .says("debugger: claude-direct")
        .says("codex is disabled");
}

#[test]
fn auto_takes_the_first_cli_that_is_there() {
    let project = project();
    project.write(
        ".claude/config/agent-routing/cli-tools.local.yaml",
        "agents: { debugger: { tool: auto } }",
    );
    let tool = || project.orchex("route --json --agent debugger").ok().json()["tool"].clone();
    assert_eq!(tool(), "claude-direct");
    project.program("../bin/gemini", "");
    assert_eq!(tool(), "gemini");
    project.program("../bin/codex", "");
    assert_eq!(tool(), "codex");
    project.orchex("check").ok();
}

#[test]
fn bad_config_and_unknown_agents_are_named() {
    let project = project();
    project
        .orchex("route --agent debuger")
        .exits(2)
        .says("debugger");
    project.write(
        ".claude/config/agent-routing/cli-tools.local.yaml",
        "agents: { debugger: { tool: codx } }",
    );
    project
        .orchex("route qbug")
        .ok()
        .says("cli-tools.local.yaml")
        .says("codx");
}

#[test]
fn the_hook_hints_in_each_client_and_never_delegates_to_itself() {
    let project = project();
    project.program("../bin/codex", "");
    for (payload, advice) in [
        ("claude/UserPromptSubmit", "orchex delegate debugger"),
        ("gemini/BeforeAgent", "orchex delegate debugger"),
        ("codex/UserPromptSubmit", "Use that subagent"),
    ] {
        let answer = project.answer(payload, &json!({ "prompt": "qbug" }));
        assert!(hint(&answer).contains(advice), "{payload}: {answer}");
        assert_eq!(
            project.answer(payload, &json!({ "prompt": "qerror" })),
            Value::Null
        );
    }
}
