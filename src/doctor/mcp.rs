//! MCP servers that cannot start, or that nothing keeps in check.

use std::collections::BTreeSet;

use serde_json::Value;

use super::checker::{self, Checker};
use super::document::JsonFile;
use super::file::File;
use super::finding::{FindingId, Site};
use super::settings::Settings;
use crate::base::decode::Text;
use crate::base::folders;
use crate::base::wildcard::wildcard;
use crate::base::{json, locate};
use crate::clients::claude::MCP_FILE;
use crate::log::inventory::mcp_name;
use crate::model::matcher::Matcher;
use crate::model::place::Place;

struct Server {
    name: String,
    entry: Value,
    site: Site,
}

/// The project's `.mcp.json`. An absent file is an empty one, into which a repair may move servers.
pub fn load(checker: &Checker) -> Option<JsonFile> {
    let path = checker.project.path(MCP_FILE);
    let file = if path.symlink_metadata().is_ok() {
        checker.read(&path)?
    } else {
        File {
            site: checker.site(&path),
            path,
            text: Text::default(),
        }
    };
    JsonFile::parse(
        checker,
        &file,
        "Claude Code starts none of its servers".into(),
    )
}

/// Returns the number of servers.
pub fn check(checker: &Checker, mcp_file: Option<&JsonFile>, settings: &Settings) -> usize {
    for name in [".claude/.mcp.json", ".claude/mcp.json"] {
        let stray = checker.project.path(name);
        if stray.is_file() {
            checker.report(
                FindingId::FileNotLoaded,
                &checker.site(&stray),
                "Claude Code does not look for MCP servers here",
                "move them to .mcp.json in the project's root",
            );
        }
    }

    let mut servers = Vec::new();
    if let Some(file) = mcp_file {
        file.save(checker);
        servers = project_servers(checker, file);
    }
    if let Some((_, Value::Array(disabled))) = settings.get("disabledMcpjsonServers") {
        servers.retain(|server| !disabled.iter().any(|name| *name == server.name));
    }
    servers.extend(personal_servers(checker));

    for server in &servers {
        check_start(checker, server);
        check_coverage(checker, settings, server);
    }
    let names: BTreeSet<_> = servers.iter().map(|server| &server.name).collect();
    names.len()
}

fn project_servers(checker: &Checker, JsonFile { document, value }: &JsonFile) -> Vec<Server> {
    let listed = value.get("mcpServers");
    if let Some(Value::Object(servers)) = listed {
        let server = |(name, entry): (&String, &Value)| Server {
            name: name.clone(),
            entry: entry.clone(),
            site: document.locate(&format!("/mcpServers/{name}")),
        };
        return servers.iter().map(server).collect();
    }
    // `servers` is what other clients call the key.
    if listed.is_some() || value.get("servers").is_some() {
        checker.report(
            FindingId::McpInvalid,
            &document.site,
            "there is no `mcpServers` object: Claude Code finds no server",
            r#"write {"mcpServers": {"NAME": {…}}}"#,
        );
    }
    Vec::new()
}

/// What `claude mcp add` wrote, for all projects or for this one. The rest of that file is the
/// client's own state.
fn personal_servers(checker: &Checker) -> Vec<Server> {
    let folder = match checker::moved_user_folder() {
        Some(_) => checker.user_folder.clone(),
        None => folders::home(),
    };
    let Some(file) = folder.and_then(|folder| checker.read(&folder.join(".claude.json"))) else {
        return Vec::new();
    };
    let state: Value = json::parse(file.content(), "").unwrap_or_default();
    let root = checker.project.root.to_string_lossy();

    let mut servers = Vec::new();
    for keys in [&["mcpServers"][..], &["projects", &root, "mcpServers"]] {
        let Some(Value::Object(listed)) = json::at(&state, keys) else {
            continue;
        };
        for (name, entry) in listed {
            let line = locate::in_json(file.content(), &[keys, &[name.as_str()]].concat());
            servers.push(Server {
                name: name.clone(),
                entry: entry.clone(),
                site: file.site.on_line(line),
            });
        }
    }
    servers
}

fn check_start(checker: &Checker, Server { name, entry, site }: &Server) {
    if let Some(program) = entry["command"].as_str() {
        if !program.contains(['$', '/']) && which::which(program).is_err() {
            let message =
                format!("`{program}` is not on PATH: the server `{name}` cannot start here");
            checker.report(FindingId::McpLauncherMissing, site, message, "install it");
        }
    } else if entry.get("url").is_none() || entry.get("type").is_none() {
        let message = format!("the server `{name}` cannot start");
        let fix = "give it a `command`, or a `url` and a `type` such as `http`";
        checker.report(FindingId::McpInvalid, site, message, fix);
    }
}

fn check_coverage(checker: &Checker, settings: &Settings, Server { name, site, .. }: &Server) {
    let name_in_tools = mcp_name(name);
    let prefix = format!("mcp__{name_in_tools}");
    if is_covered(checker, settings, &prefix) {
        return;
    }
    let place = Place::key(&["mcpServers", name]);
    let id = if site.path == MCP_FILE && checker.is_generated(MCP_FILE, &place) {
        FindingId::McpPackageUncovered
    } else {
        FindingId::McpUncovered
    };
    let message =
        format!("no permission rule, hook or guard covers the tools of the server `{name}`");
    let fix = format!(
        "list `{prefix}` or single tools under `permissions`, \
         or run `orchex guard add {name_in_tools} --ask --tool '{prefix}__.*'`"
    );
    checker.report(id, site, message, fix);
}

fn is_covered(checker: &Checker, settings: &Settings, prefix: &str) -> bool {
    let tool_start = format!("{prefix}__");
    let any_tool = format!("{prefix}__tool");
    let names_a_tool = |pattern: &str| {
        pattern.contains(&tool_start)
            || Matcher::new(pattern).is_ok_and(|matcher| matcher.matches(&any_tool))
    };

    let mut rules = settings.limits.iter().chain(&settings.allowed);
    // Our own hook sees every tool, but checks a server only through a guard.
    let mut hooks = settings
        .hooks
        .iter()
        .filter(|hook| hook.can_refuse_a_tool() && !hook.is_ours());
    let mut guarded = checker
        .guard_targets()
        .into_iter()
        .flat_map(|target| target.tool.iter());
    rules.any(|rule| rule == prefix || rule.starts_with(&tool_start) || wildcard(rule, &any_tool))
        || hooks.any(|hook| names_a_tool(&hook.matcher))
        || guarded.any(|pattern| names_a_tool(pattern))
}
