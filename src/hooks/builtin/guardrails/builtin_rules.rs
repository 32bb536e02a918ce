//! Checks a tool call against the built-in rules.

use anyhow::Result;

use super::snapshots;
use crate::base::diagnostic::Diagnostic;
use crate::base::path;
use crate::guard::shell::Simple;
use crate::guard::{self, Breach, Levels, RuleId, destructive, protected};
use crate::hooks::context::{Context, Rehearsal};
use crate::hooks::touched::Touched;
use crate::model::event::Event;
use crate::model::level::Level;
use crate::model::reply::Reply;
use crate::model::tool_name::ToolName;

pub fn run(context: &Context) -> Result<Reply> {
    // The levels are read even when nothing is wrong, so that a broken config is reported before
    // the day that it matters.
    let levels: Levels = context.resolved.config(guard::PACKAGE);

    // A guard's examples were written against the strict rules, and must go on passing.
    if matches!(context.rehearsal, Some(Rehearsal::Example)) {
        return Ok(judge(context, &levels, |_, _| None));
    }

    let root = &context.project.root;
    let mut reply = judge(context, &levels, |command, earlier| {
        destructive::question(command, earlier, root)
    });
    if context.rehearsal.is_some() {
        return Ok(reply);
    }
    let is_refused = reply.verdicts.iter().any(|it| it.level == Level::Deny);
    if !is_refused && let Some(breach) = snapshots::save(context) {
        reply.absorb(verdict(&levels, "This call", &breach));
    }
    Ok(reply)
}

/// `question` gets each command that breaks no strict rule, and the commands before it.
fn judge(
    context: &Context,
    levels: &Levels,
    question: impl Fn(&Simple, &[Simple]) -> Option<Breach>,
) -> Reply {
    let mut reply = Reply::default();
    let commands = context.commands();
    for (index, command) in commands.iter().enumerate() {
        let mut breaches = command_breaches(context, command);
        if breaches.is_empty() {
            breaches.extend(question(command, &commands[..index]));
        }
        for breach in breaches {
            let quoted = format!("`{}`", command.as_written);
            reply.absorb(verdict(levels, &quoted, &breach));
        }
    }
    for breach in call_breaches(context) {
        reply.absorb(verdict(levels, "This call", &breach));
    }
    reply
}

fn verdict(levels: &Levels, subject: &str, breach: &Breach) -> Reply {
    let rule = breach.rule;
    let reason = format!("[orchex guard {rule}] {subject} {}.", breach.reason);
    Reply::verdict(rule.as_ref(), levels.of(rule), reason)
}

fn command_breaches(context: &Context, command: &Simple) -> Vec<Breach> {
    let mut breaches = Vec::new();
    breaches.extend(destructive::judge(command, &context.project.root));
    breaches.extend(protected::loosens_harness(command, |package| {
        let mut guards = context.guards().guards.iter();
        guards.any(|guard| guard.home.package.as_deref() == Some(package))
    }));
    let shown = command.shown();
    breaches.extend(shown.iter().find_map(|file| protected::secret(file)));
    breaches
}

/// The breaches that belong to the call as a whole, and not to one of its commands.
fn call_breaches(context: &Context) -> Vec<Breach> {
    let mut breaches = Vec::new();
    if let Err(error) = context.parsed() {
        let reason = format!("cannot be checked: {error}. Split it up, or put it in a script");
        breaches.push(Breach::new(RuleId::UnreadableCommand, reason));
    }
    breaches.extend(reads_secret(context.event));
    for file in context.touched() {
        breaches.extend(changes_protected(context, file));
    }
    breaches.extend(edits_generated_block(context));

    // In a worktree, or under the user tier, the harness that checks the agent lies outside the
    // folder that it works in.
    let tier = &context.resolved.tier;
    if tier.root != context.project.root {
        for file in context.touched_below(&tier.path(".claude")) {
            let path = file.path.under(".claude");
            breaches.extend(protected::changes_harness(&path, file.change, &[]));
        }
    }
    breaches
}

fn reads_secret(event: &Event) -> Option<Breach> {
    if !matches!(event.tool, ToolName::Read | ToolName::Grep) {
        return None;
    }
    let mut paths = match event.file() {
        Some(file) => vec![path::resolve(&file), file],
        None => Vec::new(),
    };
    paths.push(event.glob().into());
    paths.iter().find_map(|path| protected::secret(path))
}

fn scopes<'a>(context: &Context<'a>) -> Vec<&'a str> {
    let folders = context.resolved.intent.scopes.keys();
    folders.map(String::as_str).collect()
}

fn changes_protected(context: &Context, file: &Touched) -> Option<Breach> {
    let scopes = scopes(context);
    if let Some(breach) = protected::changes_harness(&file.path, file.change, &scopes) {
        return Some(breach);
    }
    match protected::generated(
        &file.path,
        &scopes,
        context.project,
        &context.resolved.reader,
    ) {
        // The next sync brings back a generated file that is removed.
        Ok(_) if file.is_removed() => None,
        Ok(breach) => breach,
        Err(error) => {
            context.resolved.problem(Diagnostic::from(error));
            None
        }
    }
}

fn edits_generated_block(context: &Context) -> Option<Breach> {
    let file = context.edited().filter(|file| file.extension() == "md")?;
    let replaced = context.event.edit().old;
    protected::generated_block(
        file,
        &replaced,
        &scopes(context),
        context.project,
        &context.resolved.reader,
    )
}
