//! The things that a harness is made of. Packages and facets become items, and clients render them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::document::{Agent, Document, Rule};
use super::event_name::EventName;
use super::hook_options::HookOptions;
use super::output::Origin;
use super::place::Place;
use super::server::Server;
use crate::base::decode::Text;
use crate::base::disk::{Blob, FileData};
use crate::base::path::RelPath;

/// The kinds of item that are written in Markdown, and so can be composed from facets.
#[derive(Clone, Hash, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Skill,
    Rule,
    Agent,
    Command,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Skill, Self::Rule, Self::Agent, Self::Command];

    /// The folder's name, both in a package and under `.claude/`.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Skill => "skills",
            Self::Rule => "rules",
            Self::Agent => "agents",
            Self::Command => "commands",
        }
    }

    pub fn noun(self) -> &'static str {
        self.folder().trim_end_matches('s')
    }
}

/// Where an item applies.
#[derive(Clone, PartialEq, Eq)]
pub enum Scope {
    Project,
    /// In every project of this user.
    User,
    /// In one folder of a monorepo.
    Folder(RelPath),
}

impl Scope {
    pub fn folder(&self) -> Option<&RelPath> {
        match self {
            Self::Folder(folder) => Some(folder),
            Self::Project | Self::User => None,
        }
    }

    /// Where this scope has what the root has at `path`.
    pub fn place(&self, path: &str) -> Result<RelPath> {
        match self.folder() {
            Some(folder) => folder.join(path),
            None => RelPath::new(path),
        }
    }
}

pub struct Item {
    /// A rule, agent or command in a subfolder has that folder in its name.
    pub name: String,
    pub scope: Scope,
    pub origin: Arc<Origin>,
    pub body: Body,
}

pub enum Body {
    Rule(Rule),
    Skill(Document),
    Agent(Agent),
    Command(Document),
    Attachment(Attachment),
    /// A file that no client loads by itself, such as a config or a hook's script. The item's name
    /// is its path below `.claude/`.
    Asset(FileData),
    Server(Box<McpServer>),
    Setting(Setting),
    Hook(Hook),
}

/// A further file among the skills, agents or commands, such as a skill's script. The item's name
/// is its path below the folder of that kind.
pub struct Attachment {
    pub beside: Kind,
    pub data: FileData,
}

pub struct McpServer {
    pub definition: Server,
    /// The names of the clients that do without it.
    pub off_for: Vec<String>,
}

/// A permission, a sandbox setting or a hook group, in the form that a manifest gives it.
#[derive(Clone)]
pub struct Setting {
    pub place: Place,
    pub value: Value,
    /// One of orchex's hooks enforces the same, so it also holds in a client that has no such rule.
    pub is_backed_by_hook: bool,
}

impl Setting {
    pub fn new(place: Place, value: Value) -> Self {
        Self {
            place,
            value,
            is_backed_by_hook: false,
        }
    }

    /// The keys that lead to it.
    pub fn keys(&self) -> &[String] {
        match &self.place {
            Place::Key(keys) | Place::Item(keys, _) => keys,
            Place::Block => &[],
        }
    }
}

/// A handler that `orchex hook` runs. A client only needs to know when to call.
#[derive(Clone)]
pub struct Hook {
    pub event: EventName,
    pub matcher: String,
    pub timeout: Duration,
    /// `None` for a built-in.
    pub script: Option<ScriptHook>,
}

#[derive(Clone)]
pub struct ScriptHook {
    /// Names it in a command line.
    pub key: String,
    pub options: HookOptions,
    /// It keeps its meaning only if the client itself starts it and reads its output.
    pub is_for_client: bool,
    /// It states no time limit, and the client's own applies.
    pub has_clients_timeout: bool,
}

impl Hook {
    pub fn new(event: EventName, matcher: impl Into<String>, timeout: Duration) -> Self {
        Self {
            event,
            matcher: matcher.into(),
            timeout,
            script: None,
        }
    }
}

impl Item {
    /// What a file is, going by its path in a package: `rules/a.md`, `skills/b/SKILL.md`.
    pub fn from_file(path: &RelPath, data: FileData, scope: Scope, origin: Origin) -> Self {
        let kind_and_rest = Kind::ALL
            .into_iter()
            .find_map(|kind| Some((kind, path.inside(kind.folder())?)));
        let (name, body) = match kind_and_rest {
            Some((kind, rest)) => match main_file_name(kind, rest) {
                Some(name) => (name, Body::of(kind, Document::copied(data))),
                None if kind == Kind::Rule => (&**path, Body::Asset(data)),
                None => (rest, Body::Attachment(Attachment { beside: kind, data })),
            },
            None => (&**path, Body::Asset(data)),
        };
        Self {
            name: name.into(),
            scope,
            origin: origin.into(),
            body,
        }
    }

    /// The name without its subfolders.
    pub fn short_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or(&self.name)
    }
}

/// Whether the file at this path in a package defines an item.
pub fn is_main_file(path: &RelPath) -> bool {
    Kind::ALL.into_iter().any(|kind| {
        path.inside(kind.folder())
            .is_some_and(|rest| main_file_name(kind, rest).is_some())
    })
}

/// The item's name, if `path` in the folder of `kind` is the file that defines one.
pub fn main_file_name(kind: Kind, path: &str) -> Option<&str> {
    match kind {
        Kind::Skill => path
            .strip_suffix("/SKILL.md")
            .filter(|name| !name.contains('/')),
        Kind::Rule | Kind::Agent | Kind::Command => path.strip_suffix(".md"),
    }
}

impl Body {
    pub fn of(kind: Kind, document: Document) -> Self {
        match kind {
            Kind::Skill => Self::Skill(document),
            Kind::Rule => Self::Rule(Rule { document }),
            Kind::Agent => Self::Agent(Agent { document }),
            Kind::Command => Self::Command(document),
        }
    }

    /// The kind and the text of what is written in Markdown.
    pub fn document(&self) -> Option<(Kind, &Document)> {
        match self {
            Self::Skill(document) => Some((Kind::Skill, document)),
            Self::Rule(rule) => Some((Kind::Rule, &rule.document)),
            Self::Agent(agent) => Some((Kind::Agent, &agent.document)),
            Self::Command(document) => Some((Kind::Command, document)),
            _ => None,
        }
    }

    /// Gives what is a file other bytes. The fields of a document are parsed anew.
    pub fn set_data(&mut self, data: FileData) {
        if let Some((kind, _)) = self.document() {
            *self = Self::of(kind, Document::copied(data));
        } else if let Self::Attachment(Attachment { data: old, .. }) | Self::Asset(old) = self {
            *old = data;
        }
    }

    /// Changes the text of a file, in the encoding that it has. One that is no text, or that the
    /// edit leaves as it is, keeps its bytes.
    pub fn edit(&mut self, edit: impl FnOnce(&str) -> String) -> Result<()> {
        let Some(blob) = self.data().map(FileData::load).transpose()?.flatten() else {
            return Ok(());
        };
        let Ok(text) = Text::decode(&blob.bytes, "") else {
            return Ok(());
        };
        let edited = edit(&text.content);
        if edited != text.content {
            let bytes = text.encode(&edited).into();
            let executable = blob.executable;
            self.set_data(Blob { bytes, executable }.into());
        }
        Ok(())
    }

    /// The bytes of what is a file.
    pub fn data(&self) -> Option<&FileData> {
        match self {
            Self::Attachment(Attachment { data, .. }) | Self::Asset(data) => Some(data),
            _ => self.document().map(|(_, document)| &document.data),
        }
    }
}
