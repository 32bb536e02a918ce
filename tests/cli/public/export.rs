//! `export`.

use serde_json::json;

use crate::support::Sandbox;

const EXPORT: &str = "export --project ../catalog --into ../out";
const PLUGIN: &str = "../out/plugins/team";

fn with_catalog() -> Sandbox {
    let project = Sandbox::new();
    let manifest = json!({
        "version": "1.0.0",
        "depends": ["base"],
        "skills": ["ship"],
        "rules": ["rules/house.md"],
        "commands": ["commands/go.md"],
        "assets": ["data/list.txt"],
        "guards": ["guards.yaml"],
        "vars": { "test": { "default": "make" } },
        "permissions": { "deny": ["Read(.env)"] },
        "mcp_servers": { "docs": { "command": "docs" } },
        "hooks": { "Stop": ["done.sh", { "builtin": "project-guards" }] },
    });
    let files = [
        ("rules/house.md", "Say \"$HOME\" and `pwd`.\n"),
        (
            "commands/go.md",
            "Read .claude/data/list.txt with mcp__docs__find.\n",
        ),
        ("data/list.txt", "List.\n"),
        ("guards.yaml", "guards: []\n"),
        ("hooks/done.sh", "echo done\n"),
    ];
    project.package("team", manifest, &files);
    project.package(
        "base",
        json!({ "rules": "base.md" }),
        &[("base.md", "Base.\n")],
    );
    let composition = "name: ship\nfrontmatter: { description: Ships. }\npolicies: [test]\n";
    project.facet("compositions/ship.yaml", composition);
    project.facet("policies/test.md", "Run {{ vars.test }}.\n");
    project
}

#[test]
fn a_composed_package_becomes_a_plugin_and_the_rest_is_named() {
    let project = with_catalog();
    let run = project
        .orchex(&format!("{EXPORT} team --var test=pytest"))
        .ok();
    run.says("its guards")
        .says("its permissions")
        .says("`project-guards`");

    project.assert_has(&format!("{PLUGIN}/skills/ship/SKILL.md"), "Run pytest.");
    let command = "Read ${CLAUDE_PLUGIN_ROOT}/data/list.txt with mcp__plugin_team_docs__find.";
    project.assert_has(&format!("{PLUGIN}/commands/go.md"), command);
    let manifest = project.json(&format!("{PLUGIN}/.claude-plugin/plugin.json"));
    assert_eq!(manifest["dependencies"], json!(["base"]));
    let extension = project.json(&format!("{PLUGIN}/gemini-extension.json"));
    assert_eq!(extension["mcpServers"]["docs"]["command"], "docs");
    project
        .orchex(&format!("{EXPORT} --var tset=x"))
        .exits(2)
        .says("`test`");
}

#[test]
fn the_export_is_a_source_again() {
    let project = with_catalog();
    project.orchex(EXPORT).ok();
    project
        .orchex("add ../out team")
        .ok()
        .omits("comes without");
    project.assert_has(".claude/skills/ship/SKILL.md", "Run make.");
    let start = project.hook("SessionStart", json!({}));
    start
        .tells_model("Say \"$HOME\" and `pwd`.")
        .tells_model("Base.");
}

#[test]
fn it_repeats_checks_and_removes_only_what_it_wrote() {
    let project = with_catalog();
    let check = format!("{EXPORT} --check");
    project.orchex(&check).exits(1);
    assert!(!project.exists("../out"));
    project.orchex(EXPORT).ok();
    project.write("../out/README.md", "Mine.\n");
    project.write(&format!("{PLUGIN}/NOTES.md"), "Mine.\n");
    let before = project.snapshot_of("../out");
    project.orchex(EXPORT).ok().says("Up to date");
    project.orchex(&check).ok();
    assert_eq!(project.snapshot_of("../out"), before);

    project.facet("policies/test.md", "Test.\n");
    project
        .orchex(&check)
        .exits(1)
        .says("skills/ship/SKILL.md")
        .says("keeps its version");
    project.orchex(&format!("{EXPORT} base")).ok();
    let left = project.sh("cd ../out && ls plugins/team README.md").ok();
    left.says("NOTES.md").omits("skills");
    assert!(!project.exists("../out/.claude"));
}

#[test]
fn a_file_that_is_not_as_an_export_left_it_stops_the_run() {
    let project = with_catalog();
    project.orchex(EXPORT).ok();
    let skill = format!("{PLUGIN}/skills/ship/SKILL.md");
    project.append(&skill, "Mine.\n");
    project.orchex(EXPORT).exits(1).says("conflict");
    project.assert_has(&skill, "Mine.");
    project.orchex(&format!("{EXPORT} --force")).ok();
    assert!(!project.read(&skill).contains("Mine."));
}

#[test]
fn force_saves_the_edit_that_it_replaces() {
    let project = with_catalog();
    project.orchex(EXPORT).ok();
    let skill = "plugins/team/skills/ship/SKILL.md";
    project.append(&format!("../out/{skill}"), "Mine.\n");

    let done = project
        .orchex(&format!("{EXPORT} --force --json"))
        .ok()
        .json();
    let backups = std::path::Path::new(done["backups"].as_str().unwrap());
    let saved = std::fs::read_to_string(backups.join(skill)).unwrap();
    assert!(saved.contains("Mine."), "{saved}");
    project.orchex(&format!("{EXPORT} --check")).ok();
}

#[test]
fn outside_a_catalog_or_without_a_required_value_nothing_is_written() {
    let project = with_catalog();
    project
        .orchex("export --into ../out")
        .exits(2)
        .says("no catalog");
    project.package("base", json!({ "vars": { "host": {} } }), &[]);
    project.orchex(EXPORT).exits(2).says("--var host=");
    assert!(!project.exists("../out"));
}
