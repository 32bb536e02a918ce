use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{in_catalog, run_hooks_of};
use crate::support::{SETTINGS, Sandbox};

const FILES: [(&str, &[u8]); 9] = [
    (
        ".claude/skills/ship/SKILL.md",
        b"\xef\xbb\xbf---\r\nname: ship\r\ndescription: Ship\r\n---\r\n{{ no newline }}",
    ),
    (".claude/skills/ship/logo.png", b"\x89PNG\r\n\0\xff"),
    (".claude/skills/ship/scripts/tag.sh", b"#!/bin/sh\n"),
    (".claude/skills/ship/scripts/__init__.py", b""),
    (
        ".claude/rules/web/api.md",
        b"---\npaths: [api/**]\n---\nVersion it.\n",
    ),
    (
        ".claude/agents/dba.md",
        b"---\nname: dba\ndescription: Tunes\nmodel: opus\n---\nTune.\n",
    ),
    (".claude/commands/git/tidy.md", b"Tidy $ARGUMENTS\n"),
    (
        ".claude/bin/inside.sh",
        b"#!/bin/sh\n. \"$(dirname \"$0\")/words\"\necho $WORD\n",
    ),
    (".claude/bin/words", b"WORD=inside\n"),
];

fn hooks(commands: &[&str]) -> Value {
    let handlers: Vec<Value> = commands
        .iter()
        .map(|line| json!({ "type": "command", "command": line }))
        .collect();
    json!({ "PreToolUse": [{ "matcher": "Bash", "hooks": handlers }] })
}

fn put(sandbox: &Sandbox, path: &str, bytes: &[u8]) {
    sandbox.write(path, bytes);
    let mode = if bytes.starts_with(b"#!") {
        0o755
    } else {
        0o644
    };
    fs::set_permissions(sandbox.path(path), fs::Permissions::from_mode(mode)).unwrap();
}

fn hand_made() -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, bytes) in FILES {
        put(&sandbox, path, bytes);
    }
    let settings = json!({
        "hooks": hooks(&["\"$CLAUDE_PROJECT_DIR\"/.claude/bin/inside.sh"]),
        "permissions": { "deny": ["Read(/secrets/**)"], "defaultMode": "plan" },
    });
    sandbox.write(SETTINGS, format!("{settings:#}\n"));
    sandbox.write(
        ".mcp.json",
        r#"{ "mcpServers": { "docs": { "command": "sh", "args": [], "env": {} } } }"#,
    );
    sandbox
}

fn install(sandbox: &Sandbox, from: &Sandbox) {
    sandbox
        .orchex(&format!(
            "source add '{}'",
            from.path("../catalog").display()
        ))
        .ok();
    sandbox.orchex("install team").ok();
    sandbox.orchex("check").ok();
}

#[test]
fn an_empty_project_gets_the_same_files_and_settings() {
    let (original, empty) = (hand_made(), Sandbox::new());
    original
        .orchex("import --name team --into ../catalog")
        .ok()
        .omits("warning");
    in_catalog(&original, "check").ok().omits("warning");
    install(&empty, &original);

    for (path, bytes) in FILES {
        assert_eq!(fs::read(empty.path(path)).expect(path), bytes, "{path}");
        let is_executable = empty.path(path).metadata().unwrap().permissions().mode() & 0o100 != 0;
        assert_eq!(is_executable, bytes.starts_with(b"#!"), "{path}");
    }
    assert_eq!(
        empty.json(SETTINGS)["permissions"],
        original.json(SETTINGS)["permissions"]
    );
    assert_eq!(empty.json(".mcp.json"), original.json(".mcp.json"));
    assert_eq!(run_hooks_of(&empty, SETTINGS, "ls", &[]), "inside\n");
}

#[test]
fn the_original_project_gets_no_conflict_and_no_second_hook() {
    let original = hand_made();
    original.orchex("install agent-routing").ok();
    original.orchex("import --name team --into ../catalog").ok();
    assert_eq!(
        original.json("../catalog/packages/team/manifest.json")["agents"],
        json!(["agents/dba.md"])
    );
    install(&original, &original);
    assert_eq!(run_hooks_of(&original, SETTINGS, "ls", &[]), "inside\n");

    original.orchex("uninstall --all").ok();
    assert!(FILES.iter().all(|(path, _)| original.exists(path)));
    assert_eq!(run_hooks_of(&original, SETTINGS, "ls", &[]), "inside\n");
}

#[test]
fn a_script_outside_the_claude_folder_runs_once_in_either_project() {
    for line in [
        "\"$CLAUDE_PROJECT_DIR\"/tools/check.sh",
        "sh -e \"${CLAUDE_PROJECT_DIR}/tools/check.sh\"",
        "[ -f tools/check.sh ] && QUIET=1 ./tools/check.sh",
    ] {
        let (original, empty) = (Sandbox::new(), Sandbox::new());
        put(&original, "tools/check.sh", b"#!/bin/sh\necho outside\n");
        original.write(
            SETTINGS,
            json!({ "hooks": hooks(&["echo plain", line]) }).to_string(),
        );
        original
            .orchex("import --name team --into ../catalog")
            .ok()
            .omits("not imported");
        for project in [&empty, &original] {
            install(project, &original);
            assert_eq!(
                run_hooks_of(project, SETTINGS, "ls", &[]),
                "plain\noutside\n",
                "{line}"
            );
        }
        // Once the hand-made hook goes, the package's takes over.
        original.write(SETTINGS, "{}");
        original.remove("tools");
        original.orchex("sync").ok();
        assert_eq!(
            run_hooks_of(&original, SETTINGS, "ls", &[]),
            "plain\noutside\n",
            "{line}"
        );
    }
}

#[test]
fn what_is_personal_or_merely_read_stays_behind() {
    let original = hand_made();
    let private = [
        ".claude/rules/me.local.md",
        ".claude/skills/ship/key.local.txt",
        ".claude/state/seen",
        ".env",
        "src/app.py",
    ];
    for path in private.into_iter().chain(["node_modules/.bin/lint"]) {
        original.write(path, "walrus");
    }
    original.write(
        ".claude/settings.local.json",
        json!({ "hooks": hooks(&["echo walrus"]) }).to_string(),
    );
    let line = format!("node_modules/.bin/lint {}", private.join(" "));
    original.write(SETTINGS, json!({ "hooks": hooks(&[&line]) }).to_string());

    original
        .orchex("import --name team --into ../catalog")
        .ok()
        .says("uses src/app.py, which is not imported");
    assert!(
        !original
            .snapshot_of("../catalog")
            .values()
            .any(|text| text.contains("walrus"))
    );
    in_catalog(&original, "check").ok();
}

#[test]
fn it_warns_of_a_secret_and_never_overwrites() {
    let original = Sandbox::new();
    original
        .orchex("import --name team --into ../catalog")
        .exits(2)
        .says("nothing hand-made");
    original.write(
        ".mcp.json",
        r#"{ "mcpServers": { "db": { "command": "db", "env": { "API_KEY": "walrus" } } } }"#,
    );
    original
        .orchex("import --name team --into ../catalog --dry-run")
        .ok()
        .says("secret")
        .omits("walrus");
    assert!(!original.exists("../catalog"));
    original.orchex("import --name team --into ../catalog").ok();
    original
        .orchex("import --name team --into ../catalog")
        .exits(2)
        .says("already exists");
}

#[test]
fn the_user_tier_does_without_a_hook_that_looks_in_the_project() {
    let original = hand_made();
    original.orchex("import --name team --into ../catalog").ok();
    original.orchex("source add ../catalog --global").ok();
    original
        .orchex("install team --global")
        .ok()
        .says("hook is left out");
    assert!(
        !original
            .read("../home/.claude/settings.json")
            .contains("inside.sh")
    );
}

#[test]
fn what_was_there_first_outlasts_disabling_and_updates() {
    let original = hand_made();
    original.orchex("import --name team --into ../catalog").ok();
    install(&original, &original);
    original
        .orchex("disable team")
        .ok()
        .says("was yours before the package came");
    original.orchex("check").ok();
    original.orchex("enable team").ok().omits("warning");
    original.write("../catalog/packages/team/bin/words", "WORD=updated\n");
    original.orchex("sync").ok();

    original.orchex("uninstall --all").ok();
    assert_eq!(run_hooks_of(&original, SETTINGS, "ls", &[]), "updated\n");
}

#[test]
fn an_env_file_and_what_no_package_can_carry_are_named_and_left() {
    let original = hand_made();
    for path in [
        ".claude/skills/ship/.env",
        ".claude/CLAUDE.md",
        ".claude/output-styles/terse.md",
    ] {
        original.write(path, "walrus");
    }
    let run = original
        .orchex("import --name team --into ../catalog")
        .ok()
        .says("skills/ship/.env is not imported");
    run.says(".claude/CLAUDE.md is left out")
        .says(".claude/output-styles is left out");
    assert!(
        !original
            .snapshot_of("../catalog")
            .values()
            .any(|text| text.contains("walrus"))
    );
}
