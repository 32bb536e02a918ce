//! `after_edit` and `before_stop`.

use serde_json::json;

use super::project::with_guards;
use crate::support::{Run, Sandbox};

const GREEN: &str =
    "guards: [{ id: green, before_stop: { run: 'echo run >> ../runs; grep -q good a.txt' } }]";

fn stop(project: &Sandbox, again: bool) -> Run {
    project.hook("Stop", json!({ "stop_hook_active": again }))
}

#[test]
fn a_failure_after_an_edit_goes_back_until_it_is_fixed() {
    let project = with_guards(concat!(
        "guards: [{ id: tidy, ",
        r#"after_edit: { path: "*.py", run: '! grep TODO "$ORCHEX_FILE"' } }]"#
    ));
    project
        .save("src/cart.py", "TODO: totals")
        .decides("block")
        .says("tidy")
        .says("TODO: totals");
    project.save("notes.md", "TODO").stays_silent();
    project.save("src/cart.py", "done").stays_silent();
    project
        .save("$(touch ran); `touch ran`.py", "TODO")
        .decides("block");
    assert!(!project.exists("ran"));
}

#[test]
fn a_check_that_cannot_run_tells_the_user_and_blocks_nothing() {
    for (check, cause) in [
        ("run: ./missing.sh", "missing.sh"),
        ("run: 'sh gone.sh || exit 2'", "gone.sh"),
        ("run: 'tail -f /dev/null', timeout: 1", "timed out"),
    ] {
        let project = with_guards(&format!("guards: [{{ id: a, after_edit: {{ {check} }} }}]"));
        project.save("a.txt", "").decides("notice").says(cause);
    }
}

#[test]
fn a_stop_is_checked_only_after_a_change_and_blocked_only_once() {
    let project = with_guards(GREEN);
    project.bash("ls").stays_silent();
    stop(&project, false).stays_silent();
    project.save("a.txt", "bad");
    project
        .hook("Stop", json!({ "session_id": "another" }))
        .stays_silent();
    project
        .hook(
            "Stop",
            json!({ "background_tasks": [{ "type": "subagent", "status": "running" }] }),
        )
        .stays_silent();
    assert!(!project.exists("../runs"));

    stop(&project, false).decides("block").says("green");
    stop(&project, true).decides("notice").says("still fails");
    stop(&project, false).stays_silent();
    project.save("a.txt", "good");
    stop(&project, false).stays_silent();
    assert_eq!(project.read("../runs").lines().count(), 3);
}

#[test]
fn a_change_by_a_shell_command_counts_even_if_committed() {
    let project = with_guards(GREEN);
    project.commit();
    project.bash("./generate").stays_silent();
    project.write("a.txt", "bad");
    project.commit();
    stop(&project, false).decides("block");
}

#[test]
fn a_check_after_an_edit_reads_the_hooks_input() {
    let project = crate::support::Sandbox::new();
    project.orchex("install guardrails").ok();
    let guards = "guards:\n  - id: note\n    after_edit: { run: cat > ../input.json }\n";
    project.write(".claude/guards.yaml", guards);

    project.save("a.txt", "text").stays_silent();

    let file = &project.json("../input.json")["tool_input"]["file_path"];
    assert!(file.as_str().unwrap().ends_with("a.txt"));
}
