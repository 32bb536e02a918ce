//! Runs a package's script hook. Its exit code means what it would mean to the client.

use std::process::Command;

use anyhow::{Result, bail};

use super::handler::{Action, Handler};
use super::script_output;
use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::process::{self, Finished};
use crate::model::event::Event;
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::project::Project;

/// The exit code by which a script blocks what the event is about.
const BLOCK: i32 = 2;
/// What Python and dash print when the script is not there.
const CANNOT_OPEN: [&str; 2] = [": can't open file '", ": 0: cannot open "];
/// What shells print about a script that they cannot make sense of.
const SHELL_ERRORS: [&str; 4] = [
    ": syntax error",
    ": Syntax error: ",
    ": unexpected EOF while looking",
    ": exit: ",
];

pub fn run(handler: &Handler, event: &Event, project: &Project) -> Result<Reply> {
    let mut command = command(handler, event, project)?;
    let input = format!("{}\n", event.payload());
    let finished = process::run(&mut command, input.as_bytes(), handler.timeout)?;

    match finished.code {
        Some(0) => {
            let stdout = Text::lossy(finished.stdout.as_bytes()).content;
            script_output::interpret(stdout.trim(), &handler.id, &event.name)
        }
        Some(BLOCK) if !could_not_run(&finished, handler) => {
            let reason = match finished.stderr.trim() {
                "" => format!("Blocked by the hook {}.", handler.id),
                given => given.to_owned(),
            };
            Ok(Reply::verdict(&handler.id, Level::Deny, reason))
        }
        _ if finished.timed_out => {
            let fault = format!("it timed out after {:?}", handler.timeout);
            bail!(
                Diagnostic::new(Code::External, fault)
                    .help("raise its `timeout` in the manifest if it needs longer")
            )
        }
        _ => {
            let fault = format!("it {}. {}", finished.ending(), finished.tail(400));
            bail!(Diagnostic::new(Code::External, fault))
        }
    }
}

fn command(handler: &Handler, event: &Event, project: &Project) -> Result<Command> {
    let mut command = match &handler.action {
        Action::Script(path) => process::script(path)?,
        Action::Shell(line) => process::shell(line),
        Action::Builtin(_) => bail!(Diagnostic::new(Code::Other, "it is no script")),
    };

    command.env("CLAUDE_PROJECT_DIR", &project.root);
    // Bytecode in the catalog would count as a change to it.
    command.env("PYTHONDONTWRITEBYTECODE", "1");
    if let Some(roots) = &handler.roots {
        command.env("AI_ORCHESTRA_DIR", &roots.catalog);
        command.env("CLAUDE_PLUGIN_ROOT", &roots.package);
    }

    let cwd = event.cwd();
    command.current_dir(if cwd.is_dir() { &cwd } else { &project.root });
    Ok(command)
}

/// Shells and Python also exit with 2 when they cannot run the script at all.
fn could_not_run(finished: &Finished, handler: &Handler) -> bool {
    finished.stderr.split('\n').any(|line| {
        let has_any = |signs: &[&str]| signs.iter().any(|sign| line.contains(sign));
        has_any(&CANNOT_OPEN) || (is_about_the_hook(line, handler) && has_any(&SHELL_ERRORS))
    })
}

/// A syntax error in another file may be the very thing that the hook is there to report.
fn is_about_the_hook(line: &str, handler: &Handler) -> bool {
    let roots = handler.roots.as_ref();
    line.starts_with("bash: -c: ")
        || line.starts_with("sh: ")
        || roots.is_some_and(|roots| line.starts_with(&*roots.package.to_string_lossy()))
}
