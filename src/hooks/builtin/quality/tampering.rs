//! Notices when tests are skipped, silenced or deleted, and asks for the reason once.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{is_code, is_test_path};
use crate::base::path::RelPath;
use crate::base::{git, text};
use crate::guard::shell::Simple;
use crate::hooks::context::Context;
use crate::model::event::Replacement;
use crate::model::reply::Reply;

/// The signs of a skipped test. They depend on the language: `it.skip(1)` is one in JavaScript,
/// and an iterator in Rust.
fn skips(file: &RelPath) -> &'static [&'static str] {
    match &*file.extension() {
        "py" => &[
            "pytest.mark.skip",
            "pytest.mark.xfail",
            "pytest.skip(",
            "unittest.skip",
            "self.skipTest(",
        ],
        "js" | "jsx" | "mjs" | "ts" | "tsx" => &[
            "it.skip",
            "test.skip",
            "describe.skip",
            "it.only(",
            "test.only(",
            "describe.only(",
            "xit(",
            "xdescribe(",
        ],
        "go" => &["t.Skip"],
        "rs" => &["#[ignore"],
        "java" | "kt" => &["@Disabled", "@Ignore"],
        _ => &[],
    }
}

/// These count only in test files; elsewhere they are everyday code.
const SUPPRESSIONS: [&str; 7] = [
    "# noqa",
    "# type: ignore",
    "eslint-disable",
    "@ts-ignore",
    "@ts-nocheck",
    "//nolint",
    "#[allow(",
];

pub fn run(context: &Context) -> Result<Reply> {
    let mut findings = Vec::new();
    for touched in context.touched() {
        let file = &touched.path;
        if touched.is_removed() {
            for test in deleted_tests(context, file) {
                findings.push(format!("{test} was deleted"));
            }
        } else if is_code(file) && (context.event.is_edit() || is_test_path(file)) {
            for line in added_signs(context, file) {
                findings.push(format!("{file} gained `{line}`"));
            }
        }
    }

    findings.retain(|finding| context.session.first_time(finding));
    if findings.is_empty() {
        return Ok(Reply::default());
    }
    let explain = if context.event.agent_id.is_empty() {
        "give the user your justification"
    } else {
        "give your justification in your report"
    };
    Ok(Reply::context(format!(
        "[orchex] This weakens the tests: {}. Undo it, or {explain}.",
        text::clip(&findings.join("; "), 1500)
    )))
}

/// Git knows what lay behind a glob or in a folder, and that a scratch test was never part of the
/// suite.
fn deleted_tests(context: &Context, target: &RelPath) -> Vec<RelPath> {
    let mut commands = context.commands().iter();
    if !is_test_path(target) || commands.any(|command| moves(context, command, target)) {
        return Vec::new();
    }

    let query = [
        "diff",
        "HEAD",
        "--name-only",
        "--relative",
        "--diff-filter=D",
        "--",
        target,
    ];
    let listed =
        git::ask_quickly(&context.project.root, &query).unwrap_or_else(|| target.to_string());
    listed
        .lines()
        .filter_map(|line| RelPath::new(line).ok())
        .filter(|file| is_code(file) && is_test_path(file))
        .filter(|file| !context.project.path(file).exists())
        .collect()
}

/// Whether the command is `mv` or `git mv`, and takes `target` elsewhere.
fn moves(context: &Context, command: &Simple, target: &RelPath) -> bool {
    command.git().as_ref().unwrap_or(command).program() == "mv"
        && command
            .removed()
            .iter()
            .any(|path| context.project.relative(path).as_ref() == Some(target))
}

/// One new line for each kind of skip or suppression of which the file now has more.
fn added_signs(context: &Context, file: &RelPath) -> Vec<String> {
    let change = if context.event.is_edit() {
        context.event.edit()
    } else {
        uncommitted(context, file)
    };
    let mut signs = skips(file).to_vec();
    if is_test_path(file) {
        signs.extend(SUPPRESSIONS);
    }
    signs
        .into_iter()
        .filter_map(|sign| added_line(&change, sign))
        .collect()
}

fn added_line(change: &Replacement, sign: &str) -> Option<String> {
    // One search of the whole text spares most edits the work on each line.
    if !change.new.contains(sign) {
        return None;
    }
    let before = lines_with(&change.old, sign);
    let after = lines_with(&change.new, sign);
    if after.len() <= before.len() {
        return None;
    }
    let known: BTreeSet<&str> = before.into_iter().collect();
    let unseen = after.iter().find(|line| !known.contains(**line));
    Some(text::clip(unseen.or(after.last())?, 120))
}

/// The sign must start a word: `exit(` does not hold `xit(`.
fn lines_with<'a>(source: &'a str, sign: &str) -> Vec<&'a str> {
    source
        .lines()
        .filter(|line| {
            line.match_indices(sign)
                .any(|(at, _)| !line[..at].ends_with(char::is_alphanumeric))
        })
        .map(str::trim)
        .collect()
}

/// The event does not say what a shell command did to a file, so git is asked.
fn uncommitted(context: &Context, file: &RelPath) -> Replacement {
    let old = git::ask_quickly(&context.project.root, &["show", &format!("HEAD:./{file}")]);
    let new = context.resolved.reader.text(&context.project.path(file));
    Replacement {
        old: old.unwrap_or_default(),
        new: new.ok().flatten().unwrap_or_default(),
    }
}
