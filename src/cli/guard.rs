//! `guard add`, `guard list` and `guard test`.

use anyhow::{Result, bail};

use super::args::{Common, Writing};
use super::{Exit, author, changes, converge};
use crate::author::guards::examples::{Report, Trial};
use crate::author::guards::list::ListedGuard;
use crate::author::guards::{self, Place};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::lenient::List;
use crate::base::{text, ui, yaml};
use crate::guard::own::{Check, Examples, Guard, Target};
use crate::project::Project;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Append a guard to .claude/guards.yaml or to a catalog's package, if its examples pass
    #[command(after_help = "Examples:
  orchex guard add no-destroy --deny --command 'terraform destroy*' --reason 'Use the runbook.' \\
      --blocks 'cd infra && terraform destroy' --allows 'terraform plan'
  orchex guard add cart --after-edit --path cart.py --run 'python3 check_cart.py'
  orchex guard add green --before-stop --run 'cargo test'")]
    Add(Box<NewGuard>),
    /// Show every guard, the built-in ones too
    #[command(after_help = "Example: orchex guard list --json")]
    List,
    /// Judge each guard's examples, or one command line; nothing is executed
    #[command(after_help = "Examples:\n  orchex guard test\n  orchex guard test 'npm i lodash'")]
    Test {
        /// A shell command, in quotes, to judge instead of the examples
        #[arg(value_name = "COMMAND")]
        line: Option<String>,
    },
}

#[derive(clap::Args)]
#[allow(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct NewGuard {
    /// A short name, shown with each verdict
    pub id: String,
    /// What the model is told
    #[arg(long, value_name = "TEXT")]
    pub reason: Option<String>,
    /// Refuse the call [default]
    #[arg(long, group = "action")]
    pub deny: bool,
    /// Let the user decide
    #[arg(long, group = "action")]
    pub ask: bool,
    /// Run a check after each edit of --path; a failure goes back to the model
    #[arg(long, groups = ["action", "check"], requires = "run")]
    pub after_edit: bool,
    /// Run a check before a turn ends in which files changed
    #[arg(long, groups = ["action", "check"], requires = "run")]
    pub before_stop: bool,
    /// Matches each simple command of a shell call
    #[arg(long, value_name = "GLOB")]
    pub command: Vec<String>,
    /// Matches the files that a call would change
    #[arg(long, value_name = "GLOB")]
    pub path: Vec<String>,
    /// Matches a tool's name, such as `mcp__notion__.*`
    #[arg(long, value_name = "MATCHER")]
    pub tool: Vec<String>,
    /// The check's shell command
    #[arg(long, value_name = "COMMAND", requires = "check")]
    #[arg(conflicts_with_all = ["command", "tool", "blocks", "allows"])]
    pub run: Option<String>,
    /// A command, path or tool that the guard must stop
    #[arg(long, value_name = "EXAMPLE")]
    pub blocks: Vec<String>,
    /// One that must get through
    #[arg(long, value_name = "EXAMPLE")]
    pub allows: Vec<String>,
    /// In a catalog, the package that gets it [default: the only one]
    #[arg(long, value_name = "NAME")]
    pub package: Option<String>,
    #[command(flatten)]
    pub writing: Writing,
}

pub fn run(common: &Common, command: Command) -> Result<Exit> {
    match command {
        Command::Add(new) => add(common, *new),
        Command::List => list(common),
        Command::Test { line: None } => test(common),
        Command::Test { line: Some(line) } => judge(common, &line),
    }
}

impl NewGuard {
    fn into_guard(self, project: &Project) -> Guard {
        let mut guard = Guard {
            id: self.id,
            reason: self.reason.unwrap_or_default(),
            examples: Examples {
                blocks: List(self.blocks),
                allows: List(self.allows),
            },
            ..Guard::default()
        };

        let path = guards::add::path_patterns(project, self.path);
        if let Some(run) = self.run {
            let check = Check {
                path,
                run,
                timeout: None,
            };
            if self.after_edit {
                guard.after_edit = Some(check);
            } else {
                guard.before_stop = Some(check);
            }
        } else {
            let target = Target {
                command: List(self.command),
                path,
                tool: List(self.tool),
            };
            if self.ask {
                guard.ask = Some(target);
            } else {
                guard.deny = Some(target);
            }
        }
        guard
    }
}

fn place(common: &Common) -> Result<Place> {
    Ok(Place {
        project: common.project()?,
        catalog: author::catalog_here(common)?,
    })
}

fn add(common: &Common, mut new: NewGuard) -> Result<Exit> {
    let place = place(common)?;
    let (writing, package) = (new.writing, new.package.take());
    let guard = new.into_guard(&place.project);

    if package.is_some() || place.bare_catalog().is_some() {
        let Some(catalog) = &place.catalog else {
            let message = "`--package` is for a package of the catalog that you are in";
            bail!(Diagnostic::new(Code::Usage, message).help("leave it out in a project"));
        };
        guards::add::require_target(&guard)?;
        let next = "Next: `orchex guard test`, and release the catalog.";
        return author::addition::finish(common, &catalog.root, writing.dry_run, next, |reader| {
            guards::catalog::add(catalog, package.as_deref(), &guard, reader)
        });
    }

    guards::add::validate(&guard)?;
    let outcome = converge::converge(&place.project, writing, |workspace| {
        guards::add::draft(workspace, &guard)
    })?;
    if writing.dry_run && !common.json {
        let entries = vec![guards::add::entry(&guard)?];
        ui::out(yaml::to_string(&entries.into())?);
    }
    Ok(changes::report(common, &outcome, writing.dry_run))
}

fn list(common: &Common) -> Result<Exit> {
    let listing = guards::list::all(&place(common)?)?;
    changes::warn(&listing.problems);

    if common.json {
        ui::json(&listing);
    } else {
        let rows: Vec<_> = listing.guards.iter().map(row).collect();
        ui::table(&["GUARD", "ORIGIN", "ACTION", "WHAT"], &rows);
    }
    Ok(Exit::unless(!listing.problems.is_empty()))
}

fn row(guard: &ListedGuard) -> Vec<String> {
    vec![
        guard.id.clone(),
        match &guard.scope {
            Some(scope) => format!("{} in {scope}", guard.origin),
            None => guard.origin.to_string(),
        },
        guard.action.into(),
        format!("{}  {}", guard.on, guard.reason).trim().into(),
    ]
}

fn test(common: &Common) -> Result<Exit> {
    let report = guards::examples::test_all(&place(common)?)?;
    if common.json {
        ui::json(&report);
    } else {
        print_report(&report);
    }
    Ok(Exit::unless(
        report.failed > 0 || !report.problems.is_empty(),
    ))
}

fn judge(common: &Common, line: &str) -> Result<Exit> {
    let judgement = guards::command::judge(&place(common)?, line)?;
    changes::warn(&judgement.problems);
    if common.json {
        ui::json(&judgement);
    } else {
        ui::out(judgement.verdict);
        for objection in &judgement.guards {
            ui::paragraph(&objection.reason);
        }
    }
    let is_clear = judgement.guards.is_empty() && judgement.problems.is_empty();
    Ok(Exit::unless(!is_clear))
}

fn print_report(report: &Report) {
    for problem in &report.problems {
        ui::out(problem);
    }
    for failure in report.examples.iter().filter_map(Trial::failure) {
        ui::out(failure);
    }
    for id in &report.untried {
        ui::warn(format_args!("{id} has no example under `examples.blocks`"));
    }
    for id in &report.skipped {
        ui::warn(format_args!(
            "{id} is not tried, because it uses a variable that has no default"
        ));
    }

    let passed = report.examples.len() - report.failed;
    let all = text::count(report.examples.len(), "example");
    ui::say(format_args!("{passed} of {all} passed."));
}
