//! Parses the command line, and hands over to the module of each command.

mod args;
mod author;
mod changes;
mod config;
mod consent;
mod context;
mod converge;
mod diff;
mod doctor;

mod facet;
mod fleet;
mod guard;
mod help;
mod hook;
mod packages;
mod report;
mod route;
mod scripts;
mod sources;
mod status;
mod sync;
mod targets;
mod why;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use clap::FromArgMatches;

use crate::base::ui;
use crate::project::Project;
use crate::reconcile::stat_cache;
use args::{Cli, Command, Common};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Exit(u8);

impl Exit {
    const DONE: Self = Self(0);
    const FINDINGS: Self = Self(1);
    const FAILED: Self = Self(2);

    fn of_child(code: Option<i32>) -> Self {
        code.and_then(|code| code.try_into().ok())
            .map_or(Self::FAILED, Self)
    }

    fn unless(found: bool) -> Self {
        if found { Self::FINDINGS } else { Self::DONE }
    }
}

impl Common {
    fn project(&self) -> Result<Project> {
        if self.global {
            return Project::user_tier();
        }
        let Some(folder) = &self.project else {
            return Project::discover();
        };
        Project::at(folder).map_err(|error| anyhow!("{error:#} (a bare `--project` goes last)"))
    }
}

pub fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().collect();
    if words.get(1).is_some_and(|word| word == "hook")
        && !words.iter().any(|word| word == "--help" || word == "-h")
    {
        hook::run(&words[1..]);
        return ExitCode::SUCCESS;
    }
    // The sync of every session's start mostly has nothing to do, and need not wait for the parser to be built.
    let is_plain_sync = matches!(&words[..], [_, sync, rest @ ..] if sync == "sync" && (rest.is_empty() || rest == ["--hook"]));
    if is_plain_sync && Project::discover().is_ok_and(|project| stat_cache::is_fresh(&project)) {
        if words.len() == 2 {
            ui::say(changes::UP_TO_DATE);
        }
        return ExitCode::SUCCESS;
    }
    let is_sync_hook =
        words.iter().any(|word| word == "sync") && words.iter().any(|word| word == "--hook");
    let exit = match help::command()
        .try_get_matches_from(&words)
        .and_then(|matches| Cli::from_arg_matches(&matches))
    {
        Ok(cli) => run(cli).unwrap_or_else(|error| {
            ui::error(&error);
            Exit::FAILED
        }),
        // To a client, the exit status 2 of a usage error would mean "block".
        Err(usage) if is_sync_hook && usage.use_stderr() => sync::as_hook(
            Err(anyhow!("{usage}")),
            crate::clients::ClientId::Claude,
            args::Writing::default(),
        ),
        Err(usage)
            if usage.use_stderr()
                && words.iter().take(4).any(|word| word == "hook")
                && words[1].to_string_lossy().starts_with("--") =>
        {
            hook::run(&words[1..]);
            Exit::DONE
        }
        Err(usage) => {
            _ = usage.print();
            if usage.use_stderr() {
                Exit::FAILED
            } else {
                Exit::DONE
            }
        }
    };
    exit.0.into()
}

/// Clap offers the common flags to every command. Where one can have no effect, silence would mislead.
fn refuse_idle_flags(command: &Command, common: &Common) -> Result<()> {
    match command {
        Command::Run { .. } if common.json => {
            bail!("`run` has no `--json`; a script's own flags go after `--`")
        }
        Command::Completions { .. } if common.json => bail!("`completions` has no `--json`"),
        Command::Fleet(_) if common.global => {
            bail!("`fleet` works on the folders that you name, and has no `--global`")
        }
        _ => Ok(()),
    }
}

fn run(Cli { command, common }: Cli) -> Result<Exit> {
    let common = &common;
    refuse_idle_flags(&command, common)?;
    match command {
        Command::Setup {
            preset,
            source,
            target,
            writing,
        } => packages::setup(
            common,
            preset.as_deref(),
            source.as_deref(),
            &target,
            writing,
        ),
        Command::Sync {
            hook: true,
            client,
            writing,
            ..
        } => Ok(sync::as_hook(
            common.project(),
            client.unwrap_or_default(),
            writing,
        )),
        Command::Sync { check: true, .. } | Command::Check => sync::check(common),
        Command::Sync { writing, .. } => sync::sync(common, writing),
        Command::Diff => diff::run(common),
        Command::Install {
            packages,
            exclude,
            source,
        } => packages::install(common, &packages, &exclude, source.as_deref()),
        Command::Uninstall {
            all: true, writing, ..
        } => packages::uninstall_all(common, writing),
        Command::Uninstall { names, writing, .. } => packages::uninstall(common, &names, writing),
        Command::Enable(packages) => packages::switch(common, &packages, true),
        Command::Disable(packages) => packages::switch(common, &packages, false),
        Command::List => status::list(common),
        Command::Status => status::status(common),
        Command::Why { path } => why::run(common, &path),
        Command::Facet(command) => facet::run(common, command),
        Command::Config(command) => config::run(common, command),
        Command::Guard(command) => guard::run(common, command),
        Command::Scripts { package } => scripts::list(common, package.as_deref()),
        Command::Run {
            package,
            script,
            arguments,
        } => scripts::run(common, &package, &script, &arguments),
        Command::Hook { .. } => {
            hook::run(&std::env::args_os().skip(1).collect::<Vec<_>>());
            Ok(Exit::DONE)
        }
        Command::Route { text, agent } => route::route(common, &text, agent),
        Command::Delegate(request) => route::delegate(common, &request),
        Command::Context(command) => context::run(common, &command),
        Command::Follow { transcript } => {
            crate::hooks::builtin::monitor::transcript::follow(&transcript);
            Ok(Exit::DONE)
        }
        Command::Doctor(args) => doctor::run(common, &args),
        Command::Report(args) => report::run(common, &args),
        Command::Source(command) => sources::run(common, command),
        Command::Outdated => sources::outdated(common),
        Command::Update {
            source,
            reference,
            writing,
        } => sources::update(common, source.as_deref(), reference.as_deref(), writing),
        Command::New(new) => author::new(common, &new),
        Command::Import(import) => author::import(common, &import),
        Command::Fleet(args) => fleet::run(common, &args),
        Command::Root { package, command } => scripts::root(common, &package, &command),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut help::command(), "orchex", &mut script);
            ui::raw(&script);
            Ok(Exit::DONE)
        }
    }
}
