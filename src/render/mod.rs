//! Turns packages and facets into the desired state. Reads sources, and writes nothing.

mod access;
pub mod compose;
pub mod exclude;

pub mod packages;
mod plugin_text;
mod settings;
mod starter;
pub mod targets;
pub mod third_party;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Result, bail};
use serde_json::Value;

use crate::catalog::Catalog;
use crate::catalog::facets::Facets;
use crate::catalog::package::Package;
use crate::model::output::Output;
use crate::model::slot::Slot;
use crate::project::intent::Intent;
use crate::project::lock::Pin;
use crate::project::{INTENT, Project};
use crate::resolve::config::Config;
use exclude::Excludes;
pub use packages::Models;
use third_party::Inventory;

pub struct Inputs<'a> {
    pub resolved: &'a crate::resolve::Resolved,
    pub project: &'a Project,
    pub intent: &'a Intent,
    pub catalog: &'a Catalog,
    pub facets: &'a Facets,
    /// Installed, each after its dependencies.
    pub packages: &'a [Package],
}

impl Inputs<'_> {
    /// The committed config of a package, if that is installed.
    fn config(&self, name: &str) -> Result<Option<Value>> {
        let package = self.packages.iter().find(|package| package.name == name);
        package
            .map(|package| {
                Ok(Config::committed(package, self.intent, &self.catalog.reader)?.merged())
            })
            .transpose()
    }
}

#[derive(Default)]
pub struct Desired {
    pub outputs: BTreeMap<Slot, Output>,
    /// The entries among them, in the order in which they are added to their files.
    pub order: Vec<Slot>,
    /// The source of each installed package.
    pub packages: BTreeMap<String, String>,
    pub disabled: BTreeSet<String>,
    pub excludes: Excludes,
    pub pins: BTreeMap<String, Pin>,
    pub code: Inventory,
    /// By plugin, what orchex cannot carry.
    pub uncarried: Vec<(String, String)>,
    pub account: Vec<crate::clients::Delivery>,
}

pub fn render(resolved: &crate::resolve::Resolved, facets: &Facets) -> Result<Desired> {
    let inputs = &Inputs {
        resolved,
        project: &resolved.project,
        intent: &resolved.intent,
        catalog: &resolved.catalog,
        facets,
        packages: &resolved.packages,
    };
    let mut desired = Desired {
        packages: inputs
            .packages
            .iter()
            .map(|package| (package.name.clone(), package.source.name.clone()))
            .collect(),
        disabled: inputs
            .intent
            .disabled
            .iter()
            .map(|id| id.name.as_str().into())
            .collect(),
        excludes: Excludes::new(&inputs.intent.exclude)?,
        pins: inputs
            .catalog
            .sources
            .iter()
            .filter_map(|source| Some((source.name.clone(), source.pin.clone()?)))
            .collect(),
        ..Desired::default()
    };
    let mut outputs = packages::files(inputs)?;
    outputs.extend(settings::entries(inputs)?);
    if !inputs.project.is_user_tier() {
        outputs.extend(starter::outputs(inputs)?);
    } else if inputs.intent.clients() != [crate::clients::ClientId::Claude] {
        bail!("the user tier is for Claude Code alone; set other targets in a project");
    }
    // Once before translating, so that an excluded skill is gone for every target, and once for the targets' own paths.
    let is_wanted = |output: &Output| {
        !desired
            .excludes
            .covers(&output.slot, output.origin.package.as_deref())
    };
    outputs.retain(is_wanted);
    desired.uncarried = uncarried(inputs.packages, &outputs);
    let mut outputs = targets::translate(outputs, inputs, &mut desired.account)?;
    outputs.retain(is_wanted);
    warn_of_strangers(inputs);

    refuse_collisions(&outputs)?;
    for output in outputs {
        if output.slot.path.is_local() {
            let wanting = output.origin.describe();
            inputs.catalog.reader.warn(format!(
                "{wanting} wants {}, but orchex never writes a *.local.* file",
                output.slot
            ));
        } else if !desired.outputs.contains_key(&output.slot) {
            desired
                .order
                .extend(output.slot.place.as_ref().map(|_| output.slot.clone()));
            desired.outputs.insert(output.slot.clone(), output);
        }
    }
    desired.code = third_party::inventory(inputs, &desired)?;
    Ok(desired)
}

fn uncarried(packages: &[Package], outputs: &[Output]) -> Vec<(String, String)> {
    let of_plugins = packages.iter().filter_map(|package| {
        let stated = package.plugin.as_ref()?.uncarried.iter().cloned();
        let own = outputs
            .iter()
            .filter(|output| output.origin.package.as_ref() == Some(&package.name));
        Some(
            stated
                .chain(own.filter_map(plugin_text::loss))
                .map(|part| (package.name.clone(), part)),
        )
    });
    of_plugins.flatten().collect()
}

/// Two claims on one file, also where they differ only in case or one needs it as a folder. Equal entries may repeat.
fn refuse_collisions(outputs: &[Output]) -> Result<()> {
    let key = |output: &Output| {
        if output.slot.place.is_some() {
            output.slot.to_string()
        } else {
            output.slot.path.to_lowercase()
        }
    };
    let clash = |first: &Output, second: &Output| {
        let path = &second.slot.path;
        let skill = path.ancestors().find(|folder| {
            folder.starts_with(".claude/skills/") && folder.matches('/').count() == 2
        });
        let scope = second
            .origin
            .package
            .as_ref()
            .map(|package| format!("{package}:"))
            .unwrap_or_default();
        bail!(
            "{} wants {}, and {} wants {}; rename one, or choose the first by adding \"{scope}{}\" to `exclude` in {INTENT}",
            first.origin.describe(),
            first.slot,
            second.origin.describe(),
            second.slot,
            skill.map_or_else(|| second.slot.to_string(), str::to_owned),
        )
    };
    let mut claims: HashMap<String, &Output> = HashMap::new();
    for output in outputs {
        if let Some(first) = claims.insert(key(output), output) {
            let is_one_owner =
                first.origin.package == output.origin.package && first.slot == output.slot;
            if first.content != output.content || !(is_one_owner || output.slot.place.is_some()) {
                return clash(first, output);
            }
        }
    }
    for output in outputs {
        if let Some(first) = output
            .slot
            .path
            .ancestors()
            .skip(1)
            .find_map(|folder| claims.get(&folder.to_lowercase()))
        {
            return clash(first, output);
        }
    }
    Ok(())
}

/// Config for a mistyped package, or a mistyped `disabled`, would do nothing in silence.
fn warn_of_strangers(inputs: &Inputs) {
    for name in &inputs
        .intent
        .config
        .keys()
        .cloned()
        .chain(inputs.intent.disabled.iter().map(ToString::to_string))
        .collect::<Vec<_>>()
    {
        if !inputs.packages.iter().any(|package| package.name == *name) && name != "agent-routing" {
            inputs
                .catalog
                .find(&name.as_str().into(), None)
                .err()
                .iter()
                .for_each(|error| inputs.catalog.reader.warn(format!("{INTENT}: {error:#}")));
        }
    }
}
