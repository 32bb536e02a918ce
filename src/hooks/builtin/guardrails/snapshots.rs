//! Saves what a call is about to destroy, so that nobody has to be asked.

use std::path::PathBuf;

use crate::base::text;
use crate::guard::shell::{Loss, losses_of_line};
use crate::guard::{self, Breach, RuleId};
use crate::hooks::context::Context;
use crate::model::event::Event;
use crate::model::tool_name::ToolName;
use crate::snapshot::{self, Config, Outcome};

/// Returns a breach if something will be lost unsaved.
pub fn save(context: &Context) -> Option<Breach> {
    let event = context.event;
    let mut losses = losses_of_line(context.commands());
    let mut cause = event.command.clone();
    if let Some(file) = deleted_by_edit(event) {
        cause = format!("delete {}", file.display());
        losses.push(Loss::Path(file));
    }
    let places = snapshot::Places::of(losses, &context.project.root);
    if places.is_empty() {
        return None;
    }

    let settings = context.resolved.config::<Config>(guard::PACKAGE).snapshots;
    let reason = match snapshot::take(&context.project.root, &places, &cause, &settings) {
        Ok(Outcome::Saved) => return None,
        Ok(Outcome::TooMuch) => format!(
            "destroys more uncommitted work than a snapshot holds: over {} or {} MB",
            text::count(settings.max_files, "file"),
            settings.max_mb
        ),
        Err(error) => format!("destroys uncommitted work, which cannot be saved first: {error:#}"),
    };
    Some(Breach::new(RuleId::Unsaved, reason))
}

/// Some clients delete a file by an edit that has no text.
fn deleted_by_edit(event: &Event) -> Option<PathBuf> {
    if event.tool != ToolName::Edit {
        return None;
    }
    let edit = event.edit();
    if edit.old.is_empty() && edit.new.is_empty() {
        event.file()
    } else {
        None
    }
}
