//! `.claude/doctor.yaml`: thresholds, and findings that the user has silenced.

use anyhow::{Result, bail};
use serde::Deserialize;
use strum::VariantNames;

use super::finding::FindingId;
use crate::base::diagnostic::Diagnostic;
use crate::base::lenient::List;
use crate::base::path;

pub const FILES: [&str; 2] = [".claude/doctor.yaml", ".claude/doctor.yml"];

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Each is read by `Silence::parse`.
    pub ignore: List<String>,
    pub claude_md_note_lines: usize,
    pub claude_md_warn_lines: usize,
    pub max_hooks: usize,
    pub skill_listing_budget: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            ignore: List(Vec::new()),
            claude_md_note_lines: 60,
            claude_md_warn_lines: 200,
            max_hooks: 20,
            skill_listing_budget: None,
        }
    }
}

/// A finding that the user does not want to hear of, anywhere or in some files.
pub struct Silence {
    id: FindingId,
    glob: Option<String>,
}

impl Silence {
    /// Reads `ID` or `ID:GLOB`.
    pub fn parse(given: &str) -> Result<Self> {
        let (name, glob) = match given.split_once(':') {
            Some((name, glob)) => (name, Some(glob)),
            None => (given, None),
        };
        let Ok(id) = name.parse() else {
            bail!(Diagnostic::unknown("finding id", name, FindingId::VARIANTS));
        };
        if let Some(glob) = glob {
            path::check_glob(glob)?;
        }
        let glob = glob.map(|glob| glob.trim().into());
        Ok(Self { id, glob })
    }

    pub fn covers(&self, id: FindingId, file: &str) -> bool {
        let file = file.trim_start_matches('/');
        let matches = |glob| path::glob(glob).is_ok_and(|glob| glob.is_match(file));
        self.id == id && self.glob.as_deref().is_none_or(matches)
    }
}
