//! What the user should know of the things that a plan brings. Later runs do not repeat it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::offer::Weight;
use super::workspace::Workspace;
use super::{delivery, nesting};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::text;
use crate::clients::claude::{SETTINGS, layout, listing};
use crate::model::document::Document;
use crate::model::item::{Body, Kind};
use crate::model::output::Output;
use crate::model::slot::Slot;
use crate::project::INTENT;
use crate::reconcile::plan::{Action, Change, Plan, State};
use crate::render::{Desired, hidden_text};
use crate::source::{Access, BUILTIN};

/// From either of these on, an install is large: its items, and their tokens in each request.
const MANY_ITEMS: usize = 20;
const MANY_TOKENS: usize = 2000;

pub fn of(workspace: &Workspace, desired: &Desired, plan: &Plan) -> Vec<Diagnostic> {
    let changed = plan
        .changes
        .iter()
        .filter_map(|it| desired.outputs.get(&it.slot));
    let mut news: Vec<Diagnostic> = changed
        .filter(|it| is_foreign(it))
        .filter_map(hidden_text::find)
        .collect();

    let before = before_update(workspace, desired);
    news.extend(left_out(workspace, desired, plan, before.as_ref()));
    for package in desired.empty.iter().filter(|it| workspace.is_arriving(it)) {
        let message = format!("`{package}` delivers nothing to this project");
        let help = format!("`orchex show {package}` lists what it has");
        news.push(Diagnostic::new(Code::Loss, message).help(help));
    }
    news.extend(
        plan.changes
            .iter()
            .filter_map(|it| namesake(workspace, desired, it)),
    );
    news.extend(renames(workspace, desired));
    news.extend(cost(workspace, desired, plan));
    let old = workspace.recorded.lock.as_deref();
    news.extend(delivery::warnings(desired, plan, old, before.as_ref()));
    news.extend(nesting::warning(workspace, plan));
    news
}

/// If a pin moves and something is lost, what the old pins gave, so that only new losses are told.
/// It is empty where the cache no longer has them.
fn before_update(workspace: &Workspace, desired: &Desired) -> Option<Desired> {
    let old = &workspace.recorded.lock.as_ref()?.sources;
    let mut pins = desired.pins.iter();
    let has_moved = pins.any(|(name, pin)| old.get(name).is_some_and(|it| it.commit != pin.commit));
    let is_wider = desired.deliveries.iter().any(|it| it.widens_access);
    if !has_moved || (desired.uncarried.is_empty() && !is_wider) {
        return None;
    }
    let on_disk = Workspace::open_for_run(&workspace.project, Access::Cached, false);
    Some(on_disk.and_then(|it| it.desired()).unwrap_or_default())
}

fn left_out(
    workspace: &Workspace,
    desired: &Desired,
    plan: &Plan,
    before: Option<&Desired>,
) -> Vec<Diagnostic> {
    // A folder has no earlier version to compare with, so there any change of the source counts.
    let changes = plan
        .carried_out()
        .filter(|it| matches!(it.state, State::Missing | State::Stale));
    let mut changing: BTreeSet<&String> = changes.flat_map(|it| &it.package).collect();
    changing.retain(|package| {
        let source = desired.packages.get(*package);
        source.is_some_and(|it| !desired.pins.contains_key(it))
    });
    let old = workspace.recorded.lock.as_ref();

    let mut news = Vec::new();
    for loss in &desired.uncarried {
        let (package, part) = loss;
        if workspace.is_arriving(package)
            || old.is_none_or(|it| !it.packages.contains_key(package))
            || changing.contains(package)
            || before.is_some_and(|it| !it.uncarried.contains(loss))
        {
            let message = format!("`{package}` comes without {part}");
            news.push(Diagnostic::new(Code::Loss, message));
        }
    }
    news
}

fn is_foreign(output: &Output) -> bool {
    output.origin.source.as_deref() != Some(BUILTIN)
}

/// Skills and commands lie in different folders and are both called as `/NAME`, so one of the
/// user's own can clash with a new one without any conflict of files.
fn namesake(workspace: &Workspace, desired: &Desired, change: &Change) -> Option<Diagnostic> {
    let ours = &change.slot.path;
    if change.action != Action::Create || !ours.starts_with(".claude/") {
        return None;
    }
    let (kind, name) = layout::item_at(ours)?;
    let (other, item) = match kind {
        Kind::Skill => (Kind::Command, format!("skills/{name}")),
        Kind::Command if !name.contains('/') => (Kind::Skill, format!("commands/{name}.md")),
        _ => return None,
    };
    let own = Slot::from(layout::main_file(other, name).ok()?);
    let old = workspace.recorded.lock.as_ref();
    if desired.outputs.contains_key(&own)
        || old.is_some_and(|lock| lock.get(&own).is_some())
        || !workspace.project.path(&own.path).is_file()
    {
        return None;
    }

    let message = format!(
        "your {own} and the new {ours} are both `/{name}`, and Claude Code runs only the skill"
    );
    let help = match &change.package {
        Some(package) => format!(
            "rename yours, or to keep only yours run `orchex install {package} --exclude {item}`"
        ),
        None => "rename one".into(),
    };
    Some(Diagnostic::new(Code::Caution, message).help(help))
}

fn renames(workspace: &Workspace, desired: &Desired) -> Option<Diagnostic> {
    let all = desired.renames.iter();
    let new = all.filter(|(key, _)| !workspace.intent.renames.contains_key(*key));
    let new: Vec<String> = new
        .map(|(key, name)| format!("{key} is `{name}`"))
        .collect();
    if new.is_empty() {
        return None;
    }
    let message = format!(
        "where a name is taken, both are kept: {}",
        text::first_few(&new, 3)
    );
    let help = format!("to choose other names, edit `renames` in {INTENT}");
    Some(Diagnostic::new(Code::Caution, message).help(help))
}

fn weight(output: &Output) -> Option<Weight> {
    let (kind, name) = layout::item_at(&output.slot.path)?;
    Weight::of(
        name,
        &Body::of(kind, Document::copied(output.data()?.clone())),
    )
}

fn cost(workspace: &Workspace, desired: &Desired, plan: &Plan) -> Vec<Diagnostic> {
    let created = plan.changes.iter().filter(|it| it.action == Action::Create);
    let created = created.filter_map(|change| desired.outputs.get(&change.slot));
    let added: Vec<Weight> = created
        .filter(|it| is_foreign(it))
        .filter_map(weight)
        .collect();

    let mut news = Vec::new();
    let tokens: usize = added.iter().map(|it| it.context_tokens).sum();
    if added.len() >= MANY_ITEMS || tokens >= MANY_TOKENS {
        let items = text::count(added.len(), "item");
        let message = format!("this adds about {tokens} tokens to each request, for {items}");
        let help = "to take less, name single skills, or use `install --exclude`";
        news.push(Diagnostic::new(Code::Caution, message).help(help));
    }
    let characters: usize = added.iter().map(|it| it.listed_characters).sum();
    if characters > 0 {
        news.extend(overflow(workspace, desired, characters));
    }
    news
}

/// Counts what orchex installs in the root. `doctor` also counts the user's own skills.
fn overflow(workspace: &Workspace, desired: &Desired, added: usize) -> Option<Diagnostic> {
    let in_root = desired
        .outputs
        .values()
        .filter(|it| it.slot.path.starts_with(".claude/"));
    let total: usize = in_root
        .filter_map(weight)
        .map(|it| it.listed_characters)
        .sum();
    let settings = workspace
        .reader
        .text(&workspace.project.path(SETTINGS))
        .ok()?;
    let settings: Value = serde_json::from_str(&settings.unwrap_or_default()).unwrap_or_default();
    let budget = |usual| listing::budget(usual, settings[listing::FRACTION_KEY].as_f64());

    let (large, small) = (budget(listing::BUDGET), budget(listing::SMALL_BUDGET));
    let limit = if total > large {
        format!("Claude Code's budget of {large}")
    } else if total > small && total.saturating_sub(added) <= small {
        format!("Claude Code's budget of {small} with a small model")
    } else {
        return None;
    };
    let message = format!(
        "the skill listing will take {total} characters, over {limit}, \
         so skills will lose their descriptions"
    );
    let help = format!(
        "install fewer, or raise `{}` in {SETTINGS}",
        listing::FRACTION_KEY
    );
    Some(Diagnostic::new(Code::Caution, message).help(help))
}
