//! The hook of `tmux-monitor`: a pane for each subagent, in a detached tmux session of this client session's own.

pub mod transcript;

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result};
use serde::Deserialize;

use crate::base::{process, text};
use crate::clients::ClientId;
use crate::hooks::context::Context;
use crate::model::reply::Reply;

const QUEUE: &str = "tmux-queue";
const BORDER: &str = "#{?@done,#[fg=green],} #{pane_title} ";

#[derive(Default, Deserialize)]
struct Settings {
    socket: String,
    max_panes: usize,
}

struct Tmux {
    settings: Settings,
    session: String,
}

impl Tmux {
    fn call(&self, arguments: &[&str]) -> Option<String> {
        let mut command = Command::new("tmux");
        command.arg("-u").args(
            ["-L", &self.settings.socket]
                .into_iter()
                .filter(|_| !self.settings.socket.is_empty()),
        );
        let finished = process::run(command.args(arguments), b"", Duration::from_secs(3)).ok()?;
        finished.succeeded().then(|| finished.stdout.trim().into())
    }

    /// Each pane's id, its agent's id, whether that is done, and its title.
    fn panes(&self) -> Vec<[String; 4]> {
        let listed = self.call(&[
            "list-panes",
            "-t",
            &format!("={}:", self.session),
            "-F",
            "#{pane_id}|#{@agent}|#{@done}|#{pane_title}",
        ]);
        listed
            .unwrap_or_default()
            .lines()
            .filter_map(|line| {
                line.splitn(4, '|')
                    .map(str::to_owned)
                    .collect::<Vec<_>>()
                    .try_into()
                    .ok()
            })
            .collect()
    }

    /// tmux would run `#(…)` in a title, and take a final `;` for the end of the command.
    fn title(&self, pane: &str, title: &str) {
        self.call(&[
            "select-pane",
            "-t",
            pane,
            "-T",
            &title.replace(|c: char| c.is_control() || "#;".contains(c), " "),
        ]);
    }
}

fn plain(name: &str, limit: usize) -> String {
    name.chars()
        .filter(|c| c.is_ascii_alphanumeric() || *c == '-')
        .take(limit)
        .collect()
}

pub fn run(context: &Context) -> Result<Reply> {
    let event = context.event;
    if which::which("tmux").is_err() {
        return Ok(Reply::default());
    }
    let project = context
        .project
        .root
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let session = format!(
        "orchex-{}-{}",
        plain(&project, 24),
        &text::hash(event.text("session_id").as_bytes())[..6]
    );
    let tmux = Tmux {
        settings: context.resolved.config("tmux-monitor"),
        session,
    };
    let agent = plain(event.text("agent_id"), 64);
    match &*event.name {
        "PreToolUse" => context.session.append(
            QUEUE,
            &format!(
                "{}\t{}",
                event.subagent_type(),
                text::clip(event.input("description"), 60).replace('\n', " ")
            ),
        ),
        "SubagentStart" => return open_pane(context, &tmux, &agent),
        "SubagentStop" => {
            for [pane, _, _, title] in tmux
                .panes()
                .iter()
                .filter(|[_, owner, done, _]| *owner == agent && done.is_empty())
            {
                tmux.call(&["set-option", "-p", "-t", pane, "@done", "1"]);
                tmux.title(pane, &format!("done: {title}"));
            }
        }
        "SessionEnd" => _ = tmux.call(&["kill-session", "-t", &format!("={}", tmux.session)]),
        _ => {}
    }
    Ok(Reply::default())
}

fn open_pane(context: &Context, tmux: &Tmux, agent: &str) -> Result<Reply> {
    let (kind, window) = (
        context.event.text("agent_type"),
        format!("={}:", tmux.session),
    );
    // Codex names the subagent's transcript, and Claude Code the parent's.
    let mut transcript = PathBuf::from(context.event.text("transcript_path"));
    if context.client == ClientId::Claude {
        transcript = transcript
            .with_extension("")
            .join(format!("subagents/agent-{agent}.jsonl"));
    }
    let binary = std::env::current_exe()?;
    // Several words make tmux run the program itself, with no shell.
    let follow = [
        "-P",
        "-F",
        "#{pane_id}",
        &binary.to_string_lossy(),
        "follow",
        &transcript.to_string_lossy(),
    ];
    let panes = tmux.panes();
    if let Some([oldest, ..]) = panes
        .iter()
        .find(|[_, _, done, _]| !done.is_empty())
        .filter(|_| panes.len() >= tmux.settings.max_panes)
    {
        tmux.call(&["kill-pane", "-t", oldest]);
    }
    let created = tmux.call(
        &[
            &[
                "new-session",
                "-d",
                "-s",
                &tmux.session,
                "-x",
                "200",
                "-y",
                "60",
            ][..],
            &follow,
        ]
        .concat(),
    );
    // Tiled in the same call: agents start side by side, and each split alone would halve the same pane until none fits.
    let tile = [";", "select-layout", "-t", &window, "tiled"];
    let split =
        || tmux.call(&[&["split-window", "-d", "-t", &window][..], &follow, &tile].concat());
    let pane = created
        .clone()
        .or_else(split)
        .context("tmux could not open a pane")?;
    let set = |scope, name, value| ["set-option", scope, "-t", &pane, name, value, ";"];
    let options = [
        set("-p", "@agent", agent),
        set("-w", "pane-border-status", "top"),
        set("-w", "pane-border-format", BORDER),
    ];
    tmux.call(options.as_flattened());

    // The description came with the tool call, which does not know the agent's id: take the first unclaimed one of its type.
    let queue = context.session.get(QUEUE).unwrap_or_default();
    let mut waiting = queue
        .lines()
        .enumerate()
        .filter_map(|(index, line)| Some((index, line.strip_prefix(kind)?.strip_prefix('\t')?)));
    let description = waiting
        .find(|(index, _)| context.session.first_time(&format!("{QUEUE} {index}")))
        .unwrap_or_default()
        .1;
    tmux.title(
        &pane,
        format!("{description} ({kind} {})", plain(agent, 7)).trim(),
    );

    let socket = if tmux.settings.socket.is_empty() {
        String::new()
    } else {
        format!(" -L {}", tmux.settings.socket)
    };
    Ok(created
        .map(|_| {
            Reply::notice(format!(
                "orchex: watch the subagents with `tmux{socket} attach -t {}`",
                tmux.session
            ))
        })
        .unwrap_or_default())
}
