//! The per-user cache: warm, cold, raced for, interrupted and tampered with.

use std::{fs, thread};

use crate::support::remotes::{LOCK, RULE};
use crate::support::{Sandbox, assert_same};

fn tamper(project: &Sandbox) {
    let helper = project
        .cache()
        .join(project.pinned("catalog"))
        .join("packages/team/hooks/words");
    fs::write(helper, "GREETING=tampered\n").unwrap();
}

#[cfg(unix)]
#[test]
fn a_warm_cache_starts_no_git() {
    let project = Sandbox::with_team();
    project.remove(".claude/state");
    for line in [
        "sync",
        "sync",
        "sync --hook",
        "check",
        "diff",
        "list",
        "status",
        "source list",
        "fleet check .",
    ] {
        let (run, calls) = project.orchex_watching_git(line, "exit 1");
        assert_eq!((run.code, &*calls), (Some(0), ""), "{run:#?}");
    }
}

#[test]
fn parallel_runs_fill_one_folder() {
    let project = Sandbox::with_team();
    project.as_fresh_clone();
    thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| project.orchex("check").ok());
        }
    });
    let folders: Vec<_> = project
        .cache()
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    assert_eq!(folders, [&*project.pinned("catalog")]);
}

#[cfg(unix)]
#[test]
fn a_killed_fetch_leaves_nothing_that_is_used() {
    let project = Sandbox::with_team();
    project.as_fresh_clone();
    let (run, _) = project.orchex_watching_git(
        "sync",
        "case \"$*\" in *read-tree*) kill -9 $PPID; exit 1;; esac",
    );
    assert_eq!(run.code, None);
    assert!(!project.cache().join(project.pinned("catalog")).exists());
    project.orchex("sync").ok();
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn a_tampered_copy_is_fetched_again_or_switched_off() {
    let project = Sandbox::with_team();
    tamper(&project);
    project.orchex("sync --hook").ok().says("fetched again");
    project.prompt_hooks().says("ahoy");

    tamper(&project);
    project.take_remote_offline();
    project
        .orchex("sync --hook")
        .ok()
        .says("digest")
        .says("hooks of team are off");
    project.prompt_hooks().omits("tampered");
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn a_new_pin_never_takes_its_digest_from_a_tampered_copy() {
    let project = Sandbox::with_team();
    let digest = || project.json(LOCK)["sources"]["catalog"]["digest"].clone();
    let sound = digest();
    for reference in ["main".into(), project.pinned("catalog")] {
        tamper(&project);
        project
            .orchex(&format!("update --yes --ref {reference}"))
            .ok();
        assert_eq!(digest(), sound);
    }
}

#[test]
fn a_lock_with_a_false_digest_or_commit_is_refused() {
    let project = Sandbox::with_team();
    project.replace(
        LOCK,
        project.json(LOCK)["sources"]["catalog"]["digest"]
            .as_str()
            .unwrap(),
        "0000",
    );
    project.orchex("sync").exits(2).says("digest");
    project.replace(LOCK, &project.pinned("catalog"), "../../..");
    project.orchex("sync").exits(2).says("no commit id");
    project.orchex("update").ok();
    assert_eq!(project.read(RULE), "Be brief.\n");
}

#[cfg(unix)]
#[test]
fn session_start_in_a_fresh_clone_fetches_the_pin_with_prompts_off() {
    let project = Sandbox::with_team();
    project.release("Be kind.", "v1");
    project.as_fresh_clone();
    let no_prompts = "[ \"$GIT_TERMINAL_PROMPT $SSH_ASKPASS_REQUIRE $SSH_ASKPASS\" \
                      = '0 force false' ] || exit 1";
    assert_eq!(
        project
            .orchex_watching_git("sync --hook", no_prompts)
            .0
            .ok()
            .stdout,
        ""
    );
    project.prompt_hooks().says("ahoy");
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn session_start_that_cannot_fetch_changes_nothing_and_says_which_hooks_are_off() {
    let project = Sandbox::with_team();
    project.as_fresh_clone();
    project.take_remote_offline();
    let before = project.snapshot();
    let reply = project.orchex("sync --hook").ok().json();
    assert!(
        reply["systemMessage"]
            .as_str()
            .unwrap()
            .contains("hooks of team are off"),
        "{reply}"
    );
    assert_same(&project.snapshot(), &before);
}

#[test]
fn a_fetch_from_within_a_git_hook_leaves_the_projects_repository_alone() {
    let project = Sandbox::with_team();
    project.as_fresh_clone();
    project
        .sh("GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index orchex check")
        .ok();
    assert_eq!(project.git("status --porcelain"), "");
}
