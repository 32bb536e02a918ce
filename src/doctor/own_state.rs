//! orchex's own part in a project: the binary that the hooks call, drift, config overrides and guards.

use std::env;
use std::process::Command;
use std::time::Duration;

use super::settings::Settings;
use super::{At, Exam};
use crate::base::path::RelPath;
use crate::base::{json, path, process, text};
use crate::guard::own::{self, GuardSet};
use crate::ops::workspace::Workspace;
use crate::project::{INTENT, LOCK, SETTINGS};
use crate::reconcile::plan::Action;
use crate::resolve::config::Config;

impl Exam<'_> {
    /// The project's guards that are in force.
    pub(super) fn guards(&self) -> GuardSet {
        if self.resolved.is_enabled("guardrails") {
            GuardSet::load(self.project, &self.reader)
        } else {
            GuardSet::default()
        }
    }
}

pub fn check(exam: &Exam, settings: &Settings) {
    let project = exam.project;
    if let Some(hook) = settings.hooks.iter().find(|hook| {
        ["orchex hook", "orchex sync --hook"]
            .iter()
            .any(|call| hook.action.starts_with(call))
    }) {
        check_binary(exam, &hook.at);
    }
    let is_set_up = project.path(INTENT).exists();
    let is_below = env::current_dir()
        .is_ok_and(|here| here != project.root && here.starts_with(&project.root));
    let is_user_tier = exam.user == Some(path::resolve(&project.path(".claude")));
    let has_guards = !settings.limits.is_empty() || !settings.hooks.is_empty();
    if (is_set_up || is_below) && has_guards && !is_user_tier && project.path(SETTINGS).is_file() {
        let message = "a session started in a subfolder does not load this file, and has none of its hooks and deny rules";
        exam.report(
            "subfolder-start",
            &exam.at(&project.path(SETTINGS)),
            message,
            "start Claude Code in the project's root",
        );
    }
    let (guards, file) = (GuardSet::load(project, &exam.reader), own::file(project));
    guards
        .problems
        .iter()
        .for_each(|problem| exam.relay("guard-off", file, &problem.to_string()));
    if !guards.guards.is_empty() && !exam.resolved.is_enabled("guardrails") {
        exam.relay(
            "guard-off",
            file,
            "no guard runs, because `guardrails` is not installed and enabled; run `orchex install guardrails`",
        );
    }
    if is_set_up && let Err(error) = check_workspace(exam) {
        exam.relay(
            "drift",
            LOCK,
            &format!("{error:#}").replace(&format!("{}/", project.root.display()), ""),
        );
    }
}

fn check_binary(exam: &Exam, at: &At) {
    let ours = env!("CARGO_PKG_VERSION");
    let fault = match which::which("orchex") {
        Err(_) => "`orchex` is not on PATH: its hooks and guards are off".into(),
        Ok(found)
            if env::current_exe()
                .is_ok_and(|this| path::resolve(&this) == path::resolve(&found)) =>
        {
            return;
        }
        Ok(found) => {
            let answer = process::run(
                Command::new(&found).arg("--version"),
                b"",
                Duration::from_secs(5),
            );
            let version = answer.ok().and_then(|answer| {
                semver::Version::parse(answer.stdout.split_whitespace().last()?).ok()
            });
            match version {
                Some(version) if semver::Version::parse(ours).is_ok_and(|ours| version >= ours) => {
                    return;
                }
                // The Python tool ended at 0.2.
                Some(version) if (version.major, version.minor) > (0, 2) => {
                    format!(
                        "the hooks call {}, which is orchex {version}, older than this {ours}",
                        found.display()
                    )
                }
                _ => format!(
                    "{} comes first on PATH and is not this orchex, but probably the Python tool: the hooks and guards are off",
                    found.display()
                ),
            }
        }
    };
    exam.report(
        "orchex-binary",
        at,
        fault,
        "put this orchex first on PATH, and uninstall any older one",
    );
}

fn check_workspace(exam: &Exam) -> anyhow::Result<()> {
    let workspace = Workspace::open(exam.project)?;
    workspace
        .reader
        .take_warnings()
        .iter()
        .for_each(|warning| exam.relay("config-override", INTENT, &warning.to_string()));
    for package in &exam.resolved.packages {
        let mut config = Config::committed(package, &workspace.intent, &exam.reader)?;
        for error in config.add_local(exam.project, &exam.reader) {
            exam.relay("config-override", INTENT, &format!("{error:#}"));
        }
        check_override_names(exam, &package.name);
        for slip in config.suspect_overrides() {
            let slip = slip.to_string();
            let (file, why) = slip.split_once(": ").unwrap_or((INTENT, &slip));
            let key = why
                .split('`')
                .nth(1)
                .and_then(|key| key.rsplit('.').next())
                .unwrap_or_default();
            let source = exam
                .reader
                .text(&exam.project.path(file))
                .ok()
                .flatten()
                .unwrap_or_default();
            exam.relay(
                "config-override",
                file,
                &format!(
                    "{file}:{}: this override does nothing: {why}",
                    text::line_of(&source, key)
                ),
            );
        }
    }
    for change in workspace.plan(&workspace.desired()?)?.changes {
        let state = json::plain(&serde_json::json!(change.state));
        let fix = if change.action == Action::Keep {
            "run `orchex check` for the ways to settle it"
        } else {
            "run `orchex sync`"
        };
        exam.report(
            "drift",
            &exam.at(&exam.project.path(&change.slot.path)),
            format!("{} differs from its source ({state})", change.slot),
            fix,
        );
    }
    Ok(())
}

fn check_override_names(exam: &Exam, package: &str) {
    let folder = format!(".claude/config/{package}");
    let stems: Vec<&str> = exam
        .lock
        .files
        .keys()
        .filter(|base| base.inside(&folder).is_some())
        .map(RelPath::stem)
        .collect();
    for file in exam.walk(&exam.project.path(&folder), 1) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        if let Some((stem, extension)) = name
            .split_once(".local.")
            .filter(|(stem, _)| !stems.contains(stem))
            && let Some(near) = crate::base::spelling::nearest(stem, &stems)
        {
            let message = "this override is never read: the package has no file of that name";
            exam.report(
                "config-override",
                &exam.at(&file),
                message,
                format!("rename it to {near}.local.{extension}"),
            );
        }
    }
}
