//! Merges two locks. Where their records differ either will do, since the plan writes them anew.

use std::collections::{BTreeMap, BTreeSet};

use semver::Version;

use super::values::changed;
use crate::project::lock::{Builtin, Lock, Pin};
use crate::source::spec::range;

/// The sources whose pin both sides moved, each to another place.
pub fn clashing_pins([base, ours, theirs]: [&Lock; 3]) -> Vec<&str> {
    let mut names = Vec::new();
    for name in ours.sources.keys() {
        if theirs.sources.contains_key(name) && moved_pin([base, ours, theirs], name).is_none() {
            names.push(name.as_str());
        }
    }
    names
}

/// The lock whose pin of this source holds, or `None` where the user has to choose.
fn moved_pin<'a>(locks: [&'a Lock; 3], name: &str) -> Option<&'a Lock> {
    let [_, ours, theirs] = locks;
    let pins = locks.map(|lock| lock.sources.get(name));
    let side = |is_ours: bool| Some(if is_ours { ours } else { theirs });
    if let Some(pin) = changed(pins) {
        return side(pin == pins[1]);
    }
    if pins.iter().flatten().all(|pin| pin.brought_by.is_empty()) {
        return None;
    }

    // Who brings a source, and with which ranges, is worked out again by the run.
    let commits = pins.map(|pin| pin.map(|pin| (&pin.url, &pin.path, &pin.commit)));
    if let Some(commit) = changed(commits) {
        return side(commit == commits[1]);
    }
    // Nobody chose a version that came along with a package. The run moves it if it does not serve.
    let (one, other) = (pins[1]?, pins[2]?);
    let release = |pin: &Pin| range::version(pin.tag.as_ref().or(pin.reference.as_ref())?);
    match [one, other].map(|pin| pin.brought_by.is_empty()) {
        [true, true] => None,
        [false, false] if pins[0].is_some() && one.reference == other.reference => None,
        [false, false] => side(release(one) >= release(other)),
        [is_own, _] => side(is_own),
    }
}

/// Where both sides changed one thing, ours wins.
pub fn merge(locks: [&Lock; 3]) -> Lock {
    let [base, ours, theirs] = locks;
    let mut merged = ours.clone();
    merged.sources = merge_maps(locks.map(|lock| Some(&lock.sources)));
    for (name, pin) in &mut merged.sources {
        if let Some(moved) = moved_pin(locks, name).and_then(|lock| lock.sources.get(name)) {
            pin.clone_from(moved);
        }
    }
    merged.packages = merge_maps(locks.map(|lock| Some(&lock.packages)));
    merged.files = merge_maps(locks.map(|lock| Some(&lock.files)));
    merged.found = merge_maps(locks.map(|lock| Some(&lock.found)));
    for path in ours.entries.keys().chain(theirs.entries.keys()) {
        let entries = merge_maps(locks.map(|lock| lock.entries.get(path)));
        merged.entries.insert(path.clone(), entries);
    }
    merged.entries.retain(|_, entries| !entries.is_empty());

    let newer = |lock: &Lock| lock.builtin.as_ref().and_then(version_of);
    merged.builtin = match changed(locks.map(|lock| &lock.builtin)) {
        Some(builtin) => builtin.clone(),
        None if newer(theirs) > newer(ours) => theirs.builtin.clone(),
        None => ours.builtin.clone(),
    };

    for name in ours.agreed.keys().chain(theirs.agreed.keys()) {
        let agreed = [base, ours, theirs].map(|lock| lock.agreed.get(name));
        merged.agreed.insert(name.clone(), merge_maps(agreed));
        if merged.sources.get(name) != ours.sources.get(name) {
            take_pin(&mut merged, theirs, name);
        }
    }
    merged.agreed.retain(|_, agreed| !agreed.is_empty());
    merged
}

/// Gives a source the pin that `side` has, with the consent that belongs to it.
pub fn take_pin(lock: &mut Lock, side: &Lock, name: &str) {
    if let Some(pin) = side.sources.get(name) {
        lock.sources.insert(name.into(), pin.clone());
    }
    if let Some(agreed) = side.agreed.get(name) {
        let all = lock.agreed.entry(name.into()).or_default();
        all.extend(agreed.clone());
    }
}

fn version_of(builtin: &Builtin) -> Option<Version> {
    Version::parse(&builtin.version).ok()
}

fn merge_maps<K: Ord + Clone, V: PartialEq + Clone>(
    maps: [Option<&BTreeMap<K, V>>; 3],
) -> BTreeMap<K, V> {
    let keys: BTreeSet<&K> = maps.iter().flatten().flat_map(|map| map.keys()).collect();
    let mut merged = BTreeMap::new();
    for key in keys {
        let versions = maps.map(|map| map?.get(key));
        let [_, ours, theirs] = versions;
        if let Some(value) = changed(versions).unwrap_or(ours.or(theirs)) {
            merged.insert(key.clone(), value.clone());
        }
    }
    merged
}
