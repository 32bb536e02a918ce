//! Compiles the config of `guardrails` to the client's own `permissions` and `sandbox` keys. These
//! hold even where the binary is missing.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::diagnostic::{At, Location};
use crate::base::lenient::List;
use crate::clients;
use crate::guard::{Levels, RuleId, protected};
use crate::model::item::Scope;
use crate::model::level::Level;
use crate::project::INTENT;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Allow {
    directories: List<String>,
    commands: List<String>,
    domains: List<String>,
}

pub fn compile(config: &Value, scope: &Scope, has_scopes: bool) -> Result<Value> {
    let allow = read::<Option<Allow>>(&config["allow"])?.unwrap_or_default();
    let levels: Levels = read(config)?;

    let mut deny = Vec::new();
    let mut ask = Vec::new();
    for (rule, permissions) in [
        (RuleId::ProtectHarness, harness_rules(scope, has_scopes)),
        (RuleId::ProtectEnv, secret_rules(scope)),
    ] {
        match levels.of(rule) {
            Level::Deny => deny.extend(permissions),
            Level::Ask => ask.extend(permissions),
            Level::Off => {}
        }
    }

    let mut granted: Vec<String> = allow
        .commands
        .iter()
        .map(|command| command_rule(command))
        .collect();
    granted.extend(
        allow
            .domains
            .iter()
            .map(|domain| format!("WebFetch(domain:{domain})")),
    );
    let sandbox = if config["sandbox"] == true {
        Some(true)
    } else {
        None
    };
    Ok(json!({
        "permissions": {
            "deny": deny,
            "ask": ask,
            "allow": granted,
            "additionalDirectories": allow.directories,
        },
        "sandbox": {
            "enabled": sandbox,
            "filesystem": { "allowWrite": allow.directories },
            "network": { "allowedDomains": allow.domains },
        },
    }))
}

fn read<'a, T: Deserialize<'a>>(config: &'a Value) -> Result<T> {
    T::deserialize(config)
        .context("cannot use `config.guardrails`")
        .at(|| Location::file(INTENT))
}

/// `Write(…)` would do nothing; `Edit(…)` covers both. In the user's settings, a leading `/`
/// would mean the user's own folder and not each project.
fn harness_rules(scope: &Scope, has_scopes: bool) -> Vec<String> {
    let starts: &[&str] = match scope {
        Scope::User => &["**/"],
        // One rule serves all scopes, however many there are.
        _ if has_scopes => &["/", "/**/"],
        _ => &["/"],
    };
    let mut rules = Vec::new();
    for start in starts {
        for path in clients::protected_paths() {
            let below = if path.ends_with('/') { "**" } else { "" };
            rules.push(format!("Edit({start}{path}{below})"));
        }
    }
    rules
}

fn secret_rules(scope: &Scope) -> Vec<String> {
    let root = if *scope == Scope::User { "" } else { "/" };
    protected::ENV_FILES
        .iter()
        .map(|name| format!("Read({root}**/{name})"))
        .collect()
}

/// Without a wildcard, `Bash(git status)` would be that exact line only.
fn command_rule(command: &str) -> String {
    if command.contains('*') {
        format!("Bash({command})")
    } else {
        format!("Bash({command} *)")
    }
}
