//! `setup`: installs a preset, or lists the presets.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde::Serialize;

use super::args::{Common, Writing};
use super::values::Values;
use super::{Exit, changes, outbound, targets};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{text, ui};
use crate::catalog::presets::{self, Preset};
use crate::clients::{ClientId, Delivery};
use crate::model::ids::PackageId;
use crate::model::item::Kind;
use crate::ops::setup::{self, Setup};
use crate::ops::transaction::Outcome;
use crate::ops::workspace::Workspace;
use crate::resolve::Resolved;

/// Skills that are of use in any project, on its first day.
const FIRST_SKILLS: [&str; 2] = ["review", "tdd"];

#[derive(clap::Args)]
pub struct Args {
    /// `essential`, `all`, or one that your catalog defines
    preset: Option<String>,
    /// Use this catalog instead of the built-in one
    #[arg(long, visible_alias = "orchestra-dir", value_name = "SRC")]
    source: Option<String>,
    /// Deliver to this client too, from now on; repeatable [default: claude]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    target: Vec<ClientId>,
    #[command(flatten)]
    values: Values,
    #[command(flatten)]
    writing: Writing,
}

#[derive(Serialize)]
struct PresetsJson<'a> {
    presets: &'a BTreeMap<String, Preset>,
}

pub fn run(common: &Common, args: &Args) -> Result<Exit> {
    let source = args.source.as_deref();
    let Some(preset) = &args.preset else {
        if let Some(client) = args.target.first() {
            let name = client.name();
            let help =
                format!("name one, or only add the client with `orchex sync --target {name}`");
            bail!(Diagnostic::new(Code::Usage, "`setup --target` needs a preset").help(help));
        }
        return list_presets(common, source);
    };
    args.values.refuse_bare_folder()?;
    let project = common.project()?;
    let scope = args.values.folder.scope(&project)?;
    let wanted = Setup {
        assignments: &args.values.assignments,
        scope: scope.as_ref(),
        preset,
        source,
        targets: &args.target,
    };
    let mut outcome = setup::run(&project, &wanted, args.writing.options())?;

    let contents = contents(&outcome.desired.deliveries);
    let headline = format!("{}\nThe harness has {contents}.", outcome.headline);
    outcome.headline = headline.trim().into();
    let exit = changes::report(common, &outcome, args.writing.dry_run);

    if !common.json {
        let resolved = Resolved::load(project);
        for sentence in outbound::sentences(&outbound::of(&resolved, &outcome.desired)) {
            ui::say(sentence);
        }
        targets::mention_others(&resolved, &args.target);
        say_next_steps(common, &outcome, args.writing.dry_run);
    }
    Ok(exit)
}

fn say_next_steps(common: &Common, outcome: &Outcome, dry_run: bool) {
    let deliveries = &outcome.desired.deliveries;
    let is_for_claude = deliveries.iter().any(|it| it.target == ClientId::CLAUDE);
    if is_for_claude && !common.global && !setup::covers_subfolders() {
        ui::say(
            "To have these hooks in sessions that start in a subfolder, \
             run `orchex install guardrails --global` once.",
        );
    }
    if dry_run || outcome.plan.writes.is_empty() {
        return;
    }
    if !common.global {
        let has_conflicts = outcome.plan.conflicts().next().is_some();
        let first = if has_conflicts {
            "settle each conflict, "
        } else {
            ""
        };
        ui::say(format_args!(
            "Next: {first}commit these files, and run `orchex check` in CI."
        ));
    }
    suggest_skills(deliveries, is_for_claude);
}

fn suggest_skills(deliveries: &[Delivery], is_for_claude: bool) {
    let mut skills = names_on_first_target(deliveries, Kind::Skill);
    skills.sort_by_key(|name| (!FIRST_SKILLS.contains(name), *name));
    skills.truncate(FIRST_SKILLS.len());
    if skills.is_empty() {
        return;
    }
    let slash = if is_for_claude { "/" } else { "" };
    let named: Vec<String> = skills.iter().map(|it| format!("`{slash}{it}`")).collect();
    ui::say(format_args!(
        "In a new session, try the skill {}; `orchex show NAME` describes one.",
        named.join(" or ")
    ));
}

fn list_presets(common: &Common, source: Option<&str>) -> Result<Exit> {
    let mut workspace = Workspace::open(&common.project()?)?;
    setup::choose_catalog(&mut workspace, source)?;
    let presets = presets::load(&workspace.catalog()?)?;
    if common.json {
        ui::json(&PresetsJson { presets: &presets });
        return Ok(Exit::DONE);
    }

    let mut rows = Vec::new();
    for (name, preset) in presets {
        let packages: Vec<String> = preset.packages.iter().map(PackageId::to_string).collect();
        rows.push(vec![name, preset.description, packages.join(", ")]);
    }
    ui::table(&["PRESET", "DESCRIPTION", "PACKAGES"], &rows);
    ui::say("Install one with `orchex setup PRESET`.");
    Ok(Exit::DONE)
}

/// Counts what the first target got, such as "9 skills, 8 rules, 0 agents".
fn contents(deliveries: &[Delivery]) -> String {
    let mut parts = Vec::new();
    for kind in Kind::ALL {
        let count = names_on_first_target(deliveries, kind).len();
        if count > 0 || kind != Kind::Command {
            parts.push(text::count(count, kind.noun()));
        }
    }
    parts.join(", ")
}

fn names_on_first_target(deliveries: &[Delivery], kind: Kind) -> Vec<&str> {
    let target = deliveries.first().map(|first| first.target);
    deliveries
        .iter()
        .filter(|one| Some(one.target) == target && one.kind == kind.into())
        .map(|one| one.name.as_str())
        .collect()
}
