//! `fleet` for a whole company, and findings as GitHub's annotations.

use serde_json::json;

use crate::support::remotes::{INTENT, RULE};
use crate::support::{Run, Sandbox};

fn with_repositories(names: &[&str]) -> Sandbox {
    let lead = Sandbox::with_remote();
    for name in names {
        lead.git(&format!("init -q ../repos/{name}"));
    }
    lead
}

/// Each as `PROJECT STATE`.
fn rows(run: &Run) -> Vec<String> {
    let answer = run.json();
    let rows = answer["projects"].as_array().unwrap().iter();
    rows.map(|row| {
        let project = row["project"].as_str().unwrap();
        let state = row["state"].as_str().unwrap();
        format!("{} {state}", project.trim_start_matches("../repos/"))
    })
    .collect()
}

#[test]
fn add_reaches_each_repository_once_and_nothing_else() {
    let lead = with_repositories(&["a", "a/libs/theirs", "group/b", "mono"]);
    lead.git("clone -q ../catalog ../repos/harness");
    lead.write("../repos/notes/todo.txt", "");
    lead.write(&format!("../repos/mono/app/{INTENT}"), "{}");
    let run = lead.orchex("fleet add ../repos -- ../catalog@v1 team --yes --json");
    let run = run.ok().says("Left out ../repos/harness");
    assert_eq!(
        rows(&run),
        ["a updated", "group/b updated", "mono/app updated"]
    );
    assert_eq!(run.stderr.matches("This installs or changes").count(), 1);
    lead.assert_has(&format!("../repos/group/b/{RULE}"), "Be brief.");
    for folder in ["", "a/libs/theirs", "harness", "notes", "mono"] {
        assert!(!lead.exists(&format!("../repos/{folder}/.claude")));
    }
    lead.orchex("fleet check ../repos").ok();
}

#[test]
fn add_goes_on_after_a_failure_and_sets_up_no_plain_folder() {
    let lead = with_repositories(&["a", "b"]);
    lead.write(&format!("../repos/a/{INTENT}"), "{");
    lead.write("../plain/notes.txt", "");
    let run = lead.orchex("fleet add ../repos ../plain --json -- ../catalog team");
    assert_eq!(
        rows(&run.exits(2)),
        ["a error", "b updated", "../plain error"]
    );
    assert!(!lead.exists("../plain/.claude"));
}

#[test]
fn flags_hold_on_either_side_and_misuse_writes_nothing() {
    let lead = with_repositories(&["a"]);
    for (line, code, answer) in [
        ("add ../repos --dry-run -- ../catalog", 0, "would change"),
        ("add ../repos -- ../catalog --dry-run", 0, "would change"),
        ("add ../repos -- ../catalog@v1 team", 2, "--yes"),
        ("add ../repos ../catalog", 2, "-- ADDRESS"),
        ("add -- ../catalog team", 2, "needs a folder"),
        ("add ../repos -- ../catalog --global", 2, "--global"),
        ("install ../repos -- core", 2, "has no"),
        ("audit ../repos -- rules.yaml", 2, "only flags"),
        ("audit ../repos -- --against none.yaml", 2, "none.yaml"),
        ("check ../repos --against none.yaml", 2, "`fleet audit`"),
    ] {
        let run = lead.orchex(&format!("fleet {line}"));
        run.exits(code).says(answer);
        assert!(!lead.exists("../repos/a/.claude/rules"), "{line}");
        assert!(!lead.exists(&format!("../repos/a/{INTENT}")), "{line}");
    }
}

#[test]
fn install_takes_values_and_a_scope_in_each_project() {
    let lead = with_repositories(&["a", "b"]);
    let manifest = json!({ "vars": { "test": {} }, "rules": ["rules/web.md"] });
    lead.package("web", manifest, &[("rules/web.md", "Run {{ vars.test }}.")]);
    lead.write("../repos/a/ui/index.js", "");
    lead.write("../repos/b/ui/index.js", "");
    lead.orchex("fleet add ../repos -- ../catalog team").ok();
    lead.orchex("fleet install ../repos -- web --in ui --var test=jest")
        .ok();
    lead.orchex("fleet sync ../repos --in ui --var test=vitest")
        .ok();
    for name in ["a", "b"] {
        let scope = &lead.json(&format!("../repos/{name}/{INTENT}"))["scopes"]["ui"];
        assert_eq!(scope["installed_packages"], json!(["web"]));
        assert_eq!(scope["vars"]["test"], "vitest");
    }
}

#[test]
fn audit_lists_who_never_adopted() {
    let lead = with_repositories(&["a", "b", "c"]);
    lead.orchex("fleet add ../repos/a ../repos/b -- ../catalog team")
        .ok();
    lead.orchex("fleet install ../repos/a -- guardrails").ok();
    let run = lead.orchex("fleet audit ../repos --json").ok();
    assert_eq!(rows(&run), ["a ok", "b ok", "c not adopted"]);

    lead.write("rules.yaml", "require: { packages: [guardrails] }");
    let run = lead.orchex("fleet audit ../repos -- --against rules.yaml --json");
    let run = run.exits(1);
    assert_eq!(rows(&run), ["a ok", "b breach", "c not adopted"]);
    assert_eq!(run.json()["projects"][2]["exit_code"], 1);
    lead.orchex("fleet audit ../repos --against rules.yaml")
        .exits(1)
        .says("== ../repos/b")
        .says("guardrails");
}

#[test]
fn a_dry_update_prints_each_diff_once() {
    let lead = Sandbox::with_team();
    for name in ["a", "b", "c"] {
        lead.git(&format!("clone -q . ../repos/{name}"));
    }
    lead.remove("../repos/c/.claude/settings.json");
    lead.release("Be kind.", "v2");
    let run = lead.orchex("fleet update ../repos -- --ref v2 --dry-run");
    let run = run
        .ok()
        .says("== ../repos/a, ../repos/b, ../repos/c\n")
        .says("== ../repos/c\n");
    assert_eq!(run.stdout.matches("+Be kind.").count(), 1);
    let run = lead.orchex("fleet update ../repos --ref v2 --dry-run --json");
    let diff = &run.ok().json()["projects"][1]["diff"];
    assert!(diff.as_str().unwrap().contains("+Be kind."));
    lead.assert_has(&format!("../repos/a/{RULE}"), "Be brief.");
}

#[test]
fn check_annotates_from_the_root_of_the_repository() {
    let lead = Sandbox::with_remote();
    lead.write("a,b%/notes.txt", "");
    lead.orchex("source add ../catalog --project a,b%").ok();
    lead.orchex("install team --project a,b%").ok();
    let check = "check --format github --project a,b%";
    assert_eq!(lead.orchex(check).ok().stdout, "");

    lead.remove(&format!("a,b%/{RULE}"));
    let start = format!("::error file=a%2Cb%25/{RULE},line=1,title=orchex check::missing");
    assert!(lead.orchex(check).exits(1).stdout.starts_with(&start));
    lead.write(&format!("a,b%/{INTENT}"), "{\n\n?");
    let start = format!("::error file=a%2Cb%25/{INTENT},line=3,");
    assert!(lead.orchex(check).exits(2).stdout.starts_with(&start));
    lead.orchex(&format!("{check} --json"))
        .exits(2)
        .says("--json");
}

#[test]
fn a_catalog_is_annotated_too() {
    let lead = Sandbox::with_remote();
    lead.write("../catalog/packages/team/manifest.json", "{\n?");
    lead.orchex("check --format github --project ../catalog")
        .exits(1)
        .says("::error file=packages/team/manifest.json,line=2,");
}

#[test]
fn doctor_puts_each_finding_on_one_line() {
    let project = Sandbox::new();
    project.write(".claude/settings.json", "{\n?");
    let run = project.orchex("doctor --format github").exits(1);
    let run = run
        .says("::error file=.claude/settings.json,line=2,title=json-syntax::")
        .says("%0Afix: ");
    assert!(run.stdout.lines().all(|line| line.starts_with("::")));
}
