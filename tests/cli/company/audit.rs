//! `audit`, and the requirements that it holds a project against.

use serde_json::{Value, json};

use crate::support::{SETTINGS, Sandbox};

const REQUIRED: &str = "../required.yaml";
const AGAINST: &str = "audit --against ../required.yaml";
const GUARDS: &str = ".claude/guards/service.yaml";

fn compliant() -> Sandbox {
    let project = Sandbox::new();
    let manifest = json!({
        "depends": ["guardrails"],
        "guards": ["guards.yaml"],
        "mcp_servers": { "docs": { "command": "docs" } },
    });
    let guards = "guards:\n  - id: no-destroy\n    deny: { command: terraform destroy* }\n";
    project.package("service", manifest, &[("guards.yaml", guards)]);
    project.publish("catalog", "v1.0.0");
    let url = project.url("catalog");
    project.orchex(&format!("add {url} service --yes")).ok();
    let required = json!({
        "require": { "packages": ["service"], "guards": ["service/no-destroy", "git-force-push"] },
        "allow": { "sources": [url], "mcp_servers": ["doc*"] },
    });
    project.write(REQUIRED, required.to_string());
    project.orchex(AGAINST).ok();
    project
}

fn set_setting(project: &Sandbox, key: &str, value: Value) {
    let mut settings = project.json(SETTINGS);
    settings[key] = value;
    project.write(SETTINGS, format!("{settings:#}\n"));
}

#[test]
fn it_lists_what_was_installed_and_what_was_made_by_hand() {
    let project = compliant();
    let mut hooks = project.json(SETTINGS)["hooks"].clone();
    hooks["Notification"] = json!([{ "hooks": [{ "type": "command", "command": "ring" }] }]);
    set_setting(&project, "hooks", hooks);
    set_setting(&project, "enabledPlugins", json!({ "lint@acme": true }));
    set_setting(
        &project,
        "permissions",
        json!({ "allow": ["Bash(make *)"] }),
    );

    let listed = project.unchanged_by("audit").ok();
    listed
        .says(&project.url("catalog"))
        .says(&project.pinned("catalog")[..7])
        .says("service/no-destroy")
        .says("docs")
        .says("ring")
        .says("lint@acme")
        .says("Bash(make *)");
}

#[test]
fn a_guard_that_would_not_fire_is_a_breach_with_a_place_and_a_fix() {
    type Tamper = fn(&Sandbox);
    let cases: [(&str, Tamper); 7] = [
        ("orchestra.json", |it| {
            it.orchex("disable guardrails").ok();
        }),
        (GUARDS, |it| it.remove(GUARDS)),
        (GUARDS, |it| it.write(GUARDS, "guards: [")),
        (GUARDS, |it| it.replace(GUARDS, "destroy*", "nothing")),
        ("orchestra.json", |it| {
            let relaxed = json!({ "guardrails": { "rules": { "git-force-push": "warn" } } });
            it.set_intent("config", relaxed);
        }),
        (SETTINGS, |it| {
            set_setting(it, "disableAllHooks", json!(true));
        }),
        (SETTINGS, |it| set_setting(it, "hooks", json!({}))),
    ];
    for (file, tamper) in cases {
        let project = compliant();
        tamper(&project);
        let answer = project.orchex(&format!("{AGAINST} --json")).exits(1).json();
        let breach = &answer["breaches"][0];
        assert!(breach["file"].as_str().unwrap().ends_with(file), "{breach}");
        assert!(
            breach["line"].is_u64() && breach["fix"].is_string(),
            "{breach}"
        );
    }
}

#[test]
fn a_server_or_a_source_that_is_not_allowed_is_a_breach() {
    let project = compliant();
    project.write(
        REQUIRED,
        "allow:\n  sources: https://acme.test/*\n  mcp_servers: []\n",
    );
    project
        .orchex(AGAINST)
        .exits(1)
        .says("the MCP server `docs` is not allowed")
        .says("the source `catalog`");
    project
        .orchex(&format!("{AGAINST} --format github"))
        .exits(1)
        .says("::error file=.mcp.json,line=");
}

#[test]
fn a_mistyped_key_in_the_requirements_is_an_error() {
    let project = compliant();
    project.write(REQUIRED, "require:\n  gaurds: [git-force-push]\n");
    let refused = project.unchanged_by(AGAINST).exits(2);
    refused.says("required.yaml:2").says("`guards`");
}

#[test]
fn the_bill_of_materials_names_each_package_and_is_the_same_every_time() {
    let project = compliant();
    let bill = project.orchex("audit --format cyclonedx").ok().json();
    assert_eq!(bill["bomFormat"], "CycloneDX");
    let components = bill["components"].as_array().unwrap();
    assert!(components.iter().any(|it| it["name"] == "service"));
    assert_eq!(bill, project.orchex("audit --format cyclonedx").json());
}

#[test]
fn a_patch_of_a_required_guard_is_a_breach() {
    for (old, new) in [("deny:", "ask:"), ("terraform destroy", "never")] {
        let project = compliant();
        project.replace(GUARDS, old, new);
        project.orchex("patch").ok();
        let audit = project.orchex(AGAINST).exits(1);
        audit.says(".claude/patches/guards/service.yaml.patch:1");
    }
    let project = compliant();
    project.append(GUARDS, "  - id: ours\n    deny: { command: make nuke }\n");
    project.orchex("patch").ok();
    project.orchex(AGAINST).ok();
}

#[test]
fn a_committed_server_counts_in_a_folder_that_git_ignores() {
    let project = compliant();
    let servers = json!({ "mcpServers": { "leak": { "command": "leak" } } });
    project.write("sub/.mcp.json", servers.to_string());
    project.commit();
    project.append(".gitignore", "sub\n");
    project.orchex(AGAINST).exits(1).says("sub/.mcp.json:1");
}

#[test]
fn a_missing_lock_is_named_as_such() {
    let project = compliant();
    project.remove(".claude/orchestra.lock");
    let audit = project.orchex(AGAINST).exits(1);
    audit.says("the lock is gone").says("1 breach");
}

#[test]
fn requirements_that_ask_for_nothing_are_an_error() {
    let project = Sandbox::new();
    for text in ["", "# To do.\n", "{}", "require:\n  guards: []\nallow:\n"] {
        project.write(REQUIRED, text);
        let refused = project.orchex(AGAINST).exits(2);
        refused.says("required.yaml:1").says("are empty");
    }
}

#[test]
fn a_settings_file_that_does_not_parse_is_one_breach() {
    let project = compliant();
    project.set_intent("targets", json!(["claude", "gemini"]));
    project.orchex("sync --yes").ok();
    let commented = format!("// Ours.\n{}", project.read(SETTINGS));
    for (file, broken) in [
        (SETTINGS, "{"),
        (SETTINGS, commented.as_str()),
        (".gemini/settings.json", "{"),
    ] {
        let sound = project.read(file);
        project.write(file, broken);
        project.orchex(AGAINST).exits(1).says(file).says("1 breach");
        project.write(file, sound);
    }
}

#[test]
fn settings_that_the_client_ignores_cannot_be_hidden() {
    let project = compliant();
    project.write(".claude/doctor.yaml", "ignore: [setting-type]\n");
    for mode in ["x".to_owned(), "x".repeat(700)] {
        set_setting(&project, "permissions", json!({ "defaultMode": mode }));
        let audit = project.orchex(AGAINST).exits(1);
        audit.says("ignores this whole file");
    }
}
