//! Formats and lints an edited file, with the tools that the project has configured and no others.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::Settings;
use super::formatters::{self, Formatter, Input};
use crate::base::path::RelPath;
use crate::base::process::{self, Finished};
use crate::base::{disk, text};
use crate::hooks::context::Context;
use crate::model::reply::Reply;

const LIMIT: Duration = Duration::from_secs(20);
/// Where a project keeps its own copies of tools. They win over those on PATH.
const LOCAL_BINS: [&str; 2] = ["node_modules/.bin", ".venv/bin"];
const RUST_MANIFESTS: [&str; 3] = ["Cargo.toml", "rustfmt.toml", ".rustfmt.toml"];
const DEFAULT_RUST_EDITION: &str = "2021";

pub fn run(context: &Context) -> Result<Reply> {
    let file = match context.edited() {
        Some(file) if !file.starts_with(".claude/") => file,
        _ => return Ok(Reply::default()),
    };
    let extension = file.extension();
    let candidates: Vec<&Formatter> = formatters::ALL
        .iter()
        .filter(|formatter| formatter.handles(&extension))
        .collect();
    if candidates.is_empty() || !Settings::of(context).lint_on_save {
        return Ok(Reply::default());
    }
    let path = context.project.path(file);
    if !path.is_file() || disk::writable(&path).is_err() {
        return Ok(Reply::default());
    }

    let saved = SavedFile::new(file, &path, &context.project.root);
    candidates
        .into_iter()
        .map(|formatter| apply(context, formatter, &saved))
        .collect()
}

/// The edited file, with the places in which its tools and their config are looked for.
struct SavedFile<'a> {
    name: &'a RelPath,
    path: &'a Path,
    /// From its own folder up to the project's root.
    folders: Vec<&'a Path>,
    /// What those folders hold, the nearest first.
    nearby: Vec<PathBuf>,
}

impl<'a> SavedFile<'a> {
    fn new(name: &'a RelPath, path: &'a Path, root: &Path) -> Self {
        let folders: Vec<&Path> = path
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(root))
            .collect();
        let mut nearby = Vec::new();
        for folder in &folders {
            if let Ok(entries) = fs::read_dir(folder) {
                nearby.extend(entries.flatten().map(|entry| entry.path()));
            }
        }
        Self {
            name,
            path,
            folders,
            nearby,
        }
    }

    fn config_folder(&self, formatter: &Formatter) -> Option<&Path> {
        let mut nearby = self.nearby.iter();
        nearby
            .find(|file| formatter.is_configured_by(file))?
            .parent()
    }

    fn find_program(&self, name: &str) -> Option<PathBuf> {
        for folder in &self.folders {
            for bin in LOCAL_BINS {
                if let Ok(program) = which::which(folder.join(bin).join(name)) {
                    return Some(program);
                }
            }
        }
        which::which(name).ok()
    }

    fn rust_edition(&self) -> Option<String> {
        self.nearby
            .iter()
            .filter(|file| RUST_MANIFESTS.iter().any(|name| file.ends_with(name)))
            .find_map(|file| stated_edition(&fs::read_to_string(file).ok()?))
    }
}

fn stated_edition(manifest: &str) -> Option<String> {
    manifest
        .lines()
        .filter(|line| line.starts_with("edition"))
        .find_map(|line| line.split(['"', '\'']).nth(1))
        .map(String::from)
}

fn apply(context: &Context, formatter: &Formatter, file: &SavedFile) -> Result<Reply> {
    let name = formatter.program;
    let Some(folder) = file.config_folder(formatter) else {
        return Ok(Reply::default());
    };
    let Some(program) = file.find_program(name) else {
        return Ok(not_installed(context, name));
    };

    for arguments in formatter.runs {
        let mut command = Command::new(&program);
        command
            .current_dir(folder)
            .env("NO_COLOR", "1")
            .args(*arguments);
        let finished = match formatter.input {
            Input::Path => process::run(command.arg(file.path), b"", LIMIT)?,
            Input::RustSource => rustfmt(&mut command, file)?,
        };
        if !finished.succeeded() {
            let output = format!("{}\n{}", finished.stdout, finished.stderr);
            return Ok(Reply::context(format!(
                "[orchex] {name} {} on {}:\n{}",
                finished.ending(),
                file.name,
                text::clip(output.trim(), 3000)
            )));
        }
    }
    Ok(Reply::default())
}

fn not_installed(context: &Context, program: &str) -> Reply {
    if !context.session.first_time(program) {
        return Reply::default();
    }
    Reply::notice(format!(
        "orchex: this project is set up for {program}, which is not installed, \
         so it does not run on save"
    ))
}

fn rustfmt(command: &mut Command, file: &SavedFile) -> Result<Finished> {
    let edition = file.rust_edition();
    command.args([
        "--edition",
        edition.as_deref().unwrap_or(DEFAULT_RUST_EDITION),
    ]);
    let source = fs::read(file.path)?;
    let finished = process::run(command, &source, LIMIT)?;

    let is_usable = finished.succeeded() && finished.is_whole && !finished.stdout.is_empty();
    // A parallel agent may have edited the file meanwhile.
    if is_usable && finished.stdout.as_bytes() != source && fs::read(file.path)? == source {
        fs::write(file.path, &finished.stdout)?;
    }
    Ok(finished)
}
