//! A hook and its script come and go together.

use serde_json::json;

use crate::support::team::{SETTINGS, SETUP};
use crate::support::{Run, Sandbox};

const SCRIPT: &str = ".claude/hooks/guard.py";
const HELPER: &str = ".claude/hooks/lib/words.py";
const COMMAND: &str = "python3 \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/guard.py";
const LOCAL: &str = ".claude/settings.local.json";

fn offer(project: &Sandbox, command: &str) {
    let group = json!({ "matcher": "Bash", "hooks": [{ "type": "command", "command": command }] });
    let manifest = json!({
        "assets": ["hooks/guard.py", "hooks/lib/words.py"],
        "settings_hooks": { "PreToolUse": [group] },
    });
    let files = [
        ("hooks/guard.py", "pass\n"),
        ("hooks/lib/words.py", "pass\n"),
    ];
    project.package("m", manifest, &files);
}

fn with_hook(command: &str) -> Sandbox {
    let project = Sandbox::new();
    offer(&project, command);
    project.set_up()
}

fn groups(project: &Sandbox) -> usize {
    let settings = project.json(SETTINGS);
    settings["hooks"]["PreToolUse"]
        .as_array()
        .map_or(0, Vec::len)
}

#[test]
fn an_edited_entry_is_reported_and_never_doubled() {
    let more = r#"guard.py"}, {"type": "command", "command": "mine""#;
    for (command, old, new) in [
        (COMMAND, "guard.py\"", "guard.py\", \"timeout\": 30"),
        (COMMAND, "\"Bash\"", "\"Bash|Edit\""),
        (COMMAND, "python3", "uv run"),
        (COMMAND, "guard.py\"", more),
        ("npm run lint", "npm", "pnpm"),
    ] {
        let project = with_hook(command);
        let original = project.json(SETTINGS);
        project.replace(SETTINGS, old, new);
        assert_eq!(project.state_of(SETTINGS), "edited");
        project.unchanged_by("sync").exits(1);
        project.orchex("sync --force").ok();
        assert_eq!(project.json(SETTINGS), original);
    }
}

#[test]
fn another_hook_of_the_user_is_not_taken_for_an_edit() {
    let project = with_hook(COMMAND);
    project.replace(SETTINGS, "guard.py", "mine.py");
    project.orchex("sync").ok();
    assert_eq!(groups(&project), 2);
}

#[test]
fn an_update_does_not_double_an_edited_entry() {
    let project = with_hook(COMMAND);
    project.replace(SETTINGS, "\"Bash\"", "\"Edit\"");
    offer(&project, &format!("{COMMAND} --strict"));
    project.orchex("sync").exits(1);
    assert_eq!(groups(&project), 1);
    project.orchex("sync --force").ok();
    assert_eq!(groups(&project), 1);
    project.assert_has(SETTINGS, "--strict");
    project.assert_settled();
}

#[test]
fn an_edited_entry_keeps_its_script_until_both_are_forced_out() {
    let project = with_hook(COMMAND);
    project.replace(SETTINGS, "\"Bash\"", "\"Edit\"");
    project
        .orchex("uninstall m")
        .exits(1)
        .says("still names it");
    assert!(project.exists(SCRIPT) && project.exists(HELPER));
    project.orchex("sync --force").ok();
    assert!(groups(&project) == 0 && !project.exists(".claude/hooks"));
}

#[test]
fn a_script_stays_while_any_settings_name_it() {
    for (file, command) in [
        (LOCAL, COMMAND),
        (
            ".gemini/settings.json",
            "cd .claude/hooks && python3 guard.py",
        ),
    ] {
        let project = with_hook(COMMAND);
        let hooks = json!({ "hooks": { "Stop": [{ "hooks": [{ "command": command }] }] } });
        project.write(file, hooks.to_string());
        project.orchex("uninstall m --force").ok().says(file);
        project.assert_settled();
        assert!(project.exists(SCRIPT) && project.exists(HELPER));

        project.remove(file);
        project.orchex("sync").ok();
        assert!(!project.exists(".claude/hooks"));
    }
}

#[test]
fn no_interruption_leaves_a_hook_without_its_script() {
    for line in [SETUP, "uninstall m", "uninstall --all"] {
        for step in 0.. {
            let project = Sandbox::new();
            offer(&project, COMMAND);
            if line != SETUP {
                project.orchex(SETUP).ok();
            }
            let mut command = project.orchex_command(line);
            let run = Run::of(command.env("ORCHEX_CRASH_AT_STEP", step.to_string()));
            if project.exists(SETTINGS) && groups(&project) > 0 {
                assert!(
                    project.exists(SCRIPT) && project.exists(HELPER),
                    "{line}: {step}"
                );
            }
            if run.code != Some(137) {
                break;
            }
        }
    }
}
