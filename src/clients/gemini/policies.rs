//! Permission rules as policies. Gemini reads a project's only where its settings point to them.

use anyhow::Result;
use serde_json::{Value, json};

use super::{SETTINGS, SPEC};
use crate::base::edit::toml;
use crate::base::path::RelPath;
use crate::clients::shared::permissions::{self, Limit};
use crate::clients::{Fate, Rendering};
use crate::model::item::Item;
use crate::model::level::Level;
use crate::model::output::{Origin, Output};
use crate::model::place::Place;
use crate::model::tool_name::ToolName;

pub const FOLDER: &str = ".gemini/policies/";

pub fn write(items: &[Item], out: &mut Rendering) -> Result<()> {
    let mut rules = Vec::new();
    permissions::translate(items, out, |_, limit, _| {
        let mut rule = subject(limit)?;
        let is_denied = limit.level == Level::Deny;
        rule["decision"] = if is_denied { "deny" } else { "ask_user" }.into();
        rule["priority"] = if is_denied { 900 } else { 800 }.into();
        rules.push(rule);
        Some(Fate::Delivered)
    });
    if rules.is_empty() {
        return Ok(());
    }

    let mut text = String::new();
    for rule in &rules {
        text.extend(["[[rule]]\n", &toml::to_string(rule)?, "\n"]);
    }
    let file = RelPath::new(&format!("{FOLDER}orchex.toml"))?;
    out.outputs.push(Output::file(
        file,
        format!("{}\n", text.trim_end()),
        Origin::default(),
    ));
    let folder = FOLDER.trim_end_matches('/');
    let place = Place::item(&["adminPolicyPaths"], folder);
    out.outputs.push(Output::entry(
        RelPath::known(SETTINGS),
        place,
        folder.into(),
        Origin::default(),
    ));
    Ok(())
}

/// The keys that say which calls a rule is for. Patterns are held against the arguments as JSON.
fn subject(limit: &Limit) -> Option<Value> {
    if let Some((server, tool)) = limit.server_tool() {
        return Some(json!({ "mcpName": server, "toolName": tool }));
    }
    let tool = &limit.rule.tool;
    let is_meant = |ours: &ToolName| ours == tool || (*tool == ToolName::Edit && ours.is_edit());
    let tools = SPEC.hooks.tools().iter().filter(|(ours, _)| is_meant(ours));
    let names: Vec<&str> = tools.map(|(_, theirs)| *theirs).collect();
    if names.is_empty() {
        return None;
    }
    let mut rule = json!({ "toolName": names });
    if limit.rule.pattern.is_none() {
        return Some(rule);
    }
    match tool {
        ToolName::Bash => {
            let command = limit.command();
            let (start, end) = command
                .strip_suffix(" *")
                .map_or((&*command, "\""), |it| (it, "[ \"]"));
            rule["toolName"] = names[0].into();
            rule["commandRegex"] = (pattern(start, ".*") + end).into();
        }
        ToolName::Read | ToolName::Edit => {
            let glob = limit.glob()?.replace("**/", "*").replace("**", "*");
            let path = pattern(&glob, r#"[^"]*"#);
            rule["argsPattern"] =
                format!(r#"("file_path":"|"file_path":"[^"]*/){path}["/]"#).into();
        }
        _ => return None,
    }
    Some(rule)
}

fn pattern(text: &str, anything: &str) -> String {
    let in_json = json!(text).to_string();
    let pieces: Vec<String> = in_json[1..in_json.len() - 1]
        .split('*')
        .map(regex_lite::escape)
        .collect();
    pieces.join(anything)
}
