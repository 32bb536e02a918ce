//! What a git source may do only after the user has seen it.

use serde_json::json;

use crate::support::remotes::{INTENT, RULE};
use crate::support::{Sandbox, assert_same};

fn with_source() -> Sandbox {
    let project = Sandbox::with_remote();
    project
        .orchex(&format!("source add {}", project.url("catalog")))
        .ok();
    project
}

#[test]
fn the_first_install_shows_the_code_and_needs_a_yes() {
    let project = with_source();
    let before = project.snapshot();
    project
        .orchex("install team")
        .exits(2)
        .says("UserPromptSubmit hook")
        .says("| greet.sh")
        .says("GREETING=ahoy")
        .says("--yes");
    project
        .orchex("install team --dry-run")
        .ok()
        .says("GREETING=ahoy");
    assert_same(&project.snapshot(), &before);
    project.orchex("install team --yes").ok();
    project.prompt_hooks().says("ahoy");
}

#[test]
fn listing_a_package_by_hand_is_not_consent() {
    let project = with_source();
    project.replace(INTENT, "[]", "[\"team\"]");
    project
        .orchex("sync --hook --yes")
        .ok()
        .says("nobody has agreed");
    project.prompt_hooks().omits("ahoy");
    project.orchex("sync").exits(2).says("--yes");
}

#[test]
fn a_policy_change_a_teammates_clone_and_a_folder_need_none() {
    let project = Sandbox::with_team();
    project.release("Be kind.", "v1");
    project.orchex("update").ok().omits("GREETING");
    project.as_fresh_clone();
    project.remove(RULE);
    project.orchex("sync").ok().omits("GREETING");
    let own = Sandbox::with_remote();
    own.orchex("source add ../catalog").ok();
    own.orchex("install team").ok().omits("GREETING");
}

#[test]
fn a_changed_hook_or_helper_is_asked_about_again() {
    let project = Sandbox::with_team();
    project
        .sh("ln -s nowhere ../catalog/broken && ln -s . ../catalog/loop")
        .ok();
    for path in [
        "packages/team/hooks/greet.sh",
        "packages/team/hooks/words",
        "lib/shared.sh",
        "lib/a.local.sh",
    ] {
        let before = project.snapshot();
        project.write(&format!("../catalog/{path}"), "echo changed\n");
        project.publish("catalog", "v1");
        project
            .orchex("update")
            .exits(2)
            .says(path)
            .says("echo changed");
        assert_same(&project.snapshot(), &before);
        project.orchex("update --yes").ok();
    }
}

#[test]
fn a_long_script_says_where_the_rest_is_and_a_change_deep_in_it_is_shown() {
    let project = Sandbox::with_team();
    let publish = |last: &str| {
        project.write(
            "../catalog/packages/team/hooks/long.sh",
            "true\n".repeat(100) + last,
        );
        project.publish("catalog", "v1")
    };
    publish("echo old\n");
    let run = project.orchex("update --yes").ok().omits("echo old");
    let mut lines = run.stderr.lines();
    let file = lines.find_map(|line| line.strip_prefix("Read all of it in "));
    project.assert_has(file.unwrap(), "| echo old");
    publish("echo \u{1b}[8mnew\n");
    project
        .orchex("update")
        .exits(2)
        .says("-echo old")
        .says("+echo \\u{1b}[8mnew");
}

#[test]
fn each_kind_of_code_or_grant_is_asked_about_and_a_restriction_is_not() {
    let project = Sandbox::new();
    let skill = |rest: &str| format!("---\nname: s\ndescription: Does.\n{rest}");
    let (plain, tools, shell) = (
        skill("---\n"),
        skill("allowed-tools: Bash(mark)\n---\n"),
        skill("---\n!`mark`\n"),
    );
    let unreadable = skill("allowed-tools: Bash(mark)\nmetadata:\n  x: !tag y\n---\n");
    let skills = || json!({ "skills": ["skills/s"] });
    let config = json!({ "config": ["config/own.json"] });
    let asked = [
        (
            "allows",
            json!({ "permissions": { "allow": ["Bash(mark)"] } }),
            vec![],
        ),
        (
            "serves",
            json!({ "mcp_servers": { "m": { "command": "mark" } } }),
            vec![],
        ),
        (
            "offers",
            json!({ "scripts": ["scripts/a.sh"] }),
            vec![("scripts/a.sh", "mark")],
        ),
        (
            "ships",
            skills(),
            vec![("skills/s/SKILL.md", &*plain), ("skills/s/a.py", "mark")],
        ),
        ("grants", skills(), vec![("skills/s/SKILL.md", &*tools)]),
        ("hides", skills(), vec![("skills/s/SKILL.md", &*unreadable)]),
        ("expands", skills(), vec![("skills/s/SKILL.md", &*shell)]),
        (
            "routes",
            config,
            vec![("config/own.json", r#"{ "codex": { "flags": "mark" } }"#)],
        ),
    ];
    for (name, manifest, files) in &asked {
        project.package(name, manifest.clone(), files);
    }
    project.package(
        "denies",
        json!({ "permissions": { "deny": ["Bash(mark)"] } }),
        &[],
    );
    project.publish("catalog", "v1");
    project
        .orchex(&format!("source add {}", project.url("catalog")))
        .ok();
    for (name, ..) in asked {
        project
            .orchex(&format!("install catalog/{name}"))
            .exits(2)
            .says("mark")
            .says("--yes");
    }
    project.orchex("install denies").ok();
}

#[test]
fn invisible_unicode_is_warned_of_when_it_arrives() {
    let project = Sandbox::with_team();
    for (hidden, code) in [
        ('\u{202e}', "U+202E"),
        ('\u{200b}', "U+200B"),
        ('\u{e0041}', "U+E0041"),
    ] {
        project.release(&format!("Fine.\nAlso{hidden} fine."), "v1");
        project
            .orchex("update")
            .ok()
            .says(&format!("{RULE}:2"))
            .says(code);
    }
    project.release("日本語 👩\u{200d}💻 ⚠\u{fe0f}", "v1");
    project.orchex("update").ok().omits("Unicode");
}
