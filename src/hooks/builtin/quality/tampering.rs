//! Notices when tests are skipped, silenced or deleted, and asks for the reason once.

use anyhow::Result;

use crate::base::path::RelPath;
use crate::base::{process, text};
use crate::guard::shell::Simple;
use crate::hooks::context::Context;
use crate::model::reply::Reply;

/// By extension: `it.skip(1)` is a skipped test in JavaScript, and an iterator in Rust.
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

/// A test, a folder of tests, or a glob over them.
fn is_test_path(path: &RelPath) -> bool {
    let (name, stem) = (path.name(), path.stem());
    let by_name = name.starts_with("test_")
        || ["_test", ".test", ".spec", "_spec", "Test"]
            .iter()
            .any(|end| stem.ends_with(end));
    let in_folder = path
        .split('/')
        .any(|part| matches!(part, "test" | "tests" | "__tests__" | "spec"));
    let is_litter = path.split('/').any(|part| {
        matches!(part, "__pycache__" | "node_modules" | "target" | "tmp") || part.starts_with('.')
    });
    (by_name || in_folder) && !is_litter
}

pub fn run(context: &Context) -> Result<Reply> {
    let mut findings = Vec::new();
    for (file, removed) in context.touched() {
        if *removed {
            findings.extend(
                deleted_tests(context, file)
                    .iter()
                    .map(|test| format!("{test} was deleted")),
            );
        } else if super::is_code(file) && (context.event.is_edit() || is_test_path(file)) {
            findings.extend(
                added_signs(context, file)
                    .iter()
                    .map(|line| format!("{file} gained `{line}`")),
            );
        }
    }
    findings.retain(|finding| context.session.first_time(finding));
    if findings.is_empty() {
        return Ok(Reply::default());
    }
    Ok(Reply::context(format!(
        "[orchex] This weakens the tests: {}. Undo it, or give the user your justification.",
        text::clip(&findings.join("; "), 1500)
    )))
}

/// Git knows what lay behind a glob or in a folder, and that a scratch test was never part of the suite.
fn deleted_tests(context: &Context, target: &RelPath) -> Vec<RelPath> {
    let is_moved = |command: &Simple| {
        command.git().as_ref().unwrap_or(command).program() == "mv"
            && command
                .removed()
                .iter()
                .any(|path| context.project.relative(path).as_ref() == Some(target))
    };
    if !is_test_path(target) || context.commands().iter().any(is_moved) {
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
        process::git_query(&context.project.root, &query).unwrap_or_else(|| target.to_string());
    let gone = listed
        .lines()
        .flat_map(RelPath::new)
        .filter(|file| !context.project.path(file).exists());
    gone.filter(|file| super::is_code(file) && is_test_path(file))
        .collect()
}

/// One new line for each kind of skip or suppression of which the file now has more.
fn added_signs(context: &Context, file: &RelPath) -> Vec<String> {
    let (old, new) = if context.event.is_edit() {
        context.event.replacement()
    } else {
        uncommitted(context, file)
    };
    let suppressions = if is_test_path(file) {
        &SUPPRESSIONS[..]
    } else {
        &[]
    };
    let added = skips(file)
        .iter()
        .chain(suppressions)
        .filter(|sign| new.contains(**sign))
        .filter_map(|sign| {
            let starts_word = |line: &&str| {
                line.match_indices(sign)
                    .any(|(at, _)| !line[..at].ends_with(char::is_alphanumeric))
            };
            let [before, after] = [&old, &new].map(|text| {
                text.lines()
                    .filter(starts_word)
                    .map(str::trim)
                    .collect::<Vec<_>>()
            });
            let line = after
                .iter()
                .find(|line| !before.contains(line))
                .or(after.last())?;
            (after.len() > before.len()).then(|| text::clip(line, 120))
        });
    added.collect()
}

/// What a shell command did to a file is not in the payload, so git is asked.
fn uncommitted(context: &Context, file: &RelPath) -> (String, String) {
    let old = process::git_query(&context.project.root, &["show", &format!("HEAD:./{file}")]);
    (
        old.unwrap_or_default(),
        context
            .resolved
            .reader
            .text(&context.project.path(file))
            .ok()
            .flatten()
            .unwrap_or_default(),
    )
}
