//! Compiles the config of `guardrails` to the client's own `permissions` and `sandbox` keys.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::lenient::List;
use crate::guard::RuleId;
use crate::guard::{Levels, protected};
use crate::model::level::Level;
use crate::project::INTENT;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Allow {
    directories: List<String>,
    commands: List<String>,
    domains: List<String>,
}

pub fn compile(config: &Value) -> Result<Value> {
    let faulty = || format!("{INTENT}: cannot use `config.guardrails`");
    let allow = Option::<Allow>::deserialize(&config["allow"])
        .with_context(faulty)?
        .unwrap_or_default();
    let levels = Levels::deserialize(config).with_context(faulty)?;

    // These hold where the binary is missing. `Write(…)` would do nothing; `Edit(…)` covers both.
    let harness = crate::clients::HARNESS.map(|path| {
        format!(
            "Edit(/{path}{})",
            if path.ends_with('/') { "**" } else { "" }
        )
    });
    let secrets = protected::ENV_FILES.map(|name| format!("Read(/**/{name})"));
    let at = |level| {
        let rules = [
            (RuleId::ProtectHarness, &harness[..]),
            (RuleId::ProtectEnv, &secrets[..]),
        ];
        rules
            .into_iter()
            .filter(|(id, _)| levels.of(*id) == level)
            .flat_map(|(_, rules)| rules)
            .collect::<Vec<_>>()
    };
    // Without a wildcard, `Bash(git status)` would be that exact line only.
    let commands = allow.commands.iter().map(|command| {
        format!(
            "Bash({command}{})",
            if command.contains('*') { "" } else { " *" }
        )
    });
    let granted: Vec<String> = commands
        .chain(
            allow
                .domains
                .iter()
                .map(|domain| format!("WebFetch(domain:{domain})")),
        )
        .collect();
    Ok(json!({
        "permissions": { "deny": at(Level::Deny), "ask": at(Level::Ask), "allow": granted, "additionalDirectories": allow.directories },
        "sandbox": {
            "enabled": (config["sandbox"] == true).then_some(true),
            "filesystem": { "allowWrite": allow.directories },
            "network": { "allowedDomains": allow.domains },
        },
    }))
}
