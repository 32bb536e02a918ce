//! Broken files and monstrous commands: no accidental block, no crash, and the user is told.

use serde_json::json;

use super::project::{GUARDS, LOCAL_CONFIG, guarded, with_guards};
use crate::support::{INTENT, LOCK};

#[test]
fn the_builtin_rules_outlive_any_broken_file() {
    for (file, content) in [
        (GUARDS, "guards: [unclosed"),
        (GUARDS, "guard:\n  - id: a\n"),
        (GUARDS, "- id: a\n"),
        (LOCAL_CONFIG, "rules: [unclosed"),
        (LOCAL_CONFIG, "rules: { git-reset-hard: sometimes }"),
        (LOCAL_CONFIG, "rules: 3"),
        (".claude/orchestra.json", "{ cut"),
    ] {
        let (project, name) = (guarded(), file.rsplit('/').next().unwrap());
        project.write(file, content);
        project.bash("ls").decides("notice").says(name);
        project.bash("git reset --hard").decides("deny");
        assert_ne!(project.orchex("guard test").says(name).code, Some(0));
    }
}

#[test]
fn one_fault_in_guards_yaml_leaves_the_other_guards_in_force() {
    for (fault, cause) in [
        ("  - { id: faulty, deny: { comand: a } }", "comand"),
        ("  - { id: faulty, deny: { tool: '(' } }", "faulty"),
        ("  - { id: faulty, after_edit: { path: a } }", "run"),
        ("  - { id: faulty }", "needs one of"),
        ("version: 1", "version"),
    ] {
        let project = with_guards(&format!(
            "guards:\n  - {{ id: sound, deny: {{ command: deploy }} }}\n{fault}\n"
        ));
        project.bash("deploy").decides("deny");
        project
            .bash("ls")
            .decides("notice")
            .says("guards.yaml:3")
            .says(cause);
        project.orchex("guard list").exits(1).says(cause);
    }
}

#[test]
fn a_broken_payload_blocks_nothing_and_a_stray_byte_hides_nothing() {
    let project = guarded();
    for payload in [&b""[..], b"{\"tool_name\": \"Ba", b"\xff\xfe", b"[]"] {
        project
            .orchex_with_stdin("hook PreToolUse", payload)
            .ok()
            .decides("notice");
    }
    project
        .hook(
            "PreToolUse",
            json!({ "tool_name": "Bash", "tool_input": { "command": 3 }, "new": [] }),
        )
        .only_tells_user("no known shape");
    let stray =
        b"{\"tool_name\": \"Bash\", \"tool_input\": {\"command\": \"git reset --hard # \xff\"}}";
    project
        .orchex_with_stdin("hook PreToolUse --unknown", stray)
        .ok()
        .decides("deny");
}

#[test]
#[cfg(target_os = "linux")]
fn a_monstrous_command_is_judged_or_refused_in_bounded_memory() {
    let project = guarded();
    let judge = |command: String| {
        project.write(
            "../call",
            json!({ "tool_name": "Bash", "tool_input": { "command": command } }).to_string(),
        );
        project
            .sh("ulimit -v 400000; orchex hook PreToolUse < ../call")
            .ok()
    };
    let long = "x".repeat(100_000);
    for command in [
        "(".repeat(100_000),
        "$(".repeat(100) + &")".repeat(100),
        "sudo ".repeat(20_000),
        "eval ".repeat(100),
        "a;".repeat(2_000_000),
        "a;".repeat(130_000),
        format!("A={long}; echo {}", "$A ".repeat(40_000)),
        format!("A=xx; {}", "A=$A$A; ".repeat(60)),
        format!("echo {long}{}", " | cat".repeat(5000)),
        format!("echo {long} | xargs -I% echo {}", "%".repeat(50_000)),
    ] {
        judge(command)
            .decides("deny")
            .says("unreadable-command")
            .says("limit");
    }
    judge(format!(
        "cat > a.txt <<EOF\n{}EOF",
        "a line (of prose\n".repeat(3000)
    ))
    .stays_silent();
    judge(format!("touch {}", "a/".repeat(100_000))).stays_silent();
}

#[test]
fn the_built_in_rules_hold_when_neither_intent_nor_lock_can_be_read() {
    for (old, new) in [
        ("\"format\": 1", "\"format\": 99"),
        ("{\n", "{\n<<<<<<< HEAD\n=======\n>>>>>>> theirs\n"),
    ] {
        let project = guarded();
        project.replace(INTENT, old, new);
        project.replace(LOCK, old, new);
        project.bash("git reset --hard").decides("deny");
    }
}
