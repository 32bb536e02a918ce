//! `facet build` and `facet eject`.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::catalog::facets::PROJECT;
use crate::clients::ClientId;
use crate::model::slot::Slot;
use crate::ops::workspace::Workspace;
use crate::project::FACETS;
use crate::render::Desired;

/// Prepares a sync that also builds for `target`, and that writes only the composition `name`.
pub fn build(
    workspace: &mut Workspace,
    name: Option<&str>,
    target: Option<ClientId>,
) -> Result<()> {
    // A project's own facets are enough to build from.
    if !workspace.project.path(FACETS).is_dir() {
        workspace.require_setup()?;
    }

    // A new target is recorded, or the next sync would remove what is built here.
    let mut clients = workspace.intent.clients();
    if let Some(target) = target
        && !clients.contains(&target)
    {
        clients.push(target);
        workspace.intent.targets.0 = clients;
    }

    if let Some(name) = name {
        workspace.limit_to(built_from(&workspace.desired()?, name)?);
    }
    Ok(())
}

/// Drafts a copy of each facet among the project's own.
pub fn eject(workspace: &mut Workspace, names: &[String]) -> Result<()> {
    workspace.require_setup()?;
    let facets = workspace.facets(&workspace.catalog()?)?;
    for name in names {
        let facet = facets.named(name)?;
        if facets.source(facet.layer).name == PROJECT {
            if workspace.is_rerun() {
                continue;
            }
            let message = format!("{} is already the project's own", facets.show(&facet));
            bail!(
                Diagnostic::new(Code::Exists, message)
                    .help("edit it, or delete it to go back to the catalog's")
            );
        }
        workspace.draft(facet.path.under(FACETS), facets.blob(&facet)?, false);
    }
    Ok(())
}

/// The slots of all that is built from the composition `name`.
pub(super) fn built_from(desired: &Desired, name: &str) -> Result<BTreeSet<Slot>> {
    let slots: BTreeSet<Slot> = desired
        .outputs
        .values()
        .filter(|output| output.origin.composition.as_deref() == Some(name))
        .map(|output| output.slot.clone())
        .collect();
    if slots.is_empty() {
        let known = desired
            .outputs
            .values()
            .filter_map(|output| output.origin.composition.as_deref());
        bail!(Diagnostic::unknown("installed composition", name, known));
    }
    Ok(slots)
}
