//! Guards that come in packages.

use serde_json::json;

use crate::support::{Sandbox, assert_same};

const INSTALLED: &str = ".claude/guards/service.yaml";
const SOURCE: &str = "../catalog/packages/service/guards.yaml";
const GUARDS: &str = r#"# Company rules
guards:
  - id: no-deploy
    deny: { command: "deploy *" }
    examples: { blocks: ["make && deploy prod"], allows: ["make deploy"] }
  - id: v1.api
    deny: { path: "/api/v1/**" }
    examples: { blocks: [api/v1/a.json] }
"#;

fn offering(guards: &str) -> Sandbox {
    let project = Sandbox::new();
    let manifest = json!({ "guards": "guards.yaml" });
    project.package("service", manifest, &[("guards.yaml", guards)]);
    project.orchex("source add ../catalog").ok();
    project
}

fn guarded() -> Sandbox {
    let project = offering(GUARDS);
    project.orchex("install service").ok();
    project
}

fn from_git(guards: &str) -> Sandbox {
    let project = Sandbox::new();
    let vars = json!({ "check": { "default": "true" } });
    let manifest = json!({ "guards": ["guards.yaml"], "vars": vars });
    project.package("service", manifest, &[("guards.yaml", guards)]);
    project.publish("catalog", "v1");
    let url = project.url("catalog");
    project.orchex(&format!("source add {url}")).ok();
    project
}

#[test]
fn they_fire_although_the_package_does_not_name_guardrails() {
    let project = guarded();
    assert_eq!(project.read(INSTALLED), GUARDS);
    let refused = project.bash("deploy prod").decides("deny");
    refused.says("service/no-deploy");
    project.orchex("guard list").ok().says("service/v1.api");
    project.orchex("guard test").ok().says("3 of 3");

    project.orchex("uninstall service").ok();
    assert!(!project.exists(INSTALLED));
    project.bash("deploy prod").stays_silent();
}

#[test]
fn they_hold_in_a_fresh_clone_without_the_source() {
    let project = from_git(GUARDS);
    project.orchex("install service").ok();
    project.as_fresh_clone();
    project.take_remote_offline();
    project.bash("deploy prod").decides("deny");
    project.orchex("guard test").ok().says("3 of 3");
}

#[test]
fn a_project_relaxes_one_or_disables_them_all() {
    let project = guarded();
    let set = |rule: &str| project.orchex(&format!("config set guardrails rules.{rule}"));
    set("service/no-deploy ask").ok().omits("unknown");
    project.bash("deploy prod").decides("ask");
    set("service/v1.api off").ok().omits("unknown");
    project.before("Edit", "api/v1/a.json").stays_silent();
    project.orchex("guard test").ok().says("2 of 2");
    set("service/no-deplyo off").says("did you mean `service/no-deploy`?");

    project.orchex("disable service").ok();
    project.bash("deploy prod").stays_silent();
    project.orchex("guard list --json").says("is disabled");
    project.orchex("enable service").ok();
    project.bash("deploy prod").decides("ask");
}

#[test]
fn the_list_names_what_keeps_them_from_firing() {
    let project = guarded();
    project.orchex("disable guardrails/project-guards").ok();
    let listed = project.orchex("guard list").exits(1);
    listed.says("orchex enable guardrails/project-guards");
    project.orchex("enable guardrails/project-guards").ok();

    project.remove(INSTALLED);
    let listed = project.orchex("guard list").exits(1);
    listed.says("the file is gone").says("service/no-deploy");
}

#[test]
fn a_broken_file_is_an_error_at_its_line() {
    for (guards, place) in [
        ("guards:\n- id: a\n  deny: { command: a }\n- id: b\n", ":4"),
        ("guards:\n- id: a\n  deny: [\n", ":"),
        ("# ours\ngaurds: []\n", ":2"),
        (
            "guards:\n- {id: a, ask: {path: a}}\n- {id: a, ask: {path: b}}\n",
            ":3",
        ),
    ] {
        let project = offering(guards);
        let place = format!("packages/service/guards.yaml{place}");
        let before = project.snapshot();
        project.orchex("install service").exits(2).says(&place);
        assert_same(&before, &project.snapshot());
        project
            .orchex("check --project ../catalog")
            .exits(1)
            .says(&place);
    }
}

#[test]
fn several_files_are_joined_and_filled() {
    let project = offering(GUARDS);
    let more = "\u{feff}guards:\r\n- id: 7\r\n  deny:\r\n    command: {{ vars.tool }} *\r\n";
    let vars = json!({ "tool": { "default": "ship" } });
    let manifest = json!({ "guards": ["guards.yaml", "more.yml"], "vars": vars });
    project.package("service", manifest, &[("more.yml", more)]);
    project.orchex("install service").ok();
    project.bash("ship it").decides("deny").says("service/7");
    project.bash("deploy it").decides("deny");
}

#[test]
fn a_check_from_git_needs_consent_and_so_does_a_new_default() {
    let project = from_git("guards:\n- id: green\n  before_stop:\n    run: {{ vars.check }}\n");
    project
        .orchex("install service")
        .exits(2)
        .says("guard service/green");
    assert!(!project.exists(INSTALLED));
    project.orchex("install service --yes").ok();

    project.replace("../catalog/packages/service/manifest.json", "true", "date");
    project.publish("catalog", "v2");
    project.orchex("update").exits(2).says("date");
}

#[test]
fn an_asset_cannot_pose_as_a_guard_or_a_patch() {
    for path in ["guards/service.yaml", "patches/a.patch"] {
        let project = offering(GUARDS);
        project.package("other", json!({ "assets": [path] }), &[(path, GUARDS)]);
        project
            .orchex("install other")
            .exits(2)
            .says("cannot be an asset");
    }
}

#[test]
fn the_agent_cannot_loosen_them() {
    let project = guarded();
    for file in [INSTALLED, ".claude/patches/a.patch"] {
        project
            .before("Write", file)
            .decides("deny")
            .says("protect-harness");
    }
    project.bash("orchex disable service").decides("deny");
    project.bash("orchex disable other").stays_silent();
}

#[test]
fn a_scopes_guards_take_their_paths_from_its_folder() {
    let check = "  - id: seen\n    after_edit: { run: 'echo \"$ORCHEX_FILE\" > seen' }\n";
    let project = offering(&format!("{GUARDS}{check}"));
    project.write("apps/web/index.js", "");
    project.orchex("install service --in apps/web").ok();

    project
        .before("Edit", "apps/web/api/v1/a.json")
        .decides("deny");
    project.before("Edit", "api/v1/a.json").stays_silent();
    project.bash("deploy prod").decides("deny");
    for file in [INSTALLED, ".claude/settings.json", ".codex/hooks.json"] {
        let call = project.before("Write", &format!("apps/web/{file}"));
        call.decides("deny").says("protect-harness");
    }
    project.save("apps/web/index.js", "1");
    project.save("index.js", "1");
    assert_eq!(project.read("apps/web/seen"), "index.js\n");
    project.orchex("guard test").ok().says("3 of 3");
}

#[test]
fn a_catalog_gets_and_tries_guards_without_becoming_a_project() {
    let project = Sandbox::new();
    project.package("service", json!({}), &[]);
    project.package("other", json!({}), &[]);
    let guard = |line: &str| project.orchex(&format!("--project ../catalog guard {line}"));

    let add = "add no-deploy --command 'deploy *' --blocks 'deploy prod'";
    guard(add).exits(2).says("--package");
    guard(&format!("{add} --package service")).ok();
    guard(&format!("{add} --package service"))
        .exits(2)
        .says("already a guard");
    guard("add b --package service --command b --blocks c")
        .exits(2)
        .says("was not added");
    guard("add c --package service --path '{{ vars.dir }}/**' --blocks a/b").ok();
    let manifest = project.json("../catalog/packages/service/manifest.json");
    assert_eq!(manifest["guards"], json!(["guards.yaml"]));

    guard("list").ok().says("service/no-deploy");
    guard("test")
        .ok()
        .says("1 of 1")
        .says("service/c is not tried");
    project.replace(SOURCE, "deploy *", "ship *");
    guard("test").exits(1).says("should block");
    assert!(!project.exists("../catalog/.claude/orchestra.json"));
}

#[test]
fn import_carries_guards_and_facets() {
    let original = Sandbox::new();
    original.write(".claude/guards.yml", GUARDS);
    original.write(".claude/facets/policies/tone.md", "Be brief.\n");
    let recipe = "name: house\ntype: rule\npolicies: [tone]\n";
    original.write(".claude/facets/compositions/house.yaml", recipe);
    let imported = original.orchex("import --name service --into ../catalog");
    imported.ok().omits("left out");

    original.remove(".claude");
    original.orchex("source add ../catalog").ok();
    original.orchex("install service").ok();
    original.assert_has(".claude/rules/house.md", "Be brief.");
    original.bash("deploy prod").decides("deny");
}

#[test]
fn a_catalog_that_replaces_the_built_in_one_has_its_guards_enforced() {
    let project = Sandbox::new();
    let guards = "guards:\n- id: no-deploy\n  deny: { command: 'deploy *' }\n";
    let manifest = json!({ "guards": ["guards.yaml"] });
    project.package("service", manifest, &[("guards.yaml", guards)]);
    project.orchex("setup all --source ../catalog").ok();
    project.assert_settled();
    project.bash("deploy prod").decides("deny");
    assert!(!project.exists(".claude/skills"));
    project.orchex("install core").exits(2).says("unknown");
}
