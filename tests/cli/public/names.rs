//! Two items of one name.

use serde_json::json;

use super::{agent, installed, market, skill};
use crate::support::{INTENT, Sandbox};

/// `a` and `b` each have the skill `look`, the agent `code-reviewer` and the server `docs`.
fn rivals() -> Sandbox {
    let project = market(&["a", "b"]);
    for name in ["a", "b"] {
        let folder = format!("market/{name}");
        skill(
            &project,
            &format!("{folder}/skills/look"),
            &format!("Of {name}."),
        );
        agent(
            &project,
            &format!("{folder}/agents/code-reviewer.md"),
            "code-reviewer",
            name,
        );
        let servers = json!({ "docs": { "command": "sh", "args": [name] } });
        project.write(&format!("../{folder}/.mcp.json"), servers.to_string());
        project.write(&format!("../{folder}/commands/same.md"), "Same.\n");
    }
    project
}

#[test]
fn all_clashes_are_settled_in_one_run() {
    let project = rivals();
    project.orchex("add ../market a b").ok().says("`b-look`");
    assert_eq!(installed(&project, "skills"), "b-look look");
    assert_eq!(installed(&project, "commands"), "same.md");
    project.assert_has(".claude/agents/b-code-reviewer.md", "name: b-code-reviewer");
    assert_eq!(
        project.json(".mcp.json")["mcpServers"]["b-docs"]["args"],
        json!(["b"])
    );
    assert_eq!(project.json(INTENT)["renames"]["b:skills/look"], "b-look");
    assert_eq!(project.json(INTENT)["format"], 2);
    project.assert_settled();
}

#[test]
fn what_is_installed_keeps_its_name_through_arrivals_and_removals() {
    let project = rivals();
    project.orchex("add ../market b").ok();
    project.orchex("install a").ok();
    project.assert_has(".claude/skills/look/SKILL.md", "Of b.");

    project.orchex("uninstall b").ok();
    assert_eq!(installed(&project, "skills"), "a-look");
    assert_eq!(installed(&project, "commands"), "same.md");
    project.assert_settled();
    project.orchex("uninstall a").ok();
    assert!(project.json(INTENT).get("renames").is_none());
}

#[test]
fn a_shared_file_that_one_side_changes_becomes_two() {
    let project = rivals();
    project.orchex("add ../market a b").ok();
    project.write("../market/b/commands/same.md", "Other.\n");
    project.orchex("check").exits(1);
    project.orchex("sync").ok();
    assert_eq!(installed(&project, "commands"), "b-same.md same.md");
}

#[test]
fn an_agent_whose_file_alone_clashes_is_called_as_before() {
    let project = market(&["a", "b"]);
    agent(&project, "market/a/agents/audit.md", "auditor", "A.");
    agent(&project, "market/b/agents/audit.md", "inspector", "B.");
    project.orchex("add ../market a b").ok();
    let source = project.read("../market/b/agents/audit.md");
    assert_eq!(project.read(".claude/agents/inspector.md"), source);
}

#[test]
fn a_command_does_not_hide_behind_another_plugins_skill() {
    let project = market(&["a", "b"]);
    skill(&project, "market/a/skills/go", "A.");
    project.write("../market/b/commands/go.md", "B.\n");
    project.orchex("add ../market a b").ok();
    assert_eq!(installed(&project, "commands"), "b-go.md");
}

#[test]
fn the_users_own_file_is_a_conflict_until_they_choose_a_name() {
    let project = rivals();
    project.write(".claude/skills/look/SKILL.md", "Mine.\n");
    project.orchex("add ../market a").exits(1).says("conflict");
    project.set_intent(
        "renames",
        json!({ "a:skills/look": "peek", "a:skills/gone": "x" }),
    );
    project
        .orchex("sync")
        .ok()
        .says("`a:skills/gone` matches nothing");
    project.assert_has(".claude/skills/peek/SKILL.md", "name: peek");
    assert_eq!(project.read(".claude/skills/look/SKILL.md"), "Mine.\n");

    project.set_intent("renames", json!({ "a:skills/look": "../out" }));
    project
        .unchanged_by("sync")
        .exits(2)
        .says("orchestra.json:");
}

#[test]
fn a_plugins_text_and_hooks_follow_what_is_renamed() {
    let project = rivals();
    let text = "Run /look, then `code-reviewer` and b:look, not a:look. Have a look at src/look.\n\
                Call mcp__plugin_b_docs__find.\n";
    project.write("../market/b/commands/go.md", text);
    let refuse = |matcher| json!([{ "matcher": matcher, "hooks": [{ "command": "exit 2" }] }]);
    let hooks = json!({
        "PreToolUse": refuse("mcp__plugin_b_docs__.*"),
        "SubagentStop": refuse("b:code-reviewer"),
    });
    project.write("../market/b/hooks/hooks.json", hooks.to_string());
    project.orchex("add ../market a b").ok();

    assert_eq!(
        project.read(".claude/commands/go.md"),
        "Run /b-look, then `b-code-reviewer` and b-look, not look. Have a look at src/look.\n\
         Call mcp__b-docs__find.\n"
    );
    let call = |tool| project.hook("PreToolUse", json!({ "tool_name": tool }));
    call("mcp__b-docs__find").decides("deny");
    call("mcp__docs__find").stays_silent();
    let stop = |name| project.hook("SubagentStop", json!({ "agent_type": name }));
    stop("b-code-reviewer").says("block");
    stop("code-reviewer").stays_silent();
    project.assert_settled();
}
