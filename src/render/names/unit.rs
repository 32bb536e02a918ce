//! What is named, shared or renamed as a whole: a skill with its files, an agent, a server.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::{HashMap, HashMapExt};

use crate::base::decode::Text;
use crate::base::{frontmatter, json};
use crate::catalog::plugin::names::{SERVERS, WORKFLOWS, workflow_name};
use crate::model::item::{Body, Item, Kind, Scope};

const STYLES: &str = "output-styles";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Of(Kind),
    Workflow,
    Style,
    Server,
    /// Any other file. Its path may be written in a script, so it is never renamed.
    File,
}

pub struct Unit {
    pub package: String,
    pub scope: Scope,
    pub family: Family,
    /// As its package gives it.
    pub given: String,
    /// The same, until it is renamed.
    pub name: String,
    /// Its items by their indexes, the defining one first.
    pub items: Vec<usize>,
}

/// What only one unit of a scope can have.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Claim {
    Path(Family, String),
    /// The name by which the model calls it. Skills, commands and workflows share theirs.
    Call(Family, String),
}

/// The items of packages. What belongs to no package is the project's own, and never makes way.
pub fn units(items: &[Item]) -> Vec<Unit> {
    let mut units: Vec<Unit> = Vec::new();
    let mut known = HashMap::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        let (Some(package), Some((family, name))) = (&item.origin.package, identify(item)) else {
            continue;
        };
        let key = (package, item.scope.folder(), family, name.clone());
        let at = *known.entry(key).or_insert(units.len());
        if at == units.len() {
            units.push(Unit {
                package: package.clone(),
                scope: item.scope.clone(),
                family,
                given: name.clone(),
                name,
                items: Vec::new(),
            });
        }
        let members = &mut units[at].items;
        let place = if matches!(item.body, Body::Skill(_)) {
            0
        } else {
            members.len()
        };
        members.insert(place, index);
    }
    units
}

fn identify(item: &Item) -> Option<(Family, String)> {
    let name = &item.name;
    let in_folder = |folder: &str, end: &str| {
        let inner = name.strip_prefix(folder)?.strip_prefix('/')?;
        inner.strip_suffix(end).map(String::from)
    };
    Some(match &item.body {
        Body::Server(_) => (Family::Server, name.clone()),
        Body::Attachment(file) if file.beside == Kind::Skill => {
            (Family::Of(Kind::Skill), name.split('/').next()?.into())
        }
        Body::Attachment(file) => (Family::File, format!("{}/{name}", file.beside.folder())),
        Body::Asset(_) => match (in_folder(WORKFLOWS, ".js"), in_folder(STYLES, ".md")) {
            (Some(name), _) => (Family::Workflow, name),
            (_, Some(name)) => (Family::Style, name),
            _ => (Family::File, name.clone()),
        },
        body => (Family::Of(body.document()?.0), name.clone()),
    })
}

impl Family {
    pub fn folder(self) -> &'static str {
        match self {
            Self::Of(kind) => kind.folder(),
            Self::Workflow => WORKFLOWS,
            Self::Style => STYLES,
            Self::Server => SERVERS,
            Self::File => "",
        }
    }
}

impl Unit {
    /// Its key in the intent's `renames`.
    pub fn key(&self) -> String {
        format!("{}:{}/{}", self.package, self.family.folder(), self.given)
    }

    /// Its name without subfolders.
    pub fn stem(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or(&self.name)
    }

    /// The name by which the model knows it.
    pub fn called(&self, items: &[Item]) -> String {
        let body = &items[self.items[0]].body;
        let stated = match body {
            Body::Agent(agent) => agent.name().map(String::from),
            Body::Asset(data) if self.family == Family::Workflow => {
                data.in_memory().and_then(|it| {
                    let script = Text::lossy(&it.bytes).content;
                    workflow_name(&script).map(|name| name.as_str().into())
                })
            }
            _ => None,
        };
        stated.unwrap_or_else(|| self.name.replace('/', ":"))
    }

    pub fn claims(&self, items: &[Item]) -> Vec<Claim> {
        self.claims_as(&self.name, self.called(items))
    }

    /// Those that it would have if `stem` took the place of its own.
    pub fn claims_if_renamed(&self, stem: &str) -> Vec<Claim> {
        let name = self.with_stem(stem);
        let called = match self.family {
            Family::Of(Kind::Command) => name.replace('/', ":"),
            _ => stem.into(),
        };
        self.claims_as(&name, called)
    }

    fn claims_as(&self, name: &str, called: String) -> Vec<Claim> {
        // Some file systems do not tell cases apart.
        let mut claims = vec![Claim::Path(self.family, name.to_lowercase())];
        match self.family {
            Family::Of(Kind::Agent) => claims.push(Claim::Call(self.family, called)),
            Family::Of(Kind::Skill | Kind::Command) | Family::Workflow => {
                claims.push(Claim::Call(Family::Of(Kind::Skill), called));
            }
            _ => {}
        }
        claims
    }

    fn with_stem(&self, stem: &str) -> String {
        let folders = self.name.strip_suffix(self.stem()).unwrap_or_default();
        format!("{folders}{stem}")
    }

    pub fn equals(&self, other: &Self, items: &[Item]) -> bool {
        let contents = |unit: &Self| -> BTreeMap<&String, Option<String>> {
            let members = unit.items.iter().map(|index| &items[*index]);
            members.map(|item| (&item.name, hash(item))).collect()
        };
        self.family == other.family && contents(self) == contents(other)
    }

    /// Moves its files, and changes the name that its text states.
    pub fn rename(&mut self, stem: &str, items: &mut [Item]) -> Result<()> {
        let name = self.with_stem(stem);
        let start = match self.family {
            Family::Workflow | Family::Style => self.family.folder().len() + 1,
            _ => 0,
        };
        for index in &self.items {
            let old = start..start + self.name.len();
            items[*index].name.replace_range(old, &name);
        }
        self.name = name;

        items[self.items[0]].body.edit(|text| match self.family {
            Family::Workflow => match workflow_name(text) {
                Some(old) => [&text[..old.start()], stem, &text[old.end()..]].concat(),
                None => text.into(),
            },
            _ if frontmatter::fields(text).contains_key("name") => {
                frontmatter::set(text, "name", stem)
            }
            _ => text.into(),
        })
    }
}

pub fn hash(item: &Item) -> Option<String> {
    match &item.body {
        Body::Server(server) => Some(json::hash(&serde_json::json!(server.definition))),
        body => Some(body.data()?.hash()),
    }
}
