//! `delegate`, with CLIs that note how they were called.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::project::Project;
use crate::support::Run;

const RECORDER: &str = r#"printf '%s ' "$@" > ../arguments; cat > ../prompt
[ "$1" = --admin-policy ] && cat "$2" > ../policy; echo "the answer"; echo chatter >&2"#;
const LOCAL: &str = ".claude/config/agent-routing/cli-tools.local.yaml";

fn project() -> Project {
    let project = Project::with("agent-routing");
    project.write(
        ".claude/agents/scout.md",
        "---\nname: scout\ndescription: Looks.\n---\nYou are the scout.\n",
    );
    project
        .orchex("config set agent-routing agents.scout.tool codex")
        .ok();
    for cli in &["codex", "gemini"] {
        project.program(&format!("../bin/{cli}"), RECORDER);
    }
    project
}

#[test]
fn the_prompt_is_data_after_the_agents_instructions() {
    let (project, task) = (project(), "--help $(touch ran) `touch ran` \"; 日本語");
    for tool in ["codex", "gemini"] {
        let line = format!("delegate scout --tool {tool}");
        let run = project.orchex(&format!("{line} -- '{task}'")).ok();
        assert_eq!((&*run.stdout, &*run.stderr), ("the answer\n", ""));
        let prompt = project.read("../prompt");
        assert!(
            prompt.contains("You are the scout.") && !prompt.contains("description:"),
            "{prompt}"
        );
        assert!(
            prompt.trim_end().ends_with(task) && !project.read("../arguments").contains("touch"),
            "{prompt}"
        );

        let long = task.repeat(20_000);
        project.orchex_with_stdin(&line, &long).ok();
        assert!(project.read("../prompt").contains(&long));
    }
    assert!(!project.exists("ran"));
}

#[test]
fn access_is_read_only_unless_the_config_says_more() {
    let project = project();
    let arguments = |tool: &str| {
        project
            .orchex(&format!("delegate scout --tool {tool} look"))
            .ok();
        project.read("../arguments")
    };
    assert_eq!(
        arguments("codex"),
        "exec --sandbox read-only --skip-git-repo-check --color never - "
    );
    assert!(arguments("gemini").ends_with("--approval-mode default "));
    assert!(project.read("../policy").contains("write_file"));

    project.write(
        LOCAL,
        "agents: { scout: { sandbox: implementation, cli_model: m1, flags: [-c 'a=b c'] } }",
    );
    assert!(arguments("codex").contains("--sandbox workspace-write"));
    assert!(arguments("gemini").ends_with("--approval-mode auto_edit --model m1 -c a=b c "));
    assert!(!project.read("../policy").contains("write_file"));
}

#[test]
fn the_users_flags_replace_ours_and_wider_access_is_announced() {
    let project = project();
    project.write(
        LOCAL,
        "codex: { model: m1, flags: --full-auto --skip-git-repo-check -m m2 \
             --sandbox=workspace-write }",
    );
    project
        .orchex("delegate scout look")
        .ok()
        .says("overrides the read-only sandbox")
        .says("`--full-auto`");
    assert_eq!(
        project.read("../arguments"),
        "exec --color never --skip-git-repo-check -m m2 --sandbox=workspace-write - "
    );
}

#[test]
fn the_answer_streams() {
    let project = project();
    project.sh("mkfifo ../gate").ok();
    project.program("../bin/codex", "echo first; cat ../gate");
    let mut child = project
        .orchex_command("delegate scout look --timeout 60")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "first");
    assert!(child.try_wait().unwrap().is_none());
    project.write("../gate", "second\n");
    assert_eq!(lines.collect::<Vec<_>>(), ["second"]);
    assert!(child.wait().unwrap().success());
}

#[test]
fn failure_and_timeout_are_passed_on() {
    let project = project();
    project.program(
        "../bin/codex",
        "echo half; echo 'quota is used up' >&2; exit 7",
    );
    project
        .orchex("delegate scout look")
        .exits(7)
        .says("half")
        .says("quota is used up");
    assert_eq!(
        project.orchex("delegate scout look --json").exits(7).json()["answer"],
        "half\n"
    );
    project.program("../bin/codex", "exec tail -f /dev/null");
    project
        .orchex("delegate scout look --timeout 1")
        .exits(124)
        .says("timed out");
}

#[test]
fn nothing_runs_when_the_request_is_in_doubt() {
    let project = project();
    project
        .orchex("delegate scout --dry-run")
        .ok()
        .says("codex exec");
    project.orchex("delegate scout").exits(2).says("no text");
    project
        .orchex("delegate nobody look")
        .exits(2)
        .says("nobody");
    for (config, complaint) in [
        ("codex: { enabled: false }", "falls back to claude-direct"),
        ("agents: { scout: { sandbox: readonly } }", "is no sandbox"),
        ("codex: [", "cli-tools.local.yaml"),
    ] {
        project.write(LOCAL, config);
        project
            .orchex("delegate scout look")
            .exits(2)
            .says(complaint);
    }
    project.remove(LOCAL);
    Run::of(
        project
            .orchex_command("delegate scout look")
            .env("ORCHEX_DELEGATED", "1"),
    )
    .exits(2)
    .says("already");
    assert!(!project.exists("../arguments"));
}

#[test]
fn piped_input_and_a_mistyped_override_are_not_passed_over_in_silence() {
    let project = project();
    project
        .orchex_with_stdin("delegate scout review this -", "the diff")
        .ok();
    assert!(
        project
            .read("../prompt")
            .contains("review this\n\nthe diff")
    );
    let piped = Run::of(
        project
            .orchex_command("delegate scout review")
            .stdin(Stdio::piped()),
    );
    piped.ok().says("standard input is not read");
    project.write(LOCAL, "codex: { enabeld: false }\n");
    project
        .orchex("delegate scout look --dry-run")
        .ok()
        .says("did you mean `enabled`");
}
