//! Settles two items of one name. Equal ones are shared. Otherwise the newcomer gets its package's
//! name in front, which the intent's `renames` then keep.

mod mentions;
mod unit;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use foldhash::{HashMap, HashMapExt};

use super::{Desired, exclude, plugin};
use crate::base::diagnostic::{At, Code, Diagnostic, Location};
use crate::base::locate::Outline;
use crate::base::path;
use crate::model::item::{Item, Kind};
use crate::project::INTENT;
use crate::project::intent::Renames;
use crate::project::lock::Lock;
use crate::resolve::Resolved;
use crate::source::BUILTIN;
use mentions::{Mentions, Renamed};
pub use unit::hash;
use unit::{Claim, Family, Unit};

/// Applies the renames that the intent records, and returns the items that another package has too.
/// `desired.renames` gains those that are still needed; while it does, the items are not final.
pub fn settle(
    items: &mut Vec<Item>,
    resolved: &Resolved,
    desired: &mut Desired,
) -> Result<Vec<Item>> {
    desired.renames = resolved.intent.renames.clone();
    desired.renames.retain(|key, _| {
        let package = key.split_once(':').map(|(package, _)| package);
        package.is_none_or(|name| resolved.package(name).is_some())
    });

    let mut units = unit::units(items);
    warn_of_idle(&units, resolved, &desired.renames);
    drop_excluded(&mut units, items, desired)?;
    let mentions = apply(&mut units, items, resolved)?;
    let twins = divide(&units, items, resolved, desired)?;

    if twins.is_empty() && mentions.is_empty() {
        return Ok(Vec::new());
    }

    let (mut kept, mut dropped) = (Vec::new(), Vec::new());
    for (index, mut item) in std::mem::take(items).into_iter().enumerate() {
        let package = item.origin.package.as_ref();
        if let Some(own) = package.and_then(|name| mentions.get(name))
            && plugin::may_refer(&item)
        {
            item.body.edit(|text| own.follow(text))?;
        }
        if twins.contains(&index) {
            dropped.push(item);
        } else {
            kept.push(item);
        }
    }
    *items = kept;
    Ok(dropped)
}

fn warn_of_idle(units: &[Unit], resolved: &Resolved, renames: &Renames) {
    if renames.is_empty() {
        return;
    }
    let keys: BTreeSet<String> = units.iter().map(Unit::key).collect();
    let outline = LazyCell::new(|| Outline::of_json(&resolved.intent.text));
    for key in renames.keys().filter(|key| !keys.contains(*key)) {
        let at = Location::line(INTENT, outline.line_of(&["renames", key.as_str()]));
        let message = format!("the rename of `{key}` matches nothing");
        let idle = Diagnostic::new(Code::Ignored, message).at(at);
        resolved.reader.warn(idle.help("correct it, or remove it"));
    }
}

/// What the project does without claims no name.
fn drop_excluded(units: &mut Vec<Unit>, items: &[Item], desired: &mut Desired) -> Result<()> {
    if desired.excludes.is_empty() {
        return Ok(());
    }
    let mut excluded_for = BTreeMap::new();
    for unit in std::mem::take(units) {
        let Some(slot) = exclude::address(&items[unit.items[0]])? else {
            continue;
        };
        let is_for_all = desired.excludes.covers(&slot, None);
        // Without a package, an exclude is about a place, and a renamed item has left that.
        let has_left = is_for_all && desired.renames.contains_key(&unit.key());
        if has_left || !desired.excludes.covers(&slot, Some(&unit.package)) {
            units.push(unit);
        } else if let Some(other) = excluded_for.insert(slot.clone(), unit.package.clone()) {
            let lost = format!("{slot}, which is excluded for `{other}` too");
            desired.uncarried.push((unit.package, lost));
        }
    }
    Ok(())
}

/// Renames the units. Returns, by package, what its texts have to follow.
fn apply(
    units: &mut [Unit],
    items: &mut [Item],
    resolved: &Resolved,
) -> Result<BTreeMap<String, Mentions>> {
    let mut mentions: BTreeMap<String, Mentions> = BTreeMap::new();
    if resolved.intent.renames.is_empty() {
        return Ok(mentions);
    }
    let mut new_names = BTreeSet::new();
    for unit in units {
        let key = unit.key();
        let Some(stem) = resolved.intent.renames.get(&key) else {
            continue;
        };
        path::check_name(stem).at(|| resolved.intent.location(&["renames", &key]))?;
        let old = unit.called(items);
        unit.rename(stem, items)?;
        let new = unit.called(items);
        if old != new && new_names.insert((unit.package.clone(), new.clone())) {
            let own = mentions.entry(unit.package.clone()).or_default();
            let family = unit.family;
            own.add(Renamed { family, old, new });
        }
    }
    Ok(mentions)
}

/// Gives each claim to one unit. Returns the indexes of the items that are not needed.
fn divide(
    units: &[Unit],
    items: &[Item],
    resolved: &Resolved,
    desired: &mut Desired,
) -> Result<BTreeSet<usize>> {
    let mut twins = BTreeSet::new();
    let mut claims: Vec<(&Unit, Vec<Claim>)> =
        units.iter().map(|it| (it, it.claims(items))).collect();
    let mut wanted: HashMap<Claim, usize> = HashMap::with_capacity(2 * units.len());
    for claim in claims.iter().flat_map(|(_, own)| own) {
        *wanted.entry(claim.clone()).or_default() += 1;
    }
    if wanted.values().all(|count| *count == 1) {
        return Ok(twins);
    }
    let lock = resolved.lock()?;
    claims.sort_by_cached_key(|(unit, _)| rank(unit, items, resolved, lock));

    let mut holders: BTreeMap<_, &Unit> = BTreeMap::new();
    for (unit, own) in claims {
        let key = |claim: &Claim| (unit.scope.folder(), claim.clone());
        let mut rivals = own.iter().filter_map(|claim| holders.get(&key(claim)));
        // Within one package, only a plugin's agents are told apart by their folders.
        let is_plugins = resolved
            .package(&unit.package)
            .is_some_and(|it| it.plugin.is_some());
        let rival = rivals.find(|it| it.package != unit.package || (is_plugins && is_agent(unit)));
        match rival {
            None => {
                for claim in &own {
                    holders.entry(key(claim)).or_insert(unit);
                }
            }
            Some(rival) if rival.equals(unit, items) => twins.extend(&unit.items),
            Some(rival) if unit.family == Family::File => {
                if is_plugins {
                    let lost = format!("{}, since `{}` has another", unit.name, rival.package);
                    desired.uncarried.push((unit.package.clone(), lost));
                    twins.extend(&unit.items);
                }
            }
            // A name that is recorded never moves, so this is reported as a collision.
            Some(_) if desired.renames.contains_key(&unit.key()) => {}
            Some(_) => {
                let stem = free_stem(unit, &own, items, &wanted);
                wanted.extend(unit.claims_if_renamed(&stem).into_iter().map(|it| (it, 1)));
                desired.renames.insert(unit.key(), stem);
            }
        }
    }
    Ok(twins)
}

fn is_agent(unit: &Unit) -> bool {
    unit.family == Family::Of(Kind::Agent)
}

/// What is installed keeps its name. Of newcomers, a built-in one goes first.
fn rank(unit: &Unit, items: &[Item], resolved: &Resolved, lock: &Lock) -> [bool; 4] {
    let item = &items[unit.items[0]];
    let slot = exclude::address(item).ok().flatten();
    let record = slot.and_then(|slot| lock.get(&slot));
    [
        record.is_none_or(|it| it.package.as_ref() != Some(&unit.package)),
        !resolved.intent.renames.contains_key(&unit.key()),
        !lock.packages.contains_key(&unit.package),
        item.origin.source.as_deref() != Some(BUILTIN),
    ]
}

/// `wanted` counts the units that make each claim, and `own` are those of this one.
fn free_stem(unit: &Unit, own: &[Claim], items: &[Item], wanted: &HashMap<Claim, usize>) -> String {
    let mut stems = Vec::new();
    // Where only its file is in the way, an agent keeps the name by which it is called.
    let called = unit.called(items);
    if is_agent(unit) && called != unit.stem() && path::check_name(&called).is_ok() {
        stems.push(called);
    }
    let usual = format!("{}-{}", unit.package, unit.stem());
    stems.push(usual.clone());
    let numbered = (2..u32::MAX).map(|number| format!("{usual}-{number}"));
    let is_free = |stem: &String| {
        let claims = unit.claims_if_renamed(stem);
        claims.iter().all(|it| {
            wanted
                .get(it)
                .is_none_or(|count| *count == 1 && own.contains(it))
        })
    };
    stems
        .into_iter()
        .chain(numbered)
        .find(is_free)
        .unwrap_or(usual)
}
