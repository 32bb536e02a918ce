//! Lints the files of a turn when it ends, and reports what is new on the lines that it changed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use similar::{ChangeTag, TextDiff};

use super::findings::{self, Finding};
use super::saved_file::{Chosen, SavedFile};
use super::tools::Lint;
use super::{REPORT_LIMIT, Settings};
use crate::base::{path, text};
use crate::clients::ClientId;
use crate::hooks::context::Context;
use crate::model::level::Level;
use crate::model::reply::Reply;

/// The files that wait to be linted, each as a JSON string on a line.
const WAITING: &str = "to-lint";
const FIRST_TEXT: &str = "first-text";
/// No linter starts after this, so that the last one ends within the hook's timeout.
const TIME_TO_START: Duration = Duration::from_secs(35);

pub fn note_edit(context: &Context, file: &SavedFile, before: &str) {
    if first_text(context, file).is_none() {
        context.session.put(&file.memory(FIRST_TEXT), before);
    }
    if let Ok(line) = serde_json::to_string(&file.path) {
        context.session.append(WAITING, &line);
    }
}

/// What the file held before the turn's first edit of it.
pub fn first_text(context: &Context, file: &SavedFile) -> Option<String> {
    context.session.get(&file.memory(FIRST_TEXT))
}

struct Changed {
    file: SavedFile,
    /// The text of each line that is new, by its number.
    lines: HashMap<usize, String>,
}

pub fn report(context: &Context) -> Result<Reply> {
    // Context makes the model go on, and that must not happen twice in a row.
    if context.event.is_reentrant_stop() || context.event.has_background_agents() {
        return Ok(Reply::default());
    }
    let changed = take_changed(context);
    if changed.is_empty() || !Settings::of(context).lint_on_save {
        return Ok(Reply::default());
    }

    // One run serves all the files that share a config.
    let mut runs = BTreeMap::new();
    for one in &changed {
        for linter in one.file.linters() {
            if let Some(program) = linter.program.clone() {
                let key = (program, linter.folder.clone());
                runs.entry(key).or_insert((linter, Vec::new())).1.push(one);
            }
        }
    }

    let start = Instant::now();
    let mut reply = Reply::default();
    let mut news = Vec::new();
    for (linter, files) in runs.values() {
        if start.elapsed() < TIME_TO_START {
            let found = by_file(lint(context, linter, files, &mut reply)?, &linter.folder);
            for one in files {
                if let Some(own) = found.get(&path::resolve(&one.file.path)) {
                    news.extend(news_in(context, one, own));
                }
            }
        }
    }
    if !news.is_empty() {
        reply.absorb(send_back(context, &news));
    }
    Ok(reply)
}

fn send_back(context: &Context, news: &[String]) -> Reply {
    let message = format!(
        "[orchex] Lint findings on lines that you changed. Fix them, or say why they stay:\n{}",
        text::clip(&news.join("\n"), REPORT_LIMIT)
    );
    // Every client hands a block to the model here, but only the default one takes context.
    if context.client == ClientId::CLAUDE {
        Reply::context(message)
    } else {
        Reply::verdict("lint-on-save", Level::Deny, message)
    }
}

fn take_changed(context: &Context) -> Vec<Changed> {
    let Some(waiting) = context.session.get(WAITING) else {
        return Vec::new();
    };
    context.session.remove(WAITING);

    let paths: BTreeSet<String> = waiting
        .lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect();
    let mut changed = Vec::new();
    for path in paths {
        let Some(name) = context.project.relative(Path::new(&path)) else {
            continue;
        };
        let file = SavedFile::new(context, name);
        let first = first_text(context, &file);
        context.session.remove(&file.memory(FIRST_TEXT));
        if let (Some(first), Ok(now)) = (first, fs::read_to_string(&file.path)) {
            let lines = new_lines(&first, &now);
            if !lines.is_empty() {
                changed.push(Changed { file, lines });
            }
        }
    }
    changed
}

fn new_lines(first: &str, now: &str) -> HashMap<usize, String> {
    let (first, now): (Vec<&str>, Vec<&str>) = (first.lines().collect(), now.lines().collect());
    let diff = TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_slices(&first, &now);
    diff.iter_all_changes()
        .filter(|change| change.tag() == ChangeTag::Insert)
        .filter_map(|change| Some((change.new_index()? + 1, change.value().to_owned())))
        .collect()
}

/// A linter that does not work is the user's to repair, so `reply` gets a notice of it.
fn lint(
    context: &Context,
    linter: &Chosen<Lint>,
    files: &[&Changed],
    reply: &mut Reply,
) -> Result<Vec<Finding>> {
    let paths: Vec<&Path> = files.iter().map(|one| &*one.file.path).collect();
    let finished = linter.lint(&paths)?;
    let found = findings::read(linter.tool.job.report, &finished.stdout);
    if found.is_empty() && !finished.succeeded() {
        let failure = format!("{} {}", linter.tool.program, finished.ending());
        if context.session.first_time(&failure) {
            let output = format!("{}\n{}", finished.stderr.trim(), finished.stdout.trim());
            reply.notices.push(format!(
                "orchex: {failure} in {}, so this turn's edits are not linted: {}",
                linter.folder.display(),
                text::clip(output.trim(), 400)
            ));
        }
    }
    Ok(found)
}

/// By the real path of their file. `folder` is where the linter ran.
fn by_file(found: Vec<Finding>, folder: &Path) -> BTreeMap<PathBuf, Vec<Finding>> {
    let mut files: BTreeMap<PathBuf, Vec<Finding>> = BTreeMap::new();
    for finding in found {
        let file = path::resolve(&folder.join(&finding.file));
        files.entry(file).or_default().push(finding);
    }
    files
}

fn news_in(context: &Context, changed: &Changed, found: &[Finding]) -> Vec<String> {
    let Changed { file, lines } = changed;
    let mut seen: HashMap<String, usize> = HashMap::new();
    let mut news = Vec::new();
    for finding in found {
        let Some(line) = lines.get(&finding.line).map(|line| line.trim()) else {
            continue;
        };
        // A finding is known by its line's text, since the number moves.
        let key = format!("lint\n{}\n{line}\n{}", file.name, finding.message);
        let count = seen.entry(key.clone()).or_default();
        *count += 1;
        if context.session.first_time(&format!("{key}\n{count}")) {
            news.push(finding.shown_in(&file.name));
        }
    }
    news
}
