//! Other programs, always under a time limit.

#[cfg_attr(not(unix), path = "process/no_group.rs")]
mod group;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use wait_timeout::ChildExt;

use super::decode::Text;
use super::diagnostic::{Code, Diagnostic};
use group::Group;

/// This much of each stream is kept. The rest is read and dropped.
const OUTPUT_LIMIT: usize = 8 << 20;
/// How long to wait for more output once the program has ended. Whatever it left running in the
/// background may hold the pipe open.
const GRACE: Duration = Duration::from_millis(200);
/// These threads only move bytes, and each script hook has three of them.
const THREAD_STACK: usize = 256 << 10;

pub struct Finished {
    /// `None` after a signal.
    pub code: Option<i32>,
    pub timed_out: bool,
    pub stdout: String,
    pub stderr: String,
    /// `stdout` was read to its end, and nothing of it was dropped.
    pub is_whole: bool,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.code == Some(0)
    }

    pub fn ending(&self) -> String {
        match self.code {
            _ if self.timed_out => "timed out".into(),
            Some(code) => format!("exited with {code}"),
            None => "was killed".into(),
        }
    }

    /// The end of both streams, where the cause of a failure usually is.
    pub fn tail(&self, limit: usize) -> String {
        let both = format!("{}\n{}", self.stdout.trim(), self.stderr.trim());
        let start = both.char_indices().rev().nth(limit).map_or(0, |(at, _)| at);
        both[start..].trim().into()
    }
}

/// Runs a program in a process group of its own, so that a timeout, or our own end, also ends
/// whatever the program has started.
pub fn run(command: &mut Command, input: &[u8], limit: Duration) -> Result<Finished> {
    let group = Group::around(command)?;
    finish(start(command)?, Some(&group), input, limit, None)
}

/// Like `run`, and hands standard output to `echo` as it comes. The program stays in our process
/// group, so Ctrl-C reaches it.
pub fn stream(
    command: &mut Command,
    input: &[u8],
    limit: Duration,
    echo: Option<fn(&[u8])>,
) -> Result<Finished> {
    finish(start(command)?, None, input, limit, echo)
}

fn start(command: &mut Command) -> Result<Child> {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start `{}`", command.get_program().display()))
}

fn finish(
    mut child: Child,
    group: Option<&Group>,
    input: &[u8],
    limit: Duration,
    echo: Option<fn(&[u8])>,
) -> Result<Finished> {
    let finished = converse(&mut child, group, input, limit, echo);
    if finished.is_err() {
        stop(&mut child, group)?;
    }
    finished
}

fn converse(
    child: &mut Child,
    group: Option<&Group>,
    input: &[u8],
    limit: Duration,
    echo: Option<fn(&[u8])>,
) -> Result<Finished> {
    // The pipe is closed as `stdin` is dropped, at once if there is no input.
    if let Some(mut stdin) = child.stdin.take()
        && !input.is_empty()
    {
        let input = input.to_vec();
        in_background(move || _ = stdin.write_all(&input))?;
    }
    let echo = echo.map(Echo::start).transpose()?;
    let stdout = drain(
        child.stdout.take(),
        echo.as_ref().map(|echo| echo.chunks.clone()),
    )?;
    let stderr = drain(child.stderr.take(), None)?;

    let status = child.wait_timeout(limit)?;
    if status.is_none() {
        stop(child, group)?;
    }

    let deadline = Instant::now() + GRACE;
    let stdout = collect(&stdout, deadline);
    let stderr = collect(&stderr, deadline);
    if let Some(echo) = echo {
        echo.finish();
    }
    Ok(Finished {
        code: status.and_then(|status| status.code()),
        timed_out: status.is_none(),
        stdout: stdout.text,
        stderr: stderr.text,
        is_whole: stdout.is_whole,
    })
}

/// A machine that is out of threads is an error, where `thread::spawn` would panic.
fn in_background(work: impl FnOnce() + Send + 'static) -> Result<thread::JoinHandle<()>> {
    let thread = thread::Builder::new().stack_size(THREAD_STACK).spawn(work);
    thread.context("cannot start a thread")
}

/// Echoing has a thread of its own, so that a slow reader does not use up the grace.
struct Echo {
    /// An empty chunk ends the thread.
    chunks: Sender<Vec<u8>>,
    thread: thread::JoinHandle<()>,
}

impl Echo {
    fn start(echo: fn(&[u8])) -> Result<Self> {
        let (chunks, received) = mpsc::channel::<Vec<u8>>();
        let thread = in_background(move || {
            for chunk in received.iter().take_while(|chunk| !chunk.is_empty()) {
                echo(&chunk);
            }
        })?;
        Ok(Self { chunks, thread })
    }

    fn finish(self) {
        _ = self.chunks.send(Vec::new());
        _ = self.thread.join();
    }
}

struct Captured {
    text: String,
    is_whole: bool,
}

fn collect(chunks: &Receiver<Vec<u8>>, deadline: Instant) -> Captured {
    let mut bytes = Vec::new();
    let end = loop {
        match chunks.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(chunk) => bytes.extend(chunk),
            Err(end) => break end,
        }
    };
    Captured {
        text: String::from_utf8_lossy(&bytes).into_owned(),
        is_whole: end == RecvTimeoutError::Disconnected && bytes.len() <= OUTPUT_LIMIT,
    }
}

/// Kills the program's group. One without a group is first asked to end, because a launcher such
/// as npm's passes that request on to the program behind it.
fn stop(child: &mut Child, group: Option<&Group>) -> Result<()> {
    if let Some(group) = group {
        group.kill(child);
    } else if group::ask_to_end(child) {
        child.wait_timeout(Duration::from_secs(2))?;
    }
    _ = child.kill();
    child.wait()?;
    Ok(())
}

/// Reads a pipe on a thread of its own, so that the program never waits for room in it.
fn drain(
    pipe: Option<impl Read + Send + 'static>,
    copy: Option<Sender<Vec<u8>>>,
) -> Result<Receiver<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel();
    let Some(mut pipe) = pipe else {
        return Ok(receiver);
    };
    in_background(move || {
        let mut buffer = vec![0; 1 << 16];
        let mut total = 0;
        while let Ok(read @ 1..) = pipe.read(&mut buffer) {
            if let Some(copy) = &copy {
                _ = copy.send(buffer[..read].to_vec());
            }
            if total <= OUTPUT_LIMIT {
                total += read;
                if sender.send(buffer[..read].to_vec()).is_err() {
                    break;
                }
            }
        }
    })?;
    Ok(receiver)
}

fn shell_program() -> &'static str {
    if which::which("bash").is_ok() {
        "bash"
    } else {
        "sh"
    }
}

/// On Windows, the bare name of a shell would start WSL's. Git brings one that sees the same files.
fn located(program: &str) -> PathBuf {
    if cfg!(windows)
        && matches!(program, "bash" | "sh")
        && let Ok(git) = which::which("git")
        && let Some(bash) = git
            .ancestors()
            .map(|it| it.join("bin/bash.exe"))
            .find(|it| it.is_file())
    {
        return bash;
    }
    program.into()
}

/// A line that its author wrote as shell code. Data reaches it only by the environment or stdin.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new(located(shell_program()));
    command.args(["-c", line]);
    command
}

/// A script in any language, with or without its executable bit.
pub fn script(path: &Path) -> Result<Command> {
    if !path.is_file() {
        bail!(Diagnostic::new(
            Code::Missing,
            format!("{} does not exist", path.display())
        ));
    }
    let mut head = Vec::new();
    std::fs::File::open(path)?
        .take(256)
        .read_to_end(&mut head)?;
    let head = Text::lossy(&head).content;

    let extension = path.extension().and_then(|extension| extension.to_str());
    let words = interpreter(&head, extension);
    let Some((&interpreter, flags)) = words.split_first() else {
        return Ok(Command::new(path));
    };

    // Where the interpreter is not at that very path, as on Windows or NixOS, PATH finds it.
    let mut command = match interpreter.rsplit_once('/') {
        Some((_, name)) if !Path::new(interpreter).exists() => Command::new(located(name)),
        _ => Command::new(located(interpreter)),
    };
    command.args(flags).arg(path);
    Ok(command)
}

/// The program and flags that run a script with this start. Empty if it must run by itself.
pub fn interpreter<'a>(head: &'a str, extension: Option<&str>) -> Vec<&'a str> {
    let shebang = head.strip_prefix("#!").and_then(|rest| rest.lines().next());
    match (shebang, extension) {
        (Some(line), _) => line.split_whitespace().collect(),
        (None, Some("py")) => vec![if cfg!(windows) { "python" } else { "python3" }],
        (None, Some("sh")) => vec![shell_program()],
        _ => Vec::new(),
    }
}
