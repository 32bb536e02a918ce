//! Same inputs, same bytes: in any clone, on any branch.

use serde_json::json;

use crate::support::team::*;
use crate::support::{Sandbox, assert_same};

/// The catalog lies in the repository, and all is committed.
fn vendored() -> Sandbox {
    let project = offered();
    std::fs::rename(project.path("../catalog"), project.path("catalog")).unwrap();
    project.orchex("setup all --source catalog").ok();
    project.commit();
    project
}

#[test]
fn renaming_the_project_changes_no_byte() {
    let mut project = installed();
    let before = project.snapshot();
    for name in ["../two", "../it's \"three\" 設計", "../four"]
        .into_iter()
        .filter(|name| cfg!(unix) || name.is_ascii())
    {
        let moved = project.path(name);
        std::fs::rename(&project.root, &moved).unwrap();
        project.root = moved;
        project.orchex("sync").ok();
        project.orchex(SETUP).ok();
        assert_same(&before, &project.snapshot());
    }
    assert_eq!(
        project.read(SETTINGS).matches("orchex sync --hook").count(),
        1
    );
}

#[test]
fn the_order_of_installs_does_not_show_in_the_lock_or_the_intent() {
    let [one, other] = [["extra", "team"], ["team", "extra"]].map(|order| {
        let project = offered();
        project.package(
            "extra",
            json!({ "permissions": { "deny": ["Read(/.env)", "WebFetch"] } }),
            &[],
        );
        for name in &order {
            project
                .orchex(&format!("install {name} --source ../catalog"))
                .ok();
        }
        (project.read(LOCK), project.read(INTENT))
    });
    assert_eq!(one, other);
}

#[test]
fn a_clone_with_autocrlf_and_no_state_is_settled() {
    let mut project = vendored();
    project.git("clone -q -c core.autocrlf=true . ../clone");
    project.root = project.path("../clone");
    assert!(project.read(SHIP).contains("\r\n") && !project.exists(".claude/state"));
    project.assert_settled();
    assert_eq!(project.git("status --porcelain"), "");
    project.orchex("uninstall --all").ok();
    assert!(
        !project.exists(".claude") && !project.exists(".gitignore") && !project.exists("CLAUDE.md")
    );
}

#[test]
fn branches_that_change_neighbouring_outputs_merge() {
    let project = vendored();
    let sources = [
        "facets/instructions/ship.md",
        "facets/knowledge/rollback.md",
        "facets/scripts/tag.sh",
        "packages/team/skills/triage/SKILL.md",
        "packages/team/skills/triage/labels.md",
    ];
    for (index, source) in sources.iter().enumerate() {
        project.git(&format!("checkout -q -b b{index} main"));
        project.append(&format!("catalog/{source}"), "More.\n");
        project.orchex("sync").ok();
        project.commit();
    }
    for index in 0..sources.len() {
        project.git(&format!("merge -q --no-edit b{index}"));
        project.assert_settled();
    }
}

#[test]
fn a_file_removed_from_a_skill_that_stays_is_removed() {
    let project = installed();
    project.remove("../catalog/packages/team/skills/triage/labels.md");
    project.replace(RECIPE, "knowledge: [rollback]\n", "");
    assert_eq!(
        project.state_of(".claude/skills/triage/labels.md"),
        "orphaned"
    );
    project.orchex("check").exits(1);
    project.orchex("sync").ok();
    assert!(
        !project.exists(".claude/skills/triage/labels.md")
            && !project.exists(".claude/skills/ship/references")
    );
    assert!(project.exists(TRIAGE));
}

#[cfg(unix)]
#[test]
fn the_executable_bit_is_copied_checked_and_restored() {
    let project = installed();
    for (source, output) in [
        (
            "../catalog/facets/scripts/tag.sh",
            ".claude/skills/ship/scripts/tag.sh",
        ),
        (
            "../catalog/packages/team/skills/triage/labels.md",
            ".claude/skills/triage/labels.md",
        ),
    ] {
        project
            .sh(&format!(
                "chmod 755 {source} && orchex sync && test -x {output} && chmod 644 {output}"
            ))
            .ok();
        project.orchex("check").exits(1).says(output);
        project.orchex("diff").exits(1).says("executable");
        project.sh(&format!("orchex sync && test -x {output}")).ok();
    }
}

#[test]
fn the_built_in_catalog_gives_the_same_bytes_everywhere() {
    let [one, other] = ["one", "another 場所"].map(|name| {
        let project = Sandbox::named(name);
        project.orchex("setup all --project").ok().omits("ignored");
        project.assert_settled();
        let tree = project.snapshot();
        project.orchex("uninstall --all").ok();
        assert_eq!(project.snapshot_of(".").len(), 0);
        tree
    });
    assert_same(&one, &other);
}
