//! The whole job: from one hand-made `.claude/` to ten repositories and a teammate's clone.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::remotes::RULE;

#[test]
fn a_lead_publishes_a_harness_rolls_out_a_change_and_a_teammate_clones() {
    let lead = Sandbox::new();
    let hook = json!({
        "type": "command",
        "command": "sh \"$CLAUDE_PROJECT_DIR/.claude/hooks/greet.sh\"",
    });
    let settings = json!({
        "hooks": { "UserPromptSubmit": [{ "hooks": [hook] }] },
        "permissions": { "deny": ["Read(/secrets)"] },
    });
    lead.write(".claude/settings.json", settings.to_string());
    lead.write(".claude/hooks/greet.sh", "echo ahoy\n");
    lead.write(
        ".claude/skills/ship/SKILL.md",
        "---\nname: ship\ndescription: Ships.\n---\nTag it.\n",
    );
    lead.write(RULE, "Be brief.\n");
    lead.orchex("import --name team --into ../harness").ok();
    lead.publish("harness", "v1");

    let repos: Vec<String> = (0..10).map(|index| format!("../repos/r{index}")).collect();
    for repo in &repos {
        lead.git(&format!("init -q {repo}"));
        lead.orchex(&format!(
            "source add {} --ref v1 --project {repo}",
            lead.url("harness")
        ))
        .ok();
        lead.orchex(&format!("install team --yes --project {repo}"))
            .ok();
    }
    let all_say = |policy: &str| {
        repos
            .iter()
            .all(|repo| lead.read(&format!("{repo}/{RULE}")) == policy)
    };

    lead.write("../harness/packages/team/rules/style.md", "Be kind.\n");
    lead.publish("harness", "v2");
    lead.orchex("fleet check ../repos").ok();
    assert_eq!(
        lead.orchex("fleet status ../repos")
            .ok()
            .stdout
            .matches("(behind v2)")
            .count(),
        repos.len()
    );
    lead.orchex("fleet update ../repos --ref v2 --dry-run")
        .ok()
        .says("-Be brief.")
        .says("+Be kind.");
    assert!(all_say("Be brief.\n"));
    lead.orchex("fleet update ../repos --ref v2").ok();
    assert!(all_say("Be kind.\n"));
    lead.orchex("fleet status ../repos").ok().omits("behind");

    lead.sh("cd ../repos/r7 && git add -A && git commit -qm harness")
        .ok();
    let mate = Sandbox::new();
    mate.git(&format!("pull -q {} HEAD", lead.url("repos/r7")));
    assert_eq!(mate.orchex("sync --hook").ok().stdout, "");
    let installed = mate.json(".claude/settings.json")["hooks"]["UserPromptSubmit"][0]["hooks"][0]
        ["command"]
        .clone();
    mate.sh(&format!(
        "export CLAUDE_PROJECT_DIR=$PWD; {}",
        installed.as_str().unwrap()
    ))
    .ok()
    .says("ahoy");
    mate.orchex("check").ok();
    assert_eq!(
        mate.json(".claude/settings.json")["permissions"]["deny"],
        json!(["Read(/secrets)"])
    );
    assert_eq!(mate.git("status --porcelain"), "");
}
