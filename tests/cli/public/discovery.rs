//! Where skills are found, and what is no skill.

use serde_json::json;

use super::{agent, installed, market, skill};
use crate::support::{INTENT, Sandbox};

#[test]
fn skills_are_found_wherever_people_keep_them() {
    for place in [
        "skills/topic",
        "skills/.picked",
        "skills/docs",
        ".claude/skills",
        ".agents/skills",
        ".github/skills",
        "tool/components/skills/web",
        ".",
    ] {
        let project = Sandbox::new();
        skill(&project, &format!("kit/{place}/one"), "One.");
        skill(&project, &format!("kit/{place}/two"), "Two.");
        project.orchex("add ../kit two").ok();
        assert_eq!(installed(&project, "skills"), "two", "{place}");
        project.orchex("add ../kit").ok();
        assert_eq!(installed(&project, "skills"), "one two", "{place}");
        assert_eq!(project.json(INTENT)["installed_packages"], json!(["kit"]));

        skill(&project, &format!("kit/{place}/three"), "Three.");
        project.orchex("sync").ok();
        assert_eq!(installed(&project, "skills"), "one three two", "{place}");
    }
}

#[test]
fn copies_translations_templates_and_fixtures_are_no_skills() {
    let project = Sandbox::new();
    for folder in [
        "skills/real",
        "skills/real/examples/inner",
        ".claude/skills/real",
        "zh-CN/skills/real",
        "docs/ja/skills/other",
        "template",
        "tests/fixtures/broken",
        "node_modules/lib/skills/lib",
    ] {
        skill(&project, &format!("kit/{folder}"), folder);
    }
    project
        .orchex("add ../kit")
        .ok()
        .says("tests/fixtures/broken");
    assert_eq!(installed(&project, "skills"), "real");
    project.assert_has(".claude/skills/real/SKILL.md", "\nskills/real\n");
}

#[test]
fn two_skills_of_one_name_in_two_categories_both_arrive() {
    let project = Sandbox::new();
    skill(&project, "kit/skills/api/review", "Of APIs.");
    skill(&project, "kit/skills/web/review", "Of pages.");
    project.orchex("add ../kit").ok();
    assert_eq!(installed(&project, "skills"), "review web-review");
    project.assert_has(".claude/skills/web-review/SKILL.md", "name: web-review");
}

#[test]
fn a_project_that_only_has_skills_gives_none_of_its_own_tools() {
    let project = Sandbox::new();
    skill(&project, "app/.claude/skills/ship", "Ship.");
    project.write("../app/.mcp.json", r#"{ "db": { "command": "db" } }"#);
    project.write("../app/build.sh", "make\n");
    project.publish("app", "v1");
    project.orchex(&format!("add {}", project.url("app"))).ok();
    assert!(!project.exists(".mcp.json"));
}

#[test]
fn an_address_without_content_says_what_was_looked_for() {
    let project = Sandbox::new();
    skill(&project, "kit/examples/demo", "Demo.");
    let run = project.unchanged_by("add ../kit").exits(2);
    run.says("SKILL.md").says("examples/demo");
    project.orchex("add ../kit/examples/demo").ok();
}

#[test]
fn one_skill_of_a_marketplace_keeps_its_name_and_brings_nothing_else() {
    let project = market(&["kit", "other"]);
    skill(&project, "market/kit/skills/plan", "Then use kit:build.");
    skill(&project, "market/kit/skills/build", "Build.");
    agent(&project, "market/kit/agents/worker.md", "worker", "Work.");
    project
        .orchex("add ../market plan")
        .ok()
        .says("`plan` comes without build, which it mentions; run `orchex install build`");
    assert_eq!(installed(&project, "skills"), "plan");
    assert!(!project.exists(".claude/agents"));
    project.orchex("list build").ok().says("kit");

    project.orchex("install build").ok();
    project.assert_has(".claude/skills/plan/SKILL.md", "Then use build.");
    project.orchex("add ../market plna").exits(2).says("`plan`");

    skill(&project, "market/kit/skills/look", "Here.");
    skill(&project, "market/other/skills/look", "There.");
    project
        .unchanged_by("add ../market look")
        .exits(2)
        .says("kit and other");
}

#[test]
fn copilots_marketplace_is_read() {
    let project = Sandbox::new();
    let listing = json!({ "plugins": [{ "name": "kit", "source": "./plugins/kit" }] });
    project.write(
        "../market/.github/plugin/marketplace.json",
        listing.to_string(),
    );
    let manifest = json!({ "name": "kit", "agents": ["./own/lead.agent.md"] });
    project.write("../market/plugins/kit/plugin.json", manifest.to_string());
    project.write(
        "../market/plugins/kit/own/lead.agent.md",
        "---\ndescription: Leads.\n---\nLead.\n",
    );
    project.orchex("add ../market").ok();
    project.assert_has(".claude/agents/lead.md", "name: lead");
}

#[test]
fn an_apm_package_is_read() {
    let project = Sandbox::new();
    project.write(
        "../kit/apm.yml",
        "name: kit\ndependencies:\n  apm: [acme/base]\n",
    );
    skill(&project, "kit/.apm/skills/plan", "Plan.");
    agent(&project, "kit/.apm/agents/lead.agent.md", "lead", "Lead.");
    project.write("../kit/.apm/prompts/go.prompt.md", "Go.\n");
    let instructions = "---\napplyTo: '**/*.py, src/**'\n---\nUse types.\n";
    project.write(
        "../kit/.apm/instructions/python.instructions.md",
        instructions,
    );
    project.orchex("add ../kit").ok().says("apm.yml depends on");
    for file in ["skills/plan/SKILL.md", "agents/lead.md", "commands/go.md"] {
        assert!(project.exists(&format!(".claude/{file}")), "{file}");
    }
    project.assert_has(".claude/rules/python.md", "paths:");
}

#[test]
fn a_submodule_is_fetched_pinned_and_fetched_again_in_a_clone() {
    let project = Sandbox::new();
    skill(&project, "db", "First.");
    project.publish("db", "v1");
    skill(&project, "kit/skills/own", "Own.");
    project.publish("kit", "v1");
    let add = "git -c protocol.file.allow=always submodule -q add";
    project
        .sh(&format!(
            "cd ../kit && {add} {} skills/db",
            project.url("db")
        ))
        .ok();
    project
        .sh("cd ../kit && git config -f .gitmodules submodule.skills/db.url ../db")
        .ok();
    project.publish("kit", "v2");
    skill(&project, "db", "Second.");
    project.publish("db", "v2");

    project.orchex(&format!("add {}", project.url("kit"))).ok();
    project.assert_has(".claude/skills/db/SKILL.md", "First.");
    project.as_fresh_clone();
    project.orchex("check").ok();

    project.remove("../db");
    project.publish("kit", "v3");
    project
        .orchex("update")
        .ok()
        .says("submodules are left out");
}
