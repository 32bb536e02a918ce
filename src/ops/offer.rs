//! Describes the skills, rules, agents and commands on offer, installed or not.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::workspace::Workspace;
use crate::base::diagnostic::Diagnostic;
use crate::base::text;
use crate::catalog::facets::Facets;
use crate::catalog::package::Package;
use crate::clients::ClientId;
use crate::clients::claude::layout;
use crate::model::item::{Body, Item, Kind};
use crate::model::output::Output;
use crate::render::exclude::Excludes;
use crate::render::preview;
use crate::resolve::Resolved;

pub struct Shelf {
    pub resolved: Resolved,
    facets: Facets,
    excludes: Excludes,
}

#[derive(Clone, Serialize)]
pub struct Entry {
    pub kind: &'static str,
    pub name: String,
    pub package: Option<String>,
    pub source: Option<String>,
    pub description: String,
    pub installed: bool,
    /// What it adds to every request.
    pub context_tokens: usize,
    /// What loads only when it is used.
    pub tokens_on_use: usize,
    /// An agent's own list of tools.
    pub tools: Vec<String>,
    /// The commands that its text runs, and the access that it grants.
    pub runs: Vec<String>,
    /// The files that come with it, such as scripts.
    pub files: Vec<String>,
}

/// What an item adds to the context.
pub struct Weight {
    description: String,
    pub context_tokens: usize,
    tokens_on_use: usize,
    /// Of its line in the client's list of skills.
    pub listed_characters: usize,
}

impl Weight {
    pub fn of(name: &str, body: &Body) -> Option<Self> {
        let (kind, document) = body.document()?;
        let text = document.body();
        let first_line = text.lines().find(|line| !line.trim().is_empty());
        let description = document.text_field("description").or(first_line);
        let description = description
            .unwrap_or_default()
            .trim_matches(['#', ' ', '\n']);

        let mut line = format!("- {name}: {description}\n");
        if document.switches_on("disable-model-invocation") {
            line.clear();
        }
        let whole = text::tokens(&text);
        let (context_tokens, tokens_on_use) = match body {
            Body::Rule(rule) if rule.paths().is_empty() => (whole, 0),
            Body::Rule(_) => (0, whole),
            _ => (text::tokens(&line), whole),
        };
        let is_listed = matches!(kind, Kind::Skill | Kind::Command);
        Some(Self {
            description: description.into(),
            context_tokens,
            tokens_on_use,
            listed_characters: if is_listed { line.chars().count() } else { 0 },
        })
    }
}

impl Shelf {
    pub fn open(workspace: &Workspace) -> Result<Self> {
        let resolved = workspace.resolve()?;
        Ok(Self {
            facets: workspace.facets(&resolved.catalog)?,
            excludes: Excludes::new(&resolved.intent.exclude)?,
            resolved,
        })
    }

    pub fn has(&self, package: &Package) -> bool {
        let installed = self.resolved.package(&package.name);
        installed.is_some_and(|it| it.id() == package.id())
    }

    /// Those of `packages`, and those that no package names.
    pub fn entries(&self, packages: &[Package]) -> Vec<Entry> {
        let mut entries: Vec<Entry> = packages.iter().flat_map(|it| self.of(it)).collect();
        let own = preview::unpackaged(&self.resolved, &self.facets);
        entries.extend(self.describe_all(own, None));
        entries
    }

    pub fn of(&self, package: &Package) -> Vec<Entry> {
        let items = preview::of(package, &self.resolved, &self.facets);
        self.describe_all(items, Some(package))
    }

    /// One broken package is a warning, and hides no other.
    fn describe_all(&self, items: Result<Vec<Item>>, package: Option<&Package>) -> Vec<Entry> {
        let items = items.unwrap_or_else(|error| {
            self.resolved.reader.warn(Diagnostic::from(error));
            Vec::new()
        });
        let attachments = attachments(&items);
        let described = items
            .iter()
            .map(|it| self.describe(it, &attachments, package));
        described.flatten().collect()
    }

    fn describe(
        &self,
        item: &Item,
        attachments: &Attachments,
        package: Option<&Package>,
    ) -> Option<Entry> {
        let (kind, document) = item.body.document()?;
        let slot = layout::address(item).ok()??;
        let Weight {
            description,
            context_tokens,
            tokens_on_use,
            ..
        } = Weight::of(&item.name, &item.body)?;

        let is_excluded = self.excludes.covers(&slot, item.origin.package.as_deref());
        let output = Output::file(slot.path, document.data.clone(), item.origin.clone());
        let grant = ClientId::all().find_map(|client| client.grant(&output));
        let shown = grant.map(|grant| grant.shown).unwrap_or_default();
        let files = attachments.get(&(kind, item.name.as_str()));
        Some(Entry {
            kind: kind.noun(),
            name: item.name.clone(),
            package: item.origin.package.clone(),
            source: package.map(|it| it.source.name.clone()),
            description,
            installed: !is_excluded && package.is_none_or(|it| self.has(it)),
            context_tokens,
            tokens_on_use,
            tools: match &item.body {
                Body::Agent(agent) => agent.tools().allowed,
                _ => Vec::new(),
            },
            runs: shown.lines().map(String::from).collect(),
            files: files.cloned().unwrap_or_default(),
        })
    }
}

/// By kind and folder, the attached files at any depth in that folder.
type Attachments<'a> = BTreeMap<(Kind, &'a str), Vec<String>>;

fn attachments(items: &[Item]) -> Attachments<'_> {
    let mut all = Attachments::new();
    for Item { name, body, .. } in items {
        let Body::Attachment(file) = body else {
            continue;
        };
        for (slash, _) in name.match_indices('/') {
            let files = all.entry((file.beside, &name[..slash])).or_default();
            files.push(name[slash + 1..].to_owned());
        }
    }
    all
}

impl Entry {
    /// `NAME`, or with its kind or package in front: `skills/NAME`, `PACKAGE/NAME`, `/NAME`.
    pub fn answers_to(&self, given: &str) -> bool {
        let Some((front, name)) = given.split_once('/') else {
            return self.name.rsplit('/').next() == Some(given);
        };
        let is_its_front = front.is_empty()
            || front.trim_end_matches('s') == self.kind
            || self.package.as_deref() == Some(front);
        self.name == given || (self.name == name && is_its_front)
    }
}
