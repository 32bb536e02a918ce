//! Which value a variable has for one item.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::Result;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::placeholder;
use crate::catalog::package::Package;
use crate::model::output::{Filled, Giver};
use crate::project::intent::Values;
use crate::resolve::Resolved;

/// The values of one scope that have been looked up, by package and name. To find the line of one
/// takes a pass over its file, and thousands of items may ask.
pub type Known = RefCell<HashMap<(Option<String>, String), Option<Filled>>>;

/// Fills the texts of one item, and remembers the values that it has used.
pub struct Filler<'a> {
    resolved: &'a Resolved,
    /// The folder of the item's scope, and the values given for it.
    scope: Option<(&'a str, &'a Values)>,
    package: Option<&'a Package>,
    known: &'a Known,
    used: Vec<Filled>,
    fault: Option<Diagnostic>,
}

impl<'a> Filler<'a> {
    pub fn new(
        resolved: &'a Resolved,
        folder: Option<&'a str>,
        package: Option<&str>,
        known: &'a Known,
    ) -> Self {
        let scopes = &resolved.intent.scopes;
        Self {
            resolved,
            scope: folder.and_then(|folder| Some((folder, &scopes.get(folder)?.vars))),
            package: package.and_then(|name| resolved.package(name)),
            known,
            used: Vec::new(),
            fault: None,
        }
    }

    pub fn has_declarations(&self) -> bool {
        self.package.is_some_and(|it| !it.manifest.vars.is_empty())
    }

    pub fn has_values(&self) -> bool {
        !self.resolved.intent.vars.is_empty() || self.scope.is_some_and(|it| !it.1.is_empty())
    }

    pub fn declares(&self, name: &str) -> bool {
        self.package
            .is_some_and(|it| it.manifest.vars.contains_key(name))
    }

    /// Whether the item of this name holds the package's guards.
    pub fn is_guards(&self, item: &str) -> bool {
        let has_guards = self
            .package
            .is_some_and(|it| !it.manifest.guards.is_empty());
        has_guards && item.starts_with("guards/")
    }

    pub fn look_up(&self, name: &str) -> Option<Filled> {
        let key = (self.package.map(|it| it.name.clone()), name.into());
        let mut known = self.known.borrow_mut();
        known.entry(key).or_insert_with(|| self.find(name)).clone()
    }

    /// The scope's value, or else the project's, or else the package's default.
    fn find(&self, name: &str) -> Option<Filled> {
        let intent = &self.resolved.intent;
        let (value, giver, at) = if let Some((folder, values)) = self.scope
            && let Some(value) = values.get(name)
        {
            let at = intent.location(&["scopes", folder, "vars", name]);
            (value, Giver::Scope(folder.into()), at)
        } else if let Some(value) = intent.vars.get(name) {
            (value, Giver::Project, intent.location(&["vars", name]))
        } else {
            let package = self.package?;
            let value = package.manifest.vars.get(name)?.default.as_ref()?;
            (value, Giver::Default, package.location(&["vars", name]))
        };
        Some(Filled {
            name: name.into(),
            value: value.to_string(),
            giver,
            at,
        })
    }

    /// The value, which counts as used from now on.
    pub fn take(&mut self, name: &str) -> Option<String> {
        if let Some(filled) = self.used.iter().find(|it| it.name == name) {
            return Some(filled.value.clone());
        }
        let filled = self.look_up(name)?;
        if let Err(fault) = super::check_value(name, &filled.value) {
            self.fault.get_or_insert(fault.at(filled.at));
            return None;
        }
        let value = filled.value.clone();
        self.used.push(filled);
        Some(value)
    }

    /// Notes that the value of `name` cannot stand where it is wanted.
    pub fn refuse(&mut self, name: &str, why: &str) {
        if let Some(Filled { value, at, .. }) = self.look_up(name) {
            let message = format!("the value of `{name}`, `{value}`, cannot be used: {why}");
            let fault = Diagnostic::new(Code::Invalid, message)
                .at(at)
                .help(format!("give another with `--var {name}=VALUE`"));
            self.fault.get_or_insert(fault);
        }
    }

    /// For a package's text: the names that it declares.
    pub fn declared_in(&mut self, text: &str) -> String {
        placeholder::replace(text, |found| {
            if self.declares(found.name) {
                self.take(found.name)
            } else {
                None
            }
        })
    }

    /// For the project's own text: every name that has a value.
    pub fn any_in(&mut self, text: &str) -> String {
        placeholder::replace(text, |found| self.take(found.name))
    }

    /// The values that were used, unless one of them cannot be.
    pub fn finish(self) -> Result<Vec<Filled>> {
        match self.fault {
            Some(fault) => Err(fault.into()),
            None => Ok(self.used),
        }
    }
}
