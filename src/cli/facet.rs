//! `facet build`, `facet extract` and `facet eject`.

use anyhow::Result;

use super::args::{Common, Writing};
use super::{Exit, converge};
use crate::author::{self, extract};
use crate::base::text;
use crate::clients::ClientId;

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
            author::facets::build(workspace, which.name.as_deref(), which.target)?;
            Ok(String::new())
        }),
        Command::Extract(which) => converge::run(common, which.writing, |workspace| {
            extract::into_facets(workspace, which.name.as_deref()).map(extract_headline)
        }),
        Command::Eject { facets, writing } => converge::run(common, writing, |workspace| {
            author::facets::eject(workspace, &facets)?;
            Ok("Edit the copy, then run `orchex sync`.".into())
        }),
    }
}

fn extract_headline(count: usize) -> String {
    if count == 0 {
        return "No hand edit of a composed file was extracted.".into();
    }
    let facets = text::count(count, "facet");
    format!("Extracted {facets}; everything that uses them follows.")
}
