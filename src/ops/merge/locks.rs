//! Merges two locks. Where their records differ either will do, since the plan writes them anew.

use std::collections::{BTreeMap, BTreeSet};

use semver::Version;

use super::values::changed;
use crate::project::lock::{Builtin, Lock};

/// The sources whose pin both sides moved, each to another place.
pub fn clashing_pins([base, ours, theirs]: [&Lock; 3]) -> Vec<&str> {
    let mut names = Vec::new();
    for (name, pin) in &ours.sources {
        let other = theirs.sources.get(name);
        if other.is_some() && changed([base.sources.get(name), Some(pin), other]).is_none() {
            names.push(name.as_str());
        }
    }
    names
}

/// Where both sides changed one thing, ours wins.
pub fn merge(locks: [&Lock; 3]) -> Lock {
    let [base, ours, theirs] = locks;
    let mut merged = ours.clone();
    merged.sources = merge_maps(locks.map(|lock| Some(&lock.sources)));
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
