//! Skills, agents and commands for each target, what `status` says of them, and their ownership.

use serde_json::json;

use super::project::{ALL_TARGETS, Project};
use crate::support::assert_same;

fn agent(fields: &str) -> String {
    format!("---\nname: reader\ndescription: Reads.\n{fields}\n---\nRead \"\"\" and \\n.\n")
}

fn project() -> Project {
    let project = Project::new();
    let manifest = json!({
        "rules": ["rules/house.md"],
        "skills": ["ship"],
        "agents": ["agents/reader.md"],
        "commands": ["commands/go.md"],
        "permissions": { "deny": ["Read(/secret)"] },
        "mcp_servers": { "docs": { "command": "cat" } },
    });
    let reader = agent("tools: Read, Bash(ls:*)\nmodel: sonnet");
    let files = [
        ("rules/house.md", "Be brief."),
        ("agents/reader.md", &reader),
        ("commands/go.md", "Go to $ARGUMENTS"),
    ];
    project.package("team", manifest, &files);
    project.facet(
        "compositions/ship.yaml",
        "name: ship\ndescription: Ships.\ninstruction: ship\n",
    );
    project.facet("instructions/ship.md", "Tag it.");
    project
}

#[test]
fn each_client_gets_its_own_format() {
    let project = project();
    project.setup(ALL_TARGETS).ok();
    assert_eq!(
        project.read(".agents/skills/ship/SKILL.md"),
        project.read(".claude/skills/ship/SKILL.md")
    );
    assert_eq!(
        project.toml(".codex/agents/reader.toml"),
        json!({
            "name": "reader", "description": "Reads.", "sandbox_mode": "read-only",
            "developer_instructions": "Read \"\"\" and \\n.\n",
        })
    );
    assert_eq!(
        project.read(".gemini/agents/reader.md"),
        agent("tools:\n- read_file\n- read_many_files").replace("---\nRead", "---\n\nRead")
    );
    assert_eq!(
        project.toml(".gemini/commands/go.toml")["prompt"],
        "Go to {{args}}"
    );
}

#[test]
fn a_gemini_agent_gets_the_mcp_tools_that_it_may_use_and_no_others() {
    let project = project();
    for (fields, expected) in [
        (
            "tools: mcp__docs, mcp__db__get",
            vec!["mcp_docs_*", "mcp_db_get"],
        ),
        (
            "tools: mcp__docs, mcp__db__get, mcp__db__put\n\
             disallowedTools: mcp__docs__put, mcp__db__put",
            vec!["mcp_db_get"],
        ),
        ("disallowedTools: Bash", vec!["mcp_*"]),
        ("disallowedTools: mcp__db", vec![]),
    ] {
        project.write("../catalog/packages/team/agents/reader.md", agent(fields));
        project.setup("--target gemini").ok();
        let text = project.read(".gemini/agents/reader.md");
        let tools: Vec<&str> = text
            .split_whitespace()
            .filter(|word| word.starts_with("mcp_"))
            .collect();
        assert_eq!(tools, expected, "{fields}");
    }
}

#[test]
fn losses_are_reported_and_access_is_never_widened_in_silence() {
    let project = project();
    project.setup(ALL_TARGETS).ok().says("access is wider");
    for (target, name, state, widens) in [
        ("claude", "reader", "delivered", false),
        ("codex", "ship", "delivered", false),
        ("codex", "reader", "degraded", false),
        ("gemini", "reader", "degraded", false),
        ("codex", "go", "dropped", false),
        (
            "gemini",
            "permissions.deny Read(/secret)",
            "delivered",
            false,
        ),
        ("codex", "permissions.deny Read(/secret)", "dropped", true),
    ] {
        let fate = project.fate(target, name);
        assert!(
            fate["state"] == state && fate["widens_access"] == widens,
            "{fate}"
        );
    }
    project
        .orchex("status")
        .ok()
        .says("degraded")
        .says("dropped")
        .says("(wider access)");
    project.orchex("sync").ok().omits("wider");
}

#[test]
fn check_why_and_conflicts_cover_every_target() {
    let project = project();
    project.setup(ALL_TARGETS).ok();
    let clean = project.snapshot();
    for (file, owned) in [
        ("AGENTS.md", "brief"),
        ("GEMINI.md", "brief"),
        (".agents/skills/ship/SKILL.md", "Tag"),
        (".codex/agents/reader.toml", "Reads"),
        (".gemini/agents/reader.md", "Reads"),
        (".codex/config.toml", "cat"),
        (".gemini/settings.json", "cat"),
        (".mcp.json", "cat"),
    ] {
        project.orchex(&format!("why {file}")).ok().says("team");
        let edited = clean[file].replace(owned, "mine");
        project.write(file, &edited);
        project.orchex("check").exits(1).says(file);
        project.orchex("sync").exits(1).says(file);
        assert_eq!(project.read(file), edited);
        project.orchex("sync --force").ok();
        assert_same(&clean, &project.snapshot());
    }
}

#[test]
fn the_users_config_keeps_its_comments_through_setup_and_uninstall() {
    let project = project();
    project.write(
        ".codex/config.toml",
        "# Ours.\nmodel = 'm'  # why\n\n[mcp_servers.mine]\ncommand = \"x\"\n# The end.\n",
    );
    project.write(".gemini/settings.json", "{\n\t// Ours.\n\t\"ui\": {}\n}\n");
    project.write("CLAUDE.md", "Mine.\n");
    let before = project.snapshot();
    project.setup(ALL_TARGETS).ok();
    let config = project.read(".codex/config.toml");
    assert!(
        before[".codex/config.toml"]
            .lines()
            .all(|line| config.contains(line)),
        "{config}"
    );
    assert!(config.contains("[mcp_servers.docs]"), "{config}");
    project.orchex("uninstall --all").ok();
    assert_same(&before, &project.snapshot());
}

#[test]
fn a_target_that_is_taken_out_leaves_nothing() {
    let project = project();
    project.setup("").ok();
    let (before, intent) = (project.snapshot(), project.read(".claude/orchestra.json"));
    project.setup(ALL_TARGETS).ok();
    project.write(".claude/orchestra.json", intent);
    project.orchex("sync").ok();
    assert_same(&before, &project.snapshot());
}

#[test]
fn an_unparsable_target_config_is_named_and_never_written() {
    for file in [
        ".codex/config.toml",
        ".codex/hooks.json",
        ".gemini/settings.json",
        ".mcp.json",
    ] {
        let project = project();
        project.write(file, "[[ {");
        project.setup(ALL_TARGETS).exits(2).says(file);
        assert_eq!(project.read(file), "[[ {");
    }
}

#[test]
fn facet_build_adds_a_target_for_good() {
    let project = project();
    project.setup("").ok();
    project
        .orchex("facet build --target codex --name ship")
        .ok();
    assert!(
        project
            .read(".agents/skills/ship/SKILL.md")
            .contains("Tag it.")
            && !project.exists("AGENTS.md")
    );
    project.orchex("facet build --target codex").ok();
    assert_eq!(
        project.json(".claude/orchestra.json")["targets"],
        json!(["claude", "codex"])
    );
    project.orchex("check").ok();
}

#[test]
fn facet_build_needs_a_setup_or_facets_of_the_projects_own() {
    let project = Project::new();
    project
        .orchex("facet build --target codex")
        .exits(2)
        .says("orchex setup");
    project.write(
        ".claude/facets/compositions/own.yaml",
        "name: own\ndescription: Ours.\ninstruction: own\n",
    );
    project.write(".claude/facets/instructions/own.md", "Do it.");
    project.orchex("facet build --target codex").ok();
    assert!(
        project
            .read(".agents/skills/own/SKILL.md")
            .contains("Do it.")
    );
}
