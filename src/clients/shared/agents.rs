//! What the clients other than Claude Code have in common for agents.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use crate::base::yaml;
use crate::clients::{DeliveryKind, Fate, Rendering};
use crate::model::document::Agent;
use crate::model::item::{Body, Item};

/// An agent under the name that it has in one client.
pub struct Named<'a> {
    pub item: &'a Item,
    pub agent: &'a Agent,
    pub name: String,
    pub description: &'a str,
}

/// Lower case, digits, `_` and `-`.
pub fn slug(name: &str) -> String {
    let plain = super::plain_name(&name.to_lowercase());
    let words: Vec<&str> = plain.split('-').filter(|word| !word.is_empty()).collect();
    words.join("-")
}

/// The agents that can be delivered. A name that the client would not take is made plain.
pub fn named<'a>(
    items: &'a [Item],
    is_taken: impl Fn(&str) -> bool,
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
        if !is_taken(stated) {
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

impl Named<'_> {
    pub fn markdown(&self, head: &Value) -> Result<String> {
        let text = self.agent.own_instructions();
        Ok(format!("---\n{}---\n\n{text}\n", yaml::to_string(head)?))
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
