//! The sources and packages of a project, and the hooks, servers and scripts that they bring.

use std::collections::BTreeSet;

use super::declared::{SERVER_KEYS, server_entry};
use super::inventory::{self, Entry, Inventory, Origin, Source, SourceKind};
use super::subject::Subject;
use crate::base::diagnostic::Location;
use crate::base::{json, locate};
use crate::catalog::manifest::command_line;
use crate::catalog::package::Package;
use crate::model::output::Content;
use crate::model::place::Place;
use crate::project::LOCK;
use crate::render::third_party::is_script;
use crate::resolve::hook_ids;
use crate::source::{BUILTIN, git};

pub fn add_to(inventory: &mut Inventory, subject: &Subject) {
    inventory.sources.extend(sources(subject));
    for package in &subject.resolved.packages {
        let version = &package.manifest.version;
        inventory.packages.push(inventory::Package {
            name: package.name.clone(),
            version: if version.is_null() {
                None
            } else {
                Some(json::plain(version))
            },
            source: package.source.name.clone(),
            enabled: subject.resolved.is_enabled(&package.name),
        });
        inventory.hooks.extend(hooks(package, subject));
        inventory
            .scripts
            .extend(scripts_in_source(package, subject));
    }
    add_shared_helpers(&mut inventory.scripts, subject);
    inventory.scripts.extend(scripts_in_project(subject));
}

fn sources(subject: &Subject) -> Vec<Source> {
    let resolved = &subject.resolved;
    let mut sources = Vec::new();
    if resolved
        .packages
        .iter()
        .any(|package| package.source.name == BUILTIN)
    {
        sources.push(Source {
            reference: Some(env!("CARGO_PKG_VERSION").into()),
            ..Source::new(BUILTIN, SourceKind::Builtin, None, Origin::default())
        });
    }

    let mut pins = subject.lock.sources.clone();
    if let Ok(desired) = &subject.desired {
        pins.extend(desired.pins.clone());
    }
    for (name, spec) in &resolved.intent.sources {
        let (kind, key, address) = match &spec.url {
            Some(url) => (SourceKind::Git, "url", Some(url)),
            None => (SourceKind::Folder, "dir", spec.dir.as_ref()),
        };
        let origin = Origin::at(resolved.intent.location(&["sources", name, key]));
        let url = spec.url.as_deref().map(git::public);
        // A pin with another URL is what really runs, and is listed as a source of its own.
        let is_pinned = pins
            .get(name)
            .is_some_and(|pin| Some(&pin.url) == url.as_ref());
        let pin = if is_pinned { pins.remove(name) } else { None };
        sources.push(Source {
            reference: spec.reference.clone(),
            path: spec.path.clone(),
            commit: pin.map(|pin| pin.commit),
            ..Source::new(name, kind, address.map(String::as_str), origin)
        });
    }

    let lock_text = resolved.reader.text(&resolved.project.path(LOCK));
    let lock_text = lock_text.ok().flatten().unwrap_or_default();
    for (name, pin) in pins {
        let line = locate::in_json(&lock_text, &["sources", &name, "url"]);
        let origin = Origin::at(Location::line(LOCK, line));
        sources.push(Source {
            reference: pin.reference,
            path: pin.path,
            commit: Some(pin.commit),
            brought: subject.is_set_up && !resolved.intent.sources.contains_key(&name),
            ..Source::new(&name, SourceKind::Git, Some(&pin.url), origin)
        });
    }
    sources
}

/// Those that are disabled cannot run.
fn hooks(package: &Package, subject: &Subject) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (event, hooks) in &package.manifest.hooks {
        for (index, hook) in hooks.iter().enumerate() {
            if subject
                .resolved
                .intent
                .is_hook_disabled(&hook_ids::of(package, hook))
            {
                continue;
            }
            let name = match hook.matcher.as_str() {
                "" => event.clone(),
                matcher => format!("{event}({matcher})"),
            };
            let (runs, location) = match &hook.builtin {
                Some(builtin) => (format!("built-in {builtin}"), None),
                None => (
                    hook.file
                        .clone()
                        .or(hook.command.clone())
                        .unwrap_or_default(),
                    Some(package.location(&["hooks", event, &index.to_string()])),
                ),
            };
            entries.push(Entry::new(
                name,
                &runs,
                subject.of_package(&package.name, location),
            ));
        }
    }
    entries
}

/// These run from the source. A skill's scripts are installed, and are found in the project.
fn scripts_in_source(package: &Package, subject: &Subject) -> Vec<Entry> {
    let tree = &package.source.tree;
    let mut entries = Vec::new();
    for (name, server) in package.plugin.iter().flat_map(|it| &it.lsp_servers) {
        let origin = subject.of_package(&package.name, None);
        entries.push(Entry::new(
            format!("LSP server {name}"),
            &command_line(server),
            origin,
        ));
    }
    for file in tree.everything(&package.folder) {
        if !file.starts_with("skills/")
            && let Ok(path) = package.path(&file)
            && let Ok(data) = tree.listed_data(&path, &subject.resolved.reader)
            && is_script(&file, &data)
        {
            let location = Location::file(tree.show(&path));
            entries.push(Entry {
                hash: Some(data.hash()),
                ..Entry::new(
                    path.name(),
                    "",
                    subject.of_package(&package.name, Some(location)),
                )
            });
        }
    }
    entries
}

/// A git source's hooks can also reach scripts that lie outside their package.
fn add_shared_helpers(scripts: &mut Vec<Entry>, subject: &Subject) {
    let Ok(desired) = &subject.desired else {
        return;
    };
    let files = scripts.iter().filter_map(|it| it.origin.file.clone());
    let mut listed: BTreeSet<String> = files.collect();
    for source in &subject.resolved.catalog.sources {
        for code in desired
            .code
            .get(&source.name)
            .into_iter()
            .flat_map(|it| it.values())
        {
            let Some(path) = &code.script else {
                continue;
            };
            let file = source.tree.show(path);
            if !desired.outputs.contains_key(&path.clone().into()) && listed.insert(file.clone()) {
                let origin = Origin {
                    source: Some(source.name.clone()),
                    ..Origin::at(Location::file(file))
                };
                scripts.push(Entry {
                    hash: Some(code.hash.clone()),
                    ..Entry::new(path.name(), "", origin)
                });
            }
        }
    }
}

fn scripts_in_project(subject: &Subject) -> Vec<Entry> {
    let resolved = &subject.resolved;
    let mut entries = Vec::new();
    for path in &subject.files.all {
        if subject.files.config(path).is_none()
            && let Ok(Some(data)) = resolved.reader.data(&resolved.project.path(path))
            && is_script(path, &data)
        {
            let hash = data.hash();
            let entry = Entry::new(path.name(), "", subject.origin(Location::file(path), &hash));
            entries.push(Entry {
                hash: Some(hash),
                ..entry
            });
        }
    }
    entries
}

/// A server that is not written yet will be, by the sync at the start of the next session.
pub fn add_pending_servers(servers: &mut Vec<Entry>, subject: &Subject) {
    let mut listed: BTreeSet<(String, Option<String>)> = servers
        .iter()
        .map(|it| (it.name.clone(), it.origin.file.clone()))
        .collect();
    let outputs = subject.desired.iter().flat_map(|it| it.outputs.values());
    for output in outputs {
        let file = output.slot.path.to_string();
        if let (Some(Place::Key(keys)), Content::Entry(server)) =
            (&output.slot.place, &output.content)
            && let [key, name] = &keys[..]
            && SERVER_KEYS.contains(&key.as_str())
            && listed.insert((name.clone(), Some(file.clone())))
        {
            let origin = subject.origin(Location::line(file, 1), &output.hash());
            servers.push(server_entry(name, server, origin));
        }
    }
}
