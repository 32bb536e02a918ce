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

type Files<'a> = &'a [(&'a str, &'a str)];

/// Squeezes spaces, and cannot parse a question mark.
const FORMATTER: &str = r#"text=$(cat); case $text in *\?*) echo cannot parse >&2; exit 2;; esac
printf '%s\n' "$text" | tr -s ' '"#;

/// As a linter it faults each line with `bad` or a question mark, and spoils a file if it may fix.
const RUFF: &str = r#"[ "$1" = check ] || { echo formatted; exit; }
for file; do
  [ -f "$file" ] || continue
  case " $* " in *' --no-fix '*) ;; *) echo fixed > "$file";; esac
  grep -n bad "$file" | sed "s|:.*|:1: B1 bad|; s|^|$file:|"
  grep -n '?' "$file" | sed "s|:.*|:1: invalid-syntax: odd|; s|^|$file:|"
done"#;

fn linted_project() -> Sandbox {
    let sandbox = project("pyproject.toml", "ruff", RUFF);
    sandbox.write("pyproject.toml", "[tool.ruff.lint]\n");
    sandbox
}

fn end_turn(sandbox: &Sandbox) -> String {
    let answer = sandbox.replay("Stop").answer();
    let told = answer["hookSpecificOutput"]["additionalContext"].as_str();
    let findings: Vec<&str> = told.unwrap_or_default().lines().skip(1).collect();
    findings.join("\n")
}

#[test]
fn a_file_gets_the_one_formatter_that_its_project_uses() {
    let sandbox = project("README", "other", "");
    for tool in [
        "ruff", "black", "biome", "dprint", "prettier", "shfmt", "gofmt",
    ] {
        let body = format!("case $* in *unmatched*) exit 1;; esac; echo {tool}");
        sandbox.program(&format!("node_modules/.bin/{tool}"), &body);
    }
    let lints = ("pyproject.toml", "[tool.ruff.lint]\n");
    let prettier = (".prettierrc", "");
    let biome_off = r#"{"formatter": {"enabled": false}}"#;
    let dprint = ("dprint.json", r#"{"plugins": ["markdown-1.wasm"]}"#);
    let cases: [(Files, &str, &str); 16] = [
        (&[], "a.py", "none"),
        (&[("ruff.toml", "line-length = 99")], "a.py", "ruff"),
        (&[lints], "a.py", "none"),
        (
            &[("pyproject.toml", "[tool.ruff]\nsrc = []\n\nselect = []")],
            "a.py",
            "none",
        ),
        (&[("ruff.toml", "[lint]\n[format]")], "a.py", "ruff"),
        (&[lints, ("Makefile", "\truff format .")], "a.py", "ruff"),
        (
            &[lints, (".github/workflows/ci.yml", "run: ruff format")],
            "a.py",
            "ruff",
        ),
        (
            &[("pyproject.toml", "[tool.ruff]\n[tool.black]")],
            "a.py",
            "black",
        ),
        (
            &[("ruff.toml", ""), ("requirements.txt", "black==25")],
            "a.py",
            "black",
        ),
        (
            &[("pyproject.toml", "[tool.isort]\nprofile = \"black\"")],
            "a.py",
            "none",
        ),
        (&[("biome.json", "{}"), prettier], "a.ts", "biome"),
        (&[("biome.json", biome_off), prettier], "a.ts", "prettier"),
        (&[dprint, prettier], "a.md", "dprint"),
        (&[dprint, prettier], "a.ts", "prettier"),
        (&[(".editorconfig", "[*.sh]")], "a.sh", "shfmt"),
        (&[("go.mod", "")], "a.go", "gofmt"),
    ];
    for (index, (configs, file, tool)) in cases.into_iter().enumerate() {
        for (name, text) in configs {
            sandbox.write(&format!("{index}/{name}"), text);
        }
        let file = format!("{index}/src/{file}");
        sandbox.save(&file, "none\n").stays_silent();
        assert_eq!(sandbox.read(&file).trim(), tool, "{configs:?}");
    }
}

#[test]
fn only_a_file_that_is_new_or_was_formatted_is_formatted() {
    let sandbox = project(".prettierrc", "prettier", FORMATTER);
    sandbox.write("tidy.js", "a b\n");
    sandbox.write("loose.js", "a  b\n");
    for (file, left) in [
        ("new.js", "c d\n"),
        ("tidy.js", "c d\n"),
        ("loose.js", "c  d\n"),
    ] {
        sandbox.save(file, "c  d\n").stays_silent();
        assert_eq!(sandbox.read(file), left);

        // A syntax error on the way changes nothing about that.
        sandbox.save(file, "?\n").tells_model("cannot parse");
        sandbox.save(file, "? still\n").stays_silent();
        sandbox.save(file, "c  d\n").stays_silent();
        assert_eq!(sandbox.read(file), left);
    }
}

#[test]
fn the_former_text_is_worked_out_where_the_client_sends_none() {
    let sandbox = project(".prettierrc", "prettier", FORMATTER);
    let edit = |first: &str, hunks: &str, now: &str| {
        sandbox.write("a.js", format!("{first}\nold\nmid\nend\n"));
        sandbox.commit();
        sandbox.write("a.js", format!("{first}\n{now}"));
        let patch = format!("*** Begin Patch\n*** Update File: a.js\n{hunks}*** End Patch\n");
        let call = json!({ "tool_input": { "command": patch } });
        sandbox.replay_with("codex/PostToolUse-apply_patch-update", call);
        sandbox.read("a.js").contains("n  w")
    };
    for (hunks, now) in [
        ("@@\n-old\n+n  w\n", "n  w\nmid\nend\n"),
        ("@@\n-old\n+n  w\n@@\n-end\n+z\n", "n  w\nmid\nz\n"),
    ] {
        assert!(!edit("a b", hunks, now));
        assert!(edit("a  b", hunks, now));
    }
}

#[test]
fn ignore_lists_hold_from_every_folder_up_to_the_root() {
    let sandbox = project("web/.prettierrc", "prettier", FORMATTER);
    sandbox.program(".venv/bin/black", FORMATTER);
    sandbox.write(".prettierignore", "web/gen/\n*.min.js\n!own.min.js\n");
    sandbox.write("web/.prettierignore", "/old.js\n");
    sandbox.write("web/.gitignore", "dist\n");
    sandbox.write("pyproject.toml", "[tool.black]\nextend-exclude = '^/gen/'");
    for file in [
        "web/gen/a.js",
        "web/a.min.js",
        "web/old.js",
        "web/dist/a.js",
        "gen/a.py",
    ] {
        sandbox.save(file, "a  b\n").stays_silent();
        assert_eq!(sandbox.read(file), "a  b\n", "{file}");
    }
    for file in ["web/own.min.js", "web/src/old.js", "src/gen/a.py"] {
        sandbox.save(file, "a  b\n").stays_silent();
        assert_eq!(sandbox.read(file), "a b\n", "{file}");
    }
}

#[test]
fn findings_wait_for_the_end_of_the_turn_and_come_once_for_changed_lines() {
    let sandbox = linted_project();
    sandbox.write("a.py", "bad old\n");
    sandbox.save("a.py", "bad brief\nbad old\n").stays_silent();
    sandbox.save("a.py", "bad old\nbad new\n").stays_silent();
    sandbox
        .save("a.py", "top\nbad old\nbad new\n")
        .stays_silent();
    sandbox.save("b c.py", "bad\nbad\n").stays_silent();
    sandbox.save("gone.py", "bad\n").stays_silent();
    sandbox.remove("gone.py");
    sandbox
        .replay_with("Stop", json!({ "stop_hook_active": true }))
        .stays_silent();
    assert_eq!(
        end_turn(&sandbox),
        "a.py:3: B1 bad\nb c.py:1: B1 bad\nb c.py:2: B1 bad"
    );
    assert_eq!(sandbox.read("a.py"), "top\nbad old\nbad new\n");
    assert_eq!(end_turn(&sandbox), "");

    sandbox.save("a.py", "bad old\n  bad new\nbad later\n");
    assert_eq!(end_turn(&sandbox), "a.py:3: B1 bad");

    sandbox.save("d.py", "bad\n");
    let answer = sandbox.replay("codex/Stop").json();
    assert!(answer["reason"].as_str().unwrap().contains("d.py:1"));
}

#[test]
fn a_linter_reports_a_syntax_error_at_once_where_nothing_formats() {
    let sandbox = linted_project();
    let run = sandbox.save("a.py", "bad\n?\n");
    run.tells_model("a.py:2: invalid-syntax").omits("B1");
}

#[test]
fn the_user_tier_lints_at_the_end_of_a_turn_only_what_is_synced() {
    let sandbox = Sandbox::new();
    sandbox.orchex("install quality-gates --global").ok();
    sandbox.orchex("install issue-workflow").ok();
    sandbox.write("pyproject.toml", "[tool.ruff.lint]\n");
    sandbox.program(".venv/bin/ruff", RUFF);
    let call = |event: &str, file: &str| {
        let payload = json!({
            "session_id": "one", "cwd": sandbox.root,
            "tool_name": "Write", "tool_input": { "file_path": file, "content": "bad\n" },
        });
        let line = format!("hook {event} --global");
        sandbox.orchex_with_stdin(&line, payload.to_string()).ok()
    };
    for file in ["a.py", "lib/a.py"] {
        sandbox.write(file, "bad\n");
        call("PostToolUse", file);
    }
    // By the end of the turn, a clone has taken the folder's place.
    sandbox.write("lib/.git/HEAD", "");
    call("Stop", "").tells_model("a.py:1").omits("lib/a.py:1");
}

#[test]
fn a_failure_reaches_the_model_unless_the_file_is_off_limits() {
    let sandbox = project("ruff.toml", "ruff", "echo a.py:1: cannot parse; exit 1");
    sandbox
        .save("a.py", "x")
        .tells_model("a.py:1: cannot parse");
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
    let sandbox = project(
        ".prettierrc",
        "prettier",
        r#"[ $# = 2 ] && [ -f "$2" ] && echo formatted"#,
    );
    for file in [
        "$(touch marker).js",
        "`touch marker`.js",
        "a; touch marker; '\".js",
        "--help.js",
        "* 日本.js",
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
        sandbox.remove("a.rs");
        sandbox.save("a.rs", "source");
        assert!(sandbox.read("a.rs") == left, "{body}");
    }
}
