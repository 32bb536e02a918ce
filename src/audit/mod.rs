//! What can run in a project, and whether that meets an organisation's requirements.

mod requirements;

use serde::Serialize;

use crate::base::diagnostic::Diagnostic;
use crate::project::{INTENT, Project};
pub use requirements::Requirements;

#[derive(Default, Serialize)]
pub struct Inventory {}

#[derive(Serialize)]
pub struct Audit {
    /// Whether the project has an intent, be it a broken one.
    pub set_up: bool,
    #[serde(flatten)]
    pub inventory: Inventory,
    /// Each has a file, relative to the project, and a fix.
    pub breaches: Vec<Diagnostic>,
    /// What could not be read, and so is missing from the inventory.
    pub problems: Vec<Diagnostic>,
}

/// Never fails: a project that cannot be read cannot show that it meets a requirement.
pub fn run(project: &Project, _requirements: &Requirements) -> Audit {
    Audit {
        set_up: project.path(INTENT).exists(),
        inventory: Inventory::default(),
        breaches: Vec::new(),
        problems: Vec::new(),
    }
}
