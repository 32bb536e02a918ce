//! Opens a project's sources, and those that its installed packages bring.
//!
//! Which packages are installed depends on the sources, and which sources are needed depends on
//! the packages. So each round opens what the last one's packages ask for, until nothing changes.
//! A hook has no rounds: it opens what the lock pins.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Catalog;
use super::package::Package;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{NESTING_LIMIT, Reader};
use crate::project::intent::Intent;
use crate::source::requirement::{self, Requirement};
use crate::source::{Access, Opener, Source};

/// What the installed packages ask for.
#[derive(Default)]
struct Needs {
    by_name: BTreeMap<String, Vec<Requirement>>,
    links: Vec<Link>,
    /// The first entry that is not allowed.
    fault: Option<Diagnostic>,
}

/// A package of one git source brings another. Addresses tell them apart, since names may differ.
struct Link {
    from: String,
    from_name: String,
    to_name: String,
    requirement: Requirement,
}

impl Catalog {
    /// The sources that can be opened, and what is wrong with the first that cannot.
    pub fn open(
        opener: &Opener,
        intent: &Intent,
        chosen: &BTreeMap<String, String>,
        reader: &Arc<Reader>,
    ) -> (Self, Option<Diagnostic>) {
        let (sources, mut faults) = opener.open_each(intent);
        let mut catalog = Self::new(sources, chosen.clone(), reader);
        if opener.access == Access::Cached {
            catalog.is_for_hook = true;
            let (brought, more) = opener.open_brought_as_pinned(intent);
            catalog.sources.extend(brought);
            faults.extend(more);
        } else if faults.is_empty() && !intent.sources.is_empty() {
            faults.extend(catalog.add_brought(opener, intent));
        }
        (catalog, faults.into_iter().next())
    }

    /// Only a fault of the last round counts: an earlier one may have seen a version that is gone.
    fn add_brought(&mut self, opener: &Opener, intent: &Intent) -> Option<Diagnostic> {
        let own = self.sources.clone();
        let mut met = BTreeMap::new();
        let mut fault = None;
        for _ in 0..=NESTING_LIMIT {
            let needs = self.needs(intent);
            if let Some(cycle) = needs.cycle() {
                return Some(cycle);
            }
            if needs.by_name == met {
                return needs.fault.or(fault);
            }
            met = needs.by_name;
            fault = self.meet(&met, &own, opener, intent);
        }
        let names: Vec<String> = met.into_keys().collect();
        let message = format!(
            "the sources that packages bring ({}) nest too deeply, or keep moving each other",
            names.join(", ")
        );
        Some(Diagnostic::new(Code::Limit, message).help("name exact versions in their manifests"))
    }

    /// Makes the sources the project's `own` and those that are needed, at versions that serve.
    fn meet(
        &mut self,
        needs: &BTreeMap<String, Vec<Requirement>>,
        own: &[Arc<Source>],
        opener: &Opener,
        intent: &Intent,
    ) -> Option<Diagnostic> {
        let earlier = std::mem::replace(&mut self.sources, own.to_vec());
        let mut fault = None;
        for (name, of_packages) in needs {
            let own_requirement = intent.sources.get(name).map(|spec| Requirement {
                package: None,
                at: intent.location(&["sources", name]),
                spec: spec.clone(),
            });
            let all: Vec<_> = own_requirement.iter().chain(of_packages).cloned().collect();
            let place = own.iter().position(|source| source.name == *name);
            let held = match place {
                Some(place) => own[place].pin.as_ref(),
                None => opener.pins.get(name),
            };

            match (opener.open_required(name, &all, held), place) {
                (Ok(source), Some(place)) => self.sources[place] = source,
                (Ok(source), None) => self.sources.push(source),
                (Err(error), _) => {
                    fault.get_or_insert(Diagnostic::from(error).during(format!("source `{name}`")));
                    // It stays, or the requirement that failed might come and go with it.
                    let kept = earlier
                        .iter()
                        .find(|it| it.is_brought() && it.name == *name);
                    self.sources.extend(kept.cloned());
                }
            }
        }
        fault
    }

    /// Passes over what cannot be found, which may come with the next round's sources.
    fn needs(&self, intent: &Intent) -> Needs {
        let mut ids = intent.all_listed();
        // A choice of source comes first, as it does when the packages are loaded.
        ids.sort_by_cached_key(|id| (id.source.is_none(), id.to_string()));

        let mut waiting: Vec<Package> = Vec::new();
        for id in ids.iter().rev() {
            waiting.extend(self.find(id, None).unwrap_or_default());
        }
        let mut seen = BTreeSet::new();
        let mut needs = Needs::default();
        while let Some(package) = waiting.pop() {
            if !seen.insert(package.name.clone()) {
                continue;
            }
            needs.add(&package);
            for id in package.manifest.depends.iter().rev() {
                waiting.extend(self.find(id, Some(&package)).unwrap_or_default());
            }
        }
        needs
    }
}

impl Needs {
    fn add(&mut self, package: &Package) {
        for (name, spec) in &package.manifest.sources {
            let requirement = Requirement {
                package: Some(package.name.clone()),
                at: package.location(&["sources", name]),
                spec: spec.clone(),
            };
            if let Err(error) = requirement.check(name, &package.source) {
                self.fault.get_or_insert(error.into());
                continue;
            }
            if let Some(pin) = &package.source.pin {
                self.links.push(Link {
                    from: requirement::address_of(pin),
                    from_name: package.source.name.clone(),
                    to_name: name.clone(),
                    requirement: requirement.clone(),
                });
            }
            let all = self.by_name.entry(name.clone()).or_default();
            all.push(requirement);
        }
    }

    fn cycle(&self) -> Option<Diagnostic> {
        let mut links = self.links.iter();
        let path = links.find_map(|link| self.path_to(&link.from, link, &mut BTreeSet::new()))?;
        let mut names = vec![path.first()?.from_name.as_str()];
        let mut steps = Vec::new();
        for link in &path {
            let (asker, at) = (link.requirement.asker(), &link.requirement.at);
            names.push(&link.to_name);
            steps.push(format!("{asker} brings `{}` ({at})", link.to_name));
        }
        let (names, steps) = (names.join(" -> "), steps.join(", "));
        let message = format!("cycle of sources: {names}: {steps}");
        Some(Diagnostic::new(Code::Invalid, message).help("remove one of these"))
    }

    /// The links that lead to the address `goal`, beginning with `link`.
    fn path_to<'a>(
        &'a self,
        goal: &str,
        link: &'a Link,
        seen: &mut BTreeSet<String>,
    ) -> Option<Vec<&'a Link>> {
        let reached = link.requirement.address();
        if reached == goal {
            return Some(vec![link]);
        }
        if !seen.insert(reached.clone()) {
            return None;
        }
        let mut onward = self.links.iter().filter(|next| next.from == reached);
        let rest = onward.find_map(|next| self.path_to(goal, next, seen))?;
        Some([vec![link], rest].concat())
    }
}
