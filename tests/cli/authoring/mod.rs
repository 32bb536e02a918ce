//! Making packages and adopting orchex, through the real binary.

mod check;
#[cfg(unix)]
mod global;
#[cfg(unix)]
mod import;
mod new;
mod upgrade;

use crate::support::{Run, Sandbox};

/// Runs the `PreToolUse` hooks of a settings file as a client does, for a shell call that is never
/// made.
#[cfg(unix)]
fn run_hooks_of(
    sandbox: &Sandbox,
    settings: &str,
    call: &str,
    variables: &[(&str, std::path::PathBuf)],
) -> String {
    let payload = serde_json::json!({
        "session_id": "s",
        "tool_name": "Bash",
        "tool_input": { "command": call },
    });
    sandbox.write("../payload.json", payload.to_string());
    let groups: Vec<serde_json::Value> = sandbox.json(settings)["hooks"]["PreToolUse"]
        .as_array()
        .cloned()
        .unwrap_or_default();
    let outputs = groups
        .iter()
        .flat_map(|group| group["hooks"].as_array().unwrap())
        .map(|handler| {
            let mut shell = sandbox.command("sh");
            shell.args(["-c", handler["command"].as_str().unwrap()]);
            shell
                .env("CLAUDE_PROJECT_DIR", &sandbox.root)
                .envs(variables.iter().cloned());
            Run::of(shell.stdin(std::fs::File::open(sandbox.path("../payload.json")).unwrap()))
                .ok()
                .stdout
        });
    outputs.collect()
}

fn in_catalog(sandbox: &Sandbox, line: &str) -> Run {
    Run::of(
        sandbox
            .orchex_command(line)
            .current_dir(sandbox.path("../catalog")),
    )
}
