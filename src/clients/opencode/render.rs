//! Items in the formats of OpenCode.

use anyhow::Result;
use serde_json::{Value, json};

use super::permissions::{self, permission_name};
use super::{COMMANDS, CONFIG, PLUGIN, SPEC};
use crate::base::json;
use crate::base::path::RelPath;
use crate::clients::claude::memory;
use crate::clients::shared::agents::{self, Named};
use crate::clients::shared::{self, hook_entries, rules_block, skills};
use crate::clients::{Fate, RenderEnv, Rendering};
use crate::model::document::{Document, ToolAccess};
use crate::model::hook_call;
use crate::model::item::{Body, Item};
use crate::model::output::{Origin, Output};
use crate::model::place::Place;
use crate::model::server::Server;

const TEMPLATE: &str = include_str!("plugin.js");
const SETTINGS_MARK: &str = "\"__SETTINGS__\"";

pub fn all(items: &[Item], env: &RenderEnv) -> Result<Rendering> {
    let mut out = Rendering::default();
    rules_block::write(items, env, &mut out)?;
    skills::write(items, env, &[skills::BY_USER_ONLY], &mut out)?;
    for skill in skills::by_user_only(items) {
        out.outputs.push(setting(
            skill,
            &["permission", "skill", &skill.name],
            "deny".into(),
        ));
    }
    let servers = shared::servers(items, env);
    let names: Vec<&str> = servers.iter().map(|(item, _)| item.name.as_str()).collect();
    for agent in agents::named(items, agents::is_slug, &mut out) {
        write_agent(&agent, &names, &mut out)?;
    }
    for item in items {
        if let Body::Command(command) = &item.body {
            write_command(item, command, &mut out)?;
        }
    }
    for (item, server) in servers {
        out.record(item, shared::fate_without_defaults(server));
        out.outputs
            .push(setting(item, &["mcp", &item.name], definition(server)));
    }
    permissions::write(items, env, &mut out);
    out.outputs.extend(hidden_instructions(items, env)?);
    write_plugin(items, env, &mut out)?;
    Ok(out)
}

/// It reads `CLAUDE.md` only where there is no `AGENTS.md`, and orchex's rules make one.
fn hidden_instructions(items: &[Item], env: &RenderEnv) -> Result<Option<Output>> {
    let has_rules = items.iter().any(|it| matches!(it.body, Body::Rule(_)));
    if !has_rules || env.project.root().is_some() || !memory::is_the_only_own_text(env.project)? {
        return Ok(None);
    }
    Ok(Some(Output::entry(
        RelPath::known(CONFIG),
        Place::item(&["instructions"], memory::FILE),
        memory::FILE.into(),
        Origin::default(),
    )))
}

pub fn setting(item: &Item, keys: &[&str], value: Value) -> Output {
    Output::entry(
        RelPath::known(CONFIG),
        Place::key(keys),
        value,
        item.origin.clone(),
    )
}

fn definition(server: &Server) -> Value {
    let mut fields = if let Some(url) = &server.url {
        json!({ "type": "remote", "url": url })
    } else {
        let words = server
            .command
            .iter()
            .cloned()
            .chain(server.args.iter().map(json::plain));
        json!({ "type": "local", "command": words.collect::<Vec<_>>() })
    };
    for (key, values) in [("environment", &server.env), ("headers", &server.headers)] {
        for (name, value) in values {
            fields[key][name] = json::plain(value).into();
        }
    }
    shared::with_variables(&fields, |name| format!("{{env:{name}}}"))
}

pub fn agent_file(name: &str) -> String {
    format!(".opencode/agents/{name}.md")
}

fn write_agent(named: &Named, servers: &[&str], out: &mut Rendering) -> Result<()> {
    let access = named.agent.tools();
    let mut head = json!({ "description": named.description, "mode": "subagent" });
    for name in denied_tools(&access, servers) {
        head["permission"][name] = "deny".into();
    }
    named.write(&agent_file(&named.name), &head, out)?;

    let has_pattern = access
        .allowed
        .iter()
        .chain(&access.denied)
        .any(|entry| entry.contains('('));
    let loss = "a tool that is narrowed to a pattern is left out";
    named.record(if has_pattern { Some(loss) } else { None }, false, out);
    Ok(())
}

/// Only denials, since what an agent is allowed would override the project's own rules.
fn denied_tools(access: &ToolAccess, servers: &[&str]) -> Vec<String> {
    let mut denied = Vec::new();
    for (ours, _) in SPEC.hooks.tools() {
        let may_edit = ours.is_edit() && agents::may_edit(access);
        if !access.allows(ours) && !may_edit {
            denied.extend(permission_name(ours).map(String::from));
        }
    }
    for server in servers {
        let start = format!("mcp__{server}");
        let is_named = access.allowed.iter().any(|entry| entry.starts_with(&start));
        if !(access.allows_all || is_named) || access.denied.iter().any(|it| it.starts_with(&start))
        {
            denied.push(format!("{}_*", shared::plain_name(server)));
        }
    }
    denied
}

fn write_command(item: &Item, command: &Document, out: &mut Rendering) -> Result<()> {
    out.record(item, Fate::Delivered);
    let head = json!({ "description": shared::description_or(command, &item.name) });
    let path = RelPath::new(&format!("{COMMANDS}{}.md", item.name))?;
    let text = shared::markdown(&head, &command.body())?;
    out.outputs
        .push(Output::file(path, text, item.origin.translated()));
    Ok(())
}

fn write_plugin(items: &[Item], env: &RenderEnv, out: &mut Rendering) -> Result<()> {
    let mut seconds = json::Map::new();
    for entry in hook_entries::entries(items, env, out)? {
        if !entry.call.command.starts_with(hook_call::SYNC) {
            seconds.insert(entry.event.into(), entry.call.timeout.into());
        }
    }
    let settings = json!({ "notInstalled": hook_entries::not_installed(env), "seconds": seconds });
    let text = TEMPLATE.replace(SETTINGS_MARK, &json!(settings.to_string()).to_string());
    out.outputs.push(Output::file(
        RelPath::known(PLUGIN),
        text,
        Origin::default(),
    ));
    Ok(())
}
