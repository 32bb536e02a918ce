//! The `deny` and `ask` rules of packages, for a client that has its own form of them.
//!
//! An `allow` rule is never translated: each client's own approval settings decide.

use crate::clients::{Fate, Rendering};
use crate::model::item::{Body, Item};
use crate::model::level::Level;
use crate::model::permission_rule::PermissionRule;

pub struct Limit<'a> {
    pub level: Level,
    pub rule: PermissionRule<'a>,
}

/// Calls `translate` for each, those that ask first, and records the fate of every setting.
/// It answers `None` for a rule that the client has no form for.
pub fn translate(
    items: &[Item],
    out: &mut Rendering,
    mut translate: impl FnMut(&Item, &Limit, &mut Rendering) -> Option<Fate>,
) {
    let mut limits = Vec::new();
    for item in items {
        let Body::Setting(setting) = &item.body else {
            continue;
        };
        let keys: Vec<&str> = setting.keys().iter().map(String::as_str).collect();
        let level = match keys[..] {
            // The hook knows the exceptions to these, and gives the model a reason.
            _ if setting.is_backed_by_hook => None,
            ["permissions", "deny"] => Some(Level::Deny),
            ["permissions", "ask"] => Some(Level::Ask),
            _ => None,
        };
        let rule = setting.value.as_str().map(PermissionRule::parse);
        let limit = level.zip(rule).map(|(level, rule)| Limit { level, rule });
        limits.push((item, setting, limit));
    }
    limits.sort_by_key(|(.., limit)| limit.as_ref().is_some_and(|it| it.level == Level::Deny));
    for (item, setting, limit) in limits {
        let fate = limit.and_then(|limit| translate(item, &limit, out));
        out.record(
            item,
            fate.unwrap_or_else(|| super::setting_dropped(setting)),
        );
    }
}

impl Limit<'_> {
    /// The pattern of a command, with `*` as its only wildcard.
    pub fn command(&self) -> String {
        self.rule.pattern.unwrap_or("*").replace(":*", " *")
    }

    /// The glob of a path from the project's root. `None` for one outside the project.
    pub fn glob(&self) -> Option<String> {
        let pattern = self.rule.pattern.unwrap_or("**");
        if pattern.starts_with("//") || pattern.starts_with('~') {
            return None;
        }
        Some(
            match pattern.strip_prefix("./").or(pattern.strip_prefix('/')) {
                Some(anchored) => anchored.into(),
                None if pattern.contains('/') || pattern == "**" => pattern.into(),
                None => format!("**/{pattern}"),
            },
        )
    }

    /// The server and the tool, which is `*` where all are meant.
    pub fn server_tool(&self) -> Option<(&str, &str)> {
        super::server_and_tool(self.rule.tool.as_str())
    }
}
