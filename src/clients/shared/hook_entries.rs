//! The entries that make a client call orchex: one for `sync`, one for each event in use, and one
//! for each script that the client has to start by itself.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use crate::clients::spec::{HookSpec, Names};
use crate::clients::{ClientId, Fate, RenderEnv, Rendering};
use crate::model::event_name::EventName;
use crate::model::hook_call::{self, SCRIPTS_AT_ONCE};
use crate::model::hook_options::HookOptions;
use crate::model::item::{Body, Hook, Item, Scope, ScriptHook};
use crate::model::matcher::Matcher;
use crate::model::output::{Content, Origin, Output};
use crate::model::slot::Slot;

const NOT_INSTALLED: &str =
    "orchex is not installed, so the guards and hooks of this project are off.";
const HOW_TO_INSTALL: &str =
    "To install it, run in a checkout of orchex: cargo install --locked --path .";
const SYNC_SECONDS: u64 = 60;
/// The client must outwait every handler: a hook that it cuts off lets the tool run.
const MARGIN_SECONDS: u64 = 10;

#[derive(Serialize)]
struct Group {
    #[serde(skip_serializing_if = "Option::is_none")]
    matcher: Option<String>,
    hooks: [Call; 1],
}

/// One call of orchex that a client is to make.
pub struct Entry<'a> {
    /// As the client spells it.
    pub event: &'a str,
    pub slot: Slot,
    matcher: Option<String>,
    pub call: Call,
}

#[derive(Serialize)]
pub struct Call {
    r#type: &'static str,
    pub command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u64>,
    #[serde(flatten)]
    options: HookOptions,
}

impl Call {
    fn new(command: String, timeout: u64) -> Self {
        Self {
            r#type: "command",
            command,
            timeout: Some(timeout),
            options: HookOptions::default(),
        }
    }
}

/// What the handlers of one event need of its entries.
#[derive(Default)]
struct Needs<'a> {
    /// These three are of the handlers that share one entry.
    matchers: Vec<String>,
    seconds: u64,
    scripts: usize,
    apart: Vec<(&'a Hook, &'a ScriptHook)>,
}

impl Needs<'_> {
    fn gets_own_entry(&self, hook: &Hook, script: &ScriptHook) -> bool {
        // Here scripts give long texts, and the client limits the text of each entry.
        let is_for_text = hook.event.takes_plain_context() || hook.event == EventName::PreCompact;
        script.is_for_client || (is_for_text && self.scripts > 0)
    }
}

/// Writes the entries as Claude Code's settings have them: in groups, each with a matcher.
pub fn write(items: &[Item], env: &RenderEnv, out: &mut Rendering) -> Result<()> {
    for entry in entries(items, env, out)? {
        let group = Group {
            matcher: entry.matcher,
            hooks: [entry.call],
        };
        out.outputs.push(Output {
            slot: entry.slot,
            content: Content::Entry(json!(group)),
            origin: Origin::default().into(),
        });
    }
    Ok(())
}

pub fn not_installed(env: &RenderEnv) -> String {
    let hint = env.project.install_hint().unwrap_or(HOW_TO_INSTALL);
    format!("{NOT_INSTALLED} {hint}")
}

/// Also records the fate of each hook.
pub fn entries<'a>(
    items: &'a [Item],
    env: &RenderEnv,
    out: &mut Rendering,
) -> Result<Vec<Entry<'a>>> {
    let spec = &env.client.spec().hooks;
    let flags = flags(env);

    let mut entries = Vec::new();
    if let Some(event) = spec.event_name(&EventName::SessionStart) {
        let call = format!("{}{flags}", hook_call::SYNC);
        let command = hook_call::line_with_message(&call, &not_installed(env));
        entries.push(Entry {
            event,
            slot: spec.slot_of_call(event, hook_call::SYNC),
            matcher: None,
            call: Call::new(command, SYNC_SECONDS * spec.timeout_units),
        });
    }

    let mut by_event = needs_by_event(items, spec, out)?;
    if let Some(event) = spec
        .event_name(&EventName::PreToolUse)
        .filter(|_| out.watches_every_tool)
    {
        by_event
            .entry(event)
            .or_default()
            .matchers
            .push(String::new());
    }
    for (event, needs) in by_event {
        if !needs.matchers.is_empty() {
            entries.push(shared_entry(event, &needs, &flags, spec)?);
        }
        for (hook, script) in needs.apart {
            entries.push(own_entry(event, hook, script, &flags, spec));
        }
    }
    Ok(entries)
}

fn shared_entry<'a>(
    event: &'a str,
    needs: &Needs,
    flags: &str,
    spec: &HookSpec,
) -> Result<Entry<'a>> {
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

    let mut command = hook_call::for_event(event) + flags;
    if !needs.apart.is_empty() {
        let keys: Vec<&str> = needs.apart.iter().map(|(_, script)| &*script.key).collect();
        command = format!("{command} {}={}", hook_call::SKIP, keys.join(","));
    }

    let rounds = needs.scripts.div_ceil(SCRIPTS_AT_ONCE).max(1) as u64;
    let mut seconds = needs.seconds * rounds + MARGIN_SECONDS;
    if spec.our_event(event) == EventName::SessionEnd {
        seconds = seconds.min(spec.session_end_limit.unwrap_or(seconds));
    }
    Ok(Entry {
        event,
        slot: spec.slot(event),
        matcher,
        call: Call::new(hook_call::line(&command), seconds * spec.timeout_units),
    })
}

fn own_entry<'a>(
    event: &'a str,
    hook: &Hook,
    script: &ScriptHook,
    flags: &str,
    spec: &HookSpec,
) -> Entry<'a> {
    let start = hook_call::for_script(event, &script.key);
    let seconds = hook.timeout.as_secs();
    let call = if script.is_for_client {
        Call {
            r#type: "command",
            command: hook_call::line_with_code(&format!("{start}{flags}")),
            timeout: if script.has_clients_timeout {
                None
            } else {
                Some(seconds * spec.timeout_units)
            },
            options: script.options.clone(),
        }
    } else {
        let command = hook_call::line(&format!("{start}{flags}"));
        Call::new(command, (seconds + MARGIN_SECONDS) * spec.timeout_units)
    };
    Entry {
        event,
        slot: spec.slot_of_call(event, &start),
        matcher: Some(hook.matcher.clone()).filter(|matcher| !matcher.is_empty()),
        call,
    }
}

fn flags(env: &RenderEnv) -> String {
    if env.client != ClientId::CLAUDE {
        format!(" --client {}", env.client.name())
    } else if env.scope == Scope::User {
        " --global".into()
    } else {
        String::new()
    }
}

fn needs_by_event<'a>(
    items: &'a [Item],
    spec: &HookSpec,
    out: &mut Rendering,
) -> Result<BTreeMap<&'a str, Needs<'a>>> {
    let mut by_event: BTreeMap<&str, Needs> = BTreeMap::new();
    for item in items {
        let Body::Hook(hook) = &item.body else {
            continue;
        };
        let Some(event) = spec.event_name(&hook.event) else {
            // A client without this event runs no inline shell, so nothing is lost.
            if hook.event != EventName::PreSkillShellCommand {
                out.record(item, Fate::dropped("the client has no such event"));
            }
            continue;
        };
        let Some(matcher) = translated_matcher(hook, spec)? else {
            out.record(
                item,
                Fate::dropped("the client has none of the tools that it watches"),
            );
            continue;
        };
        out.record(item, fate(hook, spec));

        let needs = by_event.entry(event).or_default();
        if let Some(script) = &hook.script {
            if needs.apart.iter().any(|(_, other)| other.key == script.key) {
                continue;
            }
            if spec.can_run_scripts() && needs.gets_own_entry(hook, script) {
                needs.apart.push((hook, script));
                continue;
            }
            needs.scripts += 1;
        }
        needs.matchers.push(matcher);
        needs.seconds = needs.seconds.max(hook.timeout.as_secs());
    }
    Ok(by_event)
}

fn fate(hook: &Hook, spec: &HookSpec) -> Fate {
    let mut losses = Vec::new();
    if hook.event == EventName::PreToolUse {
        losses.extend(spec.loss_before_tool.map(String::from));
    }
    if let Some(script) = &hook.script
        && !spec.can_run_scripts()
    {
        losses.extend(script.options.losses_in_dispatcher());
    }
    Fate::with_losses(&losses, false)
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
