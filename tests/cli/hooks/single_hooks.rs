//! `disable PACKAGE/HOOK` and `enable PACKAGE/HOOK`.

use serde_json::json;

use super::{with, with_team};
use crate::support::{INTENT, LOCK, SETTINGS, Sandbox};

fn names_in_state(sandbox: &Sandbox, state: &str) -> Vec<String> {
    let status = sandbox.orchex("status --json").ok().json();
    let hooks = status["hooks"].as_array().unwrap().iter();
    hooks
        .filter(|hook| hook["state"] == state)
        .map(|hook| hook["name"].as_str().unwrap().into())
        .collect()
}

fn with_scripts() -> Sandbox {
    let hooks = json!({ "UserPromptSubmit": ["a.sh", "b.sh", "c.sh"], "SessionStart": ["a.sh"] });
    let files = [
        ("hooks/a.sh", "echo apple\n"),
        ("hooks/b.sh", "echo banana\n"),
        ("hooks/c.sh", "echo cherry\n"),
    ];
    with_team(json!({ "hooks": hooks }), &files)
}

#[test]
fn one_hook_stops_on_all_its_events_and_comes_back() {
    let sandbox = with_scripts();
    let before = sandbox.read(INTENT);
    sandbox
        .orchex("disable team/a.sh")
        .ok()
        .says("team/a.sh is off");
    sandbox.prompt_hooks().says("banana").omits("apple");
    sandbox.hook("SessionStart", json!({})).omits("apple");
    assert_eq!(names_in_state(&sandbox, "disabled"), ["a.sh", "a.sh"]);
    assert_eq!(sandbox.json(INTENT)["format"], 2);
    assert_eq!(sandbox.json(LOCK)["format"], 1);
    sandbox.assert_settled();

    for undo in ["enable team/a.sh", "enable team"] {
        sandbox.orchex("disable team/a.sh").ok();
        sandbox.orchex(undo).ok();
        assert_eq!(sandbox.read(INTENT), before);
        sandbox.prompt_hooks().says("apple");
    }
    sandbox.orchex("disable team").ok();
    let run = sandbox.unchanged_by("enable team/a.sh");
    run.exits(2).says("orchex enable team");
}

#[test]
fn a_built_in_hook_stops_and_uninstall_forgets_that() {
    let sandbox = with("guardrails");
    for name in ["guardrails/builtin-rules", "builtin/guardrails"] {
        sandbox
            .bash(&format!("orchex disable {name}"))
            .decides("deny");
    }
    sandbox
        .bash("orchex disable core/plan-gate --project ../guardrails")
        .decides("pass");
    sandbox
        .bash("orchex enable guardrails/git-context")
        .decides("pass");

    sandbox.orchex("disable guardrails/builtin-rules").ok();
    sandbox.bash("orchex disable guardrails").decides("pass");
    sandbox.orchex("uninstall guardrails").ok();
    assert!(sandbox.json(INTENT)["disabled_hooks"].is_null());
    assert_eq!(sandbox.json(INTENT)["format"], 1);
}

#[test]
fn a_wrong_name_gets_a_suggestion() {
    let sandbox = with("guardrails");
    for name in [
        "guardrails/git-contxt",
        "guardrail/git-context",
        "git-context",
        "guardrails/zzz",
    ] {
        let run = sandbox.unchanged_by(&format!("disable {name}"));
        run.exits(2).says("`guardrails/git-context`");
    }
    sandbox.set_intent("disabled_hooks", json!(["guardrails/git-contxt"]));
    sandbox.orchex("sync").ok().says("`guardrails/git-context`");
    assert_eq!(sandbox.json(INTENT)["format"], 2);
    sandbox
        .orchex("enable guardrails/git-contxt")
        .ok()
        .omits("warning");
    sandbox.orchex("disable builtin/guardrails").ok();
    assert_eq!(sandbox.json(INTENT)["disabled"], json!(["guardrails"]));
}

#[test]
fn commands_of_a_plugin_that_start_alike_are_two_hooks() {
    let sandbox = Sandbox::new();
    let handler = |word| {
        let command = format!("true {}; echo {word}", "a/b ".repeat(20));
        json!({ "type": "command", "command": command })
    };
    let group = json!({ "hooks": [handler("apple"), handler("banana")] });
    let hooks = json!({ "hooks": { "UserPromptSubmit": [group] } });
    sandbox.write("../kit/.claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    sandbox.write("../kit/hooks/hooks.json", hooks.to_string());
    sandbox.orchex("source add ../kit").ok();
    sandbox.orchex("install kit").ok();
    let entries = sandbox.json(SETTINGS)["hooks"]["UserPromptSubmit"].take();

    let names = names_in_state(&sandbox, "live");
    sandbox.orchex(&format!("disable 'kit/{}'", names[0])).ok();
    assert_eq!(names_in_state(&sandbox, "live"), names[1..]);
    // A running client may still have the old entries.
    let mut said = String::new();
    for entry in entries.as_array().unwrap() {
        let command = entry["hooks"][0]["command"].as_str().unwrap();
        let run = sandbox.sh(&format!("echo '{{}}' | {command}")).ok();
        said.extend([run.stdout, run.stderr]);
    }
    assert_eq!(said.trim(), "banana");
}

#[test]
fn its_own_entry_goes() {
    let sandbox = with_scripts();
    let entries = || sandbox.json(SETTINGS)["hooks"]["UserPromptSubmit"].take();
    assert_eq!(entries().as_array().unwrap().len(), 3);
    sandbox.orchex("disable team/b.sh").ok();
    assert_eq!(entries().as_array().unwrap().len(), 2);
    sandbox.orchex("disable team/a.sh team/c.sh").ok();
    assert!(entries().is_null());
}

#[test]
fn a_merge_unites_the_disabled_hooks() {
    let sandbox = with_scripts();
    sandbox.commit();
    for (branch, hook) in [("one", "a.sh"), ("two", "b.sh")] {
        sandbox.git(&format!("checkout -q -b {branch} main"));
        sandbox.orchex(&format!("disable team/{hook}")).ok();
        sandbox.commit();
    }
    sandbox.sh("git merge one").exits(1);
    sandbox.prompt_hooks().says("apple").says("banana");

    sandbox.orchex("sync").ok();
    assert_eq!(names_in_state(&sandbox, "live"), ["c.sh"]);
    assert_eq!(sandbox.json(INTENT)["format"], 2);
    sandbox.assert_settled();
}
