//! Every command that writes can be stopped at any step, and run again. An edit that arrives at
//! any step is kept.

// Only a debug build can be told where to stop.
#![cfg(debug_assertions)]

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use serde_json::json;

use crate::support::{INTENT, LOCK, Run, SETTINGS, Sandbox, Snapshot, assert_same};

const SETUP: &str = "setup all --source ../catalog";
const SKILL: &str = ".claude/skills/ship/SKILL.md";
const MANIFEST: &str = "../catalog/packages/team/manifest.json";
const GUARDS: &str = ".claude/guards.yaml";
/// What the edit adds: as a key in JSON, and as a comment anywhere else.
const MARK: &str = "typed-meanwhile";

fn offered() -> Sandbox {
    let sandbox = Sandbox::new();
    let manifest = json!({
        "skills": ["ship"],
        "config": ["config/limits.yaml"],
        "permissions": { "deny": ["Read(/.env)"] },
        "hooks": { "Stop": ["bye.sh"] },
    });
    let files = [("config/limits.yaml", "retries: 3\n"), ("hooks/bye.sh", "")];
    sandbox.package("team", manifest, &files);
    let recipe = "description: Ship it.\npolicies: [style]\ninstruction: ship\n";
    sandbox.facet("compositions/ship.yaml", recipe);
    sandbox.facet("policies/style.md", "Use tabs.\n");
    sandbox.facet("instructions/ship.md", "Tag it.\n");
    sandbox.write(SETTINGS, "{\"model\": \"opus\"}\n");
    sandbox
}

fn after(lines: &[&str]) -> Sandbox {
    let sandbox = offered();
    for line in lines {
        sandbox.orchex(line).ok();
    }
    sandbox
}

/// The project's files and the catalog's.
fn trees(sandbox: &Sandbox) -> Snapshot {
    let mut all = sandbox.snapshot();
    if sandbox.exists("../catalog") {
        let catalog = sandbox.snapshot_of("../catalog").into_iter();
        all.extend(catalog.map(|(path, text)| (format!("../catalog/{path}"), text)));
    }
    all
}

/// Going back to a state costs less than running the commands that led to it.
fn restore(sandbox: &Sandbox, start: &Snapshot) {
    if sandbox.exists(".claude/state") {
        sandbox.remove(".claude/state");
    }
    let now = trees(sandbox);
    for path in now.keys().rev().filter(|path| !start.contains_key(*path)) {
        sandbox.remove(path);
    }
    for (path, text) in start {
        if path.ends_with('/') {
            fs::create_dir_all(sandbox.path(path)).unwrap();
        } else if now.get(path) != Some(text) {
            sandbox.write(path, text);
        }
    }
}

/// Holds both properties for one command. `repeated` is its exit code once it has finished.
#[track_caller]
#[expect(clippy::print_stdout, reason = "a failure shows which step it was")]
fn survives(sandbox: &Sandbox, line: &str, repeated: i32) {
    let start = trees(sandbox);
    sandbox.orchex(line).ok();
    let unbroken = trees(sandbox);
    sandbox.orchex(line).exits(repeated);
    assert_same(&unbroken, &trees(sandbox));

    for step in 0.. {
        println!("`{line}`, at step {step}");
        restore(sandbox, &start);
        let mut command = sandbox.orchex_command(line);
        let run = Run::of(command.env("ORCHEX_CRASH_AT_STEP", step.to_string()));
        if run.code == Some(0) {
            assert!(step > 0);
            break;
        }
        run.exits(137);
        let stopped = trees(sandbox);
        sandbox.orchex(line).ok();
        assert_same(&unbroken, &trees(sandbox));
        assert!(!sandbox.exists(".claude/state/ledger.json"));

        // The user edits every file that the run has yet to write or delete.
        let mut due: Vec<&String> = start.keys().chain(unbroken.keys()).collect();
        due.retain(|path| stopped.get(*path) != unbroken.get(*path) && !path.ends_with('/'));
        // To delete the intent is the very job of `uninstall --all`.
        due.retain(|path| *path != LOCK && (*path != INTENT || unbroken.contains_key(INTENT)));
        due.sort();
        due.dedup();
        if !due.is_empty() {
            restore(sandbox, &start);
            edit_at(sandbox, line, step, &due);
            assert_edits_kept(sandbox, &due);
        }
    }
}

fn edit_at(sandbox: &Sandbox, line: &str, step: usize, files: &[&String]) {
    let mut command = sandbox.orchex_command(line);
    command.env("ORCHEX_PAUSE_AT_STEP", step.to_string());
    command.stdin(Stdio::piped()).stdout(Stdio::null());
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut stderr = BufReader::new(child.stderr.take().unwrap());
    assert!(
        stderr
            .by_ref()
            .lines()
            .any(|said| said.unwrap() == "paused")
    );

    for file in files {
        let old = fs::read_to_string(sandbox.path(file)).unwrap_or_default();
        let new = match (file.contains(".json"), old.is_empty()) {
            (true, true) => format!("{{\"{MARK}\": 1}}\n"),
            (true, false) => old.replacen('{', &format!("{{\"{MARK}\": 1,"), 1),
            (false, _) => format!("{old}# {MARK}\n"),
        };
        sandbox.write(file, new);
    }

    drop(child.stdin.take());
    let mut said = String::new();
    stderr.read_to_string(&mut said).unwrap();
    assert!(
        matches!(child.wait().unwrap().code(), Some(0..=2)),
        "{said}"
    );
}

/// An edit that the command is meant to replace, as `--force` is, must be in a backup.
fn assert_edits_kept(sandbox: &Sandbox, files: &[&String]) {
    let mut all = trees(sandbox);
    all.extend(sandbox.snapshot_of("."));
    for file in files {
        let mut copies = all.iter().filter(|(path, _)| path.ends_with(*file));
        assert!(
            copies.any(|(_, text)| text.contains(MARK)),
            "lost in {file}"
        );
    }
}

#[test]
fn setup_and_install() {
    survives(&offered(), SETUP, 0);
    survives(&after(&["source add ../catalog"]), "install team", 0);
}

#[test]
fn uninstall() {
    survives(&after(&[SETUP]), "uninstall team", 2);
    survives(&after(&[SETUP]), "uninstall --all", 0);
}

#[test]
fn enable_disable_and_config() {
    let sandbox = after(&[SETUP]);
    for line in ["disable team", "enable team", "config set team retries 9"] {
        survives(&sandbox, line, 0);
    }
}

#[test]
fn sources() {
    let sandbox = offered();
    survives(&sandbox, "source add ../catalog", 0);
    survives(&sandbox, "source remove catalog", 2);
}

#[cfg(unix)]
#[test]
fn update() {
    let sandbox = Sandbox::with_team();
    sandbox.release("Be kind.", "v2");
    survives(&sandbox, "update catalog --ref v2 --yes", 0);
}

#[test]
fn forced_sync() {
    let sandbox = after(&[SETUP]);
    sandbox.replace(SKILL, "tabs", "spaces");
    sandbox.replace(MANIFEST, ".env", ".key");
    survives(&sandbox, "sync --force", 0);
}

#[test]
fn facets() {
    let sandbox = after(&[SETUP]);
    survives(&sandbox, "facet eject policies/style instructions/ship", 2);
    survives(&sandbox, "facet build --name ship --target codex", 0);
}

#[test]
fn extract() {
    let sandbox = after(&[SETUP]);
    sandbox.replace(SKILL, "Ship it.", "  'Ship it now.'");
    sandbox.replace(SKILL, "tabs", "spaces");
    sandbox.replace(SKILL, "Tag", "Sign");
    survives(&sandbox, "facet extract", 0);
    sandbox.assert_has(SKILL, "Ship it now.");
    sandbox.assert_has(SKILL, "Use spaces.\n");
}

#[test]
fn guard_add() {
    let sandbox = Sandbox::new();
    let line = "guard add no-npm --command 'npm *' --reason pnpm --blocks 'npm i'";
    survives(&sandbox, line, 2);
    assert_eq!(sandbox.read(GUARDS).matches("no-npm").count(), 1);
}

#[test]
fn new_in_a_project() {
    let sandbox = after(&[SETUP]);
    survives(&sandbox, "new policy tone", 2);
    survives(&sandbox, "new rule api --policy tone", 2);
}

#[test]
fn new_in_a_catalog() {
    let sandbox = offered();
    survives(&sandbox, "new catalog ../catalog", 2);
    for thing in ["skill audit --policy style", "policy tone", "package more"] {
        survives(&sandbox, &format!("new {thing} --project ../catalog"), 2);
    }
}

#[test]
fn import() {
    let sandbox = offered();
    sandbox.write(".claude/rules/a.md", "A.\n");
    sandbox.write(".claude/rules/b.md", "B.\n");
    survives(&sandbox, "import --name mine --into ../catalog", 2);
}

#[test]
fn doctor_fix() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/rules/a.md", "---\nglobs: '*.py'\n---\nA.\n");
    sandbox.write(SETTINGS, r#"{"mcpServers": {"docs": {"command": "sh"}}}"#);
    survives(&sandbox, "doctor --fix", 0);
}

#[test]
fn doctor_fix_is_not_held_up_by_a_setup_that_never_began() {
    let sandbox = offered();
    sandbox.write(".claude/rules/a.md", "---\nglobs: '*.py'\n---\nA.\n");
    let mut setup = sandbox.orchex_command(SETUP);
    Run::of(setup.env("ORCHEX_CRASH_AT_STEP", "0")).exits(137);
    sandbox.orchex("doctor --fix").says("fixed");
    sandbox.assert_has(".claude/rules/a.md", "paths");
}

#[test]
fn upgrade_from_python() {
    let sandbox = offered();
    let intent = json!({
        "installed_packages": ["team"],
        "sources": { "catalog": { "dir": "../catalog" } },
        "last_sync": "2026-01-02",
    });
    sandbox.write(INTENT, format!("{intent:#}\n"));
    let built = r#"{"skills": ["ship", "retired"]}"#;
    sandbox.write(".claude/.facet-manifest.json", built);
    sandbox.write(SKILL, "Old.\n");
    sandbox.write(".claude/skills/retired/SKILL.md", "Old.\n");
    survives(&sandbox, "sync", 0);
}

#[test]
fn additions_to_one_manifest_at_once_are_all_listed() {
    let sandbox = offered();
    let names = ["one", "two", "three", "four"];
    let children = names.map(|name| {
        let mut command = sandbox.orchex_command(&format!("new rule {name} --project ../catalog"));
        command.stderr(Stdio::null()).spawn().unwrap()
    });
    for mut child in children {
        assert!(child.wait().unwrap().success());
    }
    for name in names {
        sandbox.assert_has(MANIFEST, &format!("\"{name}\""));
    }
}
