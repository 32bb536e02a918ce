use super::in_catalog;
use crate::support::{LOCK, Sandbox, assert_same};

#[test]
fn a_new_catalog_is_sound_at_each_step_and_installs() {
    let sandbox = Sandbox::new();
    sandbox.orchex("new catalog ../catalog").ok();
    for step in [
        "package team",
        "policy tone",
        "skill ship --policy tone",
        "rule api",
        "agent dba",
    ] {
        in_catalog(&sandbox, &format!("new {step}")).ok();
        in_catalog(&sandbox, "check").ok();
    }
    in_catalog(&sandbox, "check").omits("warning");
    assert!(!sandbox.exists("../catalog/.claude"));

    sandbox.orchex("source add ../catalog").ok();
    sandbox.orchex("install team").ok().omits("warning");
    assert!(
        sandbox
            .read(".claude/skills/ship/SKILL.md")
            .contains("## tone")
    );
    assert!(sandbox.exists(".claude/rules/api.md") && sandbox.exists(".claude/agents/dba.md"));
}

#[test]
fn a_refusal_or_a_dry_run_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.orchex("new catalog ../catalog").ok();
    for step in ["package one", "skill ship", "package two"] {
        in_catalog(&sandbox, &format!("new {step}")).ok();
    }
    let before = sandbox.snapshot_of("../catalog");
    for (line, reason) in [
        ("package one", "already exists"),
        ("skill ship --package two", "already exists"),
        ("skill other", "--package"),
        ("skill other --package tow", "two"),
        (
            "skill other --package one --policy absent",
            "policies/absent.md",
        ),
        ("skill ../other --package one", "../other"),
    ] {
        in_catalog(&sandbox, &format!("new {line}"))
            .exits(2)
            .says(reason);
    }
    in_catalog(&sandbox, "new rule api --package one --dry-run")
        .ok()
        .says("api.yaml");
    assert_same(&before, &sandbox.snapshot_of("../catalog"));
}

#[test]
fn in_a_project_it_is_built_at_once() {
    let sandbox = Sandbox::new();
    // These do not make it a catalog.
    sandbox.write("facets/search.py", "");
    sandbox.write("presets.json", "{\"dark\": true}");
    sandbox.write("packages/web/manifest.json", "{}");
    sandbox.write("packages/web/package.json", "{}");

    sandbox.orchex("new policy tone").ok();
    sandbox.orchex("new rule api --policy tone").ok();
    assert!(sandbox.read(".claude/rules/api.md").contains("## tone"));
    sandbox.orchex("check").ok();
    sandbox
        .orchex("new package team")
        .exits(2)
        .says("new catalog");
}

#[test]
fn a_stub_never_hides_a_catalogs_facet() {
    let sandbox = Sandbox::new();
    sandbox.facet(
        "compositions/ship.yaml",
        "description: Ship\npolicies: [tone]\n",
    );
    sandbox.facet("policies/tone.md", "Be brief.\n");
    sandbox.orchex("source add ../catalog").ok();
    let before = sandbox.snapshot();
    for line in ["new skill ship", "new policy tone"] {
        sandbox.orchex(line).exits(2).says("facet eject");
    }
    assert_same(&before, &sandbox.snapshot());
}

#[test]
fn new_in_a_catalog_keeps_the_ledger_of_an_interrupted_sync() {
    const RULE: &str = "packages/team/rules/a.md";
    const LEDGER: &str = ".claude/state/ledger.json";
    let project = Sandbox::new();
    let manifest = r#"{ "name": "team", "rules": ["rules/a.md"] }"#;
    project.write("packages/team/manifest.json", manifest);
    project.write(RULE, "First.\n");
    project.orchex("source add . --name me").ok();
    project.orchex("install team").ok();

    // A sync that stops before its last step leaves the new outputs, a ledger and the old lock.
    let old_lock = project.read(LOCK);
    project.write(RULE, "Second.\n");
    project.orchex("sync").ok();
    project.write(LEDGER, format!("[{}]", project.read(LOCK)));
    project.write(LOCK, old_lock);
    project.write(RULE, "Third.\n");
    assert_eq!(project.state_of(".claude/rules/a.md"), "stale");

    project.orchex("new policy x").ok();
    assert!(project.exists(LEDGER));
    assert_eq!(project.state_of(".claude/rules/a.md"), "stale");
}
