//! Other programs, always under a time limit.

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use wait_timeout::ChildExt;

/// Kept of each stream; the rest is read and dropped.
const OUTPUT_LIMIT: usize = 8 << 20;
/// How long to wait for more output once the program has ended: what it left in the background may hold the pipe open.
const GRACE: Duration = Duration::from_millis(200);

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

pub fn run(command: &mut Command, input: &[u8], limit: Duration) -> Result<Finished> {
    // A group of its own, so that a timeout also ends whatever the program has started.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    stream(command, input, limit, None)
}

/// Also hands standard output to `echo` as it comes. The program stays in our process group, so Ctrl-C reaches it.
pub fn stream(
    command: &mut Command,
    input: &[u8],
    limit: Duration,
    echo: Option<fn(&[u8])>,
) -> Result<Finished> {
    let spawned = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let mut child =
        spawned.with_context(|| format!("cannot start `{}`", command.get_program().display()))?;
    if let Some(mut stdin) = child.stdin.take().filter(|_| !input.is_empty()) {
        let input = input.to_vec();
        thread::spawn(move || stdin.write_all(&input));
    }
    // Echoing has a thread of its own, so that a slow reader does not use up the grace.
    let (to_echo, echoing) = mpsc::channel::<Vec<u8>>();
    let echoer = echo.map(|echo| {
        thread::spawn(move || {
            echoing
                .iter()
                .take_while(|chunk| !chunk.is_empty())
                .for_each(|chunk| echo(&chunk))
        })
    });
    let (stdout, stderr) = (
        drain(child.stdout.take(), echo.map(|_| to_echo.clone())),
        drain(child.stderr.take(), None),
    );
    let status = child.wait_timeout(limit)?;
    if status.is_none() {
        stop(&mut child)?;
    }
    let deadline = Instant::now() + GRACE;
    let collect = |chunks: mpsc::Receiver<Vec<u8>>| {
        let mut bytes = Vec::new();
        let end = loop {
            match chunks.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(chunk) => bytes.extend(chunk),
                Err(end) => break end,
            }
        };
        let is_whole = end == mpsc::RecvTimeoutError::Disconnected && bytes.len() <= OUTPUT_LIMIT;
        (String::from_utf8_lossy(&bytes).into_owned(), is_whole)
    };
    let ((stdout, is_whole), (stderr, _)) = (collect(stdout), collect(stderr));
    _ = (
        to_echo.send(Vec::new()),
        echoer.map(thread::JoinHandle::join),
    );
    Ok(Finished {
        code: status.and_then(|status| status.code()),
        timed_out: status.is_none(),
        stdout,
        stderr,
        is_whole,
    })
}

/// Asks first: a launcher, such as npm's, passes that on to the program behind it.
fn stop(child: &mut Child) -> Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process, kill_process_group};
        let pid = Pid::from_child(child);
        if kill_process_group(pid, Signal::KILL).is_err() && kill_process(pid, Signal::TERM).is_ok()
        {
            child.wait_timeout(Duration::from_secs(2))?;
        }
    }
    _ = child.kill();
    Ok(child.wait().map(drop)?)
}

fn drain(
    pipe: Option<impl Read + Send + 'static>,
    copy: Option<mpsc::Sender<Vec<u8>>>,
) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let (mut pipe, mut buffer, mut total) = (pipe?, vec![0; 1 << 16], 0);
        while let Ok(read @ 1..) = pipe.read(&mut buffer) {
            if let Some(copy) = &copy {
                _ = copy.send(buffer[..read].to_vec());
            }
            if total <= OUTPUT_LIMIT {
                total += read;
                sender.send(buffer[..read].to_vec()).ok()?;
            }
        }
        Some(())
    });
    receiver
}

/// A command line that its author wrote as shell code. Data reaches it through the environment or stdin only.
pub fn shell(line: &str) -> Command {
    let mut command = Command::new(if which::which("bash").is_ok() {
        "bash"
    } else {
        "sh"
    });
    command.args(["-c", line]);
    command
}

/// A script in any language, with or without its executable bit.
pub fn script(path: &Path) -> Result<Command> {
    let mut head = Vec::new();
    anyhow::ensure!(path.is_file(), "{} does not exist", path.display());
    std::fs::File::open(path)?
        .take(256)
        .read_to_end(&mut head)?;
    let head = String::from_utf8_lossy(&head);
    let shebang = head
        .trim_start_matches(super::text::BOM)
        .strip_prefix("#!")
        .and_then(|rest| rest.lines().next());
    let words: Vec<&str> = match (
        shebang,
        path.extension().and_then(|extension| extension.to_str()),
    ) {
        (Some(line), _) => line.split_whitespace().collect(),
        (None, Some("py")) => vec![if cfg!(windows) { "python" } else { "python3" }],
        (None, Some("sh")) => vec![if which::which("bash").is_ok() {
            "bash"
        } else {
            "sh"
        }],
        _ => Vec::new(),
    };
    let Some((interpreter, flags)) = words.split_first() else {
        return Ok(Command::new(path));
    };
    // Where the interpreter is not at that very path, as on Windows or NixOS, PATH finds it.
    let by_name = interpreter
        .rsplit('/')
        .next()
        .filter(|_| !Path::new(interpreter).exists());
    let mut command = Command::new(by_name.unwrap_or(interpreter));
    command.args(flags).arg(path);
    Ok(command)
}

/// What a quick git query printed; `None` without git, outside a repository, or on any failure.
pub fn git_query(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    git.current_dir(folder)
        .args(["--no-optional-locks", "-c", "core.quotePath=false"])
        .args(arguments);
    run(&mut git, b"", Duration::from_secs(3))
        .ok()
        .filter(Finished::succeeded)
        .map(|finished| finished.stdout)
}
