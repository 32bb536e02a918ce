//! A script hook means what it would mean to the client.
#![cfg(unix)]

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

fn with_hooks(hooks: Value) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut manifest = json!({});
    manifest["hooks"] = hooks;
    sandbox.package("kit", manifest, &[]);
    sandbox.orchex("setup all --source ../catalog").ok();
    sandbox
}

fn with_plugin(manifest: &Value, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("../kit/.claude-plugin/plugin.json", manifest.to_string());
    for (path, text) in files {
        sandbox.write(&format!("../kit/{path}"), text);
    }
    sandbox.orchex("source add ../kit").ok();
    sandbox.orchex("install kit --yes").ok();
    sandbox
}

fn line(command: &str) -> Value {
    json!({ "command": command })
}

fn permission(word: &str) -> String {
    let specific = json!({ "permissionDecision": word, "permissionDecisionReason": word });
    format!("echo '{}'", json!({ "hookSpecificOutput": specific }))
}

/// The groups in the settings that run hooks of this event.
fn entries(sandbox: &Sandbox, event: &str) -> Vec<Value> {
    let settings = sandbox.json(".claude/settings.json");
    let mut groups = settings["hooks"][event].as_array().unwrap().clone();
    groups.retain(|group| group.to_string().contains("orchex hook "));
    groups
}

/// Runs an entry's command line as the client would, after `prelude`.
fn start(sandbox: &Sandbox, entry: &Value, prelude: &str) -> Run {
    let command = entry["hooks"][0]["command"].as_str().unwrap();
    sandbox.sh(&format!(
        "{prelude}\necho '{{\"tool_name\":\"Read\"}}' | {{ {command}; }}"
    ))
}

#[test]
fn json_counts_whatever_the_exit_code() {
    for code in [1, 2] {
        let command = format!("{}; echo other >&2; exit {code}", permission("deny"));
        let sandbox = with_hooks(json!({ "PreToolUse": [line(&command)] }));
        sandbox.bash("ls").decides("deny").omits("other");
    }
}

#[test]
fn a_refusal_may_give_its_reason_on_stdout() {
    let sandbox = with_hooks(json!({ "PreToolUse": [line("echo Too late.; exit 2")] }));
    sandbox.bash("ls").decides("deny").because("Too late.");
}

#[test]
fn defer_outlasts_allow() {
    let hooks = [line(&permission("defer")), line(&permission("allow"))];
    let sandbox = with_hooks(json!({ "PreToolUse": hooks }));
    sandbox.bash("ls").says("defer").omits("allow");
}

#[test]
fn inline_shell_is_answered_with_a_permission() {
    let hook = json!({ "command": permission("deny"), "matcher": "Bash" });
    let sandbox = with_hooks(json!({ "PreSkillShellCommand": [hook] }));
    let call = |tool| sandbox.hook("PreSkillShellCommand", json!({ "tool_name": tool }));
    assert_eq!(
        call("Bash").json()["hookSpecificOutput"]["permissionDecision"],
        "deny"
    );
    call("PowerShell").stays_silent();
}

#[test]
fn a_hook_with_the_clients_keys_has_its_own_entry() {
    let own = json!({
        "command": "echo out; echo err >&2; exit 3", "if": "Bash(git *)", "onFailure": "block"
    });
    let sandbox = with_hooks(json!({ "PreToolUse": [line("echo ran >> shared"), own] }));
    let [shared, own] = &entries(&sandbox, "PreToolUse")[..] else {
        panic!("two entries are wanted");
    };
    assert_eq!(own["hooks"][0]["if"], "Bash(git *)");
    assert_eq!(own["hooks"][0]["onFailure"], "block");

    start(&sandbox, shared, "").stays_silent();
    let run = start(&sandbox, own, "").exits(3);
    assert_eq!((&*run.stdout, &*run.stderr), ("out\n", "err\n"));
    assert_eq!(sandbox.read("shared"), "ran\n");

    // Neither the Python tool's usage error nor a missing binary blocks.
    start(&sandbox, own, "orchex() { return 2; }").ok();
    start(&sandbox, own, "PATH=/nowhere").ok();
    // A call that skips nothing runs it among the others.
    sandbox.bash("git log").decides("deny").because("onFailure");

    sandbox.assert_settled();
    sandbox.orchex("uninstall kit").ok();
    sandbox.sh("cat .claude/settings.json").omits("PreToolUse");
}

#[test]
fn a_hook_in_the_background_decides_nothing() {
    let hooks = [
        json!({ "command": "exit 2", "async": true }),
        line(r#"echo '{"async":true}'; exit 2"#),
    ];
    with_hooks(json!({ "PreToolUse": hooks }))
        .bash("ls")
        .stays_silent();
}

#[test]
fn two_long_contexts_have_an_entry_each() {
    let hooks = ["q", "z"].map(|letter| line(&format!("printf '{letter}%.0s' $(seq 7000)")));
    let sandbox = with_hooks(json!({ "UserPromptSubmit": hooks }));
    let entries = entries(&sandbox, "UserPromptSubmit");
    start(&sandbox, &entries[0], "")
        .tells_model(&"q".repeat(7000))
        .omits("zz");
    start(&sandbox, &entries[1], "")
        .tells_model(&"z".repeat(7000))
        .omits("qq");
    sandbox
        .hook("UserPromptSubmit", json!({}))
        .says("context is cut");
}

#[test]
fn text_in_braces_is_context() {
    let sandbox = with_hooks(json!({ "UserPromptSubmit": [line("echo '{a} b'")] }));
    sandbox
        .hook("UserPromptSubmit", json!({}))
        .tells_model("{a} b");
}

#[test]
fn each_script_has_its_own_environment_file() {
    let hooks = ["A=1", "B=2"].map(|text| line(&format!("printf {text} > \"$CLAUDE_ENV_FILE\"")));
    let sandbox = with_hooks(json!({ "SessionStart": hooks }));
    sandbox
        .sh("echo '{}' | CLAUDE_ENV_FILE=$PWD/vars orchex hook SessionStart")
        .ok();
    assert_eq!(sandbox.read("vars"), "A=1\nB=2\n");
}

#[test]
fn a_failed_worktree_hook_prints_no_path() {
    let sandbox = with_hooks(json!({ "WorktreeCreate": [line("echo Full. >&2; exit 1")] }));
    let own = start(&sandbox, &entries(&sandbox, "WorktreeCreate")[0], "").exits(1);
    for run in [own, sandbox.hook("WorktreeCreate", json!({}))] {
        assert_eq!(run.says("Full.").stdout, "");
    }
}

#[test]
fn other_clients_are_told_to_stop() {
    let hook = line(r#"echo '{"continue":false,"stopReason":"Enough."}'"#);
    let sandbox = with_hooks(json!({ "UserPromptSubmit": [hook], "PreToolUse": [hook] }));
    let call = |words: &str| {
        sandbox.orchex_with_stdin(&format!("hook {words}"), r#"{"tool_name":"Read"}"#)
    };
    for words in [
        "UserPromptSubmit --client codex",
        "BeforeTool --client gemini",
    ] {
        assert_eq!(
            call(words).json(),
            json!({ "continue": false, "stopReason": "Enough." })
        );
    }
    call("PreToolUse --client codex")
        .decides("deny")
        .omits("continue");
}

#[test]
fn many_scripts_all_run_with_few_files() {
    let hooks: Vec<Value> = (0..100)
        .map(|n| line(&format!("echo {n} >> runs")))
        .collect();
    let sandbox = with_hooks(json!({ "PreToolUse": hooks }));
    let entry = &entries(&sandbox, "PreToolUse")[0];
    start(&sandbox, entry, "ulimit -n 256").stays_silent();
    assert_eq!(sandbox.read("runs").lines().count(), 100);
    assert_eq!(entry["hooks"][0]["timeout"], 7 * 5 + 10);
}

#[test]
fn a_plugin_is_read_as_the_client_reads_it() {
    let hook = line("echo kept > \"$CLAUDE_PLUGIN_DATA/note\"");
    let manifest = json!({
        "name": "kit",
        "commands": "./custom",
        "hooks": { "SubagentStop": [{ "matcher": "^kit:w.*", "hooks": [hook] }] },
        "mcpServers": { "db": { "command": "cat", "args": ["${CLAUDE_PLUGIN_DATA}/note"] } },
    });
    let agent = "---\nname: worker\ndescription: Works.\nhooks:\n  Stop: []\n---\nWork.\n";
    let files = [
        ("agents/a.md", agent),
        ("commands/old.md", "Old."),
        ("custom/new.md", "New."),
    ];
    let sandbox = with_plugin(&manifest, &files);

    assert!(sandbox.exists(".claude/commands/new.md"));
    assert!(!sandbox.exists(".claude/commands/old.md"));
    assert_eq!(
        sandbox.read(".claude/agents/a.md"),
        agent.replace("hooks:\n  Stop: []\n", "")
    );

    let entry = &entries(&sandbox, "SubagentStop")[0];
    assert_eq!(entry["matcher"], "^kit:w.*|^worker$");
    assert_eq!(entry["hooks"][0]["timeout"], Value::Null);
    start(&sandbox, entry, "").ok();

    let arguments = &sandbox.json(".mcp.json")["mcpServers"]["db"]["args"];
    assert_eq!(
        *arguments,
        json!(["root", "kit", "--", "cat", "{plugin-data}/note"])
    );
    sandbox
        .orchex("root kit -- cat {plugin-data}/note")
        .ok()
        .says("kept");
}

#[test]
fn an_entry_whose_hook_has_changed_fails_aloud() {
    let hook = json!({ "command": "exit 2", "onFailure": "block" });
    let sandbox = with_hooks(json!({ "PreToolUse": [hook] }));
    sandbox.replace("../catalog/packages/kit/manifest.json", "exit 2", "exit  2");
    let entry = &entries(&sandbox, "PreToolUse")[0];
    start(&sandbox, entry, "").exits(1).says("orchex sync");
}
