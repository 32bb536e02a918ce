//! Items in the formats of Codex.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::{CONFIG, INSTRUCTIONS, servers};
use crate::base::diagnostic::{Code, Diagnostic, Location};

use crate::base::edit::{block, toml};
use crate::base::path::{self, RelPath};
use crate::clients::shared::{self, hook_entries, rules_block, skills};
use crate::clients::{DeliveryKind, Fate, RenderEnv, Rendering};
use crate::model::document::Agent;
use crate::model::item::{Body, Item};
use crate::model::output::Output;
use crate::model::place::Place;
use crate::model::server::Server;
use crate::model::tool_name::ToolName;

/// Codex cuts `AGENTS.md` here, unless `project_doc_max_bytes` says otherwise.
const INSTRUCTIONS_LIMIT: usize = 32_768;

pub fn all(items: &[Item], env: &RenderEnv) -> Result<Rendering> {
    let mut out = Rendering::default();
    if let Some(size) = rules_block::write(items, env, &mut out)? {
        check_length(size, env, &mut out)?;
    }
    skills::write(items, env, &mut out)?;
    for item in items {
        match &item.body {
            Body::Skill(skill) => out.record(item, skills::fate(skill)),
            Body::Agent(agent) => write_agent(item, agent, &mut out)?,
            Body::Command(_) => out.record(
                item,
                Fate::dropped("Codex has no project commands; make it a skill"),
            ),
            Body::Setting(setting) => out.record(item, shared::setting_dropped(setting)),
            Body::Rule(_)
            | Body::Attachment(_)
            | Body::Asset(_)
            | Body::Hook(_)
            | Body::Server(_) => {}
        }
    }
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

fn write_agent(item: &Item, agent: &Agent, out: &mut Rendering) -> Result<()> {
    let name = agent.name().unwrap_or(item.short_name());
    let (Some(description), Ok(())) = (agent.description(), path::check_name(name)) else {
        out.record_as(
            DeliveryKind::Agent,
            name,
            Fate::dropped(shared::UNUSABLE_AGENT),
        );
        return Ok(());
    };

    let tools = agent.tools();
    let may_write = tools.allows(&ToolName::Edit) || tools.allows(&ToolName::Write);
    let fields = AgentFile {
        name,
        description,
        sandbox_mode: if may_write { None } else { Some("read-only") },
        developer_instructions: format!("{}\n", agent.own_instructions()),
    };
    let text = toml::to_string(&json!(fields))?;
    out.outputs.push(Output::file(
        RelPath::new(&agent_file(name))?,
        text,
        item.origin.translated(),
    ));

    let mut losses = shared::agent_losses(agent);
    if tools.is_restricted() {
        losses.push("Codex has no tool list, and does not enforce an agent's read-only sandbox");
    }
    let widens_access = agent.has_mode_or_hooks() || tools.is_restricted();
    out.record_as(
        DeliveryKind::Agent,
        name,
        Fate::with_losses(&losses, widens_access),
    );
    Ok(())
}

fn write_server(item: &Item, server: &Server, out: &mut Rendering) {
    match servers::table(server) {
        Ok(table) => {
            out.record(
                item,
                Fate::with_losses(&shared::server_losses(server), false),
            );
            let place = Place::key(&["mcp_servers", &item.name]);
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
