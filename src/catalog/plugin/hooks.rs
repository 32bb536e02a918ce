//! Turns a plugin's hooks into a package's, and notes what is lost on the way.

use anyhow::Result;
use serde_json::Value;

use super::{PluginReader, ROOT_VARIABLE, with_plain_tool_names};
use crate::base::json;
use crate::base::lenient::Short;
use crate::catalog::manifest::{Hook, Manifest};
use crate::model::matcher::Matcher;

const DEFAULT_SECONDS: u32 = 60;
const MOST_SECONDS: u64 = 3600;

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

                let hooks = manifest.hooks.entry(event.clone()).or_default();
                for handler in handlers {
                    if let Some(hook) = self.hook(&event, &matcher, handler) {
                        hooks.0.push(Short(hook));
                    }
                }
            }
        }
        Ok(())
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
        if let Some(condition) = handler["if"].as_str() {
            lost.push(format!(
                "the condition `{condition}` of a {event} hook, \
                 which therefore runs on every call that it matches"
            ));
        }
        if handler["async"] == true {
            lost.push(format!(
                "`async` on a {event} hook, which therefore holds the call up"
            ));
        }
        if command.contains("CLAUDE_PLUGIN_DATA") {
            lost.push(format!("CLAUDE_PLUGIN_DATA, which a {event} hook uses"));
        }

        let timeout = handler["timeout"]
            .as_u64()
            .and_then(|seconds| u32::try_from(seconds.min(MOST_SECONDS)).ok());
        Some(Hook {
            command: Some(shell_line(command, &handler["args"])),
            matcher: matcher.into(),
            timeout: Some(timeout.unwrap_or(DEFAULT_SECONDS)),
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
    for variable in [ROOT_VARIABLE, "${CLAUDE_PROJECT_DIR}"] {
        quoted = quoted.replace(variable, &format!("'\"{variable}\"'"));
    }
    quoted
}
