//! Turns a plugin's hooks into a package's, and notes what is lost on the way.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::{DATA_VARIABLE, PluginReader, ROOT_VARIABLE, with_plain_tool_names};
use crate::base::json;
use crate::base::lenient::Short;
use crate::catalog::manifest::{Hook, Manifest};
use crate::model::event_name::EventName;
use crate::model::hook_options::HookOptions;
use crate::model::matcher::Matcher;
use crate::source::marketplace::Shape;
use crate::source::tree::Node;

const MOST_SECONDS: f64 = 86_400.0;

/// The kinds of hook that the client runs by itself, with the keys that each must have.
const CLIENTS_OWN: [(&str, &[&str]); 4] = [
    ("prompt", &["prompt"]),
    ("agent", &["prompt"]),
    ("http", &["url"]),
    ("mcp_tool", &["server", "tool"]),
];
/// The client puts a plugin's `bin/` at the end of the PATH of its shell commands.
const BIN_ON_PATH: &str = r#"[ -z "$CLAUDE_ENV_FILE" ] || printf 'export PATH="$PATH":%q\n' "$CLAUDE_PLUGIN_ROOT/bin" >>"$CLAUDE_ENV_FILE""#;

pub fn put_bin_on_path(manifest: &mut Manifest) {
    let hooks = manifest.hooks.entry(EventName::SessionStart.into());
    hooks.or_default().0.push(Short(Hook {
        command: Some(BIN_ON_PATH.into()),
        ..Hook::default()
    }));
}

impl PluginReader<'_> {
    /// The manifest must have its MCP servers already, since a matcher may name their tools.
    pub(super) fn add_hooks(&mut self, manifest: &mut Manifest) -> Result<()> {
        let mut foreign = Vec::new();
        // Copilot has the file in the plugin's root.
        let mut usual = "hooks/hooks.json";
        if self.plugin.shape == Shape::Plugin && self.is(usual, Node::Absent) {
            usual = "hooks.json";
        }
        for (event, groups) in self.definitions("hooks", &[usual])? {
            let Value::Array(groups) = groups else {
                continue;
            };
            if matches!(event.clone().into(), EventName::Other(_)) {
                foreign.push(event);
                continue;
            }
            for group in &groups {
                self.add_group(&event, group, manifest);
            }
        }
        if !foreign.is_empty() {
            let events = foreign.join(", ");
            self.lose(format!(
                "its hooks on {events}: Claude Code has no such event"
            ));
        }
        Ok(())
    }

    fn add_group(&mut self, event: &str, group: &Value, manifest: &mut Manifest) {
        let matcher = group["matcher"].as_str().unwrap_or_default();
        let matcher = with_plain_tool_names(matcher, &self.package.name, manifest);
        let handlers = match &group["hooks"] {
            Value::Array(handlers) => handlers.as_slice(),
            // A flat entry is its own handler.
            _ => std::slice::from_ref(group),
        };
        for handler in handlers {
            if let Some(handler) = self.for_client(handler) {
                let mut group = json::Map::new();
                if !matcher.is_empty() {
                    group.insert("matcher".into(), matcher.clone().into());
                }
                group.insert("hooks".into(), vec![handler].into());
                let groups = manifest.settings_hooks.entry(event.into());
                groups.or_default().0.push(group);
            } else if let Some(hook) = self.hook(event, &matcher, handler) {
                let hooks = manifest.hooks.entry(event.into());
                hooks.or_default().0.push(Short(hook));
            }
        }
    }

    /// A hook that is no command, if it is sound: the client drops all settings over one that is not.
    fn for_client(&self, handler: &Value) -> Option<Value> {
        let (_, needed) = CLIENTS_OWN
            .iter()
            .find(|(kind, _)| handler["type"] == *kind)?;
        let is_sound = needed.iter().all(|key| handler[key].is_string())
            && (handler["timeout"].is_null() || handler["timeout"].is_number())
            && HookOptions::deserialize(handler).is_ok();
        if !is_sound {
            return None;
        }
        let mut handler = handler.clone();
        let in_plugin = format!("plugin:{}:", self.package.name);
        if let Some(server) = handler["server"].as_str() {
            handler["server"] = server.trim_start_matches(&in_plugin).into();
        }
        Some(handler)
    }

    fn hook(&mut self, event: &str, matcher: &str, handler: &Value) -> Option<Hook> {
        let lost = &mut self.plugin.uncarried;
        let Some(command) = handler["command"].as_str() else {
            lost.push(format!("a {event} hook of type {}", handler["type"]));
            return None;
        };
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
