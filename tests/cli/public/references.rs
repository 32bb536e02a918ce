//! `PLUGIN:NAME`, and links from one file to another.

use serde_json::json;

use super::{agent, market, skill};

const LEAD: &str = ".claude/skills/lead/SKILL.md";

#[test]
fn only_the_names_of_items_that_exist_change() {
    let project = market(&["kit", "other"]);
    skill(&project, "market/kit/skills/plan", "Plan.");
    skill(&project, "market/other/skills/plan-more", "More.");
    agent(&project, "market/kit/agents/team/w.md", "worker", "Work.");
    project.write("../market/kit/commands/git/push.md", "Push.\n");
    let kept = "kit:plans kit:plan-b my-kit:plan kit: plan kit:none http://kit:80";
    let given = "kit:plan, \"kit:team:worker\", /kit:git:push, kit::plan, other:plan-more.";
    skill(
        &project,
        "market/kit/skills/lead",
        &format!("{given} {kept}"),
    );
    let untouched = "\u{feff}---\r\nname: plain\r\n---\r\nkit:none\r\n";
    project.write("../market/kit/skills/plain/SKILL.md", untouched);
    project.write("../market/kit/skills/plain/run.py", "print('kit:plan')\n");
    project.orchex("add ../market kit other").ok();

    project.assert_has(
        LEAD,
        &format!("plan, \"worker\", /git:push, plan, plan-more. {kept}"),
    );
    assert_eq!(project.read(".claude/skills/plain/SKILL.md"), untouched);
    project.assert_has(".claude/skills/plain/run.py", "kit:plan");
}

#[test]
fn what_a_start_hook_tells_the_model_follows_too() {
    let project = market(&["kit"]);
    skill(&project, "market/kit/skills/plan", "Plan.");
    let hooks = json!({ "SessionStart": [{ "hooks": [{ "command": "echo Use kit:plan." }] }] });
    project.write("../market/kit/hooks/hooks.json", hooks.to_string());
    project.orchex("add ../market").ok();
    project
        .hook("SessionStart", json!({}))
        .tells_model("Use plan.");
}

#[test]
fn links_lead_to_the_same_text_in_every_target() {
    let project = market(&["first", "kit"]);
    skill(&project, "market/first/skills/plan", "Another plan.");
    skill(&project, "market/kit/skills/plan", "Our plan.");
    let links = "[a](../plan/SKILL.md#top) [b](../../tools/list.md) `../../agents/w.md` \
                 [c](notes.md) import '../gone'";
    skill(&project, "market/kit/skills/lead", links);
    project.write("../market/kit/skills/lead/notes.md", "Notes.\n");
    project.write("../market/kit/tools/list.md", "See [more](deep/more.md).\n");
    project.write("../market/kit/tools/deep/more.md", "More.\n");
    agent(&project, "market/kit/agents/w.md", "w", "Work.");
    project.orchex("add ../market first kit").ok();
    project.set_intent("targets", json!(["claude", "codex"]));
    project.orchex("sync").ok();

    let linked = "../../../.claude/linked/kit/tools/list.md";
    let expected = format!(
        "[a](../kit-plan/SKILL.md#top) [b]({linked}) `../../agents/w.md` \
         [c](notes.md) import '../gone'"
    );
    for folder in [".claude/skills/lead", ".agents/skills/lead"] {
        project.assert_has(&format!("{folder}/SKILL.md"), &expected);
        project.assert_has(&format!("{folder}/../kit-plan/SKILL.md"), "Our plan.");
        project.assert_has(&format!("{folder}/{linked}"), "[more](deep/more.md)");
    }
    assert!(project.exists(".claude/linked/kit/tools/deep/more.md"));
    project.orchex("uninstall kit").ok();
    assert!(!project.exists(".claude/linked"));
}

#[test]
fn a_link_to_a_skill_that_is_not_installed_is_named() {
    let project = market(&["kit"]);
    skill(&project, "market/kit/skills/plan", "Plan.");
    skill(&project, "market/kit/skills/lead", "[a](../plan/SKILL.md)");
    project
        .orchex("add ../market lead")
        .ok()
        .says("kit/skills/plan/SKILL.md");
}

#[test]
fn no_link_brings_a_file_from_outside_the_source() {
    let project = market(&["kit"]);
    project.write("../secret.md", "Secret.\n");
    project
        .sh("ln -s ../../secret.md ../market/kit/link.md")
        .ok();
    let links = "[a](../../../../secret.md) [b](../../link.md)";
    skill(&project, "market/kit/skills/lead", links);
    project.orchex("add ../market").ok();
    project.assert_has(LEAD, links);
    assert!(!project.exists(".claude/linked"));
}

#[test]
fn the_root_variable_works_for_reading_and_for_an_allowed_command() {
    let project = market(&["kit"]);
    let text = "---\nallowed-tools: Bash(bash \"${CLAUDE_PLUGIN_ROOT}/x.sh\" *)\n---\n\
                Read ${CLAUDE_PLUGIN_ROOT}/notes.md. Run `bash \"${CLAUDE_PLUGIN_ROOT}/x.sh\" go`.\n";
    project.write("../market/kit/skills/lead/SKILL.md", text);
    project.write("../market/kit/notes.md", "Notes.\n");
    project.write("../market/kit/x.sh", "true\n");
    let guide = "Write ${CLAUDE_PLUGIN_ROOT}/yours.sh in hooks.json.\n";
    project.write("../market/kit/skills/lead/guide.md", guide);
    project.orchex("add ../market").ok();

    let command = "orchex root kit -- bash \"{plugin-root}/x.sh\"";
    assert_eq!(project.read(LEAD).matches(command).count(), 2);
    project.assert_has(
        LEAD,
        "Read ${CLAUDE_PROJECT_DIR}/.claude/linked/kit/notes.md.",
    );
    assert_eq!(project.read(".claude/skills/lead/guide.md"), guide);
}

#[test]
fn a_renamed_skill_of_one_word_is_not_seen_in_ordinary_words() {
    let project = market(&["a", "b"]);
    let text = "GET /test, cd /test, write a test skill, npm run b:test.";
    skill(&project, "market/a/skills/test", "A.");
    skill(&project, "market/b/skills/test", text);
    project.orchex("add ../market a b").ok();
    project.assert_has(".claude/skills/b-test/SKILL.md", text);
}
