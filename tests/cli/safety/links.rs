//! Symbolic links into sources, and between outputs.
#![cfg(unix)]

use serde_json::json;

use crate::support::team::*;
use crate::support::{Sandbox, assert_same};

fn skill(name: &str) -> String {
    format!("---\nname: {name}\ndescription: Mine.\n---\nText.\n")
}

#[test]
fn a_source_behind_a_linked_folder_outlives_every_way_to_uninstall() {
    let ways: [fn(&Sandbox); 3] = [
        |project| _ = project.orchex("uninstall mine").ok(),
        |project| _ = project.orchex("uninstall --all --force").ok(),
        |project| {
            project.write(INTENT, r#"{"installed_packages": []}"#);
            project.orchex("sync --force").ok();
        },
    ];
    for (source, target) in [("../mine", "../../mine/skills"), (".", "../skills")] {
        for leave in ways {
            let project = Sandbox::named(if source == "." { "mine" } else { "app" });
            project.write(&format!("{source}/skills/a/SKILL.md"), skill("a"));
            let link = format!("mkdir .claude && ln -s {target} .claude/skills");
            project.sh(&link).ok();
            project
                .orchex(&format!("source add {source} --name mine"))
                .ok();
            project.orchex("install mine").ok();
            project.write(&format!("{source}/skills/b/SKILL.md"), skill("b"));
            project.orchex("sync").ok();

            let before = project.snapshot_of(&format!("{source}/skills"));
            leave(&project);
            assert_same(&before, &project.snapshot_of(&format!("{source}/skills")));
        }
    }
}

#[test]
fn force_does_not_write_into_a_source_or_the_facets() {
    for target in [POLICY, ".claude/facets/policies/own.md"] {
        let project = installed();
        project.write(target, "Use tabs.\n");
        project.remove(RULE);
        std::os::unix::fs::symlink(project.path(target), project.path(RULE)).unwrap();
        project.orchex("sync --force").exits(1).says("leads into");
        project.orchex("uninstall --all --force").ok();
        assert_eq!(project.read(target), "Use tabs.\n");
    }
}

#[test]
fn a_project_that_is_its_own_source_still_gets_and_loses_its_outputs() {
    let project = offered();
    project.write("docs/agents.md", "# Mine\n");
    project
        .sh("mv ../catalog/* . && ln -s docs/agents.md AGENTS.md")
        .ok();
    let before = project.snapshot();
    project
        .orchex("setup all --source . --target claude --target codex")
        .ok();
    project.assert_has(SHIP, "Use tabs.");
    project.orchex("uninstall --all").ok();
    assert_same(&before, &project.snapshot());
}

#[test]
fn two_outputs_that_are_one_file_are_refused_by_name() {
    for (link, first, second) in [
        (
            "ln -s ../.claude/agents .gemini/agents",
            AGENT,
            ".gemini/agents/dba.md",
        ),
        (
            "ln -s ../.claude/settings.json .codex/hooks.json",
            SETTINGS,
            ".codex/hooks.json",
        ),
    ] {
        let project = offered();
        // Each client has its own names for tools.
        let recipe = "../catalog/facets/compositions/dba.yaml";
        project.append(recipe, "frontmatter:\n  tools: Read\n");
        project
            .sh(&format!("mkdir -p .claude/agents .gemini .codex && {link}"))
            .ok();
        project
            .unchanged_by(&format!(
                "{SETUP} --target claude --target codex --target gemini"
            ))
            .exits(2)
            .says(&format!("{first} and {second} are one file"));
    }
}

#[test]
fn a_skill_may_be_linked_between_two_clients() {
    let project = offered();
    let script = "mkdir -p .claude/skills .agents/skills/triage \
                  && ln -s ../../.agents/skills/triage .claude/skills/";
    project.sh(script).ok();
    for number in 0..8 {
        project.write(
            &format!("../catalog/packages/team/skills/triage/{number}.md"),
            "x\n",
        );
    }
    project
        .orchex(&format!("{SETUP} --target claude --target codex"))
        .ok();
    project.assert_settled();
}

/// Turns the committed links into what git checks out where it cannot make any.
fn check_out_as_text(project: &Sandbox, links: &str) {
    project.commit();
    project.git("config core.symlinks false");
    project
        .sh(&format!("rm {links} && git checkout -q -- {links}"))
        .ok();
}

#[test]
fn a_link_that_is_checked_out_as_text_is_not_written_to() {
    for (link, target, make) in [
        ("AGENTS.md", "CLAUDE.md", "echo mine > CLAUDE.md"),
        (SETTINGS, "../shared.json", "echo {} > shared.json"),
        (RULE, "../../house.md", "mkdir .claude/rules"),
        (".claude/agents", "../agents", "mkdir agents"),
    ] {
        let project = offered();
        project
            .sh(&format!("mkdir .claude && {make} && ln -s {target} {link}"))
            .ok();
        project
            .orchex(&format!("{SETUP} --target claude --target codex"))
            .ok();
        check_out_as_text(&project, link);
        project
            .unchanged_by("sync --force")
            .exits(1)
            .says("checked out as text");
        project
            .unchanged_by("sync --hook")
            .ok()
            .says("core.symlinks");
        project.orchex("uninstall --all --force").ok();
        assert_eq!(project.read(link), target);
    }
}

#[test]
fn a_second_name_that_is_checked_out_as_text_changes_no_output() {
    let project = offered();
    let script = "mkdir -p .agents .claude/skills && ln -s ../.claude/skills .agents/skills \
                  && echo mine > AGENTS.md && ln -s AGENTS.md CLAUDE.md";
    project.sh(script).ok();
    project
        .orchex(&format!("{SETUP} --target claude --target codex"))
        .ok();
    check_out_as_text(&project, "CLAUDE.md .agents/skills");
    project.unchanged_by("check").ok().says("no client follows");
}

#[test]
fn a_short_file_that_is_no_link_gets_its_block() {
    let project = offered();
    project.write(".gitignore", "target");
    project.commit();
    project.set_up().assert_has(".gitignore", "orchex:begin");
}

#[test]
fn a_missing_final_line_break_comes_back_under_another_name() {
    let project = installed();
    project.write("AGENTS.md", "# Mine");
    project.sh("ln -s AGENTS.md GEMINI.md").ok();
    for targets in [json!(["gemini"]), json!(["gemini", "codex"])] {
        project.set_intent("targets", targets);
        project.orchex("sync").ok();
    }
    project.orchex("uninstall --all").ok();
    assert_eq!(project.read("AGENTS.md"), "# Mine");
}

#[test]
fn a_shared_file_never_grows_past_what_can_be_read() {
    let project = offered();
    project.write(".gitignore", "#".repeat((8 << 20) - 10));
    project
        .unchanged_by(SETUP)
        .exits(2)
        .says(".gitignore")
        .says("8 MiB");
}

#[test]
fn an_executable_bit_that_even_the_lock_has_is_not_stale() {
    let project = installed();
    project.sh(&format!("chmod +x {RULE}")).ok();
    assert_eq!(project.state_of(RULE), "stale");
    project.sh("chmod -R +x .claude").ok();
    project.assert_settled();
}
