use serde_json::json;

use super::run_hooks_of;
use crate::support::{Run, Sandbox, assert_same};

const USER: &str = "../home/.claude/settings.json";
const PROJECT: &str = ".claude/settings.json";

fn with_team() -> Sandbox {
    let sandbox = Sandbox::new();
    let manifest = json!({ "rules": ["rules/api.md"], "hooks": { "PreToolUse": ["count.sh"] } });
    let count = "echo ran >> \"$AI_ORCHESTRA_DIR/../count\"\n";
    sandbox.package(
        "team",
        manifest,
        &[("rules/api.md", "Version it.\n"), ("hooks/count.sh", count)],
    );
    sandbox
}

#[test]
fn the_commands_work_on_the_user_tier_and_nowhere_else() {
    for (folder, is_named) in [("../home/.claude", false), ("../home/work-profile", true)] {
        let sandbox = with_team();
        let (home, project) = (sandbox.snapshot_of("../home"), sandbox.snapshot_of("."));
        let mut variables = Vec::new();
        if is_named {
            variables.push(("CLAUDE_CONFIG_DIR", sandbox.path(folder)));
        }
        let global = |line| {
            Run::of(
                sandbox
                    .orchex_command(line)
                    .arg("--global")
                    .envs(variables.clone()),
            )
        };
        global("source add ../catalog").ok();
        global("install team").ok();
        global("check").ok();
        global("why rules/api.md").ok().says("package team");
        let mut written = sandbox.snapshot_of("../home");
        written.retain(|path, _| !format!("../home/{path}").starts_with(folder));
        assert_same(&home, &written);

        sandbox.remove(&format!("{folder}/rules/api.md"));
        global("check").exits(1).says("missing");
        global("sync --hook").ok();
        assert_eq!(
            sandbox.read(&format!("{folder}/rules/api.md")),
            "Version it.\n"
        );
        run_hooks_of(
            &sandbox,
            &format!("{folder}/settings.json"),
            "ls",
            &variables,
        );
        assert_eq!(sandbox.read("../count"), "ran\n");

        global("uninstall --all").ok();
        assert!(
            sandbox
                .snapshot_of("../home")
                .keys()
                .all(|path| path.ends_with('/') || home.contains_key(path))
        );
        assert_same(&project, &sandbox.snapshot_of("."));
    }
}

#[test]
fn a_hook_in_both_tiers_runs_once() {
    let sandbox = with_team();
    for line in ["source add ../catalog", "install team"] {
        sandbox.orchex(line).ok();
        sandbox.orchex(&format!("{line} --global")).ok();
    }
    for change in ["sync", "disable team", "uninstall team"] {
        sandbox.orchex(change).ok();
        run_hooks_of(&sandbox, USER, "ls", &[]);
        run_hooks_of(&sandbox, PROJECT, "ls", &[]);
        assert_eq!(sandbox.read("../count"), "ran\n", "after {change}");
        sandbox.remove("../count");
    }
}

#[test]
fn the_guards_of_each_tier_fire_once() {
    let sandbox = Sandbox::new();
    sandbox
        .orchex("guard add mine --command 'deploy *' --global")
        .ok();
    assert!(run_hooks_of(&sandbox, USER, "deploy now", &[]).contains("[orchex guard mine]"));
    assert!(!sandbox.exists(".claude"));

    sandbox.orchex("guard add ours --command 'deploy *'").ok();
    sandbox.write("api/file", "");
    let from_root = run_hooks_of(&sandbox, USER, "deploy now", &[])
        + &run_hooks_of(&sandbox, PROJECT, "deploy now", &[]);
    // There the client reads only the user's settings.
    let from_subfolder = run_hooks_of(
        &sandbox,
        USER,
        "deploy now",
        &[("CLAUDE_PROJECT_DIR", sandbox.path("api"))],
    );
    for said in [from_root, from_subfolder] {
        assert_eq!(
            ["guard mine]", "guard ours]"].map(|guard| said.matches(guard).count()),
            [1, 1],
            "{said}"
        );
    }
}

#[test]
fn the_user_tier_is_not_the_project_of_a_folder_below_home() {
    let sandbox = Sandbox::new();
    sandbox.orchex("install core --global").ok();
    sandbox.write("../home/notes/file", "");
    Run::of(
        sandbox
            .orchex_command("sync")
            .current_dir(sandbox.path("../home/notes")),
    )
    .exits(2)
    .says("orchex setup");
}

#[test]
fn the_user_tier_protects_its_own_harness() {
    let sandbox = Sandbox::new();
    sandbox.orchex("install guardrails --global").ok();
    let write = |file: &str| {
        let payload =
            json!({ "tool_name": "Write", "tool_input": { "file_path": sandbox.path(file) } });
        sandbox
            .orchex_with_stdin("hook PreToolUse --global", payload.to_string())
            .ok()
    };
    write("../home/.claude/guards.yaml").says("protect-harness");
    write("../home/.claude/notes.md").omits("deny");
}
