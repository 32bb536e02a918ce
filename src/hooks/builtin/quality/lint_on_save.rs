//! Keeps an edited file formatted and reports its syntax errors. Other findings wait for the end of
//! the turn, because code that is half written is full of them. Nothing here applies a lint fix.

mod before;
mod findings;
mod ignored;
mod saved_file;
mod tools;
mod turn;

use std::fs;

use anyhow::Result;

use super::Settings;
use crate::base::{disk, text};
use crate::hooks::context::Context;
use crate::model::event_name::EventName;
use crate::model::reply::Reply;
use saved_file::{Chosen, SavedFile};

const REPORT_LIMIT: usize = 3000;

pub fn run(context: &Context) -> Result<Reply> {
    if context.event.name == EventName::Stop {
        return turn::report(context);
    }
    match context.edited() {
        Some(name) if !name.starts_with(".claude/") && tools::any_handles(&name.extension()) => {
            if !Settings::of(context).lint_on_save {
                return Ok(Reply::default());
            }
            after_edit(context, &SavedFile::new(context, name.clone()))
        }
        _ => Ok(Reply::default()),
    }
}

fn after_edit(context: &Context, file: &SavedFile) -> Result<Reply> {
    let mut reply = Reply::default();
    let formatter = file.formatter();
    let formatter = formatter.filter(|it| is_installed(context, it, &mut reply));
    let mut linters = file.linters();
    linters.retain(|it| is_installed(context, it, &mut reply));
    if (formatter.is_none() && linters.is_empty()) || disk::writable(&file.path).is_err() {
        return Ok(reply);
    }
    // What is not UTF-8 would not come back from a formatter unharmed.
    let Ok(source) = fs::read_to_string(&file.path) else {
        return Ok(reply);
    };

    let before = before::text(context, file, &source);
    if !linters.is_empty() {
        turn::note_edit(context, file, &before);
    }
    let error = match (&formatter, linters.first()) {
        (Some(formatter), _) => keep_formatted(context, formatter, file, &before, &source)?,
        (None, Some(linter)) => syntax_errors(linter, file)?,
        (None, None) => None,
    };

    // An error that stays as it was is no news.
    let last_error = file.memory("error");
    match error {
        Some(error) if context.session.get(&last_error).as_ref() != Some(&error) => {
            context.session.put(&last_error, &error);
            let error = text::clip(&error, REPORT_LIMIT);
            reply.contexts.push(format!("[orchex] {error}"));
        }
        Some(_) => {}
        None => context.session.remove(&last_error),
    }
    Ok(reply)
}

/// Adds a notice to `reply` for a tool that the file calls for and the machine lacks.
fn is_installed<Job>(context: &Context, chosen: &Chosen<Job>, reply: &mut Reply) -> bool {
    let program = chosen.tool.program;
    if chosen.program.is_none() && context.session.first_time(program) {
        reply.notices.push(format!(
            "orchex: this project is set up for {program}, which is not installed, \
             so it does not run on save"
        ));
    }
    chosen.program.is_some()
}

/// Returns the formatter's complaint, if it cannot read the file.
fn keep_formatted(
    context: &Context,
    formatter: &Chosen<tools::Format>,
    file: &SavedFile,
    before: &str,
    source: &str,
) -> Result<Option<String>> {
    let outcome = if formatter.passes_over(file)? {
        Ok(source.to_owned())
    } else {
        formatter.format(file, source)?
    };
    let broken_while_formatted = file.memory("formatted");
    let was_formatted = || -> Result<bool> {
        if before.is_empty() {
            return Ok(true);
        }
        Ok(match formatter.format(file, before)? {
            Ok(formatted) => formatted == before,
            // A syntax error between two edits does not cost a file its standing.
            Err(_) => context.session.get(&broken_while_formatted).is_some(),
        })
    };

    match outcome {
        Ok(formatted) => {
            // A parallel agent may have edited the file meanwhile.
            if formatted != source && was_formatted()? && fs::read(&file.path)? == source.as_bytes()
            {
                fs::write(&file.path, formatted)?;
            }
            context.session.remove(&broken_while_formatted);
            Ok(None)
        }
        Err(failure) => {
            if !failure.timed_out && was_formatted()? {
                context.session.put(&broken_while_formatted, "");
            } else {
                context.session.remove(&broken_while_formatted);
            }
            // Beside an error, black prints the whole source.
            let output = match failure.stderr.trim() {
                "" => &failure.stdout,
                error => error,
            };
            Ok(Some(format!(
                "{} {} on {}:\n{}",
                formatter.tool.program,
                failure.ending(),
                file.name,
                output.trim()
            )))
        }
    }
}

fn syntax_errors(linter: &Chosen<tools::Lint>, file: &SavedFile) -> Result<Option<String>> {
    let finished = linter.lint(&[&file.path])?;
    let errors: Vec<String> = findings::read(linter.tool.job.report, &finished.stdout)
        .iter()
        .filter(|finding| finding.is_syntax_error)
        .map(|finding| finding.shown_in(&file.name))
        .collect();
    if errors.is_empty() {
        return Ok(None);
    }
    let program = linter.tool.program;
    Ok(Some(format!(
        "{program} cannot parse {}:\n{}",
        file.name,
        errors.join("\n")
    )))
}
