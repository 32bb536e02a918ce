//! `orchex hook EVENT`: one process runs every handler of an event, and gives the client one answer.
//!
//! It reads the intent and the manifests afresh on each call and depends on no state of `sync`, so guards hold in a
//! fresh clone and an edit takes effect at once.

pub mod builtin;
pub mod context;
pub mod event;
pub mod handler;
pub mod harness;
pub mod protocol;
pub mod reply;
mod script;
pub mod session;

use std::panic::{self, AssertUnwindSafe};
use std::thread;

use anyhow::anyhow;

use context::Context;
use event::Event;
use handler::{Action, Handler};
use harness::Harness;
use reply::Reply;
use session::Session;

pub fn dispatch(harness: &Harness, event: &Event) -> Reply {
    let context = Context::new(harness, event, Session::open(&harness.project, event.text("session_id")));
    let reply = run(&context, &harness.handlers(Some(event)));
    if event.name == "SessionEnd" {
        context.session.end();
    }
    reply
}

/// What the built-in handlers would answer, leaving no trace. For `guard test`.
pub fn rehearse(harness: &Harness, event: &Event, guards: crate::guard::own::Guards) -> Reply {
    let mut handlers = harness.handlers(Some(event));
    handlers.retain(|handler| matches!(handler.action, Action::Builtin(_)));
    let context = Context::new(harness, event, Session::none());
    _ = context.guards.set(guards);
    run(&context, &handlers)
}

/// Scripts run side by side while the built-ins take their turns. Answers merge in the handlers' order.
fn run(context: &Context, handlers: &[Handler]) -> Reply {
    let (event, project) = (context.event, &context.harness.project);
    let mut merged = Reply::default();
    thread::scope(|scope| {
        let start = |handler| match handler {
            &Handler { action: Action::Builtin(_), .. } => None,
            _ => Some(scope.spawn(move || script::run(handler, event, project))),
        };
        let started: Vec<_> = handlers.iter().map(start).collect();
        let builtin = |handler: &Handler| match handler.action {
            Action::Builtin(run) => Some(panic::catch_unwind(AssertUnwindSafe(|| run(context)))),
            _ => None,
        };
        let finished: Vec<_> = handlers.iter().map(builtin).collect();
        for ((handler, script), builtin) in handlers.iter().zip(started).zip(finished) {
            let Some(outcome) = builtin.or_else(|| script.map(thread::ScopedJoinHandle::join)) else { continue };
            match outcome.unwrap_or_else(|_| Err(anyhow!("it crashed, which is a bug in orchex"))) {
                Ok(reply) => merged.absorb(reply),
                Err(error) => context
                    .harness
                    .problem(format!("hook {} failed on {} and had no effect: {error:#}", handler.id, event.name)),
            }
        }
    });
    merged.notices.extend(context.harness.take_problems().into_iter().map(|problem| format!("orchex: {problem}")));
    merged
}
