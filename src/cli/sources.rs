//! `source add|remove|list`, `outdated` and `update`.

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::args::{Common, Writing};
use super::{Exit, changes, converge, diff};
use crate::base::diagnostic::Diagnostic;
use crate::base::{text, ui};
use crate::catalog::marketplace::{self, Place};

use crate::ops::workspace::Workspace;
use crate::project::lock::Pin;
use crate::source::{self, BUILTIN, spec, upstream};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a catalog, a plugin, a marketplace or a repository of skills
    #[command(after_help = "Example: orchex source add acme/harness --ref v1.2.0")]
    Add {
        /// A folder, a URL that your git can clone, or owner/repo on GitHub
        #[arg(value_name = "SRC")]
        source: String,
        /// What to call it [default: the last part of SRC]
        #[arg(long)]
        name: Option<String>,
        /// A branch, tag or commit [default: the remote's HEAD]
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

pub fn run(common: &Common, command: Command) -> Result<Exit> {
    match command {
        Command::Add {
            source,
            name,
            reference,
            path,
            writing,
        } => converge::run(common, writing, |workspace| {
            let spec = spec::parse(
                &workspace.project,
                &source,
                reference.as_deref(),
                path.as_deref(),
            )?;
            let name = name.unwrap_or_else(|| spec::default_name(&spec));
            if workspace
                .intent
                .sources
                .insert(name.clone(), spec.clone())
                .is_some_and(|old| old != spec)
            {
                bail!(
                    "there is already a source `{name}`; move it with `orchex update {name} --ref REF`, or give this one another `--name`"
                );
            }
            if spec
                .url
                .as_ref()
                .is_some_and(|url| source.contains("://") && *url != source)
            {
                workspace.reader.warn("the credentials in the URL were used once and not recorded; later fetches need git's credential helper".to_owned());
            }
            Ok(format!(
                "Added the source `{name}`, {}.",
                offer(workspace, &name)?
            ))
        }),
        Command::Remove { name, writing } => {
            converge::run(common, writing, |workspace| remove(workspace, &name))
        }
        Command::List => list(common),
    }
}

/// What a source has to offer. One with nothing is a mistake.
pub fn offer(workspace: &Workspace, name: &str) -> Result<String> {
    let catalog = workspace.catalog()?;
    let mut names = Vec::new();
    for source in catalog.sources.iter().filter(|source| source.name == name) {
        names.extend(
            catalog
                .offered_by(source)?
                .into_iter()
                .map(|package| package.name),
        );
        let is_catalog = !names.is_empty()
            || source.tree.root().is_some_and(|root| {
                crate::author::is_catalog(root) || root.join("packages").is_dir()
            });
        ensure!(
            is_catalog,
            "`{}` is no catalog: it has neither packages/ nor facets/, and no plugin or skills/",
            source.tree.show("").trim_end_matches('/')
        );
    }
    Ok(if names.is_empty() {
        "with no package yet".into()
    } else {
        let example = if let [only] = &names[..] {
            only
        } else {
            "PACKAGE"
        };
        format!(
            "which offers {}. Next: `orchex install {example}`",
            text::clip(&names.join(", "), 300)
        )
    })
}

fn remove(workspace: &mut Workspace, name: &str) -> Result<String> {
    workspace.require_setup()?;
    if !workspace.intent.sources.contains_key(name) {
        return Err(Diagnostic::unknown("source", name, workspace.intent.sources.keys()).into());
    }
    let installed = workspace
        .recorded
        .lock
        .iter()
        .flat_map(|lock| &lock.packages);
    let packages: Vec<String> = installed
        .filter(|(_, source)| *source == name)
        .map(|(package, _)| package.clone())
        .collect();
    // Where the source is gone, `uninstall` cannot run, so this is the way out.
    if !packages.is_empty() && workspace.catalog().is_ok() {
        bail!(
            "`{name}` provides {}; run `orchex uninstall {}` first",
            packages.join(", "),
            packages.join(" ")
        );
    }
    workspace
        .intent
        .installed_packages
        .0
        .retain(|id| !packages.iter().any(|package| package == id.name.as_str()));
    workspace.intent.sources.remove(name);
    let with = (!packages.is_empty()).then(|| {
        format!(
            ", which cannot be read, and uninstalled {}",
            packages.join(", ")
        )
    });
    Ok(format!(
        "Removed the source `{name}`{}.",
        with.unwrap_or_default()
    ))
}

fn list(common: &Common) -> Result<Exit> {
    let workspace = Workspace::open(&common.project()?)?;
    let has_builtin = !workspace
        .intent
        .sources
        .values()
        .any(|spec| spec.replaces_builtin);
    let mut sources = Vec::from_iter(has_builtin.then(
        || json!({ "name": BUILTIN, "location": concat!("orchex ", env!("CARGO_PKG_VERSION")) }),
    ));
    for (name, spec) in &workspace.intent.sources {
        let location = spec
            .url
            .as_deref()
            .map(source::git::public)
            .or(spec.dir.clone());
        let commit = workspace.pins.get(name).map(|pin| &pin.commit);
        sources.push(
            json!({ "name": name, "location": location, "path": spec.path, "ref": spec.reference, "commit": commit }),
        );
    }
    if common.json {
        ui::json(&json!({ "sources": sources }));
    } else {
        let row = |source: &serde_json::Value| {
            ["name", "location", "path", "ref", "commit"]
                .map(|key| source[key].as_str().unwrap_or_default().into())
                .into()
        };
        ui::table(
            &["SOURCE", "LOCATION", "PATH", "REF", "COMMIT"],
            &sources.iter().map(row).collect::<Vec<_>>(),
        );
    }
    Ok(Exit::DONE)
}

pub fn outdated(common: &Common) -> Result<Exit> {
    let workspace = Workspace::open(&common.project()?)?;
    workspace.require_setup()?;
    let (mut exit, mut objects, mut rows) = (Exit::DONE, Vec::new(), Vec::new());
    for (name, pin) in &workspace.pins {
        let found = upstream::newer(&workspace.project, pin).inspect_err(ui::error);
        let latest = found.as_ref().ok().and_then(upstream::Newer::describe);
        exit = exit.max(if found.is_ok() {
            Exit::unless(latest.is_some())
        } else {
            Exit::FAILED
        });
        let tag = found
            .as_ref()
            .ok()
            .and_then(|newer| newer.tag.as_ref())
            .map(|tag| format!(" --ref {tag}"))
            .unwrap_or_default();
        rows.extend(latest.as_ref().map(|latest| {
            vec![
                name.clone(),
                pin.describe(),
                latest.clone(),
                format!("orchex update {name}{tag}"),
            ]
        }));
        let error = found.as_ref().err().map(|error| format!("{error:#}"));
        objects.push(json!({ "name": name, "ref": pin.reference, "commit": pin.commit, "outdated": latest.is_some(), "newer": found.ok(), "error": error }));
    }
    if common.json {
        ui::json(&json!({ "sources": objects }));
    } else if !rows.is_empty() {
        ui::table(&["SOURCE", "PINNED", "NEWER", "GET IT WITH"], &rows);
    } else if workspace.pins.is_empty() {
        ui::say("Nothing is pinned: this project has no git source.");
    } else if exit == Exit::DONE {
        ui::say("Every pin is current.");
    }
    Ok(exit)
}

pub fn update(
    common: &Common,
    name: Option<&str>,
    reference: Option<&str>,
    writing: Writing,
) -> Result<Exit> {
    let project = common.project()?;
    let outcome = converge::converge(&project, writing, |workspace| {
        unpin(workspace, name, reference)
    })?;
    if writing.dry_run && !common.json {
        ui::out(&outcome.headline);
        diff::print(&diff::patch(&project, &outcome)?);
    }
    Ok(changes::report(common, &outcome, writing.dry_run))
}

/// Lets go of pins, so that they are taken anew, and says where each moves.
pub fn unpin(
    workspace: &mut Workspace,
    name: Option<&str>,
    reference: Option<&str>,
) -> Result<String> {
    workspace.require_setup()?;
    let sources = &mut workspace.intent.sources;
    if let Some(name) = name.filter(|name| !sources.contains_key(*name)) {
        return Err(Diagnostic::unknown("source", name, sources.keys()).into());
    }
    let mut chosen: Vec<_> = sources
        .iter_mut()
        .filter(|(own, spec)| {
            spec.url.is_some() && name.map_or(spec.via.is_none(), |name| name == *own)
        })
        .collect();
    if let Some(reference) = reference {
        let [(_, spec)] = &mut chosen[..] else {
            bail!(
                "`--ref` needs one git source; name it, as in `orchex update SOURCE --ref {reference}`"
            )
        };
        spec.reference = Some(reference.into());
    }
    let before = workspace.pins.clone();
    for (name, _) in &chosen {
        workspace.pins.remove(*name);
    }

    // A plugin in a repository of its own goes where its marketplace now points.
    for market in workspace
        .catalog()?
        .sources
        .iter()
        .filter(|source| name.is_none_or(|name| name == source.name))
    {
        for entry in marketplace::entries(market, &workspace.reader)? {
            if let (Place::Remote(now), Some(spec)) =
                (entry.place, workspace.intent.sources.get_mut(&entry.name))
                && spec.via == now.via
            {
                *spec = now;
                workspace.pins.remove(&entry.name);
            }
        }
    }
    let catalog = workspace.catalog()?;
    let moves = catalog.sources.iter().filter_map(|source| {
        let (old, new) = (before.get(&source.name), source.pin.as_ref()?);
        (old != Some(new)).then(|| {
            format!(
                "{}: {} -> {}",
                source.name,
                old.map_or("no pin".into(), Pin::describe),
                new.describe()
            )
        })
    });
    Ok(Some(moves.collect::<Vec<_>>().join("\n"))
        .filter(|moves| !moves.is_empty())
        .unwrap_or_else(|| "No pin moves.".into()))
}
