//! The hooks of `agent-routing`, `codex-suggestions`, `gemini-suggestions` and `cocoindex`.

pub mod briefing;
pub mod codex_suggestions;
pub mod gemini_suggestions;
pub mod mcp_launcher;
pub mod router;

use crate::clients::ClientId;
use crate::clients::delegation::ShellCall;
use crate::guard::shell::Simple;
use crate::hooks::context::Context;
use crate::model::reply::Reply;
use crate::routing::{self, Routes, Tool};

fn routes(context: &Context) -> Routes {
    context.resolved.config(routing::PACKAGE)
}

/// A hint to consult a CLI: once a session, and only where that CLI can be called.
fn suggest(context: &Context, client: ClientId, key: &str, advice: &str) -> Reply {
    let is_due = !is_inside(context, Tool::Cli(client)) && context.session.first_time(key);
    if is_due && routes(context).obstacle(client).is_none() {
        return Reply::context(format!("[orchex {}] {advice}", client.name()));
    }
    Reply::default()
}

/// Whether the caller is that tool itself, or is doing work that was delegated already.
fn is_inside(context: &Context, tool: Tool) -> bool {
    routing::is_delegated() || tool == Tool::Cli(context.client)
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
    let chosen = routing::clis()
        .map(Tool::Cli)
        .find(|tool| chooses(&call, *tool));
    Some((agent.clone(), routes(context).route(agent, chosen).tool))
}

fn chooses(call: &Simple, tool: Tool) -> bool {
    let name = tool.name();
    call.option_value(&["--tool"]) == Some(name) || call.has(&format!("--tool={name}"))
}

/// The CLI that a command prompts without orchex, if any.
pub fn direct_call(command: &Simple) -> Option<Tool> {
    let client = routing::clis().find(|client| client.name() == command.program())?;
    let call = ShellCall {
        arguments: command.arguments(),
        has_input: !command.stdin.is_empty(),
    };
    if command.has("--help") || !client.cli()?.is_prompted(&call) {
        return None;
    }
    Some(Tool::Cli(client))
}
