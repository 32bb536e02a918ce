//! Which project and which catalog a command means.

use std::path::Path;

use crate::support::team::*;
use crate::support::{Run, Sandbox};

#[test]
fn the_project_is_the_nearest_intent_not_past_the_git_root() {
    let project = installed();
    project.write("app/.claude/orchestra.json", "{}");
    for path in &["src/deep/x", "app/src/x", "vendor/.git", "vendor/src/x"] {
        project.write(path, "");
    }
    for (from, variable, flag, expected) in [
        ("src/deep", None, "", "."),
        ("app/src", None, "", "app"),
        ("../home", Some("app/src"), "", "app"),
        ("app", Some("src"), "", "."),
        ("app", Some("src"), "--project", "app"),
        ("src", None, "--project ../app", "app"),
    ] {
        let mut command = project.orchex_command(&format!("status --json {flag}"));
        command
            .current_dir(project.path(from))
            .envs(variable.map(|dir| ("CLAUDE_PROJECT_DIR", project.path(dir))));
        let found = Run::of(&mut command).ok().json();
        assert_eq!(
            Path::new(found["project"].as_str().unwrap()),
            project.path(expected).canonicalize().unwrap()
        );
    }
    Run::of(
        project
            .orchex_command("status")
            .current_dir(project.path("vendor/src")),
    )
    .exits(2)
    .says("vendor has no");
    project
        .unchanged_by("sync --project nowhere")
        .exits(2)
        .says("nowhere");
}

#[test]
fn setup_goes_to_the_git_root_or_else_stays_where_it_started() {
    let project = offered();
    for (from, expected) in [("src/deep", "."), ("../plain/inner", "../plain/inner")] {
        project.write(&format!("{from}/x"), "");
        let mut command = project.orchex_command("setup all --source");
        Run::of(
            command
                .arg(project.path("../catalog"))
                .current_dir(project.path(from)),
        )
        .ok();
        assert!(project.exists(&format!("{expected}/{SHIP}")));
    }
    assert_eq!(
        project.json(INTENT)["sources"]["catalog"]["dir"],
        "../catalog"
    );
}

#[test]
fn the_environment_names_a_catalog_only_for_a_project_without_one() {
    let with_variable = |project: &Sandbox, line: &str| {
        Run::of(
            project
                .orchex_command(line)
                .env("AI_ORCHESTRA_DIR", project.path("../catalog")),
        )
        .ok()
    };
    let fresh = offered();
    with_variable(&fresh, "setup all");
    assert!(fresh.exists(SHIP));
    fresh.assert_settled();

    let built_in = offered();
    built_in.orchex("install core").ok();
    let before = built_in.snapshot();
    with_variable(&built_in, "sync");
    with_variable(&built_in, "install core");
    assert_eq!(before, built_in.snapshot());
}

#[cfg(unix)]
#[test]
fn a_catalog_in_the_home_folder_is_recorded_with_a_tilde() {
    let project = offered();
    project
        .sh(
            "mv ../catalog ~/catalog && mkdir -p ~/code/app && cd ~/code/app && \
             orchex setup all --source ~/catalog",
        )
        .ok();
    assert_eq!(
        project.json(&format!("../home/code/app/{INTENT}"))["sources"]["catalog"]["dir"],
        "~/catalog"
    );
    project.orchex("check --project ../home/code/app").ok();
}

#[test]
fn a_source_that_is_no_catalog_is_named() {
    let project = Sandbox::new();
    project
        .unchanged_by("setup all --source ../nowhere")
        .exits(2)
        .says("../nowhere");
    project
        .unchanged_by("setup all --source ../home")
        .exits(2)
        .says("no catalog");
}
