//! Turns packages and facets into items, and has each target render them. Reads sources, and writes
//! nothing.

pub mod builds;
mod builtin;
mod collisions;
mod compose;
mod copy;
pub mod exclude;
mod files;
mod formatters;
mod forwarding;
mod guards;
pub mod hidden_text;
mod names;
pub mod own;
pub mod patches;
mod plugin;
pub mod scopes;
mod services;
mod settings;
pub mod third_party;
pub mod variables;
mod view;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::catalog::facets::Facets;
use crate::catalog::manifest::Manifest;
use crate::clients::Delivery;
use crate::clients::claude::layout;
use crate::hooks::builtin::core::places;
use crate::model::ids::PackageId;
use crate::model::item::{Body, Item, Scope};
use crate::model::output::{Content, Origin, Output};
use crate::model::place::Place;
use crate::model::slot::Slot;
use crate::project::INTENT;
use crate::project::intent::Renames;
use crate::project::lock::Pin;
use crate::resolve::Resolved;
pub use builtin::Models;
use exclude::Excludes;
pub use files::preview;
use third_party::Inventory;

const GIT_IGNORED: &str = "\
.claude/state/
.claude/logs/
.claude/settings.local.json
.claude/config/**/*.local.*
";
/// Where the skills of `core`, and of the packages that build on it, put temporary files.
const SCRATCH: &str = ".scratch/\n";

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
    pub variables: variables::Usage,
    pub patches: patches::Patches,
    /// What the intent is to record.
    pub renames: Renames,
    /// By plugin, what orchex cannot carry.
    pub uncarried: Vec<(String, String)>,
    /// The plugins that give the project nothing.
    pub empty: Vec<String>,
    /// What became of each item on each target.
    pub deliveries: Vec<Delivery>,
    pub scopes: Vec<scopes::Report>,
    /// Only a run that may save the stat cache has use for these, and gets them.
    pub builds: Vec<builds::Build>,
    /// Whether 0.3.0 would write something else, and so must refuse the project.
    pub needs_newest_format: bool,
}

pub enum Rendering {
    Done(Box<Desired>),
    /// Items of one name need these renames. Hooks follow them too, so the project must be resolved
    /// anew with them in its intent.
    Needs(Renames),
}

pub fn render(resolved: &Resolved, facets: &Facets) -> Result<Rendering> {
    let scope = &resolved.root_scope();
    let mut desired = Desired {
        packages: resolved
            .packages
            .iter()
            .map(|package| (package.name.clone(), package.source.name.clone()))
            .collect(),
        disabled: resolved
            .intent
            .disabled
            .iter()
            .map(|id| id.name.clone())
            .collect(),
        excludes: Excludes::new(&resolved.intent.exclude)?,
        pins: resolved
            .catalog
            .sources
            .iter()
            .filter_map(|source| Some((source.name.clone(), source.pin.clone()?)))
            .collect(),
        ..Desired::default()
    };

    let mut manifests = resolved.packages.iter().map(|package| &package.manifest);
    desired.needs_newest_format = manifests.any(Manifest::needs_newest_format)
        || desired.pins.values().any(|pin| pin.submodules);

    let mut items = items(resolved, facets, scope)?;
    variables::fill(&mut items, resolved, None, &mut desired)?;
    let as_given = scopes::add(&mut items, resolved, facets, &mut desired)?;
    let mut trace = None;
    if resolved.reader.is_stamping() {
        trace = Some(builds::Trace::of(&items, facets, resolved, &desired));
    }
    let twins = names::settle(&mut items, resolved, &mut desired)?;
    if desired
        .renames
        .keys()
        .any(|key| !resolved.intent.renames.contains_key(key))
    {
        return Ok(Rendering::Needs(desired.renames));
    }
    plugin::follow_references(&mut items, &twins, resolved, &mut desired)?;
    patches::apply(&mut items, resolved, &mut desired)?;
    let mut items = exclude::without(items, &mut desired.excludes, resolved)?;
    scopes::drop_inherited(&mut items, as_given, &mut desired)?;
    scopes::note_what_is_at_root(&items, resolved, &mut desired.scopes);
    desired.empty = plugin::empty(&resolved.packages, items.iter().chain(&twins));
    let uncarried = plugin::text::uncarried(&resolved.packages, &items)?;
    desired.uncarried.splice(0..0, uncarried);

    if resolved.intent.share_own {
        let shared = own::items(&items, resolved)?;
        let end_of_root = items.partition_point(|item| item.scope == *scope);
        items.splice(end_of_root..end_of_root, shared);
    }

    let mut outputs = for_targets(&items, resolved, scope, &mut desired)?;
    outputs.retain(|output| !own::is_the_original(output));
    outputs.extend(for_orchex_itself(&items, resolved, scope)?);
    let count = items.len();
    parallel::drop_aside(items, count);
    // A client's own paths can be excluded too.
    outputs.retain(|output| {
        !desired
            .excludes
            .covers(&output.slot, output.origin.package.as_deref())
    });
    formatters::keep_off(&mut outputs, resolved, &desired.excludes)?;
    warn_of_unknown_packages(resolved);
    collisions::refuse(&outputs)?;

    for output in outputs {
        desired.add(output, resolved);
    }
    patches::trace(&mut desired);
    guards::check(resolved, &desired)?;
    exclude::warn_of_unmatched(&desired, resolved);
    desired.code = third_party::inventory(resolved, &desired)?;
    if let Some(trace) = trace {
        desired.builds = trace.finish(&desired);
    }
    Ok(Rendering::Done(desired.into()))
}

/// The harness of the root.
fn items(resolved: &Resolved, facets: &Facets, scope: &Scope) -> Result<Vec<Item>> {
    let mut all = files::items(resolved, facets, scope)?;
    let packages = resolved.packages_in(None);
    for package in &packages {
        all.extend(guards::item(package, &resolved.reader, scope.clone())?);
    }
    all.extend(settings::items(resolved, scope)?);
    all.extend(services::hooks(resolved, scope)?);
    all.extend(forwarding::hooks(resolved, scope));
    all.extend(services::servers(packages, resolved, scope)?);
    Ok(all)
}

fn for_targets(
    items: &[Item],
    resolved: &Resolved,
    scope: &Scope,
    desired: &mut Desired,
) -> Result<Vec<Output>> {
    let targets = resolved.intent.clients();
    if *scope == Scope::User && targets.iter().any(|client| !client.spec().has_user_tier) {
        bail!(
            Diagnostic::new(Code::Invalid, "the user tier is for Claude Code alone")
                .help("set other targets in a project")
        );
    }

    scopes::for_targets(items, resolved, scope, desired)
}

/// What is written whichever the targets are: the assets, and a block in `.gitignore`.
fn for_orchex_itself(items: &[Item], resolved: &Resolved, scope: &Scope) -> Result<Vec<Output>> {
    let mut outputs = Vec::new();
    for item in items {
        if let Body::Asset(data) = &item.body
            && let Some(slot) = layout::address(item)?
        {
            outputs.push(Output {
                slot,
                content: Content::File(data.clone()),
                origin: item.origin.clone(),
            });
        }
    }
    if *scope == Scope::Project {
        let mut ignored = GIT_IGNORED.to_owned();
        if resolved.package(places::PACKAGE).is_some() {
            ignored.push_str(SCRATCH);
        }
        outputs.push(Output::entry(
            RelPath::known(".gitignore"),
            Place::Block,
            ignored.into(),
            Origin::default(),
        ));
    }
    Ok(outputs)
}

impl Desired {
    /// Of equal outputs for one slot, the first stays.
    fn add(&mut self, output: Output, resolved: &Resolved) {
        let Entry::Vacant(place) = self.outputs.entry(output.slot.clone()) else {
            return;
        };
        if output.slot.path.is_local() {
            let message = format!(
                "{} wants {}, but orchex never writes a *.local.* file",
                output.origin.describe(),
                output.slot
            );
            resolved
                .reader
                .warn(Diagnostic::new(Code::Ignored, message));
            return;
        }
        if output.slot.place.is_some() {
            self.order.push(output.slot.clone());
        }
        place.insert(output);
    }
}

/// Config for a mistyped package, or a mistyped `disabled`, would do nothing in silence.
fn warn_of_unknown_packages(resolved: &Resolved) {
    let configured = resolved
        .intent
        .config
        .keys()
        .map(|name| PackageId::from(name.as_str()));
    for id in configured.chain(resolved.intent.disabled.iter().cloned()) {
        let is_known = id.source.is_none()
            && (resolved.package(&id.name).is_some() || builtin::always_reads_config_of(&id.name));
        if !is_known && let Err(error) = resolved.catalog.find(&id, None) {
            resolved
                .reader
                .warn(Diagnostic::from(error).during(Location::file(INTENT)));
        } else if !is_known
            && resolved.package(&id.name).is_none()
            && resolved.intent.config.contains_key(&id.name)
        {
            let message = format!("`config.{id}` does nothing, because `{id}` is not installed");
            let stray = Diagnostic::new(Code::Ignored, message)
                .at(resolved.intent.location(&["config", &id.name]))
                .help(format!("remove it, or run `orchex install {id}`"));
            resolved.reader.warn(stray);
        }
    }
}
