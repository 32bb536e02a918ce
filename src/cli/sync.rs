//! `sync` and `sync --hook`.

use std::ffi::OsString;

use anyhow::Result;

use super::args::{Common, Writing};
use super::values::{Targets, Values};
use super::{Exit, changes, converge, until_exit};
use crate::base::path::RelPath;
use crate::base::{text, ui};
use crate::clients::ClientId;
use crate::ops::sync;
use crate::ops::transaction::{Options, Outcome};
use crate::project::{INTENT, Project};
use crate::reconcile::plan::Change;
use crate::resolve::Resolved;

const WARNINGS_IN_A_HOOK: usize = 3;

pub fn run(common: &Common, values: &Values, targets: &Targets, writing: Writing) -> Result<Exit> {
    values.refuse_bare_folder()?;
    if !values.assignments.is_empty() || !targets.clients.is_empty() {
        return converge::run(common, writing, |workspace| {
            workspace.require_setup()?;
            values.record(workspace)?;
            targets.record(workspace);
            Ok(String::new())
        });
    }
    let outcome = sync::run(&common.project()?, writing.options())?;
    Ok(changes::report(
        common,
        until_exit(outcome),
        writing.dry_run,
    ))
}

/// Runs the sync that starts each session without waiting for the parser to be built. `None` leaves
/// the command to the parser.
pub fn shortcut(flags: &[OsString]) -> Option<Result<Exit>> {
    let flags = PlainFlags::parse(flags)?;
    let common = Common {
        project: None,
        global: flags.global,
        json: false,
    };
    let writing = Writing::default();
    Some(if flags.hook {
        Ok(as_hook(&common, flags.client.unwrap_or_default(), writing))
    } else {
        run(&common, &Values::default(), &Targets::default(), writing)
    })
}

/// The flags that orchex itself writes into a client's settings.
#[derive(Default)]
struct PlainFlags {
    hook: bool,
    global: bool,
    client: Option<ClientId>,
}

impl PlainFlags {
    /// Accepts nothing that the parser would refuse.
    fn parse(words: &[OsString]) -> Option<Self> {
        let mut flags = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            match word.to_str()? {
                "--hook" if !flags.hook => flags.hook = true,
                "--global" if !flags.global => flags.global = true,
                "--client" if flags.client.is_none() => {
                    let name = words.next()?;
                    let client = ClientId::all().find(|client| name == client.spec().name)?;
                    flags.client = Some(client);
                }
                _ => return None,
            }
        }
        if flags.client.is_some() && !flags.hook {
            return None;
        }
        Some(flags)
    }
}

/// Prints one JSON object with a one-line message, or nothing where there is nothing to say.
pub fn as_hook(common: &Common, client: ClientId, writing: Writing) -> Exit {
    let project = match common.project() {
        Ok(project) => project,
        Err(error) => return fail_as_hook(client, &format!("{error:#}"), None),
    };
    if !project.path(INTENT).exists() {
        return Exit::DONE;
    }

    let unattended = Options {
        prompt: None,
        ..writing.options()
    };
    match sync::run(&project, unattended) {
        Ok(outcome) => {
            tell_outcome(client, &outcome);
            Exit::DONE
        }
        Err(error) => fail_as_hook(client, &format!("{error:#}"), Some(project)),
    }
}

/// A hook that fails still exits 0, because to a client the status 2 would mean "block".
pub fn fail_as_hook(client: ClientId, cause: &str, project: Option<Project>) -> Exit {
    let cause = cause.trim_end().trim_end_matches('.');
    let mut sentences = vec![format!("could not sync: {cause}.")];
    if let Some(project) = project {
        let off = Resolved::load(project).off;
        if !off.is_empty() {
            sentences.push(format!("The hooks of {} are off.", off.join(", ")));
        }
    }
    tell(client, &sentences.join(" "), &[]);
    Exit::DONE
}

fn tell_outcome(client: ClientId, outcome: &Outcome) {
    let message = summary(outcome);
    if !message.is_empty() {
        let changes = outcome.plan.carried_out();
        let written: Vec<&RelPath> = changes.map(|change| &change.slot.path).collect();
        tell(client, &message, &written);
    }
}

fn tell(client: ClientId, message: &str, written: &[&RelPath]) {
    let answer = client.encode_sync(&format!("orchex: {}", text::one_line(message)), written);
    ui::raw(format!("{answer}\n").as_bytes());
}

fn summary(outcome: &Outcome) -> String {
    let (sources, kept): (Vec<&Change>, Vec<&Change>) = outcome
        .plan
        .conflicts()
        .partition(|change| change.is_edited_source());

    let mut parts = vec![outcome.headline.clone(), changes::tally(&outcome.plan)];
    if !kept.is_empty() {
        let slots: Vec<String> = kept.iter().map(|change| change.slot.to_string()).collect();
        let slots = text::clip(&slots.join(", "), 300);
        parts.push(format!("kept your version of {slots}, see `orchex check`"));
    }
    for Change { slot, .. } in sources {
        parts.push(format!(
            "{slot} was edited, and its old pin holds until `orchex sync`"
        ));
    }
    if let Some(folder) = &outcome.backups {
        parts.push(format!("backups in {}", folder.display()));
    }
    // An earlier run has told these, and a session need not hear them again.
    if !outcome.is_repeated {
        let warnings = outcome.warnings.iter().take(WARNINGS_IN_A_HOOK);
        parts.extend(warnings.map(ToString::to_string));
    }

    parts.retain(|part| !part.is_empty());
    parts.join("; ")
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::args::Cli;

    #[test]
    fn the_shortcut_takes_only_flags_that_the_parser_takes() {
        let rows: [(&[&str], bool); 9] = [
            (&[], true),
            (&["--hook"], true),
            (&["--hook", "--global"], true),
            (&["--hook", "--client", "codex"], true),
            (&["--client", "codex"], false),
            (&["--hook", "--client"], false),
            (&["--hook", "--client", "Codex"], false),
            (&["--hook", "--hook"], false),
            (&["--dry-run"], false),
        ];
        for (flags, is_taken) in rows {
            let words: Vec<OsString> = flags.iter().map(OsString::from).collect();
            assert_eq!(PlainFlags::parse(&words).is_some(), is_taken, "{flags:?}");
            let parsed = Cli::try_parse_from([&["orchex", "sync"], flags].concat());
            assert!(parsed.is_ok() || !is_taken, "{flags:?}");
        }
    }
}
