//! Hook commands that cannot start. Nothing is run.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{At, Exam};
use crate::base::disk::{self, Blob, FILE_LIMIT};
use crate::base::shell::{self, Simple};
use crate::base::{json, path};

const DIR: &str = "$CLAUDE_PROJECT_DIR";
const BRACED_DIR: &str = "${CLAUDE_PROJECT_DIR}";
const INTERPRETERS: [&str; 9] = ["sh", "bash", "zsh", "python", "python3", "node", "ruby", "perl", "php"];

/// Returns the text of the scripts that the handler runs.
pub fn check(exam: &Exam, at: &At, handler: &mut Value, is_project: bool) -> String {
    let mut line = json::plain(&handler["command"]);
    if line.contains("AI_ORCHESTRA_DIR") || line.contains("sync-orchestra.py") {
        let message =
            "a hook of the Python orchex: it runs beside ours, and can block tool calls once its script is gone";
        exam.report("python-hook", at, message, "delete this entry; `orchex setup` installs what replaces it");
        return String::new();
    }
    if handler.get("shell").is_some_and(|shell| shell != "bash") {
        return String::new();
    }
    let arguments = handler.get("args").and_then(Value::as_array);
    let (is_shell, mut sources) = (arguments.is_none(), String::new());
    let commands = if let Some(arguments) = arguments {
        vec![Simple {
            words: [line.clone()].into_iter().chain(arguments.iter().map(json::plain)).collect(),
            ..Simple::default()
        }]
    } else {
        let quoted = quote_dir(&line);
        let message = format!("{DIR} is not quoted: the hook breaks in any clone whose path has a space");
        if quoted != line && exam.offer("hook-unquoted-dir", at, true, message, format!("write \"{DIR}\"")) {
            line = quoted;
        }
        shell::parse(&line, &exam.project.root).unwrap_or_default()
    };
    let changes_folder =
        commands.iter().any(|command| matches!(command.program(), "cd" | "pushd")) || line.contains("cd ");
    let may_be_absent = ["||", "[ ", "test ", "command -v"].iter().any(|check| line.contains(check));
    for (word, is_program) in commands.iter().filter_map(script) {
        let Some((file, is_relative)) = locate(exam, word) else { continue };
        // A hook of the user's may be meant for other projects.
        if is_relative && changes_folder || !is_project && (is_relative || word.contains("CLAUDE_PROJECT_DIR")) {
            continue;
        }
        let meta = match exam.reader.stat(&file) {
            Ok(Some(meta)) => meta,
            // What a build or an install puts there is absent from a fresh clone.
            Ok(None)
                if !may_be_absent
                    && !["node_modules/", "venv/", "target/"].iter().any(|built| word.contains(built)) =>
            {
                let message = format!("{word} does not exist: the hook fails every time, and checks nothing");
                exam.report("hook-script-missing", at, message, "correct the path, or remove the hook");
                continue;
            }
            _ => continue,
        };
        sources.extend(exam.reader.text(&file).ok().flatten());
        if is_program && disk::is_executable(&meta) == Some(false) {
            not_executable(exam, at, &file);
        }
        if is_relative {
            let anchored = format!("\"{DIR}\"/{}", word.trim_start_matches("./"));
            let is_plain = is_shell
                && !line.contains(['\'', '\\'])
                && line.matches(word).count() == 1
                && line.split(' ').any(|given| given == word);
            let message = format!("{word} is relative: the hook fails once the session changes folder");
            if exam.offer("hook-relative-path", at, is_plain, message, format!("write {anchored}")) {
                line = line.replacen(word, &anchored, 1);
            }
        }
    }
    handler["command"] = line.into();
    sources
}

fn not_executable(exam: &Exam, hook: &At, file: &Path) {
    let script = exam.at(file);
    let blob = exam.reader.blob(file, FILE_LIMIT).ok().flatten();
    let (at, name) = (At { is_repairable: script.is_repairable, ..hook.clone() }, &script.path);
    let message = format!("{name} is not executable: the hook fails every time, and checks nothing");
    if exam.offer("hook-script-not-executable", &at, blob.is_some(), message, format!("run `chmod +x {name}`"))
        && let Some(blob) = blob
    {
        exam.save(&script, Blob { executable: true, ..blob });
    }
}

/// The file that a command runs, and whether it is the program itself.
fn script(command: &Simple) -> Option<(&str, bool)> {
    let first = command.words.first()?;
    if INTERPRETERS.contains(&command.program()) {
        // After a flag, the operand may be code or a module.
        return command.arguments().first().filter(|word| !word.starts_with('-')).map(|word| (&**word, false));
    }
    first.contains('/').then_some((first, true))
}

/// The file, and whether it depends on the working folder. `None` if only the shell can tell.
fn locate(exam: &Exam, word: &str) -> Option<(PathBuf, bool)> {
    let word = word.replace(BRACED_DIR, DIR).replace("${HOME}", "~").replace("$HOME", "~");
    let in_project = word.strip_prefix(DIR).and_then(|rest| rest.strip_prefix('/'));
    let rest = in_project.unwrap_or(&word);
    let file = path::expand_home(rest);
    (!rest.contains(['$', '`', '*', '?', '{', '(', '%', '\\']))
        .then(|| (exam.project.root.join(&file), in_project.is_none() && file.is_relative()))
}

fn quote_dir(line: &str) -> String {
    let (mut quoted, mut quote, mut rest) = (String::new(), None, line);
    while let Some(next) = rest.chars().next() {
        let continues = |after: &str| after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let variable = [BRACED_DIR, DIR]
            .into_iter()
            .find(|name| rest.strip_prefix(name).is_some_and(|after| *name == BRACED_DIR || !continues(after)));
        // An assignment needs no quotes, and a quote just before may open a string within `$(…)`.
        if let Some(variable) = variable.filter(|_| quote.is_none() && !quoted.ends_with(['=', '"', '\\'])) {
            quoted.extend(["\"", variable, "\""]);
            rest = &rest[variable.len()..];
            continue;
        }
        if matches!(next, '"' | '\'') && !quoted.ends_with('\\') && quote.is_none_or(|open| open == next) {
            quote = quote.xor(Some(next));
        }
        quoted.push(next);
        rest = &rest[next.len_utf8()..];
    }
    quoted
}
