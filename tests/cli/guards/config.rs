//! Rule levels, and what the config becomes in `settings.json`.

use serde_json::json;

use super::project::{LOCAL_CONFIG, guarded};
use crate::support::SETTINGS;

#[test]
fn one_rule_is_relaxed_and_the_others_stay() {
    let project = guarded();
    for (level, verdict) in [
        ("ask", "ask"),
        ("off", "pass"),
        ("false", "pass"),
        ("deny", "deny"),
    ] {
        project
            .orchex(&format!(
                "config set guardrails rules.git-reset-hard {level}"
            ))
            .ok();
        project.bash("git reset --hard").decides(verdict);
        project
            .bash("git reset --hard && git clean -fdx")
            .decides("deny");
    }
    project
        .orchex("config set guardrails rules.git-clean sometimes")
        .exits(2);
    project.write(LOCAL_CONFIG, "rules: { git-clean: off }");
    project.bash("git clean -fdx").stays_silent();
    project.orchex("check").ok();
}

#[test]
fn the_deny_rules_follow_the_level() {
    let project = guarded();
    let holds = |list: &str, rule: &str| {
        project.json(SETTINGS)["permissions"][list]
            .as_array()
            .is_some_and(|rules| rules.contains(&rule.into()))
    };
    assert!(holds("deny", "Edit(/.claude/guards.yaml)") && holds("deny", "Read(/**/.env)"));
    project
        .orchex("config set guardrails rules.protect-harness ask")
        .ok();
    project
        .orchex("config set guardrails rules.protect-env off")
        .ok();
    assert!(holds("ask", "Edit(/.claude/guards.yaml)"));
    assert!(!holds("deny", "Edit(/.claude/guards.yaml)") && !holds("deny", "Read(/**/.env)"));
}

#[test]
fn allowances_become_the_clients_own_keys() {
    let project = guarded();
    let before = project.json(SETTINGS);
    assert!(before["sandbox"].is_null());
    let allow = json!({
        "directories": ["../lib"],
        "commands": ["cargo test", "make *"],
        "domains": "docs.example",
    });
    project
        .orchex(&format!("config set guardrails allow '{allow}'"))
        .ok();
    project.orchex("config set guardrails sandbox true").ok();
    let settings = project.json(SETTINGS);
    let mut granted = settings["permissions"]["allow"].as_array().unwrap().clone();
    let shipped = before["permissions"]["allow"].as_array().unwrap();
    granted.retain(|rule| !shipped.contains(rule));
    granted.sort_by_key(ToString::to_string);
    assert_eq!(
        granted,
        [
            "Bash(cargo test *)",
            "Bash(make *)",
            "WebFetch(domain:docs.example)"
        ]
    );
    assert_eq!(
        settings["permissions"]["additionalDirectories"],
        json!(["../lib"])
    );
    let (filesystem, network) = (
        json!({ "allowWrite": ["../lib"] }),
        json!({ "allowedDomains": ["docs.example"] }),
    );
    assert_eq!(
        settings["sandbox"],
        json!({ "enabled": true, "filesystem": filesystem, "network": network })
    );
}

#[test]
fn a_disabled_package_guards_nothing_and_says_so() {
    let project = guarded();
    project.orchex("disable guardrails").ok();
    project.bash("git reset --hard").stays_silent();
    project.orchex("guard test").exits(1).says("no guard runs");
    project
        .orchex("guard add a --command a")
        .exits(2)
        .says("orchex enable guardrails");
}
