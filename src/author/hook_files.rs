//! Finds the project's files in a hook's command line, and points the line at their copies.

use anyhow::Result;
use regex_lite::Regex;
use serde_json::Value;

use crate::base::path::RelPath;

/// The word after one of these, flags aside, is run.
const RUNNERS: &str =
    "; && || | then do exec source . run sh bash zsh python node deno bun tsx ruby perl php pwsh";
/// What lies in these was installed or built, and works only there.
const TOOL_FOLDERS: [&str; 5] = ["node_modules", ".venv", "venv", "vendor", "target"];

pub struct Word {
    /// Without the variable for the project's root.
    pub text: String,
    pub is_run: bool,
}

pub fn words(handler: &Value) -> Vec<Word> {
    let line = shlex::split(handler["command"].as_str().unwrap_or_default()).unwrap_or_default();
    let arguments = handler["args"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let (mut words, mut is_run) = (Vec::new(), true);
    for word in line
        .iter()
        .map(String::as_str)
        .chain(arguments)
        .filter(|word| !word.starts_with('-'))
    {
        let prefixes = ["${CLAUDE_PROJECT_DIR}/", "$CLAUDE_PROJECT_DIR/"];
        let text = prefixes
            .iter()
            .fold(word.trim_end_matches(';'), |word, prefix| {
                word.trim_start_matches(prefix)
            });
        words.push(Word {
            text: text.into(),
            is_run,
        });
        let program = word
            .rsplit('/')
            .next()
            .unwrap_or(word)
            .trim_end_matches(|c: char| c.is_ascii_digit());
        is_run = word.ends_with(';')
            || is_run && word.contains('=')
            || RUNNERS.split(' ').any(|name| name == program);
    }
    words
}

/// Unlike `gradlew` or `node_modules/.bin/prettier`, of which each project has its own.
pub fn is_hand_made(file: &RelPath) -> bool {
    file.contains(['/', '.'])
        && !file.is_local()
        && !file.split('/').any(|folder| TOOL_FOLDERS.contains(&folder))
}

/// Whether the handler changed: it does not where the path is spelt with escapes.
pub fn repoint(handler: &mut Value, from: &RelPath, to: &RelPath) -> Result<bool> {
    let path = regex_lite::escape(from);
    let mention = Regex::new(&format!(
        r#"((?:^|[\s"'])(?:\./)?|PROJECT_DIR\}}?"?/"?){path}($|[\s"';])"#
    ))?;
    let before = handler.clone();
    let fields = handler
        .as_object_mut()
        .into_iter()
        .flatten()
        .filter(|(key, _)| *key == "command" || *key == "args");
    for (_, field) in fields {
        let texts = match field {
            Value::Array(items) => &mut items[..],
            one => std::slice::from_mut(one),
        };
        for text in texts {
            if let Value::String(text) = text {
                *text = mention
                    .replace_all(text, format!("${{1}}{}${{2}}", to.replace('$', "$$")))
                    .into();
            }
        }
    }
    Ok(*handler != before)
}
