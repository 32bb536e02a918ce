//! Which items the excludes take from every target.
//!
//! To exclude an item is to do without it. But where the user has a version of their own at the
//! excluded place, the exclude only keeps orchex off that place, and other clients keep theirs.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::Value;

use super::{Exclude, Excludes, ItemPath};
use crate::base::edit::{json as json_file, toml};
use crate::base::json;
use crate::base::path::RelPath;
use crate::clients::claude::{MCP_FILE, layout};
use crate::model::item::{Body, Item, Kind};
use crate::model::place::Place;
use crate::model::slot::Slot;
use crate::project::lock::Lock;
use crate::resolve::Resolved;

/// The items that at least one target still gets.
pub fn without(
    items: Vec<Item>,
    excludes: &mut Excludes,
    resolved: &Resolved,
) -> Result<Vec<Item>> {
    if excludes.is_empty() {
        return Ok(items);
    }
    let addresses: Vec<Option<Slot>> = items.iter().map(address).collect::<Result<_>>()?;
    let mut judge = Judge {
        excludes,
        resolved,
        lock: resolved.lock()?,
        claims: BTreeMap::new(),
    };
    for address in addresses.iter().flatten() {
        *judge.claims.entry(address).or_default() += 1;
    }
    let mut wanted = Vec::new();
    let mut handed_over = BTreeSet::new();
    for (item, address) in items.into_iter().zip(&addresses) {
        match address {
            Some(address) if judge.is_gone(&item, address, &mut handed_over)? => {}
            _ => wanted.push(item),
        }
    }
    excludes.handed_over = handed_over;
    Ok(wanted)
}

/// Where Claude Code gets an item.
pub fn address(item: &Item) -> Result<Option<Slot>> {
    if let Body::Server(_) = item.body {
        return Ok(Some(Slot {
            path: RelPath::known(MCP_FILE),
            place: Some(Place::key(&["mcpServers", &item.name])),
        }));
    }
    layout::address(item)
}

struct Judge<'a> {
    excludes: &'a Excludes,
    resolved: &'a Resolved,
    lock: &'a Lock,
    /// How many items have each address.
    claims: BTreeMap<&'a Slot, usize>,
}

impl Judge<'_> {
    /// `kept` gains the places that now belong to the user's own version.
    fn is_gone(&self, item: &Item, address: &Slot, kept: &mut BTreeSet<Slot>) -> Result<bool> {
        let package = item.origin.package.as_deref();
        let covering = self.excludes.covering(address, package);
        for &index in covering.union(&self.naming(item, address)) {
            let exclude = &self.excludes.all[index];
            if !exclude.is_for(package) {
                continue;
            }
            let place = if covering.contains(&index) && !matches!(item.body, Body::Server(_)) {
                Some(address.clone())
            } else {
                exclude.place_in_another_client(item, address)
            };
            let Some(slot) = place else {
                continue;
            };
            exclude.note_match();
            if matches!(item.body, Body::Setting(_) | Body::Asset(_)) {
                return Ok(true);
            }
            // An exclude of another client's copy that is in effect already takes nothing more.
            let is_settled = self.lock.get(address).is_some() && self.lock.get(&slot).is_none();
            // Of two packages that ship the same, the excluded one must go everywhere.
            let has_namesake = self.claims[address] > 1;
            let is_covered = |main: &Slot| self.excludes.covering(main, package).contains(&index);
            let deciding = skill_file(&slot).filter(is_covered);
            if has_namesake
                || !(is_settled || self.is_the_users(deciding.as_ref().unwrap_or(&slot))?)
            {
                return Ok(true);
            }
            kept.insert(slot);
        }
        Ok(false)
    }

    /// The indexes of the excludes that may name the item by its place in another client.
    fn naming(&self, item: &Item, address: &Slot) -> BTreeSet<usize> {
        let mut names = Vec::from_iter(ItemPath::of(&address.path).map(|it| it.top_name()));
        match &item.body {
            Body::Server(_) => return (0..self.excludes.all.len()).collect(),
            Body::Agent(agent) => names.extend(agent.name()),
            _ => {}
        }
        let found = names.iter().filter_map(|it| self.excludes.by_item.get(*it));
        found.flatten().copied().collect()
    }

    /// Whether something is there other than what orchex last wrote.
    fn is_the_users(&self, slot: &Slot) -> Result<bool> {
        let path = self.resolved.project.path(&slot.path);
        let reader = &self.resolved.reader;
        if !reader.stat(&path)?.is_some_and(|meta| meta.is_file()) {
            return Ok(false);
        }
        let hash = match &slot.place {
            None => reader.data(&path)?.map(|data| data.hash()),
            Some(place) => {
                let document = read(&slot.path, &reader.text(&path)?.unwrap_or_default())?;
                place.owned(&document).as_ref().map(json::hash)
            }
        };
        let recorded = self.lock.get(slot).map(|record| &record.hash);
        Ok(hash.is_some() && hash.as_ref() != recorded)
    }
}

fn read(file: &RelPath, text: &str) -> Result<Value> {
    if file.extension() == "toml" {
        toml::read(file, text)
    } else {
        json_file::read_with_comments(file, text)
    }
}

/// The `SKILL.md` of the skill that a file belongs to. A skill stays or goes whole.
fn skill_file(slot: &Slot) -> Option<Slot> {
    let path = ItemPath::of(&slot.path).filter(|path| path.kind == Kind::Skill)?;
    let folder = slot.path.strip_suffix(path.name.split_once('/')?.1)?;
    Some(RelPath::new(&format!("{folder}SKILL.md")).ok()?.into())
}

impl Exclude {
    /// The slot of the item that this names. It must name the one item, and no folder above it,
    /// since `.agents/` is about a client and not about skills. So must any exclude of a server.
    fn place_in_another_client(&self, item: &Item, address: &Slot) -> Option<Slot> {
        if let Body::Server(_) = item.body {
            let (file, entry) = self.pattern.split_once("#/")?;
            let (table, _) = entry.split_once('/')?;
            let slot = Slot {
                path: RelPath::new(file).ok()?,
                place: Some(Place::key(&[table, &item.name])),
            };
            let is_of_servers = table.replace('_', "").eq_ignore_ascii_case("mcpServers");
            return Some(slot).filter(|slot| is_of_servers && slot.to_string() == self.pattern);
        }

        let named = ItemPath::of(&self.pattern)?;
        let ours = ItemPath::of(&address.path)?;
        if (named.scope, named.kind) != (ours.scope, ours.kind) {
            return None;
        }
        let rest = match &item.body {
            Body::Agent(agent) if agent.name() == Some(named.name) => "",
            _ => ours.name.strip_prefix(named.name)?,
        };
        if !rest.is_empty() && (!rest.starts_with('/') || ours.kind != Kind::Skill) {
            return None;
        }
        Some(RelPath::new(&[&self.pattern, rest].concat()).ok()?.into())
    }
}
