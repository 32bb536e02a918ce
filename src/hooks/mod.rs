//! `orchex hook EVENT`: one process runs every handler of an event, and gives one answer.
//!
//! It reads the intent and the manifests afresh on each call and depends on no state of `sync`, so
//! guards hold in a fresh clone and an edit takes effect at once.

mod agent_tools;
pub mod builtin;
mod call;
pub mod caller;
mod condition;
pub mod context;
mod env_file;
pub mod handler;
mod journal;
mod pool;
mod script;
mod script_output;
pub mod session;
mod tier;
mod touched;

use std::panic::{self, AssertUnwindSafe};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::ui;
use crate::catalog::plugin::names::Names;
use crate::clients::ClientId;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::project::Project;
use crate::project::intent::package_of_hook;
use crate::resolve::Resolved;
use builtin::Ran;
use call::Call;
use context::{Context, Rehearsal};
use env_file::EnvFile;
use handler::{Handler, Selection};
pub use script::data_variable;
use session::Session;
pub use tier::Origin;

/// Which handlers a call is for. Scripts go by their keys.
pub enum Part {
    /// Those that have no entry of their own in the settings that made the call.
    AllBut(Vec<String>),
    Only(String),
}

impl Default for Part {
    fn default() -> Self {
        Self::AllBut(Vec::new())
    }
}

pub enum Answer {
    Reply(Reply),
    /// A script has answered the client by itself, and ended with this code.
    Given(i32),
}

/// The one answer to a client's call, which may stand for several events.
pub fn answer(
    project: &Project,
    origin: Origin,
    client: ClientId,
    events: &[Event],
    part: &Part,
) -> Result<Answer> {
    let calls: Vec<Call> = events.iter().map(|it| Call::new(client, it)).collect();
    let tiers = tier::for_calls(project, origin, &calls, part)?;

    let mut reply = Reply::default();
    for call in &calls {
        reply.notices.extend(caller::unknown_shape(call.event));
        for tier in &tiers {
            let session = Session::open(&tier.resolved.project, &call.event.session_id);
            let context = Context::new(&tier.resolved, &tier.selection, call, session);
            match part {
                Part::AllBut(keys) => reply.absorb(dispatch(&context, keys)),
                Part::Only(key) => {
                    if let Some(answer) = run_alone(&context, key) {
                        return Ok(answer);
                    }
                }
            }
        }
    }
    if let Part::Only(key) = part
        && !tiers.iter().any(|tier| has_script(&tier.resolved, key))
    {
        return Ok(report_stale_entry(&tiers));
    }
    caller::postpone_questions(project, client, events, &mut reply);
    reply.note_cut_context();
    // The process is about to end, which frees it all at once.
    std::mem::forget(tiers);
    Ok(Answer::Reply(reply))
}

/// Also true of one that this tier leaves to another.
fn has_script(resolved: &Resolved, key: &str) -> bool {
    let mut handlers = Handler::of(resolved.enabled(), None).flatten();
    handlers.any(|handler| handler.key() == Some(key))
}

/// The entry fails as a missing script would, so the client tells the user and applies `onFailure`.
fn report_stale_entry(tiers: &[tier::Tier]) -> Answer {
    ui::say("orchex: a hook did not run: it has changed, or cannot be loaded; run `orchex sync`");
    for problem in tiers.iter().flat_map(|tier| tier.resolved.take_problems()) {
        ui::say(format_args!("orchex: {problem}"));
    }
    Answer::Given(1)
}

/// Runs the script with this key, if the tier has it. The client has applied its matcher.
fn run_alone(context: &Context, key: &str) -> Option<Answer> {
    let event = context.event;
    let handler = context
        .handlers()
        .into_iter()
        .find(|handler| handler.event == event.name && handler.key() == Some(key))?;
    if !handler.is_for_client() {
        // The shared entry reports what is wrong with the project.
        context.resolved.take_problems();
        let mut reply = run_and_record(context, &[handler]);
        reply.note_cut_context();
        return Some(Answer::Reply(reply));
    }

    let start = Instant::now();
    let names = names_for(&handler, context);
    let code =
        script::run_for_client(&handler, event, context.project, names).unwrap_or_else(|error| {
            ui::say(format_args!(
                "orchex: hook {} cannot run: {error:#}",
                handler.id
            ));
            1
        });
    let mut seen = Reply::default();
    let mut failure = None;
    match code {
        0 => {}
        script::BLOCK => {
            seen = Reply::verdict(&handler.id, Level::Deny, "It exited with 2.".into());
        }
        _ => failure = Some(format!("hook {} exited with {code}", handler.id)),
    }
    let ran = Ran {
        handler: handler.id,
        took: start.elapsed(),
        failure,
    };
    builtin::after_dispatch(context, &seen, &[ran]);
    Some(Answer::Given(code))
}

/// What the built-in handlers would answer, leaving no trace. For `guard test`.
pub fn rehearse(resolved: &Resolved, event: &Event, rehearsal: Rehearsal) -> Reply {
    let mut handlers = handler::reached(resolved, Some(event));
    handlers.retain(|handler| handler.builtin().is_some());

    let selection = Selection::default();
    let call = Call::new(ClientId::CLAUDE, event);
    let mut context = Context::new(resolved, &selection, &call, Session::none());
    context.rehearsal = Some(rehearsal);
    let (reply, _) = run(&context, &handlers);
    reply
}

/// Runs one tier's handlers for one event.
fn dispatch(context: &Context, skipped: &[String]) -> Reply {
    let mut handlers = context
        .selection
        .handlers(context.resolved, Some(context.event));
    handlers.retain(|handler| !skipped.iter().any(|key| handler.key() == Some(key)));
    handlers.retain(|handler| condition::holds(handler, context));
    let mut reply = run_and_record(context, &handlers);
    reply.absorb(agent_tools::enforce(context));
    if context.event.name == EventName::SessionEnd {
        context.session.end();
    }
    reply
}

fn run_and_record(context: &Context, handlers: &[Handler]) -> Reply {
    let (mut reply, runs) = run(context, handlers);
    if !runs.is_empty() {
        builtin::after_dispatch(context, &reply, &runs);
    }
    for problem in context.resolved.take_problems() {
        reply.notices.push(format!("orchex: {problem}"));
    }
    reply
}

struct Outcome {
    result: Result<Reply>,
    took: Duration,
    env_file: Option<EnvFile>,
}

/// Scripts run side by side while the built-ins take their turns on this thread. Answers merge in
/// the handlers' order.
fn run(context: &Context, handlers: &[Handler]) -> (Reply, Vec<Ran>) {
    let (event, project) = (context.event, context.project);
    let scripts: Vec<&Handler> = handlers
        .iter()
        .filter(|handler| handler.builtin().is_none())
        .collect();
    let mut of_builtins = Vec::new();
    let of_scripts = pool::run(
        &scripts,
        |handler| run_script(handler, event, project),
        || {
            for builtin in handlers.iter().filter_map(Handler::builtin) {
                of_builtins.push(contained(|| builtin.run(context)));
            }
        },
    );

    let (mut of_builtins, mut of_scripts) = (of_builtins.into_iter(), of_scripts.into_iter());
    let mut merged = Reply::default();
    let mut runs = Vec::new();
    for handler in handlers {
        let outcome = match handler.builtin() {
            Some(_) => of_builtins.next(),
            None => of_scripts.next(),
        };
        let Some(outcome) = outcome else {
            continue;
        };
        if let Some(Err(error)) = outcome.env_file.map(EnvFile::hand_in) {
            let attempt = format!("the variables of hook {} are lost", handler.id);
            context
                .resolved
                .problem(Diagnostic::from(error).during(attempt));
        }
        let failure = match outcome.result {
            Ok(mut reply) => {
                if let Some(names) = names_for(handler, context) {
                    reply.contexts = reply.contexts.iter().map(|it| names.follow(it)).collect();
                }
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
    (merged, runs)
}

/// A plugin's hook that briefs the model names skills and agents as its Markdown does.
fn names_for(handler: &Handler, context: &Context) -> Option<Names> {
    let resolved = context.resolved;
    let package = resolved.package(package_of_hook(&handler.id))?;
    let has_items = package.plugin.is_some() && package.listing().items().next().is_some();
    if !has_items || !handler.event.takes_plain_context() {
        return None;
    }
    Some(Names::of(
        &resolved.packages,
        &resolved.intent.renames,
        &resolved.reader,
    ))
}

fn run_script(handler: &Handler, event: &Event, project: &Project) -> Outcome {
    let env_file = EnvFile::for_one_script();
    let outcome = contained(|| script::run(handler, event, project, env_file.as_ref()));
    Outcome {
        env_file,
        ..outcome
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
        env_file: None,
    }
}
