//! Matchers that never match.

use serde_json::{Value, json};

use crate::doctor::checker::Checker;
use crate::doctor::finding::{FindingId, Site};
use crate::doctor::keys;
use crate::model::event_name::EventName;
use crate::model::matcher::Matcher;
use crate::model::permission_rule::PermissionRule;
use crate::model::tool_name::ToolName;

/// JavaScript reads more than our engine does: look-around, back references, a lone brace.
const JAVASCRIPT_SYNTAX: [&str; 5] = ["(?", "\\", "{", "[]", "[^]"];

pub fn check(checker: &Checker, site: &Site, event: &EventName, group: &mut Value) {
    let Some(given) = group["matcher"].as_str().map(str::to_owned) else {
        return;
    };
    let check = MatcherCheck {
        checker,
        site,
        given: &given,
    };
    let is_about_tools = event.is_tool_use()
        || matches!(
            event,
            EventName::PermissionRequest | EventName::PermissionDenied
        );
    let matcher = Matcher::new(&given).ok();
    let matches_a_tool =
        |matcher: &Matcher| ToolName::known().any(|tool| matcher.matches(tool.as_str()));

    let rule = PermissionRule::parse(&given);
    if is_about_tools
        && let Some(pattern) = rule.pattern
        && !matches!(rule.tool, ToolName::Other(_))
        && !matcher.as_ref().is_some_and(matches_a_tool)
    {
        check.permission_rule(&rule.tool, pattern, group);
        return;
    }

    match matcher {
        Some(Matcher::Names(names)) if is_about_tools => check.names(names, group),
        Some(matcher) if !is_about_tools => check.occasions(&matcher, event, group),
        // On other events, a matcher with a star may be a file pattern.
        None if is_about_tools || !given.contains('*') => check.invalid_expression(),
        _ => {}
    }
}

/// What the matcher of an event is held against, where that is one of a few words.
fn occasions_of(event: &EventName) -> &'static [&'static str] {
    match event {
        EventName::SessionStart => &["startup", "resume", "clear", "compact", "fork"],
        EventName::SessionEnd => &["clear", "resume", "logout", "prompt_input_exit", "other"],
        EventName::PreCompact | EventName::PostCompact => &["manual", "auto"],
        EventName::Setup => &["init", "maintenance"],
        EventName::Notification => &[
            "permission_prompt",
            "idle_prompt",
            "auth_success",
            "elicitation_dialog",
        ],
        EventName::InstructionsLoaded => &[
            "session_start",
            "nested_traversal",
            "path_glob_match",
            "include",
            "compact",
        ],
        EventName::ConfigChange => &[
            "user_settings",
            "project_settings",
            "local_settings",
            "policy_settings",
            "skills",
        ],
        _ => &[],
    }
}

struct MatcherCheck<'a> {
    checker: &'a Checker,
    site: &'a Site,
    given: &'a str,
}

impl MatcherCheck<'_> {
    fn offer<T>(&self, repair: Option<T>, fault: &str, fix: &str) -> Option<T> {
        let message = format!("the matcher `{}` {fault}", self.given);
        self.checker
            .offer(FindingId::MatcherDead, self.site, repair, message, fix)
    }

    /// For a matcher such as `Bash(git push:*)`, which belongs in each handler's `if`.
    fn permission_rule(&self, tool: &ToolName, pattern: &str, group: &mut Value) {
        let is_one_rule = !pattern.contains(")|");
        let has_room = |handler: &Value| handler.is_object() && handler.get("if").is_none();
        let handlers = group["hooks"]
            .as_array_mut()
            .filter(|handlers| is_one_rule && handlers.iter().all(has_room));

        let fault = "is a permission rule, but a matcher sees only the tool's name: \
            the hook never runs";
        let fix = match handlers {
            Some(_) => format!(
                "write `{tool}`, with \"if\": {} on the handler",
                json!(self.given)
            ),
            None => "match the tool's name, and filter with `if` on the handler".into(),
        };
        if let Some(handlers) = self.offer(handlers, fault, &fix) {
            for handler in handlers {
                handler["if"] = self.given.into();
            }
            group["matcher"] = tool.as_str().into();
        }
    }

    fn invalid_expression(&self) {
        if !JAVASCRIPT_SYNTAX
            .iter()
            .any(|syntax| self.given.contains(syntax))
        {
            let fault = "is no valid regular expression: the hook never runs";
            let fix = "write tool names between `|`, or correct the expression";
            self.offer(None::<()>, fault, fix);
        }
    }

    /// For a matcher such as `Startup`, on an event that is not about a tool.
    fn occasions(&self, matcher: &Matcher, event: &EventName, group: &mut Value) {
        let known = occasions_of(event);
        let lowered = self.given.to_lowercase();
        let is_missed = |occasion: &&str| {
            !matcher.matches(occasion)
                && Matcher::new(&lowered).is_ok_and(|it| it.matches(occasion))
        };
        // The case of an escape, such as `\S`, has a meaning.
        if !self.given.contains('\\') && known.iter().any(is_missed) {
            let fault = format!("is in the wrong case: the hook misses that {event} event");
            let fix = format!("write `{lowered}`");
            if let Some(meant) = self.offer(Some(&lowered), &fault, &fix) {
                group["matcher"] = meant.as_str().into();
            }
        }

        let Matcher::Names(_) = matcher else { return };
        for name in lowered.split(['|', ',']).map(str::trim) {
            if !known.contains(&name)
                && let Some(meant) = keys::typo_for(name, known.iter().copied())
            {
                self.checker.report(
                    FindingId::MatcherUnknownTool,
                    self.site,
                    format!("`{name}` is no known kind of {event}: the hook never runs for it"),
                    format!("did you mean `{meant}`?"),
                );
            }
        }
    }

    fn names(&self, list: &str, group: &mut Value) {
        let names: Vec<&str> = list.split(['|', ',']).map(str::trim).collect();
        let meant: Vec<String> = names
            .iter()
            .map(|name| self.tool_meant_by(name, &names))
            .collect();
        if meant == names {
            return;
        }
        // One pattern among the names makes the whole matcher an expression, which needs anchors.
        let meant = if meant.len() > 1 && meant.iter().any(|name| name.ends_with('*')) {
            format!("^({})$", meant.join("|"))
        } else {
            meant.join("|")
        };
        let fault = "misses its tool, since names must be whole and in the right case: \
            the hook does not run for it";
        let fix = format!("write `{meant}`");
        if let Some(meant) = self.offer(Some(meant), fault, &fix) {
            group["matcher"] = meant.into();
        }
    }

    /// The name as it must be written. One that is only like a tool's may be a new tool, so it gets
    /// a warning and stays.
    fn tool_meant_by(&self, name: &str, all_names: &[&str]) -> String {
        if let Some(server) = name.strip_prefix("mcp__")
            && !server.is_empty()
            && !server.trim_end_matches('_').contains("__")
        {
            return format!("{}__.*", name.trim_end_matches('_'));
        }
        if let Some(tool) = keys::typo_for(name, ToolName::known())
            && !all_names.contains(&tool.as_str())
        {
            if tool.eq_ignore_ascii_case(name) {
                return tool;
            }
            self.checker.report(
                FindingId::MatcherUnknownTool,
                self.site,
                format!("`{name}` is no known tool: the hook never runs for it"),
                format!("did you mean `{tool}`?"),
            );
        }
        name.into()
    }
}
