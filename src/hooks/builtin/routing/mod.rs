//! The hooks of `agent-routing`, `codex-suggestions`, `gemini-suggestions` and `cocoindex`.

pub mod codex_suggestions;
pub mod gemini_suggestions;
pub mod mcp_launcher;
pub mod router;

use crate::guard::shell::Simple;
use crate::hooks::context::Context;
use crate::model::reply::Reply;
use crate::routing::{self, Routes, Tool};

fn routes(context: &Context) -> Routes {
    context.resolved.config(routing::PACKAGE)
}

/// A hint to consult a CLI: once a session, and only where that CLI can be called.
fn suggest(context: &Context, tool: Tool, key: &str, advice: &str) -> Reply {
    let is_due = !is_inside(context, tool) && context.session.first_time(key);
    if is_due && routes(context).obstacle(tool).is_none() {
        return Reply::context(format!("[orchex {}] {advice}", tool.name()));
    }
    Reply::default()
}

/// Whether the caller is that tool itself, or is doing work that was delegated already.
fn is_inside(context: &Context, tool: Tool) -> bool {
    routing::is_delegated() || context.client.spec().name == tool.name()
}

/// The agent in `orchex delegate AGENT`, and the tool that it goes to.
pub fn delegation(context: &Context, command: &Simple) -> Option<(String, Tool)> {
    if command.program() != "orchex" {
        return None;
    }
    let call = command.subcommand_after(&["--project"]);
    if call.program() != "delegate" || call.has("--dry-run") || call.has("--help") {
        return None;
    }

    let agent = call
        .after_options(&["--tool", "--timeout", "--project"])
        .first()?;
    let chosen = Tool::CLIS.into_iter().find(|tool| chooses(&call, *tool));
    Some((agent.clone(), routes(context).route(agent, chosen).tool))
}

fn chooses(call: &Simple, tool: Tool) -> bool {
    let name = tool.name();
    call.words.windows(2).any(|pair| pair == ["--tool", name])
        || call.has(&format!("--tool={name}"))
}

/// Codex or Gemini, where a command prompts one of them without orchex.
pub fn direct_call(command: &Simple) -> Option<Tool> {
    match command.program() {
        _ if command.has("--help") => None,
        "codex" if command.has("exec") || command.has("e") => Some(Tool::Codex),
        "gemini" if command.has_flag("p", "prompt") || !command.stdin.is_empty() => {
            Some(Tool::Gemini)
        }
        _ => None,
    }
}
