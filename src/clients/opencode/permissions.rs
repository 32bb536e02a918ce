//! The `deny` and `ask` rules of packages in `opencode.json`, where the last key that matches wins.

use serde_json::Value;

use super::render::setting;
use super::{CONFIG, SPEC};
use crate::base::edit;
use crate::base::wildcard::wildcard;
use crate::clients::shared::{self, permissions, permissions::Limit};
use crate::clients::{Fate, RenderEnv, Rendering};
use crate::model::item::Item;
use crate::model::level::Level;
use crate::model::tool_name::ToolName;

const KEY: &str = "permission";

pub fn write(items: &[Item], env: &RenderEnv, out: &mut Rendering) {
    // A file that does not parse is reported when it is to be written.
    let text = env.project.reader().text(&env.project.path(CONFIG));
    let text = text.ok().flatten().unwrap_or_default();
    let config = edit::json::read_with_comments(CONFIG, &text).unwrap_or_default();

    permissions::translate(items, out, |item, limit, out| {
        let is_anchored = matches!(limit.rule.tool, ToolName::Read | ToolName::Edit)
            && !limit.glob()?.starts_with("**");
        let mut fate = if is_anchored {
            Fate::degraded("it also holds for the same path inside any folder")
        } else {
            Fate::Delivered
        };
        for keys in permission_keys(limit)? {
            let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
            match standing(&config[KEY], &keys, limit.level) {
                Standing::Holds => {}
                Standing::Disturbed(why) => fate = Fate::degraded(&why),
                Standing::LeftOut(why) => {
                    fate = Fate::dropped(why);
                    continue;
                }
            }
            let keys = [&[KEY], &keys[..]].concat();
            out.outputs
                .push(setting(item, &keys, limit.level.name().into()));
        }
        Some(fate)
    });
}

/// How a rule gets on with the keys that the file has now. A new key is added after them.
enum Standing {
    Holds,
    Disturbed(String),
    LeftOut(String),
}

fn standing(permission: &Value, keys: &[&str], level: Level) -> Standing {
    let (siblings, key) = match *keys {
        [tool, pattern] if !permission.is_string() => (&permission[tool], pattern),
        _ => (permission, keys[0]),
    };
    if let Some(word) = siblings.as_str() {
        return Standing::LeftOut(format!(
            "`{KEY}` in {CONFIG} has one word for all of `{}`; write it as {{\"*\": \"{word}\"}}",
            keys[0]
        ));
    }
    let siblings: Vec<_> = siblings.as_object().into_iter().flatten().collect();
    let position = siblings.iter().position(|(other, _)| *other == key);
    for (index, (other, value)) in siblings.into_iter().enumerate() {
        // Matching is the costly part, and most pairs of rules never need it.
        let overlaps = || other != key && (wildcard(other, key) || wildcard(key, other));
        let is_later = position.is_some_and(|own| index > own);
        let is_weaker = value == "allow" || (value == "ask" && level == Level::Deny);
        if is_later && is_weaker && overlaps() {
            return Standing::Disturbed(format!(
                "the later `{other}` in {CONFIG} overrides it; move `{key}` after that"
            ));
        }
        if !is_later && value == "deny" && level == Level::Ask && overlaps() {
            return Standing::LeftOut(format!(
                "it would override the denial of `{other}` in {CONFIG}; \
                 add `\"{key}\": \"ask\"` before that"
            ));
        }
    }
    Standing::Holds
}

/// The name under which it has permissions for one of our tools. One serves all edits.
pub fn permission_name(tool: &ToolName) -> Option<&'static str> {
    let tool = if tool.is_edit() {
        &ToolName::Edit
    } else {
        tool
    };
    let mut tools = SPEC.hooks.tools().iter();
    tools
        .find(|(ours, _)| ours == tool)
        .map(|(_, theirs)| *theirs)
}

/// Below `permission`. Its `*` also crosses slashes.
fn permission_keys(limit: &Limit) -> Option<Vec<Vec<String>>> {
    if let Some((server, tool)) = limit.server_tool() {
        let server = shared::plain_name(server);
        return Some(vec![vec![format!("{server}_{tool}")]]);
    }
    let name = permission_name(&limit.rule.tool)?;
    let patterns = match limit.rule.tool {
        ToolName::Bash => vec![limit.command()],
        ToolName::Read | ToolName::Edit => {
            let glob = limit.glob()?;
            let inner = glob
                .trim_start_matches("**/")
                .replace("**/", "*")
                .replace("**", "*");
            // A path may be given from the root or in full.
            vec![inner.clone(), format!("*/{inner}")]
        }
        _ if limit.rule.pattern.is_none() => return Some(vec![vec![name.into()]]),
        _ => return None,
    };
    Some(
        patterns
            .into_iter()
            .map(|pattern| vec![name.into(), pattern])
            .collect(),
    )
}
