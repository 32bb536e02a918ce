//! `sync --hook`: always exit 0, and either silence or one JSON object.

use serde_json::Value;

use crate::support::Sandbox;
use crate::support::team::*;

/// The message, and whether skills are to be reloaded.
#[track_caller]
fn start(project: &Sandbox, flags: &str) -> Option<(String, bool)> {
    let payload = r#"{"hook_event_name": "SessionStart", "session_id": "s", "source": "startup"}"#;
    let run = project
        .orchex_with_stdin(&format!("sync --hook {flags}"), payload)
        .ok();
    if run.stdout.is_empty() {
        return None;
    }
    let reply: Value = run.json();
    let message = reply["systemMessage"].as_str().unwrap();
    assert!(!message.contains('\n'), "{message}");
    Some((
        message.into(),
        reply["hookSpecificOutput"]["reloadSkills"] == true,
    ))
}

#[test]
fn it_stays_silent_with_nothing_to_say() {
    let project = installed();
    assert_eq!(start(&project, ""), None);
    project.remove(".claude/state");
    assert_eq!(start(&project, ""), None);
    let bare = Sandbox::new();
    assert_eq!(start(&bare, ""), None);
    assert!(bare.snapshot_of(".").is_empty());
}

#[test]
fn skills_are_reloaded_only_when_one_changed() {
    let project = installed();
    for (source, reloads) in [
        (INSTRUCTION, true),
        ("../catalog/packages/base/config/limits.yaml", false),
    ] {
        project.append(source, "more: 1\n");
        assert_eq!(start(&project, "").unwrap().1, reloads);
        assert_eq!(start(&project, ""), None);
        project.assert_settled();
    }
}

#[test]
fn conflicts_errors_and_bad_usage_are_told_without_failing() {
    let project = installed();
    project.append(RULE, "Mine.\n");
    for _ in 0..2 {
        assert!(start(&project, "").unwrap().0.contains(RULE));
    }
    assert!(
        start(&project, "--from-the-future")
            .unwrap()
            .0
            .contains("--from-the-future")
    );
    assert!(
        start(&project, "--project nowhere")
            .unwrap()
            .0
            .contains("nowhere")
    );
    project.write(RECIPE, "name: ship\npolicies: a: b\n");
    assert!(start(&project, "").unwrap().0.contains("ship.yaml:2"));
}

#[cfg(unix)]
#[test]
fn the_installed_command_syncs_or_says_that_the_binary_is_missing() {
    let project = installed();
    let settings = project.json(SETTINGS);
    let command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    project.write(POLICY, "Use spaces.\n");
    let reply = project.sh(&format!("PATH=/nowhere; {command}")).ok().json();
    assert!(reply["systemMessage"].as_str().unwrap().contains("install"));
    project
        .sh(&format!(
            "export CLAUDE_PROJECT_DIR=\"$PWD\"; cd ../home; {command}"
        ))
        .ok()
        .json();
    project.assert_has(RULE, "Use spaces.");
}
