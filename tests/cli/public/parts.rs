//! What a plugin has besides skills, agents and commands.

use serde_json::json;

use super::{agent, installed, market, skill};
use crate::support::SETTINGS;

#[test]
fn workflows_styles_and_files_beside_an_agent_arrive() {
    let project = market(&["kit"]);
    agent(
        &project,
        "market/kit/agents/plan/plan.md",
        "plan",
        "Run x.py.",
    );
    project.write("../market/kit/agents/plan/x.py", "pass\n");
    let script = "export const meta = { name: 'sweep' }\nagent({ agentType: 'kit:plan:plan' })\n";
    project.write("../market/kit/workflows/w.js", script);
    project.write("../market/kit/output-styles/terse.md", "Be terse.\n");
    project.write("../market/kit/commands/go.md", "Start kit:sweep.\n");
    project.orchex("add ../market").ok().omits("warning");

    project.assert_has(".claude/workflows/w.js", "agentType: 'plan'");
    project.assert_has(".claude/commands/go.md", "Start sweep.");
    assert!(project.exists(".claude/output-styles/terse.md"));
    assert!(project.exists(".claude/agents/plan/x.py"));
}

#[test]
fn a_plugin_that_is_one_skill_has_its_agents_and_is_not_loaded_twice() {
    let project = market(&["kit"]);
    skill(&project, "market/kit", "Root.");
    agent(&project, "market/kit/agents/helper.md", "helper", "Help.");
    project.orchex("add ../market").ok();
    assert_eq!(installed(&project, "agents"), "helper.md");
    assert!(!project.exists(".claude/skills/kit/.claude-plugin"));
}

#[test]
fn dependencies_come_along_also_from_a_repository_of_their_own() {
    let project = market(&["kit", "base"]);
    skill(&project, "market/base/skills/ground", "Ground.");
    skill(&project, "far/skills/away", "Away.");
    project.publish("far", "v1");
    let file = "../market/.claude-plugin/marketplace.json";
    let mut listing = project.json(file);
    let far = json!({ "name": "far", "source": { "source": "url", "url": project.url("far") } });
    listing["plugins"].as_array_mut().unwrap().push(far);
    project.write(file, listing.to_string());
    let manifest = json!({ "name": "kit", "dependencies": ["base", { "name": "far" }, "none"] });
    project.write(
        "../market/kit/.claude-plugin/plugin.json",
        manifest.to_string(),
    );

    project
        .orchex("add ../market kit")
        .ok()
        .says("its dependency `none`");
    assert_eq!(installed(&project, "skills"), "away ground");
    project.assert_settled();
}

#[test]
fn other_kinds_of_hook_go_to_the_client_and_other_tools_events_do_not() {
    let project = market(&["kit"]);
    let hooks = json!({ "hooks": {
        "Stop": [{ "hooks": [{ "type": "prompt", "prompt": "Done?" }] }],
        "sessionStart": [{ "command": "true" }],
        "BeforeTool": [{ "hooks": [{ "type": "command", "command": "true" }] }],
    } });
    project.write("../market/kit/hooks/hooks.json", hooks.to_string());
    project
        .orchex("add ../market")
        .ok()
        .says("sessionStart, BeforeTool");
    let settings = project.json(SETTINGS);
    let events: Vec<&String> = settings["hooks"].as_object().unwrap().keys().collect();
    assert_eq!(events, ["SessionStart", "Stop"]);
    assert_eq!(settings["hooks"]["Stop"][0]["hooks"][0]["prompt"], "Done?");
}

#[test]
fn an_lsp_server_needs_consent_and_is_audited() {
    let project = market(&["kit"]);
    let server = json!({ "go": { "command": "${CLAUDE_PLUGIN_ROOT}/gopls" } });
    project.write("../market/kit/.lsp.json", server.to_string());
    project.publish("market", "v1");
    let add = format!("add {}", project.url("market"));
    project
        .unchanged_by(&add)
        .exits(2)
        .says("LSP servers of kit");
    project.orchex(&format!("{add} --yes")).ok();
    let manifest = project.json(".claude/skills/kit-lsp/.claude-plugin/plugin.json");
    assert_eq!(manifest["lspServers"]["go"]["command"], "orchex");
    project.orchex("audit").ok().says("LSP server go");
    project.orchex("doctor").ok().omits("kit-lsp");
}

#[test]
fn an_install_that_delivers_nothing_says_so() {
    market(&["kit"])
        .orchex("add ../market")
        .ok()
        .says("delivers nothing");
}
