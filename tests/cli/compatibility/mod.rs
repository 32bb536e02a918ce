//! What released versions wrote, which every later version must open. This file is about 0.3.0.
//! Never regenerate a folder of `tests/fixtures`.

mod damage;
mod format_2;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::support::{INTENT, LOCK, Run, SETTINGS, Sandbox, assert_same};
use serde_json::{Value, json};

/// Names are stored with `dot-` and `.stored`, so that neither git nor an agent acts on them in
/// this repository.
fn restore(sandbox: &Sandbox, fixture: &str, to: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures")
        .join(fixture);
    for file in walkdir::WalkDir::new(&folder)
        .into_iter()
        .map(Result::unwrap)
        .filter(|it| it.file_type().is_file())
    {
        let name = file
            .path()
            .strip_prefix(&folder)
            .unwrap()
            .to_str()
            .unwrap()
            .replace("dot-", ".");
        sandbox.write(
            &format!("{to}/{}", name.trim_end_matches(".stored")),
            fs::read(file.path()).unwrap(),
        );
    }
}

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    restore(&sandbox, "format-1/catalog", "../catalog");
    restore(&sandbox, "format-1/project", ".");
    sandbox
}

fn payload(event: &str, command: &str) -> Value {
    json!({
        "session_id": "s",
        "hook_event_name": event,
        "tool_name": "Bash",
        "tool_input": { "command": command },
    })
}

#[cfg(unix)]
#[test]
fn the_project_is_up_to_date() {
    let project = project();
    let before = project.snapshot();
    project.orchex("check").ok().omits("warning");
    project.orchex("sync").ok();
    assert_same(&project.snapshot(), &before);
    project.orchex("config get team retries").ok().says("5");

    project.orchex("sync --force").ok();
    assert!(!project.read(".claude/settings.json").contains("||"));
    project.assert_settled();
}

#[cfg(unix)]
#[test]
fn the_recorded_hook_commands_still_guard() {
    let project = project();
    let hooks = &project.json(".claude/settings.json")["hooks"];
    let call = |event: &str, command: &str| -> Run {
        project.write("../payload", payload(event, command).to_string());
        project
            .sh(&format!(
                "exec < ../payload; {}",
                hooks[event][0]["hooks"][0]["command"].as_str().unwrap()
            ))
            .ok()
    };
    assert_eq!(call("SessionStart", "").stdout, "");
    assert_eq!(call("PreToolUse", "make").stdout, "");
    let refusal = call("PreToolUse", "make && deploy prod").says("Only CI deploys.");
    assert_eq!(
        refusal.json()["hookSpecificOutput"]["permissionDecision"],
        "deny"
    );
    project.orchex("guard test").ok().says("2 of 2");
}

/// The fixture has a `guardrails` of its own, which here becomes the built-in one of 0.3.0.
#[test]
fn one_sync_upgrades_a_project_with_a_built_in_package() {
    let project = project();
    project.remove("../catalog/packages/guardrails");
    let mut intent = project.json(INTENT);
    intent["sources"]["catalog"] = json!({ "dir": "../catalog" });
    project.write(INTENT, format!("{intent:#}\n"));
    let mut lock = project.json(LOCK);
    lock["packages"]["guardrails"] = "builtin".into();
    lock["builtin"] = json!({ "version": "0.3.0", "digest": "another" });
    project.write(LOCK, format!("{lock:#}\n"));

    project.orchex("check").exits(1).says("orchex sync");
    project.orchex("sync").ok().omits("warning");
    project.assert_settled();
    assert_eq!(project.json(INTENT), intent);
    assert_eq!(
        project.json(LOCK)["builtin"]["version"],
        env!("CARGO_PKG_VERSION")
    );
    assert!(!project.read(SETTINGS).contains("||"));
    assert_eq!(project.json(SETTINGS)["model"], "opus");
    project.bash("deploy prod").decides("deny");
}

#[test]
fn uninstalling_gives_the_original_back() {
    let (project, original) = (project(), Sandbox::new());
    restore(&original, "format-1/original", ".");
    project.orchex("uninstall --all").ok();
    assert_same(&project.snapshot(), &original.snapshot());
}

#[test]
fn reports_count_every_line_of_the_log() {
    let project = project();
    restore(&project, "format-1/logs", ".claude/logs");
    let [kpi, usage, log] = ["kpi", "usage", "log"]
        .map(|it| project.orchex(&format!("report {it} --json")).ok().json());
    let lines = project
        .snapshot_of(".claude/logs")
        .into_values()
        .collect::<String>()
        .lines()
        .count();
    assert_eq!(
        [&kpi["events"], &usage["events"], &log["matching"]],
        [lines; 3]
    );
    assert_eq!(
        [
            &kpi["skipped_lines"],
            &usage["skipped_lines"],
            &log["skipped_lines"]
        ],
        [0; 3]
    );
    let types: BTreeSet<_> = log["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| event["type"].as_str())
        .collect();
    assert_eq!(types.len(), 15);
    assert_eq!(
        [
            &kpi["routes"]["matched"],
            &kpi["cli"]["succeeded"],
            &kpi["gates"]["passed"]
        ],
        [1; 3]
    );
    assert_eq!(
        [
            &kpi["blocks_by_guard"]["protect-env"],
            &kpi["subagents"]["debugger"]
        ],
        [1; 2]
    );
}

#[test]
fn a_composition_passes_on_merged_keys_and_the_spelling_of_a_version() {
    let project = project();
    let recipe = "description: Ships.\ninstruction: ship\n\
         frontmatter:\n  version: 1.10\n  <<: { model: opus }\n";
    project.facet("compositions/ship.yaml", recipe);
    project.orchex("sync").ok();
    assert!(
        project
            .read(".claude/skills/ship/SKILL.md")
            .contains("\nversion: '1.10'\nmodel: opus\n")
    );
}
