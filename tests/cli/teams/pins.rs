//! What moves a pin, and what does not.

use crate::support::remotes::{INTENT, RULE};
use crate::support::{Sandbox, assert_same};

#[test]
fn a_moved_tag_changes_nothing_until_update() {
    let project = Sandbox::with_team();
    let (before, moved) = (project.snapshot(), project.release("Be kind.", "v1"));
    project.as_fresh_clone();
    project.orchex("check").ok();
    project.orchex("sync").ok();
    project.orchex("outdated").exits(1).says(&moved[..12]);
    project.orchex("update --dry-run").ok().says("+Be kind.");
    assert_same(&project.snapshot(), &before);

    project.orchex("update").ok();
    assert_eq!(
        (project.pinned("catalog"), project.read(RULE)),
        (moved, "Be kind.\n".into())
    );
    project.orchex("outdated").ok();
}

#[test]
fn a_ref_edited_by_hand_fails_check_and_only_a_plain_sync_follows_it() {
    let project = Sandbox::with_team();
    let (first, second) = (project.pinned("catalog"), project.release("Be kind.", "v2"));
    project.replace(INTENT, "\"v1\"", "\"v2\"");
    project
        .orchex("check")
        .exits(1)
        .says("differs from its pin");
    project.orchex("sync --hook").ok().says("catalog");
    assert_eq!(project.pinned("catalog"), first);

    project.orchex("sync").ok();
    assert_eq!(project.pinned("catalog"), second);
    project.orchex("check").ok();
}

#[test]
fn outdated_names_the_highest_release_and_update_takes_it() {
    let project = Sandbox::with_team();
    for tag in ["v1.10.0", "v1.9.0", "v2.0.0-rc.1"] {
        project.release(tag, tag);
    }
    project
        .orchex("outdated")
        .exits(1)
        .says("orchex update catalog --ref v1.10.0");
    project.orchex("update catalog --ref v1.10.0").ok();
    assert_eq!(project.read(RULE), "v1.10.0\n");
    assert_eq!(
        project.orchex("outdated --json").ok().json()["sources"][0]["outdated"],
        false
    );
}

#[test]
fn a_ref_is_a_branch_or_a_commit_in_full_or_abbreviated() {
    let project = Sandbox::with_team();
    let (first, second) = (project.pinned("catalog"), project.release("Be kind.", "v2"));
    for (reference, commit) in [("main", &second), (&first[..9], &first), (&second, &second)] {
        project.orchex(&format!("update --ref {reference}")).ok();
        assert_eq!(project.pinned("catalog"), *commit);
        project.orchex("outdated").ok();
    }
}

#[test]
fn an_unknown_ref_or_an_unreachable_remote_is_named_and_changes_nothing() {
    let project = Sandbox::with_team();
    let (before, url) = (project.snapshot(), project.url("catalog"));
    project.orchex("update --ref v9").exits(2).says("`v9`");
    project
        .orchex("update --ref 0123456789abcdef")
        .exits(2)
        .says("no such commit");
    project.orchex("update catalgo").exits(2).says("`catalog`");
    project
        .orchex(&format!("source add {url} --name other --path nowhere"))
        .exits(2)
        .says("`nowhere`");
    project.take_remote_offline();
    project.orchex("update").exits(2).says(&url);
    project.orchex("outdated").exits(2).says(&url);
    assert_same(&project.snapshot(), &before);
}

#[test]
fn a_repository_with_sha_256_ids_can_be_a_source() {
    let project = Sandbox::with_remote();
    project.remove("../catalog/.git");
    project.git("-C ../catalog init -q -b main --object-format=sha256");
    let commit = project.publish("catalog", "v1");
    assert_eq!(commit.len(), 64);

    let url = project.url("catalog");
    project.orchex(&format!("source add {url} --ref v1")).ok();
    project.orchex("install team --yes").ok();
    assert_eq!(project.pinned("catalog"), commit);

    project.as_fresh_clone();
    project.orchex("check").ok();
}
