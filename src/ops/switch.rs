//! Switches hooks off and on: all of a package, or one by its name.

use anyhow::{Result, bail};

use super::uninstall::installed;
use super::workspace::Workspace;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::model::ids::PackageId;
use crate::project::intent::package_of_hook;
use crate::resolve::hook_ids;
use crate::source::BUILTIN;

/// What the words of a command line mean.
#[derive(Default)]
struct Named {
    packages: Vec<String>,
    /// Each as `PACKAGE/HOOK`.
    hooks: Vec<String>,
}

/// Returns the headline.
pub fn enable(workspace: &mut Workspace, ids: &[PackageId]) -> Result<String> {
    let named = Named::by(workspace, ids)?;
    let intent = &mut workspace.intent;
    let disabled = &mut intent.disabled.0;
    disabled.retain(|id| !named.packages.contains(&id.name));
    disabled.sort_by_cached_key(PackageId::to_string);
    intent.forget_hooks_of(&named.packages);

    for hook in &named.hooks {
        let package = package_of_hook(hook);
        if intent.is_disabled(package) {
            let message = format!("cannot enable `{hook}`: all of `{package}` is disabled");
            let help = format!("run `orchex enable {package}`, then disable single hooks");
            bail!(Diagnostic::new(Code::Conflict, message).help(help));
        }
        intent.disabled_hooks.0.retain(|id| id != hook);
    }
    Ok(named.headline("on"))
}

/// Returns the headline.
pub fn disable(workspace: &mut Workspace, ids: &[PackageId]) -> Result<String> {
    let named = Named::by(workspace, ids)?;
    let disabled = &mut workspace.intent.disabled.0;
    disabled.retain(|id| !named.packages.contains(&id.name));
    disabled.extend(named.packages.iter().map(|name| PackageId::named(name)));
    disabled.sort_by_cached_key(PackageId::to_string);

    let hooks = &mut workspace.intent.disabled_hooks.0;
    hooks.extend_from_slice(&named.hooks);
    hooks.sort();
    hooks.dedup();

    warn_of_adopted_hooks(workspace, &named.packages);
    Ok(named.headline("off"))
}

impl Named {
    fn by(workspace: &Workspace, ids: &[PackageId]) -> Result<Self> {
        workspace.require_setup()?;
        let mut named = Self::default();
        for id in ids {
            // `A/B` is a package first, as it was before hooks had names.
            match installed(workspace, std::slice::from_ref(id)) {
                Ok(names) if !starts_with_package_only(workspace, id) => {
                    named.packages.extend(names);
                }
                Ok(_) => named.hooks.push(hook(workspace, id, None)?),
                Err(error) => named.hooks.push(hook(workspace, id, Some(error))?),
            }
        }
        Ok(named)
    }

    fn headline(&self, state: &str) -> String {
        let mut sentences = Vec::new();
        if !self.packages.is_empty() {
            let packages = self.packages.join(", ");
            sentences.push(format!("The hooks of {packages} are {state}."));
        }
        for hook in &self.hooks {
            sentences.push(format!("The hook {hook} is {state}."));
        }
        sentences.join(" ")
    }
}

fn starts_with_package(workspace: &Workspace, id: &PackageId) -> bool {
    let first = id.source.as_deref().map(PackageId::named);
    first.is_some_and(|first| installed(workspace, &[first]).is_ok())
}

fn starts_with_source(workspace: &Workspace, id: &PackageId) -> bool {
    let first = id.source.as_deref();
    first.is_some_and(|name| name == BUILTIN || workspace.intent.sources.contains_key(name))
}

fn starts_with_package_only(workspace: &Workspace, id: &PackageId) -> bool {
    !starts_with_source(workspace, id) && starts_with_package(workspace, id)
}

/// The hook of this name. `no_package` says why the name is not that of an installed package.
fn hook(
    workspace: &Workspace,
    id: &PackageId,
    no_package: Option<anyhow::Error>,
) -> Result<String> {
    let name = id.to_string();
    // One that its package has dropped can still be named.
    if workspace.intent.disabled_hooks.contains(&name) {
        return Ok(name);
    }
    let catalog = workspace.catalog()?;
    let packages = catalog.load_each(&workspace.intent.all_listed());
    let known = hook_ids::all(&packages.packages);
    if known.contains(&name) {
        return Ok(name);
    }

    let is_namesake = |other: &&String| PackageId::from(other.as_str()).name == id.name;
    if let Some(namesake) = known.iter().find(is_namesake) {
        bail!(
            Diagnostic::new(Code::Unknown, format!("unknown hook `{name}`"))
                .help(format!("did you mean `{namesake}`?"))
        );
    }
    let means_package = id.source.is_none()
        || (starts_with_source(workspace, id) && !starts_with_package(workspace, id));
    match no_package {
        Some(error) if means_package => Err(error),
        _ => bail!(hook_ids::unknown(&name, &known)),
    }
}

fn warn_of_adopted_hooks(workspace: &Workspace, packages: &[String]) {
    let Some(lock) = &workspace.recorded.lock else {
        return;
    };
    for slot in lock.slots() {
        if let Some(record) = lock.get(&slot)
            && let Some(package) = &record.package
            && slot.is_hook()
            && record.adopted
            && packages.contains(package)
        {
            let message = format!("{slot} was yours before the package came, and still runs");
            let warning = Diagnostic::new(Code::Caution, message);
            workspace.reader.warn(warning);
        }
    }
}
