//! The facts about a client that are data.

use crate::base::path::RelPath;
use crate::model::event_name::EventName;
use crate::model::hook_call;
use crate::model::item::Kind;
use crate::model::place::Place;
use crate::model::slot::Slot;
use crate::model::tool_name::ToolName;

/// In the lists of paths, a folder ends in a slash.
pub struct ClientSpec {
    /// As `--target` and `--client` take it.
    pub name: &'static str,
    /// As a sentence names it.
    pub title: &'static str,
    /// Where its outputs go. A lock can claim nothing else.
    pub owns: &'static [&'static str],
    /// Which of its outputs it needs in the folder of a scope. Its file of hooks is among them only
    /// if a start in that folder passes over the root's, since a hook would otherwise run twice.
    pub owns_in_scope: &'static [&'static str],
    /// What the agent must not edit, because that could switch the checks on it off.
    pub protects: &'static [&'static str],
    /// Its file of instructions in the project's root.
    pub instructions: &'static str,
    /// It has no folder for rules, and takes them as a marked block in that file.
    pub takes_rules_block: bool,
    /// It also loads the other clients' instructions and Claude Code's rules, all of them.
    pub reads_all_rules: bool,
    /// A project that has one of these is worked on with this client.
    pub signs: &'static [&'static str],
    pub json_with_comments: &'static [&'static str],
    /// Whether `--global` can deliver to it.
    pub has_user_tier: bool,
    /// The kinds of item whose use fires no hook, so that the log cannot show it.
    pub unreported: &'static [Kind],
    /// What a user must do before it runs the project's hooks. Follows the client's name.
    pub trust_step: Option<&'static str>,
    pub hooks: HookSpec,
}

impl ClientSpec {
    pub fn may_own(&self, path: &RelPath) -> bool {
        is_among(path, self.owns)
    }

    /// `path` starts at the scope's folder.
    pub fn may_own_in_scope(&self, path: &str) -> bool {
        is_among(path, self.owns_in_scope)
    }
}

fn is_among(path: &str, places: &[&str]) -> bool {
    let holds = |place: &&str| path == *place || (place.ends_with('/') && path.starts_with(place));
    places.iter().any(holds)
}

pub struct HookSpec {
    /// The file whose `hooks` key calls orchex.
    pub file: &'static str,
    /// That file is orchex's as a whole, and not shared with the user.
    pub is_own_file: bool,
    pub names: Names,
    /// The seconds that it allows a hook at the end of a session, if it complains of more.
    pub session_end_limit: Option<u64>,
    /// How many units of its `timeout` make a second.
    pub timeout_units: u64,
    /// It reads a plain name in a matcher as a regular expression, which also finds longer names.
    pub needs_anchors: bool,
    /// Before a tool call, it drops an answer that has `continue`, and runs the tool.
    pub cannot_stop_before_tool: bool,
    /// What a `PreToolUse` hook cannot do there.
    pub loss_before_tool: Option<&'static str>,
}

/// What a client calls events and tools.
pub enum Names {
    /// The same as orchex, including those that orchex does not know yet.
    Ours,
    /// Only these exist. In each pair, ours comes first.
    Own {
        events: &'static [(EventName, &'static str)],
        tools: &'static [(ToolName, &'static str)],
    },
}

impl HookSpec {
    /// The client's name for an event, if it has that event.
    pub fn event_name<'a>(&self, event: &'a EventName) -> Option<&'a str> {
        match self.names {
            Names::Ours => Some(event.as_str()),
            Names::Own { events, .. } => events
                .iter()
                .find(|(ours, _)| ours == event)
                .map(|(_, theirs)| *theirs),
        }
    }

    /// The event that the client calls `name`.
    pub fn our_event(&self, name: &str) -> EventName {
        let listed = match self.names {
            Names::Ours => None,
            Names::Own { events, .. } => events.iter().find(|(_, theirs)| *theirs == name),
        };
        listed.map_or_else(|| name.to_owned().into(), |(ours, _)| ours.clone())
    }

    /// Whether its entries take the keys of a package's hooks, and it reads their output as it is.
    pub fn can_run_scripts(&self) -> bool {
        matches!(self.names, Names::Ours)
    }

    /// Its own tools, each behind ours. Empty where the names are the same.
    pub fn tools(&self) -> &'static [(ToolName, &'static str)] {
        match self.names {
            Names::Ours => &[],
            Names::Own { tools, .. } => tools,
        }
    }

    /// The entry that calls orchex on an event, which is spelt as the client spells it.
    pub fn slot(&self, event: &str) -> Slot {
        self.slot_of_call(event, &hook_call::for_event(event))
    }

    pub fn slot_of_call(&self, event: &str, call: &str) -> Slot {
        Slot {
            path: RelPath::known(self.file),
            place: if self.is_own_file {
                None
            } else {
                Some(Place::item(&["hooks", event], call))
            },
        }
    }
}
