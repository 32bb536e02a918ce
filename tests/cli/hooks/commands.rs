//! The entries in `settings.json`, and `scripts`, `run` and `status`.

use serde_json::json;

use super::with_team;
use crate::support::{Run, Sandbox};

fn guarded() -> Sandbox {
    let hooks = json!({ "PreToolUse": [{ "file": "no.sh", "matcher": "Bash", "timeout": 30 }] });
    with_team(
        json!({ "hooks": hooks }),
        &[("hooks/no.sh", "echo refused >&2; exit 2")],
    )
}

#[test]
fn the_entries_work_through_sh_and_never_block_without_the_binary() {
    let sandbox = guarded();
    sandbox.write(
        "../payload",
        sandbox.payload("PreToolUse-Bash", json!({})).to_string(),
    );
    let hooks = &sandbox.json(".claude/settings.json")["hooks"];
    let line = |event: &str| {
        format!(
            "exec < ../payload; {}",
            hooks[event][0]["hooks"][0]["command"].as_str().unwrap()
        )
    };
    assert_eq!(hooks["PreToolUse"][0]["matcher"], "Bash");
    assert!(hooks["PreToolUse"][0]["hooks"][0]["timeout"].as_u64() > Some(30));
    sandbox
        .sh(&line("PreToolUse"))
        .ok()
        .decides("deny")
        .because("refused");
    sandbox.sh(&line("SessionStart")).ok().stays_silent();

    // The Python tool of the same name knows no `hook`, and exits with 2.
    sandbox.program("../python/orchex", "echo usage >&2; exit 2");
    for folder in ["../nothing", "../python"] {
        let without = |event| {
            Run::of(
                sandbox
                    .command("/bin/sh")
                    .env("PATH", sandbox.path(folder))
                    .args(["-c", &line(event)]),
            )
        };
        assert_eq!(without("PreToolUse").ok().stdout, "");
        without("SessionStart")
            .ok()
            .only_tells_user("not installed");
    }
}

#[test]
fn status_says_why_a_hook_is_not_live() {
    let sandbox = guarded();
    let state = || {
        sandbox.orchex("status --json").ok().json()["hooks"][0]["state"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(state(), "live");
    sandbox.orchex("status").ok().says("team/no.sh");
    sandbox.remove(".claude/settings.json");
    assert!(state().contains("orchex check"));
    sandbox.remove("../catalog/packages/team/hooks/no.sh");
    assert!(state().contains("missing"));
    sandbox.orchex("disable team").ok();
    assert_eq!(state(), "disabled");
}

#[test]
fn a_script_runs_in_the_project_installed_or_not() {
    let sandbox = guarded();
    let manifest =
        json!({ "scripts": [{ "path": "scripts/tidy.sh", "description": "Tidies up" }] });
    let body = r#"printf '<%s>' "$@" > arguments; cat "$CLAUDE_PLUGIN_ROOT/data"; exit 7"#;
    sandbox.package(
        "tools",
        manifest,
        &[("scripts/tidy.sh", body), ("data", "own file")],
    );
    sandbox.orchex("scripts").ok().says("Tidies up");
    sandbox.orchex("scripts --package team").ok().omits("tidy");
    assert_eq!(
        sandbox.orchex("scripts --json --package tools").json()["scripts"][0]["name"],
        "tidy"
    );

    sandbox.write("sub/file", "");
    Run::of(
        sandbox
            .orchex_command("run tools tidy -- --help 'a b' '$HOME'")
            .current_dir(sandbox.path("sub")),
    )
    .exits(7)
    .says("own file");
    assert_eq!(sandbox.read("arguments"), "<--help><a b><$HOME>");
    sandbox.orchex("run tools tidi").exits(2).says("tidy");
    sandbox.orchex("run tool tidy").exits(2).says("tools");
}
