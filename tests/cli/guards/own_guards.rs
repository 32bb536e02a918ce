//! `deny` and `ask` in `guards.yaml`, and the `guard` commands.

use serde_json::json;

use super::project::{GUARDS, guarded, with_guards};
use crate::support::{Sandbox, assert_same};

const SAMPLE: &str = r#"# House rules
guards:
  - id: no-destroy
    reason: Use the runbook.
    deny: { command: "terraform destroy*" }  # since the outage
    examples: { blocks: ["cd infra && terraform destroy"], allows: ["terraform plan"] }
  - id: golden
    deny: { path: ["tests/golden/**", "*.snap"] }
  - id: notes
    ask: { tool: mcp__notion__.*, command: "npm publish *" }
"#;

#[test]
fn each_kind_of_target_holds_without_a_sync() {
    let project = with_guards(SAMPLE);
    project
        .bash("cd infra && A=1 sudo /bin/terraform  destroy -auto-approve")
        .decides("deny")
        .says("Use the runbook.");
    project
        .bash("echo terraform destroy; terraform plan")
        .stays_silent();
    project.bash("npm publish").decides("ask");
    project
        .bash("npm publish; terraform destroy")
        .decides("deny");
    project
        .before("Edit", "tests/golden/a/b.txt")
        .decides("deny")
        .says("golden");
    project.before("Write", "src/deep/a.snap").decides("deny");
    project.before("Read", "tests/golden/a.txt").stays_silent();
    project.before("Edit", "tests/golden.rs").stays_silent();
    project
        .bash("cd tests && date > golden/a.txt")
        .decides("deny");
    project.bash("rm -r tests").decides("deny");
    project.bash("cp tests/golden/a.txt b.txt").stays_silent();
    project
        .hook("PreToolUse", json!({ "tool_name": "mcp__notion__update" }))
        .decides("ask");
    project
        .hook("PreToolUse", json!({ "tool_name": "mcp__docs__search" }))
        .stays_silent();
}

#[test]
fn add_keeps_the_file_as_it_was_written() {
    for written in [
        SAMPLE.into(),
        format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n")),
        "# None yet\n".into(),
    ] {
        let project = with_guards(&written);
        project
            .orchex(
                "guard add no-deploy --command 'deploy *' --reason 'Ask: first # always' \
             --blocks deploy",
            )
            .ok();
        assert!(project.read(GUARDS).starts_with(&written));
        project
            .bash("deploy now")
            .decides("deny")
            .says("Ask: first # always");
        project.orchex("check").ok();
    }
}

#[test]
fn add_installs_the_package_where_it_is_missing() {
    let project = Sandbox::new();
    project.orchex("guard add no-deploy --command deploy").ok();
    assert!(project.json(".claude/settings.json")["hooks"]["PreToolUse"].is_array());
    project.bash("deploy").decides("deny");
}

#[test]
fn add_refuses_a_guard_that_would_not_work() {
    let project = with_guards(SAMPLE);
    let before = project.snapshot();
    for (arguments, cause) in [
        ("golden --path a", "already"),
        ("git-clean --command a", "already"),
        ("new", "`--command`"),
        ("new --tool 'Edit|bash'", "write `Bash`"),
        ("new --tool 'Bash(git push:*)'", "use `command`"),
        ("new --path 'a['", "a["),
        ("new --tool 'a('", "regular expression"),
        (
            "new --command deploy --blocks 'deploy now'",
            "lets it through",
        ),
        ("new --command 'deploy*' --allows deploy-status", "narrow"),
    ] {
        project
            .orchex(&format!("guard add {arguments}"))
            .exits(2)
            .says(cause);
    }
    project
        .orchex("guard add new --command deploy --dry-run")
        .ok()
        .says("id: new");
    assert_same(&before, &project.snapshot());
}

#[test]
fn list_shows_both_origins_with_their_levels() {
    let project = with_guards(SAMPLE);
    project
        .orchex("config set guardrails rules.git-clean ask")
        .ok();
    let listed = project.orchex("guard list --json").ok().json();
    for (id, origin, action) in [
        ("git-clean", "builtin", "ask"),
        ("golden", "project", "deny"),
    ] {
        let guard = listed["guards"]
            .as_array()
            .unwrap()
            .iter()
            .find(|guard| guard["id"] == id)
            .unwrap();
        assert_eq!([&guard["origin"], &guard["action"]], [origin, action]);
    }
    project.orchex("guard list").ok().says("terraform destroy*");
}

#[test]
fn test_judges_examples_and_never_runs_them() {
    let project = with_guards(SAMPLE);
    project
        .orchex("guard test")
        .ok()
        .says("2 of 2")
        .says("golden has no example");
    project.write(
        GUARDS,
        SAMPLE
            .replace("cd infra && terraform destroy", "touch ran")
            .replace("terraform plan", "cat .env"),
    );
    project
        .orchex("guard test")
        .exits(1)
        .says("should block `touch ran`")
        .says("protect-env stops it");
    assert_eq!(
        project.orchex("guard test --json").exits(1).json()["failed"],
        2
    );
    assert!(!project.exists("ran"));
}

#[test]
fn the_recipes_of_the_ratchet_skill_work() {
    let project = guarded();
    let recipes = project
        .read(".claude/skills/ratchet/references/guard-recipes.md")
        .replace("\\\n", "");
    let recipes: Vec<&str> = recipes
        .lines()
        .filter_map(|line| line.strip_prefix("orchex "))
        .collect();
    assert!(!recipes.is_empty());
    for recipe in recipes {
        project.unchanged_by(&format!("{recipe} --dry-run")).ok();
        project.orchex(recipe).ok();
    }
    project.orchex("guard test").ok();
}

#[test]
fn a_pattern_fires_as_it_was_meant_or_is_refused() {
    let project = with_guards(
        "guards:\n  - id: a\n    deny: { command: 'git commit -m \"wip\"', tool: mcp__chat, \
         path: [tests/golden/**, src/*/schema.sql] }\n",
    );
    project.write("src/main.rs", "");
    for command in [
        "git commit -m 'wip'",
        "rm -rf tests/*",
        "rm -rf tests/gold*",
        "rm -r src/orders",
    ] {
        project.bash(command).decides("deny");
    }
    for command in [
        "git commit -m done",
        "rm -rf tests/unit",
        "rm src/main.rs",
        "rm src/orders/notes.md",
    ] {
        project.bash(command).stays_silent();
    }
    project
        .hook("PreToolUse", json!({ "tool_name": "mcp__chat__post" }))
        .decides("deny");
    project
        .hook("PreToolUse", json!({ "tool_name": "mcp__chatter__post" }))
        .stays_silent();
    for idle in [
        "--command 'curl * | sh'",
        "--command 'A=1 make'",
        "--path '~/.ssh/**'",
        "--path '../other/**'",
    ] {
        project
            .orchex(&format!("guard add b {idle}"))
            .exits(2)
            .says("could never match");
    }
}

#[test]
fn guards_hold_in_a_worktree_of_the_client() {
    let project = with_guards(SAMPLE);
    project.write(".claude/worktrees/w/.git", "gitdir: elsewhere\n");
    project
        .before("Write", ".claude/worktrees/w/tests/golden/a")
        .decides("deny")
        .says("golden");
    project
        .before("Write", ".claude/worktrees/w/.claude/settings.json")
        .decides("deny");
    project
        .before("Write", ".claude/worktrees/w/src/a.rs")
        .stays_silent();
    for command in ["rm -rf tests/golden", "rm ../../guards.yaml"] {
        let cwd = project.path(".claude/worktrees/w");
        project
            .hook(
                "PreToolUse",
                json!({ "cwd": cwd, "tool_name": "Bash", "tool_input": { "command": command } }),
            )
            .decides("deny");
    }
}

#[test]
fn another_target_or_an_exclude_never_switches_guards_off_in_silence() {
    let project = guarded();
    project.orchex("setup essential --target codex").ok();
    assert_eq!(
        project.json(".claude/orchestra.json")["targets"],
        json!(["claude", "codex"])
    );
    project.write(
        ".claude/orchestra.json",
        r#"{ "installed_packages": ["guardrails"], "exclude": ["settings.json"] }"#,
    );
    project.orchex("sync").ok();
    project
        .orchex("status")
        .ok()
        .says("no target calls it")
        .omits(" live ");
}

#[test]
fn a_command_is_known_behind_options_and_interpreters() {
    let patterns = "['git push *', 'terraform destroy*', 'kubectl delete *', './bin/deploy.sh *', \
         'git commit * -n *']";
    let project = with_guards(&format!(
        "guards: [{{ id: a, deny: {{ command: {patterns} }} }}]"
    ));
    for command in [
        "git -C . --no-pager push",
        "terraform -chdir=infra destroy",
        "kubectl -n prod delete pod a",
        "bash -x bin/deploy.sh prod",
        "git commit -m wip -n",
    ] {
        project.bash(command).decides("deny");
    }
    for command in [
        "git -C push status",
        "kubectl -n delete get pods",
        "bash -n bin/deploy.sh",
        "cat bin/deploy.sh",
    ] {
        project.bash(command).stays_silent();
    }
}

#[test]
fn a_path_is_known_behind_stars_copies_and_find() {
    let project = with_guards(SAMPLE);
    for file in [
        "tests/golden/a.txt",
        "tests/unit/a.rs",
        "out/a.txt",
        "../other/.claude/guards.yaml",
    ] {
        project.write(file, "");
    }
    for command in [
        "cp -r out/. tests/golden/",
        "rsync -a out/ tests/golden/",
        "rm tests/*/*.txt",
        "sed -i s/a/b/ tests/*/a.txt",
        "find tests/golden -name '*.txt' -exec sed -i s/a/b/ {} +",
        "cp -r ../other/.claude .",
    ] {
        project.bash(command).decides("deny");
    }
    for command in [
        "cp -r out/. tests/",
        "cp -r tests/golden/. out/",
        "sed -i s/a/b/ tests/*/*.rs",
        "find tests -name '*.pyc' -delete",
        "find tests/golden -type f -exec cp {} out/ ';'",
    ] {
        project.bash(command).stays_silent();
    }
}

#[test]
#[cfg(unix)]
fn add_takes_a_full_path_as_the_one_in_the_project() {
    let project = guarded();
    project
        .orchex(&format!(
            "guard add a --path '{}'",
            project.path("gold").display()
        ))
        .ok();
    project.before("Write", "gold/a").decides("deny");
}

#[cfg(unix)]
#[test]
fn a_script_named_like_a_built_in_hook_does_not_replace_it() {
    let project = with_guards("guards: [{ id: no-deploy, deny: { command: 'deploy *' } }]");
    let manifest = json!({ "hooks": { "PreToolUse": ["project-guards"] } });
    project.package("acme", manifest, &[]);
    project.program("../catalog/packages/acme/hooks/project-guards", "exit 0");
    project.orchex("source add ../catalog").ok();
    project.orchex("install acme").ok();
    project.bash("deploy prod").decides("deny");
}

#[test]
fn a_guard_can_be_added_to_a_file_in_utf_16() {
    let project = guarded();
    let text = "\u{feff}guards:\n  - { id: first, deny: { command: one } }\n";
    let before: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    project.write(GUARDS, &before);

    project.orchex("guard add second --command two").ok();
    let after = std::fs::read(project.path(GUARDS)).unwrap();
    assert!(after.starts_with(&before));
    project.bash("one").decides("deny");
    project.bash("two").decides("deny");
}

#[test]
fn guards_are_not_called_off_for_an_event_that_the_targets_lack() {
    let project = Sandbox::new();
    project
        .orchex("install guardrails --target copilot,gemini")
        .ok();
    let status = project.orchex("status").ok().stdout;
    let alarms = status.lines().filter(|line| line.contains(" off: "));
    for line in alarms {
        assert!(!line.contains("builtin-rules"), "{status}");
        assert!(!line.contains("project-guards"), "{status}");
    }
}

#[test]
fn one_command_is_judged_and_never_run() {
    let project = with_guards(
        "guards:\n- id: no-deploy\n  deny: { command: 'deploy *' }\n\
         - id: new-package\n  ask: { command: 'npm i *' }\n",
    );
    for (command, code, verdict) in [
        ("touch made", 0, "allow"),
        ("npm i lodash", 1, "ask"),
        ("supabase db reset", 1, "ask"),
        ("npm i lodash && deploy prod", 1, "deny"),
    ] {
        let line = format!("guard test '{command}'");
        let run = project.unchanged_by(&line).exits(code);
        assert_eq!(run.stdout.lines().next(), Some(verdict), "{run:?}");
        assert_eq!(
            project.orchex(&format!("{line} --json")).json()["verdict"],
            verdict
        );
    }
}

#[test]
fn a_guard_that_asks_without_a_reason_does_not_claim_to_forbid() {
    let project = with_guards("guards:\n- id: careful\n  ask: { command: 'deploy *' }\n");
    let run = project.bash("deploy prod").decides("ask");
    run.because("wants it approved first");
}
