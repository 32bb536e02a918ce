//! The stable ids. `docs/doctor.md` explains each, and a test keeps the two in step.

use anyhow::Result;
use serde::Serialize;

use crate::base::diagnostic::Diagnostic;
use crate::base::{path, text};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

const IDS: [(Severity, &str); 3] = [
    (
        Severity::Error,
        "json-syntax duplicate-key setting-type agent-permissions mcp-in-settings hook-flat hook-misplaced hook-malformed \
         matcher-dead hook-script-missing hook-script-not-executable deny-write deny-malformed frontmatter-not-first \
         frontmatter-invalid skill-misplaced agent-incomplete",
    ),
    (
        Severity::Warning,
        "unreadable doctor-config unknown-key unknown-event matcher-unknown-tool hook-unquoted-dir hook-relative-path \
         hooks-disabled deny-exact permission-dead claudeignore file-not-loaded agents-md-not-imported import-missing \
         rule-globs frontmatter-key description-missing description-vague description-too-long agent-all-tools \
         agent-name-taken near-duplicate claude-md-too-long skill-listing-over-budget soft-rule emphasis too-many-hooks \
         mcp-invalid mcp-uncovered orchex-binary drift config-override guard-off python-hook",
    ),
    (
        Severity::Info,
        "unrecognised-key claude-md-long skill-listing-tight mcp-launcher-missing mcp-package-uncovered subfolder-start",
    ),
];

pub fn severity(id: &str) -> Severity {
    let found = IDS
        .iter()
        .find(|(_, ids)| ids.split(' ').any(|known| known == id));
    debug_assert!(found.is_some(), "{id} is not listed");
    found.map_or(Severity::Warning, |(severity, _)| *severity)
}

/// `ID` or `ID:GLOB`.
pub fn validate(silence: &str) -> Result<()> {
    let (id, glob) = silence.split_once(':').unwrap_or((silence, ""));
    let mut known = IDS.iter().flat_map(|(_, ids)| ids.split(' '));
    if known.clone().all(|known| known != id) {
        return Err(Diagnostic::unknown("finding id", id, &mut known).into());
    }
    path::check_glob(glob)
}
