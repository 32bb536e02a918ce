//! The entries that make a client call orchex: one for `sync`, and one for each event in use.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::Inputs;
use super::output::{Origin, Output};
use crate::base::edit::Place;
use crate::base::matcher::Matcher;
use crate::hooks::handler::{Action, Handler};
use crate::project::SETTINGS;

const MISSING: &str = "orchex is not installed, so the guards and hooks of this project are off and its harness is not \
                       updated. To install it, run in a checkout of orchex: cargo install --locked --path .";
const SYNC_SECONDS: u64 = 60;

pub fn handlers(inputs: &Inputs) -> Result<Vec<Handler>> {
    let enabled = inputs.packages.iter().filter(|package| !inputs.intent.is_disabled(&package.name));
    let handlers = Handler::of(enabled, None).collect::<Result<Vec<_>>>()?;
    for handler in &handlers {
        if let Action::Script(path) = &handler.action
            && inputs.catalog.reader.stat(path)?.is_none()
        {
            inputs.catalog.reader.warn(format!("hook {} cannot run: {} does not exist", handler.id, path.display()));
        }
    }
    Ok(handlers)
}

pub fn entries(handlers: &[Handler]) -> Result<Vec<Output>> {
    let warning = format!("echo '{}'", json!({ "systemMessage": MISSING }));
    let mut entries = vec![entry("SessionStart", "orchex sync --hook", &warning, None, SYNC_SECONDS)];
    let mut by_event: BTreeMap<&str, Vec<&Handler>> = BTreeMap::new();
    handlers.iter().for_each(|handler| by_event.entry(&handler.event).or_default().push(handler));
    for (event, handlers) in by_event {
        let matchers = handlers.iter().map(|handler| Matcher::new(&handler.matcher)).collect::<Result<Vec<_>>>()?;
        // The client must outwait every handler: a hook that it cuts off lets the tool run.
        let seconds = handlers.iter().map(|handler| handler.timeout.as_secs()).max().unwrap_or(0) + 10;
        entries.push(entry(event, &format!("orchex hook {event}"), "true", Matcher::union(&matchers), seconds));
    }
    Ok(entries)
}

/// orchex's hooks always exit 0, so `fallback` runs only where it is missing, or is the Python tool, whose usage error
/// would otherwise block every tool call.
fn entry(event: &str, call: &str, fallback: &str, matcher: Option<String>, timeout: u64) -> Output {
    let mut group = matcher.map_or(Value::Null, |matcher| json!({ "matcher": matcher }));
    group["hooks"] =
        json!([{ "type": "command", "command": format!("{call} 2>/dev/null || {fallback}"), "timeout": timeout }]);
    Output::entry(SETTINGS, Place::item(&["hooks", event], call), group, Origin::default())
}
