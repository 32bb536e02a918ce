//! Finds configuration that silently does nothing, in any `.claude/` folder.
//!
//! A check that knows the repair makes it at once, in memory, so later checks see the repaired
//! form and one run finds everything. `--fix` only writes the result down. What counts as an error
//! is what Claude Code 2.1.358 was seen to drop.

mod checker;
mod claudeignore;
pub mod cost;
mod definitions;
mod document;
mod duplicates;
mod file;
pub mod finding;
mod former_places;
mod hooks;
mod instructions;
mod json_repair;
mod json_type;
mod keys;
pub mod layers;
mod mcp;
mod options;
mod own_state;
mod permission_keys;
mod permission_rules;
mod settings;
mod soft_rules;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde::Serialize;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{Blob, Reader};
use crate::base::path::RelPath;
use crate::clients::claude::{MCP_FILE, SETTINGS};
use crate::ops::files::{self, Backup};
use crate::project::exclusive::Exclusive;
use crate::project::{INTENT, Project};
use crate::reconcile::recorded::Recorded;
use checker::Checker;
use finding::Finding;

#[derive(Serialize)]
pub struct Diagnosis {
    pub findings: Vec<Finding>,
    pub context: cost::Cost,
    pub layers: Vec<layers::LayerCount>,
    #[serde(skip)]
    repairs: BTreeMap<RelPath, Blob>,
    /// It knows how each file was when it was examined.
    #[serde(skip)]
    reader: Reader,
}

#[derive(Serialize)]
pub struct Outcome {
    /// What is left after any repairs.
    #[serde(flatten)]
    pub diagnosis: Diagnosis,
    pub fixed: Vec<Finding>,
    /// The folder that holds the files as they were.
    pub backups: Option<String>,
}

/// Runs every check. Each of `ignore` is `ID` or `ID:GLOB`.
pub fn examine(project: &Project, ignore: &[String]) -> Result<Diagnosis> {
    let checker = Checker::configured(project, ignore)?;

    // A repair may create this file, and must not overwrite one that appears in the meantime.
    _ = checker.reader.stat(&project.path(MCP_FILE));
    let mut mcp_file = mcp::load(&checker);
    let settings = settings::check(&checker, mcp_file.as_mut());
    claudeignore::check(&checker, &settings);
    let servers = mcp::check(&checker, mcp_file.as_ref(), &settings);
    let definitions = definitions::check(&checker);
    let instructions = instructions::check(&checker, &definitions);
    duplicates::check(&checker, &definitions);
    soft_rules::check(&checker, &instructions, &definitions, &settings);
    own_state::check(&checker, &settings);
    former_places::check(&checker);
    let context = cost::measure(&checker, &instructions, &definitions, &settings);
    let layers = layers::count(&checker, &instructions, &definitions, &settings, servers);

    Ok(Diagnosis {
        findings: checker.take_findings(),
        context,
        layers,
        repairs: checker.take_repairs(),
        reader: checker.reader,
    })
}

/// The faults for which Claude Code ignores the project's `settings.json` whole. The project
/// cannot silence them.
pub fn faults_that_drop_settings(project: &Project) -> Vec<Finding> {
    let checker = Checker::new(project);
    settings::check(&checker, None);
    let mut findings = checker.take_findings();
    findings.retain(|it| it.path == SETTINGS && it.message.contains(settings::DROPPED));
    findings
}

/// Makes the repairs under the project's lock, and examines what is left.
pub fn fix(project: &Project, ignore: &[String]) -> Result<Outcome> {
    let exclusive = project.lock()?;
    let mut diagnosis = examine(project, ignore)?;
    let backups = diagnosis.repair(project, &exclusive)?;
    let fixed: Vec<_> = diagnosis
        .findings
        .extract_if(.., |finding| finding.fixable)
        .collect();
    if !fixed.is_empty() {
        diagnosis = examine(project, ignore)?;
    }
    Ok(Outcome {
        diagnosis,
        fixed,
        backups: backups.map(|folder| folder.display().to_string()),
    })
}

impl Diagnosis {
    /// Writes the repaired files. Returns the folder of the backups.
    fn repair(&self, project: &Project, exclusive: &Exclusive) -> Result<Option<PathBuf>> {
        if self.repairs.is_empty() {
            return Ok(None);
        }
        // Until that run is finished, the lock does not tell which files are generated. Without an
        // intent none is, and there is nothing that `sync` could finish.
        let recorded = Recorded::load(project, &Reader::default())?;
        if !recorded.ledger.is_empty() && project.path(INTENT).exists() {
            bail!(
                Diagnostic::new(Code::Conflict, "an earlier run was interrupted")
                    .help("run `orchex sync`, then `--fix` again")
            );
        }
        // In reverse order, `.mcp.json` gains a server before `.claude/settings.json` loses it.
        let repairs = self.repairs.clone().into_iter().rev().collect();
        files::write(project, repairs, Backup::Make, &self.reader, exclusive)
    }
}
