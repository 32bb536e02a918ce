//! The built-in rules on shell commands, in both directions.

use serde_json::{Value, json};

use super::project::{guarded, with_guards};

/// Each command, after the verdict that it must get.
fn cases() -> Vec<(&'static str, String)> {
    let corpus = include_str!("../../data/commands.jsonl")
        .lines()
        .map(|line| {
            let case: Value = serde_json::from_str(line).unwrap();
            (
                verdict(case["verdict"].as_str().unwrap()),
                case["command"].as_str().unwrap().to_owned(),
            )
        });
    let table = include_str!("commands.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    let table = table.filter_map(|line| line.split_once(' '));
    corpus
        .chain(table.map(|(label, command)| (verdict(label), command.replace('⏎', "\n"))))
        .collect()
}

fn verdict(label: &str) -> &'static str {
    match label {
        "block" => "deny",
        "ask" => "ask",
        "pass" => "pass",
        _ => panic!("`{label}` is no verdict"),
    }
}

fn assert_judged(cases: impl IntoIterator<Item = (&'static str, String)>) {
    let project = with_guards("");
    let mut wrong = Vec::new();
    for (expected, line) in cases {
        let actual = project.bash(&line).verdict();
        if actual != expected {
            wrong.push(format!("{actual} instead of {expected}: {line}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn assert_judged_as(wrap: fn(&str) -> String) {
    assert_judged(
        cases()
            .into_iter()
            .map(|(expected, command)| (expected, wrap(&command))),
    );
}

#[test]
fn alone() {
    assert_judged(cases());
}

#[test]
fn after_other_commands() {
    assert_judged_as(|command| format!("date\ndate; true && {command}"));
}

#[test]
fn in_a_substitution() {
    assert_judged_as(|command| format!("echo $( {command}\n)"));
}

#[test]
fn in_a_shell_behind_a_chain_of_wrappers() {
    assert_judged_as(|command| {
        format!(
            "sudo env A=1 timeout 9 xargs bash -c '{}'",
            command.replace('\'', r"'\''")
        )
    });
}

#[test]
fn behind_each_wrapper() {
    let wrappers = "true &&,true;,true\n,sudo,sudo -u root --,env -i A=1,xargs -n 1,\
                    timeout -s KILL 5,nice -n 5,nohup,time,command,exec,uv run,ssh -p 22 host,\
                    docker exec -it app,kubectl exec pod --";
    let commands = [
        ("deny", "rm -rf /"),
        ("deny", "git push origin +main"),
        ("deny", "git clean -fdx"),
        ("deny", "mkfs.ext4 -L df /dev/sdb1"),
        ("pass", "rm -rf target"),
        ("pass", "git push --force-with-lease origin my-branch"),
        ("pass", "echo git reset --hard"),
    ];
    let wrap =
        |wrapper| commands.map(|(expected, command)| (expected, format!("{wrapper} {command}")));
    assert_judged(wrappers.split(',').flat_map(wrap));
}

#[test]
fn a_refusal_names_the_rule_the_command_and_a_way_out() {
    guarded()
        .bash("make && git reset --hard")
        .decides("deny")
        .says("git-reset-hard")
        .says("`git reset --hard`")
        .says("stash");
}

#[test]
fn the_current_folder_and_branch_count() {
    let project = guarded();
    project.commit();
    project.git("worktree add -q -b main trunk");
    let within = |folder: &str, command: &str| {
        let call = json!({
            "cwd": project.path(folder),
            "tool_name": "Bash",
            "tool_input": { "command": command },
        });
        project.hook("PreToolUse", call)
    };
    within("build", "rm -rf *").stays_silent();
    within("build", "rm -rf ..").decides("deny");
    within(".", "git push --force-with-lease").stays_silent();
    within("trunk", "git push --force-with-lease").decides("deny");
    within(".", "git -C trunk push --force-with-lease").decides("deny");
}
