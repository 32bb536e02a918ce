//! Finds the project's files in a hook's command line, and points the line at their copies.

use anyhow::Result;
use regex_lite::Regex;
use serde_json::Value;

use crate::base::path::RelPath;

/// The word after one of these, flags aside, is run.
const RUNNERS: [&str; 22] = [
    ";", "&&", "||", "|", "then", "do", "exec", "source", ".", "run", "sh", "bash", "zsh",
    "python", "node", "deno", "bun", "tsx", "ruby", "perl", "php", "pwsh",
];
/// What lies in these was installed or built, and works only there.
const TOOL_FOLDERS: [&str; 5] = ["node_modules", ".venv", "venv", "vendor", "target"];

pub struct Word {
    /// Without the variable for the project's root.
    pub text: String,
    pub is_run: bool,
}

/// The words of a handler's `command` and `args`, apart from flags.
pub fn words(handler: &Value) -> Vec<Word> {
    let command = handler["command"].as_str().unwrap_or_default();
    let mut line = shlex::split(command).unwrap_or_default();
    if let Some(arguments) = handler["args"].as_array() {
        line.extend(arguments.iter().filter_map(Value::as_str).map(String::from));
    }

    let mut words = Vec::new();
    let mut is_run = true;
    for word in line.iter().filter(|word| !word.starts_with('-')) {
        let text = word
            .trim_end_matches(';')
            .trim_start_matches("${CLAUDE_PROJECT_DIR}/")
            .trim_start_matches("$CLAUDE_PROJECT_DIR/");
        words.push(Word {
            text: text.into(),
            is_run,
        });
        let sets_variable = is_run && word.contains('=');
        is_run = word.ends_with(';') || sets_variable || is_runner(word);
    }
    words
}

/// A folder and a version do not matter: `/usr/bin/python3` is `python`.
fn is_runner(word: &str) -> bool {
    let program = word.rsplit('/').next().unwrap_or(word);
    RUNNERS.contains(&program.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// False for the likes of `gradlew` and `node_modules/.bin/prettier`: each project has its own.
pub fn is_hand_made(file: &RelPath) -> bool {
    file.contains(['/', '.'])
        && !file.is_local()
        && !file.split('/').any(|folder| TOOL_FOLDERS.contains(&folder))
}

/// Returns whether the handler changed. It does not where the path is spelt with escapes.
pub fn repoint(handler: &mut Value, from: &RelPath, to: &RelPath) -> Result<bool> {
    let path = regex_lite::escape(from);
    let mention = Regex::new(&format!(
        r#"((?:^|[\s"'])(?:\./)?|PROJECT_DIR\}}?"?/"?){path}($|[\s"';])"#
    ))?;
    let replacement = format!("${{1}}{}${{2}}", to.replace('$', "$$"));

    let before = handler.clone();
    for key in ["command", "args"] {
        let values = match handler.get_mut(key) {
            Some(Value::Array(items)) => items.as_mut_slice(),
            Some(one) => std::slice::from_mut(one),
            None => continue,
        };
        for value in values {
            if let Value::String(text) = value {
                *text = mention.replace_all(text, &replacement).into();
            }
        }
    }
    Ok(*handler != before)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn tells_the_words_that_are_run() {
        let cases: [(&str, &[&str]); 4] = [
            ("a.sh b.txt", &["a.sh"]),
            ("/bin/python3 -u a.py b.py", &["/bin/python3", "a.py"]),
            ("X=1 \"$CLAUDE_PROJECT_DIR\"/a.sh b", &["X=1", "a.sh"]),
            ("cat a.txt; b.sh && c.sh", &["cat", "b.sh", "c.sh"]),
        ];
        for (command, expected) in cases {
            let run: Vec<String> = words(&json!({ "command": command }))
                .into_iter()
                .filter(|word| word.is_run)
                .map(|word| word.text)
                .collect();
            assert_eq!(run, expected, "{command}");
        }
    }
}
