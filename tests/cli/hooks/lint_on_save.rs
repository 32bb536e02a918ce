//! With fake tools in the project's own tool folders, which come before PATH.

use serde_json::json;

use super::with;
use crate::support::{Run, Sandbox};

fn project(config: &str, tool: &str, body: &str) -> Sandbox {
    let sandbox = with("quality-gates");
    sandbox
        .orchex("config set quality-gates test_file_threshold 0")
        .ok();
    sandbox
        .orchex("config set quality-gates review_file_threshold 0")
        .ok();
    sandbox.write(config, "");
    sandbox.program(&format!(".venv/bin/{tool}"), body);
    sandbox
}

#[test]
fn a_tool_runs_only_where_the_project_has_configured_it() {
    let sandbox = project("pyproject.toml", "ruff", "");
    for (tool, config, text, file) in [
        ("ruff", "pyproject.toml", "[tool.ruff.lint]", "src/a.py"),
        ("biome", "biome.json", "", "a.ts"),
        ("prettier", "web/.prettierrc.yaml", "", "web/a.md"),
        ("eslint", "eslint.config.js", "", "a.jsx"),
        ("shfmt", ".editorconfig", "[*.sh]", "a.sh"),
        ("shellcheck", ".shellcheckrc", "", "a.bash"),
        ("gofmt", "go.mod", "", "a.go"),
    ] {
        sandbox.program(
            &format!("node_modules/.bin/{tool}"),
            &format!("for last; do :; done; echo {tool} >> \"$last\"; echo noise"),
        );
        sandbox.save(file, "").stays_silent();
        assert!(!sandbox.read(file).contains(tool));
        sandbox.write(config, text);
        sandbox.save(file, "").stays_silent();
        assert!(sandbox.read(file).contains(tool));
    }
}

#[test]
fn a_failure_reaches_the_model_unless_the_file_is_off_limits() {
    let sandbox = project("ruff.toml", "ruff", "echo a.py:1: F821; exit 1");
    sandbox.save("a.py", "x").tells_model("a.py:1: F821");
    sandbox.write("a.local.py", "");
    std::os::unix::fs::symlink("a.local.py", sandbox.path("link.py")).unwrap();
    for file in [
        "a.local.py",
        "link.py",
        ".claude/a.py",
        "../outside.py",
        "a.txt",
    ] {
        sandbox.save(file, "x").stays_silent();
    }
    sandbox
        .orchex("config set quality-gates lint_on_save false")
        .ok();
    sandbox.save("a.py", "x").stays_silent();
}

#[test]
fn a_tool_is_found_on_path_and_a_missing_one_is_mentioned_once() {
    let sandbox = project("go.mod", "other", "");
    sandbox.write("a.go", "");
    let payload = sandbox.payload(
        "PostToolUse-Write",
        json!({ "tool_input": { "file_path": "a.go" } }),
    );
    sandbox.write("../payload", payload.to_string());
    let save = || {
        let payload = std::fs::File::open(sandbox.path("../payload")).unwrap();
        Run::of(
            sandbox
                .orchex_command("hook PostToolUse")
                .env("PATH", sandbox.path("../bin"))
                .stdin(payload),
        )
        .ok()
    };
    save().only_tells_user("gofmt");
    save().stays_silent();
    sandbox.program("../bin/gofmt", "echo found; exit 1");
    save().tells_model("found");
}

#[test]
fn a_file_name_stays_data() {
    let sandbox = project("go.mod", "gofmt", r#"[ $# = 2 ] && echo formatted > "$2""#);
    for file in [
        "$(touch marker).go",
        "`touch marker`.go",
        "a; touch marker; '\".go",
        "--help.go",
        "* 日本.go",
    ] {
        sandbox.save(file, "").stays_silent();
        assert_eq!(sandbox.read(file), "formatted\n");
    }
    assert!(!sandbox.exists("marker"));
}

#[test]
fn rustfmt_replaces_a_file_only_with_all_of_it() {
    let sandbox = project("Cargo.toml", "rustfmt", r#"cat; echo " $@""#);
    sandbox.write("Cargo.toml", "[package]\nedition = '2024'\n");
    sandbox.save("a.rs", "source").stays_silent();
    assert_eq!(sandbox.read("a.rs"), "source --edition 2024\n");
    for (body, left) in [
        ("echo half; exit 1", "source"),
        ("yes | head -c 9000000", "source"),
        ("printf newer > a.rs; echo older", "newer"),
    ] {
        sandbox.program(".venv/bin/rustfmt", body);
        sandbox.save("a.rs", "source");
        assert!(sandbox.read("a.rs") == left, "{body}");
    }
}
