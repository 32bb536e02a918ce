//! The harness, secrets and generated files.

use serde_json::json;

use super::project::{GUARDS, LOCAL_CONFIG, guarded};

#[test]
fn the_harness_can_be_read_but_not_changed() {
    let project = guarded();
    let harness = [
        GUARDS,
        LOCAL_CONFIG,
        ".claude/hooks/a/b.sh",
        ".claude/settings.json",
        "a/../.claude/orchestra.json",
    ];
    for file in harness {
        project.before("Read", file).stays_silent();
        for tool in ["Edit", "Write", "MultiEdit"] {
            project
                .before(tool, file)
                .decides("deny")
                .says("protect-harness");
        }
    }
    for file in [
        "settings.json",
        "src/hooks/a.ts",
        ".claude/hooks.md",
        ".claude/rules/mine.md",
        ".claude/facets/a.md",
    ] {
        project.before("Write", file).stays_silent();
    }
}

#[test]
fn secrets_are_not_read_but_examples_are() {
    let project = guarded();
    for file in [
        ".env",
        "api/.env",
        ".env.local",
        ".env.prod-eu",
        "../home/.env",
    ] {
        project
            .before("Read", file)
            .decides("deny")
            .says("protect-env");
    }
    project.write("python/.env/pyvenv.cfg", "");
    for file in [
        ".env.example",
        "api/.env.local.sample",
        "src/env.ts",
        "python/.env",
        "python/.env/pyvenv.cfg",
    ] {
        project.before("Read", file).stays_silent();
    }
    project
        .hook(
            "PreToolUse",
            json!({ "tool_name": "Grep", "tool_input": { "glob": "**/.env*" } }),
        )
        .decides("deny");
    project
        .hook(
            "PreToolUse",
            json!({ "tool_name": "Grep", "tool_input": { "pattern": ".env" } }),
        )
        .stays_silent();
}

#[test]
#[cfg(unix)]
fn a_link_does_not_hide_a_protected_file() {
    let project = guarded();
    project
        .sh("touch .env && ln -s .env vars && ln -s .claude agent")
        .ok();
    project.before("Read", "vars").decides("deny");
    project.before("Write", "agent/guards.yaml").decides("deny");
}

#[test]
fn an_edit_to_a_generated_file_is_pointed_to_its_facet() {
    let project = guarded();
    project.write(
        ".claude/facets/compositions/ship.yaml",
        "name: ship\ndescription: Ships.\ninstruction: ship\n",
    );
    project.write(".claude/facets/instructions/ship.md", "Tag it.\n");
    project.orchex("sync").ok();
    project
        .before("Edit", ".claude/skills/ship/SKILL.md")
        .decides("deny")
        .says("protect-generated")
        .says("instructions/ship.md");
    project
        .bash("echo more >> .claude/skills/ship/SKILL.md")
        .decides("deny");
    project
        .before("Write", ".claude/skills/ship/notes.local.md")
        .stays_silent();
    project
        .before("Edit", ".claude/facets/instructions/ship.md")
        .stays_silent();
}

#[test]
fn the_generated_block_is_guarded_and_the_text_around_it_is_not() {
    let project = guarded();
    project.write("AGENTS.md", "Use tabs.\n");
    project.write(
        ".claude/facets/compositions/tag.yaml",
        "type: rule\ninstruction: |\n  Tag it.\n",
    );
    project.orchex("setup essential --target codex").ok();
    let edit = |old: &str| {
        let input = json!({ "file_path": "AGENTS.md", "old_string": old, "new_string": "x" });
        project.hook(
            "PreToolUse",
            json!({ "tool_name": "Edit", "tool_input": input }),
        )
    };
    edit("Tag it.").decides("deny").says("orchex why AGENTS.md");
    edit("Use tabs.").omits("deny");
    project
        .orchex("why AGENTS.md")
        .ok()
        .says("compositions/tag.yaml");
}
