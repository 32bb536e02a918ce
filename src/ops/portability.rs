//! Why `check` would fail in another checkout of this project.

use super::transaction::Outcome;
use super::workspace::Workspace;
use crate::base::diagnostic::Diagnostic;

pub fn warnings(_workspace: &Workspace, _outcome: &Outcome) -> Vec<Diagnostic> {
    Vec::new()
}
