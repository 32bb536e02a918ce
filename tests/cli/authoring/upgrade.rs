use serde_json::{Value, json};

use crate::support::{Run, Sandbox, assert_same};

const LOCAL: &str = ".claude/settings.local.json";
const OLD: &str = "As the Python tool wrote it.\n";
const GENERATED: [&str; 7] = [
    ".claude/agents/planner.md",
    ".claude/skills/preflight/SKILL.md",
    ".claude/skills/retired/SKILL.md",
    ".claude/rules/coding-principles.md",
    ".claude/config/core/task-memory.yaml",
    ".claude/config/audit/audit-flags.json",
    ".codex/skills/preflight/SKILL.md",
];

fn personal_settings(commands: &[&str]) -> Value {
    let handlers: Vec<Value> = commands
        .iter()
        .map(|line| json!({ "type": "command", "command": line }))
        .collect();
    json!({ "model": "opus", "hooks": { "SessionStart": [{ "hooks": handlers }] } })
}

fn from_python(packages: &[&str]) -> Sandbox {
    let sandbox = Sandbox::named("my project");
    let intent = json!({
        "installed_packages": packages,
        "last_sync": "2026-01-02T03:04:05.678901+00:00",
        "synced_files": [
            "agents/planner.md",
            "config/audit/audit-flags.json",
            "config/core/task-memory.yaml",
        ],
    });
    sandbox.write(".claude/orchestra.json", format!("{intent:#}\n"));
    let built =
        json!({ "skills": ["preflight", "retired"], "rules": ["coding-principles"] }).to_string();
    sandbox.write(".claude/.facet-manifest.json", &built);
    sandbox.write(".codex/.facet-manifest.json", &built);
    sandbox.write(".claude/.facet-packages-hash", "0");
    for path in GENERATED {
        sandbox.write(path, OLD);
    }
    let hooks = [
        "python3 \"$AI_ORCHESTRA_DIR/scripts/sync-orchestra.py\"",
        "echo mine",
    ];
    sandbox.write(LOCAL, personal_settings(&hooks).to_string());
    sandbox.write(".claude/skills/mine/SKILL.md", "Mine.\n");
    sandbox.write(
        ".claude/config/core/task-memory.local.yaml",
        "max_display_tasks: 7\n",
    );
    sandbox
}

#[track_caller]
fn assert_backed_up(sandbox: &Sandbox, paths: &[&str]) {
    let backups = sandbox.snapshot_of(".claude/state/backups");
    for path in paths {
        assert!(
            backups
                .iter()
                .any(|(name, text)| name.ends_with(path) && text == OLD),
            "no backup of {path}"
        );
        assert!(
            !sandbox.exists(path) || sandbox.read(path) != OLD,
            "{path} is still the old one"
        );
    }
}

#[test]
fn one_sync_replaces_what_was_generated_and_keeps_the_rest() {
    let packages = [
        "agent-routing",
        "audit",
        "cocoindex",
        "core",
        "git-workflow",
    ];
    let sandbox = from_python(&packages);
    let servers = json!({
        "cocoindex-code": { "command": "uvx", "args": ["old"] },
        "mine": { "command": "sh" },
    });
    sandbox.write(".mcp.json", json!({ "mcpServers": servers }).to_string());
    sandbox.write(".claude/config/audit/audit-flags.local.json", "{}");
    sandbox.write(
        ".claude/config/agent-routing/cli-tools.local.yaml",
        "agents: { planner: { model: haiku } }\n",
    );
    let before = sandbox.snapshot();
    sandbox.orchex("check").exits(1);
    sandbox.orchex("sync --dry-run").ok();
    assert_same(&before, &sandbox.snapshot());

    let run = sandbox
        .orchex("sync")
        .ok()
        .says("audit-flags.local.json no longer")
        .says("--target codex");
    run.says("`agents.planner.model` no longer")
        .omits("task-memory.local.yaml");
    sandbox.orchex("check").ok();
    assert_backed_up(&sandbox, &GENERATED);
    assert_eq!(
        sandbox.json(".claude/orchestra.json"),
        json!({ "installed_packages": packages, "format": 1 })
    );
    assert_eq!(
        sandbox.json(".mcp.json")["mcpServers"]["mine"],
        servers["mine"]
    );
    for (path, text) in before
        .iter()
        .filter(|(path, _)| path.contains(".local.") || path.contains("mine/S"))
    {
        assert_eq!(sandbox.read(path), *text);
    }
    sandbox
        .orchex("config get core max_display_tasks")
        .ok()
        .says("7");
}

#[test]
#[cfg(unix)]
fn the_printed_command_removes_only_the_old_hooks() {
    let sandbox = from_python(&["core"]);
    let run = sandbox.orchex("sync").ok();
    sandbox
        .sh(run
            .stderr
            .lines()
            .find(|line| line.starts_with("  cp "))
            .unwrap())
        .ok();
    assert_eq!(sandbox.json(LOCAL), personal_settings(&["echo mine"]));
}

#[test]
fn a_clone_upgrades_without_the_records_that_git_ignores() {
    let sandbox = from_python(&["agent-routing", "core"]);
    sandbox.remove(".claude/.facet-manifest.json");
    sandbox.orchex("sync").ok();
    assert_backed_up(
        &sandbox,
        &[
            ".claude/skills/preflight/SKILL.md",
            ".claude/rules/coding-principles.md",
        ],
    );
}

#[test]
fn an_unknown_package_stops_it_before_any_write() {
    let sandbox = from_python(&["core", "home-grown"]);
    let before = sandbox.snapshot();
    sandbox.orchex("sync").exits(2).says("home-grown");
    assert_same(&before, &sandbox.snapshot());
}

#[test]
#[cfg(debug_assertions)]
fn interrupted_at_any_step_a_rerun_ends_the_same() {
    let whole = from_python(&["core"]);
    whole.orchex("sync").ok();
    for step in 0.. {
        let sandbox = from_python(&["core"]);
        if Run::of(
            sandbox
                .orchex_command("sync")
                .env("ORCHEX_CRASH_AT_STEP", step.to_string()),
        )
        .code
            == Some(0)
        {
            assert!(step > GENERATED.len());
            break;
        }
        sandbox.orchex("sync").ok();
        assert_same(&whole.snapshot(), &sandbox.snapshot());
        assert_backed_up(&sandbox, &GENERATED);
        assert!(sandbox.exists(".claude/state/settings-cleaned.json"));
    }
}
