//! `{{ vars.NAME }}` in packages and in a project's own facets.

use serde_json::json;

use crate::support::Sandbox;

const SKILL: &str = ".claude/skills/release/SKILL.md";
const SCRIPT: &str = ".claude/skills/release/scripts/run.sh";
const TEXT: &str = "---\nname: release\ndescription: Release {{ vars.branch }}.\n---\n\
                    Run {{ vars.test }}. Keep ${{ vars.test }}, {{ vars.other }} and {{ x }}.\n";

fn offering() -> Sandbox {
    let project = Sandbox::new();
    let manifest = json!({
        "skills": ["skills/release"],
        "vars": { "test": { "description": "Runs the tests" }, "branch": { "default": "main" } },
        "mcp_servers": { "docs": { "command": "docs", "args": ["{{ vars.test }}"] } },
    });
    let files = [
        ("skills/release/SKILL.md", TEXT),
        ("skills/release/scripts/run.sh", "echo {{ vars.test }}\n"),
    ];
    project.package("service", manifest, &files);
    project.orchex("source add ../catalog").ok();
    project
}

fn filled() -> Sandbox {
    let project = offering();
    project.orchex("install service --var test=pytest").ok();
    project
}

#[test]
fn only_declared_names_are_filled_and_never_in_a_script() {
    let project = filled();
    project.assert_has(SKILL, "description: Release main.");
    project.assert_has(
        SKILL,
        "Run pytest. Keep ${{ vars.test }}, {{ vars.other }} and {{ x }}.",
    );
    assert_eq!(project.read(SCRIPT), "echo {{ vars.test }}\n");
    assert_eq!(project.json(".claude/orchestra.json")["format"], 2);
    project.assert_settled();
}

#[test]
fn a_missing_value_names_the_flag_and_writes_nothing() {
    let refused = offering().unchanged_by("install service").exits(2);
    refused.says("--var test=").says("Runs the tests");
}

#[test]
fn a_value_stays_text_in_yaml_and_json() {
    let project = filled();
    let value = r#"a: "b" # 'c' \ {{ vars.branch }}"#;
    project.set_intent("vars", json!({ "test": value, "branch": value }));
    project.orchex("sync").ok();

    let servers = project.json(".mcp.json");
    assert_eq!(servers["mcpServers"]["docs"]["args"], json!([value]));
    let skill = project.read(SKILL);
    let head: serde_json::Value =
        serde_yaml::from_str(skill.split("---\n").nth(1).unwrap()).unwrap();
    assert_eq!(head["description"], format!("Release {value}."));
    project.assert_has(SKILL, &format!("Run {value}. Keep"));
}

#[test]
fn a_value_with_a_line_break_is_refused() {
    let project = filled();
    project.set_intent("vars", json!({ "test": "one\ntwo" }));
    let refused = project.unchanged_by("sync").exits(2);
    refused.says("has a line break").says("orchestra.json:");
}

#[test]
fn why_says_where_each_value_came_from() {
    let answer = filled().orchex(&format!("why {SKILL}")).ok();
    answer
        .says("pytest")
        .says("orchestra.json")
        .says("manifest.json");
}

#[test]
fn a_value_that_nothing_uses_is_reported() {
    let project = filled();
    project.set_intent("vars", json!({ "test": "pytest", "brnch": "trunk" }));
    project.orchex("sync").says("`brnch`").says("`branch`");
}

#[test]
fn a_catalogs_check_finds_a_variable_that_is_not_declared() {
    let checked = offering().orchex("check --project ../catalog");
    checked.says("other").says("SKILL.md:5");
}

#[test]
fn extract_keeps_the_placeholder_of_a_line_that_was_edited_around() {
    let project = Sandbox::new();
    let recipe = "name: ship\ntype: skill\ndescription: Ship.\ninstruction: ship\n";
    project.write(".claude/facets/compositions/ship.yaml", recipe);
    let facet = ".claude/facets/instructions/ship.md";
    project.write(facet, "Run {{ vars.test }}.\n\nThen push.\n");
    project.orchex("setup essential --var test=pytest").ok();

    let skill = ".claude/skills/ship/SKILL.md";
    project.replace(skill, "Run pytest.", "Run pytest twice.");
    project.orchex("facet extract").ok();
    assert_eq!(
        project.read(facet),
        "Run {{ vars.test }} twice.\n\nThen push.\n"
    );
    project.assert_settled();
}
