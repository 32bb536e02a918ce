//! `orchex hook EVENT`: one process runs every handler of an event, and gives one answer.
//!
//! It reads the intent and the manifests afresh on each call and depends on no state of `sync`, so
//! guards hold in a fresh clone and an edit takes effect at once.

pub mod builtin;
pub mod context;
pub mod handler;
mod journal;
mod script;
mod script_output;
pub mod session;
mod tier;
mod touched;

use std::panic::{self, AssertUnwindSafe};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::clients::ClientId;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::reply::Reply;
use crate::project::Project;
use crate::resolve::Resolved;
use builtin::{Builtin, Ran};
use context::Context;
use handler::{Handler, Selection};
use session::Session;
pub use tier::Origin;

/// The one answer to a client's call, which may stand for several events.
pub fn answer(
    project: Project,
    origin: Origin,
    client: ClientId,
    events: &[Event],
) -> Result<Reply> {
    let tiers = tier::for_events(project, origin, events)?;

    let mut reply = Reply::default();
    for event in events {
        for tier in &tiers {
            let session = Session::open(&tier.resolved.project, &event.session_id);
            let context = Context::new(&tier.resolved, &tier.selection, client, event, session);
            reply.absorb(dispatch(&context));
        }
    }
    Ok(reply)
}

/// What the built-in handlers would answer, leaving no trace. For `guard test`.
pub fn rehearse(resolved: &Resolved, event: &Event) -> Reply {
    let mut handlers = handler::reached(resolved, Some(event));
    handlers.retain(|handler| handler.builtin().is_some());

    let selection = Selection::default();
    let client = ClientId::default();
    let context = Context::new(resolved, &selection, client, event, Session::none());
    let (reply, _) = run(&context, &handlers);
    reply
}

/// Runs one tier's handlers for one event.
fn dispatch(context: &Context) -> Reply {
    let handlers = context
        .selection
        .handlers(context.resolved, Some(context.event));
    let (mut reply, runs) = run(context, &handlers);
    if !runs.is_empty() {
        builtin::after_dispatch(context, &reply, &runs);
    }

    for problem in context.resolved.take_problems() {
        reply.notices.push(format!("orchex: {problem}"));
    }
    if context.event.name == EventName::SessionEnd {
        context.session.end();
    }
    reply
}

struct Outcome {
    result: Result<Reply>,
    took: Duration,
}

/// A handler whose answer is still to come.
enum Pending<'scope> {
    Builtin(Builtin),
    Script(ScopedJoinHandle<'scope, Outcome>),
}

/// Scripts run side by side while the built-ins take their turns on this thread. Answers merge in
/// the handlers' order.
fn run(context: &Context, handlers: &[Handler]) -> (Reply, Vec<Ran>) {
    let mut merged = Reply::default();
    let mut runs = Vec::new();
    thread::scope(|scope| {
        let started: Vec<Pending> = handlers
            .iter()
            .map(|handler| start(scope, handler, context.event, context.project))
            .collect();

        for (handler, pending) in handlers.iter().zip(started) {
            let outcome = match pending {
                Pending::Builtin(builtin) => contained(|| builtin.run(context)),
                Pending::Script(thread) => match thread.join() {
                    Ok(outcome) => outcome,
                    Err(_) => continue,
                },
            };
            let failure = match outcome.result {
                Ok(reply) => {
                    merged.absorb(reply);
                    None
                }
                Err(error) => Some(report_failure(context, handler, error)),
            };
            runs.push(Ran {
                handler: handler.id.clone(),
                took: outcome.took,
                failure,
            });
        }
    });
    (merged, runs)
}

fn start<'scope>(
    scope: &'scope Scope<'scope, '_>,
    handler: &'scope Handler,
    event: &'scope Event,
    project: &'scope Project,
) -> Pending<'scope> {
    match handler.builtin() {
        Some(builtin) => Pending::Builtin(builtin),
        None => Pending::Script(scope.spawn(|| contained(|| script::run(handler, event, project)))),
    }
}

/// Returns the sentence that the user gets, for the log.
fn report_failure(context: &Context, handler: &Handler, error: anyhow::Error) -> String {
    let problem = Diagnostic::from(error).during(format!(
        "hook {} failed on {} and had no effect",
        handler.id, context.event.name
    ));
    let sentence = problem.to_string();
    context.resolved.problem(problem);
    sentence
}

/// Times a handler, and keeps its panic from stopping the others.
fn contained(handler: impl FnOnce() -> Result<Reply>) -> Outcome {
    let start = Instant::now();
    let result = panic::catch_unwind(AssertUnwindSafe(handler)).unwrap_or_else(|_| {
        bail!(Diagnostic::new(
            Code::Other,
            "it crashed, which is a bug in orchex"
        ))
    });
    Outcome {
        result,
        took: start.elapsed(),
    }
}
