//! The hooks of `agent-routing`, `codex-suggestions`, `gemini-suggestions` and `cocoindex`.

pub mod codex_suggestions;
pub mod gemini_suggestions;
pub mod mcp_launcher;
pub mod router;

use crate::clients::ClientId;
use crate::guard::shell::Simple;
use crate::hooks::context::Context;
use crate::model::reply::Reply;
use crate::routing::{self, Routes, Tool};

/// A hint to consult a CLI: once a session, and only where that CLI can be called.
fn suggest(context: &Context, tool: Tool, key: &str, advice: &str) -> Reply {
    let is_due = !is_inside(context, tool) && context.session.first_time(key);
    if is_due
        && context
            .resolved
            .config::<Routes>(routing::PACKAGE)
            .obstacle(tool)
            .is_none()
    {
        return Reply::context(format!("[orchex {}] {advice}", tool.name()));
    }
    Reply::default()
}

fn is_inside(context: &Context, tool: Tool) -> bool {
    routing::is_delegated()
        || context.client != ClientId::Claude && context.client.name() == tool.name()
}

/// The agent in `orchex delegate AGENT`, and the tool that it goes to.
pub fn delegation(context: &Context, command: &Simple) -> Option<(String, Tool)> {
    let call = (command.program() == "orchex")
        .then(|| command.subcommand("--project"))
        .filter(|call| {
            call.program() == "delegate" && !call.has("--dry-run") && !call.has("--help")
        })?;
    let agent = call
        .after_flags("--tool --timeout --project")
        .first()?
        .clone();
    let names = |tool: &Tool| {
        call.words
            .windows(2)
            .any(|pair| pair == ["--tool", tool.name()])
            || call.has(&format!("--tool={}", tool.name()))
    };
    let tool = context
        .resolved
        .config::<Routes>(routing::PACKAGE)
        .tool(&agent, [Tool::Codex, Tool::Gemini].into_iter().find(names))
        .0;
    Some((agent, tool))
}

/// Codex or Gemini, where a command prompts one of them without orchex.
pub fn direct_call(command: &Simple) -> Option<Tool> {
    match command.program() {
        "codex" if command.has("exec") || command.has("e") => Some(Tool::Codex),
        "gemini" if command.has_flag("p", "prompt") || !command.stdin.is_empty() => {
            Some(Tool::Gemini)
        }
        _ => None,
    }
    .filter(|_| !command.has("--help"))
}
