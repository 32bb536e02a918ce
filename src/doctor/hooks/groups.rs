//! The shape of one event's hooks: a list of groups, each with a matcher and a list of handlers.

use serde_json::{Value, json};

use super::commands::{self, Tier};
use super::matchers;
use crate::base::json;
use crate::doctor::checker::Checker;
use crate::doctor::document::Document;
use crate::doctor::finding::{FindingId, Site};
use crate::doctor::json_type::JsonType;
use crate::doctor::{json_repair, keys};
use crate::model::event_name::EventName;
use crate::model::hook_call;

/// Each type of handler, and the field that holds its action.
const HANDLERS: [(&str, &str); 5] = [
    ("command", "command"),
    ("prompt", "prompt"),
    ("agent", "prompt"),
    ("http", "url"),
    ("mcp_tool", "tool"),
];
const HANDLER_KEYS: &[&str] = &[
    "type",
    "command",
    "args",
    "prompt",
    "url",
    "headers",
    "allowedEnvVars",
    "server",
    "tool",
    "input",
    "model",
    "timeout",
    "async",
    "asyncRewake",
    "if",
    "once",
    "shell",
    "statusMessage",
];
const OPTION_TYPES: [(&str, JsonType); 4] = [
    ("timeout", JsonType::Number),
    ("async", JsonType::Switch),
    ("if", JsonType::Text),
    ("args", JsonType::List),
];

/// A handler that the client starts.
pub struct Hook {
    pub site: Site,
    pub event: EventName,
    pub matcher: String,
    /// Its command line, prompt or URL.
    pub action: String,
    /// The handler and the scripts that it runs, in which to look for what it guards.
    pub source: String,
    /// The text of those scripts. `None` for a handler that is no command.
    pub scripts: Option<String>,
}

impl Hook {
    pub fn is_ours(&self) -> bool {
        hook_call::is_ours(&self.action)
    }

    pub fn can_refuse_a_tool(&self) -> bool {
        can_refuse_a_tool(&self.event)
    }
}

fn can_refuse_a_tool(event: &EventName) -> bool {
    matches!(event, EventName::PreToolUse | EventName::PermissionRequest)
}

pub struct EventCheck<'a> {
    pub checker: &'a Checker,
    pub document: &'a Document,
    pub tier: Tier,
    pub event: EventName,
}

impl EventCheck<'_> {
    /// What a malformed hook costs: the whole file if it could refuse a tool, and else only itself.
    pub fn loss(&self) -> &str {
        if can_refuse_a_tool(&self.event) {
            &self.document.if_dropped
        } else {
            "Claude Code skips this hook"
        }
    }

    /// Reports a malformed value, and puts `meant` in its place.
    fn malformed(
        &self,
        pointer: &str,
        value: &mut Value,
        fault: &str,
        fix: &str,
        meant: Option<Value>,
    ) {
        let site = self.document.locate(pointer);
        let message = format!("{fault}: {}", self.loss());
        if let Some(meant) =
            self.checker
                .offer(FindingId::HookMalformed, &site, meant, message, fix)
        {
            *value = meant;
        }
    }

    fn check_keys(&self, pointer: &str, value: &Value, known: &[&str]) {
        if let Some(map) = value.as_object() {
            for key in map.keys() {
                keys::check(self.checker, self.document, pointer, key, known);
            }
        }
    }

    pub fn groups(&self, pointer: &str, groups: &mut Value) -> Vec<Hook> {
        if !groups.is_array() && !groups.is_null() {
            let meant = match groups {
                Value::Object(_) | Value::String(_) => Some(json!([groups])),
                _ => None,
            };
            let fault = format!("`{}` must be a list", self.event);
            self.malformed(pointer, groups, &fault, "put it in `[ ]`", meant);
        }

        let mut hooks = Vec::new();
        if let Some(groups) = groups.as_array_mut() {
            for (index, group) in groups.iter_mut().enumerate() {
                hooks.extend(self.group(&format!("{pointer}/{index}"), group));
            }
        }
        hooks
    }

    fn group(&self, pointer: &str, group: &mut Value) -> Vec<Hook> {
        if group.get("hooks").is_none() {
            let Some(nested) = self.offer_nesting(pointer, group) else {
                return Vec::new();
            };
            *group = nested;
        }

        let handlers = &mut group["hooks"];
        if !handlers.is_array() {
            let meant = handlers.as_object().map(|handler| json!([handler]));
            let fault = "`hooks` must be a list here";
            self.malformed(
                &format!("{pointer}/hooks"),
                handlers,
                fault,
                "put it in `[ ]`",
                meant,
            );
        }
        self.matcher(&format!("{pointer}/matcher"), group);
        self.check_keys(pointer, group, &["matcher", "hooks"]);

        let matcher = group.get("matcher").map(json::plain).unwrap_or_default();
        let mut hooks = Vec::new();
        if let Some(handlers) = group["hooks"].as_array_mut() {
            for (index, handler) in handlers.iter_mut().enumerate() {
                hooks.extend(self.handler(&format!("{pointer}/hooks/{index}"), handler, &matcher));
            }
        }
        hooks
    }

    /// Reports a handler that stands where a group should. Returns the group to put there.
    fn offer_nesting(&self, pointer: &str, entry: &Value) -> Option<Value> {
        let mut handler = as_handler(entry);
        let matcher = json_repair::remove_key(&mut handler, "matcher");
        let has_action = HANDLERS
            .iter()
            .any(|(_, field)| handler.get(field).is_some());
        let nested = match matcher {
            _ if !has_action => None,
            Some(matcher) => Some(json!({ "matcher": matcher, "hooks": [handler] })),
            None => Some(json!({ "hooks": [handler] })),
        };
        self.checker.offer(
            FindingId::HookFlat,
            &self.document.locate(pointer),
            nested,
            format!(
                "this {} entry has no nested `hooks` list: {}",
                self.event,
                self.loss()
            ),
            r#"write {"matcher": …, "hooks": [{"type": "command", "command": …}]}"#,
        )
    }

    fn matcher(&self, pointer: &str, group: &mut Value) {
        if let Some(matcher) = group.get_mut("matcher")
            && !matcher.is_string()
        {
            let meant = matcher_meant_by(matcher).map(Value::from);
            let fix = r#"write it like "Edit|Write""#;
            self.malformed(pointer, matcher, "`matcher` must be a string", fix, meant);
        }
        matchers::check(
            self.checker,
            &self.document.locate(pointer),
            &self.event,
            group,
        );
    }

    fn handler(&self, pointer: &str, handler: &mut Value, matcher: &str) -> Option<Hook> {
        if action_field(handler).is_none() {
            self.check_type(pointer, handler);
        }
        let field = action_field(handler)?;
        if !handler[field].is_string() {
            let fault = format!("this handler has no `{field}` string");
            self.malformed(pointer, handler, &fault, "add it", None);
            return None;
        }
        self.check_options(pointer, handler);
        self.check_keys(pointer, handler, HANDLER_KEYS);

        let site = self.document.locate(&format!("{pointer}/{field}"));
        let scripts = match field {
            "command" => commands::check(self.checker, &site, handler, self.tier),
            _ => String::new(),
        };
        let arguments = handler.get("args").map(Value::to_string);
        Some(Hook {
            site,
            event: self.event.clone(),
            matcher: matcher.into(),
            action: json::plain(&handler[field]) + &arguments.unwrap_or_default(),
            source: format!("{handler}\n{scripts}"),
            scripts: if field == "command" {
                Some(scripts)
            } else {
                None
            },
        })
    }

    /// For a handler of no known type.
    fn check_type(&self, pointer: &str, handler: &mut Value) {
        let mut typed = as_handler(handler);
        let meant = if typed.get("command").is_some() {
            typed["type"] = "command".into();
            Some(typed)
        } else if handler["type"].is_string() {
            // The type may be newer than our list.
            return;
        } else {
            None
        };
        let fault = "this handler has no valid `type`";
        let fix = r#"write {"type": "command", "command": …}"#;
        self.malformed(pointer, handler, fault, fix, meant);
    }

    fn check_options(&self, pointer: &str, handler: &mut Value) {
        for (key, wanted) in OPTION_TYPES {
            let Some(value) = handler.get_mut(key) else {
                continue;
            };
            let pointer = format!("{pointer}/{key}");
            if !wanted.accepts(value) {
                let meant = wanted.meant_by(value);
                let fault = format!("`{key}` must be {wanted}");
                self.malformed(
                    &pointer,
                    value,
                    &fault,
                    &format!("write it as {wanted}"),
                    meant,
                );
            }
            if key == "timeout" && value.as_f64().is_some_and(|seconds| seconds <= 0.0) {
                let fix = "give it in seconds, or remove it";
                self.malformed(&pointer, value, "`timeout` must be above 0", fix, None);
            }
        }
    }
}

/// `None` for a handler of no known type.
fn action_field(handler: &Value) -> Option<&'static str> {
    let known = HANDLERS
        .into_iter()
        .find(|(kind, _)| handler["type"] == *kind);
    known.map(|(_, field)| field)
}

/// A bare string is taken for a command.
fn as_handler(entry: &Value) -> Value {
    if entry.is_string() {
        json!({ "command": entry })
    } else {
        entry.clone()
    }
}

fn matcher_meant_by(value: &Value) -> Option<String> {
    if value.is_null() {
        return Some(String::new());
    }
    let names: Option<Vec<&str>> = value.as_array()?.iter().map(Value::as_str).collect();
    Some(names?.join("|"))
}
