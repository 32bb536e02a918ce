//! MCP servers in each target's config, and the `cocoindex` package.

use serde_json::{Value, json};

use super::project::{ALL_TARGETS, Project};
use crate::support::Run;

fn project(servers: &Value) -> Project {
    let project = Project::new();
    project.package("team", json!({ "mcp_servers": servers }), &[]);
    let line = format!("setup all --source ../catalog {ALL_TARGETS}");
    Run::of(project.orchex_command(&line).env("TOKEN", "hunter2")).ok();
    project
}

/// Claude's, Codex's and Gemini's.
fn servers(project: &Project) -> [Value; 3] {
    let codex = if project.exists(".codex/config.toml") {
        project.toml(".codex/config.toml")["mcp_servers"].take()
    } else {
        Value::Null
    };
    let json = |file: &str| project.json(file)["mcpServers"].take();
    [json(".mcp.json"), codex, json(".gemini/settings.json")]
}

#[test]
fn variables_stay_references_in_each_clients_spelling() {
    let headers = json!({ "Authorization": "Bearer ${TOKEN}", "X-Key": "${TOKEN}", "X-Team": "a" });
    let given = json!({
        "local": { "command": "cat", "args": ["-u"], "env": { "TOKEN": "${TOKEN}", "MODE": "a" } },
        "remote": { "type": "http", "url": "https://example.com/mcp", "headers": headers },
    });
    let project = project(&given);
    let codex = json!({
        "local": {
            "command": "cat",
            "args": ["-u"],
            "env_vars": ["TOKEN"],
            "env": { "MODE": "a" },
        },
        "remote": {
            "url": "https://example.com/mcp",
            "bearer_token_env_var": "TOKEN",
            "env_http_headers": { "X-Key": "TOKEN" },
            "http_headers": { "X-Team": "a" },
        },
    });
    assert_eq!(servers(&project), [given.clone(), codex, given]);
    assert!(
        !project
            .snapshot_of(".")
            .values()
            .any(|text| text.contains("hunter2"))
    );
}

#[test]
fn codex_gets_a_shell_that_expands_the_references_and_nothing_else() {
    let arguments = [
        "${TOKEN}",
        "${UNSET:-a b}",
        "$(touch ran) `x` \"$TOKEN\\",
        "${",
    ];
    let project = project(&json!({
        "docs": { "command": "../bin/show", "args": arguments, "env": { "KEY": "k-${TOKEN}" } },
    }));
    project.program("../bin/show", r#"printf '%s\n' "$KEY" "$@""#);
    let server = &servers(&project)[1]["docs"];
    assert_eq!(server["env_vars"], json!(["TOKEN", "UNSET"]));
    let words = server["args"]
        .as_array()
        .unwrap()
        .iter()
        .map(|word| word.as_str().unwrap());
    let run = Run::of(
        project
            .command(server["command"].as_str().unwrap())
            .args(words)
            .env("TOKEN", "a $b"),
    )
    .ok();
    assert_eq!(
        run.stdout.lines().collect::<Vec<_>>(),
        ["k-a $b", "a $b", "a b", arguments[2], "${"]
    );
}

#[test]
fn what_codex_cannot_take_is_reported() {
    let project = project(&json!({
        "hosted": { "url": "https://${HOST}/mcp" },
        "events": { "type": "sse", "url": "https://example.com/sse" },
        "nearby": { "command": "${CLAUDE_PROJECT_DIR}/serve" },
    }));
    for (name, state) in [
        ("hosted", "dropped"),
        ("events", "dropped"),
        ("nearby", "degraded"),
    ] {
        assert_eq!(project.fate("codex", name)["state"], state, "{name}");
        assert_eq!(servers(&project)[1][name].is_null(), state == "dropped");
        assert_eq!(project.fate("claude", name)["state"], "delivered");
    }
}

#[test]
fn a_server_needs_a_command_or_a_url() {
    let project = Project::new();
    project.package("team", json!({ "mcp_servers": { "docs": {} } }), &[]);
    project
        .setup("")
        .exits(2)
        .says("manifest.json")
        .says("`docs`");
}

#[test]
fn cocoindex_follows_its_config() {
    let project = Project::with("cocoindex");
    assert!(
        servers(&project)
            .iter()
            .all(|servers| servers["cocoindex-code"]["command"] == "uvx")
    );
    for setting in [
        "command ccc",
        "args '[\"mcp\"]'",
        "targets.codex.enabled false",
    ] {
        project
            .orchex(&format!("config set cocoindex {setting}"))
            .ok();
    }
    let own = json!({ "cocoindex-code": { "command": "ccc", "args": ["mcp"] } });
    assert_eq!(servers(&project), [own.clone(), Value::Null, own]);
}

#[test]
fn a_missing_launcher_is_named_at_install_and_at_session_start() {
    let project = Project::new();
    project
        .orchex("install cocoindex")
        .ok()
        .says("`uvx` is not on PATH");
    let start = || {
        project
            .answer("claude/SessionStart", &Value::Null)
            .to_string()
    };
    assert!(start().contains("`uvx` is not on PATH"));
    project.program("../bin/uvx", "");
    assert!(!start().contains("uvx"));
    project.orchex("status").ok().omits("uvx");
}
