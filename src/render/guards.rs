//! The guards of a package, as one committed file.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::Desired;
use super::copy::origin_in;
use crate::base::diagnostic::Diagnostic;
use crate::base::disk::{Blob, Reader};
use crate::base::{json, placeholder};
use crate::catalog::package::Package;
use crate::guard::PACKAGE;
use crate::guard::own::{GuardSet, Home, Packaged};
use crate::model::item::{Body, Item, Scope};
use crate::model::output::{Origin, Part, Role};
use crate::resolve::Resolved;

pub fn item(package: &Package, reader: &Reader, scope: Scope) -> Result<Option<Item>> {
    if package.manifest.guards.is_empty() {
        return Ok(None);
    }
    let packaged = Packaged::read(package, reader)?;
    let parts = packaged.files.iter().map(|file| Part {
        role: Role::Copy,
        lines: None,
        from: file.shown.clone(),
        source: package.source.name.clone(),
        facet: None,
    });
    Ok(Some(Item {
        name: format!("guards/{}.yaml", package.name),
        scope,
        origin: Origin {
            parts: parts.collect(),
            ..origin_in(package)
        }
        .into(),
        body: Body::Asset(Blob::from(packaged.joined()?).into()),
    }))
}

/// Refuses a guard that a variable's value has broken, and reports a level that no guard has.
pub fn check(resolved: &Resolved, desired: &Desired) -> Result<()> {
    let mut ids = BTreeSet::new();
    for output in desired.outputs.values() {
        let home = Home::installed_at(&output.slot.path);
        let Some((home, text)) = home.and_then(|home| Some((home, output.text()?))) else {
            continue;
        };
        let set = GuardSet::parse_in(&placeholder::mask(text), &home);
        // A variable without a value is reported as such.
        if let Some(problem) = set.problems.into_iter().next()
            && !placeholder::is_in(text)
        {
            let origin = output.origin.describe();
            bail!(problem.during(format!("a value does not fit the guards of {origin}")));
        }
        ids.extend(set.guards.into_iter().map(|guard| guard.id));
    }

    let intent = &resolved.intent;
    let Some(rules) = intent.config.get(PACKAGE).and_then(|it| it.get("rules")) else {
        return Ok(());
    };
    for (keys, _) in json::leaves(rules) {
        let id = keys.join(".");
        if id.contains('/') && !ids.contains(&id) {
            let at = intent.location(&["config", PACKAGE, "rules", &keys[0]]);
            let unknown = Diagnostic::unknown("guard", &id, &ids);
            resolved.reader.warn(unknown.at(at));
        }
    }
    Ok(())
}
