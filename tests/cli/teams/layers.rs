//! Several sources in one project.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::remotes::{LOCK, RULE};

/// Publishes and adds `other`, whose catalog is a subfolder.
fn add_other(project: &Sandbox, files: &[(&str, &str)]) {
    for (path, text) in files {
        project.write(&format!("../other/sub/{path}"), text);
    }
    project.publish("other", "v1");
    project
        .orchex(&format!("source add {} --path sub", project.url("other")))
        .ok();
}

#[test]
fn a_package_uses_the_packages_and_facets_of_other_sources() {
    let project = Sandbox::with_team();
    let manifest =
        json!({ "name": "app", "depends": ["team", "core"], "rules": ["app"] }).to_string();
    let rule = "name: app\ntype: rule\npolicies: [tone]\n";
    add_other(
        &project,
        &[
            ("packages/app/manifest.json", &manifest),
            ("facets/compositions/app.yaml", rule),
        ],
    );
    project.orchex("install app").ok();
    assert_eq!(project.read(".claude/rules/app.md"), "Be brief.\n");
    assert_eq!(project.json(LOCK)["packages"]["core"], "builtin");
    project
        .orchex("source list")
        .ok()
        .says("builtin")
        .says(&project.pinned("other"));
}

#[test]
fn a_namesake_displaces_nothing_and_is_chosen_by_its_source() {
    let project = Sandbox::with_team();
    let manifest = json!({ "name": "team", "rules": ["rules/style.md"] }).to_string();
    let files = [
        ("packages/team/manifest.json", &*manifest),
        ("packages/team/rules/style.md", "Theirs.\n"),
    ];
    add_other(
        &project,
        &[
            files[0],
            files[1],
            ("facets/policies/tone.md", "Theirs too.\n"),
        ],
    );
    assert_eq!(project.read(RULE), "Be brief.\n");

    project.orchex("uninstall team").ok();
    project
        .orchex("install team")
        .exits(2)
        .says("catalog/team, other/team");
    project.orchex("install other/team").ok();
    assert_eq!(project.read(RULE), "Theirs.\n");
    project.orchex("install catalog/team --yes").ok();
    assert_eq!(project.read(RULE), "Be brief.\n");
}

#[test]
fn a_source_is_removed_once_unused_or_when_it_is_gone() {
    let project = Sandbox::with_team();
    project
        .orchex("source remove catalog")
        .exits(2)
        .says("orchex uninstall team");
    project.as_fresh_clone();
    project.take_remote_offline();
    project
        .orchex("source remove catalog")
        .ok()
        .says("uninstalled team");
    assert!(!project.exists(RULE) && !project.read(LOCK).contains("catalog"));
}

#[cfg(unix)]
#[test]
fn a_link_in_a_source_cannot_bring_in_a_file_of_this_machine() {
    let project = Sandbox::with_team();
    project.write("../secret", "private");
    project
        .sh(&format!(
            "ln -sf {} ../catalog/facets/policies/tone.md",
            project.path("../secret").display()
        ))
        .ok();
    project.publish("catalog", "v1");
    project
        .orchex("update --yes")
        .exits(2)
        .says("symlink")
        .omits("private\n");
    assert_eq!(project.read(RULE), "Be brief.\n");
}
