//! What a newcomer does first: set up, look around, and read the starter.

use serde_json::json;

use crate::support::team::{SETUP, installed, offered};
use crate::support::{Run, Sandbox};

#[test]
fn show_describes_what_is_not_installed_yet() {
    let project = Sandbox::new();
    let run = project.unchanged_by("show quality-gates").ok();
    run.says("not installed").says("quality-gates/lint-on-save");
    project.orchex("show cocoindex").ok().says("uvx");
    let skill = &project.orchex("show skills/tdd --json").ok().json()["items"][0];
    assert!(skill["tokens_on_use"].as_u64() > skill["context_tokens"].as_u64());
    project.orchex("show reveiw").exits(2).says("`review`?");
}

#[test]
fn list_searches_contents_and_knows_what_is_excluded() {
    let project = installed();
    project
        .orchex("list RELEASE")
        .ok()
        .says("ship")
        .omits("dba");
    project.orchex("show ship").ok().says("tag.sh");
    project.orchex("install team --exclude skills/ship").ok();
    let found = project.orchex("list ship --json").ok().json();
    assert_eq!(found["items"][0]["installed"], false);
    project.orchex("list zebra").ok().says("Nothing on offer");
}

#[test]
fn config_get_without_a_package_lists_all() {
    let project = installed();
    project.orchex("config get").ok().says("base retries = 3");
    let all = project.orchex("config get --json").ok().json();
    assert_eq!(all["packages"][0]["value"]["retries"], 3);
}

#[test]
fn setup_and_status_are_short_and_say_where_work_goes() {
    let project = Sandbox::new();
    let run = project.orchex("setup all").ok();
    run.says("`/review`")
        .says("Added a marked block to .gitignore")
        .says("gemini")
        .says("`orchex config set agent-routing codex.enabled false`");
    project.remove(".claude/agents/tester.md");
    let text = project.orchex("status").ok().says("work to codex").stdout;
    assert!(text.starts_with("1 item out of date"), "{text}");
    assert!(text.contains("Off until the config turns"), "{text}");
    assert!(text.lines().count() <= 12, "{text}");
    project
        .orchex("status --verbose")
        .ok()
        .says("core/plan-gate");
    project
        .orchex("config set agent-routing codex.enabled false")
        .ok();
    project.orchex("status").ok().omits("work to codex");
}

#[test]
fn a_narrow_table_keeps_every_word_whole() {
    let project = Sandbox::new();
    let [wide, narrow] = ["1000", "80"]
        .map(|columns| Run::of(project.orchex_command("list").env("COLUMNS", columns)).stdout);
    assert!(
        narrow.lines().all(|it| it.chars().count() <= 80),
        "{narrow}"
    );
    assert!(wide.split_whitespace().eq(narrow.split_whitespace()));
}

#[test]
fn the_starter_has_the_projects_commands_and_outlives_them() {
    let scripts = json!({ "packageManager": "pnpm@9", "scripts": { "test": "a", "lint": "b" } });
    let python = "[dependency-groups]\ndev = ['pytest>=8']\n[tool.uv]\n";
    for (file, text, expected) in [
        (
            "package.json",
            &*scripts.to_string(),
            "- Test: `pnpm test`\n- Lint: `pnpm run lint`",
        ),
        ("package.json", "{", "the commands that build"),
        ("Cargo.toml", "[workspace]\n", "`cargo test --workspace`"),
        ("pyproject.toml", python, "\n\n- Test: `uv run pytest`\n\n"),
        ("go.mod", "module a\n", "`go vet ./...`"),
        (
            "Makefile",
            "build := a\ntest: b\n\tc\n",
            "\n\n- Test: `make test`\n\n",
        ),
    ] {
        let project = Sandbox::new().with_catalog();
        project.write(file, text);
        let project = project.set_up();
        project.assert_has("CLAUDE.md", expected);
        project.remove(file);
        project.assert_settled();
    }
}

#[test]
fn a_dry_run_names_the_packages_and_says_what_it_would_do() {
    Sandbox::new()
        .unchanged_by("setup essential --dry-run")
        .ok()
        .says("missing  .claude/skills/tdd/SKILL.md")
        .says("would report:\n  Installed ");
}

#[test]
fn a_command_of_the_users_that_a_new_skill_hides_is_named_once() {
    let project = offered();
    project.write(".claude/commands/triage.md", "Mine.\n");
    let run = project.orchex(SETUP).ok();
    run.says("are both `/triage`")
        .says("`orchex install team --exclude skills/triage`");
    project.orchex("sync").ok().omits("/triage`");
    project.orchex("doctor --json").says("command-hidden");
    project.orchex("install team --exclude skills/triage").ok();
    project.orchex("doctor --json").omits("command-hidden");
}

#[test]
fn an_exclude_may_name_its_package_and_is_told_which_one_it_means() {
    let project = installed();
    let run = project.orchex("install team --exclude 'rules/h*.md' --dry-run");
    run.ok().says("write `base:rules/h*.md`").omits("json:1:");
    let both = "install team --exclude team:agents/dba.md --exclude 'base:rules/h*.md'";
    project.orchex(both).ok().omits("matches nothing");
    assert!(!project.exists(".claude/agents/dba.md"));
    assert!(!project.exists(".claude/rules/house.md"));
}

#[test]
fn a_dead_end_names_the_way_on() {
    let project = Sandbox::new();
    let missing = format!("add {}", project.url("nowhere"));
    for (line, code, way) in [
        ("status", 2, "`orchex add ADDRESS`"),
        ("sync --global", 2, "`orchex install PACKAGE --global`"),
        ("show acme/skills", 2, "`orchex source add ADDRESS`"),
        ("list acme/skills", 0, "`orchex source add ADDRESS`"),
    ] {
        project.orchex(line).exits(code).says(way);
    }
    project.orchex("show skills/reveiw").omits("source add");
    project.orchex(&missing).exits(2).omits("Please make sure");
}
