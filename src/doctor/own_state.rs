//! orchex's own part in a project: the binary that hooks call, guards, config overrides and drift.

use std::env;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use semver::Version;

use super::checker::Checker;
use super::finding::FindingId;
use super::settings::Settings;
use crate::base::path::{self, RelPath};
use crate::base::{process, spelling};
use crate::guard::{self, own};
use crate::ops::setup;
use crate::ops::workspace::Workspace;
use crate::project::{INTENT, SETTINGS};
use crate::reconcile::plan::Action;

pub fn check(checker: &Checker, settings: &Settings) {
    if let Some(hook) = settings.hooks.iter().find(|hook| hook.is_ours())
        && let Some(fault) = fault_of_binary()
    {
        let fix = "put this orchex first on PATH, and uninstall any older one";
        checker.report(FindingId::OrchexBinary, &hook.site, fault, fix);
    }
    check_subfolder_start(checker, settings);
    check_guards(checker);
    if is_set_up(checker)
        && let Err(error) = check_installation(checker)
    {
        checker.report_diagnostic(FindingId::Drift, INTENT, error.into());
    }
}

fn is_set_up(checker: &Checker) -> bool {
    checker.project.path(INTENT).exists()
}

/// What is wrong with the `orchex` that a hook would start, if anything.
fn fault_of_binary() -> Option<String> {
    let Ok(found) = which::which("orchex") else {
        return Some("`orchex` is not on PATH: its hooks and guards are off".into());
    };
    if env::current_exe().is_ok_and(|this| path::resolve(&this) == path::resolve(&found)) {
        return None;
    }
    let ours = Version::parse(env!("CARGO_PKG_VERSION")).ok()?;
    let name = found.display();
    match version_of(&found) {
        Some(version) if version >= ours => None,
        // The Python tool ended at 0.2.
        Some(version) if (version.major, version.minor) > (0, 2) => Some(format!(
            "the hooks call {name}, which is orchex {version}, older than this {ours}"
        )),
        _ => Some(format!(
            "{name} comes first on PATH and is not this orchex, but probably the Python tool: \
             the hooks and guards are off"
        )),
    }
}

fn version_of(binary: &Path) -> Option<Version> {
    let timeout = Duration::from_secs(5);
    let answer = process::run(Command::new(binary).arg("--version"), b"", timeout).ok()?;
    Version::parse(answer.stdout.split_whitespace().last()?).ok()
}

fn check_subfolder_start(checker: &Checker, settings: &Settings) {
    let root = &checker.project.root;
    let is_in_subfolder =
        env::current_dir().is_ok_and(|here| here != *root && here.starts_with(root));
    let has_protection = !settings.limits.is_empty() || !settings.hooks.is_empty();
    let file = checker.project.path(SETTINGS);
    if (is_set_up(checker) || is_in_subfolder)
        && has_protection
        && !checker.is_user_tier()
        && file.is_file()
    {
        let message = "a session started in a subfolder does not load this file, \
            and has none of its hooks and deny rules";
        let fix = if !is_set_up(checker) {
            "start Claude Code in the project's root"
        } else if !setup::covers_subfolders() {
            "run `orchex install guardrails --global`, which runs orchex's hooks there too"
        } else if !checker.project.is_synced() {
            "run `orchex sync`, so that the user tier may run this project's hooks there"
        } else {
            return;
        };
        checker.report(
            FindingId::SubfolderStart,
            &checker.site(&file),
            message,
            fix,
        );
    }
}

fn check_guards(checker: &Checker) {
    let guards = checker.resolved.guards();
    let file = own::file(&checker.project);
    for problem in &guards.problems {
        checker.report_diagnostic(FindingId::GuardOff, file, problem.clone());
    }
    if !guards.guards.is_empty() && !checker.guards_run() {
        let package = guard::PACKAGE;
        checker.report(
            FindingId::GuardOff,
            &checker.site(&checker.project.path(file)),
            format!("no guard runs, because `{package}` is not installed and enabled"),
            format!("run `orchex install {package}`"),
        );
    }
}

/// Fails where `orchex check` would stop with an error.
fn check_installation(checker: &Checker) -> Result<()> {
    let workspace = Workspace::open(&checker.project)?;
    // So far only the intent has been read, so these are about its keys.
    for warning in workspace.reader.take_warnings() {
        checker.report_diagnostic(FindingId::ConfigOverride, INTENT, warning);
    }
    check_overrides(checker)?;
    for fault in workspace.catalog()?.offer().faults {
        checker.report_diagnostic(FindingId::Drift, INTENT, fault);
    }

    // `checker.resolved` cannot serve here. It is what a hook sees: only cached sources, without
    // the packages that are broken or lack consent. Drift is measured against what `sync` sees.
    for change in workspace.plan(&workspace.desired()?)?.changes {
        let site = checker.site(&checker.project.path(&change.slot.path));
        let state = change.state.as_ref();
        let message = format!("{} differs from its source ({state})", change.slot);
        let fix = match change.action {
            Action::Keep => "run `orchex check` for the ways to settle it",
            _ => "run `orchex sync`",
        };
        checker.report(FindingId::Drift, &site, message, fix);
    }
    Ok(())
}

fn check_overrides(checker: &Checker) -> Result<()> {
    for package in &checker.resolved.packages {
        let mut config = checker.resolved.committed_config(package)?;
        for error in config.add_local(&checker.project, &checker.reader) {
            checker.report_diagnostic(FindingId::ConfigOverride, INTENT, error.into());
        }
        for mut suspect in config.suspect_overrides() {
            suspect.message = format!("this override does nothing: {}", suspect.message);
            checker.report_diagnostic(FindingId::ConfigOverride, INTENT, suspect);
        }
        check_override_names(checker, &package.name);
    }
    Ok(())
}

fn check_override_names(checker: &Checker, package: &str) {
    let folder = format!(".claude/config/{package}");
    for file in checker.walk(&checker.project.path(&folder), 1) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let Some((stem, extension)) = name.split_once(".local.") else {
            continue;
        };
        let installed = checker.lock.files.keys();
        let in_folder = installed.filter(|path| path.inside(&folder).is_some());
        let stems: Vec<&str> = in_folder.map(RelPath::stem).collect();
        if !stems.contains(&stem)
            && let Some(near) = spelling::nearest(stem, &stems)
        {
            checker.report(
                FindingId::ConfigOverride,
                &checker.site(&file),
                "this override is never read: the package has no file of that name",
                format!("rename it to {near}.local.{extension}"),
            );
        }
    }
}
