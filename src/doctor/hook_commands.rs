//! Hook commands that cannot start. Nothing is run.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{At, Exam};
use crate::base::disk::{self, Blob, FILE_LIMIT};
use crate::base::text::BOM;
use crate::base::{json, path};
use crate::guard::shell::{self, Simple};

const DIR: &str = "$CLAUDE_PROJECT_DIR";
const BRACED_DIR: &str = "${CLAUDE_PROJECT_DIR}";
const FAILS: &str = "the hook fails every time, and checks nothing";

/// Returns the text of the scripts that the handler runs.
pub fn check(exam: &Exam, at: &At, handler: &mut Value, is_project: bool) -> String {
    let mut line = json::plain(&handler["command"]);
    if line.contains("AI_ORCHESTRA_DIR") || line.contains("sync-orchestra.py") {
        let message = "a hook of the Python orchex: it runs beside ours, and can block tool calls once its script is gone";
        exam.report(
            "python-hook",
            at,
            message,
            "delete this entry; `orchex setup` installs what replaces it",
        );
        return String::new();
    }
    if handler.get("shell").is_some_and(|shell| shell != "bash") {
        return String::new();
    }
    let arguments = handler.get("args").and_then(Value::as_array);
    let (is_shell, mut sources) = (arguments.is_none(), String::new());
    let commands = if let Some(arguments) = arguments {
        vec![Simple {
            words: [line.clone()]
                .into_iter()
                .chain(arguments.iter().map(json::plain))
                .collect(),
            ..Simple::default()
        }]
    } else {
        let quoted = quote_dir(&line);
        let message =
            format!("{DIR} is not quoted: the hook breaks in any clone whose path has a space");
        if quoted != line
            && exam.offer(
                "hook-unquoted-dir",
                at,
                true,
                message,
                format!("write \"{DIR}\""),
            )
        {
            line = quoted;
        }
        shell::parse(&line, &exam.project.root).unwrap_or_default()
    };
    let after_anchor = line
        .strip_prefix(&format!("cd \"{DIR}\" && "))
        .or(line.strip_prefix(&format!("cd \"{BRACED_DIR}\" && ")));
    let is_anchored = after_anchor.is_some();
    let changes_folder = ["cd ", "pushd "]
        .iter()
        .any(|change| after_anchor.unwrap_or(&line).contains(change));
    let may_be_absent = ["||", "[ ", "test ", "command -v"]
        .iter()
        .any(|check| line.replace("|| exit 2", "").contains(check));
    let is_under_uv = commands.iter().any(|command| command.program() == "uv");
    for command in &commands {
        let (script, program) = (
            command.script(),
            command.words.first().filter(|word| word.contains('/')),
        );
        let Some(word) = script.or(program.map(String::as_str)) else {
            continue;
        };
        let is_program = script.is_none() && !is_under_uv;
        let Some((file, is_relative)) = locate(exam, word) else {
            continue;
        };
        // A hook of the user's may be meant for other projects.
        if is_relative && changes_folder
            || !is_project && (is_relative || word.contains("CLAUDE_PROJECT_DIR"))
        {
            continue;
        }
        let meta = match exam.reader.stat(&file) {
            Ok(Some(meta)) => meta,
            // What a build or an install puts there is absent from a fresh clone.
            Ok(None)
                if !may_be_absent
                    && !["node_modules/", "venv/", "target/"]
                        .iter()
                        .any(|built| word.contains(built)) =>
            {
                let effect =
                    if command.program().starts_with("python") || line.contains("|| exit 2") {
                        "the hook exits with 2 every time, which blocks whatever it can block"
                    } else {
                        FAILS
                    };
                let message = format!("{word} does not exist: {effect}");
                exam.report(
                    "hook-script-missing",
                    at,
                    message,
                    "correct the path, or remove the hook",
                );
                continue;
            }
            _ => continue,
        };
        let is_quoted = |inner: &Simple| inner.has("-c") || inner.program() == "eval";
        if is_shell
            && word.starts_with(DIR)
            && line.contains(&format!("'{word}'"))
            && !commands.iter().any(is_quoted)
        {
            let message = format!("between single quotes, {DIR} is not filled in: {FAILS}");
            exam.report("hook-script-missing", at, message, "use double quotes");
        }
        sources.extend(exam.reader.text(&file).ok().flatten());
        if is_program && cfg!(unix) {
            check_program(exam, at, &file, disk::is_executable(&meta) != Some(false));
        }
        if is_relative && !is_anchored {
            let anchored = format!("\"{DIR}\"/{}", word.trim_start_matches("./"));
            let is_plain = is_shell
                && !line.contains(['\'', '\\'])
                && line.matches(word).count() == 1
                && line.split(' ').any(|given| given == word);
            let message =
                format!("{word} is relative: the hook fails once the session changes folder");
            if exam.offer(
                "hook-relative-path",
                at,
                is_plain,
                message,
                format!("write {anchored}"),
            ) {
                line = line.replacen(word, &anchored, 1);
            }
        }
    }
    handler["command"] = line.into();
    sources
}

fn check_program(exam: &Exam, hook: &At, file: &Path, is_executable: bool) {
    let (script, source) = (exam.at(file), exam.reader.document(file).ok().flatten());
    let is_spoilt = |line: &str| {
        line.starts_with("#!") && line.ends_with('\r') || line.starts_with(&format!("{BOM}#!"))
    };
    let (at, name) = (
        At {
            is_repairable: script.is_repairable,
            ..hook.clone()
        },
        &script.path,
    );
    let (fault, fix, blob) =
        match source.filter(|source| source.split('\n').next().is_some_and(is_spoilt)) {
            Some(source) => {
                let mended = Blob::from(source.trim_start_matches(BOM).replace("\r\n", "\n"));
                (
                    "has CRLF or a BOM in its `#!` line",
                    "save it with LF, no BOM and the executable bit".into(),
                    Some(mended),
                )
            }
            None if is_executable => return,
            None => (
                "is not executable",
                format!("run `chmod +x {name}`"),
                exam.reader.blob(file, FILE_LIMIT).ok().flatten(),
            ),
        };
    if exam.offer(
        "hook-script-not-executable",
        &at,
        blob.is_some(),
        format!("{name} {fault}: {FAILS}"),
        fix,
    ) && let Some(blob) = blob
    {
        exam.save(
            &script,
            Blob {
                executable: true,
                ..blob
            },
        );
    }
}

/// The file, and whether it depends on the working folder. `None` if only the shell can tell.
fn locate(exam: &Exam, word: &str) -> Option<(PathBuf, bool)> {
    let word = word
        .replace(BRACED_DIR, DIR)
        .replace("${HOME}", "~")
        .replace("$HOME", "~");
    let in_project = word
        .strip_prefix(DIR)
        .and_then(|rest| rest.strip_prefix('/'));
    let rest = in_project.unwrap_or(&word);
    let file = path::expand_home(rest);
    (!rest.contains(['$', '`', '*', '?', '{', '(', '%', '\\'])).then(|| {
        (
            exam.project.root.join(&file),
            in_project.is_none() && file.is_relative(),
        )
    })
}

fn quote_dir(line: &str) -> String {
    let (mut quoted, mut quote, mut rest) = (String::new(), None, line);
    while let Some(next) = rest.chars().next() {
        let continues = |after: &str| after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let variable = [BRACED_DIR, DIR].into_iter().find(|name| {
            rest.strip_prefix(name)
                .is_some_and(|after| *name == BRACED_DIR || !continues(after))
        });
        // An assignment needs no quotes, and a quote just before may open a string within `$(…)`.
        if let Some(variable) =
            variable.filter(|_| quote.is_none() && !quoted.ends_with(['=', '"', '\\']))
        {
            quoted.extend(["\"", variable, "\""]);
            rest = &rest[variable.len()..];
            continue;
        }
        if matches!(next, '"' | '\'')
            && !quoted.ends_with('\\')
            && quote.is_none_or(|open| open == next)
        {
            quote = quote.xor(Some(next));
        }
        quoted.push(next);
        rest = &rest[next.len_utf8()..];
    }
    quoted
}
