//! An edited file, and the tools that its project has for it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::ignored;
use super::tools::{self, Format, Lint, Sign, Tool};
use crate::base::path::RelPath;
use crate::base::process::{self, Finished};
use crate::base::text;
use crate::hooks::context::Context;
use crate::project::Project;

const LIMIT: Duration = Duration::from_secs(20);
/// Where a project keeps its own copies of tools. They win over those on PATH.
const LOCAL_BINS: [&str; 5] = [
    "node_modules/.bin",
    ".venv/bin",
    "venv/bin",
    ".venv/Scripts",
    "venv/Scripts",
];
const RUST_MANIFESTS: [&str; 3] = ["Cargo.toml", "rustfmt.toml", ".rustfmt.toml"];
const DEFAULT_RUST_EDITION: &str = "2021";

pub struct SavedFile {
    pub name: RelPath,
    pub path: PathBuf,
    /// From its own folder up to the project's root.
    folders: Vec<PathBuf>,
    /// What those folders hold, the nearest first. Each comes with the index of its folder.
    nearby: Vec<(usize, PathBuf)>,
}

impl SavedFile {
    pub fn new(context: &Context, name: RelPath) -> Self {
        let path = context.project.path(&name);
        // A tool is the project's own program, or runs the project's config as code. The user tier
        // looks for neither in a project that is not synced, on any event.
        let needs_sync = context.resolved.tier.is_user_tier();
        let is_synced = |folder| Project::around(folder).is_ok_and(|it| it.is_synced());
        let folders: Vec<PathBuf> = path
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(&context.project.root))
            .take_while(|folder| !needs_sync || is_synced(folder))
            .map(PathBuf::from)
            .collect();

        let mut nearby = Vec::new();
        for (index, folder) in folders.iter().enumerate() {
            let mut held = entries(folder);
            if held.iter().any(|entry| entry.ends_with(".github")) {
                held.extend(entries(&folder.join(".github/workflows")));
            }
            nearby.extend(held.into_iter().map(|entry| (index, entry)));
        }
        Self {
            name,
            path,
            folders,
            nearby,
        }
    }

    /// The name under which the session remembers `what` about this file.
    pub fn memory(&self, what: &str) -> String {
        let path = self.path.as_os_str().as_encoded_bytes();
        format!("{what}-{}", text::hash(path))
    }

    /// How many folders up the nearest of these signs lies.
    fn distance(&self, signs: &[Sign]) -> Option<usize> {
        let mut nearby = self.nearby.iter();
        let found = nearby.find(|(_, file)| signs.iter().any(|sign| sign.is_in(file)));
        found.map(|(index, _)| *index)
    }

    /// The same for a tool, unless it is not meant for this file.
    fn distance_of<Job>(&self, tool: &Tool<Job>, signs: &[Sign]) -> Option<usize> {
        if !tool.handles(&self.name.extension()) {
            return None;
        }
        let distance = self.distance(signs)?;
        if self.distance(tool.off).is_some_and(|off| off <= distance) {
            return None;
        }
        Some(distance)
    }

    /// The one formatter that the project uses for this file. Two would undo each other's work.
    pub fn formatter(&self) -> Option<Chosen<Format>> {
        let all = tools::FORMATTERS.iter();
        let by_sign = all
            .clone()
            .filter_map(|tool| Some((tool, self.distance_of(tool, tool.signs)?)));
        let by_hint = all
            .filter_map(|tool| Some((tool, self.distance_of(tool, tool.job.hints)?)))
            .filter(|(tool, _)| self.distance(tool.job.unless).is_none());
        let (tool, distance) = by_sign
            .min_by_key(|(_, distance)| *distance)
            .or_else(|| by_hint.min_by_key(|(_, distance)| *distance))?;
        self.choose(tool, distance)
    }

    pub fn linters(&self) -> Vec<Chosen<Lint>> {
        let all = tools::LINTERS.iter();
        all.filter_map(|tool| self.choose(tool, self.distance_of(tool, tool.signs)?))
            .collect()
    }

    fn choose<Job>(&self, tool: &'static Tool<Job>, distance: usize) -> Option<Chosen<Job>> {
        if ignored::is_ignored(tool.ignores, &self.path, &self.folders) {
            return None;
        }
        Some(Chosen {
            tool,
            folder: self.folders[distance].clone(),
            program: self.find_program(tool.program),
        })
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

    fn rust_edition(&self) -> String {
        self.nearby
            .iter()
            .filter(|(_, file)| RUST_MANIFESTS.iter().any(|name| file.ends_with(name)))
            .find_map(|(_, file)| stated_edition(&fs::read_to_string(file).ok()?))
            .unwrap_or_else(|| DEFAULT_RUST_EDITION.into())
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    entries.flatten().map(|entry| entry.path()).collect()
}

fn stated_edition(manifest: &str) -> Option<String> {
    manifest
        .lines()
        .filter(|line| line.starts_with("edition"))
        .find_map(|line| line.split(['"', '\'']).nth(1))
        .map(String::from)
}

/// A tool that applies to a file.
pub struct Chosen<Job: 'static> {
    pub tool: &'static Tool<Job>,
    /// Where its config is, and it runs.
    pub folder: PathBuf,
    /// `None` where it is not installed.
    pub program: Option<PathBuf>,
}

impl<Job> Chosen<Job> {
    fn command(&self) -> Command {
        let program = self.program.as_deref();
        let mut command = Command::new(program.unwrap_or(Path::new(self.tool.program)));
        command.current_dir(&self.folder).env("NO_COLOR", "1");
        command.env_remove("FORCE_COLOR");
        command
    }
}

impl Chosen<Format> {
    pub fn passes_over(&self, file: &SavedFile) -> Result<bool> {
        if self.tool.job.check.is_empty() {
            return Ok(false);
        }
        let mut command = self.command();
        command.args(self.tool.job.check).arg(&file.path);
        Ok(process::run(&mut command, b"", LIMIT)?.succeeded())
    }

    /// `source` as the formatter lays it out in `file`, or else the run that failed.
    pub fn format(&self, file: &SavedFile, source: &str) -> Result<Result<String, Finished>> {
        let mut command = self.command();
        for &argument in self.tool.arguments {
            match argument {
                tools::FILE => command.arg(&file.path),
                tools::EDITION => command.arg(file.rust_edition()),
                _ => command.arg(argument),
            };
        }
        let finished = process::run(&mut command, source.as_bytes(), LIMIT)?;
        Ok(if !finished.succeeded() {
            Err(finished)
        } else if finished.is_whole && !finished.stdout.is_empty() {
            Ok(finished.stdout)
        } else {
            // Some print nothing for a file that they skip.
            Ok(source.into())
        })
    }
}

impl Chosen<Lint> {
    pub fn lint(&self, files: &[&Path]) -> Result<Finished> {
        let mut command = self.command();
        process::run(command.args(self.tool.arguments).args(files), b"", LIMIT)
    }
}
