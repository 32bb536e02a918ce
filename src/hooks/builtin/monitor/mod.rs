//! The hook of `tmux-monitor`: a pane for each subagent, in a tmux session for each client session.

mod tmux;
pub mod transcript;

use anyhow::{Result, bail};
use serde::Deserialize;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::text;
use crate::hooks::context::Context;
use crate::model::event_name::EventName;
use crate::model::reply::Reply;
use tmux::Tmux;

/// A line for each call of the agent tool: the agent's type, a tab, and the task's description.
const QUEUE: &str = "tmux-queue";

#[derive(Default, Deserialize)]
struct Settings {
    socket: String,
    max_panes: usize,
}

/// As much of a name as is safe in any tmux command.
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
    let settings: Settings = context.resolved.config("tmux-monitor");
    let project = context
        .project
        .root
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let session_hash = text::hash(event.session_id.as_bytes());
    let tmux = Tmux {
        socket: settings.socket,
        session: format!("orchex-{}-{}", plain(&project, 24), &session_hash[..6]),
    };
    let agent = plain(&event.agent_id, 64);

    match event.name {
        EventName::PreToolUse => {
            let description = text::clip(&event.description, 60).replace('\n', " ");
            context
                .session
                .append(QUEUE, &format!("{}\t{description}", event.subagent_type()));
        }
        EventName::SubagentStart => return open_pane(context, &tmux, &agent, settings.max_panes),
        EventName::SubagentStop => {
            for pane in tmux.panes() {
                if pane.agent == agent && !pane.is_done {
                    tmux.mark_done(&pane);
                }
            }
        }
        EventName::SessionEnd => tmux.end(),
        _ => {}
    }
    Ok(Reply::default())
}

fn open_pane(context: &Context, tmux: &Tmux, agent: &str, max_panes: usize) -> Result<Reply> {
    let panes = tmux.panes();
    if panes.len() >= max_panes
        && let Some(oldest_done) = panes.iter().find(|pane| pane.is_done)
    {
        tmux.close(oldest_done);
    }

    let binary = std::env::current_exe()?;
    let transcript = context.client.subagent_transcript(context.event);
    let follow = [
        &*binary.to_string_lossy(),
        "follow",
        &transcript.to_string_lossy(),
    ];
    let Some(opened) = tmux.open(agent, &follow) else {
        bail!(Diagnostic::new(
            Code::External,
            "tmux could not open a pane"
        ));
    };

    let kind = &context.event.agent_type;
    let description = claim_description(context, kind).unwrap_or_default();
    let title = format!("{description} ({kind} {})", plain(agent, 7));
    tmux.set_title(&opened.pane, title.trim());

    if !opened.is_first {
        return Ok(Reply::default());
    }
    let attach = tmux.attach_command();
    Ok(Reply::notice(format!(
        "orchex: watch the subagents with `{attach}`"
    )))
}

/// The description came with the tool call, which does not know the agent's id. So an agent takes
/// the first one of its type that no other has taken.
fn claim_description(context: &Context, kind: &str) -> Option<String> {
    let queue = context.session.get(QUEUE)?;
    for (index, line) in queue.lines().enumerate() {
        if let Some((queued, description)) = line.split_once('\t')
            && queued == kind
            && context.session.first_time(&format!("{QUEUE} {index}"))
        {
            return Some(description.into());
        }
    }
    None
}
