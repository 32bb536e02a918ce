//! `--target` on the commands besides `setup`.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::team::{INTENT, offered};

#[test]
fn a_new_project_gets_just_the_named_targets_and_later_ones_add() {
    let project = offered();
    project.orchex("add ../catalog base --target codex").ok();
    assert_eq!(project.json(INTENT)["targets"], json!(["codex"]));
    for line in [
        "install team --target claude",
        "sync --target gemini",
        "fleet sync . --target cursor",
        "fleet install . -- team --target opencode",
        "fleet add . -- ../catalog team --target copilot,codex",
    ] {
        let count = || project.json(INTENT)["targets"].as_array().unwrap().len();
        let before = count();
        project.orchex(line).ok();
        assert_eq!(count(), before + 1, "{line}");
    }
    project.assert_settled();
    for line in ["sync --check", "fleet check ."] {
        let run = project.orchex(&format!("{line} --target codex"));
        run.exits(2).says("--target");
    }
}

#[test]
fn the_first_add_mentions_another_client_whose_files_are_there() {
    let project = offered();
    project.write(".cursor/rules/mine.mdc", "Mine.\n");
    let run = project.orchex("add ../catalog base").ok();
    run.says("`orchex sync --target cursor`");
    project.orchex("add ../catalog team").ok().omits("--target");
}

#[test]
fn what_a_target_loses_is_said_when_it_arises_and_not_again() {
    let project = Sandbox::with_team();
    let run = project.orchex("install guardrails --target codex").ok();
    run.says("access is wider").says("you trust");
    project.release("Be kind.", "v1");
    for line in ["new skill ship", "update"] {
        project.orchex(line).ok().omits("wider").omits("you trust");
    }

    let denying = json!({ "permissions": { "deny": ["Read(/vault)"] } });
    project.package("vault", denying, &[]);
    project.publish("catalog", "v1");
    project.orchex("update").ok().omits("wider");
    let run = project.orchex("install vault --yes").ok();
    run.says("the limits of 1 setting,");
}

#[test]
fn an_update_tells_only_of_the_parts_that_a_plugin_newly_loses() {
    let project = Sandbox::new();
    let skill = |text: &str| {
        let text = format!("---\nname: plan\ndescription: Plans.\n---\n{text}\n");
        project.write("../kit/skills/plan/SKILL.md", text);
        project.publish("kit", "v1");
    };
    project.write("../kit/.claude-plugin/plugin.json", r#"{ "name": "kit" }"#);
    project.write("../kit/settings.json", "{}");
    skill("Plan.");
    let add = format!("add {}@v1 --yes", project.url("kit"));
    project.orchex(&add).ok().says("comes without its settings");

    skill("Plan ahead.");
    project.orchex("update --yes").ok().omits("comes without");
    let manifest = json!({ "name": "kit", "userConfig": { "token": {} } });
    project.write("../kit/.claude-plugin/plugin.json", manifest.to_string());
    skill("Plan well.");
    let run = project.orchex("update --yes").ok();
    run.says("its userConfig").omits("its settings");
    project.orchex("status").ok().says("its settings");
}
