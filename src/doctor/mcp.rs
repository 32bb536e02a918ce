//! MCP servers that cannot start, or that nothing keeps in check.

use std::collections::BTreeSet;
use std::env;

use serde_json::{Value, json};

use super::document::Document;
use super::files::File;
use super::settings::Settings;
use super::{At, Exam};
use crate::base::path::RelPath;
use crate::base::wildcard::wildcard;
use crate::base::{json, text};
use crate::guard::own::GuardSet;
use crate::log::inventory::mcp_name;
use crate::model::matcher::Matcher;
use crate::model::place::Place;

const FILE: &str = ".mcp.json";

/// An absent file is an empty one, into which a repair may move servers.
pub fn load(exam: &Exam) -> Option<(Document, Value)> {
    let path = exam.project.path(FILE);
    let file = if path.symlink_metadata().is_ok() {
        exam.read(&path)?
    } else {
        File {
            at: exam.at(&path),
            path,
            text: String::new(),
        }
    };
    Document::parse(exam, &file, "Claude Code starts none of its servers".into())
}

/// Returns the number of servers.
pub fn check(exam: &Exam, project: Option<&(Document, Value)>, settings: &Settings) -> usize {
    for stray in [".claude/.mcp.json", ".claude/mcp.json"]
        .map(|file| exam.project.path(file))
        .iter()
        .filter(|file| file.is_file())
    {
        exam.report(
            "file-not-loaded",
            &exam.at(stray),
            "Claude Code does not look for MCP servers here",
            "move them to .mcp.json in the project's root",
        );
    }
    let mut servers: Vec<(String, Value, At)> = Vec::new();
    if let Some((document, value)) = project {
        document.save(exam, value);
        if value
            .get("mcpServers")
            .map_or(value.get("servers").is_some(), |servers| {
                !servers.is_object()
            })
        {
            exam.report(
                "mcp-invalid",
                &document.at,
                "there is no `mcpServers` object: Claude Code finds no server",
                r#"write {"mcpServers": {"NAME": {…}}}"#,
            );
        }
        let listed = value["mcpServers"].as_object().into_iter().flatten();
        servers.extend(listed.map(|(name, server)| {
            (
                name.clone(),
                server.clone(),
                document.locate(&format!("/mcpServers/{name}")),
            )
        }));
    }
    servers.extend(personal(exam));
    let off = settings
        .get("disabledMcpjsonServers")
        .and_then(|(_, names)| names.as_array());
    servers.retain(|(name, _, at)| {
        at.path != FILE || !off.is_some_and(|off| off.contains(&json!(name)))
    });

    let guards = exam.guards();
    for (name, server, at) in &servers {
        match (
            server["command"].as_str(),
            server.get("url"),
            server.get("type"),
        ) {
            (Some(program), ..)
                if !program.contains(['$', '/']) && which::which(program).is_err() =>
            {
                exam.report(
                    "mcp-launcher-missing",
                    at,
                    format!("`{program}` is not on PATH: the server `{name}` cannot start here"),
                    "install it",
                );
            }
            (None, None, _) | (None, _, None) => {
                exam.report(
                    "mcp-invalid",
                    at,
                    format!("the server `{name}` cannot start"),
                    "give it a `command`, or a `url` and a `type` such as `http`",
                );
            }
            _ => {}
        }
        let prefix = format!("mcp__{}", mcp_name(name));
        if !is_covered(&prefix, settings, &guards) {
            let owned = exam
                .lock
                .entries
                .get(&RelPath::known(FILE))
                .filter(|_| at.path == FILE);
            let is_ours =
                owned.is_some_and(|owned| owned.contains_key(&Place::key(&["mcpServers", name])));
            let message = format!(
                "no permission rule, hook or guard covers the tools of the server `{name}`"
            );
            let fix = format!(
                "list `{prefix}` or single tools under `permissions`, or run `orchex guard add {} --ask --tool '{prefix}__.*'`",
                mcp_name(name)
            );
            exam.report(
                if is_ours {
                    "mcp-package-uncovered"
                } else {
                    "mcp-uncovered"
                },
                at,
                message,
                fix,
            );
        }
    }
    servers
        .iter()
        .map(|(name, ..)| name)
        .collect::<BTreeSet<_>>()
        .len()
}

/// What `claude mcp add` wrote, for all projects or for this one. The rest of that file is the client's own state.
fn personal(exam: &Exam) -> Vec<(String, Value, At)> {
    let is_moved = env::var_os("CLAUDE_CONFIG_DIR").is_some_and(|folder| !folder.is_empty());
    let folder = if is_moved {
        exam.user.clone()
    } else {
        dirs::home_dir()
    };
    let Some(file) = folder.and_then(|folder| exam.read(&folder.join(".claude.json"))) else {
        return Vec::new();
    };
    let state: Value = json::parse(&file.text, "").unwrap_or_default();
    let scopes = [
        &state,
        &state["projects"][&*exam.project.root.to_string_lossy()],
    ];
    let servers = scopes
        .into_iter()
        .filter_map(|scope| scope["mcpServers"].as_object())
        .flatten();
    servers
        .map(|(name, server)| {
            (
                name.clone(),
                server.clone(),
                file.at
                    .line(text::line_of(&file.text, &format!("\"{name}\""))),
            )
        })
        .collect()
}

fn is_covered(prefix: &str, settings: &Settings, guards: &GuardSet) -> bool {
    let (tools, any_tool) = (format!("{prefix}__"), format!("{prefix}__tool"));
    let names_it = |pattern: &str| {
        pattern.contains(&tools)
            || Matcher::new(pattern).is_ok_and(|matcher| matcher.matches(&any_tool))
    };
    let mut rules = settings.limits.iter().chain(&settings.allowed);
    // Our dispatcher sees every tool, but checks a server only through a guard.
    let mut hooks = settings.hooks.iter().filter(|hook| {
        matches!(&*hook.event, "PreToolUse" | "PermissionRequest")
            && !hook.action.starts_with("orchex hook")
    });
    let mut targets = guards
        .guards
        .iter()
        .flat_map(|guard| [&guard.deny, &guard.ask])
        .flatten();
    rules.any(|rule| rule == prefix || rule.starts_with(&tools) || wildcard(rule, &any_tool))
        || hooks.any(|hook| names_it(&hook.matcher))
        || targets.any(|target| target.tool.iter().any(|pattern| names_it(pattern)))
}
