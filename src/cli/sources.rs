//! `source add|remove|list`.

use anyhow::Result;
use serde::Serialize;

use super::args::{Common, Writing};
use super::{Exit, converge};
use crate::base::ui;
use crate::ops::sources::{self, NewSource};
use crate::ops::workspace::Workspace;
use crate::project::lock::Pin;
use crate::source::{BUILTIN, git};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a catalog, a plugin, a marketplace or a repository of skills
    #[command(after_help = "Example: orchex source add acme/harness --ref v1.2.0")]
    Add {
        /// A folder, a git URL, owner/repo[/path], any git form with @REF, or a browser's URL
        #[arg(value_name = "SRC")]
        source: String,
        /// What to call it [default: the last part of SRC]
        #[arg(long)]
        name: Option<String>,
        /// A branch, tag, commit or range (^1, ~1.2) [default: the remote's HEAD]
        #[arg(long = "ref", value_name = "REF")]
        reference: Option<String>,
        /// The folder in it that is the catalog
        #[arg(long, value_name = "SUBDIR")]
        path: Option<String>,
        #[command(flatten)]
        writing: Writing,
    },
    /// Remove an unused source, or one that cannot be read along with its packages
    #[command(after_help = "Example: orchex source remove harness")]
    Remove {
        /// As `orchex source list` shows it
        name: String,
        #[command(flatten)]
        writing: Writing,
    },
    /// List the sources with their pins
    #[command(after_help = "Example: orchex source list --json")]
    List,
}

#[derive(Serialize)]
struct ListJson<'a> {
    sources: Vec<Listed<'a>>,
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    location: Option<String>,
    /// The built-in catalog has none.
    #[serde(flatten)]
    details: Option<Details<'a>>,
}

#[derive(Clone, Copy, Default, Serialize)]
struct Details<'a> {
    path: Option<&'a str>,
    #[serde(rename = "ref")]
    reference: Option<&'a str>,
    /// The tag that a range chose.
    #[serde(skip_serializing_if = "Option::is_none")]
    tag: Option<&'a str>,
    commit: Option<&'a str>,
    /// The packages that bring a source which the intent lacks.
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    brought_by: &'a [String],
}

impl<'a> Listed<'a> {
    fn brought(name: &'a str, pin: &'a Pin) -> Self {
        Self {
            name,
            location: Some(pin.url.clone()),
            details: Some(Details {
                path: pin.path.as_deref(),
                reference: pin.reference.as_deref(),
                tag: pin.tag.as_deref(),
                commit: Some(&pin.commit),
                brought_by: &pin.brought_by,
            }),
        }
    }

    fn row(&self) -> Vec<String> {
        let details = self.details.unwrap_or_default();
        let range = details.reference.zip(details.tag);
        let range = range.map(|(range, tag)| format!("{range} ({tag})"));
        let brought_by = details.brought_by.join(", ");
        let cells = [
            Some(self.name),
            self.location.as_deref(),
            details.path,
            range.as_deref().or(details.reference),
            details.commit,
            Some(&brought_by),
        ];
        cells.map(|cell| cell.unwrap_or_default().into()).into()
    }
}

pub fn run(common: &Common, command: Command) -> Result<Exit> {
    match command {
        Command::Add {
            source,
            name,
            reference,
            path,
            writing,
        } => {
            let new = NewSource {
                address: &source,
                name: name.as_deref(),
                reference: reference.as_deref(),
                path: path.as_deref(),
            };
            converge::run(common, writing, |workspace| sources::add(workspace, &new))
        }
        Command::Remove { name, writing } => converge::run(common, writing, |workspace| {
            sources::remove(workspace, &name)
        }),
        Command::List => list(common),
    }
}

fn list(common: &Common) -> Result<Exit> {
    let workspace = Workspace::open(&common.project()?)?;
    let specs = &workspace.intent.sources;
    let mut sources = Vec::new();
    if !specs.values().any(|spec| spec.replaces_builtin) {
        sources.push(Listed {
            name: BUILTIN,
            location: Some(concat!("orchex ", env!("CARGO_PKG_VERSION")).into()),
            details: None,
        });
    }
    for (name, spec) in specs {
        let pin = workspace.pins().get(name);
        sources.push(Listed {
            name,
            location: spec.url.as_deref().map(git::public).or(spec.dir.clone()),
            details: Some(Details {
                path: spec.path.as_deref(),
                reference: spec.reference.as_deref(),
                tag: pin.and_then(|pin| pin.tag.as_deref()),
                commit: pin.map(|pin| pin.commit.as_str()),
                brought_by: &[],
            }),
        });
    }
    let mut header = vec!["SOURCE", "LOCATION", "PATH", "REF", "COMMIT"];
    let listed_in_intent = sources.len();
    for (name, pin) in workspace.pins() {
        if !pin.brought_by.is_empty() && !specs.contains_key(name) {
            sources.push(Listed::brought(name, pin));
        }
    }
    if sources.len() > listed_in_intent {
        header.push("BROUGHT BY");
    }

    if common.json {
        ui::json(&ListJson { sources });
    } else {
        let mut rows: Vec<_> = sources.iter().map(Listed::row).collect();
        for row in &mut rows {
            row.truncate(header.len());
        }
        ui::table(&header, &rows);
    }
    Ok(Exit::DONE)
}
