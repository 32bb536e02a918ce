//! `orchex hook EVENT`: one process runs every handler of an event, and gives the client one answer.
//!
//! It reads the intent and the manifests afresh on each call and depends on no state of `sync`, so guards hold in a
//! fresh clone and an edit takes effect at once.

pub mod builtin;
pub mod context;

pub mod handler;

mod script;
pub mod session;

use crate::clients::ClientId;
use crate::model::event::Event;
use crate::model::reply::Reply;
use crate::resolve::Resolved;
use std::panic::{self, AssertUnwindSafe};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use builtin::audit::{self, dispatch::Ran};
use context::Context;

use handler::{Action, Handler};

use session::Session;

pub fn dispatch(resolved: &Resolved, client: ClientId, event: &Event) -> Reply {
    let context = Context::new(
        resolved,
        client,
        event,
        Session::open(&resolved.project, event.text("session_id")),
    );
    let (mut reply, runs) = run(
        &context,
        &crate::hooks::handler::reached(resolved, Some(event)),
    );
    if !runs.is_empty() && resolved.is_enabled("route-audit") {
        audit::dispatch::record(&context, &reply, &runs)
            .err()
            .iter()
            .for_each(|error| resolved.problem(format!("{error:#}")));
    }
    reply.notices.extend(
        resolved
            .take_problems()
            .into_iter()
            .map(|problem| format!("orchex: {problem}")),
    );
    if event.name == "SessionEnd" {
        context.session.end();
    }
    reply
}

/// What the built-in handlers would answer, leaving no trace. For `guard test`.
pub fn rehearse(resolved: &Resolved, event: &Event) -> Reply {
    let mut handlers = crate::hooks::handler::reached(resolved, Some(event));
    handlers.retain(|handler| matches!(handler.action, Action::Builtin(_)));
    let context = Context::new(resolved, ClientId::default(), event, Session::none());

    run(&context, &handlers).0
}

/// Scripts run side by side while the built-ins take their turns. Answers merge in the handlers' order.
fn run(context: &Context, handlers: &[Handler]) -> (Reply, Vec<Ran>) {
    let (event, project) = (context.event, &context.resolved.project);
    let (mut merged, mut runs) = (Reply::default(), Vec::new());
    thread::scope(|scope| {
        let start = |handler| match handler {
            &Handler {
                action: Action::Builtin(_),
                ..
            } => None,
            _ => Some(scope.spawn(move || contained(|| script::run(handler, event, project)))),
        };
        let started: Vec<_> = handlers.iter().map(start).collect();
        for (handler, script) in handlers.iter().zip(started) {
            let finished = match handler.action {
                Action::Builtin(run) => Some(contained(|| run(context))),
                _ => script.and_then(|script| script.join().ok()),
            };
            let Some((outcome, took)) = finished else {
                continue;
            };
            let failure = outcome.map(|reply| merged.absorb(reply)).err();
            let failure = failure.map(|error| {
                format!(
                    "hook {} failed on {} and had no effect: {error:#}",
                    handler.id, event.name
                )
            });
            if let Some(failure) = &failure {
                context.resolved.problem(failure.clone());
            }
            runs.push(Ran {
                handler: handler.id.clone(),
                took,
                failure,
            });
        }
    });
    (merged, runs)
}

/// Times a handler, and keeps its panic from stopping the others.
fn contained(handler: impl FnOnce() -> Result<Reply>) -> (Result<Reply>, Duration) {
    let start = Instant::now();
    let outcome = panic::catch_unwind(AssertUnwindSafe(handler));
    (
        outcome.unwrap_or_else(|_| Err(anyhow!("it crashed, which is a bug in orchex"))),
        start.elapsed(),
    )
}
