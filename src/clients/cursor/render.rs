//! Items in the formats of Cursor.

use anyhow::Result;
use serde_json::{Value, json};

use super::{HOOKS, PERMISSIONS, RULES, SERVERS};
use crate::base::path::RelPath;
use crate::base::text;
use crate::clients::shared::agents::{self, Named};
use crate::clients::shared::permissions::{self, Limit};
use crate::clients::shared::{self, hook_entries, skills};
use crate::clients::{Fate, RenderEnv, Rendering};
use crate::model::document::{Document, Rule};
use crate::model::item::{Body, Item};
use crate::model::level::Level;
use crate::model::output::{Content, Origin, Output};
use crate::model::place::Place;
use crate::model::tool_name::ToolName;

/// The CLI's file must have both lists. This entry grants nothing that it does not have anyway.
const HARMLESS_GRANT: &str = "Read(.claude/orchestra.json)";

pub fn all(items: &[Item], env: &RenderEnv) -> Result<Rendering> {
    let mut out = Rendering::default();
    for item in items {
        match &item.body {
            Body::Rule(rule) => write_rule(item, rule, env, &mut out)?,
            Body::Command(command) => write_command(item, command, &mut out)?,
            _ => {}
        }
    }
    skills::write(items, env, &[skills::BY_USER_ONLY], &mut out)?;
    for agent in agents::named(items, agents::is_slug, &mut out) {
        write_agent(&agent, &mut out)?;
    }
    for (item, server) in shared::servers(items, env) {
        out.record(item, shared::fate_without_defaults(server));
        let place = Place::key(&["mcpServers", &item.name]);
        let value = shared::with_variables(&json!(shared::common_keys(server)), |name| {
            format!("${{env:{name}}}")
        });
        out.outputs.push(Output::entry(
            RelPath::known(SERVERS),
            place,
            value,
            item.origin.clone(),
        ));
    }
    write_permissions(items, &mut out);
    write_hooks(items, env, &mut out)?;
    Ok(out)
}

/// Its frontmatter is read line by line, and is no YAML: the globs take no quotes.
fn write_rule(item: &Item, rule: &Rule, env: &RenderEnv, out: &mut Rendering) -> Result<()> {
    out.record(item, Fate::Delivered);
    let head = match rule.paths().join(",").replace(['\r', '\n'], " ") {
        globs if !globs.is_empty() => format!("globs: {globs}\nalwaysApply: false"),
        _ if env.is_served_by_another => return Ok(()),
        _ => "alwaysApply: true".into(),
    };
    let text = format!("---\n{head}\n---\n\n{}\n", rule.document.body());
    let path = RelPath::new(&format!("{RULES}{}.mdc", item.name))?;
    out.outputs
        .push(Output::file(path, text, item.origin.translated()));
    Ok(())
}

fn write_command(item: &Item, command: &Document, out: &mut Rendering) -> Result<()> {
    let body = command.body();
    let is_lossy = ["$ARGUMENTS", "$1", "!`"]
        .iter()
        .any(|syntax| body.contains(syntax));
    let fate = if is_lossy {
        Fate::degraded("arguments and inline shell are not expanded")
    } else {
        Fate::Delivered
    };
    out.record(item, fate);
    let path = RelPath::new(&format!(".cursor/commands/{}.md", item.name))?;
    out.outputs
        .push(Output::file(path, body + "\n", item.origin.translated()));
    Ok(())
}

pub fn agent_file(name: &str) -> String {
    format!(".cursor/agents/{name}.md")
}

fn write_agent(named: &Named, out: &mut Rendering) -> Result<()> {
    let access = named.agent.tools();
    let description = text::one_line(named.description);
    let mut head = json!({ "name": named.name, "description": description });
    if !agents::may_edit(&access) {
        head["readonly"] = true.into();
    }
    named.write(&agent_file(&named.name), &head, out)?;
    let is_wider = access.is_restricted();
    let loss = "of its list of tools, only `readonly` is kept";
    named.record(if is_wider { Some(loss) } else { None }, is_wider, out);
    Ok(())
}

fn write_permissions(items: &[Item], out: &mut Rendering) {
    let entry = |list: &str, rule: &str, origin| {
        let place = Place::item(&["permissions", list], rule);
        Output::entry(RelPath::known(PERMISSIONS), place, rule.into(), origin)
    };
    permissions::translate(items, out, |item, limit, out| {
        if limit.level != Level::Deny {
            return None;
        }
        let rule = permission(limit)?;
        out.outputs
            .push(entry("allow", HARMLESS_GRANT, Origin::default().into()));
        out.outputs.push(entry("deny", &rule, item.origin.clone()));
        Some(Fate::with_losses(
            &["it holds in Cursor's CLI, and not in the editor"],
            true,
        ))
    });
}

fn permission(limit: &Limit) -> Option<String> {
    if let Some((server, tool)) = limit.server_tool() {
        return Some(format!("Mcp({server}:{tool})"));
    }
    Some(match limit.rule.tool {
        ToolName::Bash => match limit.command().split_once(' ') {
            None => format!("Shell({})", limit.command()),
            Some((program, "*")) => format!("Shell({program})"),
            Some((program, rest)) => format!("Shell({program}:{})", rest.replace(" *", "*")),
        },
        ToolName::Read => format!("Read({})", limit.glob()?),
        ToolName::Edit => format!("Write({})", limit.glob()?),
        ToolName::WebFetch => {
            let domain = limit
                .rule
                .pattern
                .map_or(Some("*"), |it| it.strip_prefix("domain:"));
            format!("WebFetch({})", domain?)
        }
        _ => return None,
    })
}

/// Without matchers, since Cursor has other names for tools. The dispatcher applies them.
fn write_hooks(items: &[Item], env: &RenderEnv, out: &mut Rendering) -> Result<()> {
    let version = Place::key(&["version"]);
    out.outputs.push(Output::entry(
        RelPath::known(HOOKS),
        version,
        1.into(),
        Origin::default(),
    ));
    for entry in hook_entries::entries(items, env, out)? {
        let handler: Value =
            json!({ "command": entry.call.command, "timeout": entry.call.timeout });
        out.outputs.push(Output {
            slot: entry.slot,
            content: Content::Entry(handler),
            origin: Origin::default().into(),
        });
    }
    Ok(())
}
