//! MCP servers in each client's config. `${VAR}` always stays a reference; no value is ever read.

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::{Fate, Target};
use crate::base::json;
use crate::catalog::manifest::Server;
use crate::clients::ClientId;
use crate::model::output::{Origin, Output};
use crate::model::place::Place;
use crate::render::Inputs;

pub fn deliver(target: &mut Target, inputs: &Inputs) -> Result<()> {
    for package in inputs.packages {
        for (name, server) in &package.manifest.mcp_servers {
            let (mut name, mut server) = (name.clone(), server.clone());
            if package.id() == "builtin/cocoindex".into() {
                let config = inputs.config(&package.name)?.unwrap_or_default();
                if config["enabled"] == false
                    || config["targets"][target.client.name()]["enabled"] == false
                {
                    continue;
                }
                name = json::plain(&config["server_name"]);
                server = Server::deserialize(
                    json!({ "command": config["command"], "args": config["args"] }),
                )
                .context("cannot use `config.cocoindex`")?;
            }
            if server.command.is_some() == server.url.is_some() {
                bail!(
                    "{}: the MCP server `{name}` needs either a `command` or a `url`",
                    package.locate(&name)
                );
            }
            if server.url.is_some() {
                server.kind.get_or_insert("http".into());
            }
            if inputs.project.is_user_tier() {
                let reason = "the client keeps the user's servers in a file of its own; use `claude mcp add --scope user`";
                target.note("mcp server", &name, Fate::Dropped, reason);
                inputs
                    .catalog
                    .reader
                    .warn(format!("the MCP server `{name}` is left out: {reason}"));
                continue;
            }
            let losses = losses(target.client, &server);
            let (file, group, value) = match target.client {
                ClientId::Claude => (".mcp.json", "mcpServers", Ok(json!(server))),
                ClientId::Gemini => (
                    ".gemini/settings.json",
                    "mcpServers",
                    Ok(json!(Server {
                        extra: json::Map::new(),
                        ..server
                    })),
                ),
                ClientId::Codex => (".codex/config.toml", "mcp_servers", for_codex(&server)),
            };
            match value {
                Ok(value) => {
                    target.deliver("mcp server", &name, &losses);
                    target.outputs.push(Output::entry(
                        file,
                        Place::key(&[group, &name]),
                        value,
                        Origin::of(package),
                    ));
                }
                Err(reason) => _ = target.note("mcp server", &name, Fate::Dropped, reason),
            }
        }
    }
    Ok(())
}

fn losses(client: ClientId, server: &Server) -> Vec<&'static str> {
    let possible = [
        (
            !server.extra.is_empty(),
            "keys that only Claude Code knows are left out",
        ),
        (
            json!(server).to_string().contains("${CLAUDE_"),
            "it uses a `${CLAUDE_…}` variable, which Claude Code sets",
        ),
    ];
    possible
        .into_iter()
        .filter(|(applies, _)| *applies && client != ClientId::Claude)
        .map(|(_, loss)| loss)
        .collect()
}

/// The name in a text that is nothing but `${NAME}`.
fn variable(text: &str) -> Option<&str> {
    let name = text.strip_prefix("${")?.strip_suffix('}')?;
    (!name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
    .then_some(name)
}

/// Codex expands nothing, and has a key of its own for each place where a variable may stand.
fn for_codex(server: &Server) -> Result<Value, &'static str> {
    let mut table = json!({});
    if let Some(url) = &server.url {
        if url.contains("${") || server.kind.as_deref() != Some("http") {
            return Err("Codex takes only streamable HTTP, and no variable in the URL");
        }
        table["url"] = json!(url);
        for (header, value) in server
            .headers
            .iter()
            .map(|(header, value)| (header, json::plain(value)))
        {
            let bearer = value
                .strip_prefix("Bearer ")
                .and_then(variable)
                .filter(|_| header.eq_ignore_ascii_case("authorization"));
            match (bearer, variable(&value)) {
                (Some(name), _) => table["bearer_token_env_var"] = name.into(),
                (_, Some(name)) => table["env_http_headers"][header] = name.into(),
                _ if value.contains("${") => {
                    return Err(
                        "Codex takes a variable only as a whole header or as a bearer token",
                    );
                }
                _ => table["http_headers"][header] = value.into(),
            }
        }
        return Ok(table);
    }

    let (mut passed, mut assignments, mut fixed) = (BTreeSet::new(), Vec::new(), json::Map::new());
    for (key, value) in server
        .env
        .iter()
        .map(|(key, value)| (key, json::plain(value)))
    {
        match variable(&value) {
            Some(name) if name == key => _ = passed.insert(key.clone()),
            _ if value.contains("${") => assignments.push(format!("{key}={value}")),
            _ => _ = fixed.insert(key.clone(), value.into()),
        }
    }
    let mut words: Vec<String> = server
        .command
        .iter()
        .cloned()
        .chain(server.args.iter().map(json::plain))
        .collect();
    // A variable in an argument, or under another name, needs a shell to put it there.
    if !assignments.is_empty() || words.iter().any(|word| word.contains("${")) {
        let quoted: Vec<String> = assignments
            .iter()
            .chain(&words)
            .map(|word| shell_word(word, &mut passed))
            .collect();
        words = vec![
            "sh".into(),
            "-c".into(),
            format!("exec env {}", quoted.join(" ")),
        ];
    }
    (table["command"], table["args"]) = (json!(words[0]), json!(words[1..]));
    // Codex refuses to start over some empty tables.
    for (key, value) in [("env_vars", json!(passed)), ("env", fixed.into())] {
        if value != json!([]) && value != json!({}) {
            table[key] = value;
        }
    }
    Ok(table)
}

/// One double-quoted word in which `${NAME}` and `${NAME:-plain}` expand, and all else stays text.
fn shell_word(word: &str, used: &mut BTreeSet<String>) -> String {
    let escape = |text: &str| {
        text.chars()
            .flat_map(|c| "\"\\$`".contains(c).then_some('\\').into_iter().chain([c]))
            .collect::<String>()
    };
    let mut pieces = word.split("${");
    let mut quoted = escape(pieces.next().unwrap_or_default());
    for piece in pieces {
        let reference = piece.split_once('}').and_then(|(inner, after)| {
            let (name, default) = inner.split_once(":-").unwrap_or((inner, ""));
            (variable(&format!("${{{name}}}")).is_some()
                && escape(default) == default
                && !default.contains('\''))
            .then_some((name, inner, after))
        });
        used.extend(reference.map(|(name, ..)| name.into()));
        quoted += &reference.map_or_else(
            || escape(&format!("${{{piece}")),
            |(_, inner, after)| format!("${{{inner}}}{}", escape(after)),
        );
    }
    format!("\"{quoted}\"")
}
