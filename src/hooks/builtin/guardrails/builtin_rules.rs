//! Holds a tool call against the built-in rules.

use anyhow::Result;

use crate::base::{path, text};
use crate::guard::RuleId;
use crate::guard::{Breach, Levels, destructive, protected};
use crate::hooks::context::Context;
use crate::model::reply::Reply;

pub fn run(context: &Context) -> Result<Reply> {
    let (event, project) = (context.event, context.project);
    let mut breaches: Vec<(String, Breach)> = Vec::new();
    let this_call = |breach| ("This call".to_owned(), breach);
    if let Err(error) = context.parsed() {
        breaches.push(this_call(Breach::new(
            RuleId::UnreadableCommand,
            format!("cannot be checked: {error}. Split it up, or put it in a script"),
        )));
    }
    for command in context.commands() {
        let found = destructive::judge(command, &project.root)
            .into_iter()
            .chain(protected::loosens_harness(command));
        let found = found.chain(
            command
                .shown()
                .iter()
                .find_map(|file| protected::secret(file)),
        );
        let line = || [&command.words[..], &command.outputs].concat().join(" ");
        breaches.extend(found.map(|breach| (format!("`{}`", text::clip(&line(), 200)), breach)));
    }
    if matches!(event.tool(), "Read" | "Grep") {
        let files = event
            .file()
            .into_iter()
            .flat_map(|file| [path::resolve(&file), file])
            .chain([event.input("glob").into()]);
        breaches.extend(
            files
                .filter_map(|file| protected::secret(&file))
                .take(1)
                .map(this_call),
        );
    }
    for (file, removed) in context.touched() {
        let generated = || {
            protected::generated(file, project, &context.resolved.reader)
                .map_err(|error| context.resolved.problem(format!("{error:#}")))
        };
        breaches.extend(
            protected::harness(file, *removed)
                .or_else(|| generated().ok()?.filter(|_| !removed))
                .map(this_call),
        );
    }
    if let Some(file) = context.edited().filter(|file| file.extension() == "md") {
        breaches.extend(
            protected::generated_block(
                file,
                &event.replacement().0,
                project,
                &context.resolved.reader,
            )
            .map(this_call),
        );
    }
    // In a worktree, or under the user tier, the harness that checks the agent lies outside the folder that it works in.
    if context.resolved.tier.root != project.root {
        let elsewhere = context.touched_below(&context.resolved.tier.path(".claude"));
        breaches.extend(
            elsewhere
                .iter()
                .filter_map(|(file, removed)| protected::harness(&file.under(".claude"), *removed))
                .map(this_call),
        );
    }
    // Read even when nothing is wrong, so that a broken layer is reported before the day that it matters.
    let levels: Levels = context.resolved.config(super::PACKAGE);
    let verdicts = breaches
        .into_iter()
        .map(|(what, Breach { rule, reason: why })| {
            Reply::verdict(
                rule.as_ref(),
                levels.of(rule),
                format!("[orchex guard {rule}] {what} {why}."),
            )
        });
    Ok(verdicts.collect())
}
