//! Guards hold in subfolders, nested projects, worktrees and fresh clones.
#![cfg(unix)]

use std::fs::File;

use serde_json::{Value, json};

use crate::support::{Run, SETTINGS, Sandbox};

const USER_SETTINGS: &str = "../home/.claude/settings.json";
const CURE: &str = "orchex install guardrails --global";
const RESET: &str = "git reset --hard";

/// Makes the calls of a client that was started in `start`: it reads the user's settings, and those
/// of that very folder. Returns all that they answer.
fn session(sandbox: &Sandbox, start: &str, event: &str, mut payload: Value) -> String {
    let folder = sandbox.path(start);
    payload["session_id"] = "s".into();
    if payload["cwd"].is_null() {
        payload["cwd"] = json!(folder);
    }
    sandbox.write("../payload.json", payload.to_string());

    let mut said = String::new();
    for settings in [USER_SETTINGS.into(), format!("{start}/{SETTINGS}")] {
        if !sandbox.exists(&settings) {
            continue;
        }
        let groups = sandbox.json(&settings)["hooks"][event].clone();
        for group in groups.as_array().into_iter().flatten() {
            let line = group["hooks"][0]["command"].as_str().unwrap();
            let mut shell = sandbox.command("sh");
            shell.args(["-c", line]).current_dir(&folder);
            shell.env("CLAUDE_PROJECT_DIR", &folder);
            shell.stdin(File::open(sandbox.path("../payload.json")).unwrap());
            said += &Run::of(&mut shell).ok().stdout;
        }
    }
    said
}

fn shell(sandbox: &Sandbox, start: &str, command: &str) -> String {
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
    session(sandbox, start, "PreToolUse", call)
}

fn write(sandbox: &Sandbox, start: &str, event: &str, file: &str) -> String {
    let call = json!({ "tool_name": "Write", "tool_input": { "file_path": sandbox.path(file) } });
    session(sandbox, start, event, call)
}

fn orchex_in(sandbox: &Sandbox, folder: &str, line: &str) -> Run {
    let mut command = sandbox.orchex_command(line);
    Run::of(command.current_dir(sandbox.path(folder))).ok()
}

/// Its script notes each run in `../count`, and one built-in rule is off.
fn counting_project() -> Sandbox {
    let sandbox = Sandbox::new();
    let hooks = json!({ "PreToolUse": ["count.sh"], "Notification": ["count.sh"] });
    let script = ("hooks/count.sh", "echo ran >> \"$HOME/../count\"\n");
    sandbox.package("team", json!({ "hooks": hooks }), &[script]);
    sandbox.orchex("source add ../catalog").ok();
    sandbox.orchex("install team guardrails").ok();
    let rules = json!({ "guardrails": { "rules": { "git-reset-hard": "off" } } });
    sandbox.set_intent("config", rules);
    sandbox.orchex("sync").ok();
    sandbox.write("api/file", "");
    sandbox.orchex("install guardrails --global").ok();
    sandbox
}

#[test]
fn each_start_runs_the_projects_hooks_once_at_its_levels() {
    let sandbox = counting_project();
    sandbox.commit();
    sandbox.git("worktree add -q ../elsewhere");
    for start in [".", "api", "../elsewhere/api"] {
        assert_eq!(shell(&sandbox, start, RESET), "", "in {start}");
        session(&sandbox, start, "Notification", json!({}));
        assert_eq!(sandbox.read("../count"), "ran\nran\n", "in {start}");
        let said = shell(&sandbox, start, "git clean -fd");
        assert_eq!(said.matches("guard git-clean").count(), 1, "{said}");
        sandbox.remove("../count");
    }
    assert!(sandbox.json(USER_SETTINGS)["hooks"]["WorktreeCreate"].is_null());
}

#[test]
fn a_clone_runs_no_code_and_loosens_nothing_until_it_is_synced() {
    let sandbox = counting_project();
    sandbox.write(
        ".claude/guards.yaml",
        "guards:\n  - id: ours\n    deny: { command: deploy }\n  \
         - id: check\n    after_edit: { run: 'echo ran >> ../count' }\n",
    );
    sandbox.commit();
    sandbox.git("clone -q . ../clone");

    let first = shell(&sandbox, "../clone/api", RESET);
    assert!(first.contains("guard git-reset-hard") && first.contains("held back"));
    let second = shell(&sandbox, "../clone/api", "deploy");
    assert!(second.contains("guard ours") && !second.contains("held back"));
    write(&sandbox, "../clone/api", "PostToolUse", "../clone/api/file");
    assert!(!sandbox.exists("../count") && !sandbox.exists("../clone/.claude/state"));

    // Neither a claim to be a worktree nor the place of a synced project lends trust.
    sandbox.git("worktree add -q ../elsewhere");
    sandbox.git("clone -q . ../forged");
    sandbox.remove("../forged/.git");
    sandbox.write("../forged/.git", sandbox.read("../elsewhere/.git"));
    assert!(shell(&sandbox, "../forged/api", RESET).contains("deny"));

    orchex_in(&sandbox, "../clone", "sync");
    assert_eq!(shell(&sandbox, "../clone/api", RESET), "");
    assert_eq!(sandbox.read("../count"), "ran\n");

    sandbox
        .sh("mv ../clone ../old && git clone -q . ../clone")
        .ok();
    assert!(shell(&sandbox, "../clone/api", RESET).contains("deny"));
}

#[test]
fn a_sync_brings_a_lost_record_back_and_leaving_removes_it() {
    let sandbox = counting_project();
    let state = if cfg!(target_os = "macos") {
        "../home/Library/Application Support/orchex"
    } else {
        "../home/.local/state/orchex"
    };
    sandbox.orchex("sync").ok();
    sandbox.remove(state);
    sandbox.orchex("sync").ok();
    assert_eq!(shell(&sandbox, "api", RESET), "");
    sandbox.orchex("uninstall --all").ok();
    // Snapshots are the user's work, and stay until they expire.
    let left = sandbox
        .path(state)
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    assert_eq!(left.filter(|it| it.file_name() != "snapshots").count(), 0);
}

#[test]
fn the_user_tier_starts_no_formatter_of_a_clone() {
    let sandbox = Sandbox::new();
    sandbox.orchex("install quality-gates --global").ok();
    sandbox.program("node_modules/.bin/prettier", "touch formatted");
    sandbox.write(".prettierrc", "{}");
    sandbox.write("a.js", "");
    assert!(write(&sandbox, ".", "PostToolUse", "a.js").contains("held back"));
    assert!(!sandbox.exists("formatted"));

    sandbox.orchex("install issue-workflow").ok();
    write(&sandbox, ".", "PostToolUse", "a.js");
    assert!(sandbox.exists("formatted"));
}

#[test]
fn the_guards_of_nested_projects_hold_from_either_start() {
    let sandbox = Sandbox::new();
    sandbox.write("web/src/file", "");
    sandbox.orchex("guard add outer --command deploy").ok();
    sandbox
        .orchex("guard add frozen --path 'web/frozen/**'")
        .ok();
    sandbox
        .orchex("guard add inner --path 'gen/**' --project web")
        .ok();

    let mut starts = vec![".", "web"];
    for has_user_tier in [false, true] {
        if has_user_tier {
            sandbox.orchex("install guardrails --global").ok();
            starts.push("web/src");
        }
        let generated = sandbox.path("web/gen/a").display().to_string();
        for start in &starts {
            for (guard, said) in [
                ("outer", shell(&sandbox, start, "deploy")),
                (
                    "frozen",
                    write(&sandbox, start, "PreToolUse", "web/frozen/a"),
                ),
                ("inner", write(&sandbox, start, "PreToolUse", "web/gen/a")),
                (
                    "inner",
                    shell(&sandbox, start, &format!("echo > {generated}")),
                ),
                ("git-reset-hard", shell(&sandbox, start, RESET)),
            ] {
                let count = said.matches(&format!("guard {guard}]")).count();
                assert_eq!(count, 1, "{guard} from {start}: {said}");
            }
            assert_eq!(write(&sandbox, start, "PreToolUse", "web/src/a"), "");
        }
    }
}

#[test]
fn an_inner_project_checks_the_end_of_a_turn_that_changed_it() {
    let sandbox = Sandbox::new();
    sandbox.orchex("install guardrails").ok();
    sandbox.write(
        "web/.claude/guards.yaml",
        "guards:\n  - id: tests\n    before_stop: { run: 'exit 1' }\n",
    );
    sandbox.orchex("install guardrails --project web").ok();
    assert_eq!(session(&sandbox, ".", "Stop", json!({})), "");
    write(&sandbox, ".", "PostToolUse", "web/a.txt");
    assert!(session(&sandbox, ".", "Stop", json!({})).contains("guard tests]"));
}

#[test]
fn a_worktree_finds_and_records_sources_from_the_main_checkout() {
    for source in ["../catalog", "../catalog --ref v1"] {
        let sandbox = Sandbox::with_remote();
        sandbox.orchex("install guardrails").ok();
        sandbox.commit();
        for worktree in [".claude/worktrees/w", "../far/away/x"] {
            sandbox.git(&format!(
                "worktree add -q {}",
                sandbox.path(worktree).display()
            ));
            let given = source.replace("../catalog", &sandbox.path("../catalog").to_string_lossy());
            orchex_in(&sandbox, worktree, &format!("source add {given}"));
            sandbox.assert_has(
                &format!("{worktree}/.claude/orchestra.json"),
                "\"../catalog\"",
            );
            orchex_in(&sandbox, worktree, "install team --yes");
            orchex_in(&sandbox, worktree, "check");
            let said = session(&sandbox, worktree, "UserPromptSubmit", json!({}));
            assert_eq!(said.matches("ahoy").count(), 1, "{said}");
        }
    }
}

#[test]
fn the_first_start_of_a_clone_runs_a_git_sources_hook() {
    let sandbox = Sandbox::new();
    let manifest = json!({ "hooks": { "SessionStart": ["hello.sh"] } });
    sandbox.package("team", manifest, &[("hooks/hello.sh", "echo ahoy\n")]);
    sandbox.publish("catalog", "v1");
    sandbox
        .orchex(&format!("source add {}", sandbox.url("catalog")))
        .ok();
    sandbox.orchex("install team --yes").ok();

    sandbox.as_fresh_clone();
    sandbox
        .hook("SessionStart", json!({}))
        .says("ahoy")
        .omits("off");
    sandbox.as_fresh_clone();
    sandbox.take_remote_offline();
    sandbox
        .hook("SessionStart", json!({}))
        .says("the hooks of team are off");
}

#[test]
fn setup_and_doctor_name_the_cure_until_it_is_in_place() {
    let sandbox = Sandbox::new();
    assert!(sandbox.orchex("setup essential").ok().stderr.contains(CURE));
    sandbox.orchex("doctor").says(CURE);
    sandbox.orchex("install guardrails --global").ok();
    sandbox.orchex("setup essential").ok().omits(CURE);
    sandbox.orchex("doctor").omits("subfolder-start");
}

fn live_hooks(sandbox: &Sandbox) -> Vec<String> {
    let status = sandbox.orchex("status --json").ok().json();
    let hooks = status["hooks"].as_array().unwrap().iter();
    let live = hooks.filter(|hook| hook["live"] == true);
    live.map(|hook| hook["name"].as_str().unwrap().into())
        .collect()
}

#[test]
fn status_calls_live_only_what_would_act() {
    let sandbox = Sandbox::new();
    sandbox.orchex("install guardrails quality-gates").ok();
    let is_live = |name: &str| live_hooks(&sandbox).iter().any(|live| live == name);
    assert!(is_live("lint-on-save") && !is_live("git-context") && !is_live("link-check"));

    let config = ".claude/config";
    sandbox.write(
        &format!("{config}/guardrails/guardrails.local.yaml"),
        "git_context: true",
    );
    sandbox.write(
        &format!("{config}/quality-gates/quality-gates.local.yaml"),
        "lint_on_save: false",
    );
    assert!(is_live("git-context") && !is_live("lint-on-save"));

    for file in [USER_SETTINGS, ".claude/settings.local.json"] {
        sandbox.write(file, r#"{ "disableAllHooks": true }"#);
        assert!(live_hooks(&sandbox).is_empty());
        sandbox.remove(file);
    }

    sandbox.write(".claude/guards.yaml", "guards: [");
    assert!(!is_live("project-guards") && is_live("builtin-rules"));

    let mut settings = sandbox.json(SETTINGS);
    settings["hooks"]["PreToolUse"] = json!([]);
    settings["hooks"]["PreSkillShellCommand"] = json!([]);
    sandbox.write(SETTINGS, settings.to_string());
    assert!(!is_live("builtin-rules") && is_live("git-context"));
}

#[test]
fn a_condition_holds_in_a_subfolder_too() {
    let sandbox = Sandbox::new();
    let hooks = ["Bash(git push:*)", "Edit(*.sql)"]
        .map(|rule| json!({ "command": "echo No. >&2; exit 2", "if": rule }));
    sandbox.package("team", json!({ "hooks": { "PreToolUse": hooks } }), &[]);
    sandbox.orchex("setup all --source ../catalog").ok();
    sandbox.orchex("install guardrails --global").ok();
    sandbox.write("api/file", "");

    assert!(shell(&sandbox, "api", "ls && git push").contains("No."));
    assert_eq!(shell(&sandbox, "api", "git status"), "");
    assert!(write(&sandbox, "api", "PreToolUse", "api/a.sql").contains("No."));
    assert_eq!(write(&sandbox, "api", "PreToolUse", "api/a.rs"), "");
}

#[test]
fn an_inner_project_that_would_start_unguarded_says_so() {
    let sandbox = Sandbox::new();
    sandbox.orchex("install guardrails").ok();
    sandbox.write("web/file", "");
    let warning = "without the guards of";
    sandbox.orchex("install core --project web").says(warning);
    let cured = sandbox.orchex("install guardrails --project web");
    cured.ok().omits(warning);
}

#[test]
fn an_inner_project_is_not_warned_where_the_user_tier_guards_it() {
    let sandbox = Sandbox::new();
    sandbox.orchex("install guardrails").ok();
    sandbox.orchex("install guardrails --global").ok();
    sandbox.write("web/file", "");
    let inner = sandbox.orchex("install core --project web");
    inner.ok().omits("without the guards of");
}
