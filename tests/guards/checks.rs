//! `after_edit` and `before_stop`.

use serde_json::json;

use crate::client::with_guards;
use crate::support::{Run, Sandbox};

const GREEN: &str =
    "guards: [{ id: green, before_stop: { run: 'echo run >> ../runs; grep -q good a.txt' } }]";

fn stop(project: &Sandbox, again: bool) -> Run {
    project.hook("Stop", json!({ "stop_hook_active": again }))
}

#[test]
fn a_failure_after_an_edit_goes_back_until_it_is_fixed() {
    let project = with_guards(
        r#"guards: [{ id: tidy, after_edit: { path: "*.py", run: '! grep TODO "$ORCHEX_FILE"' } }]"#,
    );
    project
        .edit("src/cart.py", "TODO: totals")
        .is("block")
        .says("tidy")
        .says("TODO: totals");
    project.edit("notes.md", "TODO").is("pass");
    project.edit("src/cart.py", "done").is("pass");
    project
        .edit("$(touch ran); `touch ran`.py", "TODO")
        .is("block");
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
        project.edit("a.txt", "").is("notice").says(cause);
    }
}

#[test]
fn a_stop_is_checked_only_after_a_change_and_blocked_only_once() {
    let project = with_guards(GREEN);
    project.bash("ls").is("pass");
    stop(&project, false).is("pass");
    project.edit("a.txt", "bad");
    project
        .hook("Stop", json!({ "session_id": "another" }))
        .is("pass");
    project
        .hook(
            "Stop",
            json!({ "background_tasks": [{ "type": "subagent", "status": "running" }] }),
        )
        .is("pass");
    assert!(!project.exists("../runs"));

    stop(&project, false).is("block").says("green");
    stop(&project, true).is("notice").says("still fails");
    stop(&project, false).is("pass");
    project.edit("a.txt", "good");
    stop(&project, false).is("pass");
    assert_eq!(project.read("../runs").lines().count(), 3);
}

#[test]
fn a_change_by_a_shell_command_counts_even_if_committed() {
    let project = with_guards(GREEN);
    project.commit();
    project.bash("./generate").is("pass");
    project.write("a.txt", "bad");
    project.commit();
    stop(&project, false).is("block");
}
