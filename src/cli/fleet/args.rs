//! The command line of `fleet`: folders, and after `--` what the command takes in one project.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use strum::Display;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::cli::args::{Cli, Command, Writing};
use crate::cli::parse;
use crate::cli::values::{Targets, Values};

#[derive(Clone, Copy, PartialEq, Display, clap::ValueEnum)]
#[strum(serialize_all = "lowercase")]
pub enum JobName {
    Status,
    Check,
    Diff,
    Sync,
    Update,
    Add,
    Install,
    Audit,
}

#[derive(clap::Args)]
pub struct Args {
    /// What to do in each project; `status` also shows which are behind their sources
    #[arg(value_name = "COMMAND")]
    pub job: JobName,
    /// Projects, or folders to search for them
    #[arg(required_unless_present = "rest", value_name = "DIR")]
    pub folders: Vec<PathBuf>,
    /// With add: ADDRESS and any NAME. With install: each PACKAGE. Flags may stand here too
    #[arg(last = true, value_name = "REST")]
    rest: Vec<OsString>,
    /// With update: only this source
    #[arg(long, value_name = "NAME")]
    pub source: Option<String>,
    /// With update: move to this branch, tag, commit or range
    #[arg(long = "ref", value_name = "REF")]
    pub reference: Option<String>,
    /// With install: do without these outputs from now on
    #[arg(long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// With audit: hold each repository against the requirements in this file
    #[arg(long, value_name = "FILE")]
    pub against: Option<PathBuf>,
    #[command(flatten)]
    pub values: Values,
    #[command(flatten)]
    pub targets: Targets,
    #[command(flatten)]
    pub writing: Writing,
}

/// Parses the line again without its `--`, so that a flag means the same on either side of it.
pub fn with_rest(mut cli: Cli, words: &[OsString]) -> Result<Cli, clap::Error> {
    let Command::Fleet(first) = &mut cli.command else {
        return Ok(cli);
    };
    if first.rest.is_empty() {
        return Ok(cli);
    }
    let takes_rest = matches!(first.job, JobName::Add | JobName::Install | JobName::Audit);
    // For the other commands `--` also shields a folder whose name looks like a flag.
    if !takes_rest && first.rest.iter().all(|word| Path::new(word).is_dir()) {
        first.folders.extend(first.rest.drain(..).map(Into::into));
        return Ok(cli);
    }

    let mut joined = words.to_vec();
    joined.remove(words.len() - first.rest.len() - 1);
    let mut whole = parse(&joined)?;
    if takes_rest && let Command::Fleet(args) = &mut whole.command {
        let names = args.folders.drain(first.folders.len()..);
        args.rest.splice(0..0, names.map(Into::into));
    }
    Ok(whole)
}

impl Args {
    /// The words after `--` that are no flags.
    pub fn names(&self) -> Vec<String> {
        let names = self.rest.iter();
        names.map(|name| name.to_string_lossy().into()).collect()
    }

    pub fn check(&self) -> Result<()> {
        let job = self.job;
        let rest = match job {
            JobName::Add => " -- ADDRESS [NAME...]",
            JobName::Install => " -- PACKAGE...",
            _ => "",
        };
        let fault = if self.folders.is_empty() {
            "needs a folder"
        } else if self.rest.is_empty() && !rest.is_empty() {
            "needs to be told, after `--`, what to install"
        } else if !self.rest.is_empty() && rest.is_empty() {
            "takes only flags after `--`"
        } else {
            return self.check_flags();
        };
        bail!(
            Diagnostic::new(Code::Usage, format!("`fleet {job}` {fault}"))
                .help(format!("write `orchex fleet {job} DIR...{rest}`"))
        )
    }

    fn check_flags(&self) -> Result<()> {
        use JobName::{Add, Audit, Install, Sync, Update};
        let only_with = |is_given: bool, flags: &str, jobs: &[JobName]| {
            if is_given && !jobs.contains(&self.job) {
                let jobs: Vec<_> = jobs.iter().map(|job| format!("`fleet {job}`")).collect();
                let message = format!("{flags} with {} only", jobs.join(" or "));
                bail!(Diagnostic::new(Code::Usage, message));
            }
            Ok(())
        };
        let moves = self.source.is_some() || self.reference.is_some();
        only_with(moves, "`--source` and `--ref` go", &[Update])?;
        let insists = self.writing.force || self.writing.yes;
        let writers = [Sync, Update, Add, Install];
        only_with(insists, "`--force` and `--yes` go", &writers)?;
        only_with(
            !self.values.assignments.is_empty(),
            "`--var` goes",
            &writers,
        )?;
        let has_targets = !self.targets.clients.is_empty();
        only_with(has_targets, "`--target` goes", &[Sync, Add, Install])?;
        only_with(!self.exclude.is_empty(), "`--exclude` goes", &[Install])?;
        only_with(self.against.is_some(), "`--against` goes", &[Audit])?;
        if !matches!(self.job, Add | Install) {
            self.values.refuse_bare_folder()?;
        }
        Ok(())
    }
}
