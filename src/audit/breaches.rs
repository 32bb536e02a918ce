//! Holds a project against the requirements. What cannot be shown to be met is a breach.

use strum::IntoEnumIterator;

use super::guards::{self, Guards};
use super::inventory::{Inventory, Source, SourceKind};
use super::subject::Subject;
use super::{Requirements, address, in_other_files, off};
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::wildcard::wildcard;
use crate::base::{path, spelling};
use crate::catalog::package::Package;
use crate::guard::{PACKAGE, RuleId};
use crate::model::level::Level;
use crate::ops::guard_state::Author;
use crate::project::{INTENT, LOCK, SETTINGS};
use crate::source::{self, BUILTIN};

pub struct Judge<'a> {
    pub requirements: &'a Requirements,
    pub subject: &'a Subject,
    pub inventory: &'a Inventory,
    pub guards: &'a Guards,
}

impl Judge<'_> {
    pub fn breaches(&self) -> Vec<Diagnostic> {
        let requires = self.requirements.requires_anything();
        let limits = self.requirements.limits_anything();
        let mut breaches = Vec::new();
        match &self.subject.desired {
            Ok(_) => breaches.extend(self.unmet()),
            Err(fault) if requires || (limits && self.subject.is_set_up) => {
                breaches.push(
                    fault
                        .clone()
                        .consequence("Until then it meets no requirement"),
                );
            }
            Err(_) => {}
        }
        if limits {
            let unreadable = in_other_files(&self.subject.files.unreadable, &breaches).into_iter();
            let sentence = "Until then nothing shows that what it declares is allowed";
            breaches.extend(unreadable.map(|fault| fault.consequence(sentence)));
        }
        breaches.extend(self.forbidden_sources());
        breaches.extend(self.forbidden_servers());

        for breach in &mut breaches {
            let at = breach.at.get_or_insert(Location::file(INTENT));
            at.line.get_or_insert(1);
            breach.help.get_or_insert("run `orchex sync`".into());
        }
        breaches
    }

    /// A breach names every requirement that it undoes.
    fn unmet(&self) -> Vec<Diagnostic> {
        let require = &self.requirements.require;
        let mut causes: Vec<(Diagnostic, Vec<String>)> = Vec::new();
        let mut note = |cause: Diagnostic, what: String| match causes
            .iter_mut()
            .find(|(known, _)| *known == cause)
        {
            Some((_, undone)) if undone.contains(&what) => {}
            Some((_, undone)) => undone.push(what),
            None => causes.push((cause, vec![what])),
        };
        for name in require.packages.iter() {
            if let Some(cause) = self.package_fault(name) {
                note(cause, format!("package `{name}`"));
            }
        }
        for id in require.guards.iter() {
            for cause in self.guard_faults(id) {
                note(cause, format!("guard `{id}`"));
            }
        }
        let breaches = causes.into_iter().map(|(cause, undone)| Diagnostic {
            attempt: None,
            message: format!("required {}: {}", undone.join(", "), cause.message),
            ..cause
        });
        breaches.collect()
    }

    /// `given` is NAME or SOURCE/NAME.
    fn package_fault(&self, given: &str) -> Option<Diagnostic> {
        let resolved = &self.subject.resolved;
        let intent = &resolved.intent;
        let is_it =
            |it: &&Package| it.name == given || format!("{}/{}", it.source.name, it.name) == given;
        let Some(package) = resolved.packages_in(None).into_iter().find(is_it) else {
            let at = intent.location(&["installed_packages"]);
            let replaces_it = |it: &&Package| it.manifest.replaces.iter().any(|old| old == given);
            if let Some(successor) = resolved.packages.iter().find(replaces_it) {
                let name = &successor.name;
                let fix = format!("have the requirements name `{name}`");
                return Some(off(format!("`{given}` is now `{name}`"), at, fix));
            }
            let install = format!("run `orchex install {given}`");
            let (state, fix) = match resolved.packages.iter().find(is_it) {
                Some(_) => (
                    "is installed only for a folder",
                    format!("if it suits every folder, {install}; if not, do not require it here"),
                ),
                None => ("is not installed", install),
            };
            return Some(off(format!("`{given}` {state}"), at, fix));
        };
        let name = &package.name;
        if let Some(id) = intent.disabled.iter().find(|id| id.name == *name) {
            let at = intent.location(&["disabled", &id.to_string()]);
            let fix = format!("run `orchex enable {name}`");
            return Some(off(format!("`{name}` is disabled"), at, fix));
        }
        if self.subject.lock.packages.get(name) != Some(&package.source.name) {
            let message = format!("`{name}` is listed, but its files were never installed");
            return Some(off(message, Location::file(LOCK), "run `orchex sync`"));
        }
        let (doubt, fix) = self.doubt_about(package)?;
        let source = &package.source.name;
        let message = format!("`{name}` comes from the source `{source}`, {doubt}");
        Some(off(message, intent.location(&["sources", source]), fix))
    }

    /// Anybody can give a package the name that is required. Why this one may only borrow it.
    fn doubt_about(&self, package: &Package) -> Option<(&'static str, &'static str)> {
        let resolved = &self.subject.resolved;
        let name = &package.source.name;
        if name == BUILTIN {
            return None;
        }
        let mut listed = self.inventory.sources.iter();
        let source = listed.find(|it| it.name == *name && it.kind != SourceKind::Marketplace)?;
        let is_allowed = self.allows(source);
        let spec = resolved.intent.sources.get(name);

        if source::is_builtin_package(&package.name) {
            if is_allowed == Some(true) && spec.is_some_and(|it| it.replaces_builtin) {
                return None;
            }
            let fix = "uninstall it, and install the built-in one";
            return Some(("and only has the name of the built-in package", fix));
        }
        let fix =
            "install it from the organisation's catalog, or have `allow.sources` name this one";
        match is_allowed {
            Some(true) => return None,
            Some(false) => return Some(("which is not allowed", fix)),
            None => {}
        }
        if source.kind == SourceKind::Folder
            && let Some(root) = package.source.tree.root()
            && path::resolve(root).starts_with(&resolved.project.root)
        {
            return Some(("a folder of this project", fix));
        }
        let others = resolved
            .catalog
            .sources
            .iter()
            .filter(|it| it.name != *name);
        let mut offered = others.flat_map(|it| resolved.catalog.offered_by(it).unwrap_or_default());
        if offered.any(|other| other.name == package.name) {
            return Some(("while another source has a package of that name", fix));
        }
        None
    }

    fn guard_faults(&self, id: &str) -> Vec<Diagnostic> {
        let package = id.split_once('/').map(|(package, _)| package);
        let author = match package {
            Some(_) => Author::Package,
            None if RuleId::iter().any(|rule| rule.as_ref() == id) => Author::Builtin,
            None => Author::Project,
        };
        let mut needed = package.into_iter().chain([PACKAGE]);
        if let Some(fault) = needed.find_map(|name| self.package_fault(name)) {
            return vec![fault];
        }
        if let Some(fault) = guards::patch_fault(self.subject, id) {
            return vec![fault];
        }
        let file_fault = package.and_then(|name| guards::file_fault(self.subject, name));
        let found =
            self.guards.all.iter().find(|it| {
                it.state.id == id && it.state.author == author && it.state.scope.is_none()
            });
        let Some(found) = found else {
            return vec![file_fault.unwrap_or_else(|| self.no_such_guard(id))];
        };

        let mut faults = found.unreached.clone();
        let state = &found.state;
        match state.weakened.clone() {
            // The switch that is to blame is among the faults, with its place.
            Some(why) if why.at.is_none() && !faults.is_empty() => {}
            Some(why) if why.at.is_none() => faults.push(why.at(Location::file(SETTINGS))),
            Some(why) => faults.push(why),
            None if state.level == Level::Off => {
                faults.push(Diagnostic::new(Code::Off, "it is off"));
            }
            None => faults.extend(file_fault),
        }
        faults
    }

    fn no_such_guard(&self, id: &str) -> Diagnostic {
        let own_file = crate::guard::own::file(&self.subject.resolved.project);
        let file = match id.split_once('/') {
            Some((package, _)) => guards::installed_file(package),
            None => own_file.to_owned(),
        };
        let mut problems = self.guards.problems.iter();
        if let Some(broken) = problems.find(|it| it.at.as_ref().is_some_and(|at| at.file == file)) {
            return broken.clone();
        }
        let ids = self.guards.all.iter().map(|it| &it.state.id);
        let others: Vec<String> = ids.filter(|other| *other != id).cloned().collect();
        let in_package = others.iter().find(|it| it.ends_with(&format!("/{id}")));
        let fix = match in_package.or_else(|| spelling::nearest(id, &others)) {
            Some(near) => format!("if the requirements mean `{near}`, correct them"),
            None if id.contains('/') => "run `orchex update` for a release that has it".into(),
            None => format!("add it to {own_file}"),
        };
        let message = format!("there is no guard `{id}`");
        Diagnostic::new(Code::Missing, message)
            .at(Location::file(file))
            .help(fix)
    }

    /// `None` where the requirements say nothing of sources.
    fn allows(&self, source: &Source) -> Option<bool> {
        let mut patterns = self.requirements.allow.sources.as_ref()?.iter();
        let project = &self.subject.resolved.project;
        Some(match &source.as_written {
            Some(given) => patterns.any(|pattern| address::matches(pattern, given, project)),
            None => source.kind == SourceKind::Builtin || patterns.any(|pattern| pattern == "*"),
        })
    }

    fn forbidden_sources(&self) -> impl Iterator<Item = Diagnostic> {
        let sources = self.inventory.sources.iter();
        sources
            .filter(|it| self.allows(it) == Some(false))
            .map(|source| {
                let name = &source.name;
                let address = source
                    .url
                    .as_deref()
                    .unwrap_or("whose address the project does not give");
                let (noun, fix) = match source.kind {
                    SourceKind::Marketplace => ("marketplace", "remove it and its plugins".into()),
                    _ if source.brought => {
                        ("source", "uninstall the package that brings it".into())
                    }
                    _ => ("source", format!("run `orchex source remove {name}`")),
                };
                let message = format!("the {noun} `{name}`, {address}, is not allowed");
                Diagnostic {
                    at: source.origin.location(),
                    ..Diagnostic::new(Code::Refused, message)
                        .help(format!("{fix}, or have it added to `allow.sources`"))
                }
            })
    }

    fn forbidden_servers(&self) -> Vec<Diagnostic> {
        let Some(patterns) = &self.requirements.allow.mcp_servers else {
            return Vec::new();
        };
        let mut breaches = Vec::new();
        for server in &self.inventory.mcp_servers {
            let name = &server.name;
            if patterns.iter().any(|pattern| wildcard(pattern, name)) {
                continue;
            }
            let fix = match &server.origin.package {
                Some(package) => format!("exclude it or uninstall `{package}`"),
                None => "remove it".into(),
            };
            breaches.push(Diagnostic {
                at: server.origin.location(),
                ..Diagnostic::new(
                    Code::Refused,
                    format!("the MCP server `{name}` is not allowed"),
                )
                .help(format!("{fix}, or have it added to `allow.mcp_servers`"))
            });
        }
        breaches
    }
}
