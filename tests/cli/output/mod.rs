//! All that the main commands print, as text and as JSON, held against `snapshots/`.
//!
//! After a change of wording, run these with `INSTA_UPDATE=always` and read the diff.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::{Run, SETTINGS, Sandbox};

const RULE: &str = ".claude/rules/house.md";
const POLICY: &str = "../catalog/facets/policies/style.md";

/// The package `team` has a skill, and depends on `base`, which has a rule.
fn offered() -> Sandbox {
    let project = Sandbox::new();
    let base = json!({
        "version": "1.0.0",
        "description": "House rules",
        "rules": ["house"],
        "permissions": { "deny": ["Read(/secrets/**)"] },
    });
    project.package("base", base, &[]);
    project.facet("compositions/house.yaml", "type: rule\npolicies: [style]\n");
    project.write(POLICY, "Use tabs.\n");

    let team = json!({
        "version": "1.2.0",
        "description": "Release work",
        "depends": ["base"],
        "skills": ["skills/ship"],
    });
    let skill = "---\nname: ship\ndescription: Use when cutting a release.\n---\nTag it.\n";
    project.package("team", team, &[("skills/ship/SKILL.md", skill)]);
    project
}

fn installed() -> Sandbox {
    let project = offered();
    project.orchex("setup all --source ../catalog").ok();
    project
}

/// The rule's facet has changed since the last sync.
fn stale() -> Sandbox {
    let project = installed();
    project.write(POLICY, "Use spaces.\n");
    project
}

/// The user has changed the rule too.
fn in_conflict() -> Sandbox {
    let project = stale();
    project.append(RULE, "Mine.\n");
    project
}

fn guarded() -> Sandbox {
    let project = Sandbox::new();
    project
        .orchex("guard add no-deploy --command 'deploy *' --reason 'Only CI deploys.'")
        .ok();
    project
}

/// The command, its exit code and both streams, without the scratch folder or our version.
fn transcript(project: &Sandbox, run: &Run) -> String {
    let text = format!(
        "$ orchex {}\nexit {}\n--- stdout\n{}--- stderr\n{}",
        run.arguments,
        run.code.unwrap(),
        run.stdout,
        run.stderr
    );
    let scratch = project.root.parent().unwrap();
    text.replace(scratch.canonicalize().unwrap().to_str().unwrap(), "[TMP]")
        .replace(scratch.to_str().unwrap(), "[TMP]")
        .replace(env!("CARGO_PKG_VERSION"), "[VERSION]")
}

/// Runs the command with and without `--json`, each time in a new project.
fn in_both_forms(make_project: fn() -> Sandbox, line: &str) -> String {
    [line.to_owned(), format!("{line} --json")]
        .map(|line| {
            let project = make_project();
            transcript(&project, &project.orchex(&line))
        })
        .join("\n")
}

#[test]
fn setup() {
    assert_snapshot!(in_both_forms(offered, "setup all --source ../catalog"));
}

#[test]
fn install() {
    assert_snapshot!(in_both_forms(offered, "install team --source ../catalog"));
}

#[test]
fn uninstall() {
    assert_snapshot!(in_both_forms(installed, "uninstall team"));
}

#[test]
fn sync() {
    assert_snapshot!(in_both_forms(stale, "sync"));
}

#[test]
fn sync_with_nothing_to_do() {
    assert_snapshot!(in_both_forms(installed, "sync"));
}

#[test]
fn sync_with_a_conflict() {
    assert_snapshot!(in_both_forms(in_conflict, "sync"));
}

#[test]
fn check() {
    assert_snapshot!(in_both_forms(stale, "check"));
}

#[test]
fn diff() {
    assert_snapshot!(in_both_forms(stale, "diff"));
}

#[test]
fn status() {
    assert_snapshot!(in_both_forms(stale, "status"));
}

#[test]
fn list() {
    assert_snapshot!(in_both_forms(installed, "list"));
}

#[test]
fn why() {
    assert_snapshot!(in_both_forms(installed, "why .claude/rules/house.md"));
}

#[test]
fn guard_list() {
    assert_snapshot!(in_both_forms(guarded, "guard list"));
}

#[test]
fn doctor() {
    let with_a_mistake = || {
        let project = installed();
        project.replace(SETTINGS, "\"deny\": [", "\"deny\": [\"Write(/dist/**)\",");
        project
    };
    assert_snapshot!(in_both_forms(with_a_mistake, "doctor"));
}

#[test]
fn an_unknown_package() {
    assert_snapshot!(in_both_forms(installed, "install taem"));
}

#[test]
fn an_error_in_a_source() {
    let with_a_mistake = || {
        let project = installed();
        project.facet("compositions/house.yaml", "type: rule\npolicies: [stlye]\n");
        project
    };
    assert_snapshot!(in_both_forms(with_a_mistake, "sync"));
}

#[test]
fn a_denial() {
    let project = guarded();
    let answers =
        ["deploy prod", "git reset --hard"].map(|line| transcript(&project, &project.bash(line)));
    assert_snapshot!(answers.join("\n"));
}
