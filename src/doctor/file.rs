//! A text file that the client reads.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::finding::Site;
use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{Blob, Reader, TEXT_LIMIT};
use crate::base::markdown::{self, Line, Role};

#[derive(Clone)]
pub struct File {
    pub path: PathBuf,
    pub site: Site,
    pub text: Text,
}

impl File {
    /// `None` if the file is absent. An error calls it by the name in `site`.
    pub fn read(reader: &Reader, path: &Path, site: &Site) -> Result<Option<Self>> {
        let name = &site.path;
        let blob = reader.blob(path, TEXT_LIMIT);
        let Some(blob) = blob.map_err(|error| read_failure(error, name))? else {
            return Ok(None);
        };
        Ok(Some(Self {
            path: path.into(),
            site: site.clone(),
            text: Text::decode(&blob.bytes, name)?.require_utf8(name)?,
        }))
    }

    /// The text, with its own line ends, so that a repair keeps them.
    pub fn content(&self) -> &str {
        &self.text.content
    }

    /// The bytes of `edited`, saved as this file was.
    pub fn with_content(&self, edited: &str) -> Blob {
        self.text.encode(edited).into()
    }

    /// The lines that reach the model, without their line ends. Frontmatter does not, nor do HTML
    /// comments on lines of their own.
    pub fn loaded_lines(&self) -> Vec<Line<'_>> {
        let mut lines = markdown::lines(self.content());
        lines.retain(|line| !matches!(line.role, Role::Frontmatter | Role::Comment));
        for line in &mut lines {
            line.text = line.text.lines().next().unwrap_or_default();
        }
        lines
    }
}

/// The reader names a file by its full path, but findings must be the same in every clone.
fn read_failure(error: anyhow::Error, name: &str) -> Diagnostic {
    let cause = error.root_cause().to_string();
    let fault = Diagnostic::from(error);
    let message = match fault.code {
        Code::Io => format!("cannot read {name}: {cause}"),
        Code::Invalid => format!("{name} is not a regular file"),
        Code::Limit => format!(
            "{name} is larger than the limit of {} MiB",
            TEXT_LIMIT >> 20
        ),
        _ => return fault,
    };
    Diagnostic {
        help: fault.help,
        ..Diagnostic::new(fault.code, message)
    }
}
