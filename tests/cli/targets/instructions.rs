//! Rules in `AGENTS.md` and `GEMINI.md`: every client gets them, and none twice.

use serde_json::json;

use super::project::{ALL_TARGETS, Project};
use crate::support::assert_same;

const RULE: &str = "Indent with tabs.";
const OWN_FILE: &str = ".claude/rules/house.md";

fn project() -> Project {
    let project = Project::new();
    let files = [
        ("rules/house.md", RULE),
        ("rules/api.md", "---\npaths: [api/**]\n---\nVersion it.\n"),
    ];
    project.package(
        "team",
        json!({ "rules": ["rules/house.md", "rules/api.md"] }),
        &files,
    );
    project
}

/// How often the rule is in Claude's own file, `AGENTS.md` and `GEMINI.md`.
#[track_caller]
fn copies(project: &Project) -> [usize; 3] {
    project.orchex("check").ok();
    let tree = project.snapshot();
    [OWN_FILE, "AGENTS.md", "GEMINI.md"]
        .map(|file| tree.get(file).map_or(0, |text| text.matches(RULE).count()))
}

#[test]
fn the_default_is_claude_alone() {
    let project = project();
    project.setup("").ok();
    assert_eq!(copies(&project), [1, 0, 0]);
    assert!(
        [".codex", ".gemini", ".agents"]
            .iter()
            .all(|folder| !project.exists(folder))
    );
}

#[test]
fn the_block_leaves_the_users_text_alone() {
    let project = project();
    for file in &["CLAUDE.md", "AGENTS.md", "GEMINI.md"] {
        project.write(file, "# Mine\r\n\r\nSee `@AGENTS.md`.\r\n");
    }
    let before = project.snapshot();
    project.setup(ALL_TARGETS).ok();
    assert_eq!(copies(&project), [1, 1, 1]);
    let text = project.read("AGENTS.md");
    assert!(text.starts_with(&before["AGENTS.md"]), "{text}");
    assert!(
        text.contains(".claude/rules/api.md") && !text.contains("Version it."),
        "{text}"
    );
    project.orchex("uninstall --all").ok();
    assert_same(&before, &project.snapshot());
}

#[test]
fn claude_loses_its_own_copy_while_it_reads_the_block() {
    let ways: [fn(&Project); 4] = [
        |project| project.write("CLAUDE.md", "@AGENTS.md\n"),
        |project| {
            project.write("CLAUDE.md", "See @docs/more.md.\n");
            project.write("docs/more.md", "@../AGENTS.md\n");
        },
        |project| project.link("CLAUDE.md", "AGENTS.md"),
        // Without a CLAUDE.md, Claude Code reads AGENTS.md by itself.
        |_| {},
    ];
    for (index, arrange) in ways.iter().enumerate() {
        let project = project();
        project.setup(ALL_TARGETS).ok();
        assert_eq!(copies(&project), [1, 1, 1]);
        project.remove("CLAUDE.md");
        arrange(&project);
        project.orchex("sync").ok();
        assert_eq!(copies(&project), [0, 1, 1], "way {index}");
        assert!(project.exists(".claude/rules/api.md"));

        project.sh("rm -f CLAUDE.md; echo mine > CLAUDE.md").ok();
        project.orchex("sync").ok();
        assert_eq!(copies(&project), [1, 1, 1], "way {index}");
    }
}

#[test]
fn one_block_serves_all_where_the_other_files_lead_to_agents_md() {
    let ways: [fn(&Project); 2] = [
        |project| project.write("GEMINI.md", "@./AGENTS.md\n"),
        |project| project.link("GEMINI.md", "AGENTS.md"),
    ];
    for arrange in ways {
        let project = project();
        project.write("AGENTS.md", "# Mine\n");
        arrange(&project);
        project.setup(ALL_TARGETS).ok();
        assert_eq!(copies(&project), [0, 1, 0]);
        assert!(project.read("CLAUDE.md").contains("\n@AGENTS.md"));
    }
}

#[test]
fn an_excluded_block_takes_no_rule_from_the_others() {
    let project = project();
    for file in &["CLAUDE.md", "GEMINI.md"] {
        project.write(file, "@AGENTS.md\n");
    }
    project.write(
        ".claude/orchestra.json",
        json!({ "exclude": ["AGENTS.md#block"] }).to_string(),
    );
    project.setup(ALL_TARGETS).ok();
    assert_eq!(copies(&project), [1, 0, 1]);
    assert_eq!(project.fate("codex", "house")["state"], "dropped");
}

#[test]
fn what_codex_would_cut_off_is_reported() {
    let project = project();
    project.write("AGENTS.md", "A line of mine.\n".repeat(2100));
    project
        .setup("--target codex")
        .ok()
        .says("project_doc_max_bytes");
    assert_eq!(project.fate("codex", "AGENTS.md")["state"], "degraded");
}

#[test]
fn context_commands_cover_the_instruction_files_alone() {
    let project = project();
    project.setup(ALL_TARGETS).ok();
    for command in ["build", "sync"] {
        project.write("../catalog/packages/team/rules/house.md", command);
        project
            .orchex("context check")
            .exits(1)
            .says("AGENTS.md")
            .says("GEMINI.md")
            .omits(OWN_FILE);
        project.orchex(&format!("context {command}")).ok();
        assert!(project.read("GEMINI.md").contains(command));
        project.orchex("context check").ok();
        project
            .orchex("check")
            .exits(1)
            .says(OWN_FILE)
            .omits("AGENTS.md");
    }
}

#[test]
fn an_import_in_a_comment_or_a_fence_leaves_claude_its_rules() {
    for text in [
        "<!-- @AGENTS.md -->",
        "~~~\n@AGENTS.md\n~~~",
        "<div>\n@AGENTS.md\n</div>",
    ] {
        let project = project();
        project.write("CLAUDE.md", format!("# x\n{text}\n"));
        project.write("AGENTS.md", "mine\n");
        project.setup("--target claude --target codex").ok();
        assert_eq!(copies(&project), [1, 1, 0], "{text}");
    }
}
