//! What the clients other than Claude Code have in common for agents.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use crate::base::path::RelPath;
use crate::clients::{DeliveryKind, Fate, Rendering};
use crate::model::document::{Agent, ToolAccess};
use crate::model::item::{Body, Item};
use crate::model::output::Output;
use crate::model::tool_name::ToolName;

/// An agent under the name that it has in one client.
pub struct Named<'a> {
    pub item: &'a Item,
    pub agent: &'a Agent,
    pub name: String,
    pub description: &'a str,
}

/// Lower case, digits, `_` and `-`.
fn slug(name: &str) -> String {
    let plain = super::plain_name(&name.to_lowercase());
    let words: Vec<&str> = plain.split('-').filter(|word| !word.is_empty()).collect();
    words.join("-")
}

/// The agents that can be delivered. A name that the client would not take is made plain.
pub fn named<'a>(
    items: &'a [Item],
    accepts: impl Fn(&str) -> bool,
    out: &mut Rendering,
) -> Vec<Named<'a>> {
    let agents = items.iter().filter_map(|item| match &item.body {
        Body::Agent(agent) => Some((item, agent, agent.name().unwrap_or(item.short_name()))),
        _ => None,
    });
    let mut used: BTreeSet<String> = agents.clone().map(|(.., name)| name.into()).collect();
    let mut named = Vec::new();
    for (item, agent, stated) in agents {
        let mut name = Some(stated.to_owned());
        if !accepts(stated) {
            let mut plain = [stated, &item.name].into_iter().map(slug);
            name = plain.find(|name| !name.is_empty() && used.insert(name.clone()));
        }
        if let Some((name, description)) = name.zip(agent.description()) {
            named.push(Named {
                item,
                agent,
                name,
                description,
            });
        } else {
            let reason = "it needs valid frontmatter with a description, and a name of its own";
            out.record_as(DeliveryKind::Agent, stated, Fate::dropped(reason));
        }
    }
    named
}

pub fn is_slug(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_'))
}

pub fn may_edit(access: &ToolAccess) -> bool {
    access.allows(&ToolName::Edit) || access.allows(&ToolName::Write)
}

impl Named<'_> {
    /// Writes its instructions to `file`, with `head` as their frontmatter.
    pub fn write(&self, file: &str, head: &Value, out: &mut Rendering) -> Result<()> {
        let text = super::markdown(head, &self.agent.own_instructions())?;
        let origin = self.item.origin.translated();
        out.outputs
            .push(Output::file(RelPath::new(file)?, text, origin));
        Ok(())
    }

    /// `loss` is what this client does to its list of tools, if anything.
    pub fn record(&self, loss: Option<&str>, widens_access: bool, out: &mut Rendering) {
        let mut losses = Vec::new();
        if self.agent.model().is_some() {
            losses.push("its `model` is Claude's, so the client's own is used");
        }
        if self.agent.has_mode_or_hooks() {
            losses.push("its `permissionMode` and `hooks` are not carried");
        }
        losses.extend(loss);
        let widens_access = widens_access || self.agent.has_mode_or_hooks();
        out.record_as(
            DeliveryKind::Agent,
            &self.name,
            Fate::with_losses(&losses, widens_access),
        );
    }
}
