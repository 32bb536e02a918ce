//! What in Claude Code's files lets the agent do more, or runs a command.

use super::{SETTINGS, layout};
use crate::base::decode::Text;
use crate::base::{frontmatter, json};
use crate::clients::Grant;
use crate::model::item::Kind;
use crate::model::output::{Content, Output};
use crate::model::place::Place;

const GRANTING_FIELDS: [&str; 4] = ["allowed-tools", "hooks", "permissionMode", "mcpServers"];
const INLINE_SHELL: &str = "!`";
const FENCED_SHELL: &str = "```!";

pub fn of(output: &Output) -> Option<Grant> {
    if *output.slot.path == *SETTINGS {
        return of_setting(output);
    }
    match layout::item_at(&output.slot.path)? {
        (Kind::Rule, _) => None,
        _ => of_document(output),
    }
}

fn of_setting(output: &Output) -> Option<Grant> {
    let (Some(Place::Item(keys, _) | Place::Key(keys)), Content::Entry(value)) =
        (&output.slot.place, &output.content)
    else {
        return None;
    };
    let only_restricts = keys
        .last()
        .is_some_and(|key| key.starts_with("deny") || key == "ask");
    if only_restricts {
        return None;
    }
    Some(Grant {
        label: format!("setting {}", output.slot),
        shown: json::plain(value),
        agreed_text: json::plain(value),
    })
}

/// The client may read what we cannot. So this looks at the very bytes that it gets: a stray byte
/// hides nothing, and frontmatter that does not parse is shown whole.
pub fn of_document(output: &Output) -> Option<Grant> {
    let text = Text::lossy(&output.data()?.in_memory()?.bytes).content;
    let mut lines = Vec::new();
    if let Some(head) = frontmatter::split(&text).0 {
        match frontmatter::parse(head) {
            Some(fields) => lines.extend(
                GRANTING_FIELDS
                    .iter()
                    .filter_map(|key| Some(format!("{key}: {}", fields.get(*key)?))),
            ),
            None => lines.push(head.to_owned()),
        }
    }
    let runs_shell =
        |line: &&str| line.contains(INLINE_SHELL) || line.trim_start().starts_with(FENCED_SHELL);
    lines.extend(text.lines().filter(runs_shell).map(str::to_owned));
    if lines.is_empty() {
        return None;
    }

    let shown = lines.join("\n");
    // The commands of a fenced block are on the lines after its opening.
    let agreed_text = if text.contains(FENCED_SHELL) {
        text
    } else {
        shown.clone()
    };
    Some(Grant {
        label: format!("tools and shell in {}", output.slot.path),
        shown,
        agreed_text,
    })
}
