//! The project's own guards, from `.claude/guards.yaml`.

use std::cell::LazyCell;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::diagnostic::Diagnostic;
use crate::base::disk::Reader;
use crate::base::lenient::{List, or_default};
use crate::base::path::{self, RelPath};
use crate::base::wildcard::wildcard;
use crate::base::{json, text, yaml};
use crate::clients::TOOLS;
use crate::guard::shell::Simple;
use crate::model::matcher::Matcher;
use crate::project::Project;

const FILES: [&str; 2] = [".claude/guards.yaml", ".claude/guards.yml"];

#[derive(Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Guard {
    pub id: String,
    #[serde(default, deserialize_with = "or_default")]
    pub reason: String,
    pub deny: Option<Target>,
    pub ask: Option<Target>,
    pub after_edit: Option<Check>,
    pub before_stop: Option<Check>,
    #[serde(default, deserialize_with = "or_default")]
    pub examples: Examples,
}

/// Any one of these is enough.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Target {
    pub command: List<String>,
    pub path: List<String>,
    pub tool: List<String>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// Empty for any file.
    #[serde(default)]
    pub path: List<String>,
    pub run: String,
    /// Seconds.
    pub timeout: Option<u32>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Examples {
    pub blocks: List<String>,
    pub allows: List<String>,
}

#[derive(Default)]
pub struct GuardSet {
    pub guards: Vec<Guard>,
    /// Each names what is off. One faulty guard leaves the others in force.
    pub problems: Vec<Diagnostic>,
}

pub fn file(project: &Project) -> &'static str {
    FILES
        .into_iter()
        .find(|file| project.path(file).exists())
        .unwrap_or(FILES[0])
}

impl GuardSet {
    pub fn load(project: &Project, reader: &Reader) -> Self {
        let mut all = Self::default();
        for file in FILES {
            match reader.text(&project.path(file)) {
                Ok(source) => source.iter().for_each(|source| all.read(source, file)),
                Err(error) => all
                    .problems
                    .push(format!("{error:#}. Its guards are off").into()),
            }
        }
        all
    }

    pub fn parse(source: &str, file: &str) -> Self {
        let mut all = Self::default();
        all.read(source.trim_start_matches(text::BOM), file);
        all
    }

    fn read(&mut self, source: &str, file: &str) {
        #[derive(Deserialize)]
        struct File {
            #[serde(default)]
            guards: List<Value>,
            #[serde(flatten)]
            extra: json::Map,
        }
        let parsed = match yaml::parse::<Option<File>>(source, file) {
            Ok(parsed) => parsed,
            Err(error) => {
                return self
                    .problems
                    .push(format!("{error:#}. Its guards are off").into());
            }
        };
        let Some(File { guards, extra }) = parsed else {
            return;
        };
        for key in extra.keys().filter(|key| *key != "$schema") {
            let unknown = Diagnostic::unknown("key", key, ["guards"]);
            self.problems
                .push(format!("{file}:{}: ignored {unknown}", text::line_of(source, key)).into());
        }
        for (index, mut entry) in guards.0.into_iter().enumerate() {
            let id = entry
                .get("id")
                .map_or_else(|| format!("number {}", index + 1), json::plain);
            entry
                .get_mut("id")
                .into_iter()
                .for_each(|given| *given = id.clone().into());
            match Guard::deserialize(entry)
                .map_err(anyhow::Error::from)
                .and_then(|guard| guard.validate().map(|()| guard))
            {
                Ok(guard) => self.guards.push(guard),
                Err(error) => {
                    self.problems.push(
                        format!(
                            "{file}:{}: guard `{id}` is off: {error:#}",
                            text::line_of(source, &id)
                        )
                        .into(),
                    );
                }
            }
        }
    }
}

impl Guard {
    pub fn validate(&self) -> Result<()> {
        let (targets, checks) = (
            [&self.deny, &self.ask],
            [&self.after_edit, &self.before_stop],
        );
        if targets.iter().all(|target| target.is_none())
            && checks.iter().all(|check| check.is_none())
        {
            bail!("it needs one of `deny`, `ask`, `after_edit` and `before_stop`");
        }
        for target in targets.into_iter().flatten() {
            ensure!(
                target.command.len() + target.path.len() + target.tool.len() > 0,
                "it needs a `command`, a `path` or a `tool`"
            );
            for pattern in target.command.iter() {
                let words = shlex::split(pattern).unwrap_or_default();
                let sets_variable = words
                    .first()
                    .is_some_and(|word| word.contains('=') && !word.starts_with('*'));
                let has_operator = pattern
                    .split_whitespace()
                    .any(|word| ["|", "||", "&&", ";", ">", ">>"].contains(&word))
                    && !pattern.contains(['\'', '"']);
                ensure!(
                    !sets_variable && !has_operator,
                    "`{pattern}` could never match: a pattern is held against one simple command, without variables, pipes or redirections"
                );
            }
            target.tool.iter().try_for_each(|tool| check_tool(tool))?;
        }
        let paths = targets
            .into_iter()
            .flatten()
            .map(|target| &target.path)
            .chain(checks.into_iter().flatten().map(|check| &check.path));
        paths.flat_map(|paths| paths.iter()).try_for_each(|pattern| {
            ensure!(
                !pattern.starts_with("~/") && !pattern.starts_with("../"),
                "`{pattern}` could never match: paths are relative to the project; use a `permissions.deny` rule"
            );
            path::check_glob(pattern).with_context(|| format!("path `{pattern}`"))
        })
    }
}

fn check_tool(pattern: &str) -> Result<()> {
    for real in TOOLS.split(' ') {
        let is_rule = pattern
            .strip_prefix(real)
            .is_some_and(|rest| rest.starts_with('(') && rest.contains([' ', ':', '/']));
        ensure!(
            !is_rule || pattern.contains("(?"),
            "`{pattern}` could never match: `tool` sees only a tool's name; use `command` or `path`"
        );
        if let Some(name) = pattern
            .split(['|', ','])
            .map(str::trim)
            .find(|name| *name != real && name.eq_ignore_ascii_case(real))
        {
            bail!("`{name}` could never match: write `{real}`");
        }
    }
    Matcher::new(pattern).map(drop)
}

/// An id for a suggested guard, from the first words of what it stops.
pub fn suggest_id(verb: &str, what: &str, word_limit: usize) -> String {
    let words = what
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    [verb]
        .into_iter()
        .chain(words.take(word_limit))
        .collect::<Vec<_>>()
        .join("-")
        .to_lowercase()
}

impl Target {
    pub fn matches_command(&self, command: &Simple) -> bool {
        let lines = LazyCell::new(|| command.spellings());
        self.command.iter().any(|pattern| {
            // The words have lost their quotes, so the pattern must too.
            let unquoted = Some(pattern)
                .filter(|pattern| pattern.contains(['\'', '"']))
                .and_then(|pattern| shlex::split(pattern));
            let pattern = unquoted.map_or_else(
                || pattern.split_whitespace().collect::<Vec<_>>().join(" "),
                |words| words.join(" "),
            );
            let pattern = pattern.trim_start_matches("./");
            // As in a permission rule, `git push *` also means `git push` alone.
            let forms = [pattern, pattern.strip_suffix(" *").unwrap_or(pattern)];
            lines
                .iter()
                .any(|line| forms.iter().any(|form| wildcard(form, line)))
        })
    }

    pub fn matches_tool(&self, tool: &str) -> bool {
        // As in a permission rule, a server's name alone stands for all its tools.
        let server = tool
            .rsplit_once("__")
            .map(|(server, _)| server)
            .filter(|server| server.starts_with("mcp__"));
        self.tool
            .iter()
            .flat_map(|pattern| Matcher::new(pattern))
            .any(|matcher| {
                matcher.matches(tool) || server.is_some_and(|server| matcher.matches(server))
            })
    }
}

/// As in `.gitignore`: a pattern without a slash matches at any depth, and a folder covers what is in it.
pub fn covers(patterns: &[String], file: &RelPath) -> bool {
    patterns.iter().any(|pattern| {
        let anywhere = !pattern.trim_end_matches('/').contains('/');
        let glob = path::glob(&if anywhere {
            format!("**/{pattern}")
        } else {
            pattern.clone()
        });
        glob.is_ok_and(|glob| file.ancestors().any(|above| glob.is_match(above)))
    })
}

/// Whether removing `removed`, which may hold a `*`, takes something guarded along: `tests/*` does for `tests/golden/**`.
pub fn lies_above(patterns: &[String], removed: &RelPath, is_file: bool) -> bool {
    let reaches = |pattern: &String| {
        let names: Vec<&str> = pattern
            .trim_start_matches("./")
            .trim_matches('/')
            .split('/')
            .collect();
        let meets = |(given, name): (&str, &&str)| {
            *name != "**"
                && (wildcard(name, given)
                    || wildcard(given, name) && given.starts_with('.') == name.starts_with('.'))
        };
        names.len() > 1
            && removed.split('/').count() <= names.len()
            && removed.split('/').zip(&names).all(meets)
    };
    !is_file && patterns.iter().any(reaches)
}
