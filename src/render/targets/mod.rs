//! Delivers Claude Code's files to the other clients, and keeps account of what each cannot take.

mod agents;
pub mod hooks;
mod instructions;
pub mod mcp;

use anyhow::Result;
use serde::Serialize;

use super::Inputs;
use crate::base::path::{self, RelPath};
use crate::base::{frontmatter, json};
use crate::clients::ClientId;
use crate::clients::claude::layout;
use crate::clients::{Delivery, Fate};
use crate::model::item::Kind;
use crate::model::output::{Content, Output};
use crate::model::place::Place;

/// Collects one target's outputs and account.
pub struct Target<'a> {
    client: ClientId,
    outputs: &'a mut Vec<Output>,
    account: &'a mut Vec<Delivery>,
}

impl Target<'_> {
    fn note(&mut self, kind: &'static str, name: &str, state: Fate, reason: &str) -> &mut bool {
        let at = self.account.len();
        self.account.push(Delivery {
            target: self.client,
            kind,
            name: name.into(),
            state,
            reason: reason.into(),
            widens_access: false,
        });
        &mut self.account[at].widens_access
    }

    /// Delivered, or degraded if there is any loss to name.
    fn deliver(&mut self, kind: &'static str, name: &str, losses: &[&str]) -> &mut bool {
        self.note(
            kind,
            name,
            if losses.is_empty() {
                Fate::Delivered
            } else {
                Fate::Degraded
            },
            &losses.join("; "),
        )
    }
}

/// `claude` holds the packages' files and settings as Claude Code takes them. Returns those of all targets.
pub fn translate(
    mut claude: Vec<Output>,
    inputs: &Inputs,
    account: &mut Vec<Delivery>,
) -> Result<Vec<Output>> {
    let clients = inputs.intent.clients();
    let handlers = hooks::handlers(inputs)?;
    let readers = instructions::Readers::of(inputs, &claude)?;
    let mut outputs = Vec::new();
    for &client in &clients {
        let target = &mut Target {
            client,
            outputs: &mut outputs,
            account,
        };
        if client == ClientId::Claude {
            claude
                .iter()
                .filter_map(|output| layout::item_at(&output.slot.path))
                .for_each(|(kind, name)| _ = target.deliver(kind.noun(), name, &[]));
        } else {
            instructions::deliver(target, &claude, &readers, inputs)?;
            claude
                .iter()
                .try_for_each(|output| deliver_item(target, output))?;
        }
        hooks::deliver(target, &handlers, inputs.project.is_user_tier())?;
        mcp::deliver(target, inputs)?;
    }

    let mut shares_skills = false;
    if clients != [ClientId::Claude] {
        inputs
            .catalog
            .reader
            .stat(&inputs.project.path(".agents/skills/."))?;
        shares_skills = path::resolve(&inputs.project.path(".agents/skills"))
            == path::resolve(&inputs.project.path(".claude/skills"));
        for output in claude.iter().filter(|_| !shares_skills) {
            if let Some(rest) = output.slot.path.inside(".claude/skills") {
                outputs.push(Output {
                    slot: RelPath::known(".agents/skills").join(rest)?.into(),
                    ..output.clone()
                });
            }
        }
    }
    let has_claude = clients.contains(&ClientId::Claude);
    claude.retain(|output| match &*output.slot.path {
        _ if instructions::is_always_loaded(output) => has_claude && !readers.claude_reads_block,
        ".claude/settings.json" | "CLAUDE.md" => has_claude,
        path if path.starts_with(".claude/skills/") => has_claude || shares_skills,
        path => {
            has_claude
                || !path.starts_with(".claude/agents/") && !path.starts_with(".claude/commands/")
        }
    });
    outputs.extend(claude);
    Ok(outputs)
}

fn deliver_item(target: &mut Target, output: &Output) -> Result<()> {
    if let (Some(Place::Item(keys, _) | Place::Key(keys)), Content::Entry(value)) =
        (&output.slot.place, &output.content)
    {
        let is_grant = keys
            .iter()
            .any(|key| key.starts_with("allow") || key == "additionalDirectories");
        let reason = match (
            output.origin.package.as_deref().unwrap_or_default(),
            &*keys[0],
        ) {
            (_, "hooks") => "a hook that is written for Claude Code's settings is not translated",
            _ if is_grant => "the client's own approval settings apply instead",
            ("guardrails", "permissions") => {
                "the client has no such rule, so it holds only while orchex's hooks run"
            }
            _ => "the client has no such rule; write a guard for it",
        };
        *target.note(
            "setting",
            &format!("{} {}", keys.join("."), json::plain(value)),
            Fate::Dropped,
            reason,
        ) = !is_grant;
    }
    let (Some((kind, name)), Some(text)) = (layout::item_at(&output.slot.path), output.text())
    else {
        return Ok(());
    };
    match kind {
        Kind::Agent => agents::deliver(target, output, text)?,
        Kind::Command => agents::deliver_command(target, output, name, text)?,
        Kind::Skill => {
            let fields = frontmatter::fields(text);
            let is_set = |key: &&str| fields.get(*key).is_some_and(|value| *value != false);
            let ignored: Vec<String> = [
                "disable-model-invocation",
                "allowed-tools",
                "hooks",
                "context",
                "model",
            ]
            .into_iter()
            .filter(is_set)
            .map(|key| format!("`{key}` is ignored"))
            .collect();
            *target.deliver(
                "skill",
                name,
                &ignored.iter().map(String::as_str).collect::<Vec<_>>(),
            ) = is_set(&"disable-model-invocation") || is_set(&"hooks");
        }
        Kind::Rule => {}
    }
    Ok(())
}
