//! `new`, `import`, and `check` in a catalog.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::json;

use super::args::Common;
use super::{Exit, changes, converge};
use crate::author::{self, Files, import, scaffold, validate};
use crate::base::diagnostic::Diagnostic;
use crate::base::disk::Reader;
use crate::base::edit::{self, Found};
use crate::base::path::{self, RelPath};
use crate::base::{text, ui};
use crate::catalog::composition::FacetKind;
use crate::catalog::facets::{Facets, PROJECT};
use crate::guard::own;
use crate::model::item::Kind;
use crate::model::place::Place;
use crate::project::lock::Lock;
use crate::project::{FACETS, Project};
use crate::reconcile::apply;
use crate::reconcile::plan::Write;
use crate::reconcile::recorded::Recorded;
use crate::source::tree::Tree;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Thing {
    Catalog,
    Package,
    Skill,
    Rule,
    Agent,
    Policy,
}

#[derive(clap::Args)]
pub struct New {
    /// What to start: in the catalog that you are in, else in the project's .claude/facets/
    #[arg(value_name = "KIND")]
    thing: Thing,
    /// Its name; for a catalog, its folder
    name: String,
    /// The package that lists it [default: the catalog's only one]
    #[arg(long)]
    package: Option<String>,
    /// A policy that it is built from; repeatable
    #[arg(long, value_name = "NAME")]
    policy: Vec<String>,
    #[command(flatten)]
    writing: super::args::Writing,
}

#[derive(clap::Args)]
pub struct Import {
    /// The new package's name
    #[arg(long, value_name = "PACKAGE")]
    name: String,
    /// The catalog's folder, made if need be
    #[arg(long, value_name = "CATALOG")]
    into: PathBuf,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// The catalog that a command is run in, if it is run in one.
pub fn catalog_here(common: &Common) -> Result<Option<Project>> {
    let (project, start) = (
        common.project()?,
        common.project.as_deref().unwrap_or(Path::new(".")),
    );
    let start = path::resolve(start);
    let mut above = start
        .ancestors()
        .take_while(|folder| folder.starts_with(&project.root) && !common.global);
    above
        .find(|folder| author::is_catalog(folder))
        .map(Project::at)
        .transpose()
}

pub fn check(common: &Common, catalog: &Project) -> Result<Exit> {
    let findings = validate::catalog(catalog)?;
    findings.warnings.iter().for_each(ui::warn);
    if common.json {
        ui::json(
            &json!({ "packages": findings.packages, "errors": findings.errors, "warnings": findings.warnings }),
        );
    } else if findings.errors.is_empty() {
        ui::say(format_args!(
            "The catalog is sound: {}.",
            text::count(findings.packages, "package")
        ));
    } else {
        findings.errors.iter().for_each(ui::out);
    }
    Ok(Exit::unless(!findings.errors.is_empty()))
}

pub fn new(common: &Common, new: &New) -> Result<Exit> {
    let (name, dry_run) = (&new.name, new.writing.dry_run);
    let kind = [
        (Thing::Skill, Kind::Skill),
        (Thing::Rule, Kind::Rule),
        (Thing::Agent, Kind::Agent),
    ]
    .into_iter()
    .find(|(thing, _)| *thing == new.thing)
    .map(|(_, kind)| kind);
    if kind.is_none() && (!new.policy.is_empty() || new.package.is_some()) {
        bail!("`--policy` and `--package` are for a skill, a rule or an agent");
    }
    if new.thing == Thing::Catalog {
        let root = std::path::absolute(name)?;
        let mut files = scaffold::catalog()?;
        files.retain(|(path, _)| &**path != "README.md" || !root.join("README.md").exists());
        return create(
            common,
            &root,
            files,
            Vec::new(),
            dry_run,
            &format!("Next: cd {name}, then `orchex new package NAME`."),
        );
    }
    path::check_name(name)?;
    let facets = kind.map_or_else(
        || scaffold::policy(name),
        |kind| scaffold::composition(kind, name, &new.policy),
    )?;
    let next = |command: &str| match kind {
        Some(_) => {
            format!(
                "Next: write the description in {name}.yaml and the text in {name}.md, then run `{command}`."
            )
        }
        None => {
            format!("Next: write it, then use it, as in `orchex new skill NAME --policy {name}`.")
        }
    };
    let Some(catalog) = catalog_here(common)? else {
        if new.thing == Thing::Package || new.package.is_some() {
            bail!(
                "a package lives in a catalog; start one with `orchex new catalog DIR`, and run this there"
            );
        }
        let exit = converge::run(common, new.writing, |workspace| {
            refuse_namesake(&workspace.facets(&workspace.catalog()?)?, kind, name)?;
            for (path, blob) in facets {
                refuse_existing(&workspace.project.path(&path.under(FACETS)))?;
                workspace.draft(path.under(FACETS), blob, false);
            }
            Ok(String::new())
        })?;
        if !common.json && !dry_run {
            ui::say(next("orchex sync"));
        }
        return Ok(exit);
    };
    if new.thing == Thing::Package {
        return create(
            common,
            &catalog.root,
            scaffold::package(name)?,
            Vec::new(),
            dry_run,
            "Next: `orchex new skill NAME`.",
        );
    }
    if !new.policy.is_empty() {
        let workspace = validate::workspace(&catalog)?;
        let known = workspace.facets(&workspace.catalog()?)?;
        new.policy
            .iter()
            .try_for_each(|policy| known.find(FacetKind::Policy, policy, "this").map(drop))?;
    }
    let listing = kind
        .map(|kind| list_in_package(&catalog, new.package.as_deref(), kind, name))
        .transpose()?
        .flatten();
    let files = facets
        .into_iter()
        .map(|(path, blob)| (path.under("facets"), blob))
        .collect();
    create(
        common,
        &catalog.root,
        files,
        Vec::from_iter(listing),
        dry_run,
        &next("orchex check"),
    )
}

/// The stub would replace its namesake, or never be built if that one's package is not installed.
fn refuse_namesake(facets: &Facets, kind: Option<Kind>, name: &str) -> Result<()> {
    let taken = match kind {
        Some(kind) => {
            let found = facets
                .composition(kind, name, PROJECT)
                .map(|index| &facets.compositions[index]);
            found
                .filter(|found| found.recipe.kind == kind)
                .map(|found| found.shown.clone())
        }
        None => facets
            .find(FacetKind::Policy, name, PROJECT)
            .ok()
            .map(|facet| facets.show(&facet)),
    };
    if let Some(taken) = taken {
        bail!(
            "{taken} already exists; choose another name, or change that one (`orchex facet eject` copies a catalog's)"
        );
    }
    Ok(())
}

/// The manifest with one more name in it. In a catalog without packages, the composition is simply always built.
fn list_in_package(
    catalog: &Project,
    package: Option<&str>,
    kind: Kind,
    name: &str,
) -> Result<Option<(RelPath, crate::base::disk::Blob)>> {
    let reader = Reader::default();
    let known = Tree::folder(&catalog.root, ".", &reader)?
        .context("the catalog has vanished")?
        .folders("packages", &reader)?;
    let package = match (package, &known[..]) {
        (Some(given), _) => known
            .iter()
            .find(|known| *known == given)
            .ok_or_else(|| Diagnostic::unknown("package", given, &known))?,
        (None, []) => return Ok(None),
        (None, [only]) => only,
        (None, _) => bail!(
            "say with `--package` which package lists it: {}",
            known.join(", ")
        ),
    };
    let path = RelPath::new(&format!("packages/{package}/manifest.json"))?;
    let source = reader
        .document(&catalog.path(&path))?
        .with_context(|| format!("{path} does not exist"))?;
    let mut names =
        crate::base::frontmatter::list(&edit::json::read(&path, &source)?[kind.folder()]);
    names.push(name.into());
    let edited = edit::json::set(
        &path,
        Some(&source),
        &Place::key(&[kind.folder()]),
        Some(&json!(names)),
        &mut Found::new(),
    )?;
    Ok(edited.map(|text| (path, text.into())))
}

pub fn import(common: &Common, request: &Import) -> Result<Exit> {
    path::check_name(&request.name)?;
    let (reader, root) = (Reader::default(), std::path::absolute(&request.into)?);
    let project = common.project()?;
    let files = import::package(&project, &request.name, &reader)?;
    reader.take_warnings().iter().for_each(ui::warn);
    if project.path(FACETS).is_dir() {
        let into = request.into.join("facets");
        ui::warn(format_args!(
            "{FACETS} is left out; to share it, move what it holds to {}",
            into.display()
        ));
    }
    let guards = own::file(&project);
    if project.path(guards).exists() {
        ui::warn(format_args!(
            "{guards} is left out, because each project has its own"
        ));
    }
    for path in [".claude/CLAUDE.md", ".claude/output-styles"]
        .into_iter()
        .filter(|path| project.path(path).exists())
    {
        ui::warn(format_args!(
            "{path} is left out, because a package cannot carry it"
        ));
    }
    let next = format!(
        "Next: `orchex source add {}`, then `orchex install {}`.",
        request.into.display(),
        request.name
    );
    create(common, &root, files, Vec::new(), request.dry_run, &next)
}

fn refuse_existing(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        bail!(
            "{} already exists; choose another name, or delete it first",
            path.display()
        );
    }
    Ok(())
}

/// Writes `new` files, none of which may exist, and `edited` ones into a catalog.
fn create(
    common: &Common,
    root: &Path,
    new: Files,
    edited: Files,
    dry_run: bool,
    next: &str,
) -> Result<Exit> {
    new.iter()
        .try_for_each(|(path, _)| refuse_existing(&root.join(&**path)))?;
    let writes: Vec<Write> = new
        .into_iter()
        .chain(edited)
        .map(|(path, blob)| Write {
            path,
            blob: Some(blob),
            backup: false,
            precious: false,
        })
        .collect();
    if !dry_run {
        std::fs::create_dir_all(root)
            .with_context(|| format!("cannot create {}", root.display()))?;
        let catalog = Project::at(root)?;
        let exclusive = catalog.lock()?;
        apply::apply(
            &catalog,
            &writes,
            &Recorded::load(&catalog, &Reader::default())?,
            &Lock::default(),
            &exclusive,
        )?;
    }
    let paths: Vec<&RelPath> = writes.iter().map(|write| &write.path).collect();
    if common.json {
        ui::json(&json!({ "catalog": root.to_string_lossy(), "files": paths }));
    } else if dry_run {
        paths.iter().for_each(ui::out);
        changes::say_dry_run(paths.len(), 0);
    } else {
        paths
            .iter()
            .take(12)
            .for_each(|path| ui::say(format_args!("{}wrote{:#}    {path}", ui::GREEN, ui::GREEN)));
        ui::say(if paths.len() > 12 {
            format!("…and {} more. {next}", paths.len() - 12)
        } else {
            next.into()
        });
    }
    Ok(Exit::DONE)
}
