//! The ways out of a conflict, as data. The stat cache keeps them, and `cli/advice` words them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::path::RelPath;
use crate::model::output::Output;
use crate::reconcile::plan::{Bar, Change, Plan};
use crate::render::Desired;

#[derive(Clone, Serialize, Deserialize)]
pub enum Remedy {
    /// The intent describes a source otherwise than its pin does.
    PinAnew,
    /// The user has edited an output that is no longer wanted.
    DeleteOrExclude,
    /// A link leads from the output into this source.
    RemoveLink {
        source: String,
    },
    /// This link was checked out as text.
    RestoreLink(RelPath),
    MoveAway(RelPath),
    /// A hunk no longer applies.
    RedoPatch {
        file: String,
        at: String,
        header: String,
    },
    /// Each command keeps the user's version, and does that better than an entry in `exclude`.
    KeepOrReplace {
        commands: Vec<String>,
    },
}

impl Remedy {
    pub fn of(conflict: &Change, plan: &Plan, desired: &Desired) -> Self {
        let slot = &conflict.slot;
        if conflict.is_edited_source() {
            return Self::PinAnew;
        }
        let Some(output) = desired.outputs.get(slot) else {
            return Self::DeleteOrExclude;
        };
        match plan.barred.get(&slot.path).cloned() {
            Some(Bar::InSource(source)) => return Self::RemoveLink { source },
            Some(Bar::TextLink(link)) => return Self::RestoreLink(link),
            None => {}
        }
        if let Some(obstacle) = plan.obstacles.get(slot) {
            return Self::MoveAway(obstacle.clone());
        }
        match desired.patches.rejection(slot) {
            Some(rejection) => Self::RedoPatch {
                file: rejection.at.file.clone(),
                at: rejection.at.to_string(),
                header: rejection.header.clone(),
            },
            None => Self::KeepOrReplace {
                commands: commands_to_keep(conflict, output, plan, desired),
            },
        }
    }

    /// Whether the conflict lasts for as long as the files that the run has read stay as they are.
    /// Links and obstacles have no stamps, and a pin is moved by the next run that is attended.
    pub fn lasts(&self) -> bool {
        matches!(
            self,
            Self::DeleteOrExclude | Self::RedoPatch { .. } | Self::KeepOrReplace { .. }
        )
    }
}

fn commands_to_keep(
    change: &Change,
    output: &Output,
    plan: &Plan,
    desired: &Desired,
) -> Vec<String> {
    let path = &change.slot.path;
    let package = change.package.as_deref().unwrap_or_default();
    let is_ours = plan.lock.get(&change.slot).is_some();

    let mut commands = Vec::new();
    if path.starts_with(".claude/config/") {
        commands.push(format!("orchex config set {package} KEY VALUE"));
    } else if is_ours {
        if !desired.patches.originals_of(output).is_empty() {
            commands.push(format!("orchex patch {}", quoted(path)));
        }
        // A facet must not take in what a patch has changed.
        if let Some(name) = &output.origin.composition
            && desired.patches.files_of(&change.slot).is_empty()
        {
            commands.push(format!("orchex facet extract --name {name}"));
        }
    } else if change.slot.place.is_none() && plan.lock.packages.contains_key(package) {
        let short = quoted(path.strip_prefix(".claude/").unwrap_or(path));
        commands.push(format!("orchex install {package} --exclude {short}"));
    }
    commands
}

pub fn quoted(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or(word.into())
}
