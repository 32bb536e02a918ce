//! What each client gets, in any company.

use serde_json::json;

use super::project;
use crate::support::{INTENT, LOCK, Sandbox, assert_same};

const CLIENTS: [&str; 6] = ["claude", "codex", "gemini", "copilot", "cursor", "opencode"];

/// The files that a client loads with every request, by its own documentation.
fn loaded_by(project: &Sandbox, client: &str) -> Vec<&'static str> {
    let has = |file: &str| project.exists(file);
    let settings = ".gemini/settings.json";
    match client {
        "claude" if !has("CLAUDE.md") && !has(".claude/CLAUDE.md") => {
            vec!["AGENTS.md", ".claude/rules/always.md"]
        }
        "claude" => vec!["CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/always.md"],
        "gemini" if project.read(settings).contains("AGENTS.md") => vec!["AGENTS.md", "GEMINI.md"],
        "gemini" => vec!["GEMINI.md"],
        "copilot" => vec![
            "AGENTS.md",
            "CLAUDE.md",
            "GEMINI.md",
            ".claude/rules/always.md",
            ".github/instructions/always.instructions.md",
        ],
        "cursor" => vec!["AGENTS.md", "CLAUDE.md", ".cursor/rules/always.mdc"],
        _ => vec!["AGENTS.md"],
    }
}

#[test]
fn with_any_set_of_targets_each_client_gets_a_rule_once() {
    let project = project(&["claude"]);
    // One project goes through them all, so that no change of targets leaves anything behind.
    for set in (1..1 << CLIENTS.len()).rev() {
        let chosen = CLIENTS
            .iter()
            .enumerate()
            .filter(|(bit, _)| set >> bit & 1 == 1);
        let targets: Vec<&str> = chosen.map(|(_, name)| *name).collect();
        project.set_intent("targets", json!(targets));
        project.orchex("sync").ok();
        project.orchex("check").ok();
        for client in &targets {
            let mut files = loaded_by(&project, client);
            files.retain(|file| project.exists(file) && project.read(file).contains(", always."));
            assert_eq!(files.len(), 1, "{client} among {targets:?}: {files:?}");
        }
    }
}

#[test]
fn all_six_leave_without_a_trace_and_the_users_entries_stay() {
    let project = project(&["claude"]);
    let hooks = "{ \"version\": 1, \"hooks\": { \"stop\": [{ \"command\": \"mine\" }] } }\n";
    project.write(".cursor/hooks.json", hooks);
    project.write("opencode.json", "{\n  // Mine.\n  \"theme\": \"dark\"\n}\n");
    let before = project.snapshot();
    let intent = project.read(INTENT);

    project.set_intent("targets", json!(CLIENTS));
    project.orchex("sync").ok();
    project.assert_settled();
    assert_eq!(
        project.json(".cursor/hooks.json")["hooks"]["stop"][0]["command"],
        "mine"
    );
    project.write("../required.yaml", "require: { guards: [deploy] }\n");
    let audit = "audit --against ../required.yaml";
    project.orchex(audit).ok();
    for file in [
        ".github/hooks/orchex.json",
        ".opencode/plugins/orchex.js",
        ".cursor/hooks.json",
    ] {
        let text = project.read(file);
        project.write(file, "{}");
        project.orchex(audit).exits(1).says(file);
        project.write(file, text);
    }

    project.write(INTENT, intent);
    project.orchex("sync").ok();
    assert_same(&project.snapshot(), &before);
}

#[test]
fn items_are_adapted_so_that_they_load() {
    let project = project(&CLIENTS[1..]);
    for (file, text) in [
        (
            ".agents/skills/ship/SKILL.md",
            "name: ship\ndescription: Ships it\n",
        ),
        ("AGENTS.md", "`@types/node`,"),
        (".gemini/agents/code-reader.md", "name: code-reader"),
        (
            ".github/agents/code-reader.agent.md",
            "include-custom-instructions: true",
        ),
        (
            ".github/skills/go/SKILL.md",
            "disable-model-invocation: true",
        ),
        (".cursor/rules/api.mdc", "globs: api/**\n"),
        (".cursor/agents/code-reader.md", "readonly: true"),
        (".cursor/mcp.json", "${env:KEY}"),
        (".cursor/cli.json", "Shell(git:push*)"),
        (".opencode/agents/code-reader.md", "edit: deny"),
        ("opencode.json", "{env:KEY}"),
        ("opencode.json", "\"git push *\": \"deny\""),
        (
            ".codex/rules/orchex.rules",
            "pattern=[\"make\"], decision=\"prompt\"",
        ),
    ] {
        project.assert_has(file, text);
    }
}

#[test]
fn geminis_own_name_for_its_instructions_is_followed() {
    let project = project(&["claude"]);
    project.write(
        ".gemini/settings.json",
        r#"{ "context": { "fileName": "AGENTS.md" } }"#,
    );
    project.set_intent("targets", json!(["gemini"]));
    project.orchex("sync").ok();
    assert!(project.exists("AGENTS.md") && !project.exists("GEMINI.md"));

    project.replace(".gemini/settings.json", "AGENTS.md", "NOTES.md");
    project.orchex("sync").ok();
    project
        .orchex("status")
        .ok()
        .says("its settings name no file");
}

#[test]
fn a_lock_cannot_claim_a_workflow() {
    let project = project(&["copilot"]);
    project.write(".github/workflows/ci.yml", "on: push\n");
    project.replace(
        LOCK,
        ".github/hooks/orchex.json",
        ".github/workflows/ci.yml",
    );
    project.unchanged_by("sync --force").exits(2);
}

#[test]
fn hand_made_content_is_named_until_it_is_shared() {
    let project = project(&["claude", "codex", "cursor"]);
    let skill = "---\nname: mine\ndescription: Mine.\n---\nOne.\n";
    project.write(".claude/skills/mine/SKILL.md", skill);
    project.write(".claude/rules/mine.md", "My rule.\n");
    project.write(".claude/rules/web.md", "---\npaths: [web/**]\n---\nWeb.\n");
    project.write(".claude/rules/me.local.md", "Private.\n");
    project.replace(
        ".mcp.json",
        "\"docs\"",
        r#""own": { "command": "sh" }, "docs""#,
    );
    project
        .orchex("status")
        .ok()
        .says("skill mine")
        .says("share_own");

    project.set_intent("share_own", json!(true));
    project.orchex("sync").ok();
    project.assert_has("AGENTS.md", "My rule.");
    project.assert_has(".cursor/mcp.json", "own");
    assert!(!project.read("AGENTS.md").contains("Private"));
    assert!(!project.read(LOCK).contains("\".claude/rules/web.md\""));
    project.assert_settled();

    project.replace(".claude/skills/mine/SKILL.md", "One.", "Two.");
    project.orchex("sync").ok();
    project.assert_has(".agents/skills/mine/SKILL.md", "Two.");
    project.orchex("uninstall --all").ok();
    assert!(project.exists(".claude/rules/web.md") && !project.exists(".agents"));
}

#[test]
fn setup_mentions_the_clients_whose_files_it_finds() {
    let project = Sandbox::new();
    project.write(".cursor/rules/a.mdc", "A.\n");
    project.write("opencode.json", "{}\n");
    project
        .orchex("setup essential")
        .ok()
        .says("--target cursor,opencode");
}

#[test]
fn a_newer_catalog_is_named_only_where_it_is_the_one_cause() {
    let project = project(&["claude"]);
    let skill = ".claude/skills/ratchet/SKILL.md";
    let mut lock = project.json(LOCK);
    lock["builtin"] = json!({ "version": "0.3.0", "digest": "other" });
    lock["files"].as_object_mut().unwrap().remove(skill);
    project.write(LOCK, format!("{lock:#}\n"));
    project.remove(skill);
    project
        .orchex("check")
        .exits(1)
        .says("newer catalog than 0.3.0");
    project.remove(".claude/rules/api.md");
    project.orchex("check").exits(1).omits("newer catalog");
}

fn opencode_with(config: &str, permissions: &serde_json::Value) -> crate::support::Sandbox {
    let project = crate::support::Sandbox::new();
    let manifest = serde_json::json!({ "permissions": permissions, "rules": ["rules/a.md"] });
    project.package("kit", manifest, &[("rules/a.md", "Be brief.\n")]);
    project.write(".claude/orchestra.json", r#"{"targets": ["opencode"]}"#);
    project.write("opencode.json", config);
    project.write("CLAUDE.md", "Our own words.\n");
    project.orchex("add ../catalog kit").ok();
    project.orchex("check").ok();
    project
}

#[test]
fn in_opencode_a_question_never_replaces_a_denial() {
    let config = r#"{"permission": {"bash": {"git *": "deny"}}}"#;
    let asks = serde_json::json!({ "ask": ["Bash(git push *)", "Bash(make *)"] });
    let project = opencode_with(config, &asks);
    assert_eq!(
        project.json("opencode.json")["permission"]["bash"],
        serde_json::json!({ "git *": "deny", "make *": "ask" })
    );
    project
        .orchex("status")
        .says("would override the denial of `git *`");
}

#[test]
fn in_opencode_a_denial_that_cannot_hold_is_reported() {
    let denies = serde_json::json!({ "deny": ["Bash(make *)"] });
    for (bash, report) in [
        (r#"{"make *": "deny", "*": "allow"}"#, "the later `*`"),
        (r#""ask""#, r#"write it as {"*": "ask"}"#),
    ] {
        let config = format!(r#"{{"permission": {{"bash": {bash}}}}}"#);
        opencode_with(&config, &denies)
            .orchex("status")
            .says(report);
    }
}

#[test]
fn opencode_keeps_reading_the_claude_md_that_our_agents_md_would_hide() {
    let project = opencode_with("{}", &serde_json::json!({}));
    assert_eq!(
        project.json("opencode.json")["instructions"][0],
        "CLAUDE.md"
    );
}

#[test]
fn an_audit_lists_only_what_opencode_allows_as_a_grant() {
    let project = project(&["opencode"]);
    project.replace(
        "opencode.json",
        "\"make *\"",
        r#""ls *": "allow", "make *""#,
    );
    let audit = project.orchex("audit --json").ok().json();
    let grants = audit["grants"].as_array().unwrap().iter();
    let listed: Vec<_> = grants
        .filter(|grant| grant["name"] == "permission")
        .map(|grant| grant["detail"].as_str().unwrap())
        .collect();
    assert_eq!(listed, [r#"{"bash":{"ls *":"allow"}}"#]);
}

#[test]
fn a_shared_rule_that_reaches_copilot_twice_is_reported() {
    let project = project(&["claude", "codex", "copilot"]);
    project.write(".claude/rules/mine.md", "My rule.\n");
    project.orchex("status").ok().omits("arrives twice");

    project.set_intent("share_own", json!(true));
    project.orchex("sync").ok();
    project.orchex("status").ok().says("arrives twice");
}
