//! Notices when tests are skipped, silenced or deleted, and asks for the reason once.

use anyhow::Result;

use crate::base::path::RelPath;
use crate::base::{process, text};
use crate::hooks::context::Context;
use crate::hooks::reply::Reply;

const SKIPS: [&str; 17] = [
    "pytest.mark.skip",
    "pytest.mark.xfail",
    "pytest.skip(",
    "unittest.skip",
    ".skipTest(",
    "it.skip",
    "test.skip",
    "describe.skip",
    "it.only(",
    "test.only(",
    "describe.only(",
    "xit(",
    "xdescribe(",
    "t.Skip",
    "#[ignore",
    "@Disabled",
    "@Ignore",
];
/// These count only in test files; elsewhere they are everyday code.
const SUPPRESSIONS: [&str; 7] =
    ["# noqa", "# type: ignore", "eslint-disable", "@ts-ignore", "@ts-nocheck", "//nolint", "#[allow("];

fn is_test_path(path: &RelPath) -> bool {
    let (name, stem) = (path.name(), path.stem());
    let by_name =
        name.starts_with("test_") || ["_test", ".test", ".spec", "_spec", "Test"].iter().any(|end| stem.ends_with(end));
    let in_folder = path.split('/').any(|part| matches!(part, "test" | "tests" | "__tests__" | "spec"));
    let is_litter = path
        .split('/')
        .any(|part| matches!(part, "__pycache__" | "node_modules" | "target" | "tmp") || part.starts_with('.'));
    (by_name || in_folder)
        && !is_litter
        && (super::is_code(name) || name == "*" || matches!(name, "test" | "tests" | "__tests__" | "spec"))
}

pub fn run(context: &Context) -> Result<Reply> {
    let mut findings = Vec::new();
    for (file, removed) in context.touched() {
        let is_test = is_test_path(&file);
        let is_moved =
            context.commands().iter().any(|command| command.git().as_ref().unwrap_or(command).program() == "mv");
        if removed && is_test && !is_moved {
            findings.push(format!("{file} was deleted"));
        } else if !removed && (is_test || super::is_code(&file) && context.event.is_edit()) {
            let (old, new) =
                if context.event.is_edit() { context.event.replacement() } else { uncommitted(context, &file) };
            for sign in SKIPS.iter().chain(SUPPRESSIONS.iter().filter(|_| is_test)) {
                let uses = |text: &'_ str| -> Vec<String> {
                    let starts_word = |line: &&str| {
                        line.match_indices(sign).any(|(at, _)| !line[..at].ends_with(char::is_alphanumeric))
                    };
                    text.lines().filter(starts_word).map(|line| text::clip(line.trim(), 120)).collect()
                };
                if new.contains(sign) {
                    let (before, after) = (uses(&old), uses(&new));
                    let added = after
                        .iter()
                        .find(|line| !before.contains(line))
                        .or(after.last())
                        .filter(|_| after.len() > before.len());
                    findings.extend(added.map(|line| format!("{file} gained `{line}`")));
                }
            }
        }
    }
    findings.retain(|finding| context.session.first_time(finding));
    if findings.is_empty() {
        return Ok(Reply::default());
    }
    Ok(Reply::context(format!(
        "[orchex] This weakens the tests: {}. Undo it, or give the user your justification.",
        findings.join("; ")
    )))
}

/// What a shell command did to a file is not in the payload, so git is asked.
fn uncommitted(context: &Context, file: &RelPath) -> (String, String) {
    let old = process::git_query(&context.project.root, &["show", &format!("HEAD:./{file}")]);
    (
        old.unwrap_or_default(),
        context.harness.reader.text(&context.project.path(file)).ok().flatten().unwrap_or_default(),
    )
}
