//! `route` and the router hook, with keywords of the test's own.

use serde_json::{Value, json};

use super::project::{Project, hint};

const KEYWORDS: &str = "
min_score: 3
min_lead: 1
no_hint: { strong: [qtypo] }
keywords:
  debugger: { strong: [qbug*, ゑゐ], weak: [qerror], cues: [qodd|qlog] }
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
        ("qodd", None),
        ("qodd qlog", Some("debugger")),
        ("qodd qlog qt", Some("tester")),
        ("where is qodd qlog", None),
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

fn decide(project: &Project, prompt: &str) -> Value {
    let run = project.orchex_with_stdin("route --json", prompt);
    run.ok().json()
}

fn hint_for(project: &Project, payload: &str, prompt: &str) -> String {
    hint(&project.answer(payload, &json!({ "prompt": prompt }))).into()
}

#[test]
fn words_have_edges_in_katakana_too_and_lists_may_name_each_other() {
    let project = project();
    project.write(
        ".claude/config/agent-routing/routing.local.yaml",
        "words: { mine: [qa|$mine, ^qb] }
keywords: { planner: { strong: [ロール, $mine + !qnot, '!qnever', .qx] } }",
    );
    for (prompt, is_found) in [
        ("ロールを", true),
        ("ﾛｰﾙを", true),
        ("ユーザーロールを", true),
        ("スクロールを", false),
        ("コントロールを", false),
        ("ロールバックを", false),
        ("ＱＡ", true),
        ("qa qnot", false),
        ("so. qb", true),
        ("so qb", false),
        ("src/a.qx", true),
        ("src/a.qxz", false),
    ] {
        let decision = decide(&project, prompt);
        assert_eq!(decision["agent"] == "planner", is_found, "{prompt}");
    }
}

#[test]
fn the_stack_picks_the_implementer_and_the_request_picks_the_skill() {
    let project = Project::with("agent-routing quality-gates issue-workflow");
    for (prompt, agent, skill) in [
        ("Djangoのモデルを直して", Some("backend-python-dev"), None),
        ("add retries to client.go", Some("backend-go-dev"), None),
        ("add a Rails job for exports", Some("backend-dev"), None),
        ("split up Cart.tsx", Some("frontend-dev"), None),
        ("the app crashes on save", Some("debugger"), Some("debug")),
        ("review my changes", Some("code-reviewer"), Some("review")),
        ("TDDで実装して", Some("tester"), Some("tdd")),
        (
            "is this ready to ship?",
            Some("testing-reality-checker"),
            Some("release-readiness"),
        ),
        ("address the review comments", None, Some("pr-respond")),
        ("プレビューを見せて", None, None),
        ("/review my changes", None, None),
    ] {
        let decision = decide(&project, prompt);
        let found = (decision["agent"].as_str(), decision["skill"].as_str());
        assert_eq!(found, (agent, skill), "{prompt}: {decision}");
    }
}

#[test]
fn only_what_is_installed_is_named_and_the_skill_is_logged() {
    let project = Project::with("agent-routing route-audit");
    let prompt = "review my changes";
    assert_eq!(decide(&project, prompt)["skill"], Value::Null);

    project.orchex("install quality-gates").ok();
    for payload in ["claude/UserPromptSubmit", "gemini/BeforeAgent"] {
        assert!(hint_for(&project, payload, prompt).contains("the skill `review`"));
    }
    let logged = project.logged("prompt", "expected_agent skill");
    assert_eq!(logged[0], json!(["code-reviewer", "review"]));

    project.remove(".claude/agents/code-reviewer.md");
    assert_eq!(hint_for(&project, "claude/UserPromptSubmit", prompt), "");
    assert_ne!(hint_for(&project, "gemini/BeforeAgent", prompt), "");
}

#[test]
fn a_tool_that_the_user_names_wins() {
    let project = project();
    project.program("../bin/codex", "");
    let hint = |prompt| hint_for(&project, "claude/UserPromptSubmit", prompt);
    assert!(hint("ask Gemini about qbug").contains("gemini is not installed"));

    project.program("../bin/gemini", "");
    assert!(hint("ask Gemini about qbug").contains("delegate debugger --tool gemini"));
    for (prompt, tool) in [
        ("Geminiでqbug", "gemini"),
        ("qbug with Gemini API calls", "codex"),
        ("qbug, and don't use Codex", "claude-direct"),
        ("qbug, do it yourself", "claude-direct"),
    ] {
        assert_eq!(decide(&project, prompt)["tool"], tool, "{prompt}");
    }
}
