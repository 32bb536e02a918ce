//! Keeps the relative links in a plugin's Markdown whole. A file that they lead to, and that is part
//! of no item, comes along into `.claude/linked/`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;

use super::text::ROOT_CALL;
use crate::base::path::RelPath;
use crate::catalog::package::Package;
use crate::catalog::plugin::names::WORKFLOWS;
use crate::clients::claude::layout;
use crate::model::item::{Body, Item, Kind, Scope};
use crate::render::Desired;
use crate::render::builtin::Models;
use crate::render::copy::Copier;
use crate::resolve::Resolved;
use crate::source::tree::Node;

const FOLDER: &str = "linked";
/// For one package. Links from file to file could otherwise bring a whole repository.
const MOST_FILES: usize = 100;
const READ: [&str; 7] = ["md", "txt", "json", "yaml", "yml", "html", "csv"];
const PROJECTS_FOLDER: &str = "${CLAUDE_PROJECT_DIR}/";
const SKILLS_FOLDER: &str = "${CLAUDE_SKILL_DIR}/";

/// By a file or a skill's folder in its source, as messages name it: where each scope gets it.
type Places = BTreeMap<String, Vec<(Scope, RelPath)>>;

struct Linker<'a> {
    resolved: &'a Resolved,
    places: Places,
    /// The files that have to come along, each with its package and its path below `.claude/`.
    waiting: Vec<(&'a Package, RelPath, RelPath)>,
    carried: BTreeMap<&'a str, usize>,
    /// The files that cannot come along, each with its package.
    left: BTreeSet<(&'a str, RelPath)>,
    lost: &'a mut Vec<(String, String)>,
}

/// The folder that a file's links start at: in its source, and in the project.
struct Start<'a> {
    from: &'a str,
    to: &'a str,
}

pub fn follow(
    items: &mut Vec<Item>,
    twins: &[Item],
    resolved: &Resolved,
    desired: &mut Desired,
) -> Result<()> {
    // What one package does without may lie at the same place as another's.
    let is_there = |item: &&Item| {
        let slot = layout::address(item).ok().flatten();
        let covers = |package| {
            slot.as_ref()
                .is_some_and(|it| desired.excludes.covers(it, package))
        };
        !covers(item.origin.package.as_deref()) || covers(None)
    };
    let mut linker = Linker {
        resolved,
        places: places(items.iter().chain(twins).filter(is_there))?,
        waiting: Vec::new(),
        carried: BTreeMap::new(),
        left: BTreeSet::new(),
        lost: &mut desired.uncarried,
    };
    for item in items.iter_mut() {
        linker.follow_in(item)?;
    }
    let models = Models::of(resolved)?;
    while let Some((package, from, to)) = linker.waiting.pop() {
        let copier = Copier {
            package,
            reader: &resolved.reader,
            models: &models,
            scope: resolved.root_scope(),
        };
        for mut item in copier.file(&from, &to)? {
            linker.follow_in(&mut item)?;
            items.push(item);
        }
    }
    Ok(())
}

fn places<'a>(items: impl Iterator<Item = &'a Item>) -> Result<Places> {
    let mut places = Places::new();
    for item in items {
        let (Some(part), Some(slot)) = (item.origin.parts.first(), layout::address(item)?) else {
            continue;
        };
        if matches!(item.body, Body::Skill(_)) {
            let place = (item.scope.clone(), RelPath::new(parent(&slot.path))?);
            places
                .entry(parent(&part.from).into())
                .or_default()
                .push(place);
        }
        let place = (item.scope.clone(), slot.path);
        places.entry(part.from.clone()).or_default().push(place);
    }
    Ok(places)
}

impl<'a> Linker<'a> {
    fn follow_in(&mut self, item: &mut Item) -> Result<()> {
        let package = item
            .origin
            .package
            .as_ref()
            .and_then(|it| self.resolved.package(it));
        let package = package.filter(|it| it.plugin.is_some() && super::may_refer(item));
        let (Some(package), Some(part), Some(slot)) =
            (package, item.origin.parts.first(), layout::address(item)?)
        else {
            return Ok(());
        };
        let root = package.source.tree.show("");
        let from = part.from.strip_prefix(&root).unwrap_or_default();
        let mut starts = vec![Start {
            from: parent(from),
            to: parent(&slot.path),
        }];
        // A file deep in a skill may also write paths as its `SKILL.md` would.
        if let Body::Attachment(file) = &item.body
            && file.beside == Kind::Skill
        {
            let depth = item.name.split('/').count() - 1;
            starts.push(Start {
                from: (0..depth).fold(from, |path, _| parent(path)),
                to: (0..depth).fold(&*slot.path, |path, _| parent(path)),
            });
        }

        let scope = item.scope.clone();
        item.body.edit(|text| {
            let mut followed = text.to_owned();
            for range in links(text).into_iter().rev() {
                let link = &text[range.clone()];
                let mut starts = starts.iter();
                if let Some(new) = starts.find_map(|it| self.lead(link, it, package, &scope)) {
                    followed.replace_range(range, &new);
                }
            }
            self.with_readable_paths(&followed, package, &scope)
        })
    }

    /// The tool that reads a file expands no `$(orchex root …)`, so that file is given by its place
    /// here. A script stays in the plugin, with all that it needs beside it.
    fn with_readable_paths(&mut self, text: &str, package: &'a Package, scope: &Scope) -> String {
        let root = format!("{ROOT_CALL}{})/", package.name);
        let mut pieces = text.split(&root);
        let mut followed = pieces.next().unwrap_or_default().to_owned();
        for after in pieces {
            let path = path_at(after);
            let target = package.path(path).ok().filter(|it| {
                let is_read = READ.contains(&&*it.extension()) || path.starts_with(WORKFLOWS);
                is_read && *scope != Scope::User
            });
            let place = target.and_then(|it| {
                self.place_of(&it, package, scope)
                    .or_else(|| self.bring(&it, package))
            });
            match place {
                Some(place) => followed.extend([PROJECTS_FOLDER, &place, &after[path.len()..]]),
                None => followed.extend([&root, after]),
            }
        }
        followed
    }

    /// What the link must read. `None` if it leads nowhere from this start.
    fn lead(
        &mut self,
        link: &str,
        start: &Start,
        package: &'a Package,
        scope: &Scope,
    ) -> Option<String> {
        let target = RelPath::new(&walk(start.from, link)?).ok()?;
        let place = self.place_of(&target, package, scope);
        let place = place.or_else(|| self.bring(&target, package))?;
        if walk(start.to, link).as_deref() == Some(&*place) {
            return Some(link.into());
        }
        let end = if link.ends_with('/') { "/" } else { "" };
        Some(way(start.to, &place) + end)
    }

    fn place_of(&self, target: &RelPath, package: &Package, scope: &Scope) -> Option<RelPath> {
        let tree = &package.source.tree;
        let (known, places) = target
            .ancestors()
            .chain([""])
            .find_map(|it| Some((it, self.places.get(tree.show(it).trim_end_matches('/'))?)))?;
        let own = places.iter().find(|(its, _)| its == scope);
        let (_, place) = own.or(places.iter().find(|(its, _)| its.folder().is_none()))?;
        match target[known.len()..].trim_start_matches('/') {
            "" => Some(place.clone()),
            _ if tree.node(target, &self.resolved.reader).ok()? == Node::Absent => None,
            rest => place.join(rest).ok(),
        }
    }

    /// Has a file come along, and returns its place.
    fn bring(&mut self, target: &RelPath, package: &'a Package) -> Option<RelPath> {
        let (tree, reader) = (&package.source.tree, &self.resolved.reader);
        let node = tree.node(target, reader).ok()?;
        let is_hidden = target.is_local() || target.split('/').any(|part| part == ".git");
        if node == Node::Absent || is_hidden || tree.is_ignored(target, reader).ok()? {
            return None;
        }
        let count = self.carried.entry(&package.name).or_default();
        // A client that finds a `SKILL.md` may take it for a skill.
        let is_skill = target.name() == "SKILL.md";
        if node == Node::Folder
            || is_skill
            || *count == MOST_FILES
            || tree.check_confined(target).is_err()
        {
            if self.left.insert((package.name.as_str(), target.clone())) {
                let lost = format!("`{target}`, which it links to");
                self.lost.push((package.name.clone(), lost));
            }
            return None;
        }
        *count += 1;

        let inner = target.inside(&package.folder).unwrap_or(target);
        let to = RelPath::known(FOLDER)
            .join(&format!("{}/{inner}", package.name))
            .ok()?;
        let place = to.under(".claude");
        let known = vec![(Scope::Project, place.clone())];
        self.places.insert(tree.show(target), known);
        self.waiting.push((package, target.clone(), to));
        Some(place)
    }
}

/// The targets of Markdown links, and whatever starts with `../`.
fn links(text: &str) -> Vec<Range<usize>> {
    let mut starts: Vec<usize> = text.match_indices("](").map(|(at, _)| at + 2).collect();
    for (at, _) in text.match_indices("../") {
        let before = &text[..at];
        if !before.ends_with(is_in_path) || before.ends_with(SKILLS_FOLDER) {
            starts.push(at);
        }
    }
    starts.sort_unstable();
    starts.dedup();

    let mut links = Vec::new();
    for start in starts {
        let path = path_at(&text[start..]);
        let is_url = text[start + path.len()..].starts_with("://") || path.starts_with('/');
        if !is_url && path.contains(char::is_alphanumeric) {
            links.push(start..start + path.len());
        }
    }
    links
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || "._-/@+".contains(c)
}

/// The path that a text starts with, without the full stop of its sentence.
pub fn path_at(text: &str) -> &str {
    let path = text.split(|c| !is_in_path(c)).next();
    path.unwrap_or_default().trim_end_matches('.')
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// Where a link leads from a folder; `None` if that is above the root.
fn walk(folder: &str, link: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(link.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// The link from a folder to a place. Skills are also copied to other clients' folders, so a way
/// out of the skills leads through the project's root.
fn way(folder: &str, place: &str) -> String {
    let from: Vec<&str> = folder.split('/').collect();
    let to: Vec<&str> = place.split('/').collect();
    let mut shared = from
        .iter()
        .zip(&to)
        .take_while(|(one, other)| one == other)
        .count();
    if shared > 0 && from[shared - 1..].starts_with(&[".claude", "skills"]) {
        shared -= 1;
    }
    let way = "../".repeat(from.len() - shared) + &to[shared..].join("/");
    if way.is_empty() { ".".into() } else { way }
}
