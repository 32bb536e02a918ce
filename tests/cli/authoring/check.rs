use std::fs;
use std::path::Path;

use serde_json::json;

use super::in_catalog;
use crate::support::{Sandbox, assert_same};

#[test]
fn the_built_in_catalog_has_no_error_and_no_unused_facet() {
    let (sandbox, checkout) = (Sandbox::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let entries = ["packages", "facets"]
        .into_iter()
        .flat_map(|folder| walkdir::WalkDir::new(checkout.join(folder)));
    for file in entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
    {
        let copy = format!(
            "../catalog/{}",
            file.strip_prefix(checkout).unwrap().display()
        );
        sandbox.write(&copy, fs::read(&file).unwrap());
    }
    let report = in_catalog(&sandbox, "check --json").ok().json();
    assert_eq!(
        (&report["errors"], &report["warnings"]),
        (&json!([]), &json!([]))
    );
    assert_ne!(report["packages"], 0);
}

#[test]
fn one_run_names_the_fault_of_every_package() {
    let sandbox = Sandbox::new();
    let faults = [
        ("hen", json!({ "depends": ["egg"] }), "cycle"),
        ("egg", json!({ "depends": ["hen"] }), "cycle"),
        ("a", json!({ "depends": ["no-package"] }), "no-package"),
        ("b", json!({ "skills": ["no-skill"] }), "no-skill"),
        (
            "c",
            json!({ "agents": ["agents/no-agent.md"] }),
            "no-agent.md",
        ),
        (
            "d",
            json!({ "config": ["config/no-config.yaml"] }),
            "no-config.yaml",
        ),
        (
            "e",
            json!({ "hooks": { "Stop": ["no-hook.sh"] } }),
            "no-hook.sh",
        ),
        (
            "f",
            json!({ "hooks": { "Stop": [{ "builtin": "no-builtin" }] } }),
            "no-builtin",
        ),
        ("g", json!({ "scripts": ["no-script.sh"] }), "no-script.sh"),
        ("h", json!({ "assets": ["no-asset"] }), "no-asset"),
    ];
    for (name, manifest, _) in &faults {
        sandbox.package(name, manifest.clone(), &[]);
    }
    sandbox.write(
        "../catalog/presets.json",
        r#"{ "some": { "packages": ["no-member"] } }"#,
    );
    let before = sandbox.snapshot_of("../catalog");

    let errors = in_catalog(&sandbox, "check --json").exits(1).json()["errors"].to_string();
    for sign in faults.iter().map(|(.., sign)| *sign).chain(["no-member"]) {
        assert!(errors.contains(sign), "{sign} is not in {errors}");
    }
    assert_same(&before, &sandbox.snapshot_of("../catalog"));
}

#[test]
fn a_dangling_facet_is_an_error_and_an_unused_one_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.facet(
        "compositions/ship.yaml",
        "description: Ship\npolicies: [tonne]\n",
    );
    sandbox.facet("policies/tone.md", "Be brief.\n");
    in_catalog(&sandbox, "check")
        .exits(1)
        .says("ship.yaml:2")
        .says("did you mean `tone`");

    sandbox.facet("policies/tonne.md", "Be heavy.\n");
    in_catalog(&sandbox, "check")
        .ok()
        .says("policies/tone.md: unused");
}

#[test]
fn a_broken_manifest_is_a_finding_with_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "../catalog/packages/team/manifest.json",
        "{\n  \"name\": \"team\",\n  \"skills\": 3\n}\n",
    );
    in_catalog(&sandbox, "check")
        .exits(1)
        .says("manifest.json:3");
}

#[test]
fn the_first_undeclared_variable_is_told_what_to_add_and_where() {
    let sandbox = Sandbox::new();
    let rule = ("rules/tests.md", "Run {{ vars.test }}.\n");
    sandbox.package("web", json!({ "rules": ["rules/tests.md"] }), &[rule]);
    in_catalog(&sandbox, "check")
        .ok()
        .says(r#"web/manifest.json has `"vars": { "test": {"#);
}
