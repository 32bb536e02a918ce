//! Scopes of a monorepo.

mod folders;

use serde_json::json;

use crate::support::{INTENT, Sandbox, assert_same};

const RULE: &str = ".claude/rules/web.md";
const SKILL: &str = ".claude/skills/ship/SKILL.md";
const CODEX_SKILL: &str = ".agents/skills/ship/SKILL.md";
const SHIP: &str = "../catalog/packages/web/skills/ship/SKILL.md";

/// Offers `web`, and has the folders `apps/web` and `apps/api`.
fn monorepo() -> Sandbox {
    let project = Sandbox::new();
    let manifest = json!({
        "rules": ["rules/web.md"],
        "skills": ["skills/ship"],
        "guards": ["guards.yaml"],
        "vars": { "test": { "default": "make" }, "built": { "default": "dist" } },
    });
    let skill = "---\nname: ship\ndescription: Ships.\n---\nPull.\n\nRun {{ vars.test }}.\n\n\
                 Wait.\n\nTag.\n\nPush.\n";
    let guards = "guards:\n  - id: built\n    deny: { path: '/{{ vars.built }}/**' }\n";
    let files = [
        ("rules/web.md", "Test with {{ vars.test }}.\n"),
        ("skills/ship/SKILL.md", skill),
        ("guards.yaml", guards),
    ];
    project.package("web", manifest, &files);
    project.write("apps/web/index.js", "");
    project.write("apps/api/main.py", "");
    project.orchex("setup essential").ok();
    project.set_intent("targets", json!(["claude", "codex", "gemini"]));
    project.orchex("source add ../catalog").ok();
    project.orchex("sync").ok();
    project
}

fn web(path: &str) -> String {
    format!("apps/web/{path}")
}

#[test]
fn rules_and_skills_stay_in_the_folder_and_leave_without_a_trace() {
    let project = monorepo();
    let before = project.snapshot();
    project.orchex("install web --in apps/web").ok();

    for file in [RULE, "AGENTS.md", "GEMINI.md"] {
        project.assert_has(&web(file), "Test with make.");
    }
    for file in [SKILL, CODEX_SKILL] {
        project.assert_has(&web(file), "Run make.");
        assert!(!project.exists(file));
    }
    assert!(!project.exists(RULE) && !project.exists(&web(INTENT)));
    assert!(!project.read("AGENTS.md").contains("Test with"));
    project.assert_has("AGENTS.md", "apps/web/AGENTS.md");
    assert_eq!(project.json(INTENT)["format"], 2);
    project.assert_settled();

    project.orchex("uninstall web --in apps/web").ok();
    assert_same(&project.snapshot(), &before);
}

#[test]
fn one_check_sees_every_scope() {
    let project = monorepo();
    project.orchex("install web --in apps/web").ok();
    project.assert_settled();
    project.remove(&web(RULE));
    project.orchex("check").exits(1).says(&web(RULE));
}

#[test]
fn one_package_has_other_values_in_each_scope() {
    let project = monorepo();
    let line = "install web --in apps/web --var test=vitest --var built=out";
    project.orchex(line).ok();
    project.orchex("add ../catalog web --in apps/api").ok();
    project.orchex("sync --var test=tox").ok();

    project.assert_has(&web(SKILL), "Run vitest.");
    project.assert_has("apps/api/AGENTS.md", "Test with tox.");
    let why = format!("why {}", web(SKILL));
    project.orchex(&why).ok().says("vitest");
    for guarded in ["apps/web/out/a.js", "apps/api/dist/a.js"] {
        project.before("Edit", guarded).decides("deny");
    }
    for free in ["apps/web/dist/a.js", "apps/api/out/a.js", "out/a.js"] {
        project.before("Edit", free).stays_silent();
    }

    project.orchex("sync --var test=nox --in apps/api").ok();
    project.orchex("uninstall web --in apps/web").ok();
    project.assert_has("apps/api/AGENTS.md", "Test with nox.");
    project.before("Edit", "apps/api/dist/a.js").decides("deny");
    project.assert_settled();
}

#[test]
fn a_missing_value_names_the_folder() {
    let project = monorepo();
    project.package("db", json!({ "vars": { "engine": {} } }), &[]);
    let refused = project.unchanged_by("install db --in apps/api").exits(2);
    refused.says("--var engine=VALUE --in apps/api");
}

#[test]
fn what_cannot_be_scoped_goes_to_the_root_and_status_says_so() {
    let project = monorepo();
    let manifest = json!({
        "agents": ["agents/dba.md"],
        "commands": ["commands/migrate.md"],
        "mcp_servers": { "tables": { "command": "tables" } },
        "vars": { "engine": { "default": "pg" } },
    });
    let agent = "---\nname: dba\ndescription: Tunes.\n---\nTune {{ vars.engine }}.\n";
    let files = [("agents/dba.md", agent), ("commands/migrate.md", "Go.\n")];
    project.package("db", manifest, &files);
    project.orchex("install db --in apps/api").ok();

    project.assert_has(".claude/agents/dba.md", "Tune pg.");
    project.assert_has(".mcp.json", "tables");
    let status = project.orchex("status").ok().says("Scope apps/api: db.");
    status.says("go to the root").says("dba");
    let status = project.orchex("status --json").ok().json();
    assert_eq!(status["scopes"][0]["at_root"].as_array().unwrap().len(), 3);

    let second = project.orchex("install db --in apps/web --var engine=lite");
    second.ok().says("lacks the values of apps/web");
    project.orchex("uninstall db --in apps/api").ok();
    project.assert_has(".claude/agents/dba.md", "Tune lite.");
}

#[test]
fn what_the_root_has_in_the_same_words_is_not_repeated() {
    let project = monorepo();
    project.orchex("install web").ok();
    project.orchex("install web --in apps/web").ok();
    assert!(!project.exists(&web(RULE)) && !project.exists(&web(SKILL)));
    assert!(project.exists(&web(".gemini/skills/ship/SKILL.md")));

    project.orchex("uninstall web").ok().says("apps/web");
    assert!(project.exists(&web(RULE)) && !project.exists(RULE));
    project.assert_settled();
}

#[test]
fn an_exclude_is_for_the_place_that_it_names() {
    let project = monorepo();
    project.orchex("install web").ok();
    project.orchex("install web --in apps/web").ok();
    project.orchex("install web --in apps/api").ok();
    project.set_intent("exclude", json!([RULE, format!("apps/api/{RULE}")]));
    project.orchex("sync").ok().omits("matches nothing");

    project.assert_has(&web(RULE), "Test with make.");
    project.assert_has(&web("AGENTS.md"), "Test with make.");
    assert!(!project.exists(RULE) && !project.exists("apps/api/AGENTS.md"));
}

#[test]
fn a_patch_is_for_one_scope_and_outlasts_an_update_and_the_roots_copy() {
    let project = monorepo();
    project.orchex("install web --in apps/web").ok();
    project.orchex("install web --in apps/api").ok();
    project.append(&web(SKILL), "Tell support.\n");
    project.orchex("patch").ok();

    project.replace(SHIP, "Pull.", "Fetch.");
    project.orchex("sync").ok();
    let sibling = project.read(&format!("apps/api/{SKILL}"));
    assert!(sibling.contains("Fetch.") && !sibling.contains("support"));
    project.orchex("install web").ok();
    for file in [SKILL, CODEX_SKILL] {
        project.assert_has(&web(file), "Fetch.");
        project.assert_has(&web(file), "Tell support.");
        assert!(!project.read(file).contains("support"));
    }
    project.assert_settled();
}

#[test]
fn the_roots_guards_hold_in_a_session_that_starts_in_a_scope() {
    let project = monorepo();
    project.orchex("install guardrails").ok();
    let guard = "guard add gold --path 'gold/**' --command 'deploy *'";
    project.orchex(guard).ok();
    project.orchex("install web --in apps/web").ok();

    project.assert_has(&web(".claude/settings.json"), "hook PreToolUse");
    for input in ["deploy prod", "touch ../../gold/a", "touch dist/a"] {
        let call = json!({
            "cwd": project.path("apps/web"),
            "tool_name": "Bash",
            "tool_input": { "command": input },
        });
        let mut command = project.orchex_command("hook PreToolUse");
        project.write("../call.json", call.to_string());
        command
            .current_dir(project.path("apps/web"))
            .env("CLAUDE_PROJECT_DIR", project.path("apps/web"))
            .stdin(std::fs::File::open(project.path("../call.json")).unwrap());
        crate::support::Run::of(&mut command).decides("deny");
    }
}

#[test]
fn two_branches_that_each_add_a_scope_merge() {
    let project = monorepo();
    project.commit();
    project.git("checkout -qb api");
    let line = "install web --in apps/api --var test=tox";
    project.orchex(line).ok();
    project.commit();
    project.git("checkout -q main");
    let line = "install web --in apps/web --var test=vitest";
    project.orchex(line).ok();
    project.commit();

    project.sh("git merge api").exits(1);
    project.orchex("sync").ok();
    for (folder, value) in [("apps/api", "tox"), ("apps/web", "vitest")] {
        project.assert_has(&format!("{folder}/{RULE}"), value);
        project.assert_has("AGENTS.md", &format!("{folder}/AGENTS.md"));
    }
    project.commit();
    project.assert_settled();
}

#[test]
fn an_exclude_given_for_a_scope_is_that_scopes_alone() {
    let project = monorepo();
    project.orchex("install web --in apps/api").ok();
    let install = "install web --in apps/web --exclude skills/ship";
    project.orchex(install).ok().omits("matches nothing");
    assert!(!project.exists(&web(SKILL)) && !project.exists(&web(CODEX_SKILL)));
    assert!(project.exists(&format!("apps/api/{SKILL}")));
    project
        .orchex("uninstall web")
        .ok()
        .says("apps/api, apps/web");
}

#[test]
fn a_scope_does_not_become_a_project() {
    let project = monorepo();
    project.orchex("install web --in apps/web").ok();
    for folder in ["apps", "apps/web"] {
        let setup = format!("setup essential --project {folder}");
        project.unchanged_by(&setup).exits(2).says("--in apps/web");
    }
}

#[test]
fn guards_written_by_hand_in_a_scope_are_reported_as_unread() {
    let project = monorepo();
    project.orchex("install web --in apps/web").ok();
    project.write(&web(".claude/guards.yaml"), "guards: []\n");
    project.orchex("sync").ok().says("not read");
}

#[test]
fn a_version_that_would_lose_a_digit_must_be_quoted() {
    let project = monorepo();
    project.replace(INTENT, "{", r#"{ "vars": { "test": 3.10 },"#);
    project.unchanged_by("sync").exits(2).says("double quotes");
}
