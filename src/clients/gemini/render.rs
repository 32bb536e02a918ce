//! Items in the formats of Gemini.

use anyhow::Result;
use serde_json::json;

use super::{OWN_SKILLS, SETTINGS, SPEC, context, policies};
use crate::base::edit::toml;
use crate::base::path::RelPath;
use crate::clients::shared::agents::{self, Named};
use crate::clients::shared::{self, hook_entries, rules_block, skills};
use crate::clients::{Fate, RenderEnv, Rendering};
use crate::model::document::{Document, ToolAccess};
use crate::model::item::{Body, Item};
use crate::model::output::Output;
use crate::model::place::Place;
use crate::model::tool_name::ToolName;

pub fn all(items: &[Item], env: &RenderEnv) -> Result<Rendering> {
    let mut out = Rendering::default();
    rules_block::write(items, env, &mut out)?;
    out.outputs.extend(context::setting(env.project));
    skills::write(items, env, &[], &mut out)?;
    // Started in a scope, it sees no skill from further up. In this folder no other client looks.
    skills::write_to(OWN_SKILLS, env.inherited.iter().copied(), &mut out)?;
    for agent in agents::named(items, agents::is_slug, &mut out) {
        write_agent(&agent, &mut out)?;
    }
    for item in items {
        if let Body::Command(command) = &item.body {
            write_command(item, command, &mut out)?;
        }
    }
    policies::write(items, &mut out)?;
    hook_entries::write(items, env, &mut out)?;
    for (item, server) in shared::servers(items, env) {
        out.record(
            item,
            Fate::with_losses(&shared::server_losses(server), false),
        );
        let place = Place::key(&["mcpServers", &item.name]);
        out.outputs.push(Output::entry(
            RelPath::known(SETTINGS),
            place,
            json!(shared::common_keys(server)),
            item.origin.clone(),
        ));
    }
    Ok(out)
}

pub fn agent_file(name: &str) -> String {
    format!(".gemini/agents/{name}.md")
}

fn write_agent(named: &Named, out: &mut Rendering) -> Result<()> {
    let access = named.agent.tools();
    let tools = translate_tools(&access);
    let mut head = json!({ "name": named.name, "description": named.description });
    if access.is_restricted() {
        head["tools"] = tools.names.into();
    }
    named.write(&agent_file(&named.name), &head, out)?;

    let loss = "tools that Gemini lacks, or cannot narrow to a pattern, are left out";
    named.record(
        if tools.is_narrower { Some(loss) } else { None },
        false,
        out,
    );
    Ok(())
}

struct Tools {
    names: Vec<String>,
    /// Something that the agent was allowed is left out.
    is_narrower: bool,
}

/// Never wider than asked: `Bash(npm test:*)` is left out, and does not become the whole shell.
fn translate_tools(access: &ToolAccess) -> Tools {
    // A subagent of Gemini cannot start another.
    let own_tools = || {
        SPEC.hooks
            .tools()
            .iter()
            .filter(|(ours, _)| *ours != ToolName::Agent)
    };
    let mut names: Vec<String> = own_tools()
        .filter(|(ours, _)| access.allows(ours))
        .map(|(_, theirs)| (*theirs).to_owned())
        .collect();
    let mut is_narrower = access.allowed.iter().any(|entry| {
        entry != "*"
            && server_tool(entry).is_none()
            && !own_tools().any(|(ours, _)| ours.as_str() == entry)
    });

    let mut wanted: Vec<String> = access
        .allowed
        .iter()
        .filter_map(|entry| server_tool(entry))
        .collect();
    if access.allows_all {
        wanted.push("mcp_*".into());
    }
    let denied: Vec<String> = access
        .denied
        .iter()
        .filter_map(|entry| server_tool(entry))
        .collect();
    for name in wanted {
        // Gemini has no list of denied tools, so whatever overlaps a denied one goes whole.
        if denied
            .iter()
            .any(|denied| covers(denied, &name) || covers(&name, denied))
        {
            is_narrower |= name.ends_with('*');
        } else {
            names.push(name);
        }
    }
    Tools { names, is_narrower }
}

/// Gemini's spelling of `mcp__SERVER__TOOL` or `mcp__SERVER`.
fn server_tool(entry: &str) -> Option<String> {
    Some(match shared::server_and_tool(entry)? {
        ("*", _) => "mcp_*".into(),
        (server, tool) => format!("mcp_{server}_{tool}"),
    })
}

fn covers(pattern: &str, name: &str) -> bool {
    pattern == name
        || pattern
            .strip_suffix('*')
            .is_some_and(|stem| name.starts_with(stem))
}

fn write_command(item: &Item, command: &Document, out: &mut Rendering) -> Result<()> {
    let body = command.body();
    if body.contains("!{") || body.contains("@{") {
        out.record(
            item,
            Fate::dropped("Gemini would run or expand the `!{` or `@{` in its text"),
        );
        return Ok(());
    }

    let description = shared::description_or(command, &item.name);
    let fields =
        json!({ "description": description, "prompt": body.replace("$ARGUMENTS", "{{args}}") });
    let path = RelPath::new(&format!(".gemini/commands/{}.toml", item.name))?;
    out.outputs.push(Output::file(
        path,
        toml::to_string(&fields)?,
        item.origin.translated(),
    ));

    let is_lossy = ["!`", "$1", "$0"]
        .iter()
        .any(|syntax| body.contains(syntax));
    let fate = if is_lossy {
        Fate::degraded("numbered arguments and inline shell are not expanded")
    } else {
        Fate::Delivered
    };
    out.record(item, fate);
    Ok(())
}
