//! All or nothing: a bad input is named by file and line, and no output changes.

use serde_json::json;

use crate::support::team::*;
use crate::support::{Sandbox, assert_same};

const LIMITS_SOURCE: &str = "../catalog/packages/base/config/limits.yaml";
/// A file, what is written into it, and what the error must say.
const BROKEN_INPUTS: &[(&str, &[u8], &[&str])] = &[
    (
        MANIFEST,
        b"{\n\"name\": \"team\",\n\"skills\": [,]\n}",
        &["team/manifest.json:3"],
    ),
    (MANIFEST, b"", &["team/manifest.json:1"]),
    (MANIFEST, b"{}", &["team/manifest.json:1", "name"]),
    (
        MANIFEST,
        b"{\"name\": \"team\",\n\"skills\": 3}",
        &["team/manifest.json:2"],
    ),
    (
        MANIFEST,
        b"{\"name\": \"team\",\n\"skills\": [\"shpi\"]}",
        &["manifest.json:2", "did you mean `ship`"],
    ),
    (
        MANIFEST,
        b"{\"name\": \"team\",\n\"config\": \"config/no.yaml\"}",
        &["manifest.json:2", "no.yaml"],
    ),
    (
        MANIFEST,
        b"{\"name\": \"team\",\n\"permissions\": {\"deny\": [1]}}",
        &["manifest.json:2", "deny"],
    ),
    (
        MANIFEST,
        b"{\"name\": \"team\",\n\"depends\": [\"bass\"]}",
        &["manifest.json:2", "`team`", "`bass`"],
    ),
    (
        RECIPE,
        b"name: ship\ndescription: a: b\n",
        &["ship.yaml:2", "quotes"],
    ),
    (
        RECIPE,
        b"name: ship\n\npolicies: [styel]\n",
        &["ship.yaml:3", "did you mean `style`"],
    ),
    (
        RECIPE,
        b"name: ship\ntype: skil\n",
        &["ship.yaml:2", "skill"],
    ),
    (
        RECIPE,
        b"policies: style\ninstruction: ship\npolicies: []\n",
        &["ship.yaml:", "policies"],
    ),
    (RECIPE, b"", &["ship.yaml:1"]),
    (POLICY, b"fine\ncaf\xe9\n", &["style.md:2", "UTF-8"]),
    (
        LIMITS_SOURCE,
        b"retries: 3\n\tlabel: x\n",
        &["limits.yaml:2"],
    ),
    (
        INTENT,
        b"{\n\"installed_packages\": [\"team\",]}",
        &["orchestra.json:2"],
    ),
    (INTENT, b"", &["orchestra.json:1"]),
    (
        LOCK,
        b"{\n<<<<<<< HEAD\n",
        &["orchestra.lock:2", "merge conflict"],
    ),
];

#[test]
fn a_broken_input_is_located_and_changes_nothing() {
    let project = installed();
    project.write(
        "../catalog/packages/team/skills/triage/labels.md",
        "waiting to be synced\n",
    );
    for (path, bytes, expected) in BROKEN_INPUTS {
        let good = project.read(path);
        project.write(path, bytes);
        for line in ["sync --force", "check"] {
            expected
                .iter()
                .fold(project.unchanged_by(line).exits(2), |run, text| {
                    run.says(text)
                });
        }
        project.write(path, good);
    }
    project.orchex("sync").ok().says("labels.md");
}

#[test]
fn a_missing_source_is_an_error_and_never_an_empty_one() {
    for (gone, named) in [
        (POLICY, "policies/style.md"),
        (RECIPE, "`ship`"),
        (MANIFEST, "`team`"),
        ("../catalog/packages/team/skills", "skills/triage"),
        ("../catalog", "../catalog"),
    ] {
        let project = installed();
        project.remove(gone);
        project.unchanged_by("sync").exits(2).says(named);
        project.orchex("uninstall --all").ok();
        assert_eq!(project.snapshot_of(".").len(), 0);
    }
}

#[test]
fn a_path_that_leaves_its_folder_is_refused() {
    let project = installed();
    project.write("../outside/secret.md", "secret\n");
    let (outside, good) = (
        project.snapshot_of("../outside"),
        [project.read(MANIFEST), project.read(RECIPE)],
    );
    let absolute = project.path("../outside/secret.md").display().to_string();
    for path in [
        "../../../outside/secret.md",
        "..\\..\\..\\outside\\secret.md",
        "C:/secret.md",
        &absolute,
    ] {
        for key in [
            "name", "skills", "rules", "agents", "commands", "config", "depends",
        ] {
            let mut manifest = json!({ "name": "team" });
            manifest[key] = path.into();
            project.write(MANIFEST, manifest.to_string());
            project
                .unchanged_by("sync")
                .exits(2)
                .says("manifest.json:1");
        }
        project.write(MANIFEST, &good[0]);
        for key in [
            "name",
            "persona",
            "policies",
            "instruction",
            "knowledge",
            "scripts",
        ] {
            project.write(
                RECIPE,
                format!("output_contracts: verdict\n{key}: {}\n", json!(path)),
            );
            project.unchanged_by("sync").exits(2).says("ship.yaml:2");
        }
        project.write(RECIPE, &good[1]);
        project.unchanged_by(&format!("install '{path}'")).exits(2);
    }
    assert_same(&outside, &project.snapshot_of("../outside"));
}

#[test]
fn the_lock_cannot_aim_a_delete_at_other_files() {
    let project = installed();
    let lock = project.json(LOCK);
    let absolute = project.path("../victim.md").display().to_string();
    for path in [
        "../victim.md",
        &absolute,
        "src/main.rs",
        ".git/description",
        ".claude/a.local.md",
    ] {
        project.write(path, project.read(RULE));
        let mut forged = lock.clone();
        forged["files"][path] = lock["files"][RULE].clone();
        project.write(LOCK, format!("{forged:#}"));
        for line in ["sync --force", "uninstall --all --force"] {
            project.unchanged_by(line).exits(2).says("orchestra.lock:");
        }
        assert!(project.exists(path));
    }
}

#[test]
fn a_file_where_another_package_needs_a_folder_names_both() {
    let file = "rules/house.md/inner.md";
    let project = installed();
    project.package("rival", json!({ "rules": [file] }), &[(file, "Rival.\n")]);
    let refused = project.unchanged_by("install rival").exits(2);
    refused.says("`base`").says("`rival`").says(RULE);
    project
        .orchex(&format!("install rival --exclude {file}"))
        .ok();
    project.assert_settled();
}

#[test]
fn skills_whose_folders_differ_only_in_case_are_kept_apart() {
    let project = installed();
    project.package(
        "rival",
        json!({ "skills": "skills/Ship" }),
        &[("skills/Ship/SKILL.md", "Rival.\n")],
    );
    project.orchex("install rival").ok();
    project.assert_has(".claude/skills/rival-Ship/SKILL.md", "Rival.");
}

#[test]
fn a_dependency_cycle_names_its_members() {
    let project = installed();
    for (name, needs) in [("a", "b"), ("b", "a"), ("c", "c")] {
        project.package(name, json!({ "depends": needs }), &[]);
    }
    project
        .unchanged_by("install a")
        .exits(2)
        .says("a -> b -> a");
    project.unchanged_by("install c").exits(2).says("c -> c");
    project.assert_settled();
}

#[test]
fn two_compositions_of_one_name_are_both_named() {
    let project = installed();
    project.facet(
        "compositions/old/release.yml",
        "name: ship\npolicies: style\n",
    );
    project
        .unchanged_by("sync")
        .exits(2)
        .says("ship.yaml:1")
        .says("release.yml:1");
}

#[test]
fn a_slip_in_the_key_that_lists_the_packages_removes_nothing() {
    let project = Sandbox::new();
    project.orchex("install guardrails").ok();
    project.write(
        ".claude/orchestra.json",
        "{\n  \"installed_package\": [\"guardrails\"]\n}\n",
    );
    let before = project.snapshot();
    for command in ["sync", "check"] {
        project
            .orchex(command)
            .exits(2)
            .says("orchestra.json:2: the key `installed_packages` is missing");
    }
    project.orchex("sync --hook").ok().says("could not sync");
    let call = r#"{ "tool_name": "Read", "tool_input": { "file_path": ".env" } }"#;
    assert_same(&before, &project.snapshot());
    project
        .orchex_with_stdin("hook PreToolUse", call)
        .ok()
        .says("protect-env");
}

#[test]
fn a_broken_package_that_is_not_installed_stops_nothing() {
    let project = offered();
    project.orchex("install base --source ../catalog").ok();
    project.write(MANIFEST, "{\"name\":");

    project.orchex("sync").ok();
    project.assert_has(RULE, "Use tabs.");
    assert!(!project.exists(SHIP));
    project.orchex("list").ok().says("skipped the package");
    project.orchex("doctor").says("manifest.json");
    project.orchex("install bas").exits(2).says("did you mean");
    project.orchex("uninstall base").ok();
    assert!(!project.exists(RULE));
}
