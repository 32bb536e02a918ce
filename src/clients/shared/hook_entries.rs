//! The entries that make a client call orchex: one for `sync`, and one for each event in use.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use crate::clients::spec::{HookSpec, Names};
use crate::clients::{ClientId, Fate, RenderEnv, Rendering};
use crate::model::event_name::EventName;
use crate::model::hook_call;
use crate::model::item::{Body, Hook, Item, Scope};
use crate::model::matcher::Matcher;
use crate::model::output::{Content, Origin, Output};
use crate::model::slot::Slot;

const NOT_INSTALLED: &str = "orchex is not installed, so the guards and hooks of this project are \
    off and its harness is not updated. To install it, run in a checkout of orchex: cargo install \
    --locked --path .";
const SYNC_SECONDS: u64 = 60;
/// The client must outwait every handler: a hook that it cuts off lets the tool run.
const MARGIN_SECONDS: u64 = 10;

#[derive(Serialize)]
struct Group {
    #[serde(skip_serializing_if = "Option::is_none")]
    matcher: Option<String>,
    hooks: [Call; 1],
}

#[derive(Serialize)]
struct Call {
    r#type: &'static str,
    command: String,
    timeout: u64,
}

/// What the handlers of one event need of its entry.
#[derive(Default)]
struct Needs {
    matchers: Vec<String>,
    seconds: u64,
}

/// orchex's hooks always exit 0. What follows `||` in their command lines runs only where orchex is
/// missing, or is the Python tool, whose usage error would otherwise block every tool call.
pub fn write(items: &[Item], env: &RenderEnv, out: &mut Rendering) -> Result<()> {
    let spec = &env.client.spec().hooks;
    let flags = flags(env);

    if let Some(event) = spec.event_name(&EventName::SessionStart) {
        let warning = json!({ "systemMessage": NOT_INSTALLED });
        let command = format!("{}{flags} 2>/dev/null || echo '{warning}'", hook_call::SYNC);
        let slot = spec.slot_of_call(event, hook_call::SYNC);
        out.outputs.push(entry(
            slot,
            None,
            command,
            SYNC_SECONDS * spec.timeout_units,
        ));
    }

    for (event, needs) in needs_by_event(items, spec, out)? {
        let matchers = needs
            .matchers
            .iter()
            .map(|matcher| Matcher::new(matcher))
            .collect::<Result<Vec<_>>>()?;
        let matcher = match Matcher::union(&matchers) {
            Some(union) if spec.needs_anchors && !union.starts_with('^') => {
                Some(format!("^({union})$"))
            }
            union => union,
        };
        let command = format!("{}{flags} 2>/dev/null || true", hook_call::for_event(event));
        let timeout = (needs.seconds + MARGIN_SECONDS) * spec.timeout_units;
        out.outputs
            .push(entry(spec.slot(event), matcher, command, timeout));
    }
    Ok(())
}

fn flags(env: &RenderEnv) -> String {
    if env.client != ClientId::default() {
        format!(" --client {}", env.client.name())
    } else if env.scope == Scope::User {
        " --global".into()
    } else {
        String::new()
    }
}

/// Also records the fate of each hook.
fn needs_by_event<'a>(
    items: &'a [Item],
    spec: &HookSpec,
    out: &mut Rendering,
) -> Result<BTreeMap<&'a str, Needs>> {
    let mut by_event: BTreeMap<&str, Needs> = BTreeMap::new();
    for item in items {
        let Body::Hook(hook) = &item.body else {
            continue;
        };
        let Some(event) = spec.event_name(&hook.event) else {
            out.record(item, Fate::dropped("the client has no such event"));
            continue;
        };
        let Some(matcher) = translated_matcher(hook, spec)? else {
            out.record(
                item,
                Fate::dropped("the client has none of the tools that it watches"),
            );
            continue;
        };
        let fate = match spec.loss_before_tool {
            Some(loss) if hook.event == EventName::PreToolUse => Fate::degraded(loss),
            _ => Fate::Delivered,
        };
        out.record(item, fate);

        let needs = by_event.entry(event).or_default();
        needs.matchers.push(matcher);
        needs.seconds = needs.seconds.max(hook.timeout.as_secs());
    }
    Ok(by_event)
}

/// The matcher in the client's tool names. It may be too wide, since the dispatcher matches again.
fn translated_matcher(hook: &Hook, spec: &HookSpec) -> Result<Option<String>> {
    let Names::Own { tools, .. } = spec.names else {
        return Ok(Some(hook.matcher.clone()));
    };
    let matcher = Matcher::new(&hook.matcher)?;
    if matches!(matcher, Matcher::Everything) || !hook.event.is_tool_use() {
        return Ok(Some(String::new()));
    }
    let mut names: Vec<&str> = tools
        .iter()
        .filter(|(ours, _)| matcher.matches(ours.as_str()))
        .map(|(_, theirs)| *theirs)
        .collect();
    let may_be_for_servers =
        hook.matcher.contains("mcp") || matches!(matcher, Matcher::Pattern(_)) && names.is_empty();
    if may_be_for_servers {
        names.push("mcp_.*");
    }
    if names.is_empty() {
        return Ok(None);
    }
    Ok(Some(names.join("|")))
}

fn entry(slot: Slot, matcher: Option<String>, command: String, timeout: u64) -> Output {
    let group = Group {
        matcher,
        hooks: [Call {
            r#type: "command",
            command,
            timeout,
        }],
    };
    Output {
        slot,
        content: Content::Entry(json!(group)),
        origin: Origin::default(),
    }
}
