//! Calls and changes that could get past a guard.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

const GUARDS: &str = "guards:
  - { id: golden, deny: { path: 'golden/**', command: 'touch marker', tool: Agent } }
  - { id: tidy, after_edit: { path: 'open/*', run: 'echo $ORCHEX_FILE >> ../tidied' } }
";
const RED: &str = "guards: [{ id: red, before_stop: { path: '*.rs', run: 'false' } }]";

fn with_guards(guards: &str) -> Sandbox {
    let project = Sandbox::new();
    project.orchex("install guardrails").ok();
    project.write(".claude/guards.yaml", guards);
    project
}

fn inline(project: &Sandbox, command: &str) -> Run {
    let call = json!({ "tool_input": { "command": command } });
    project.replay_with("PreSkillShellCommand", call)
}

fn gemini(project: &Sandbox, tool: &str, input: &Value) -> String {
    let call = json!({ "tool_name": tool, "tool_input": input });
    let run = project.replay_with("gemini/BeforeTool-replace", call);
    run.verdict()
}

fn stop(project: &Sandbox) -> Run {
    project.hook("Stop", json!({}))
}

/// One turn whose command changes nothing, and one whose command writes `file`.
#[track_caller]
fn assert_change_is_seen(project: &Sandbox, file: &str) {
    project.bash("ls").stays_silent();
    stop(project).stays_silent();
    project.bash("./generate").stays_silent();
    project.write(file, "generated");
    stop(project).decides("block");
    project.hook("Stop", json!({ "stop_hook_active": true }));
}

fn add_repository(project: &Sandbox, folder: &str) {
    project.write(&format!("{folder}/a.rs"), "old");
    for step in ["init -q", "add -A", "commit -qm first"] {
        project.git(&format!("-C {folder} {step}"));
    }
}

#[test]
fn inline_shell_meets_the_rules_and_the_guards() {
    let project = with_guards(GUARDS);
    project.assert_has(".claude/settings.json", "orchex hook PreSkillShellCommand");
    inline(&project, "git status").stays_silent();
    for (command, guard) in [
        ("cat .env", "protect-env"),
        ("echo > .claude/guards.yaml", "protect-harness"),
        ("true && touch marker", "golden"),
        ("echo > golden/a.txt", "golden"),
    ] {
        inline(&project, command).decides("deny").because(guard);
    }
}

#[test]
fn a_path_is_judged_as_gemini_will_correct_it() {
    let project = with_guards(GUARDS);
    for file in ["golden/a.txt", "golden/b.txt", "b.txt", "open/c.txt"] {
        project.write(file, "old");
    }
    for (tool, path, verdict) in [
        ("replace", "guards.yaml", "deny"),
        ("replace", "@a.txt", "deny"),
        ("replace", "den/a.txt", "deny"),
        ("replace", "b.txt", "pass"),
        ("replace", "c.txt", "pass"),
        ("replace", "nowhere.txt", "pass"),
        ("write_file", "a.txt", "pass"),
        ("write_file", "@golden/new.txt", "deny"),
        ("write_file", "@//golden/new.txt", "deny"),
        ("write_file", "gol\0den/new.txt", "deny"),
        ("write_file", "gold%65n/new.txt", "deny"),
        ("write_file", "open%2f..%2fgold%2565n/new.txt", "deny"),
        ("write_file", "100%é.txt", "pass"),
        ("read_file", "@.env", "deny"),
        ("read_file", "%2eenv", "deny"),
    ] {
        let input = json!({ "file_path": path, "old_string": "old" });
        assert_eq!(gemini(&project, tool, &input), verdict, "{tool} {path}");
    }

    let creation = json!({ "file_path": "a.txt", "old_string": "" });
    assert_eq!(gemini(&project, "replace", &creation), "pass");
    let search = json!({ "dir_path": "%2eenv" });
    assert_eq!(gemini(&project, "grep_search", &search), "deny");
    project.write("@golden/a.txt", "");
    let scoped = json!({ "file_path": "@golden/new.txt" });
    assert_eq!(gemini(&project, "write_file", &scoped), "pass");
}

#[cfg(unix)]
#[test]
fn a_check_after_an_edit_gets_the_file_that_gemini_found() {
    let project = with_guards(GUARDS);
    project.write("open/c.txt", "new");
    let call = json!({
        "tool_input": { "file_path": "c.txt", "old_string": "old" },
        "tool_response": { "returnDisplay": { "filePath": project.path("open/c.txt") } },
    });
    project.replay_with("gemini/AfterTool-replace", call);
    assert_eq!(project.read("../tidied"), "open/c.txt\n");
}

#[test]
fn codex_starts_an_agent_under_either_name() {
    let project = with_guards(GUARDS);
    for name in ["spawn_agent", "spawn_agent-unprefixed"] {
        let run = project.replay(&format!("codex/PreToolUse-{name}"));
        run.decides("deny").because("golden");
    }
}

#[test]
fn an_early_edit_of_a_long_turn_is_checked() {
    let project = with_guards(RED);
    let mut patch = vec!["*** Begin Patch\n*** Add File: lib.rs\n+x".to_owned()];
    patch.extend((0..520).map(|page| format!("*** Add File: {page}.md\n+x")));
    let call = json!({ "tool_input": { "command": patch.join("\n") + "\n*** End Patch" } });
    project.replay_with("codex/PostToolUse-apply_patch-add", call);
    stop(&project).decides("block");
}

#[test]
fn a_change_counts_whatever_command_made_it() {
    let project = with_guards(RED);
    for (event, tool) in [
        ("PreSkillShellCommand", "Bash"),
        ("PreToolUse", "Monitor"),
        ("PreToolUse", "mcp__files__write"),
    ] {
        project.hook(event, json!({ "tool_name": tool }));
        project.write(tool, "");
        stop(&project).decides("block");
        project.hook("Stop", json!({ "stop_hook_active": true }));
    }
}

#[test]
fn a_change_counts_where_git_does_not_look() {
    let project = with_guards(RED);
    project.remove(".git");
    assert_change_is_seen(&project, "src/a.rs");

    project.git("-C .. init -q");
    project.write("../.gitignore", "*\n");
    assert_change_is_seen(&project, "src/b.rs");
}

#[test]
fn a_change_counts_in_a_repository_inside_the_project() {
    let project = with_guards(RED);
    project.write(".gitignore", "/ignored\n/clones\n/target\n");
    add_repository(&project, "module/inner");
    add_repository(&project, "module");
    project.commit();
    for folder in ["untracked", "ignored", "clones/one"] {
        add_repository(&project, folder);
    }
    for folder in [
        "module",
        "module/inner",
        "untracked",
        "ignored",
        "clones/one",
    ] {
        assert_change_is_seen(&project, &format!("{folder}/a.rs"));
    }

    project.bash("./build");
    project.write("target/out", "");
    stop(&project).stays_silent();
}

#[cfg(unix)]
#[test]
fn a_change_counts_when_git_gives_no_answer() {
    let mut project = with_guards(RED);
    project.program("../bin/git", "kill -9 $$");
    std::os::unix::fs::symlink("/bin/sh", project.path("../bin/sh")).unwrap();
    project.programs = Some(project.path("../bin"));
    assert_change_is_seen(&project, "a.rs");
}
