//! Past a stated limit there is a refusal that names the file, within little memory.

use crate::support::team::*;
use crate::support::{Run, Sandbox, assert_same};

const SKILL: &str = "../catalog/packages/team/skills/triage";

#[track_caller]
fn confined_sync(project: &Sandbox) -> Run {
    // macOS cannot limit the address space. The CPU limit turns a runaway into a failure.
    project.sh("ulimit -v 200000 2>/dev/null; ulimit -t 60; orchex sync")
}

#[track_caller]
fn refusal(project: &Sandbox) -> Run {
    let before = project.snapshot();
    let run = confined_sync(project).exits(2);
    assert_same(&before, &project.snapshot());
    run
}

fn grow(project: &Sandbox, path: &str, size: u64) {
    std::fs::File::create(project.path(path))
        .unwrap()
        .set_len(size)
        .unwrap();
}

#[test]
fn an_alias_bomb_is_refused() {
    let levels = (1..10).map(|level| {
        format!(
            "  a{level}: &a{level} [{}]\n",
            format!("*a{},", level - 1).repeat(9)
        )
    });
    let deep = format!(
        "frontmatter:\n  a0: &a0 [x]\n{}",
        levels.collect::<Vec<_>>().concat()
    );
    let wide = format!(
        "frontmatter:\n  a: &a {}\n  b: [{}]\n",
        "x".repeat(100_000),
        "*a,".repeat(10_000)
    );
    for (path, bomb) in [
        (RECIPE, &deep),
        (RECIPE, &wide),
        ("../catalog/packages/base/config/limits.yaml", &deep),
    ] {
        let project = installed();
        project.write(path, bomb);
        refusal(&project).says(path).says("limit");
    }
}

#[test]
fn deep_nesting_is_refused_with_the_limit() {
    for depth in [70, 100_000] {
        let nest = "[".repeat(depth) + &"]".repeat(depth);
        for (path, text) in [
            (
                RECIPE,
                format!("policies: style\nfrontmatter:\n  a: {nest}\n"),
            ),
            (
                MANIFEST,
                format!(r#"{{"name": "team", "sandbox": {{"a": {nest}}}}}"#),
            ),
            (SETTINGS, format!(r#"{{"a": {nest}}}"#)),
        ] {
            let project = installed();
            project.write(path, text);
            refusal(&project).says(path).says("limit of 64");
        }
    }
}

#[test]
fn deep_folders_are_refused() {
    let project = installed();
    project.write(&format!("{SKILL}/{}x.md", "d/".repeat(70)), "x");
    refusal(&project).says("triage/d/d").says("limit of 64");
}

#[test]
fn an_oversize_file_is_refused_unread() {
    let asset = format!("{SKILL}/big.bin");
    for (path, mebibytes) in [(POLICY, 8), (MANIFEST, 8), (&*asset, 256)] {
        let project = installed();
        grow(&project, path, (mebibytes << 20) + 1);
        refusal(&project)
            .says(path.trim_start_matches('.'))
            .says(&format!("limit of {mebibytes} MiB"));
    }
}

#[test]
fn an_asset_may_be_larger_than_a_text_source() {
    let project = installed();
    grow(&project, &format!("{SKILL}/big.bin"), 9 << 20);
    confined_sync(&project).ok();
    assert_eq!(
        project
            .path(".claude/skills/triage/big.bin")
            .metadata()
            .unwrap()
            .len(),
        9 << 20
    );
}

#[test]
fn a_loop_a_pipe_or_a_dangling_link_among_the_inputs_is_refused() {
    for (script, named) in [
        (format!("ln -s . {SKILL}/loop"), "triage/loop"),
        (format!("ln -s self {SKILL}/self"), "triage/self"),
        (format!("ln -s nowhere {SKILL}/dangling"), "triage/dangling"),
        (format!("mkfifo {SKILL}/pipe"), "triage/pipe"),
        (format!("rm {POLICY}; mkfifo {POLICY}"), "style.md"),
        (format!("rm {SETTINGS}; mkfifo {SETTINGS}"), "settings.json"),
        (format!("rm {LOCK}; mkfifo {LOCK}"), "orchestra.lock"),
    ] {
        let project = installed();
        project.sh(&script).ok();
        refusal(&project).says(named);
    }
}

#[test]
fn a_pipe_or_a_huge_file_at_an_output_is_a_conflict() {
    let project = installed();
    project.sh(&format!("rm {RULE}; mkfifo {RULE}")).ok();
    grow(&project, AGENT, 300 << 20);
    confined_sync(&project).exits(1).says(RULE).says(AGENT);
    project.orchex("diff").exits(1).says(RULE).says(AGENT);
}

#[test]
fn a_catalog_of_too_many_files_is_refused() {
    let project = installed();
    // Links multiply one real folder, which spares making the files.
    for index in 0..500 {
        project.write(&format!("../catalog/many/{index}.md"), "");
    }
    for index in 0..201 {
        std::os::unix::fs::symlink(
            "../many",
            project.path(&format!("../catalog/facets/{index}")),
        )
        .unwrap();
    }
    refusal(&project)
        .says("catalog")
        .says("limit of 100000 files");
}
