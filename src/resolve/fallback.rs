//! What a hook runs while the project's intent cannot be read.

use std::collections::BTreeSet;

use crate::base::diagnostic::Diagnostic;
use crate::base::lenient::List;
use crate::guard;
use crate::model::ids::PackageId;
use crate::project::Project;
use crate::project::intent::Intent;
use crate::project::salvage::{self, LockHead};
use crate::source::{self, BUILTIN};

/// Stands in for an intent that cannot be read.
pub struct Fallback {
    /// Lists built-in packages only. Their code needs neither a source nor consent.
    pub intent: Intent,
    /// What is wrong, and what runs meanwhile.
    pub problem: Diagnostic,
}

impl Fallback {
    pub fn new(project: &Project, fault: Diagnostic) -> Self {
        let lock = LockHead::read(project);
        let mut names = BTreeSet::new();
        for (name, source) in &lock.packages {
            if source == BUILTIN {
                names.insert(name.clone());
            }
        }

        let running = if lock.is_reliable {
            "the built-in packages' hooks".into()
        } else {
            for id in salvage::listed_packages(project) {
                let source = id.source.as_ref().or(lock.packages.get(&id.name));
                if source.is_none_or(|source| source == BUILTIN) {
                    names.insert(id.name);
                }
            }
            // Nothing says for sure that the guards are not installed, so they run.
            names.insert(guard::PACKAGE.into());
            names.retain(|name| source::is_builtin_package(name));
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            format!("the hooks of {}", names.join(", "))
        };

        let ids = names.iter().map(|name| PackageId::named(name));
        Self {
            intent: Intent {
                installed_packages: List(ids.collect()),
                ..Intent::default()
            },
            problem: fault.consequence(format!(
                "Until then only {running} run, with their defaults"
            )),
        }
    }
}
