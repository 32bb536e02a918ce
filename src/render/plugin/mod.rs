//! Makes a plugin's items work outside the plugin.

mod links;
pub mod text;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::json;

use super::Desired;
use super::copy::origin_in;
use crate::base::text::first_few;
use crate::catalog::package::Package;
use crate::catalog::plugin::names::{self, Names, WORKFLOWS};
use crate::model::ids::PackageId;
use crate::model::item::{Body, Item, Scope};
use crate::resolve::Resolved;
use crate::source::BUILTIN;
use crate::source::marketplace::Shape;

/// Whether it is text that may name another item: Markdown, or a workflow.
pub fn may_refer(item: &Item) -> bool {
    let name = item.name.to_lowercase();
    let extension = name.rsplit('.').next();
    match &item.body {
        Body::Asset(_) if name.starts_with(WORKFLOWS) => extension == Some("js"),
        Body::Asset(_) | Body::Attachment(_) => extension == Some("md"),
        body => body.document().is_some(),
    }
}

/// Has links and `PLUGIN:NAME` lead to where the items are here. `twins` are those that another
/// package delivers.
pub fn follow_references(
    items: &mut Vec<Item>,
    twins: &[Item],
    resolved: &Resolved,
    desired: &mut Desired,
) -> Result<()> {
    if resolved.packages.iter().all(|it| it.plugin.is_none()) {
        return Ok(());
    }
    links::follow(items, twins, resolved, desired)?;

    let names = Names::of(
        &resolved.packages,
        &resolved.intent.renames,
        &resolved.reader,
    );
    let mut absent: BTreeMap<&String, BTreeSet<String>> = BTreeMap::new();
    for item in items.iter_mut().filter(|item| may_refer(item)) {
        if item.origin.source.as_deref() == Some(BUILTIN) {
            continue;
        }
        let package = item
            .origin
            .package
            .as_ref()
            .and_then(|it| resolved.package(it));
        item.body.edit(|text| {
            let followed = names.follow(text);
            if let Some(package) = package {
                let found = absent.entry(&package.name).or_default();
                found.extend(left_in_its_plugin(&followed, package));
            }
            followed
        })?;
    }
    for (package, found) in absent.into_iter().filter(|(_, found)| !found.is_empty()) {
        let Some(skill) = resolved.package(package) else {
            continue;
        };
        let found: Vec<&str> = found.iter().map(String::as_str).collect();
        let lost = format!(
            "{}, which it mentions; run `orchex install {}`",
            first_few(&found, 5),
            to_install(&found, skill, resolved)
        );
        desired.uncarried.push((package.clone(), lost));
    }
    Ok(())
}

/// What `install` takes to bring these items of a skill's plugin. Only skills come one by one, so
/// for anything else it is the whole plugin.
fn to_install(items: &[&str], skill: &Package, resolved: &Resolved) -> String {
    let source = &skill.source.name;
    let is_there = |id: &PackageId| {
        let found = resolved.catalog.find(id, None);
        found.is_ok_and(|all| all.iter().all(|it| it.source.name == *source))
    };
    let id_of = |name: &str| {
        let ids = [PackageId::named(name), PackageId::from_source(source, name)];
        ids.into_iter().find(is_there).map(|id| id.to_string())
    };
    let each: Option<Vec<String>> = items.iter().copied().map(id_of).collect();
    if let Some(ids) = each {
        return ids.join(" ");
    }
    let whole = skill.plugin.as_ref().and_then(|it| it.prefix.as_deref());
    whole.and_then(id_of).unwrap_or_else(|| items.join(" "))
}

/// What a skill that is installed alone names of the plugin that it came from.
fn left_in_its_plugin(text: &str, package: &Package) -> Vec<String> {
    let plugin = package
        .plugin
        .as_ref()
        .filter(|it| it.shape == Shape::OneSkill);
    let Some(whole) = plugin.and_then(|it| it.prefix.as_deref()) else {
        return Vec::new();
    };
    let own = names::references(text).filter(|it| it.plugin == whole);
    let named = own.filter_map(|it| it.rest.split(|c| !names::is_in_name(c)).next());
    let named = named.filter(|name| plugin.is_some_and(|it| it.siblings.contains(*name)));
    named.map(String::from).collect()
}

/// Only a plugin can have LSP servers. The client takes a folder among the skills for one, if that
/// has a manifest.
pub fn lsp_servers(package: &Package, scope: &Scope) -> Option<Item> {
    let servers = &package.plugin.as_ref()?.lsp_servers;
    if servers.is_empty() {
        return None;
    }
    let name = format!("{}-lsp", package.name.trim_end_matches("-lsp"));
    let manifest = json!({ "name": name, "lspServers": servers });
    Some(Item {
        name: format!("skills/{name}/.claude-plugin/plugin.json"),
        scope: scope.clone(),
        origin: origin_in(package).into(),
        body: Body::Asset(format!("{manifest:#}\n").into()),
    })
}

/// The plugins that have no item and no dependency.
pub fn empty<'a>(packages: &[Package], items: impl Iterator<Item = &'a Item>) -> Vec<String> {
    let giving: BTreeSet<&String> = items.flat_map(|item| &item.origin.package).collect();
    let is_empty = |it: &&Package| {
        it.plugin.is_some() && it.manifest.depends.is_empty() && !giving.contains(&it.name)
    };
    packages
        .iter()
        .filter(is_empty)
        .map(|it| it.name.clone())
        .collect()
}
