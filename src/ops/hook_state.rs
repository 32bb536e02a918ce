//! Whether each installed hook would fire.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use strum::IntoStaticStr;

use super::transaction::Outcome;
use crate::clients::ClientId;
use crate::hooks::builtin::Builtin;
use crate::hooks::handler::{Action, Handler};
use crate::model::event_name::EventName;
use crate::model::slot::Slot;
use crate::render::Desired;
use crate::resolve::Resolved;

#[derive(Clone, Copy, PartialEq, IntoStaticStr, Serialize)]
#[serde(into = "&'static str")]
pub enum HookState {
    #[strum(serialize = "live")]
    Live,
    #[strum(serialize = "disabled")]
    Disabled,
    #[strum(serialize = "off in the config")]
    SwitchedOff,
    #[strum(serialize = "off: `disableAllHooks` is set")]
    AllDisabled,
    #[strum(serialize = "off: the script is missing")]
    ScriptMissing,
    #[strum(serialize = "off: see `orchex guard list`")]
    GuardsBroken,
    #[strum(serialize = "off until `orchex check` passes")]
    OutOfDate,
    #[strum(serialize = "off: no target calls it, see `exclude` and `targets`")]
    NotCalled,
    #[strum(serialize = "off: no target has the event")]
    NoSuchEvent,
    #[strum(serialize = "off: orchex is not on PATH")]
    NotOnPath,
}

#[derive(Serialize)]
pub struct HookStatus {
    pub event: EventName,
    pub package: String,
    pub name: String,
    pub matcher: String,
    pub live: bool,
    pub state: HookState,
}

impl HookStatus {
    /// `PACKAGE/HOOK`, as `disable` takes it.
    pub fn id(&self) -> String {
        format!("{}/{}", self.package, self.name)
    }
}

/// Each hook that is installed. `outcome` is the plan of a sync that has not been applied.
pub fn of(resolved: &Resolved, outcome: &Outcome) -> Result<Vec<HookStatus>> {
    let is_on_path = which::which("orchex").is_ok();
    let are_all_disabled = resolved.intent.clients().contains(&ClientId::CLAUDE)
        && resolved.project.has_all_hooks_disabled();
    let changing: BTreeSet<&Slot> = outcome.plan.changes.iter().map(|it| &it.slot).collect();
    let mut hooks = Vec::new();
    for package in &resolved.packages {
        for handler in Handler::of([package], None) {
            let handler = handler?;
            let state = match state(&handler, resolved, &outcome.desired, &changing) {
                HookState::Live if are_all_disabled => HookState::AllDisabled,
                HookState::Live if !is_on_path => HookState::NotOnPath,
                state => state,
            };
            hooks.push(HookStatus {
                event: handler.event.clone(),
                package: package.name.clone(),
                name: handler.name().to_owned(),
                matcher: handler.matcher.clone(),
                live: state == HookState::Live,
                state,
            });
        }
    }
    Ok(hooks)
}

fn state(
    handler: &Handler,
    resolved: &Resolved,
    desired: &Desired,
    changing: &BTreeSet<&Slot>,
) -> HookState {
    let intent = &resolved.intent;
    let outputs = &desired.outputs;
    let clients = intent.clients().into_iter();
    let calls: Vec<Slot> = clients
        .filter_map(|client| handler.hook_slot(client, |slot| outputs.contains_key(slot)))
        .collect();

    if intent.is_hook_disabled(&handler.id) {
        HookState::Disabled
    } else if handler
        .builtin()
        .is_some_and(|it| it.is_switched_off(resolved))
    {
        HookState::SwitchedOff
    } else if matches!(&handler.action, Action::Script(path) if !path.is_file()) {
        HookState::ScriptMissing
    } else if handler.builtin() == Some(Builtin::ProjectGuards) && has_only_broken_guards(resolved)
    {
        HookState::GuardsBroken
    } else if calls.is_empty() {
        HookState::NoSuchEvent
    } else if calls.iter().any(|call| changing.contains(call)) {
        HookState::OutOfDate
    } else if !calls.iter().any(|call| outputs.contains_key(call)) {
        HookState::NotCalled
    } else {
        HookState::Live
    }
}

fn has_only_broken_guards(resolved: &Resolved) -> bool {
    let set = resolved.guards();
    set.guards.is_empty() && !set.problems.is_empty()
}
