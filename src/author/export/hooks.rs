//! A package's hooks as a plugin's, with the files that they run.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::{Value, json};

use super::plugin::Plugin;
use super::{json_file, plain_name};
use crate::base::decode::Text;
use crate::base::json::merge;
use crate::base::path::RelPath;
use crate::base::process;
use crate::catalog::manifest::{Hook, Shell, UNLESS_PRESENT};
use crate::catalog::plugin::ROOT_VARIABLE;
use crate::hooks::handler::DEFAULT_TIMEOUT;
use crate::model::event_name::EventName;
use crate::model::item::{Kind, main_file_name};
use crate::model::matcher::Matcher;

/// Gemini reads the same file of hooks, and sets no such variable.
const ONLY_IN_A_PLUGIN: &str = r#"[ -z "${CLAUDE_PLUGIN_ROOT}" ] ||"#;
const CATALOG_VARIABLE: &str = "AI_ORCHESTRA_DIR";

impl Plugin<'_> {
    /// `briefing` are the files to print at the start of a session.
    pub(super) fn add_hooks(&mut self, briefing: Vec<String>) -> Result<()> {
        let mut events: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        for file in briefing {
            let command = format!(r#"{ONLY_IN_A_PLUGIN} cat "{ROOT_VARIABLE}/{file}""#);
            let group = json!({ "hooks": [{ "type": "command", "command": command }] });
            events
                .entry(EventName::SessionStart.into())
                .or_default()
                .push(group);
        }

        let manifest = &self.package.manifest;
        for (event, groups) in &manifest.settings_hooks {
            for mut group in groups.iter().cloned() {
                group.shift_remove(UNLESS_PRESENT);
                let mut group = Value::Object(group);
                self.relocate_in(&mut group);
                events.entry(event.clone()).or_default().push(group);
            }
        }
        let mut has_scripts = false;
        for (event, hooks) in &manifest.hooks {
            for hook in hooks.iter() {
                if let Some(handler) = self.handler(hook)? {
                    has_scripts = true;
                    let mut group = json!({ "hooks": [handler] });
                    if !hook.matcher.is_empty() {
                        group["matcher"] = self.matcher(event, &hook.matcher).into();
                    }
                    events.entry(event.clone()).or_default().push(group);
                }
            }
        }
        if has_scripts {
            self.add_files_of_the_package()?;
        }
        if !events.is_empty() {
            let file = json_file(&json!({ "hooks": events }));
            self.files.insert(RelPath::known("hooks/hooks.json"), file);
        }
        Ok(())
    }

    fn handler(&mut self, hook: &Hook) -> Result<Option<Value>> {
        let command = match (&hook.builtin, &hook.file) {
            (Some(name), _) => {
                let lost = format!("the built-in hook `{name}`, which needs orchex");
                if !self.lost.contains(&lost) {
                    self.lost.push(lost);
                }
                return Ok(None);
            }
            (None, Some(file)) => self.call_of(file)?,
            (None, None) => hook.command.clone().unwrap_or_default(),
        };
        let seconds = hook.timeout.filter(|it| *it > 0).unwrap_or(DEFAULT_TIMEOUT);
        let mut handler = json!({ "type": "command", "command": command, "timeout": seconds });
        merge(&mut handler, &json!(hook.options));
        if hook.shell == Some(Shell::PowerShell) {
            handler["shell"] = "powershell".into();
        }
        self.relocate_in(&mut handler);
        self.note_use_of_catalog(&command, "a hook's command");
        Ok(Some(handler))
    }

    /// The interpreter is named, since an archive or a checkout may lose the file's mode.
    fn call_of(&mut self, file: &str) -> Result<String> {
        let path = self.package.path_in("hooks", file)?;
        let blob = self.package.source.tree.blob(&path, self.reader)?;
        let script = Text::lossy(&blob.bytes).content;
        let inner = path.inside(&self.package.folder).unwrap_or(&path);
        self.note_use_of_catalog(&script, inner);

        let mut words = Vec::new();
        for word in process::interpreter(&script, Some(&path.extension())) {
            words.push(shlex::try_quote(word)?.into_owned());
        }
        let is_plain = inner
            .chars()
            .all(|c| c.is_alphanumeric() || "/._- ".contains(c));
        words.push(if is_plain {
            format!(r#""{ROOT_VARIABLE}/{inner}""#)
        } else {
            format!(r#""{ROOT_VARIABLE}"/{}"#, shlex::try_quote(inner)?)
        });
        Ok(words.join(" "))
    }

    fn note_use_of_catalog(&mut self, code: &str, place: &str) {
        if code.contains(CATALOG_VARIABLE) {
            let lost =
                format!("the rest of the catalog, which {place} reads through {CATALOG_VARIABLE}");
            self.lost.push(lost);
        }
    }

    /// The client calls the plugin's agents, skills and tools by longer names.
    fn matcher(&self, event: &str, given: &str) -> String {
        let folders: &[Kind] = match EventName::from(event.to_owned()) {
            EventName::SubagentStart | EventName::SubagentStop => &[Kind::Agent],
            EventName::UserPromptExpansion => &[Kind::Skill, Kind::Command],
            _ => return self.with_plugins_tool_names(given),
        };
        let Ok(matcher @ (Matcher::Names(_) | Matcher::Pattern(_))) = Matcher::new(given) else {
            return given.into();
        };
        let plugin = plain_name(&self.package.name);
        let mut all = vec![Matcher::union(std::slice::from_ref(&matcher)).unwrap_or_default()];
        if matches!(matcher, Matcher::Names(_)) {
            all[0] = format!("^({})$", all[0]);
        }
        for (kind, file) in folders
            .iter()
            .flat_map(|kind| self.files.keys().map(move |it| (*kind, it)))
        {
            let name = file
                .inside(kind.folder())
                .and_then(|it| main_file_name(kind, it));
            if let Some(name) = name.filter(|name| matcher.matches(name)) {
                all.push(format!("^{plugin}:{}$", regex_lite::escape(name)));
            }
        }
        all.join("|")
    }

    /// A hook may read any file of its package. Those that items are built from are there already.
    fn add_files_of_the_package(&mut self) -> Result<()> {
        let package = self.package;
        let tree = &package.source.tree;
        for file in tree.files(&package.folder, self.reader)? {
            let is_item = Kind::ALL
                .iter()
                .any(|kind| file.inside(kind.folder()).is_some());
            let is_orchexs =
                *file == *"manifest.json" || package.manifest.guards.iter().any(|it| **it == *file);
            // The client's check takes this file in a plugin for a mistake.
            if !is_item && !is_orchexs && *file != *"CLAUDE.md" {
                let data = tree.listed_data(&package.path(&file)?, self.reader)?;
                self.files.entry(file).or_insert(data);
            }
        }
        Ok(())
    }
}
