//! `facet build` and `facet eject`.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::args::{Common, Writing};
use super::{Exit, converge};
use crate::author::extract::{self, built_from};
use crate::base::text;
use crate::catalog::facets::PROJECT;
use crate::clients::ClientId;
use crate::model::slot::Slot;
use crate::ops::workspace::Workspace;
use crate::project::FACETS;
use crate::render::Desired;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build compositions into skills, rules and agents
    #[command(after_help = "Example: orchex facet build --name review")]
    Build(Composed),
    /// Move hand edits of built files back into the project's facets
    #[command(after_help = "Example: orchex facet extract --name review")]
    Extract(Composed),
    /// Copy a facet into .claude/facets/, where it wins over every catalog
    #[command(after_help = "Example: orchex facet eject policies/code-quality")]
    Eject {
        /// Such as policies/code-quality or compositions/review
        #[arg(required = true, value_name = "FACET")]
        facets: Vec<String>,
        #[command(flatten)]
        writing: Writing,
    },
}

#[derive(clap::Args)]
pub struct Composed {
    /// Only this composition
    #[arg(long)]
    pub name: Option<String>,
    /// Build for this client too, from now on. `extract` finds an edit under any target
    #[arg(long, value_name = "NAME")]
    pub target: Option<ClientId>,
    #[command(flatten)]
    pub writing: Writing,
}

pub fn run(common: &Common, command: Command) -> Result<Exit> {
    match command {
        Command::Build(which) => converge::run(common, which.writing, |workspace| {
            // A project's own facets are enough to build from.
            if !workspace.project.path(FACETS).is_dir() {
                workspace.require_setup()?;
            }
            let is_new_target = which
                .target
                .is_some_and(|target| !workspace.intent.clients().contains(&target));
            // Recorded, or the next sync would remove what is built here.
            if is_new_target {
                workspace.intent.targets.0 =
                    [workspace.intent.clients(), Vec::from_iter(which.target)].concat();
            }
            if let Some(name) = &which.name {
                workspace.limit_to(built_from(&workspace.desired()?, name)?);
            }
            Ok(String::new())
        }),
        Command::Extract(which) => converge::run(common, which.writing, |workspace| {
            extract::into_facets(workspace, which.name.as_deref())
        }),
        Command::Eject { facets, writing } => {
            converge::run(common, writing, |workspace| eject(workspace, &facets))
        }
    }
}

fn eject(workspace: &mut Workspace, names: &[String]) -> Result<String> {
    workspace.require_setup()?;
    let facets = workspace.facets(&workspace.catalog()?)?;
    for name in names {
        let facet = facets.named(name)?;
        if facets.source(facet.layer).name == PROJECT {
            bail!(
                "{} is already the project's own; edit it, or delete it to go back to the catalog's",
                facets.show(&facet)
            );
        }
        workspace.draft(facet.path.under(FACETS), facets.blob(&facet)?, false);
    }
    Ok("Edit the copy, then run `orchex sync`.".into())
}
