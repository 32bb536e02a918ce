//! One hook of a manifest, made ready to run.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::builtin;
use crate::catalog::manifest::Hook;
use crate::catalog::package::Package;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::matcher::Matcher;
use crate::resolve::Resolved;

/// As in the Python tool, whose manifests rely on it.
const DEFAULT_TIMEOUT: u32 = 5;

pub struct Handler {
    /// `PACKAGE/NAME`.
    pub id: String,
    pub event: EventName,
    pub matcher: String,
    pub timeout: Duration,
    pub action: Action,
    /// The roots of its catalog and its package, for scripts to find their other files.
    pub roots: Option<(PathBuf, PathBuf)>,
}

pub enum Action {
    Builtin(builtin::Run),
    Script(PathBuf),
    Shell(String),
}

impl Handler {
    fn new(package: &Package, event: &str, hook: &Hook) -> Result<Self> {
        let tree = &package.source.tree;
        let (name, action) = match (&hook.builtin, &hook.file, &hook.command) {
            (Some(name), None, None) => (
                name.clone(),
                Action::Builtin(builtin::named(name).with_context(|| package.locate(name))?),
            ),
            (None, Some(file), None) => {
                let root = tree.root().context("the built-in catalog has no scripts")?;
                (
                    file.clone(),
                    Action::Script(tree.confined(root.join(&*package.path_in("hooks", file)?))?),
                )
            }
            (None, None, Some(line)) => (
                crate::base::text::clip(&line.split_whitespace().collect::<Vec<_>>().join(" "), 60),
                Action::Shell(line.clone()),
            ),
            _ => bail!(
                "{}: a hook needs exactly one of `file`, `builtin` and `command`",
                package.locate(event)
            ),
        };
        if event.is_empty()
            || !event
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            bail!(
                "{}: `{event}` cannot be an event; use its name, such as PreToolUse",
                package.locate(event)
            );
        }
        Matcher::new(&hook.matcher).with_context(|| package.locate("matcher"))?;
        Ok(Self {
            id: format!("{}/{name}", package.name),
            event: event.to_owned().into(),
            matcher: hook.matcher.clone(),
            timeout: Duration::from_secs(
                hook.timeout
                    .filter(|seconds| *seconds > 0)
                    .unwrap_or(DEFAULT_TIMEOUT)
                    .into(),
            ),
            action,
            roots: tree.root().map(|root| {
                (
                    root.into(),
                    root.join(&package.folder).components().collect(),
                )
            }),
        })
    }

    /// The handlers of these packages, in a fixed order, for one event or for all.
    pub fn of<'a>(
        packages: impl IntoIterator<Item = &'a Package>,
        only: Option<&str>,
    ) -> impl Iterator<Item = Result<Self>> {
        packages.into_iter().flat_map(move |package| {
            let events = package
                .manifest
                .hooks
                .iter()
                .filter(move |(event, _)| only.is_none_or(|only| only == *event));
            events
                .flat_map(|(event, hooks)| hooks.iter().map(|hook| Self::new(package, event, hook)))
        })
    }

    pub fn name(&self) -> &str {
        self.id.split_once('/').map_or(&self.id, |(_, name)| name)
    }
}

/// The handlers that an event reaches, or all. A built-in that several packages name runs once.
pub fn reached(resolved: &Resolved, event: Option<&Event>) -> Vec<Handler> {
    let mut handlers: Vec<Handler> = Vec::new();
    for handler in Handler::of(resolved.enabled(), event.map(|event| &*event.name)) {
        let Ok(handler) =
            handler.map_err(|error| resolved.problem(format!("a hook is off: {error:#}")))
        else {
            continue;
        };
        let is_reached = event.and_then(Event::subject).is_none_or(|subject| {
            Matcher::new(&handler.matcher).is_ok_and(|matcher| matcher.matches(subject))
        });
        let is_repeat = matches!(handler.action, Action::Builtin(_))
            && handlers
                .iter()
                .any(|other| (other.name(), &other.event) == (handler.name(), &handler.event));
        if is_reached && !is_repeat {
            handlers.push(handler);
        }
    }
    handlers
}
