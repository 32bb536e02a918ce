//! `--var`, `--in` and `--target`, which several commands share.

use anyhow::{Result, bail};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path::RelPath;
use crate::clients::ClientId;
use crate::ops::workspace::Workspace;
use crate::ops::{scopes, setup, variables};
use crate::project::Project;

#[derive(clap::Args, Clone, Default)]
pub struct Folder {
    /// For this folder of a monorepo alone
    #[arg(long = "in", value_name = "DIR")]
    folder: Option<String>,
}

impl Folder {
    /// `None` for the root.
    pub fn scope(&self, project: &Project) -> Result<Option<RelPath>> {
        match &self.folder {
            Some(given) => scopes::locate(project, given),
            None => Ok(None),
        }
    }
}

#[derive(clap::Args, Clone, Default)]
pub struct Values {
    /// Give a variable this value from now on; repeatable
    #[arg(long = "var", value_name = "NAME=VALUE")]
    pub assignments: Vec<String>,
    #[command(flatten)]
    pub folder: Folder,
}

impl Values {
    /// Records the values in the intent, and returns the scope that they are for.
    pub fn record(&self, workspace: &mut Workspace) -> Result<Option<RelPath>> {
        let scope = self.folder.scope(&workspace.project)?;
        variables::set(workspace, scope.as_ref(), &self.assignments)?;
        Ok(scope)
    }

    /// For a command that works on the whole project, where `--in` alone would mislead.
    pub fn refuse_bare_folder(&self) -> Result<()> {
        if self.folder.folder.is_some() && self.assignments.is_empty() {
            bail!(
                Diagnostic::new(
                    Code::Usage,
                    "here `--in` only says which folder a `--var` is for"
                )
                .help("to install for one folder, run `orchex install PACKAGE --in DIR`")
            );
        }
        Ok(())
    }
}

#[derive(clap::Args, Default)]
pub struct Targets {
    /// Deliver to this client too, from now on; repeatable
    #[arg(long = "target", value_name = "NAME", value_delimiter = ',')]
    pub clients: Vec<ClientId>,
}

impl Targets {
    pub fn record(&self, workspace: &mut Workspace) {
        setup::add_targets(workspace, &self.clients);
    }
}
