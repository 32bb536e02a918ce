//! One command over many projects.

use crate::support::remotes::{INTENT, RULE};
use crate::support::{Run, Sandbox};

/// Three clones of one project, at different depths of `../repos`.
fn with_clones() -> Sandbox {
    let project = Sandbox::with_team();
    for folder in ["a", "b", "group/c", "node_modules/skipped"] {
        project.git(&format!("clone -q . ../repos/{folder}"));
    }
    project
}

fn states(run: &Run) -> Vec<String> {
    run.json()["projects"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["state"].as_str().unwrap().into())
        .collect()
}

#[test]
fn drift_is_found_shown_and_synced() {
    let project = with_clones();
    project.remove(&format!("../repos/b/{RULE}"));
    assert_eq!(
        states(
            &project
                .orchex("fleet check ../repos ../repos/a --json")
                .exits(1)
        ),
        ["ok", "stale", "ok"]
    );
    project
        .orchex("fleet diff ../repos")
        .exits(1)
        .says("== ../repos/b")
        .says("+Be brief.");
    assert_eq!(
        states(&project.orchex("fleet sync ../repos --json").ok()),
        ["ok", "updated", "ok"]
    );
    project.orchex("fleet check ../repos").ok();
}

#[test]
fn a_broken_project_stops_no_other_and_shows_in_the_exit_code() {
    let project = with_clones();
    project.write(&format!("../repos/a/{INTENT}"), "{");
    project.write(&format!("../repos/b/{RULE}"), "Mine.\n");
    project.release("Be kind.", "v1");
    let run = project
        .orchex("fleet update ../repos ../missing --json")
        .exits(2);
    assert_eq!(states(&run), ["error", "conflict", "updated", "error"]);
    assert_eq!(project.read(&format!("../repos/b/{RULE}")), "Mine.\n");
    assert!(!project.exists("../missing"));
}

#[cfg(unix)]
#[test]
fn each_source_is_asked_once() {
    let project = with_clones();
    project.as_fresh_clone();
    project.release("Be kind.", "v1");
    for (job, call) in [
        ("check", " fetch "),
        ("status", " ls-remote "),
        ("update", " fetch "),
    ] {
        let (run, calls) = project.orchex_watching_git(&format!("fleet {job} ../repos"), "");
        assert_eq!(
            (run.code, calls.matches(call).count()),
            (Some(0), 1),
            "{run:#?}\n{calls}"
        );
    }
}

#[test]
fn changed_code_is_shown_once_whatever_the_answer() {
    let project = with_clones();
    project.write("../catalog/packages/team/hooks/words", "GREETING=hello\n");
    project.publish("catalog", "v1");
    for (flag, code, state) in [("", 2, "error"), ("--yes", 0, "updated")] {
        let run = project
            .orchex(&format!("fleet update ../repos --json {flag}"))
            .exits(code);
        assert_eq!(
            (run.stderr.matches("GREETING=hello").count(), states(&run)),
            (1, vec![state.to_owned(); 3])
        );
    }
}

#[test]
fn a_missing_source_and_an_unreachable_remote_are_said() {
    let project = with_clones();
    project
        .orchex("fleet update ../repos --source catalogg")
        .exits(2)
        .says("did you mean `catalog`");
    project
        .sh("mkdir ../repos/plain && orchex install core --project ../repos/plain")
        .ok();
    project
        .orchex("fleet update ../repos --source catalog")
        .ok()
        .says("has no source `catalog`");
    project.take_remote_offline();
    project
        .orchex("fleet status ../repos")
        .ok()
        .says("unreachable");
}
