//! Chooses a project's catalog and targets, and installs a preset.

use std::env;

use anyhow::{Context, Result, bail};

use super::transaction::{self, Options, Outcome};
use super::workspace::Workspace;
use super::{install, sources, variables};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path::RelPath;
use crate::catalog::presets;
use crate::clients::ClientId;
use crate::guard;
use crate::model::event_name::EventName;
use crate::project::Project;
use crate::project::calls::Calls;
use crate::resolve::Resolved;
use crate::source::spec;

/// The Python tool's way to name the catalog.
const CATALOG_VARIABLE: &str = "AI_ORCHESTRA_DIR";

pub struct Setup<'a> {
    pub preset: &'a str,
    /// A catalog to use instead of the built-in one.
    pub source: Option<&'a str>,
    pub targets: &'a [ClientId],
    /// Values of variables, each as `NAME=VALUE`, and the scope that they are for.
    pub assignments: &'a [String],
    pub scope: Option<&'a RelPath>,
}

pub fn run(project: &Project, setup: &Setup, options: Options) -> Result<Outcome> {
    let mut outcome = transaction::run(project, options, |workspace| {
        variables::set(workspace, setup.scope, setup.assignments)?;
        choose_catalog(workspace, setup.source)?;
        add_targets(workspace, setup.targets);
        add_preset(workspace, setup.preset)
    })?;
    if which::which("orchex").is_err() {
        let message = "`orchex` is not on PATH, so no hook or guard will run";
        let warning = Diagnostic::new(Code::Off, message).help("add its folder to PATH");
        outcome.warnings.push(warning);
    }
    Ok(outcome)
}

/// Whether the user tier calls orchex in a session that starts in a subfolder.
pub fn covers_subfolders() -> bool {
    Project::user_tier().is_ok_and(|user| {
        user.calls_on(&EventName::PreToolUse, None) == Calls::Dispatcher
            && Resolved::load(user).is_enabled(guard::PACKAGE)
    })
}

/// Records `--source` as the main catalog. The Python tool's variable stands in for the flag only
/// in a project that is not set up yet.
pub fn choose_catalog(workspace: &mut Workspace, source: Option<&str>) -> Result<()> {
    if let Some(given) = source {
        return replace_builtin(workspace, given, "--source");
    }
    match env::var(CATALOG_VARIABLE) {
        Ok(given) if !given.is_empty() && !workspace.is_set_up() => {
            replace_builtin(workspace, &given, CATALOG_VARIABLE)
        }
        _ => Ok(()),
    }
}

fn replace_builtin(workspace: &mut Workspace, given: &str, origin: &str) -> Result<()> {
    let mut spec = spec::parse(&workspace.project, given, None, None)
        .with_context(|| format!("cannot open the catalog of {origin}"))?;
    spec.replaces_builtin = true;
    let name = spec::default_name(&spec);

    let specs = &mut workspace.intent.sources;
    specs.retain(|_, old| !old.replaces_builtin);
    specs.insert(name.clone(), spec);
    sources::offered_by(workspace, &name)
        .with_context(|| format!("cannot use the catalog of {origin}"))?;
    Ok(())
}

/// Like packages, targets only ever add: naming one must not take another's guards away.
pub fn add_targets(workspace: &mut Workspace, targets: &[ClientId]) {
    if targets.is_empty() {
        return;
    }
    let mut all = targets.to_vec();
    if workspace.is_set_up() {
        all.extend(workspace.intent.clients());
    }
    all.sort();
    all.dedup();
    workspace.intent.targets.0 = all;
}

fn add_preset(workspace: &mut Workspace, name: &str) -> Result<String> {
    let presets = presets::load(&workspace.catalog()?)?;
    let Some(preset) = presets.get(name) else {
        bail!(Diagnostic::unknown("preset", name, presets.keys()));
    };
    install::add(workspace, &preset.packages)
        .with_context(|| format!("cannot install the preset `{name}`"))
}
