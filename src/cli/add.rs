//! `add`: a source and its packages in one step.

use std::io::{self, IsTerminal};

use anyhow::{Result, bail};

use super::args::{Common, Writing};
use super::values::{Targets, Values};
use super::{Exit, converge, targets};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{table, text, ui};
use crate::ops::add::{self, Choice, Wanted};
use crate::ops::workspace::Workspace;
use crate::project::INTENT;
use crate::resolve::Resolved;

#[derive(clap::Args)]
pub struct Args {
    /// A folder, a git URL, owner/repo[/path], any git form with @REF, or a browser's URL
    address: String,
    /// Packages, plugins or single skills [default: the only package]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    targets: Targets,
    #[command(flatten)]
    writing: Writing,
}

pub fn run(common: &Common, args: &Args) -> Result<Exit> {
    let mut names = args.names.clone();
    if names.is_empty() && !common.json && io::stdin().is_terminal() {
        // Asked before the transaction, which holds the project's lock and may run more than once.
        let choices = add::choices(Workspace::open(&common.project()?)?, &args.address)?;
        if choices.len() > 1 {
            names = choose(&choices)?;
        }
    }

    let project = common.project()?;
    let is_first = !project.path(INTENT).exists();
    let exit = converge::run(common, args.writing, |workspace| {
        args.targets.record(workspace);
        let scope = args.values.record(workspace)?;
        let wanted = Wanted {
            address: &args.address,
            names: &names,
            scope: scope.as_ref(),
        };
        add::add(workspace, &wanted)
    })?;
    if is_first && !common.json {
        targets::mention_others(&Resolved::load(project), &args.targets.clients);
    }
    Ok(exit)
}

fn choose(choices: &[Choice]) -> Result<Vec<String>> {
    let width = choices.iter().map(|it| it.name.len()).max().unwrap_or(0);
    for (index, Choice { name, description }) in choices.iter().enumerate() {
        let line = format!("{:>3}  {name:width$}  {description}", index + 1);
        // The text is somebody else's, and must not steer the terminal.
        let line = table::printable(&line);
        ui::say(text::clip(line.trim_end(), 100));
    }
    ui::say("Install which? Give numbers or names, or `all`.");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;

    let is_offered = |name: &str| choices.iter().any(|choice| choice.name == name);
    let mut names = Vec::new();
    for word in answer.replace(',', " ").split_whitespace() {
        let index = word.parse::<usize>().ok().and_then(|it| it.checked_sub(1));
        if let Some(choice) = index.and_then(|index| choices.get(index)) {
            names.push(choice.name.clone());
        } else if word == "all" && !is_offered(word) {
            names.extend(choices.iter().map(|choice| choice.name.clone()));
        } else {
            names.push(word.into());
        }
    }
    if names.is_empty() {
        bail!(Diagnostic::new(
            Code::Usage,
            "nothing was chosen, so nothing was added"
        ));
    }
    Ok(names)
}
