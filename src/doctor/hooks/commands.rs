//! Hook commands that cannot start. Nothing is run.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::scripts::{ALWAYS_FAILS, Script};
use crate::base::{json, path};
use crate::doctor::checker::Checker;
use crate::doctor::finding::{FindingId, Site};
use crate::guard::shell::{self, Simple};
use crate::model::hook_call;

const DIR: &str = "$CLAUDE_PROJECT_DIR";
const BRACED_DIR: &str = "${CLAUDE_PROJECT_DIR}";
/// What a build or an install puts in these is absent from a fresh clone.
const BUILT_FOLDERS: [&str; 3] = ["node_modules/", "venv/", "target/"];

/// Whose settings hold a hook.
#[derive(Clone, Copy, PartialEq)]
pub enum Tier {
    Project,
    User,
}

/// Returns the text of the scripts that the handler runs.
pub fn check(checker: &Checker, site: &Site, handler: &mut Value, tier: Tier) -> String {
    let mut line = json::plain(&handler["command"]);
    if hook_call::is_python_tools(&line) {
        let message = "a hook of the Python orchex: it runs beside ours, \
            and can block tool calls once its script is gone";
        let fix = "delete this entry; `orchex setup` installs what replaces it";
        checker.report(FindingId::PythonHook, site, message, fix);
        return String::new();
    }
    if handler.get("shell").is_some_and(|shell| shell != "bash") {
        return String::new();
    }

    // With `args`, the client starts the program without a shell.
    let arguments = handler["args"].as_array();
    let commands = if let Some(arguments) = arguments {
        let mut command = Simple::default();
        command.words.push(line.clone());
        command.words.extend(arguments.iter().map(json::plain));
        vec![command]
    } else {
        line = check_quoting(checker, site, line);
        shell::parse(&line, &checker.project.root).unwrap_or_default()
    };

    let mut check = LineCheck {
        checker,
        site,
        tier,
        uses_shell: arguments.is_none(),
        commands: &commands,
        line,
        sources: String::new(),
    };
    for command in &commands {
        check.command(command);
    }
    handler["command"] = check.line.into();
    check.sources
}

/// Returns the line as repaired.
fn check_quoting(checker: &Checker, site: &Site, line: String) -> String {
    let quoted = quote_dir(&line);
    if quoted == line {
        return line;
    }
    let message =
        format!("{DIR} is not quoted: the hook breaks in any clone whose path has a space");
    let fix = format!("write \"{DIR}\"");
    checker
        .offer(FindingId::HookUnquotedDir, site, Some(quoted), message, fix)
        .unwrap_or(line)
}

struct LineCheck<'a> {
    checker: &'a Checker,
    site: &'a Site,
    tier: Tier,
    uses_shell: bool,
    commands: &'a [Simple],
    /// The command line, as repaired so far.
    line: String,
    /// The text of the scripts found so far.
    sources: String,
}

impl LineCheck<'_> {
    fn command(&mut self, command: &Simple) {
        let interpreted = command.script();
        let program = command.words.first().filter(|word| word.contains('/'));
        let Some(word) = interpreted.or(program.map(String::as_str)) else {
            return;
        };
        let Some(file) = ScriptPath::of(word, &self.checker.project.root) else {
            return;
        };
        let depends_on_project = file.is_relative || word.contains("CLAUDE_PROJECT_DIR");
        // A hook of the user's may be meant for other projects.
        if self.tier == Tier::User && depends_on_project
            || file.is_relative && self.changes_folder()
        {
            return;
        }

        let meta = match self.checker.reader.stat(&file.path) {
            Ok(Some(meta)) => meta,
            Ok(None) => return self.report_missing(command, word),
            Err(_) => return,
        };
        self.check_single_quotes(word);

        let script = Script::read(&file.path, &meta);
        self.sources += script.source();
        let is_under_uv = self.commands.iter().any(|other| other.program() == "uv");
        if cfg!(unix) && interpreted.is_none() && !is_under_uv {
            script.check_startable(self.checker, self.site);
        }
        if file.is_relative && self.after_cd_to_root().is_none() {
            self.offer_full_path(word);
        }
    }

    /// The rest of a line that starts by going to the project's root.
    fn after_cd_to_root(&self) -> Option<&str> {
        [DIR, BRACED_DIR]
            .iter()
            .find_map(|dir| self.line.strip_prefix(&format!("cd \"{dir}\" && ")))
    }

    fn changes_folder(&self) -> bool {
        let line = self.after_cd_to_root().unwrap_or(&self.line);
        line.contains("cd ") || line.contains("pushd ")
    }

    fn report_missing(&self, command: &Simple, word: &str) {
        let line = self.line.replace("|| exit 2", "");
        let allows_absence = ["||", "[ ", "test ", "command -v"]
            .iter()
            .any(|test| line.contains(test));
        if allows_absence || BUILT_FOLDERS.iter().any(|folder| word.contains(folder)) {
            return;
        }
        let exits_with_2 =
            command.program().starts_with("python") || self.line.contains("|| exit 2");
        let effect = if exits_with_2 {
            "the hook exits with 2 every time, which blocks whatever it can block"
        } else {
            ALWAYS_FAILS
        };
        let message = format!("{word} does not exist: {effect}");
        let fix = "correct the path, or remove the hook";
        self.checker
            .report(FindingId::HookScriptMissing, self.site, message, fix);
    }

    fn check_single_quotes(&self, word: &str) {
        let is_single_quoted = word.starts_with(DIR) && self.line.contains(&format!("'{word}'"));
        let expands_again = |command: &Simple| command.has("-c") || command.program() == "eval";
        if self.uses_shell && is_single_quoted && !self.commands.iter().any(expands_again) {
            let message = format!("between single quotes, {DIR} is not filled in: {ALWAYS_FAILS}");
            self.checker.report(
                FindingId::HookScriptMissing,
                self.site,
                message,
                "use double quotes",
            );
        }
    }

    fn offer_full_path(&mut self, word: &str) {
        let full = format!("\"{DIR}\"/{}", word.trim_start_matches("./"));
        let is_safe_to_replace = self.uses_shell
            && !self.line.contains(['\'', '\\'])
            && self.line.matches(word).count() == 1
            && self.line.split(' ').any(|given| given == word);
        let repaired = if is_safe_to_replace {
            Some(self.line.replacen(word, &full, 1))
        } else {
            None
        };

        let message = format!("{word} is relative: the hook fails once the session changes folder");
        let fix = format!("write {full}");
        if let Some(line) = self.checker.offer(
            FindingId::HookRelativePath,
            self.site,
            repaired,
            message,
            fix,
        ) {
            self.line = line;
        }
    }
}

struct ScriptPath {
    path: PathBuf,
    /// Whether the word depends on the working folder.
    is_relative: bool,
}

impl ScriptPath {
    /// The file that a word names. `None` if only the shell can tell.
    fn of(word: &str, root: &Path) -> Option<Self> {
        let word = word
            .replace(BRACED_DIR, DIR)
            .replace("${HOME}", "~")
            .replace("$HOME", "~");
        let in_project = word
            .strip_prefix(DIR)
            .and_then(|rest| rest.strip_prefix('/'));
        let rest = in_project.unwrap_or(&word);
        if rest.contains(['$', '`', '*', '?', '{', '(', '%', '\\']) {
            return None;
        }
        let file = path::expand_home(rest);
        Some(Self {
            path: root.join(&file),
            is_relative: in_project.is_none() && file.is_relative(),
        })
    }
}

/// Puts double quotes around each bare use of the project's folder.
fn quote_dir(line: &str) -> String {
    let mut quoted = String::new();
    let mut open_quote = None;
    let mut rest = line;
    while let Some(next) = rest.chars().next() {
        // An assignment needs no quotes, and a quote just before may open a string within `$(…)`.
        if open_quote.is_none()
            && !quoted.ends_with(['=', '"', '\\'])
            && let Some(variable) = leading_dir(rest)
        {
            quoted.extend(["\"", variable, "\""]);
            rest = &rest[variable.len()..];
            continue;
        }
        if matches!(next, '"' | '\'') && !quoted.ends_with('\\') {
            match open_quote {
                None => open_quote = Some(next),
                Some(open) if open == next => open_quote = None,
                Some(_) => {}
            }
        }
        quoted.push(next);
        rest = &rest[next.len_utf8()..];
    }
    quoted
}

/// The variable for the project's folder, as it is spelt at the start of `text`.
fn leading_dir(text: &str) -> Option<&'static str> {
    if text.starts_with(BRACED_DIR) {
        return Some(BRACED_DIR);
    }
    let after = text.strip_prefix(DIR)?;
    let is_longer_name = after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    if is_longer_name { None } else { Some(DIR) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_project_folder_is_quoted() {
        // `@` stands for the variable's name.
        for (given, expected) in [
            ("$@/a.sh", r#""$@"/a.sh"#),
            ("sh ${@}/a.sh", r#"sh "${@}"/a.sh"#),
            (r#"sh "in $@/a.sh""#, r#"sh "in $@/a.sh""#),
            ("sh '$@/a.sh'", "sh '$@/a.sh'"),
            ("ROOT=$@ a", "ROOT=$@ a"),
            ("$@_2/a.sh", "$@_2/a.sh"),
        ] {
            let spelt = |line: &str| line.replace('@', "CLAUDE_PROJECT_DIR");
            assert_eq!(quote_dir(&spelt(given)), spelt(expected));
        }
    }
}
