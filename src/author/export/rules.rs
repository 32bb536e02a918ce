//! A plugin has no place for rules. A hook prints them at the start of a session, and Gemini reads
//! them from its own file.

use anyhow::Result;
use serde_json::json;

use super::{Files, json_file};
use crate::base::path::RelPath;
use crate::model::document::{Document, Rule};

/// In UTF-16 units. Claude Code shows the model only the start of more than 10,000 from one hook.
const MOST_FROM_ONE_HOOK: usize = 9_000;

/// Returns the files that a hook each must print, as a shell is to read their names.
pub fn write(rules: Vec<Document>, files: &mut Files) -> Result<Vec<String>> {
    let texts: Vec<String> = rules
        .into_iter()
        .map(|document| text(&Rule { document }))
        .collect();
    if texts.is_empty() {
        return Ok(Vec::new());
    }
    files.insert(
        RelPath::known("GEMINI.md"),
        (texts.join("\n\n") + "\n").into(),
    );

    let mut printed = Vec::new();
    for (index, portion) in portions(&texts).iter().enumerate() {
        let context = portion.trim();
        let mut answer = json!({
            "hookSpecificOutput": { "hookEventName": "SessionStart", "additionalContext": context },
        });
        let name = format!("hooks/rules-{}", index + 1);
        files.insert(RelPath::new(&format!("{name}.json"))?, json_file(&answer));
        // Copilot reads only this key, and Codex drops an answer that has it.
        answer["additionalContext"] = context.into();
        files.insert(
            RelPath::new(&format!("{name}.copilot.json"))?,
            json_file(&answer),
        );
        printed.push(format!("{name}${{COPILOT_CLI:+.copilot}}.json"));
    }
    Ok(printed)
}

fn text(rule: &Rule) -> String {
    let body = rule.document.body();
    match rule.paths().join("`, `") {
        paths if paths.is_empty() => body,
        paths => format!("For files that match `{paths}`:\n\n{body}"),
    }
}

/// A rule is divided only if it is too long by itself, and then between lines.
fn portions(texts: &[String]) -> Vec<String> {
    let size = |text: &str| text.encode_utf16().count();
    let mut portions = vec![String::new()];
    for text in texts {
        let text = format!("{text}\n\n");
        let pieces = if size(&text) > MOST_FROM_ONE_HOOK {
            text.split_inclusive('\n').collect()
        } else {
            vec![text.as_str()]
        };
        for piece in pieces {
            match portions.last_mut() {
                Some(last) if last.is_empty() || size(last) + size(piece) <= MOST_FROM_ONE_HOOK => {
                    *last += piece;
                }
                _ => portions.push(piece.into()),
            }
        }
    }
    portions
}
