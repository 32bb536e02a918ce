//! MCP servers for Codex, which expands no variable and has a key for each place where one may
//! stand. `${VAR}` always stays a reference; no value is ever read.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::base::json;
use crate::model::server::Server;

/// The server's table in `config.toml`, or the reason why Codex cannot take it.
pub fn table(server: &Server) -> Result<Value, &'static str> {
    match &server.url {
        Some(url) => remote(server, url),
        None => Ok(local(server)),
    }
}

fn remote(server: &Server, url: &str) -> Result<Value, &'static str> {
    if url.contains("${") || server.kind.as_deref() != Some("http") {
        return Err("Codex takes only streamable HTTP, and no variable in the URL");
    }
    let mut table = json!({ "url": url });
    for (header, value) in &server.headers {
        let value = json::plain(value);
        let bearer = value.strip_prefix("Bearer ").and_then(variable);
        if let Some(name) = bearer
            && header.eq_ignore_ascii_case("authorization")
        {
            table["bearer_token_env_var"] = name.into();
        } else if let Some(name) = variable(&value) {
            table["env_http_headers"][header] = name.into();
        } else if value.contains("${") {
            return Err("Codex takes a variable only as a whole header or as a bearer token");
        } else {
            table["http_headers"][header] = value.into();
        }
    }
    Ok(table)
}

fn local(server: &Server) -> Value {
    let mut passed_on = BTreeSet::new();
    let mut assignments = Vec::new();
    let mut fixed = json::Map::new();
    for (key, value) in &server.env {
        let value = json::plain(value);
        if variable(&value) == Some(key) {
            passed_on.insert(key.clone());
        } else if value.contains("${") {
            assignments.push(format!("{key}={value}"));
        } else {
            fixed.insert(key.clone(), value.into());
        }
    }

    let mut words = vec![server.command.clone().unwrap_or_default()];
    words.extend(server.args.iter().map(json::plain));
    // A variable in an argument, or under another name, needs a shell to put it there.
    if !assignments.is_empty() || words.iter().any(|word| word.contains("${")) {
        let quoted: Vec<String> = assignments
            .iter()
            .chain(&words)
            .map(|word| shell_word(word, &mut passed_on))
            .collect();
        words = vec![
            "sh".into(),
            "-c".into(),
            format!("exec env {}", quoted.join(" ")),
        ];
    }

    let mut table = json!({ "command": words[0], "args": words[1..] });
    // Codex refuses to start over some empty tables.
    if !passed_on.is_empty() {
        table["env_vars"] = json!(passed_on);
    }
    if !fixed.is_empty() {
        table["env"] = fixed.into();
    }
    table
}

/// The name in a text that is nothing but `${NAME}`.
fn variable(text: &str) -> Option<&str> {
    text.strip_prefix("${")?
        .strip_suffix('}')
        .filter(|name| is_name(name))
}

fn is_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// One double-quoted word in which `${NAME}` and `${NAME:-plain}` expand, and all else stays text.
fn shell_word(word: &str, used: &mut BTreeSet<String>) -> String {
    let mut pieces = word.split("${");
    let mut quoted = escape(pieces.next().unwrap_or_default());
    for piece in pieces {
        if let Some((inner, after)) = piece.split_once('}')
            && let Some(name) = expandable(inner)
        {
            used.insert(name.into());
            quoted.extend(["${", inner, "}", &escape(after)]);
        } else {
            quoted += &escape(&format!("${{{piece}"));
        }
    }
    format!("\"{quoted}\"")
}

/// The variable in `NAME` or `NAME:-plain`, if a shell would do no more than expand it.
fn expandable(inner: &str) -> Option<&str> {
    let (name, default) = inner.split_once(":-").unwrap_or((inner, ""));
    let is_plain = !default.contains(['"', '\\', '$', '`', '\'']);
    if is_name(name) && is_plain {
        Some(name)
    } else {
        None
    }
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if matches!(c, '"' | '\\' | '$' | '`') {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
