//! The user's symlinks are written through and stay. A catalog's may not lead out of it.

use crate::support::assert_same;
use crate::support::team::*;

#[test]
fn dotfile_links_are_written_through_and_stay() {
    let project = offered();
    project.write("../dotfiles/settings.json", "{\"model\": \"opus\"}\n");
    project.write("AGENTS.md", "Run make.\n");
    let script = "mkdir .claude ../dotfiles/skills && ln -s AGENTS.md CLAUDE.md && cd .claude \
                  && ln -s ../../dotfiles/settings.json ../../dotfiles/skills .";
    project.sh(script).ok();
    let before = [project.snapshot_of("."), project.snapshot_of("../dotfiles")];
    let project = project.set_up();
    project.write(POLICY, "Use spaces.\n");
    project.orchex("sync").ok();
    project.assert_settled();
    project.assert_has("../dotfiles/skills/ship/SKILL.md", "Use spaces.");
    assert_eq!(
        project
            .read("../dotfiles/settings.json")
            .matches("orchex sync --hook")
            .count(),
        1
    );
    assert_eq!(project.read("AGENTS.md"), "Run make.\n");
    project.orchex("uninstall --all").ok();
    assert_same(&before[0], &project.snapshot_of("."));
    assert_same(&before[1], &project.snapshot_of("../dotfiles"));
}

#[test]
fn the_whole_claude_folder_may_be_a_link() {
    let project = offered();
    project
        .sh("mkdir ../dotfiles && ln -s ../dotfiles .claude")
        .ok();
    let project = project.set_up();
    project.assert_settled();
    project.orchex("uninstall --all").ok();
    assert!(project.path(".claude").is_symlink() && project.snapshot_of("../dotfiles").is_empty());
}

#[test]
fn a_link_that_leaves_its_catalog_is_refused() {
    for (target, link) in [
        ("secret.md", POLICY),
        ("secret.md", TRIAGE_SOURCE),
        ("secret.md", MANIFEST),
        ("", "../catalog/packages/team/skills/triage"),
        ("", "../catalog/facets/policies"),
    ] {
        let project = installed();
        project.write("../outside/secret.md", "classified\n");
        project.remove(link);
        std::os::unix::fs::symlink(project.path("../outside").join(target), project.path(link))
            .unwrap();
        project
            .unchanged_by("sync")
            .exits(2)
            .says("leaves its catalog")
            .omits("classified");
    }
}

#[test]
fn a_link_within_its_catalog_is_followed() {
    let project = offered();
    project
        .sh("ln -s ../../../../facets/policies/style.md ../catalog/packages/team/skills/triage/")
        .ok();
    assert_eq!(
        project.set_up().read(".claude/skills/triage/style.md"),
        "Use tabs.\n"
    );
}

#[test]
fn a_link_to_a_local_file_is_never_written_through() {
    let project = offered();
    project.write(".claude/settings.local.json", "{}");
    project
        .sh("ln -s settings.local.json .claude/settings.json")
        .ok();
    project.unchanged_by(SETUP).exits(2).says("*.local.*");
}

#[test]
fn uninstall_does_not_delete_a_source_through_a_link() {
    let project = installed();
    project.remove(".claude/skills/triage");
    project
        .sh("ln -s ../../../catalog/packages/team/skills/triage .claude/skills/")
        .ok();
    let catalog = project.snapshot_of("../catalog");
    project.orchex("uninstall --all --force").ok();
    assert_same(&catalog, &project.snapshot_of("../catalog"));
}

#[test]
fn uninstall_does_not_empty_the_folder_behind_a_state_link() {
    let project = offered();
    project.write("../elsewhere/mine.txt", "mine\n");
    project
        .sh("mkdir .claude && ln -s ../../elsewhere .claude/state")
        .ok();
    let project = project.set_up();
    project.orchex("uninstall --all").ok();
    assert!(project.exists("../elsewhere/mine.txt") && project.exists(".claude/state"));
}
