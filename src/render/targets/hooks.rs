//! The entries that make a client call orchex: one for `sync`, and one for each event in use.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Fate, Target};
use crate::clients::ClientId;
use crate::hooks::handler::{Action, Handler};
use crate::model::matcher::Matcher;
use crate::model::output::{Origin, Output};
use crate::model::place::Place;
use crate::render::Inputs;

const MISSING: &str = "orchex is not installed, so the guards and hooks of this project are off and its harness is not \
                       updated. To install it, run in a checkout of orchex: cargo install --locked --path .";
const SYNC_SECONDS: u64 = 60;

pub fn handlers(inputs: &Inputs) -> Result<Vec<Handler>> {
    let enabled = inputs
        .packages
        .iter()
        .filter(|package| !inputs.intent.is_disabled(&package.name));
    let handlers = Handler::of(enabled, None).collect::<Result<Vec<_>>>()?;
    for handler in &handlers {
        if let Action::Script(path) = &handler.action
            && inputs.catalog.reader.stat(path)?.is_none()
        {
            inputs.catalog.reader.warn(format!(
                "hook {} cannot run: {} does not exist",
                handler.id,
                path.display()
            ));
        }
    }
    Ok(handlers)
}

pub fn deliver(target: &mut Target, handlers: &[Handler], is_user_tier: bool) -> Result<()> {
    let client = target.client;
    let flag = match client {
        ClientId::Claude => {
            if is_user_tier {
                " --global".into()
            } else {
                String::new()
            }
        }
        _ => format!(" --client {}", client.name()),
    };
    let warning = format!("echo '{}'", json!({ "systemMessage": MISSING }));
    target.outputs.push(entry(
        client,
        "SessionStart",
        "orchex sync --hook",
        &format!("{flag} 2>/dev/null || {warning}"),
        None,
        SYNC_SECONDS,
    ));

    let mut by_event: BTreeMap<&str, Vec<(&Handler, String)>> = BTreeMap::new();
    for handler in handlers {
        let name = format!("{} on {}", handler.id, handler.event);
        let Some(event) = client.event(&handler.event) else {
            target.note("hook", &name, Fate::Dropped, "the client has no such event");
            continue;
        };
        let Some(matcher) = matcher_for(client, handler)? else {
            target.note(
                "hook",
                &name,
                Fate::Dropped,
                "the client has none of the tools that it watches",
            );
            continue;
        };
        let loss = match (client, &*handler.event) {
            (ClientId::Gemini, "PreToolUse") => {
                Some("it can block, but `ask` becomes `deny` and hints do not reach the model")
            }
            (ClientId::Codex, "PreToolUse") => Some("it can block, but `ask` becomes `deny`"),
            _ => None,
        };
        target.deliver("hook", &name, loss.as_slice());
        by_event.entry(event).or_default().push((handler, matcher));
    }
    for (event, handlers) in by_event {
        let matchers = handlers
            .iter()
            .map(|(_, matcher)| Matcher::new(matcher))
            .collect::<Result<Vec<_>>>()?;
        // Gemini reads every matcher as an unanchored regular expression.
        let matcher = Matcher::union(&matchers).map(|union| {
            if client == ClientId::Gemini && !union.starts_with('^') {
                format!("^({union})$")
            } else {
                union
            }
        });
        // The client must outwait every handler: a hook that it cuts off lets the tool run.
        let seconds = handlers
            .iter()
            .map(|(handler, _)| handler.timeout.as_secs())
            .max()
            .unwrap_or(0)
            + 10;
        target.outputs.push(entry(
            client,
            event,
            &format!("orchex hook {event}"),
            &format!("{flag} 2>/dev/null || true"),
            matcher,
            seconds,
        ));
    }
    Ok(())
}

/// A handler's matcher in the client's tool names. It may be too wide, since the dispatcher matches again.
fn matcher_for(client: ClientId, handler: &Handler) -> Result<Option<String>> {
    let matcher = Matcher::new(&handler.matcher)?;
    if client == ClientId::Claude {
        return Ok(Some(handler.matcher.clone()));
    }
    if matches!(matcher, Matcher::Everything) || !handler.event.contains("ToolUse") {
        return Ok(Some(String::new()));
    }
    let mut names: Vec<&str> = client
        .tools()
        .iter()
        .filter(|(ours, _)| matcher.matches(ours))
        .map(|(_, theirs)| *theirs)
        .collect();
    names.extend(
        (handler.matcher.contains("mcp")
            || matches!(matcher, Matcher::Pattern(_)) && names.is_empty())
        .then_some("mcp_.*"),
    );
    Ok((!names.is_empty()).then(|| names.join("|")))
}

/// orchex's hooks always exit 0, so what follows `||` runs only where it is missing, or is the Python tool, whose usage error
/// would otherwise block every tool call.
fn entry(
    client: ClientId,
    event: &str,
    call: &str,
    rest: &str,
    matcher: Option<String>,
    seconds: u64,
) -> Output {
    let timeout = if client == ClientId::Gemini {
        seconds * 1000
    } else {
        seconds
    };
    let mut group = matcher.map_or(Value::Null, |matcher| json!({ "matcher": matcher }));
    group["hooks"] =
        json!([{ "type": "command", "command": format!("{call}{rest}"), "timeout": timeout }]);
    Output::entry(
        client.hooks_file(),
        Place::item(&["hooks", event], call),
        group,
        Origin::default(),
    )
}
