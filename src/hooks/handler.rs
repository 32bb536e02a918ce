//! One hook of a manifest, made ready to run, and which of them an event reaches.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};

use super::builtin::Builtin;
use crate::base::diagnostic::{At, Code, Diagnostic, Location};
use crate::base::text;
use crate::catalog::manifest::{Hook, Shell};
use crate::catalog::package::Package;
use crate::clients::ClientId;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::hook_call;
use crate::model::item::ScriptHook;
use crate::model::matcher::Matcher;
use crate::model::slot::Slot;
use crate::resolve::{Resolved, hook_ids};

/// In seconds. Manifests that were written for the Python tool rely on this value.
pub const DEFAULT_TIMEOUT: u32 = 5;
/// Claude Code's, which plugins rely on.
const PLUGIN_TIMEOUT: u32 = 600;
const KEY_LENGTH: usize = 12;

pub struct Handler {
    /// `PACKAGE/NAME`.
    pub id: String,
    pub event: EventName,
    pub matcher: String,
    pub timeout: Duration,
    pub action: Action,
    /// `None` for a built-in.
    pub script: Option<ScriptHook>,
    pub shell: Option<Shell>,
    /// `None` for the built-in catalog, which is not on disk.
    pub roots: Option<Roots>,
}

pub enum Action {
    Builtin(Builtin),
    Script(PathBuf),
    Shell(String),
}

/// The folders in which a script finds its other files.
pub struct Roots {
    pub catalog: PathBuf,
    pub package: PathBuf,
    pub data: Option<PathBuf>,
}

impl Handler {
    /// The handlers of these packages, in a fixed order, for one event or for all.
    pub fn of<'a>(
        packages: impl IntoIterator<Item = &'a Package>,
        only: Option<&EventName>,
    ) -> impl Iterator<Item = Result<Self>> {
        entries(packages, only)
            .into_iter()
            .map(|entry| entry.handler())
    }

    pub fn name(&self) -> &str {
        self.id.split_once('/').map_or(&self.id, |(_, name)| name)
    }

    pub fn builtin(&self) -> Option<Builtin> {
        match self.action {
            Action::Builtin(builtin) => Some(builtin),
            Action::Script(_) | Action::Shell(_) => None,
        }
    }

    /// The entry by which a client runs it, if the client has its event. `is_wanted` says whether
    /// `sync` writes a slot.
    pub fn hook_slot(&self, client: ClientId, is_wanted: impl Fn(&Slot) -> bool) -> Option<Slot> {
        let hooks = &client.spec().hooks;
        let event = hooks.event_name(&self.event)?;
        let own = self
            .key()
            .map(|key| hooks.slot_of_call(event, &hook_call::for_script(event, key)));
        match own {
            Some(own) if is_wanted(&own) || (hooks.can_run_scripts() && self.is_for_client()) => {
                Some(own)
            }
            _ => Some(hooks.slot(event)),
        }
    }

    pub fn key(&self) -> Option<&str> {
        self.script.as_ref().map(|script| script.key.as_str())
    }

    pub fn is_for_client(&self) -> bool {
        self.script
            .as_ref()
            .is_some_and(|script| script.is_for_client)
    }

    fn matches(&self, subject: &str) -> bool {
        Matcher::new(&self.matcher).is_ok_and(|matcher| matcher.matches(subject))
    }

    /// Only a built-in can repeat another. A script of the same name is a different hook.
    fn repeats(&self, other: &Self) -> bool {
        self.builtin().is_some() && self.builtin() == other.builtin() && self.event == other.event
    }
}

/// A hook as its manifest lists it, not yet checked.
struct Entry<'a> {
    package: &'a Package,
    event: &'a str,
    /// Among the hooks of its event.
    index: usize,
    hook: &'a Hook,
}

fn entries<'a>(
    packages: impl IntoIterator<Item = &'a Package>,
    only: Option<&EventName>,
) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    for package in packages {
        for (event, hooks) in &package.manifest.hooks {
            let event = event.as_str();
            if only.is_some_and(|only| only.as_str() != event) {
                continue;
            }
            for (index, hook) in hooks.iter().enumerate() {
                entries.push(Entry {
                    package,
                    event,
                    index,
                    hook,
                });
            }
        }
    }
    entries
}

impl Entry<'_> {
    fn handler(&self) -> Result<Handler> {
        let action = self.action()?;
        let event = self.event_name()?;
        Matcher::new(&self.hook.matcher).at(|| self.location_of("matcher"))?;

        let seconds = match self.hook.timeout {
            None | Some(0) if self.package.plugin.is_some() => PLUGIN_TIMEOUT,
            None | Some(0) => DEFAULT_TIMEOUT,
            Some(seconds) => seconds,
        };
        let script = self.script_hook(&event);
        let roots = self.package.source.tree.root().map(|root| Roots {
            catalog: root.into(),
            package: root.join(&self.package.folder).components().collect(),
            data: script.as_ref().and_then(|_| self.package.data_folder()),
        });
        Ok(Handler {
            id: hook_ids::of(self.package, self.hook),
            event,
            matcher: self
                .hook
                .local_matcher
                .as_ref()
                .unwrap_or(&self.hook.matcher)
                .clone(),
            script,
            shell: self.hook.shell,
            timeout: Duration::from_secs(seconds.into()),
            action,
            roots,
        })
    }

    /// The key changes with the hook, so an entry that is out of date never starts another one.
    fn script_hook(&self, event: &EventName) -> Option<ScriptHook> {
        let identity = format!("{} {}", self.package.name, self.hook.summary()?);
        let hash = text::hash(identity.as_bytes());
        let is_plugins = self.package.plugin.is_some();
        let mut options = self.hook.options.clone();
        options.condition = self.hook.local_condition.clone().or(options.condition);
        Some(ScriptHook {
            key: hash[hash.len() - KEY_LENGTH..].into(),
            // A plugin's script may do all that the client allows, such as go to the background.
            is_for_client: is_plugins || !options.are_default() || !event.is_understood(),
            has_clients_timeout: is_plugins && matches!(self.hook.timeout, None | Some(0)),
            options,
        })
    }

    fn action(&self) -> Result<Action> {
        match (&self.hook.builtin, &self.hook.file, &self.hook.command) {
            (Some(name), None, None) => {
                let builtin = Builtin::named(name).at(|| self.location_of("builtin"))?;
                Ok(Action::Builtin(builtin))
            }
            (None, Some(file), None) => Ok(Action::Script(self.script(file)?)),
            (None, None, Some(line)) => Ok(Action::Shell(line.clone())),
            _ => {
                let fault = "a hook needs exactly one of `file`, `builtin` and `command`";
                bail!(Diagnostic::new(Code::Invalid, fault).at(self.event_location()))
            }
        }
    }

    fn script(&self, file: &str) -> Result<PathBuf> {
        let tree = &self.package.source.tree;
        let Some(root) = tree.root() else {
            bail!(Diagnostic::new(
                Code::Missing,
                "the built-in catalog has no scripts"
            ));
        };
        tree.confined(root.join(&*self.package.path_in("hooks", file)?))
    }

    /// The name becomes part of a command line in the client's settings, so it must be one word.
    fn event_name(&self) -> Result<EventName> {
        let event = self.event;
        let is_word_byte = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        if event.is_empty() || !event.bytes().all(is_word_byte) {
            bail!(
                Diagnostic::new(Code::Invalid, format!("`{event}` cannot be an event"))
                    .at(self.event_location())
                    .help("use its name, such as PreToolUse")
            );
        }
        Ok(event.to_owned().into())
    }

    fn event_location(&self) -> Location {
        self.package.location(&["hooks", self.event])
    }

    fn location_of(&self, key: &str) -> Location {
        let index = self.index.to_string();
        self.package.location(&["hooks", self.event, &index, key])
    }
}

/// Which of a tier's hooks take part in a call. By default all do.
#[derive(Default)]
pub struct Selection {
    /// The packages of which only the hooks for the tier's own guards and state run.
    only_guards: Vec<String>,
}

impl Selection {
    pub fn only_guards_of<'a>(packages: impl Iterator<Item = &'a Package>) -> Self {
        Self {
            only_guards: packages.map(|package| package.name.clone()).collect(),
        }
    }

    fn admits(&self, entry: &Entry) -> bool {
        if !self.only_guards.contains(&entry.package.name) {
            return true;
        }
        let name = entry.hook.builtin.as_ref();
        name.is_some_and(|name| name.parse().is_ok_and(Builtin::runs_in_every_tier))
    }

    /// The handlers that an event reaches, or all. A built-in that several packages name runs once.
    pub fn handlers(&self, resolved: &Resolved, event: Option<&Event>) -> Vec<Handler> {
        let subject = event.and_then(Event::subject);
        let mut handlers: Vec<Handler> = Vec::new();
        for entry in entries(resolved.enabled(), event.map(|event| &event.name)) {
            if !self.admits(&entry) {
                continue;
            }
            match entry.handler() {
                Ok(handler) if resolved.intent.is_hook_disabled(&handler.id) => {}
                Ok(handler) => {
                    let is_reached = subject.is_none_or(|subject| handler.matches(subject));
                    if is_reached && !handlers.iter().any(|earlier| handler.repeats(earlier)) {
                        handlers.push(handler);
                    }
                }
                Err(error) => resolved.problem(Diagnostic::from(error).during("a hook is off")),
            }
        }
        handlers
    }
}

/// The handlers that are not disabled: those that an event reaches, or all.
pub fn reached(resolved: &Resolved, event: Option<&Event>) -> Vec<Handler> {
    Selection::default().handlers(resolved, event)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn guard_handler(action: Action) -> Handler {
        Handler {
            id: "acme/project-guards".into(),
            event: EventName::PreToolUse,
            matcher: String::new(),
            timeout: Duration::ZERO,
            action,
            script: None,
            shell: None,
            roots: None,
        }
    }

    #[test]
    fn a_script_never_stands_in_for_the_built_in_of_its_name() {
        let builtin = guard_handler(Action::Builtin(Builtin::ProjectGuards));
        let script = guard_handler(Action::Script("project-guards".into()));
        assert!(builtin.repeats(&builtin));
        assert!(!builtin.repeats(&script));
        assert!(!script.repeats(&builtin));
        assert!(!script.repeats(&script));
    }
}
