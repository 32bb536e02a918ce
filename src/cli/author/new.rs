//! `new`.

use anyhow::{Result, bail};

use super::addition::finish;
use super::catalog_here;
use crate::author::{self, new::Stub};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{path, ui};
use crate::cli::args::{Common, Writing};
use crate::cli::{Exit, converge};
use crate::model::item::Kind;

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
    writing: Writing,
}

pub fn new(common: &Common, args: &New) -> Result<Exit> {
    let composition = |kind| Stub::Composition {
        kind,
        policies: &args.policy,
    };
    match args.thing {
        Thing::Skill => new_stub(common, args, composition(Kind::Skill)),
        Thing::Rule => new_stub(common, args, composition(Kind::Rule)),
        Thing::Agent => new_stub(common, args, composition(Kind::Agent)),
        _ if !args.policy.is_empty() || args.package.is_some() => {
            let message = "`--policy` and `--package` are for a skill, a rule or an agent";
            bail!(Diagnostic::new(Code::Usage, message))
        }
        Thing::Policy => new_stub(common, args, Stub::Policy),
        Thing::Package => new_package(common, args),
        Thing::Catalog => new_catalog(common, args),
    }
}

fn new_catalog(common: &Common, args: &New) -> Result<Exit> {
    let root = std::path::absolute(&args.name)?;
    let next = format!("Next: cd {}, then `orchex new package NAME`.", args.name);
    finish(common, &root, args.writing.dry_run, &next, |_| {
        author::new::catalog(&root)
    })
}

fn new_package(common: &Common, args: &New) -> Result<Exit> {
    path::check_name(&args.name)?;
    let Some(catalog) = catalog_here(common)? else {
        bail!(needs_a_catalog());
    };
    let next = "Next: `orchex new skill NAME`.";
    finish(common, &catalog.root, args.writing.dry_run, next, |_| {
        author::new::package(&args.name)
    })
}

fn new_stub(common: &Common, args: &New, stub: Stub) -> Result<Exit> {
    let name = &args.name;
    path::check_name(name)?;
    if let Some(catalog) = catalog_here(common)? {
        let next = next_step(stub, name, "orchex check");
        return finish(
            common,
            &catalog.root,
            args.writing.dry_run,
            &next,
            |reader| author::new::in_catalog(&catalog, stub, name, args.package.as_deref(), reader),
        );
    }

    if args.package.is_some() {
        bail!(needs_a_catalog());
    }
    let exit = converge::run(common, args.writing, |workspace| {
        author::new::in_project(workspace, stub, name)?;
        Ok(String::new())
    })?;
    if !common.json && !args.writing.dry_run {
        ui::say(next_step(stub, name, "orchex sync"));
    }
    Ok(exit)
}

fn next_step(stub: Stub, name: &str, command: &str) -> String {
    match stub {
        Stub::Composition { .. } => format!(
            "Next: write the description in {name}.yaml and the text in {name}.md, \
             then run `{command}`."
        ),
        Stub::Policy => {
            format!("Next: write it, then use it, as in `orchex new skill NAME --policy {name}`.")
        }
    }
}

fn needs_a_catalog() -> Diagnostic {
    Diagnostic::new(Code::Usage, "a package lives in a catalog")
        .help("start one with `orchex new catalog DIR`, and run this there")
}
