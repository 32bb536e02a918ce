//! orchex changes only what it wrote and the user left alone.

use serde_json::json;

use crate::support::assert_same;
use crate::support::team::*;

#[test]
fn a_file_that_was_there_first_is_kept_and_reported_through_uninstall() {
    for uninstall in ["uninstall team base", "uninstall --all"] {
        let project = offered();
        let mine = [SHIP, TRIAGE, RULE, AGENT];
        for path in &mine {
            project.write(path, "mine\n");
        }
        project
            .orchex(SETUP)
            .exits(1)
            .says(SHIP)
            .says(TRIAGE)
            .says(RULE)
            .says(AGENT)
            .says("exclude")
            .says("--force");
        assert_eq!(project.state_of(RULE), "conflict");
        assert!(project.exists(LIMITS));
        project.orchex(uninstall).ok();
        for path in &mine {
            assert_eq!(project.read(path), "mine\n");
        }
    }
}

#[test]
fn a_file_that_already_equalled_the_package_stays_after_uninstall() {
    let project = offered();
    project.write(TRIAGE, project.read(TRIAGE_SOURCE));
    let before = project.snapshot();
    project.orchex(SETUP).ok();
    project.assert_settled();
    project.orchex("uninstall --all").ok();
    assert_same(&before, &project.snapshot());
}

#[test]
fn a_hand_edit_is_kept_while_the_rest_updates() {
    let project = installed();
    project.append(SHIP, "Mine.\n");
    let edited = project.read(SHIP);
    assert_eq!(project.state_of(SHIP), "edited");
    project.write(POLICY, "Use spaces.\n");
    assert_eq!(project.state_of(SHIP), "conflict");
    project
        .orchex("sync")
        .exits(1)
        .says(SHIP)
        .says("facet extract")
        .says("exclude")
        .says("--force");
    project.unchanged_by("sync").exits(1).says(SHIP);
    assert_eq!(project.read(SHIP), edited);
    project.assert_has(RULE, "Use spaces.");
    project.assert_has(AGENT, "Use spaces.");

    project.replace(SHIP, "Mine.\n", "");
    project.orchex("sync").ok();
    project.assert_has(SHIP, "Use spaces.");
}

#[test]
fn force_makes_a_backup_that_outlives_uninstall() {
    let project = installed();
    let built = project.read(RULE);
    project.write(RULE, "mine\n");
    let report = project.orchex("sync --force --json").ok().json();
    assert_eq!(project.read(RULE), built);
    project.write(RULE, "mine again\n");
    project.orchex("sync --force").ok().says("backups");
    project.orchex("uninstall --all").ok();
    assert_eq!(
        project.read(&format!("{}/{RULE}", report["backups"].as_str().unwrap())),
        "mine\n"
    );
}

#[test]
fn additions_to_a_skill_survive_its_rebuild_and_removal() {
    let project = installed();
    let mine = [
        ".claude/skills/ship/notes.local.md",
        ".claude/skills/ship/references/mine.md",
    ];
    for path in &mine {
        project.write(path, "mine\n");
    }
    project.write(POLICY, "Use spaces.\n");
    for line in [
        "sync",
        "check",
        "uninstall team --force",
        "uninstall --all --force",
    ] {
        project.orchex(line).ok();
        for path in &mine {
            assert_eq!(project.read(path), "mine\n");
        }
    }
    assert!(!project.exists(SHIP) && !project.exists(".claude/skills/ship/scripts"));
}

#[test]
fn a_deleted_or_emptied_output_is_restored() {
    let project = installed();
    let before = project.snapshot();
    for path in &[".claude/skills/ship", SETTINGS, ".gitignore"] {
        project.remove(path);
    }
    project.write(RULE, "");
    assert_eq!(
        [project.state_of(SHIP), project.state_of(RULE)],
        ["missing", "missing"]
    );
    project.orchex("sync").ok();
    assert_same(&before, &project.snapshot());
}

#[test]
fn an_edited_file_that_is_no_longer_wanted_stays() {
    let project = installed();
    project.write(TRIAGE, "mine\n");
    project.orchex("uninstall team").exits(1).says(TRIAGE);
    project.orchex("check").exits(1).says(TRIAGE);
    project.orchex("uninstall --all").says(TRIAGE);
    assert_eq!(project.read(TRIAGE), "mine\n");
}

#[test]
fn exclude_settles_a_conflict_and_removes_what_is_untouched() {
    for pattern in [
        TRIAGE,
        "skills/triage",
        ".claude/skills/tri*/**",
        "team:skills/triage/",
    ] {
        let project = installed();
        project.write(TRIAGE, "mine\n");
        project.set_intent("exclude", json!([pattern, "rules/*.md"]));
        project.orchex("sync --force").ok();
        project.assert_settled();
        assert_eq!(project.read(TRIAGE), "mine\n");
        assert!(!project.exists(RULE) && project.exists(SHIP));
    }
}

#[test]
fn no_package_or_flag_writes_a_local_file() {
    let project = offered();
    let files = [
        ("rules/a.local.md", "theirs"),
        ("config/a.local.yaml", "a: 1"),
        ("skills/s/b.local.md", "theirs"),
    ];
    let manifest = json!({
        "rules": "rules/a.local.md",
        "config": "config/a.local.yaml",
        "skills": "skills/s",
    });
    project.package("nosy", manifest, &files);
    project.facet(
        "compositions/c.yaml",
        "name: c.local\ntype: rule\npolicies: style\n",
    );
    for path in &[
        ".claude/rules/a.local.md",
        ".claude/settings.local.json",
        ".claude/state/x.local.json",
    ] {
        project.write(path, "{}");
    }
    let locals = || {
        project
            .snapshot_of(".")
            .into_iter()
            .filter(|(path, _)| path.contains(".local."))
            .collect()
    };
    let before = locals();
    for line in [
        "setup all --source ../catalog --force",
        "sync --force",
        "uninstall --all --force",
    ] {
        project.orchex(line).ok();
        assert_same(&before, &locals());
    }
}

#[test]
fn a_folder_in_the_way_is_kept_and_the_rest_is_written() {
    let project = offered();
    project.write(&format!("{RULE}/mine.txt"), "mine\n");
    project
        .orchex(&format!("{SETUP} --force"))
        .exits(1)
        .says(RULE);
    assert!(project.exists(SHIP) && project.exists(&format!("{RULE}/mine.txt")));
}

#[test]
fn a_file_where_a_folder_is_needed_is_a_conflict_and_the_rest_is_written() {
    let project = offered();
    project.write(".claude/skills/ship", "mine\n");
    project.orchex(SETUP).exits(1).says(".claude/skills/ship");
    assert!(project.exists(TRIAGE));
    assert_eq!(project.read(".claude/skills/ship"), "mine\n");
}

#[test]
fn a_source_file_may_become_a_folder_and_a_file_again() {
    let project = installed();
    let source = "../catalog/packages/team/skills/triage/labels.md";
    for (inner, mine) in [
        ("/one.md", false),
        ("", false),
        ("/one.md", false),
        ("", true),
    ] {
        project.remove(source);
        project.write(&format!("{source}{inner}"), "new\n");
        if mine {
            project.write(".claude/skills/triage/labels.md/mine.md", "mine\n");
            project.orchex("sync").exits(1).says("labels.md");
            project.assert_has(".claude/skills/triage/labels.md/mine.md", "mine");
        } else {
            project.orchex("sync").ok();
            project.assert_has(&format!(".claude/skills/triage/labels.md{inner}"), "new");
        }
    }
}

#[test]
fn a_lost_lock_is_rebuilt_from_the_files() {
    let project = installed();
    let files = project.json(LOCK)["files"][SHIP].clone();
    project.remove(LOCK);
    project.orchex("check").exits(1).says(LOCK);
    project.orchex("sync").ok();
    assert_eq!(project.json(LOCK)["files"][SHIP], files);
}

#[test]
fn the_starter_is_short_written_once_and_imports_agents_md() {
    assert!(!installed().read("CLAUDE.md").contains("@AGENTS.md"));
    let project = offered();
    project.write("AGENTS.md", "Run make.\n");
    let project = project.set_up();
    let starter = project.read("CLAUDE.md");
    assert!(
        starter.lines().count() <= 30 && starter.lines().any(|line| line == "@AGENTS.md"),
        "{starter}"
    );
    project.remove("CLAUDE.md");
    project.assert_settled();
    project.write("CLAUDE.md", "mine\n");
    project.unchanged_by("sync --force").ok();
    project.orchex("uninstall --all --force").ok();
    assert_eq!(project.read("CLAUDE.md"), "mine\n");
}

#[test]
fn a_project_with_its_own_instructions_gets_no_starter() {
    for path in ["CLAUDE.md", ".claude/CLAUDE.md"] {
        let project = offered();
        project.write(path, "mine\n");
        let project = project.set_up();
        assert_eq!(project.read(path), "mine\n");
        assert_eq!(project.exists("CLAUDE.md"), path == "CLAUDE.md");
    }
}

#[test]
fn uninstall_leaves_a_state_folder_that_was_never_ours() {
    for set_up in [false, true] {
        let project = offered();
        project.write(".claude/state/my-notes.md", "mine\n");
        project.write(".claude/logs/mine.log", "mine\n");
        let before = project.snapshot_of(".");
        let project = if set_up { project.set_up() } else { project };
        project.orchex("uninstall --all");
        assert_same(&before, &project.snapshot_of("."));
    }
}
