//! Has hooks follow the agents, skills and servers that they watch to the names that those have here.

use std::cell::LazyCell;

use serde_json::Value;

use crate::base::disk::Reader;
use crate::catalog::package::Package;
use crate::catalog::plugin::names::{self, Names, SERVERS};
use crate::model::event_name::EventName;
use crate::model::item::Kind;
use crate::model::matcher::Matcher;
use crate::project::intent::Renames;
use crate::source::BUILTIN;

struct Follower<'a, F> {
    /// Made only if a hook needs it, since that reads files.
    names: &'a LazyCell<Names, F>,
    /// What is renamed of the hook's own package: its folder, its old name and its new one.
    own: Vec<(&'a str, &'a str, &'a str)>,
}

pub fn follow(packages: &mut [Package], renames: &Renames, reader: &Reader) {
    let names = LazyCell::new(|| Names::of(packages, renames, reader));
    let mut followed = Vec::new();
    for (index, package) in packages.iter().enumerate() {
        if package.source.name == BUILTIN {
            continue;
        }
        let own = renames.iter().filter_map(|(key, new)| {
            let item = key.strip_prefix(&package.name)?.strip_prefix(':')?;
            let (folder, old) = item.split_once('/')?;
            Some((folder, old, new.as_str()))
        });
        let follower = Follower {
            names: &names,
            own: own.collect(),
        };

        let mut hooks = package.manifest.hooks.clone();
        for (event, list) in &mut hooks {
            for hook in list.0.iter_mut().map(|it| &mut it.0) {
                hook.local_matcher = Some(follower.matcher(event, &hook.matcher));
                hook.local_condition = hook
                    .options
                    .condition
                    .as_deref()
                    .map(|it| follower.text(it));
            }
        }
        let mut groups = package.manifest.settings_hooks.clone();
        for (event, list) in &mut groups {
            for group in &mut list.0 {
                if let Some(Value::String(matcher)) = group.get_mut("matcher") {
                    *matcher = follower.matcher(event, matcher);
                }
                let handlers = group.get_mut("hooks").and_then(Value::as_array_mut);
                for handler in handlers.into_iter().flatten() {
                    if let Some(Value::String(prompt)) = handler.get_mut("prompt") {
                        *prompt = follower.text(prompt);
                    }
                }
            }
        }
        followed.push((index, hooks, groups));
    }
    for (index, hooks, groups) in followed {
        packages[index].manifest.hooks = hooks;
        packages[index].manifest.settings_hooks = groups;
    }
}

impl<F: FnOnce() -> Names> Follower<'_, F> {
    fn text(&self, given: &str) -> String {
        let mut text = given.to_owned();
        for (_, old, new) in self.own.iter().filter(|(folder, ..)| *folder == SERVERS) {
            text = names::replace_tool_names(&text, &format!("mcp__{old}"), &format!("mcp__{new}"));
        }
        let may_name_an_item = text.contains(':') && !text.starts_with("Bash(");
        if may_name_an_item || text.contains("mcp__plugin_") {
            text = self.names.follow(&text);
        }
        text
    }

    fn matcher(&self, event: &str, given: &str) -> String {
        let kinds: &[Kind] = match EventName::from(event.to_owned()) {
            EventName::SubagentStart | EventName::SubagentStop => &[Kind::Agent],
            EventName::UserPromptExpansion => &[Kind::Skill, Kind::Command],
            _ => return self.text(given),
        };
        let Ok(matcher @ (Matcher::Names(_) | Matcher::Pattern(_))) = Matcher::new(given) else {
            return given.into();
        };

        let mut meant = Vec::new();
        for (folder, old, new) in &self.own {
            if kinds.iter().any(|kind| kind.folder() == *folder) && matcher.matches(old) {
                meant.push(*new);
            }
        }
        for (plugin, name) in self.names.all() {
            if kinds.contains(&name.kind) && matcher.matches(&format!("{plugin}:{}", name.native)) {
                meant.push(&name.local);
            }
        }
        meant.retain(|name| !matcher.matches(name));
        meant.sort_unstable();
        meant.dedup();

        let mut all = vec![given.to_owned()];
        all.extend(meant.into_iter().map(|name| match matcher {
            Matcher::Pattern(_) => format!("^{}$", regex_lite::escape(name)),
            _ => name.into(),
        }));
        all.join("|")
    }
}
