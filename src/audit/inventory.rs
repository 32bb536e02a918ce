//! What can run in a project, as data. No text in it holds a credential that orchex can recognise.

use std::fmt;

use serde::Serialize;

use crate::base::diagnostic::Location;
use crate::log;
use crate::source::git;

/// In characters. A longer command is cut.
const COMMAND_LIMIT: usize = 4000;

#[derive(Default, Serialize)]
pub struct Inventory {
    pub sources: Vec<Source>,
    pub packages: Vec<Package>,
    pub plugins: Vec<Entry>,
    pub hooks: Vec<Entry>,
    pub mcp_servers: Vec<Entry>,
    pub scripts: Vec<Entry>,
    pub grants: Vec<Entry>,
    pub guards: Vec<Guard>,
}

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SourceKind {
    Builtin,
    Git,
    Folder,
    /// One that the client itself installs plugins from.
    Marketplace,
}

#[derive(Serialize)]
pub struct Source {
    pub name: String,
    pub kind: SourceKind,
    /// A URL or a folder. `None` where the project does not say.
    pub url: Option<String>,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub path: Option<String>,
    pub commit: Option<String>,
    /// Whether a package brought it, and the project did not ask for it.
    pub brought: bool,
    #[serde(flatten)]
    pub origin: Origin,
    /// The address with its credentials, since leaving them out can change what the host is.
    #[serde(skip)]
    pub as_written: Option<String>,
}

impl Source {
    pub fn new(name: &str, kind: SourceKind, address: Option<&str>, origin: Origin) -> Self {
        Self {
            name: name.into(),
            kind,
            url: address.map(git::public),
            reference: None,
            path: None,
            commit: None,
            brought: false,
            origin,
            as_written: address.map(Into::into),
        }
    }
}

#[derive(Serialize)]
pub struct Package {
    pub name: String,
    pub version: Option<String>,
    pub source: String,
    pub enabled: bool,
}

/// A hook, a server, a script, a grant or a plugin.
#[derive(Serialize)]
pub struct Entry {
    pub name: String,
    /// What it runs, reaches or allows.
    pub detail: String,
    /// Of a script's content.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
    #[serde(flatten)]
    pub origin: Origin,
}

impl Entry {
    pub fn new(name: impl Into<String>, detail: &str, origin: Origin) -> Self {
        Self {
            name: name.into(),
            detail: without_secrets(detail),
            hash: None,
            origin,
        }
    }
}

#[derive(Serialize)]
pub struct Guard {
    pub id: String,
    /// `deny`, `ask` or `off`, as it is configured.
    pub level: &'static str,
    /// The level that its author gave it.
    pub declared: &'static str,
    /// Whether the clients would really put calls before it.
    pub fires: bool,
    /// The commands of its checks.
    pub runs: Vec<String>,
    #[serde(flatten)]
    pub origin: Origin,
}

/// Where something is written down, and who put it there. What is hand-made has no package.
#[derive(Clone, Default, Serialize)]
pub struct Origin {
    pub file: Option<String>,
    pub line: Option<usize>,
    pub package: Option<String>,
    pub source: Option<String>,
}

impl Origin {
    pub fn at(location: Location) -> Self {
        Self {
            file: Some(location.file),
            line: location.line,
            ..Self::default()
        }
    }

    pub fn location(&self) -> Option<Location> {
        Some(Location {
            file: self.file.clone()?,
            line: self.line,
        })
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.source, &self.package) {
            (Some(source), Some(package)) => write!(f, "{source}/{package}"),
            (Some(name), None) | (None, Some(name)) => f.write_str(name),
            (None, None) => f.write_str("hand-made"),
        }
    }
}

pub fn without_secrets(line: &str) -> String {
    let pieces = line.split_inclusive([' ', '"', '\'']).map(|piece| {
        let word = piece.trim_end_matches([' ', '"', '\'']);
        git::public(word) + &piece[word.len()..]
    });
    log::excerpt(&pieces.collect::<String>(), COMMAND_LIMIT)
}
