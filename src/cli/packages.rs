//! `setup`, `install`, `uninstall`, `enable` and `disable`.

use std::env;

use anyhow::{Context, Result, bail};

use super::args::{Common, Packages, Writing};
use super::converge::{self, Outcome};
use super::{Exit, changes};
use crate::base::diagnostic::Diagnostic;
use crate::base::{text, ui};
use crate::catalog::package::Package;
use crate::catalog::presets;
use crate::clients::ClientId;
use crate::guard::own;
use crate::model::ids::PackageId;
use crate::model::item::Kind;
use crate::ops::workspace::Workspace;
use crate::project::FACETS;
use crate::project::intent::SourceSpec;
use crate::project::lock::Record;
use crate::source::spec;

pub fn setup(
    common: &Common,
    preset: Option<&str>,
    source: Option<&str>,
    targets: &[ClientId],
    writing: Writing,
) -> Result<Exit> {
    let project = common.project()?;
    let Some(preset) = preset else {
        let mut workspace = Workspace::open(&project)?;
        choose_catalog(&mut workspace, source)?;
        return list_presets(common, &workspace);
    };
    let mut outcome = converge::converge(&project, writing, |workspace| {
        choose_catalog(workspace, source)?;
        if !targets.is_empty() {
            // Like packages, targets only ever add: naming one must not take another's guards away.
            let had = if workspace.is_set_up() {
                workspace.intent.clients()
            } else {
                Vec::new()
            };
            workspace.intent.targets.0 = [&had, targets].concat();
            workspace.intent.targets.0 = workspace.intent.clients();
        }
        let presets = presets::load(&workspace.catalog()?)?;
        let chosen = presets
            .get(preset)
            .ok_or_else(|| Diagnostic::unknown("preset", preset, presets.keys()))?;
        add(workspace, &chosen.packages)
            .with_context(|| format!("cannot install the preset `{preset}`"))
    })?;
    outcome.headline = format!(
        "{}\nThe harness has {}.",
        outcome.headline,
        contents(&outcome)
    )
    .trim()
    .into();
    if which::which("orchex").is_err() {
        outcome.warnings.push(
            "`orchex` is not on PATH, so no hook or guard will run; add its folder to PATH"
                .to_owned()
                .into(),
        );
    }
    let exit = changes::report(common, &outcome, writing.dry_run);
    if !common.json && !common.global && !writing.dry_run && !outcome.plan.writes.is_empty() {
        let first = if exit == Exit::DONE {
            ""
        } else {
            "settle each conflict, "
        };
        ui::say(format_args!(
            "Next: {first}commit these files, and run `orchex check` in CI."
        ));
    }
    Ok(exit)
}

fn list_presets(common: &Common, workspace: &Workspace) -> Result<Exit> {
    let presets = presets::load(&workspace.catalog()?)?;
    if common.json {
        ui::json(&serde_json::json!({ "presets": presets }));
    } else {
        let rows = presets.iter().map(|(name, preset)| {
            vec![
                name.clone(),
                preset.description.clone(),
                preset
                    .packages
                    .iter()
                    .map(PackageId::to_string)
                    .collect::<Vec<_>>()
                    .join(", "),
            ]
        });
        ui::table(
            &["PRESET", "DESCRIPTION", "PACKAGES"],
            &rows.collect::<Vec<_>>(),
        );
        ui::say("Install one with `orchex setup PRESET`.");
    }
    Ok(Exit::DONE)
}

fn contents(outcome: &Outcome) -> String {
    let account = &outcome.desired.account;
    let first = account
        .iter()
        .filter(|one| Some(one.target) == account.first().map(|one| one.target));
    let counts = Kind::ALL.map(|kind| {
        (
            first.clone().filter(|one| one.kind == kind.noun()).count(),
            kind,
        )
    });
    let named = counts
        .iter()
        .filter(|(count, kind)| *count > 0 || *kind != Kind::Command);
    named
        .map(|(count, kind)| text::count(*count, kind.noun()))
        .collect::<Vec<_>>()
        .join(", ")
}

/// Records `--source` as the main catalog. `AI_ORCHESTRA_DIR` stands in for it only in a project that has none yet.
fn choose_catalog(workspace: &mut Workspace, source: Option<&str>) -> Result<()> {
    let inherited = env::var("AI_ORCHESTRA_DIR")
        .ok()
        .filter(|dir| !dir.is_empty() && !workspace.is_set_up());
    let Some(given) = source.or(inherited.as_deref()) else {
        return Ok(());
    };
    let origin = if source.is_some() {
        "--source"
    } else {
        "AI_ORCHESTRA_DIR"
    };
    let spec = spec::parse(&workspace.project, given, None, None)
        .with_context(|| format!("cannot open the catalog of {origin}"))?;
    workspace
        .intent
        .sources
        .retain(|_, spec| !spec.replaces_builtin);
    let name = spec::default_name(&spec);
    workspace.intent.sources.insert(
        name.clone(),
        SourceSpec {
            replaces_builtin: true,
            ..spec
        },
    );
    super::sources::offer(workspace, &name)
        .map(drop)
        .with_context(|| format!("cannot use the catalog of {origin}"))
}

#[deprecated = "use ops::install::add"]
pub fn add(workspace: &mut Workspace, names: &[PackageId]) -> Result<String> {
    crate::ops::install::add(workspace, names)
}

pub fn install(
    common: &Common,
    packages: &Packages,
    exclude: &[String],
    source: Option<&str>,
) -> Result<Exit> {
    converge::run(common, packages.writing, |workspace| {
        choose_catalog(workspace, source)?;
        for (name, pattern) in packages
            .names
            .iter()
            .flat_map(|name| exclude.iter().map(move |pattern| (name, pattern)))
        {
            let scoped = format!("{}:{pattern}", name.name.as_str());
            workspace.intent.exclude.0.retain(|old| *old != scoped);
            workspace.intent.exclude.0.push(scoped);
        }
        add(workspace, &packages.names)
    })
}

/// The installed packages that these names mean. One that its catalog has dropped can still be named.
fn installed(workspace: &Workspace, names: &[PackageId]) -> Result<Vec<String>> {
    workspace.require_setup()?;
    let listed: Vec<&str> = workspace
        .intent
        .installed_packages
        .iter()
        .map(|id| id.name.as_str())
        .collect();
    let locked = workspace
        .recorded
        .lock
        .iter()
        .flat_map(|lock| lock.packages.keys().map(String::as_str));
    let present: Vec<&str> = listed.iter().copied().chain(locked).collect();
    let mut meant = Vec::new();
    for name in names {
        if present.contains(&name.name.as_str()) {
            meant.push(name.name.as_str().into());
            continue;
        }
        let found = workspace
            .catalog()?
            .find(name, None)
            .map_err(|_| Diagnostic::unknown("installed package", &name.to_string(), &listed))?;
        if !found
            .iter()
            .any(|package| present.contains(&&*package.name))
        {
            bail!("`{name}` is not installed; `orchex status` lists what is");
        }
        meant.extend(found.into_iter().map(|package| package.name));
    }
    Ok(meant)
}

pub fn uninstall(common: &Common, names: &[PackageId], writing: Writing) -> Result<Exit> {
    converge::run(common, writing, |workspace| {
        let names = installed(workspace, names)?;
        let stays = |id: &PackageId| !names.iter().any(|name| name == id.name.as_str());
        workspace.intent.installed_packages.0.retain(stays);
        workspace.intent.disabled.0.retain(stays);
        workspace.intent.exclude.0.retain(|pattern| {
            pattern
                .split_once(':')
                .is_none_or(|(package, _)| stays(&package.into()))
        });
        workspace
            .intent
            .sources
            .retain(|name, spec| spec.via.is_none() || stays(&PackageId::named(name)));
        let remaining = workspace
            .catalog()?
            .with_dependencies(&workspace.intent.installed_packages)?;
        if let Some(needed) = remaining
            .iter()
            .find(|package| names.contains(&package.name))
        {
            let needs = |package: &&Package| {
                package
                    .manifest
                    .depends
                    .iter()
                    .any(|id| id.name.as_str() == needed.name)
            };
            let users: Vec<&str> = remaining
                .iter()
                .filter(needs)
                .map(|package| &*package.name)
                .collect();
            bail!(
                "`{}` is needed by {}; uninstall them together, or use `orchex disable {0}`",
                needed.name,
                users.join(", ")
            );
        }
        Ok(format!("Uninstalled {}.", names.join(", ")))
    })
}

pub fn uninstall_all(common: &Common, writing: Writing) -> Result<Exit> {
    converge::run(common, writing, |workspace| {
        workspace.leaving = true;
        if workspace.is_set_up() && workspace.project.path(".claude/logs").exists() {
            workspace
                .reader
                .warn("the event log in .claude/logs/ goes too, with no backup".to_owned());
        }
        let own = [FACETS, own::file(&workspace.project)];
        let kept: Vec<&str> = own
            .into_iter()
            .filter(|path| workspace.project.path(path).exists())
            .collect();
        let but = if kept.is_empty() {
            String::new()
        } else {
            format!(" but your own {}", kept.join(" and "))
        };
        Ok(format!("Uninstalled everything{but}."))
    })
}

pub fn switch(common: &Common, packages: &Packages, on: bool) -> Result<Exit> {
    converge::run(common, packages.writing, |workspace| {
        let names = installed(workspace, &packages.names)?;
        let disabled = &mut workspace.intent.disabled.0;
        disabled.retain(|id| !names.iter().any(|name| name == id.name.as_str()));
        disabled.extend(
            names
                .iter()
                .filter(|_| !on)
                .map(|name| PackageId::named(name)),
        );
        disabled.sort_by_cached_key(PackageId::to_string);
        for lock in workspace.recorded.lock.iter().filter(|_| !on) {
            let is_theirs = |record: &Record| {
                record.adopted
                    && record
                        .package
                        .as_ref()
                        .is_some_and(|package| names.contains(package))
            };
            for slot in lock
                .slots()
                .filter(|slot| slot.is_hook() && lock.get(slot).is_some_and(is_theirs))
            {
                workspace.reader.warn(format!(
                    "{slot} was yours before the package came, and still runs"
                ));
            }
        }
        Ok(format!(
            "The hooks of {} are {}.",
            names.join(", "),
            if on { "on" } else { "off" }
        ))
    })
}
