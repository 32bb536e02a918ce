//! Runs a package's script hook. Its exit code means what it would mean to the client.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::env_file::{self, EnvFile};
use super::handler::{Action, Handler};
use super::script_output;
use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::process::{self, Finished};
use crate::catalog::manifest::Shell;
use crate::catalog::plugin::names::Names;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::project::Project;

/// The exit code by which a script blocks what the event is about.
pub const BLOCK: i32 = 2;
/// How long output is still passed on after a script has ended. What it left running may hold the pipe.
const LAST_WORDS: Duration = Duration::from_millis(500);
/// What Python and dash print when the script is not there.
const CANNOT_OPEN: [&str; 2] = [": can't open file '", ": 0: cannot open "];
/// What shells print about a script that they cannot make sense of.
const SHELL_ERRORS: [&str; 4] = [
    ": syntax error",
    ": Syntax error: ",
    ": unexpected EOF while looking",
    ": exit: ",
];

/// Runs it for the dispatcher, which makes one answer of many.
pub fn run(
    handler: &Handler,
    event: &Event,
    project: &Project,
    env_file: Option<&EnvFile>,
) -> Result<Reply> {
    let options = handler
        .script
        .as_ref()
        .map(|script| script.options.clone())
        .unwrap_or_default();
    let answered = command(handler, event, project).and_then(|mut command| {
        command.envs(env_file.map(|file| (env_file::VARIABLE, file.path())));
        let finished = process::run(&mut command, input(event).as_bytes(), handler.timeout)?;
        read_answer(&finished, handler, &event.name)
    });

    // To block the end of a turn over a crash would keep the agent going without end.
    let is_before_action = event.name.takes_permission()
        || matches!(
            event.name,
            EventName::UserPromptSubmit
                | EventName::UserPromptExpansion
                | EventName::PermissionRequest
        );
    match answered {
        Ok(reply) if options.runs_in_background() => Ok(without_decisions(reply)),
        Err(error) if options.blocks_on_failure() && is_before_action => {
            let reason = format!(
                "The hook {} failed, and has `onFailure: block`: {error:#}",
                handler.id
            );
            Ok(Reply::verdict(&handler.id, Level::Deny, reason))
        }
        answered => answered,
    }
}

/// Runs it on our own output streams and in our process group, so that the client reads it, times
/// it and cancels it as any hook of its own. Returns the exit code.
///
/// With `names`, what it prints passes through them on its way.
pub fn run_for_client(
    handler: &Handler,
    event: &Event,
    project: &Project,
    names: Option<Names>,
) -> Result<i32> {
    let mut command = command(handler, event, project)?;
    if names.is_some() {
        command.stdout(Stdio::piped());
    }
    let started = command.stdin(Stdio::piped()).spawn();
    let mut child =
        started.with_context(|| format!("cannot start `{}`", command.get_program().display()))?;
    let (passing, passed) = mpsc::channel::<()>();
    if let Some((output, names)) = child.stdout.take().zip(names) {
        thread::spawn(move || {
            pass_on(output, &names);
            drop(passing);
        });
    } else {
        drop(passing);
    }
    if let Some(mut stdin) = child.stdin.take() {
        // A script need not read its input.
        _ = stdin.write_all(input(event).as_bytes());
    }
    let code = child.wait()?.code().unwrap_or(1);
    _ = passed.recv_timeout(LAST_WORDS);
    Ok(code)
}

/// Line by line, since a first line may tell the client not to wait for the rest.
fn pass_on(output: impl Read, names: &Names) {
    let mut output = BufReader::new(output);
    let mut line = Vec::new();
    while output
        .read_until(b'\n', &mut line)
        .is_ok_and(|count| count > 0)
    {
        let followed = names.follow(&String::from_utf8_lossy(&line));
        let mut out = io::stdout().lock();
        _ = out
            .write_all(followed.as_bytes())
            .and_then(|()| out.flush());
        line.clear();
    }
}

fn input(event: &Event) -> String {
    format!("{}\n", event.payload())
}

/// A hook in the background comes too late to decide anything.
fn without_decisions(reply: Reply) -> Reply {
    Reply {
        contexts: reply.contexts,
        notices: reply.notices,
        ..Reply::default()
    }
}

/// JSON counts whatever the exit code is.
fn read_answer(finished: &Finished, handler: &Handler, event: &EventName) -> Result<Reply> {
    let stdout = Text::lossy(finished.stdout.as_bytes()).content;
    let stdout = stdout.trim();
    let interpret = |text| script_output::interpret(text, &handler.id, event);
    if let Some(rest) = script_output::after_async_line(stdout) {
        return Ok(without_decisions(interpret(rest).unwrap_or_default()));
    }
    let is_json = script_output::is_json(stdout);

    match finished.code {
        Some(0) => interpret(stdout),
        Some(BLOCK) if !could_not_run(finished, handler) => {
            let mut reply = Reply::default();
            if is_json {
                reply = interpret(stdout).unwrap_or_default();
            }
            if reply
                .strictest()
                .is_some_and(|(level, _)| level == Level::Deny)
            {
                return Ok(reply);
            }
            let reason = match finished.stderr.trim() {
                "" if stdout.is_empty() || is_json => {
                    format!("Blocked by the hook {}.", handler.id)
                }
                "" => stdout.to_owned(),
                given => given.to_owned(),
            };
            reply.absorb(Reply::verdict(&handler.id, Level::Deny, reason));
            Ok(reply)
        }
        Some(_) if is_json => interpret(stdout),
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
        Action::Shell(line) if handler.shell == Some(Shell::PowerShell) => powershell(line),
        Action::Shell(line) => process::shell(line),
        Action::Builtin(_) => bail!(Diagnostic::new(Code::Other, "it is no script")),
    };

    command.env("CLAUDE_PROJECT_DIR", &project.root);
    // Bytecode in the catalog would count as a change to it.
    command.env("PYTHONDONTWRITEBYTECODE", "1");
    if let Some(roots) = &handler.roots {
        command.env("AI_ORCHESTRA_DIR", &roots.catalog);
        command.env("CLAUDE_PLUGIN_ROOT", &roots.package);
        command.envs(data_variable(roots.data.as_deref()));
    }

    let cwd = event.cwd();
    command.current_dir(if cwd.is_dir() { &cwd } else { &project.root });
    Ok(command)
}

/// Also makes the folder. Where that fails, only a script that needs it should fail.
pub fn data_variable(folder: Option<&Path>) -> Option<(&'static str, &Path)> {
    let folder = folder?;
    _ = fs::create_dir_all(folder);
    Some(("CLAUDE_PLUGIN_DATA", folder))
}

fn powershell(line: &str) -> Command {
    // PowerShell would take `${NAME}` for a variable of its own.
    let line = line.replace("${CLAUDE_", "${env:CLAUDE_");
    let is_older = cfg!(windows) && which::which("pwsh").is_err();
    let mut command = Command::new(if is_older { "powershell" } else { "pwsh" });
    command.args(["-NoProfile", "-NonInteractive", "-Command", &line]);
    command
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
