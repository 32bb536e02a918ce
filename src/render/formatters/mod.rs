//! Keeps a project's Prettier, markdownlint and dprint off what orchex writes. They would fail on
//! it, and their repairs would count as hand edits.

mod detect;
mod patterns;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::{Value, json};

use super::exclude::Excludes;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::path::RelPath;
use crate::model::output::{Content, Origin, Output};
use crate::model::place::Place;
use crate::project::tool_files::{MARKDOWNLINT_IGNORE, MARKDOWNLINT_OPTIONS, PRETTIER_IGNORE};
use crate::project::{INTENT, LOCK};
use crate::resolve::Resolved;
use detect::{Root, Tools};

/// What orchex writes to besides the outputs. Not every tool reads `.gitignore`.
const OTHER_FILES: [&str; 5] = [
    INTENT,
    LOCK,
    ".claude/guards.yaml",
    ".claude/logs/**",
    ".claude/state/**",
];

/// Adds what tells the tools of `outputs`. A project that has none of them gets nothing.
pub fn keep_off(outputs: &mut Vec<Output>, resolved: &Resolved, excludes: &Excludes) -> Result<()> {
    if resolved.project.is_user_tier() {
        return Ok(());
    }
    let root = Root::list(resolved)?;
    let tools = root.tools();
    if !tools.prettier && !tools.markdownlint && tools.dprint.is_none() {
        return Ok(());
    }

    for output in outputs.iter_mut() {
        add_directives(output, &tools);
    }
    let mut paths = written_paths(outputs, resolved)?;
    let mut added = Vec::new();
    if tools.markdownlint {
        let markdown: Vec<_> = paths.iter().filter(|path| is_markdown(path)).collect();
        let mut patterns = patterns::of(&markdown);
        patterns.insert(".claude/state/**".into());
        added.extend(markdownlint_options(&patterns)?);
        paths.extend(added.iter().map(|output| output.slot.path.clone()));
        added.push(ignore_block(MARKDOWNLINT_IGNORE, &patterns));
    }

    // Once it holds our list, dprint's config is a shared file like any other.
    paths.extend(tools.dprint.map(RelPath::known));
    let mut patterns = patterns::of(&paths.iter().collect::<Vec<_>>());
    patterns.extend(OTHER_FILES.map(String::from));
    if tools.prettier {
        added.push(ignore_block(PRETTIER_IGNORE, &patterns));
    }
    if let Some(config) = tools.dprint {
        added.extend(patterns.iter().map(|it| dprint_exclude(config, it)));
    }

    for output in added {
        if excludes.covers(&output.slot, None) {
            continue;
        }
        // It often leads to `.gitignore`, where the list would keep the outputs out of git.
        if output.slot.place == Some(Place::Block) && root.is_link(&output.slot.path) {
            resolved.reader.warn(linked_ignore_file(&output.slot.path));
        } else {
            outputs.push(output);
        }
    }
    Ok(())
}

fn is_markdown(path: &RelPath) -> bool {
    matches!(&*path.extension(), "md" | "markdown")
}

/// The files to pass over whole. A file with a marked block is not among them, and neither is one
/// that the user had before a seed could take its place.
fn written_paths(outputs: &[Output], resolved: &Resolved) -> Result<Vec<RelPath>> {
    let Resolved {
        project, reader, ..
    } = resolved;
    let mut paths = Vec::new();
    for output in outputs {
        let path = &output.slot.path;
        let is_users = matches!(output.content, Content::Seed(_))
            && reader.stat(&project.path(path))?.is_some()
            && !resolved.lock()?.files.contains_key(path);
        if !is_users && output.slot.place != Some(Place::Block) {
            paths.push(path.clone());
        }
    }
    Ok(paths)
}

/// Switches the tools off inside a block of Markdown, so that the user's text stays checked.
fn add_directives(output: &mut Output, tools: &Tools) {
    if !is_markdown(&output.slot.path) {
        return;
    }
    if let Content::Entry(Value::String(block)) = &mut output.content {
        let ranges = [
            (
                tools.markdownlint,
                "markdownlint-disable",
                "markdownlint-restore",
            ),
            (
                tools.prettier,
                "prettier-ignore-start",
                "prettier-ignore-end",
            ),
            (
                tools.dprint.is_some(),
                "dprint-ignore-start",
                "dprint-ignore-end",
            ),
        ];
        // Without the blank line, a list or a table would take the first comment in.
        block.push('\n');
        for (is_used, start, end) in ranges {
            if is_used {
                *block = format!("<!-- {start} -->\n{block}<!-- {end} -->\n");
            }
        }
    } else if tools.markdownlint
        && matches!(output.content, Content::Seed(_))
        && let Some(text) = output.text()
    {
        // In the root, markdownlint-cli2 reads only the user's own options, which may be code.
        let text = format!("{text}\n<!-- markdownlint-disable-file -->\n");
        output.content = Content::Seed(text.into());
    }
}

fn ignore_block(file: &'static str, patterns: &BTreeSet<String>) -> Output {
    let mut lines = String::new();
    for pattern in patterns {
        lines.extend(["/", pattern, "\n"]);
    }
    let file = RelPath::known(file);
    Output::entry(file, Place::Block, lines.into(), Origin::default())
}

/// markdownlint-cli2 has no ignore file, but adds the options of a folder to those of the root.
fn markdownlint_options(patterns: &BTreeSet<String>) -> Result<Vec<Output>> {
    let mut by_folder: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (folder, rest) in patterns.iter().filter_map(|it| it.split_once('/')) {
        if folder.starts_with('.') {
            by_folder.entry(folder).or_default().push(rest);
        }
    }
    let mut outputs = Vec::new();
    for (folder, ignores) in by_folder {
        let path = RelPath::new(folder)?.join(MARKDOWNLINT_OPTIONS)?;
        let text = format!("{:#}\n", json!({ "ignores": ignores }));
        outputs.push(Output::file(path, text, Origin::default()));
    }
    Ok(outputs)
}

fn dprint_exclude(config: &'static str, pattern: &str) -> Output {
    let pattern = format!("./{pattern}");
    let place = Place::item(&["excludes"], &pattern);
    let config = RelPath::known(config);
    Output::entry(config, place, pattern.into(), Origin::default())
}

fn linked_ignore_file(file: &RelPath) -> Diagnostic {
    let message =
        "is a link, so orchex does not list its outputs there, and the tool may fail on them";
    Diagnostic::new(Code::Ignored, message)
        .at(Location::file(file))
        .help(format!(
            "make it a file of its own, or add `{file}` to `exclude`"
        ))
}
