//! Items in the formats of Codex.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::{CONFIG, INSTRUCTIONS, rules, servers};
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::edit::{block, toml};
use crate::base::path::{self, RelPath};
use crate::clients::shared::agents::{self, Named};
use crate::clients::shared::{self, hook_entries, rules_block, skills};
use crate::clients::{DeliveryKind, Fate, RenderEnv, Rendering};
use crate::model::item::{Body, Item};
use crate::model::output::{Origin, Output};
use crate::model::place::Place;
use crate::model::server::Server;

/// Codex cuts `AGENTS.md` here, unless `project_doc_max_bytes` says otherwise.
const INSTRUCTIONS_LIMIT: usize = 32_768;

/// Starts the first line of an agent's file. Codex has no list of tools, so orchex's hook reads it there.
pub const TOOLS_NOTE: &str = "# Tools, enforced by orchex: ";

pub fn all(items: &[Item], env: &RenderEnv) -> Result<Rendering> {
    let mut out = Rendering::default();
    if let Some(size) = rules_block::write(items, env, &mut out)? {
        check_length(size, env, &mut out)?;
    }
    let folder = skills::write(items, env, &[skills::BY_USER_ONLY], &mut out)?;
    write_invocation_policies(items, folder, &mut out)?;
    for agent in agents::named(items, |name| path::check_name(name).is_ok(), &mut out) {
        write_agent(&agent, &mut out)?;
    }
    for item in items
        .iter()
        .filter(|item| matches!(item.body, Body::Command(_)))
    {
        out.record(
            item,
            Fate::dropped("Codex has no project commands; make it a skill"),
        );
    }
    rules::write(items, &mut out);
    hook_entries::write(items, env, &mut out)?;
    for (item, server) in shared::servers(items, env) {
        write_server(item, server, &mut out);
    }
    Ok(out)
}

fn check_length(block_size: usize, env: &RenderEnv, out: &mut Rendering) -> Result<()> {
    let reader = env.project.reader();
    let text = reader
        .editable(&env.project.path(INSTRUCTIONS))?
        .unwrap_or_default();
    let file = env.scope.place(INSTRUCTIONS)?;
    let own = block::outside(&file, &text.content)?;
    if own.len() + block_size > INSTRUCTIONS_LIMIT {
        let cut = Diagnostic::new(Code::Loss, "Codex reads only its first 32 KiB").help(format!(
            "shorten it, or raise `project_doc_max_bytes` in {CONFIG}"
        ));
        out.record_as(DeliveryKind::File, &file, Fate::degraded(&cut.to_string()));
        reader.warn(cut.at(Location::file(file)));
    }
    Ok(())
}

/// A skill that brings such a file was written for Codex too, and keeps its own.
fn write_invocation_policies(items: &[Item], folder: &str, out: &mut Rendering) -> Result<()> {
    let names: BTreeSet<&str> = items.iter().map(|item| item.name.as_str()).collect();
    for skill in skills::by_user_only(items) {
        let file = format!("{}/agents/openai.yaml", skill.name);
        if !names.contains(file.as_str()) {
            let policy = "policy:\n  allow_implicit_invocation: false\n".to_owned();
            let origin = Origin {
                parts: [].into(),
                ..skill.origin.translated()
            };
            out.outputs.push(Output::file(
                RelPath::new(folder)?.join(&file)?,
                policy,
                origin,
            ));
        }
    }
    Ok(())
}

pub fn agent_file(name: &str) -> String {
    format!(".codex/agents/{name}.toml")
}

#[derive(Serialize)]
struct AgentFile<'a> {
    name: &'a str,
    description: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    sandbox_mode: Option<&'a str>,
    developer_instructions: String,
}

fn write_agent(named: &Named, out: &mut Rendering) -> Result<()> {
    let tools = named.agent.tools();
    let may_edit = agents::may_edit(&tools);
    let fields = AgentFile {
        name: &named.name,
        description: named.description,
        sandbox_mode: if may_edit { None } else { Some("read-only") },
        developer_instructions: format!("{}\n", named.agent.own_instructions()),
    };
    let mut text = toml::to_string(&json!(fields))?;
    if tools.is_restricted() {
        text = format!("{TOOLS_NOTE}{}\n{text}", json!(tools));
        out.watches_every_tool = true;
    }
    let path = RelPath::new(&agent_file(&named.name))?;
    out.outputs
        .push(Output::file(path, text, named.item.origin.translated()));
    named.record(None, false, out);
    Ok(())
}

fn write_server(item: &Item, server: &Server, out: &mut Rendering) {
    match servers::table(&shared::common_keys(server)) {
        Ok(table) => {
            out.record(
                item,
                Fate::with_losses(&shared::server_losses(server), false),
            );
            let place = Place::key(&["mcp_servers", &shared::plain_name(&item.name)]);
            out.outputs.push(Output::entry(
                RelPath::known(CONFIG),
                place,
                table,
                item.origin.clone(),
            ));
        }
        Err(reason) => out.record(item, Fate::dropped(reason)),
    }
}
