//! What a URL may hold. Those with a host meet only a fake git, or one that maps them to this disk.

use crate::support::Sandbox;
use crate::support::remotes::{INTENT, LOCK};

fn alias(project: &Sandbox, url: &str) {
    project.git("config --global protocol.allow never");
    project.git("config --global protocol.file.allow always");
    project.git(&format!(
        "config --global --add url.{}.insteadOf {url}",
        project.url("catalog")
    ));
}

#[test]
fn a_url_reaches_git_as_typed_and_is_recorded_without_credentials() {
    for (typed, recorded) in [
        ("acme/harness", "https://github.com/acme/harness.git"),
        ("git@git.invalid:a/b.git", "git@git.invalid:a/b.git"),
        (
            "ssh://git:s3cret@git.invalid:22/a",
            "ssh://git@git.invalid:22/a",
        ),
        ("https://s3cret@git.invalid/a", "https://git.invalid/a"),
        (
            "https://me@work:s3cret@git.invalid/a",
            "https://git.invalid/a",
        ),
        ("https://me:x/s3cret@git.invalid/a", "https://git.invalid/a"),
        (
            "https://git.invalid/a?token=s3cret",
            "https://git.invalid/a",
        ),
        (
            "https://git.invalid:8443/@team/a",
            "https://git.invalid:8443/@team/a",
        ),
        (
            "https://me:s3cret@git.invalid/@team/a",
            "https://git.invalid/@team/a",
        ),
    ] {
        let project = Sandbox::with_remote();
        alias(&project, if typed.contains(':') { typed } else { recorded });
        project
            .orchex(&format!("source add {typed} --name it"))
            .ok()
            .omits("s3cret");
        assert_eq!(project.json(INTENT)["sources"]["it"]["url"], recorded);
        assert_eq!(project.json(LOCK)["sources"]["it"]["url"], recorded);
        project
            .sh("grep -r s3cret . ../home --exclude=.gitconfig")
            .exits(1);
    }
}

#[cfg(unix)]
#[test]
fn credentials_are_taken_out_of_what_git_says() {
    let project = Sandbox::new();
    let echo =
        "case \"$*\" in *' fetch '*) echo \"fatal: s3cret was refused: $*\" >&2; exit 128;; esac";
    let (run, calls) =
        project.orchex_watching_git("source add https://me:s3cret@git.invalid/a", echo);
    run.exits(2).says("was refused").omits("s3cret");
    assert!(
        calls.contains("-- https://me:s3cret@git.invalid/a"),
        "{calls}"
    );
}

#[test]
fn no_url_or_ref_is_read_as_an_option_or_a_command() {
    let project = Sandbox::with_team();
    project.git("config --global protocol.ext.allow always");
    let marker = project.path("../ran").display().to_string();
    project
        .orchex(&format!("update '--ref=--upload-pack=touch {marker}'"))
        .exits(2)
        .says("no branch");
    project.as_fresh_clone();
    let mut old = project.url("catalog");
    for url in [
        format!("--upload-pack=touch {marker};:x"),
        format!("ext::touch {marker}"),
    ] {
        project.replace(INTENT, &old, &url);
        project.replace(LOCK, &old, &url);
        project.orchex("sync").exits(2);
        project.orchex("outdated").exits(2);
        Sandbox::new()
            .orchex(&format!("source add -- '{url}'"))
            .exits(2);
        old = url;
    }
    assert!(!project.exists("../ran"));
}
