//! Where a project keeps its plan, checkpoints and handoffs.
//!
//! They used to lie in `.claude/`, where each edit needs the user's approval. A project that has
//! them there keeps using them until it moves them.

use crate::project::Project;
use crate::resolve::Resolved;
use crate::resolve::config::Layer;

pub const PACKAGE: &str = "core";

pub struct Place {
    /// What is kept there, for a sentence.
    pub subject: &'static str,
    pub usual: &'static str,
    pub former: &'static str,
}

pub const PLAN: Place = Place {
    subject: "the plan",
    usual: "Plans.md",
    former: ".claude/Plans.md",
};

pub const PLAN_ARCHIVE: Place = Place {
    subject: "the plan's archive",
    usual: "Plans.archive.md",
    former: ".claude/Plans.archive.md",
};

pub const FOLDERS: [Place; 2] = [
    Place {
        subject: "checkpoints",
        usual: "docs/checkpoints/",
        former: ".claude/checkpoints/",
    },
    Place {
        subject: "handoffs",
        usual: "docs/handoffs/",
        former: ".claude/handoffs/",
    },
];

impl Place {
    pub fn has_former(&self, project: &Project) -> bool {
        project.path(self.former).exists()
    }

    pub fn has_usual(&self, project: &Project) -> bool {
        project.path(self.usual).exists()
    }

    fn is_unmoved(&self, project: &Project) -> bool {
        self.has_former(project) && !self.has_usual(project)
    }
}

/// Whether the former plan stands in for `configured`, the value of `plans_file`.
pub fn keeps_former_plan(resolved: &Resolved, configured: &str) -> bool {
    configured == PLAN.usual
        && PLAN.is_unmoved(&resolved.project)
        && file_that_sets_plan(resolved).is_none()
}

/// The file in which the project or its user has set `plans_file`.
pub fn file_that_sets_plan(resolved: &Resolved) -> Option<String> {
    // A layer that is broken has been reported when the config was first read.
    let mut config = resolved.committed_config(resolved.package(PACKAGE)?).ok()?;
    config.add_local(&resolved.tier, &resolved.reader);
    let origin = config.origin(&["plans_file".into()])?;
    if origin.layer == Layer::Package {
        return None;
    }
    Some(origin.file.clone())
}

/// One line for the model, where a place is not the one that the skills name.
pub fn announcement(project: &Project, plans_file: &str) -> Option<String> {
    let mut unusual = Vec::new();
    if plans_file != PLAN.usual {
        unusual.push(format!("{} in `{plans_file}`", PLAN.subject));
    }
    for folder in &FOLDERS {
        if folder.is_unmoved(project) {
            unusual.push(format!("{} in `{}`", folder.subject, folder.former));
        }
    }
    if unusual.is_empty() {
        return None;
    }
    Some(format!(
        "[orchex] This project keeps {}, whatever place a skill names.",
        unusual.join(", ")
    ))
}
