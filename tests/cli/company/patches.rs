//! Changing somebody else's text without freezing it: patches, overrides and excludes.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::team::{POLICY, SHIP, installed};

const SKILL: &str = ".claude/skills/review/SKILL.md";
const CODEX_SKILL: &str = ".agents/skills/review/SKILL.md";
const SOURCE: &str = "../catalog/packages/kit/skills/review/SKILL.md";
const PATCH: &str = ".claude/patches/skills/review/SKILL.md.patch";
const TEXT: &str =
    "---\nname: review\ndescription: Review.\n---\nOne.\nTwo.\nThree.\nFour.\nFive.\nSix.\n";

fn with_kit() -> Sandbox {
    let project = Sandbox::new();
    let manifest = json!({
        "skills": ["skills/review"],
        "mcp_servers": { "docs": { "command": "docs" } },
    });
    project.package("kit", manifest, &[("skills/review/SKILL.md", TEXT)]);
    let setup = "setup all --source ../catalog --target claude,codex";
    project.orchex(setup).ok();
    project
}

fn patched() -> Sandbox {
    let project = with_kit();
    project.replace(SKILL, "Six.", "Six, and ours.");
    project.orchex("patch").ok();
    project
}

#[test]
fn a_patch_reaches_every_target_and_outlives_a_change_of_the_source() {
    let project = patched();
    project.assert_has(PATCH, "+Six, and ours.");
    project.replace(SOURCE, "One.\n", "Zero.\nOne!\n");
    project.orchex("sync").ok();
    for skill in [SKILL, CODEX_SKILL] {
        project.assert_has(skill, "Zero.\nOne!\n");
        project.assert_has(skill, "Six, and ours.");
    }
    project.assert_settled();

    project.remove(PATCH);
    project.orchex("sync").ok();
    assert_eq!(project.read(SKILL), project.read(SOURCE));
}

#[test]
fn a_hunk_that_no_longer_applies_is_a_conflict_and_the_files_stay() {
    let project = patched();
    let before = project.read(SKILL);
    project.replace(SOURCE, "Six.", "Seven.");
    project.orchex("sync").exits(1).says(PATCH).says("@@");
    project.orchex("check").exits(1);
    assert_eq!(project.read(SKILL), before);
    assert_eq!(project.read(CODEX_SKILL), before);
}

#[test]
fn a_conflict_over_an_edited_copy_offers_a_patch() {
    let project = with_kit();
    project.append(SKILL, "Ours.\n");
    project.replace(SOURCE, "One.", "One!");
    project.orchex("sync").exits(1).says("orchex patch");
}

#[test]
fn a_broken_patch_is_an_error_with_its_line() {
    let project = patched();
    project.replace(PATCH, "@@ -", "@@ x");
    let refused = project.unchanged_by("sync").exits(2);
    refused.says(&format!("{PATCH}:"));
}

#[test]
fn a_patch_saved_on_windows_applies() {
    let project = patched();
    let saved = format!("\u{feff}{}", project.read(PATCH).replace('\n', "\r\n"));
    project.write(PATCH, saved);
    project.orchex("check").ok();
}

#[test]
fn what_matches_nothing_is_reported() {
    let project = patched();
    project.write(PATCH, project.read(PATCH).replace("/review/", "/reveiw/"));
    project.write(".claude/facets/policies/gone.md", "Ours.\n");
    project.set_intent("exclude", json!(["skills/nosuch"]));
    project
        .orchex("sync")
        .says("this patch matches nothing")
        .says("policies/gone.md")
        .says("`skills/nosuch` matches nothing");
}

#[test]
fn an_override_can_add_to_the_facet_that_it_inherits() {
    let project = installed();
    let own = ".claude/facets/policies/style.md";
    project.write(own, "{{ inherited }}\n\nAnd ours.\n");
    project.append(POLICY, "\nNewly theirs.\n");
    project.orchex("sync").ok();
    project.assert_has(SHIP, "Newly theirs.\n\nAnd ours.");
    project.assert_settled();
}

#[test]
fn excluding_a_skill_or_a_server_holds_for_every_target() {
    let project = with_kit();
    project.set_intent(
        "exclude",
        json!(["skills/review", ".mcp.json#/mcpServers/docs"]),
    );
    project.orchex("sync").ok().omits("matches nothing");
    for path in [SKILL, CODEX_SKILL, ".mcp.json"] {
        assert!(!project.exists(path), "{path} is still there");
    }
    let config = ".codex/config.toml";
    assert!(!project.exists(config) || !project.read(config).contains("docs"));
}

#[test]
fn a_patch_never_moves_to_a_section_that_only_looks_the_same() {
    let project = with_kit();
    let steps = "a.\nb.\nc.\nDeploy.\nd.\ne.\nf.\n";
    let head = "---\nname: review\ndescription: Review.\n---\n";
    project.write(SOURCE, format!("{head}# Staging\n{steps}# Live\n{steps}"));
    project.orchex("sync").ok();
    project.replace(SKILL, "Deploy.", "Deploy at will.");
    project.orchex("patch").ok();

    project.write(SOURCE, format!("{head}# Live\n{steps}"));
    project.orchex("sync").exits(1).says(PATCH);
    project.assert_has(SKILL, "# Staging");
}

#[test]
fn why_names_the_patch() {
    patched().orchex(&format!("why {SKILL}")).ok().says(PATCH);
}

#[test]
fn a_forced_patch_takes_a_file_that_the_lock_calls_stale() {
    let project = patched();
    project.remove(PATCH);
    project.orchex(&format!("patch --force {SKILL}")).ok();
    project.assert_has(SKILL, "Six, and ours.");
    project.assert_has(PATCH, "+Six, and ours.");
    project.assert_settled();
}

#[test]
fn an_edited_skill_that_is_excluded_keeps_all_its_files() {
    let project = with_kit();
    project.write("../catalog/packages/kit/skills/review/list.md", "List.\n");
    project.orchex("sync").ok();
    project.replace(SKILL, "Six.", "Mine.");
    project.set_intent("exclude", json!(["skills/review"]));
    project.orchex("sync").ok();
    project.assert_has(SKILL, "Mine.");
    assert!(project.exists(".claude/skills/review/list.md") && project.exists(CODEX_SKILL));
    project.assert_settled();
}
