//! Subagents and commands in the formats of Codex and Gemini.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Fate, Target};
use crate::base::edit::toml;
use crate::base::path::{self, RelPath};
use crate::base::{frontmatter, json, yaml};
use crate::clients::ClientId;
use crate::model::output::{Origin, Output, Part};
use crate::routing;

const MODEL_LOSS: &str = "its `model` is Claude's, so the client's own is used";

fn push(target: &mut Target, path: &str, text: String, from: &Output) -> Result<()> {
    // The lines have moved, and an edit here cannot be carried back to a facet.
    let parts = from
        .origin
        .parts
        .iter()
        .map(|part| Part {
            lines: None,
            ..part.clone()
        })
        .collect();
    target.outputs.push(Output::file(
        RelPath::new(path)?,
        text.into(),
        Origin {
            parts,
            composition: None,
            ..from.origin.clone()
        },
    ));
    Ok(())
}

pub fn deliver(target: &mut Target, output: &Output, text: &str) -> Result<()> {
    let fields = Value::Object(frontmatter::fields(text));
    let (name, body) = (
        fields["name"].as_str().unwrap_or(output.slot.path.stem()),
        routing::instructions(text),
    );
    let is_gemini_name = name
        .bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_".contains(&byte));
    if !fields["description"].is_string()
        || path::check_name(name).is_err()
        || target.client == ClientId::Gemini && !is_gemini_name
    {
        target.note(
            "agent",
            name,
            Fate::Dropped,
            "it needs valid frontmatter with a description, and for Gemini a name of a-z, 0-9, - and _",
        );
        return Ok(());
    }
    let mut losses = Vec::from_iter(
        fields["model"]
            .as_str()
            .filter(|model| *model != "inherit")
            .map(|_| MODEL_LOSS),
    );
    let (allowed, denied) = (
        frontmatter::list(&fields["tools"]),
        frontmatter::list(&fields["disallowedTools"]),
    );
    let allows_all = fields["tools"].is_null() || allowed == ["*"];
    let is_restricted = !allows_all || !denied.is_empty();
    let may_use = |tool: &str| {
        (allows_all || allowed.iter().any(|entry| entry == tool))
            && !denied
                .iter()
                .any(|entry| entry.split('(').next() == Some(tool))
    };
    let mut widens = !fields["permissionMode"].is_null() || !fields["hooks"].is_null();
    losses.extend(widens.then_some("its `permissionMode` and `hooks` are not carried"));

    let mut head = json!({ "name": name, "description": fields["description"] });
    if target.client == ClientId::Codex {
        if !may_use("Edit") && !may_use("Write") {
            head["sandbox_mode"] = "read-only".into();
        }
        head["developer_instructions"] = format!("{body}\n").into();
        losses.extend(is_restricted.then_some(
            "Codex has no tool list, and does not enforce an agent's read-only sandbox",
        ));
        widens |= is_restricted;
        push(
            target,
            &format!(".codex/agents/{name}.toml"),
            toml::to_string(&head)?,
            output,
        )?;
    } else {
        let known = || {
            ClientId::Gemini
                .tools()
                .iter()
                .filter(|(ours, _)| *ours != "Agent")
        };
        let mcp = |entry: &String| {
            let rest = entry.strip_prefix("mcp__")?;
            let (server, tool) = rest.split_once("__").unwrap_or((rest, "*"));
            Some(if server == "*" {
                "mcp_*".into()
            } else {
                format!("mcp_{server}_{tool}")
            })
        };
        // Gemini has no list of denied tools, so whatever overlaps a denied one goes whole.
        let covers = |wide: &str, name: &str| {
            wide == name
                || wide
                    .strip_suffix('*')
                    .is_some_and(|stem| name.starts_with(stem))
        };
        let wanted = allowed
            .iter()
            .filter_map(mcp)
            .chain(allows_all.then(|| "mcp_*".into()));
        let (overlapping, servers): (Vec<String>, Vec<String>) = wanted.partition(|name| {
            denied
                .iter()
                .filter_map(mcp)
                .any(|no| covers(&no, name) || covers(name, &no))
        });
        if is_restricted {
            let builtin = known()
                .filter(|(ours, _)| may_use(ours))
                .map(|(_, theirs)| (*theirs).to_owned());
            head["tools"] = builtin.chain(servers).collect();
        }
        // `Bash(npm test:*)` as the whole shell would be wider than asked, so it is left out.
        let is_lost = |entry: &String| {
            entry != "*" && mcp(entry).is_none() && !known().any(|(ours, _)| ours == entry)
        };
        losses.extend(
            (allowed.iter().any(is_lost) || overlapping.iter().any(|name| name.ends_with('*')))
                .then_some("tools that Gemini lacks, or cannot narrow to a pattern, are left out"),
        );
        push(
            target,
            &format!(".gemini/agents/{name}.md"),
            format!("---\n{}---\n\n{body}\n", yaml::to_string(&head)?),
            output,
        )?;
    }
    *target.deliver("agent", name, &losses) = widens;
    Ok(())
}

pub fn deliver_command(target: &mut Target, output: &Output, name: &str, text: &str) -> Result<()> {
    let body = frontmatter::split(text).1.trim().replace("\r\n", "\n");
    if target.client == ClientId::Codex {
        target.note(
            "command",
            name,
            Fate::Dropped,
            "Codex has no project commands; make it a skill",
        );
    } else if body.contains("!{") || body.contains("@{") {
        target.note(
            "command",
            name,
            Fate::Dropped,
            "Gemini would run or expand the `!{` or `@{` in its text",
        );
    } else {
        let description = frontmatter::fields(text)
            .get("description")
            .map_or_else(|| name.into(), json::plain);
        let fields =
            json!({ "description": description, "prompt": body.replace("$ARGUMENTS", "{{args}}") });
        push(
            target,
            &format!(".gemini/commands/{name}.toml"),
            toml::to_string(&fields)?,
            output,
        )?;
        let is_lossy = ["!`", "$1", "$0"]
            .iter()
            .any(|syntax| body.contains(syntax));
        target.deliver(
            "command",
            name,
            &Vec::from_iter(
                is_lossy.then_some("numbered arguments and inline shell are not expanded"),
            ),
        );
    }
    Ok(())
}
