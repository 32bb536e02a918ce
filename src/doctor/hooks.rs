//! The shape of hooks in settings, and matchers that never match.

use serde_json::{Value, json};

use super::document::Document;
use super::settings::{self, Type};
use super::{At, Exam, hook_commands, permissions};
use crate::base::json;
use crate::clients::TOOLS;
use crate::model::matcher::Matcher;

const EVENTS: &str = "PreToolUse PostToolUse PostToolUseFailure PostToolBatch Notification UserPromptSubmit \
    UserPromptExpansion SessionStart SessionEnd Stop StopFailure Interrupt SubagentStart SubagentStop PreCompact \
    PostCompact PreModelSwitch PostModelSwitch PermissionRequest PermissionDenied Setup TeammateIdle TaskCreated \
    TaskCompleted Elicitation ElicitationResult ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded CwdChanged \
    FileChanged DirectoryAdded MessageDisplay PreSkillShellCommand";
/// A malformed hook on one of these costs the whole file; elsewhere, only itself.
const GATES: [&str; 2] = ["PreToolUse", "PermissionRequest"];
const TOOL_EVENTS: [&str; 5] = [
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PermissionRequest",
    "PermissionDenied",
];
/// Each type of handler, and the field that it needs.
const HANDLERS: [(&str, &str); 5] = [
    ("command", "command"),
    ("prompt", "prompt"),
    ("agent", "prompt"),
    ("http", "url"),
    ("mcp_tool", "tool"),
];
const HANDLER_KEYS: &str = "type command args prompt url headers allowedEnvVars server tool input model timeout async \
    asyncRewake if once shell statusMessage";

/// A handler that the client starts.
pub struct Hook {
    pub at: At,
    pub event: String,
    pub matcher: String,
    /// Its command line, prompt or URL.
    pub action: String,
    /// The handler and the scripts that it runs, in which to look for what it guards.
    pub source: String,
}

pub fn is_event(name: &str) -> bool {
    EVENTS.split(' ').any(|event| event == name)
}

struct Walk<'a> {
    exam: &'a Exam<'a>,
    document: &'a Document,
    is_project: bool,
    event: String,
    found: Vec<Hook>,
}

pub fn check(
    exam: &Exam,
    document: &Document,
    settings: &mut Value,
    is_project: bool,
) -> Vec<Hook> {
    let mut walk = Walk {
        exam,
        document,
        is_project,
        event: String::new(),
        found: Vec::new(),
    };
    match settings.get_mut("hooks") {
        Some(Value::Object(events)) => {
            for (event, groups) in events
                .iter_mut()
                .filter(|(event, _)| !super::document::is_remark(event))
            {
                let pointer = format!("/hooks/{event}");
                if is_event(event) {
                    walk.groups(event, &pointer, groups);
                } else {
                    let fix = settings::slip(event, EVENTS).map_or(
                        "look the name up in Claude Code's hooks reference".into(),
                        |meant| format!("did you mean `{meant}`?"),
                    );
                    exam.report(
                        "unknown-event",
                        &document.locate(&pointer),
                        format!("`{event}` is no known event: its hooks never run"),
                        fix,
                    );
                }
            }
        }
        Some(Value::Array(list)) if !list.is_empty() => {
            let message = format!("`hooks` must be an object, by event: {}", document.dropped);
            exam.report(
                "hook-malformed",
                &document.locate("/hooks"),
                message,
                r#"write "hooks": {"EVENT": [{"hooks": […]}]}"#,
            );
        }
        _ => {}
    }
    for event in EVENTS.split(' ') {
        let Some(groups) = settings
            .get_mut(event)
            .filter(|groups| groups.as_array().is_none_or(|list| !list.is_empty()))
        else {
            continue;
        };
        walk.groups(event, &format!("/{event}"), groups);
        let (groups, mut moved) = (groups.as_array().cloned(), settings.clone());
        let is_moved = groups
            .and_then(|groups| permissions::extend(&mut moved, &["hooks", event], &groups))
            .is_some();
        let message = format!("`{event}` stands outside `hooks`: {}", walk.loss());
        if exam.offer(
            "hook-misplaced",
            &document.locate(&format!("/{event}")),
            is_moved,
            message,
            "move it into `hooks`",
        ) {
            moved
                .as_object_mut()
                .and_then(|moved| moved.shift_remove(event));
            *settings = moved;
        }
    }
    walk.found
}

impl Walk<'_> {
    fn loss(&self) -> &str {
        if GATES.contains(&&*self.event) {
            &self.document.dropped
        } else {
            "Claude Code skips this hook"
        }
    }

    /// Reports a malformed value, and puts `meant` in its place.
    fn mend(&self, pointer: &str, value: &mut Value, fault: &str, fix: &str, meant: Option<Value>) {
        let message = format!("{fault}: {}", self.loss());
        if self.exam.offer(
            "hook-malformed",
            &self.document.locate(pointer),
            meant.is_some(),
            message,
            fix,
        ) {
            *value = meant.unwrap_or_default();
        }
    }

    fn groups(&mut self, event: &str, pointer: &str, groups: &mut Value) {
        self.event = event.into();
        if !groups.is_array() && !groups.is_null() {
            let meant = (groups.is_object() || groups.is_string()).then(|| json!([groups]));
            self.mend(
                pointer,
                groups,
                &format!("`{event}` must be a list"),
                "put it in `[ ]`",
                meant,
            );
        }
        for (index, group) in groups.as_array_mut().into_iter().flatten().enumerate() {
            self.group(&format!("{pointer}/{index}"), group);
        }
    }

    fn group(&mut self, pointer: &str, group: &mut Value) {
        if group.get("hooks").is_none() {
            let mut handler = if group.is_string() {
                json!({ "command": group })
            } else {
                group.clone()
            };
            let matcher = handler
                .as_object_mut()
                .and_then(|handler| handler.shift_remove("matcher"));
            let has_action = HANDLERS
                .iter()
                .any(|(_, field)| handler.get(field).is_some());
            let message = format!(
                "this {} entry has no nested `hooks` list: {}",
                self.event,
                self.loss()
            );
            let fix = r#"write {"matcher": …, "hooks": [{"type": "command", "command": …}]}"#;
            if !self.exam.offer(
                "hook-flat",
                &self.document.locate(pointer),
                has_action,
                message,
                fix,
            ) {
                return;
            }
            *group = matcher.map_or(json!({}), |matcher| json!({ "matcher": matcher }));
            group["hooks"] = json!([handler]);
        }
        let handlers = &mut group["hooks"];
        if !handlers.is_array() {
            let meant = handlers.is_object().then(|| json!([handlers]));
            self.mend(
                &format!("{pointer}/hooks"),
                handlers,
                "`hooks` must be a list here",
                "put it in `[ ]`",
                meant,
            );
        }
        if let Some(matcher) = group
            .get_mut("matcher")
            .filter(|matcher| !matcher.is_string())
        {
            let names = matcher
                .as_array()
                .and_then(|names| names.iter().map(Value::as_str).collect::<Option<Vec<_>>>());
            let meant = names
                .map(|names| names.join("|"))
                .or(matcher.is_null().then(String::new))
                .map(Value::from);
            self.mend(
                &format!("{pointer}/matcher"),
                matcher,
                "`matcher` must be a string",
                r#"write it like "Edit|Write""#,
                meant,
            );
        }
        self.matcher(&self.document.locate(&format!("{pointer}/matcher")), group);
        let keys = group.as_object().into_iter().flat_map(json::Map::keys);
        keys.for_each(|key| {
            settings::check_key(self.exam, self.document, pointer, key, "matcher hooks")
        });
        let matcher = group.get("matcher").map(json::plain).unwrap_or_default();
        for (index, handler) in group["hooks"]
            .as_array_mut()
            .into_iter()
            .flatten()
            .enumerate()
        {
            self.handler(&format!("{pointer}/hooks/{index}"), handler, &matcher);
        }
    }

    fn handler(&mut self, pointer: &str, handler: &mut Value, matcher: &str) {
        let kind = |handler: &Value| {
            HANDLERS
                .iter()
                .find(|(kind, _)| handler.get("type").is_some_and(|given| given == kind))
        };
        if kind(handler).is_none() {
            let mut meant = if handler.is_string() {
                json!({ "command": handler })
            } else {
                handler.clone()
            };
            let is_command = meant.get("command").is_some();
            // A type without a command may be newer than this list.
            if !is_command && handler.get("type").is_some_and(Value::is_string) {
                return;
            }
            meant
                .as_object_mut()
                .and_then(|meant| meant.insert("type".into(), "command".into()));
            self.mend(
                pointer,
                handler,
                "this handler has no valid `type`",
                r#"write {"type": "command", "command": …}"#,
                is_command.then_some(meant),
            );
        }
        let Some((_, field)) = kind(handler) else {
            return;
        };
        if !handler.get(field).is_some_and(Value::is_string) {
            return self.mend(
                pointer,
                handler,
                &format!("this handler has no `{field}` string"),
                "add it",
                None,
            );
        }
        for (key, kind) in [
            ("timeout", Type::Number),
            ("async", Type::Switch),
            ("if", Type::Text),
            ("args", Type::List),
        ] {
            let Some(value) = handler.get_mut(key) else {
                continue;
            };
            let pointer = format!("{pointer}/{key}");
            if let Some((wanted, meant)) = kind.misfit(value) {
                self.mend(
                    &pointer,
                    value,
                    &format!("`{key}` must be {wanted}"),
                    &format!("write it as {wanted}"),
                    meant,
                );
            }
            if key == "timeout" && value.as_f64().is_some_and(|seconds| seconds <= 0.0) {
                self.mend(
                    &pointer,
                    value,
                    "`timeout` must be above 0",
                    "give it in seconds, or remove it",
                    None,
                );
            }
        }
        let keys = handler.as_object().into_iter().flat_map(json::Map::keys);
        keys.for_each(|key| {
            settings::check_key(self.exam, self.document, pointer, key, HANDLER_KEYS)
        });
        let at = self.document.locate(&format!("{pointer}/{field}"));
        let scripts = if *field == "command" {
            hook_commands::check(self.exam, &at, handler, self.is_project)
        } else {
            String::new()
        };
        let action = json::plain(&handler[field])
            + &handler
                .get("args")
                .map(Value::to_string)
                .unwrap_or_default();
        self.found.push(Hook {
            at,
            event: self.event.clone(),
            matcher: matcher.into(),
            action,
            source: format!("{handler}\n{scripts}"),
        });
    }

    fn matcher(&self, at: &At, group: &mut Value) {
        let Some(given) = group
            .get("matcher")
            .and_then(Value::as_str)
            .map(str::to_owned)
        else {
            return;
        };
        let dead = |why: &str, meant: Option<&str>, fix: &str| {
            let fix = meant.map_or(fix.into(), |meant| format!("write `{meant}`{fix}"));
            self.exam.offer(
                "matcher-dead",
                at,
                meant.is_some(),
                format!("the matcher `{given}` {why}"),
                fix,
            )
        };
        let (parsed, is_on_tools) = (Matcher::new(&given), TOOL_EVENTS.contains(&&*self.event));
        let matches_a_tool = parsed
            .as_ref()
            .is_ok_and(|parsed| TOOLS.split(' ').any(|tool| parsed.matches(tool)));
        match (permissions::parts(&given), parsed) {
            ((tool, Some(inner)), _)
                if is_on_tools
                    && !matches_a_tool
                    && TOOLS.split(' ').any(|known| known == tool) =>
            {
                let handlers = group["hooks"].as_array_mut().filter(|handlers| {
                    !inner.contains(")|")
                        && handlers
                            .iter()
                            .all(|handler| handler.is_object() && handler.get("if").is_none())
                });
                let fix = if handlers.is_some() {
                    format!(", with \"if\": {} on the handler", json!(given))
                } else {
                    "match the tool's name, and filter with `if` on the handler".into()
                };
                if dead(
                    "is a permission rule, but a matcher sees only the tool's name: the hook never runs",
                    handlers.as_ref().map(|_| tool),
                    &fix,
                ) {
                    handlers
                        .into_iter()
                        .flatten()
                        .for_each(|handler| handler["if"] = given.clone().into());
                    group["matcher"] = tool.into();
                }
            }
            // JavaScript reads more than our engine does: look-around, back references, a lone brace.
            (_, Err(_))
                if (is_on_tools || !given.contains('*'))
                    && !["(?", "\\", "{", "[]", "[^]"]
                        .iter()
                        .any(|syntax| given.contains(syntax)) =>
            {
                dead(
                    "is no valid regular expression: the hook never runs",
                    None,
                    "write tool names between `|`, or correct the expression",
                );
            }
            (_, Ok(Matcher::Names(list))) if is_on_tools => {
                let names: Vec<&str> = list.split(['|', ',']).map(str::trim).collect();
                let meant: Vec<String> = names
                    .iter()
                    .map(|name| self.tool_meant(at, name, &names))
                    .collect();
                if meant != names {
                    let is_pattern =
                        meant.len() > 1 && meant.iter().any(|name| name.ends_with('*'));
                    let meant = if is_pattern {
                        format!("^({})$", meant.join("|"))
                    } else {
                        meant.join("|")
                    };
                    if dead(
                        "misses its tool, since names must be whole and in the right case: the hook does not run for it",
                        Some(&meant),
                        "",
                    ) {
                        group["matcher"] = meant.into();
                    }
                }
            }
            _ => {}
        }
    }

    /// The name as it must be written. One that is only like a tool's may be a new tool, and gets a warning.
    fn tool_meant(&self, at: &At, name: &str, beside: &[&str]) -> String {
        if name.strip_prefix("mcp__").is_some_and(|server| {
            !server.is_empty() && !server.trim_end_matches('_').contains("__")
        }) {
            return format!("{}__.*", name.trim_end_matches('_'));
        }
        match settings::slip(name, TOOLS).filter(|tool| !beside.contains(tool)) {
            Some(tool) if tool.eq_ignore_ascii_case(name) => return tool.into(),
            Some(tool) => self.exam.report(
                "matcher-unknown-tool",
                at,
                format!("`{name}` is no known tool: the hook never runs for it"),
                format!("did you mean `{tool}`?"),
            ),
            None => {}
        }
        name.into()
    }
}
