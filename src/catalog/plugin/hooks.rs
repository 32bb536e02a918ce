//! Turns a plugin's hooks into a package's, and notes what is lost on the way.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::{DATA_VARIABLE, PluginReader, ROOT_VARIABLE, with_plain_tool_names};
use crate::base::lenient::Short;
use crate::base::{frontmatter, json};
use crate::catalog::manifest::{Hook, Manifest};
use crate::model::event_name::EventName;
use crate::model::hook_options::HookOptions;
use crate::model::matcher::Matcher;

const MOST_SECONDS: f64 = 86_400.0;

impl PluginReader<'_> {
    /// The manifest must have its MCP servers already, since a matcher may name their tools.
    pub(super) fn add_hooks(&mut self, manifest: &mut Manifest) -> Result<()> {
        for (event, groups) in self.definitions("hooks", "hooks/hooks.json")? {
            let Value::Array(groups) = groups else {
                continue;
            };
            for group in &groups {
                let matcher = group["matcher"].as_str().unwrap_or_default();
                let matcher = with_plain_tool_names(matcher, &self.package.name, manifest);
                let handlers = match &group["hooks"] {
                    Value::Array(handlers) => handlers.as_slice(),
                    // A flat entry is its own handler.
                    _ => std::slice::from_ref(group),
                };

                let also_matches = self.matched_by_full_name(&event, &matcher, manifest)?;
                let hooks = manifest.hooks.entry(event.clone()).or_default();
                for handler in handlers {
                    if let Some(hook) = self.hook(&event, &matcher, handler) {
                        let also_matches = also_matches.clone();
                        hooks.0.push(Short(Hook {
                            also_matches,
                            ..hook
                        }));
                    }
                }
            }
        }
        Ok(())
    }

    /// The bare names of the plugin's agents or commands that a matcher finds as `PLUGIN:NAME`.
    fn matched_by_full_name(
        &self,
        event: &str,
        matcher: &str,
        manifest: &Manifest,
    ) -> Result<Vec<String>> {
        let Ok(pattern @ Matcher::Pattern(_)) = Matcher::new(matcher) else {
            return Ok(Vec::new());
        };
        let mut names = Vec::new();
        match EventName::from(event.to_owned()) {
            EventName::SubagentStart | EventName::SubagentStop => {
                for file in manifest.agents.iter() {
                    let path = self.package.path(file)?;
                    let text = self.package.source.tree.text(&path, self.reader);
                    let fields = frontmatter::fields(&text.ok().flatten().unwrap_or_default());
                    let stated = fields.get("name").and_then(Value::as_str);
                    names.push(stated.unwrap_or(path.stem()).to_owned());
                }
            }
            EventName::UserPromptExpansion => {
                for file in manifest.commands.iter() {
                    names.push(self.package.path(file)?.stem().to_owned());
                }
                for file in manifest.skills.iter() {
                    let folder = file
                        .rsplit('/')
                        .nth(1)
                        .filter(|name| !matches!(*name, "" | "."));
                    names.push(folder.unwrap_or(&self.package.name).to_owned());
                }
            }
            _ => {}
        }
        let plugin = &self.package.name;
        names.retain(|name| pattern.matches(&format!("{plugin}:{name}")) && !pattern.matches(name));
        Ok(names)
    }

    fn hook(&mut self, event: &str, matcher: &str, handler: &Value) -> Option<Hook> {
        let lost = &mut self.uncarried;
        let Some(command) = handler["command"].as_str() else {
            lost.push(format!("a {event} hook of type {}", handler["type"]));
            return None;
        };
        if matcher.contains("mcp__plugin_") {
            lost.push(format!(
                "the tool names in the {event} matcher `{matcher}`; here they are mcp__SERVER__TOOL"
            ));
        }
        if let Err(error) = Matcher::new(matcher) {
            lost.push(format!("a {event} hook, as {error:#}"));
            return None;
        }
        let options = HookOptions::deserialize(handler).unwrap_or_else(|error| {
            lost.push(format!(
                "`if`, `async` and the like on a {event} hook: {error}"
            ));
            HookOptions::default()
        });

        #[expect(
            clippy::cast_possible_truncation,
            clippy::cast_sign_loss,
            reason = "clamped"
        )]
        let timeout = handler["timeout"]
            .as_f64()
            .map(|seconds| seconds.ceil().clamp(0.0, MOST_SECONDS) as u32);
        let shell = match handler["args"] {
            Value::Array(_) => None,
            _ => Deserialize::deserialize(&handler["shell"]).ok(),
        };
        Some(Hook {
            command: Some(shell_line(command, &handler["args"])),
            matcher: matcher.into(),
            timeout,
            shell,
            options,
            ..Hook::default()
        })
    }
}

/// With `args`, the client runs the command without a shell, so each word must stay as it is.
fn shell_line(command: &str, args: &Value) -> String {
    let Value::Array(args) = args else {
        return command.into();
    };
    let mut words = vec![quote(command)];
    words.extend(args.iter().map(|arg| quote(&json::plain(arg))));
    words.join(" ")
}

/// Only the client's own variables expand. Every word is quoted, even where `shlex` would leave it
/// bare, because the user's consent is recorded as a hash of this line.
fn quote(word: &str) -> String {
    let mut quoted = format!("'{}'", word.replace('\'', r"'\''"));
    for variable in [ROOT_VARIABLE, DATA_VARIABLE, "${CLAUDE_PROJECT_DIR}"] {
        quoted = quoted.replace(variable, &format!("'\"{variable}\"'"));
    }
    quoted
}
