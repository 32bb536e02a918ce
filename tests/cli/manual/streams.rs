use crate::support::{Run, Sandbox};

/// Between them: help, a usage error, an error, tables, a plan, a diff, JSON and raw bytes.
const LINES: [&str; 11] = [
    "--help",
    "snyc",
    "install nothing",
    "list",
    "status",
    "check",
    "diff",
    "doctor",
    "sync",
    "status --json",
    "completions bash",
];

fn edited_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.orchex("setup essential").ok();
    sandbox.write(".claude/agents/tester.md", "Mine.\n");
    sandbox
}

#[test]
fn a_pipe_gets_no_colour() {
    let sandbox = edited_project();
    for line in LINES {
        sandbox.orchex(line).omits("\x1b");
    }
}

#[test]
fn no_color_beats_forced_colour() {
    let sandbox = edited_project();
    for line in ["--help", "check", "install nothing"] {
        let mut command = sandbox.orchex_command(line);
        Run::of(command.env("CLICOLOR_FORCE", "1").env_remove("NO_COLOR")).says("\x1b[");
        Run::of(command.env("NO_COLOR", "1")).omits("\x1b");
    }
}

#[test]
fn a_closed_pipe_does_not_change_the_exit_status() {
    let sandbox = edited_project();
    for line in LINES {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = sandbox
            .orchex_command(line)
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status()
            .unwrap();
        assert_eq!(status.code(), sandbox.orchex(line).code, "{line}");
    }
}
