//! The format of `guards.yaml`, and the checks that a guard can ever fire.
//!
//! The doc comments on these types are the descriptions in the file's schema.

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Home;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::lenient::{List, or_default};
use crate::base::{json, path};
use crate::model::level::Level;
use crate::model::matcher::Matcher;
use crate::model::tool_name::ToolName;

const SHELL_OPERATORS: [&str; 6] = ["|", "||", "&&", ";", ">", ">>"];

/// .claude/guards.yaml: your own hard rules.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
#[serde(expecting = "a map with the key `guards`")]
pub struct GuardsFile {
    /// Each is enforced by itself; a faulty one leaves the others in force.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "List<Guard>"))]
    pub(super) guards: List<Value>,
    #[serde(flatten)]
    #[cfg_attr(test, schemars(skip))]
    pub(super) extra: json::Map,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[cfg_attr(test, schemars(extend(
    "anyOf" = crate::schemas::each_required(&["deny", "ask", "after_edit", "before_stop"])
)))]
pub struct Guard {
    /// Names the guard in messages and reports.
    #[cfg_attr(test, schemars(extend("type" = ["string", "number"])))]
    pub id: String,
    /// What the model is told.
    #[serde(default, deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub reason: String,
    /// Calls to refuse.
    pub deny: Option<Target>,
    /// Calls that the user decides.
    pub ask: Option<Target>,
    /// Runs after an edit, with the file in `ORCHEX_FILE`.
    pub after_edit: Option<Check>,
    /// Runs at the end of a turn in which files changed.
    pub before_stop: Option<Check>,
    /// Judged by `orchex guard test`, and never run.
    #[serde(default, deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<Examples>"))]
    pub examples: Examples,
    #[serde(skip)]
    pub home: Home,
}

/// Any one match is enough.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(extend("minProperties" = 1)))]
pub struct Target {
    /// Whole simple commands; `*` is any text.
    pub command: List<String>,
    /// Globs of files that a call would change.
    pub path: List<String>,
    /// Hook matchers, such as `WebFetch`.
    pub tool: List<String>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Check {
    /// Globs of the files that make it due; any by default.
    #[serde(default)]
    pub path: List<String>,
    /// A line of shell, run in the project's root. A failure goes back to the model.
    pub run: String,
    /// Seconds; by default 60 after an edit and 300 before a stop.
    pub timeout: Option<u32>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Examples {
    /// Commands, paths or tool names that it must stop.
    pub blocks: List<String>,
    /// Those that it must let through.
    pub allows: List<String>,
}

impl Guard {
    pub(super) fn read(mut entry: Value, home: Home) -> Result<Self> {
        // An id may be written as a number.
        if let Some(id) = entry.get_mut("id") {
            *id = home.full_id(&json::plain(id)).into();
        }
        Ok(Self {
            home,
            ..Self::deserialize(entry)?
        })
    }

    /// Whether it judges calls, and does not only run checks.
    pub fn stops_calls(&self) -> bool {
        self.deny.is_some() || self.ask.is_some()
    }

    /// The level that it is written with. A check that fails refuses.
    pub fn level(&self) -> Level {
        if self.deny.is_none() && self.ask.is_some() {
            Level::Ask
        } else {
            Level::Deny
        }
    }

    /// Fails for a guard that does nothing, or that has a pattern which nothing can match.
    pub fn validate(&self) -> Result<()> {
        let targets: Vec<&Target> = [&self.deny, &self.ask].into_iter().flatten().collect();
        let checks: Vec<&Check> = [&self.after_edit, &self.before_stop]
            .into_iter()
            .flatten()
            .collect();
        if targets.is_empty() && checks.is_empty() {
            bail!(Diagnostic::new(
                Code::Missing,
                "it needs one of `deny`, `ask`, `after_edit` and `before_stop`"
            ));
        }

        for target in &targets {
            check_target(target)?;
        }
        for target in targets {
            check_paths(&target.path)?;
        }
        for check in checks {
            check_paths(&check.path)?;
        }
        Ok(())
    }
}

fn check_target(target: &Target) -> Result<()> {
    if target.command.is_empty() && target.path.is_empty() && target.tool.is_empty() {
        bail!(Diagnostic::new(
            Code::Missing,
            "it needs a `command`, a `path` or a `tool`"
        ));
    }
    for pattern in target.command.iter() {
        check_command(pattern)?;
    }
    for pattern in target.tool.iter() {
        check_tool(pattern)?;
    }
    Ok(())
}

fn check_command(pattern: &str) -> Result<()> {
    let words = shlex::split(pattern).unwrap_or_default();
    let sets_variable = words
        .first()
        .is_some_and(|word| word.contains('=') && !word.starts_with('*'));
    // Between quotes, an operator is part of an argument.
    let has_operator = !pattern.contains(['\'', '"'])
        && pattern
            .split_whitespace()
            .any(|word| SHELL_OPERATORS.contains(&word));

    if sets_variable || has_operator {
        bail!(never_matches(
            pattern,
            "a pattern is held against one simple command, \
             without variables, pipes or redirections"
        ));
    }
    Ok(())
}

fn check_tool(pattern: &str) -> Result<()> {
    for tool in ToolName::known() {
        let tool = tool.as_str();
        if is_permission_rule(pattern, tool) {
            let fault = never_matches(pattern, "`tool` sees only a tool's name");
            bail!(fault.help("use `command` or `path`"));
        }
        for name in pattern.split(['|', ',']).map(str::trim) {
            if name != tool && name.eq_ignore_ascii_case(tool) {
                bail!(never_matches(name, &format!("write `{tool}`")));
            }
        }
    }
    Matcher::new(pattern)?;
    Ok(())
}

/// Whether the pattern is like `Bash(git push *)`, and not a regular expression with a group.
fn is_permission_rule(pattern: &str, tool: &str) -> bool {
    let Some(rest) = pattern.strip_prefix(tool) else {
        return false;
    };
    rest.starts_with('(') && rest.contains([' ', ':', '/']) && !rest.contains("(?")
}

fn check_paths(patterns: &[String]) -> Result<()> {
    for pattern in patterns {
        if pattern.starts_with("~/") || pattern.starts_with("../") {
            let fault = never_matches(pattern, "paths are relative to the project");
            bail!(fault.help("use a `permissions.deny` rule"));
        }
        path::check_glob(pattern).with_context(|| format!("path `{pattern}`"))?;
    }
    Ok(())
}

fn never_matches(pattern: &str, why: &str) -> Diagnostic {
    Diagnostic::new(
        Code::Invalid,
        format!("`{pattern}` could never match: {why}"),
    )
}
