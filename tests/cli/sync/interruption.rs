//! Runs that race, die or run out of disk. Recovery is a rerun.

use std::process::Stdio;

use crate::support::team::*;
use crate::support::{Run, Sandbox, assert_same};

/// Whether the run was stopped; `false` once `step` is past its last one.
fn crashes(project: &Sandbox, line: &str, step: usize) -> bool {
    let run = Run::of(
        project
            .orchex_command(line)
            .env("ORCHEX_CRASH_AT_STEP", step.to_string()),
    );
    assert!(matches!(run.code, Some(0 | 137)), "{run:#?}");
    run.code != Some(0)
}

#[test]
fn eight_runs_at_once_give_the_tree_of_one() {
    let (project, alone) = (offered(), installed());
    for line in [SETUP, "sync"] {
        let start = |_| {
            project
                .orchex_command(line)
                .stderr(Stdio::null())
                .spawn()
                .unwrap()
        };
        for mut child in (0..8).map(start).collect::<Vec<_>>() {
            assert!(child.wait().unwrap().success());
        }
        alone.orchex("sync").ok();
        assert_same(&alone.snapshot(), &project.snapshot());
        for each in &[&project, &alone] {
            each.write(POLICY, "Use spaces.\n");
        }
    }
}

#[test]
#[cfg_attr(
    not(debug_assertions),
    ignore = "only a debug build can be told where to stop"
)]
fn setup_stopped_at_any_step_can_be_finished_or_undone() {
    let mine = || {
        let project = offered();
        project.write(
            SETTINGS,
            r#"{"hooks": { }, "permissions": {"deny": ["Read(/.env)"]}}"#,
        );
        project.write(".gitignore", "target");
        project
    };
    let clean = mine();
    let before = clean.snapshot_of(".");
    clean.write(POLICY, "Changed again.\n");
    let clean = clean.set_up().snapshot();
    for step in 0.. {
        let (finished, undone) = (mine(), mine());
        if !(crashes(&finished, SETUP, step) && crashes(&undone, SETUP, step)) {
            assert!(step > 10);
            break;
        }
        finished.write(POLICY, "Changed again.\n");
        assert_same(&clean, &finished.set_up().snapshot());
        undone.orchex("uninstall --all").ok();
        assert_same(&before, &undone.snapshot_of("."));
    }
}

#[test]
#[cfg_attr(
    not(debug_assertions),
    ignore = "only a debug build can be told where to stop"
)]
fn a_stopped_sync_is_finished_even_if_its_source_changes_again() {
    let start = || {
        let project = installed();
        project.write(POLICY, "Use spaces.\n");
        project.replace(MANIFEST, "make", "just");
        project.remove("../catalog/packages/team/skills/triage/labels.md");
        project
    };
    let finish = |project: Sandbox| {
        project.write(POLICY, "Changed again.\n");
        project.orchex("sync").ok();
        project.snapshot()
    };
    let clean = finish(start());
    for step in 0.. {
        let project = start();
        if !crashes(&project, "sync", step) {
            assert!(step > 3);
            break;
        }
        assert_same(&clean, &finish(project));
    }
}

#[test]
fn a_killed_run_leaves_no_cut_file_and_no_false_conflict() {
    let policy = |round: usize| format!("Round {round}.\n").repeat(300);
    let many = || {
        let project = offered();
        for index in 0..60 {
            project.facet(
                &format!("compositions/r{index:02}.yaml"),
                "type: rule\npolicies: style\n",
            );
        }
        project.set_up()
    };
    let project = many();
    for (round, watched) in ["00", "15", "30", "59"].into_iter().enumerate() {
        project.write(POLICY, policy(round));
        let mut child = project
            .orchex_command("sync")
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let watched = format!(".claude/rules/r{watched}.md");
        while project.read(&watched) != policy(round) && child.try_wait().unwrap().is_none() {}
        child.kill().and_then(|()| child.wait()).unwrap();
        for (path, text) in project
            .snapshot_of(".claude/rules")
            .iter()
            .filter(|(path, _)| path.starts_with('r'))
        {
            assert!(
                text == "Use tabs.\n" || (0..=round).any(|round| *text == policy(round)),
                "{path} is cut"
            );
        }
    }
    let clean = many();
    for each in [&project, &clean] {
        each.write(POLICY, "Changed again.\n");
        each.orchex("sync").ok();
    }
    assert_same(&clean.snapshot(), &project.snapshot());
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_a_clear_error_with_every_file_whole() {
    for (blocks, failing) in [(0, "ledger"), (40, SHIP)] {
        let (project, clean) = (installed(), installed());
        for each in [&project, &clean] {
            each.write(POLICY, "Use spaces.\n");
            each.write(INSTRUCTION, "A long line.\n".repeat(10_000));
        }
        clean.orchex("sync").ok();
        let (old, new) = (project.snapshot(), clean.snapshot());
        project
            .sh(&format!("trap '' XFSZ; ulimit -f {blocks}; orchex sync"))
            .exits(2)
            .says("cannot write")
            .says(failing);
        for (path, text) in project.snapshot() {
            assert!(
                [old.get(&path), new.get(&path)].contains(&Some(&text)),
                "{path} is not whole"
            );
        }
        project.orchex("sync").ok();
        assert_same(&new, &project.snapshot());
    }
}
