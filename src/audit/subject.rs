//! All that is read of the project under audit.

use std::collections::BTreeMap;

use super::files::Files;
use super::inventory::Origin;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::Reader;
use crate::ops::workspace::Workspace;
use crate::project::lock::Lock;
use crate::project::{INTENT, LOCK, Project};
use crate::render::Desired;
use crate::resolve::Resolved;

pub struct Subject {
    pub is_set_up: bool,
    /// The project as its hooks see it.
    pub resolved: Resolved,
    pub lock: Lock,
    /// What the sources give. Whoever edits an output can edit the lock too, so this is the measure.
    pub desired: Result<Desired, Diagnostic>,
    pub files: Files,
    /// By file and hash, the package behind each output.
    owners: BTreeMap<(String, String), Option<String>>,
    /// By package, the name of its source.
    sources: BTreeMap<String, String>,
}

impl Subject {
    pub fn read(project: &Project) -> Self {
        let is_set_up = project.path(INTENT).exists();
        // This comes first, since it fetches the pinned commits that a fresh clone lacks.
        let desired = if is_set_up && !project.path(LOCK).exists() {
            let missing = Diagnostic::new(Code::Missing, "the lock is gone, so nothing is pinned");
            Err(missing
                .at(Location::file(LOCK))
                .help("restore it from git, or run `orchex sync`"))
        } else if is_set_up {
            let desired = Workspace::open(project).and_then(|workspace| workspace.desired());
            desired.map_err(Diagnostic::from)
        } else {
            let missing = Diagnostic::new(Code::Missing, "orchex is not set up in this project");
            Err(missing.help("restore the file from git, or adopt a catalog with `orchex add`"))
        };
        let desired = desired.map_err(|mut fault| {
            fault.at.get_or_insert(Location::line(INTENT, 1));
            fault
                .help
                .get_or_insert("repair it, so that `orchex check` passes".into());
            fault
        });

        let resolved = Resolved::load(project.clone());
        let lock = Lock::load(project, &Reader::default());
        let lock = lock.ok().flatten().unwrap_or_default();
        let scopes: Vec<String> = resolved.intent.scopes.keys().cloned().collect();
        let mut sources = lock.packages.clone();
        for package in &resolved.packages {
            sources.insert(package.name.clone(), package.source.name.clone());
        }
        Self {
            is_set_up,
            sources,
            files: Files::find(project, &scopes, &resolved.reader),
            owners: owners(desired.as_ref().ok(), &lock),
            resolved,
            lock,
            desired,
        }
    }

    /// What has this hash is a package's only while it is exactly as the package gives it.
    pub fn origin(&self, location: Location, hash: &str) -> Origin {
        match self.owners.get(&(location.file.clone(), hash.into())) {
            Some(Some(package)) => self.of_package(package, Some(location)),
            Some(None) => Origin {
                source: Some("orchex".into()),
                ..Origin::at(location)
            },
            None => Origin::at(location),
        }
    }

    pub fn of_package(&self, name: &str, location: Option<Location>) -> Origin {
        Origin {
            package: Some(name.into()),
            source: self.sources.get(name).cloned(),
            ..location.map(Origin::at).unwrap_or_default()
        }
    }
}

fn owners(desired: Option<&Desired>, lock: &Lock) -> BTreeMap<(String, String), Option<String>> {
    let mut owners = BTreeMap::new();
    if let Some(desired) = desired {
        // What a patch has changed is the project's own work.
        let outputs = desired.outputs.iter();
        for (slot, output) in outputs.filter(|(slot, _)| desired.patches.files_of(slot).is_empty())
        {
            owners.insert(
                (slot.path.to_string(), output.hash()),
                output.origin.package.clone(),
            );
        }
        return owners;
    }
    for slot in lock.slots() {
        if let Some(record) = lock.get(&slot) {
            owners.insert(
                (slot.path.to_string(), record.hash.clone()),
                record.package.clone(),
            );
        }
    }
    owners
}
