//! What a client is given to render with, and what it gives back.

use std::path::PathBuf;

use serde::Serialize;
use strum::Display;

use super::ClientId;
use crate::base::disk::Reader;
use crate::base::path::RelPath;
use crate::model::item::{Body, Item, Kind, Scope};
use crate::model::output::Output;
use crate::model::slot::Slot;

/// As much of a project as a client needs to know. For a scope, paths start at its folder.
pub trait ProjectView {
    fn path(&self, relative: &str) -> PathBuf;
    fn reader(&self) -> &Reader;
    /// Whether the project does without this output, which belongs to no package.
    fn excludes(&self, slot: &Slot) -> bool;
    /// Whether the lock records that orchex has written this.
    fn has_written(&self, slot: &Slot) -> bool;
    fn targets(&self) -> Vec<ClientId>;
    /// What a teammate without orchex is told to do, if the project says.
    fn install_hint(&self) -> Option<&str>;
    /// The whole project, if this shows a scope.
    fn root(&self) -> Option<&dyn ProjectView>;

    /// Whether a target loads the rules of all the others, so that no two may have a copy each.
    fn has_reader_of_all_rules(&self) -> bool {
        self.targets().iter().any(|it| it.spec().reads_all_rules)
    }
}

pub struct RenderEnv<'a> {
    pub client: ClientId,
    pub scope: Scope,
    pub project: &'a dyn ProjectView,
    /// It loads the block of rules that is written for another client, so it needs none of its own.
    pub is_served_by_another: bool,
    /// In the root, the items of all scopes, which are rendered apart.
    pub below: &'a [Item],
    /// In a scope, the skills that it asks for, and that a folder above it has already.
    pub inherited: &'a [&'a Item],
}

#[derive(Default)]
pub struct Rendering {
    /// Entries are added to their files in this order.
    pub outputs: Vec<Output>,
    /// Whether orchex must be called before every tool, whichever hooks there are.
    pub watches_every_tool: bool,
    fates: Vec<(DeliveryKind, String, Fate)>,
}

/// What became of one item on one client.
pub enum Fate {
    Delivered,
    Degraded {
        losses: Vec<String>,
        /// The agent may do more there than the item allows it.
        widens_access: bool,
    },
    Dropped {
        reason: String,
        widens_access: bool,
    },
}

impl Fate {
    /// Delivered, or degraded if there is any loss to name.
    pub fn with_losses(losses: &[impl AsRef<str>], widens_access: bool) -> Self {
        if losses.is_empty() {
            return Self::Delivered;
        }
        Self::Degraded {
            losses: losses.iter().map(|loss| loss.as_ref().into()).collect(),
            widens_access,
        }
    }

    pub fn degraded(loss: &str) -> Self {
        Self::with_losses(&[loss], false)
    }

    pub fn dropped(reason: impl Into<String>) -> Self {
        Self::Dropped {
            reason: reason.into(),
            widens_access: false,
        }
    }
}

impl Rendering {
    pub fn record(&mut self, item: &Item, fate: Fate) {
        self.record_as(DeliveryKind::of(&item.body), &item.name, fate);
    }

    /// For what goes by another name in this client, or is no item.
    pub fn record_as(&mut self, kind: DeliveryKind, name: &str, fate: Fate) {
        self.fates.push((kind, name.into(), fate));
    }

    pub fn deliveries(
        &self,
        target: ClientId,
        scope: Option<&RelPath>,
    ) -> impl Iterator<Item = Delivery> {
        self.fates.iter().map(move |(kind, name, fate)| {
            let (state, reason, widens_access) = match fate {
                Fate::Delivered => (DeliveryState::Delivered, String::new(), false),
                Fate::Degraded {
                    losses,
                    widens_access,
                } => (DeliveryState::Degraded, losses.join("; "), *widens_access),
                Fate::Dropped {
                    reason,
                    widens_access,
                } => (DeliveryState::Dropped, reason.clone(), *widens_access),
            };
            Delivery {
                target,
                kind: *kind,
                name: name.clone(),
                state,
                reason,
                widens_access,
                scope: scope.cloned(),
            }
        })
    }
}

/// A fate as `status` reports it.
#[derive(Clone, Serialize)]
pub struct Delivery {
    pub target: ClientId,
    pub kind: DeliveryKind,
    pub name: String,
    pub state: DeliveryState,
    pub reason: String,
    pub widens_access: bool,
    /// The folder that it is for; `None` for the whole project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<RelPath>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DeliveryState {
    Delivered,
    Degraded,
    Dropped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DeliveryKind {
    Agent,
    Command,
    File,
    Hook,
    #[serde(rename = "mcp server")]
    #[strum(serialize = "mcp server")]
    Server,
    Rule,
    Setting,
    Skill,
}

impl DeliveryKind {
    pub fn of(body: &Body) -> Self {
        match body {
            Body::Rule(_) => Self::Rule,
            Body::Skill(_) => Self::Skill,
            Body::Agent(_) => Self::Agent,
            Body::Command(_) => Self::Command,
            Body::Attachment(_) | Body::Asset(_) => Self::File,
            Body::Server(_) => Self::Server,
            Body::Setting(_) => Self::Setting,
            Body::Hook(_) => Self::Hook,
        }
    }
}

impl From<Kind> for DeliveryKind {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Skill => Self::Skill,
            Kind::Rule => Self::Rule,
            Kind::Agent => Self::Agent,
            Kind::Command => Self::Command,
        }
    }
}

/// Something in an output that lets the agent, or the output's author, do more.
pub struct Grant {
    /// Says what it is, and names it in the lock.
    pub label: String,
    pub shown: String,
    /// The user is asked again when this changes.
    pub agreed_text: String,
}
