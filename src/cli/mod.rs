//! Parses the command line, and hands over to the module of each command.

mod add;
mod advice;
mod args;
mod audit;
mod author;
mod changes;
mod check;
mod config;
mod consent;
mod context;
mod converge;
mod diff;
mod doctor;
mod facet;
mod fleet;
mod github;
mod guard;
mod help;
mod hook;
mod list;
mod outbound;
mod outdated;
mod packages;
mod patch;
mod report;
mod route;
mod scripts;
mod setup;
mod show;
mod snapshot;
mod sources;
mod status;
mod sync;
mod targets;
mod update;
mod values;
mod why;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::FromArgMatches;
use serde::Serialize;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::ui;
use crate::clients::ClientId;
use crate::model::hook_call::POWERSHELLS_ARGUMENT;
use crate::project::Project;
use args::{Cli, Command, Common};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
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
        Project::at(folder).map_err(|error| {
            let mut fault = Diagnostic::from(error);
            let last = fault.help.as_mut().unwrap_or(&mut fault.message);
            last.push_str(" (a bare `--project` goes last)");
            fault.into()
        })
    }
}

pub fn main() -> ExitCode {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    if is_sync_hook(&words) {
        words.retain(|word| word != POWERSHELLS_ARGUMENT);
    }
    let exit = shortcut(&words).unwrap_or_else(|| parse_and_run(&words));
    if let Some(fault) = ui::lost_output()
        && !is_hook(&words)
    {
        ui::error(&fault.into());
        return Exit::FAILED.0.into();
    }
    exit.0.into()
}

/// Whether a client is the caller, to which the exit status 2 would mean "block".
fn is_hook(words: &[OsString]) -> bool {
    let asks_for_help = has_word(words, "--help") || has_word(words, "-h");
    let is_hook_call = words.get(1).is_some_and(|word| word == "hook");
    !asks_for_help && (is_hook_call || is_hook_after_flags(words) || is_sync_hook(words))
}

fn is_sync_hook(words: &[OsString]) -> bool {
    has_word(words, "sync") && has_word(words, "--hook")
}

fn is_hook_after_flags(words: &[OsString]) -> bool {
    words.iter().take(4).any(|word| word == "hook") && words[1].to_string_lossy().starts_with("--")
}

/// What clients call in every session does not wait for the parser to be built.
fn shortcut(words: &[OsString]) -> Option<Exit> {
    match words.get(1)?.to_str()? {
        "hook" if !has_word(words, "--help") && !has_word(words, "-h") => {
            hook::run(&words[1..]);
            Some(Exit::DONE)
        }
        "sync" => sync::shortcut(&words[2..]).map(exit_of),
        _ => None,
    }
}

fn exit_of(result: Result<Exit>) -> Exit {
    result.unwrap_or_else(|error| {
        ui::error(&error);
        Exit::FAILED
    })
}

/// Lets the end of the process free a large result, which is much quicker than piece by piece.
fn until_exit<T>(result: T) -> &'static T {
    Box::leak(result.into())
}

fn parse(words: &[OsString]) -> Result<Cli, clap::Error> {
    Cli::from_arg_matches(&help::command().try_get_matches_from(words)?)
}

fn parse_and_run(words: &[OsString]) -> Exit {
    match parse(words).and_then(|cli| fleet::with_rest(cli, words)) {
        Ok(cli) => exit_of(run(cli)),
        Err(usage) if usage.use_stderr() => answer_misuse(words, &usage),
        Err(help) => {
            ui::note_write(help.print());
            Exit::DONE
        }
    }
}

/// To a client, the exit status 2 of a usage error would mean "block", so a hook never gets it.
fn answer_misuse(words: &[OsString], usage: &clap::Error) -> Exit {
    if is_sync_hook(words) {
        return sync::fail_as_hook(ClientId::default(), &usage.to_string(), None);
    }
    if is_hook_after_flags(words) {
        hook::run(&words[1..]);
        return Exit::DONE;
    }
    _ = usage.print();
    Exit::FAILED
}

fn has_word(words: &[OsString], wanted: &str) -> bool {
    words.iter().any(|word| word == wanted)
}

/// Clap offers the common flags to every command. Where one has no effect, silence would mislead.
fn refuse_unused_flags(command: &Command, common: &Common) -> Result<()> {
    let refusal = |message| Diagnostic::new(Code::Usage, message);
    match command {
        Command::Run { .. } if common.json => {
            bail!(refusal("`run` has no `--json`").help("a script's own flags go after `--`"))
        }
        Command::Completions { .. } if common.json => {
            bail!(refusal("`completions` has no `--json`"))
        }
        Command::Fleet(_) if common.global => bail!(refusal(
            "`fleet` works on the folders that you name, and has no `--global`"
        )),
        _ => Ok(()),
    }
}

fn run(Cli { command, common }: Cli) -> Result<Exit> {
    let common = &common;
    refuse_unused_flags(&command, common)?;
    match command {
        Command::Setup(args) => setup::run(common, &args),
        Command::Sync {
            hook: true,
            client,
            writing,
            ..
        } => Ok(sync::as_hook(common, client.unwrap_or_default(), writing)),
        Command::Sync { check: true, .. } => check::run(common, &check::Args::default()),
        Command::Check(args) => check::run(common, &args),
        Command::Add(args) => add::run(common, &args),
        Command::Patch(args) => patch::run(common, &args),
        Command::Audit(args) => audit::run(common, &args),
        Command::Sync {
            values,
            targets,
            writing,
            ..
        } => sync::run(common, &values, &targets, writing),
        Command::Diff => diff::run(common),
        Command::Install(args) => packages::install(common, &args),
        Command::Uninstall(args) => packages::uninstall(common, &args),
        Command::Enable(args) => packages::enable(common, &args),
        Command::Disable(args) => packages::disable(common, &args),
        Command::List { word } => list::run(common, word.as_deref()),
        Command::Show { name } => show::run(common, &name),
        Command::Status { verbose } => status::run(common, verbose),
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
        Command::Snapshot(command) => snapshot::run(common, command),
        Command::Outdated => outdated::run(common),
        Command::Update(args) => update::run(common, &args),
        Command::New(new) => author::new(common, &new),
        Command::Import(import) => author::import(common, &import),
        Command::Export(export) => author::export(common, &export),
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
