//! The route and the language that a conversation gets when it starts.

use serde_json::json;

use super::with;
use crate::support::{Run, Sandbox};

const LOCAL: &str = ".claude/config/agent-routing/cli-tools.local.yaml";

/// A project on a machine that has only these CLIs.
fn with_clis(names: &[&str]) -> Sandbox {
    let mut sandbox = with("agent-routing");
    for name in names {
        sandbox.program(&format!("../bin/{name}"), "exit 0");
    }
    sandbox.programs = Some(sandbox.path("../bin"));
    sandbox
}

fn start(sandbox: &Sandbox, agent: &str) -> Run {
    sandbox.replay_with("SubagentStart", json!({ "agent_type": agent }))
}

#[test]
fn only_an_agent_that_hands_its_work_over_hears_of_a_route() {
    let sandbox = with_clis(&["codex"]);
    start(&sandbox, "debugger")
        .tells_model("Route: codex. Hand the work over with `orchex delegate debugger`");
    for agent in ["planner", "researcher", "Explore", ""] {
        start(&sandbox, agent).stays_silent();
    }
    sandbox.replay("SessionStart").omits("Route");

    sandbox.write(
        LOCAL,
        "agents: { planner: { tool: auto }, debugger: { tool: claude-direct } }",
    );
    start(&sandbox, "planner").tells_model("Route: codex");
    start(&sandbox, "debugger").stays_silent();

    sandbox.remove(".claude/agents/planner.md");
    start(&sandbox, "planner").stays_silent();
}

#[test]
fn show_names_the_cli_that_auto_stands_for() {
    let with_gemini = with_clis(&["gemini"]).orchex("show ai-architect");
    with_gemini.ok().says("ai-architect is routed to gemini");
    let with_another = with_clis(&["other"]).orchex("show ai-architect");
    with_another.ok().says("falls back to claude-direct");
}

#[test]
fn delegated_work_is_not_handed_on() {
    let sandbox = with_clis(&["codex"]);
    let payload = sandbox.payload("SubagentStart", json!({ "agent_type": "debugger" }));
    sandbox.write("../payload.json", payload.to_string());
    let hook = "PATH=\"$PWD/../bin:$PATH\" orchex hook SubagentStart < ../payload.json";
    sandbox.sh(hook).tells_model("Route: codex");
    sandbox
        .sh(&format!("ORCHEX_DELEGATED=1 {hook}"))
        .stays_silent();
}

#[test]
fn the_language_reaches_every_conversation() {
    let sandbox = with_clis(&[]);
    sandbox.write(LOCAL, "language: { user_output: 日本語 }");
    for event in ["SessionStart", "SessionStart-compact"] {
        sandbox.replay(event).tells_model("Language: 日本語.");
    }
    for agent in ["planner", "Explore", "plugin:helper"] {
        start(&sandbox, agent).tells_model("Language: 日本語.");
    }

    for default in ["auto", "Auto", "''", "null"] {
        sandbox.write(LOCAL, format!("language: {{ user_output: {default} }}"));
        sandbox.replay("SessionStart").omits("Language");
    }
    sandbox.write(LOCAL, "language: { user_output: [a] }");
    start(&sandbox, "planner").only_tells_user("language.user_output");
}

#[test]
fn the_language_of_briefs_reaches_those_who_write_them() {
    let sandbox = with_clis(&["codex"]);
    sandbox.write(LOCAL, "language: { cli_query: german }");
    sandbox.replay("SessionStart").tells_model("CLI in german");
    start(&sandbox, "debugger").tells_model("CLI in german");
    start(&sandbox, "planner").stays_silent();
}

#[test]
fn a_route_names_the_cli_and_says_who_chose_it() {
    let sandbox = with_clis(&["gemini"]);
    let run = sandbox.orchex("route --agent ai-architect").ok();
    run.says("is routed to gemini").omits("to auto");
    let run = sandbox.orchex("delegate ai-architect look --tool codex --dry-run");
    run.exits(2).says("codex was chosen").omits("is routed");
}
