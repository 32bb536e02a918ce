//! Items in the formats of Copilot. It reads much of what is written for other clients, and gets
//! no second copy of that.

use anyhow::Result;
use serde_json::{Value, json};

use super::{AGENTS, COMMANDS, HOOKS, RULES};
use crate::base::json;
use crate::base::path::RelPath;
use crate::clients::claude::{self, layout};
use crate::clients::shared::agents::{self, Named};
use crate::clients::shared::{self, hook_entries, imports, permissions, rules_block, skills};
use crate::clients::{ClientId, Fate, RenderEnv, Rendering};
use crate::model::document::{Document, Rule, ToolAccess};
use crate::model::item::{Body, Item, Kind};
use crate::model::output::{Origin, Output};
use crate::model::tool_name::ToolName;

/// Those that it knows by Claude Code's names.
const TOOLS: [ToolName; 10] = [
    ToolName::Bash,
    ToolName::Read,
    ToolName::Edit,
    ToolName::Write,
    ToolName::Grep,
    ToolName::Glob,
    ToolName::WebFetch,
    ToolName::WebSearch,
    ToolName::TodoWrite,
    ToolName::Agent,
];

const TWICE_BY_IMPORT: &str =
    "it arrives twice, since CLAUDE.md imports AGENTS.md; remove that line";
const TWICE_BY_SHARING: &str =
    "it arrives twice, from your file and from its shared copy; make it a facet";

pub fn all(items: &[Item], env: &RenderEnv) -> Result<Rendering> {
    let mut out = Rendering::default();
    let has_claude = env.project.targets().contains(&ClientId::CLAUDE);
    let is_block_imported = is_block_imported(env)?;
    for item in items {
        let is_in_claudes_folder = has_claude || item.origin.is_hand_made();
        match &item.body {
            Body::Rule(rule) if env.is_served_by_another && rule.paths().is_empty() => {
                let mut losses = Vec::new();
                if is_block_imported {
                    losses.push(TWICE_BY_IMPORT);
                }
                if item.origin.is_hand_made() {
                    losses.push(TWICE_BY_SHARING);
                }
                out.record(item, Fate::with_losses(&losses, false));
            }
            Body::Rule(_) if env.is_served_by_another || is_in_claudes_folder => {
                out.record(item, Fate::Delivered);
            }
            Body::Rule(rule) => write_rule(item, rule, env, &mut out)?,
            Body::Command(command) => write_command(item, command, is_in_claudes_folder, &mut out)?,
            _ => {}
        }
    }
    skills::write(
        items,
        env,
        &[skills::BY_USER_ONLY, "allowed-tools"],
        &mut out,
    )?;
    for agent in agents::named(items, agents::is_slug, &mut out) {
        write_agent(&agent, &mut out)?;
    }
    for (item, server) in shared::servers(items, env) {
        claude::write_server(item, server, env, &mut out);
    }
    // A project can set no permission rule for it.
    permissions::translate(items, &mut out, |_, _, _| None);
    write_hooks(items, env, &mut out)?;
    Ok(out)
}

/// Whether another target's block reaches it through `CLAUDE.md` too.
fn is_block_imported(env: &RenderEnv) -> Result<bool> {
    let project = env.project;
    let memory = project.path(claude::memory::FILE);
    if !env.is_served_by_another || memory.is_symlink() {
        return Ok(false);
    }
    let imported = imports::follow(&[memory], project.reader())?;
    Ok(imported
        .iter()
        .any(|file| file.ends_with(rules_block::COMMON_FILE)))
}

fn write_rule(item: &Item, rule: &Rule, env: &RenderEnv, out: &mut Rendering) -> Result<()> {
    out.record(item, Fate::Delivered);
    // In a folder below the root it looks only at Claude Code's place.
    if env.scope.folder().is_some() {
        let file = layout::main_file(Kind::Rule, &item.name)?;
        out.outputs.push(Output::file(
            file,
            rule.document.data.clone(),
            item.origin.clone(),
        ));
        return Ok(());
    }
    let globs = Some(rule.paths().join(",")).filter(|globs| !globs.is_empty());
    let head = json!({ "applyTo": globs.as_deref().unwrap_or("**") });
    let path = RelPath::new(&format!("{RULES}{}.instructions.md", item.name))?;
    out.outputs
        .push(translated(item, path, &head, &rule.document)?);
    Ok(())
}

/// Copilot has no commands. It takes Claude Code's for skills, and advises skills for its own.
fn write_command(
    item: &Item,
    command: &Document,
    is_there: bool,
    out: &mut Rendering,
) -> Result<()> {
    out.record(
        item,
        Fate::degraded("it is a skill there, whose text is not expanded"),
    );
    if is_there {
        return Ok(());
    }
    let name = item.name.replace('/', "-");
    let description = shared::description_or(command, &name);
    let head = json!({ "name": name, "description": description, skills::BY_USER_ONLY: true });
    let path = RelPath::new(&format!("{COMMANDS}{name}/SKILL.md"))?;
    out.outputs.push(translated(item, path, &head, command)?);
    Ok(())
}

fn translated(item: &Item, path: RelPath, head: &Value, document: &Document) -> Result<Output> {
    let text = shared::markdown(head, &document.body())?;
    Ok(Output::file(path, text, item.origin.translated()))
}

pub fn agent_file(name: &str) -> String {
    format!("{AGENTS}{name}.agent.md")
}

/// This file wins over Claude Code's, whose `model` it would use and whose `disallowedTools` not.
fn write_agent(named: &Named, out: &mut Rendering) -> Result<()> {
    let access = named.agent.tools();
    let mut head = json!({
        "name": named.name,
        "description": named.description,
        "include-custom-instructions": true,
    });
    let tools = tools(&access);
    if access.is_restricted() {
        head["tools"] = json!(tools);
    }
    named.write(&agent_file(&named.name), &head, out)?;

    let is_narrower =
        access.is_restricted() && (access.allows_all || tools.len() < access.allowed.len());
    let loss = "tools that Copilot lacks, or cannot narrow to a pattern, are left out";
    named.record(if is_narrower { Some(loss) } else { None }, false, out);
    Ok(())
}

fn tools(access: &ToolAccess) -> Vec<String> {
    let own = TOOLS.iter().filter(|tool| access.allows(tool));
    let mut names: Vec<String> = own.map(|tool| tool.as_str().into()).collect();
    for entry in &access.allowed {
        if let Some((server, tool)) = shared::server_and_tool(entry)
            && !access
                .denied
                .iter()
                .any(|it| it.starts_with(entry.trim_end_matches('*')) || entry.starts_with(it))
        {
            names.push(format!("{server}/{tool}"));
        }
    }
    names
}

/// Without matchers, which VS Code ignores. The dispatcher applies them.
fn write_hooks(items: &[Item], env: &RenderEnv, out: &mut Rendering) -> Result<()> {
    let mut hooks = json::Map::new();
    for entry in hook_entries::entries(items, env, out)? {
        let list = hooks.entry(entry.event).or_insert_with(|| json!([]));
        if let Some(list) = list.as_array_mut() {
            list.push(json!(entry.call));
        }
    }
    let file = format!("{:#}\n", json!({ "version": 1, "hooks": hooks }));
    out.outputs
        .push(Output::file(RelPath::known(HOOKS), file, Origin::default()));
    Ok(())
}
