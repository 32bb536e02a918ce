//! `--format github`: findings as the workflow commands that annotate a pull request.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use strum::Display;

use super::args::Common;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::path::{self, RelPath};
use crate::base::ui;
use crate::project::Project;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Github,
}

#[derive(clap::Args, Default)]
pub struct Formatting {
    /// Print the findings as annotations of a GitHub workflow
    #[arg(long, value_name = "FORMAT")]
    format: Option<Format>,
}

impl Formatting {
    pub fn is_github(&self, common: &Common) -> Result<bool> {
        if self.format.is_some() {
            refuse_json(common)?;
        }
        Ok(self.format == Some(Format::Github))
    }
}

/// For a command that was given `--format`.
pub fn refuse_json(common: &Common) -> Result<()> {
    if common.json {
        let message = "`--format` and `--json` each choose the output";
        bail!(Diagnostic::new(Code::Usage, message).help("give one of them"));
    }
    Ok(())
}

#[derive(Clone, Copy, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    Notice,
}

/// Prints the findings of one project. GitHub takes every path from the repository's root.
pub struct Annotator {
    project: PathBuf,
    repository: PathBuf,
}

impl Annotator {
    pub fn of(project: &Project) -> Self {
        let mut above = project.root.ancestors();
        let repository = above.find(|folder| folder.join(".git").exists());
        Self {
            project: project.root.clone(),
            repository: repository.unwrap_or(&project.root).into(),
        }
    }

    /// `at` is relative to the project. A place outside the repository goes into the message.
    pub fn print(&self, level: Level, title: &str, at: Option<&Location>, message: impl Display) {
        let mut properties = Vec::new();
        let mut message = message.to_string();
        if let Some(at) = at {
            match self.in_repository(&at.file) {
                Some(file) => {
                    properties.push(format!("file={}", escape_property(&file)));
                    properties.push(format!("line={}", at.line.unwrap_or(1).max(1)));
                }
                None => message = format!("{at}: {message}"),
            }
        }
        properties.push(format!("title={}", escape_property(title)));
        let properties = properties.join(",");
        ui::raw(format!("::{level} {properties}::{}\n", escape(&message)).as_bytes());
    }

    pub fn diagnostic(&self, level: Level, title: &str, diagnostic: &Diagnostic) {
        let mut sentence = diagnostic.clone();
        let at = sentence.at.take();
        self.print(level, title, at.as_ref(), sentence);
    }

    /// A fault that stops the command belongs on the pull request too.
    pub fn noting_failure<T>(&self, title: &str, result: Result<T>) -> Result<T> {
        result.map_err(|error| {
            let fault = Diagnostic::from(error);
            self.diagnostic(Level::Error, title, &fault);
            fault.into()
        })
    }

    fn in_repository(&self, file: &str) -> Option<RelPath> {
        // A file of a source is shown as `builtin:PATH` or `NAME@COMMIT/PATH`.
        let first = file.split('/').next().unwrap_or_default();
        if first.contains([':', '@']) && !self.project.join(first).exists() {
            return None;
        }
        let file = path::normalize(&self.project.join(path::expand_home(file)));
        let below = |file: &Path| RelPath::below(&self.repository, file).ok();
        below(&file).or_else(|| below(&path::resolve(&file)))
    }
}

/// Findings quote files, which may hold anything, such as a line that is a command of its own.
fn escape(text: &str) -> String {
    text.replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A")
        .replace(char::is_control, " ")
}

fn escape_property(text: &str) -> String {
    escape(text).replace(':', "%3A").replace(',', "%2C")
}
