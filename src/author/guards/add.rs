//! Appends a guard to the project's file, if its examples pass.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::Value;
use strum::IntoEnumIterator;

use super::examples;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::lenient::List;
use crate::base::path::RelPath;
use crate::base::{edit, json, placeholder};
use crate::guard::own::{self, Guard, GuardSet};
use crate::guard::{PACKAGE, RuleId};
use crate::model::ids::PackageId;
use crate::ops::install;
use crate::ops::workspace::Workspace;
use crate::project::Project;

/// Turns full paths into patterns. A leading `/` is the project's root, so they would never match.
pub fn path_patterns(project: &Project, mut paths: Vec<String>) -> List<String> {
    for path in &mut paths {
        let Some(rest) = path.strip_prefix('/') else {
            continue;
        };
        let top = rest.split('/').next().unwrap_or_default();
        if !project.path(top).exists()
            && let Some(inner) = project.relative(Path::new(path))
        {
            *path = format!("/{inner}");
        }
    }
    List(paths)
}

/// Refuses a guard that is wrong in itself. This needs no project, so it comes before the lock.
pub fn validate(guard: &Guard) -> Result<()> {
    require_target(guard)?;
    guard
        .validate()
        .with_context(|| format!("cannot add `{}`", guard.id))
}

pub fn require_target(guard: &Guard) -> Result<()> {
    let mut targets = [&guard.deny, &guard.ask].into_iter().flatten();
    if targets.any(|on| on.command.is_empty() && on.path.is_empty() && on.tool.is_empty()) {
        let id = &guard.id;
        let message = format!("say what `{id}` stops, with `--command`, `--path` or `--tool`");
        bail!(Diagnostic::new(Code::Usage, message));
    }
    Ok(())
}

/// Drafts the file with the guard in it, and installs what enforces it. Returns the headline.
pub fn draft(workspace: &mut Workspace, guard: &Guard) -> Result<String> {
    let existing = GuardSet::of_project(&workspace.project, &workspace.reader).guards;
    let namesake = existing.iter().find(|old| old.id == guard.id);
    if workspace.is_rerun()
        && !workspace.intent.is_disabled(PACKAGE)
        && let Some(old) = namesake
        && entry(old)? == entry(guard)?
    {
        let installed = install::add(workspace, &[PackageId::named(PACKAGE)])?;
        return Ok(headline(&installed, guard));
    }

    let file = own::file(&workspace.project);
    let path = workspace.project.path(file);
    let old = workspace.reader.editable(&path)?.unwrap_or_default();
    if namesake.is_some() || RuleId::iter().any(|rule| rule.as_ref() == guard.id) {
        let message = format!("there is already a guard `{}`", guard.id);
        let help = format!("choose another id, or edit it in {file}");
        bail!(Diagnostic::new(Code::Exists, message).help(help));
    }
    let edited = edit::yaml::append(file, &old.content, "guards", &entry(guard)?)?;

    if workspace.intent.is_disabled(PACKAGE) {
        let message = format!("guards do not run while `{PACKAGE}` is disabled");
        let help = format!("run `orchex enable {PACKAGE}` first");
        bail!(Diagnostic::new(Code::Off, message).help(help));
    }
    let installed = install::add(workspace, &[PackageId::named(PACKAGE)])?;

    let resolved = workspace
        .resolve()?
        .with_guards(GuardSet::parse(&edited, file));
    if let Some(failure) = examples::first_failure(&resolved, guard) {
        bail!(failure.during(format!("`{}` was not added", guard.id)));
    }

    workspace.draft(RelPath::known(file), old.encode(&edited).into(), false);
    Ok(headline(&installed, guard))
}

/// A package's file with the guard at its end. The file may have variables without quotes.
pub(super) fn appended(file: &str, source: &str, guard: &Guard) -> Result<String> {
    let masked = placeholder::mask(source);
    let edited = edit::yaml::append(file, &masked, "guards", &entry(guard)?)?;
    Ok(placeholder::unmask(&edited))
}

fn headline(installed: &str, guard: &Guard) -> String {
    let headline = format!("{installed} The guard `{}` is in force.", guard.id);
    headline.trim().into()
}

/// The guard as a person would write it: without empty fields, and a lone pattern without a list.
pub fn entry(guard: &Guard) -> Result<Value> {
    let mut entry = Value::Object(json::Map::new());
    for (keys, leaf) in json::leaves(&serde_json::to_value(guard)?) {
        let value = match leaf {
            Value::Null => continue,
            Value::String(text) if text.is_empty() => continue,
            Value::Array(items) if items.is_empty() => continue,
            Value::Array(items) if items.len() == 1 && keys[0] != "examples" => &items[0],
            other => other,
        };
        json::merge(&mut entry, &json::nest(&keys, value.clone()));
    }
    Ok(entry)
}
