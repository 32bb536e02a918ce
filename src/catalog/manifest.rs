//! The format of `manifest.json`. The doc comments on its fields are the schema's descriptions.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::base::json;
use crate::base::lenient::{List, Scalar, Short, or_default};
use crate::model::hook_options::HookOptions;
use crate::model::ids::PackageId;
use crate::model::item::Kind;
use crate::model::server::Server;
use crate::project::intent::SourceSpec;

/// The last two are the Python tool's. They are accepted, and have no effect.
pub const KEYS: [&str; 22] = [
    "name",
    "version",
    "description",
    "depends",
    "skills",
    "rules",
    "agents",
    "commands",
    "config",
    "hooks",
    "scripts",
    "permissions",
    "sandbox",
    "mcp_servers",
    "assets",
    "settings_hooks",
    "guards",
    "vars",
    "sources",
    "replaces",
    "files",
    "context_files",
];
pub const HOOK_KEYS: [&str; 11] = [
    "file",
    "builtin",
    "command",
    "matcher",
    "timeout",
    "shell",
    "if",
    "async",
    "asyncRewake",
    "onFailure",
    "once",
];

/// The built-in package whose hooks enforce guards.
pub const GUARDRAILS: &str = "guardrails";

/// A key in a group of `settings_hooks`. A project that runs its command does without the group.
pub const UNLESS_PRESENT: &str = "unless_present";

/// `packages/NAME/manifest.json` in a catalog.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Manifest {
    /// The package's name, the same as its folder's.
    #[cfg_attr(test, schemars(pattern(r"^[^/\\]+$")))]
    pub name: String,
    /// Shown by `orchex list`; never compared.
    #[serde(default)]
    pub version: Value,
    /// One line, shown by `orchex list`.
    #[serde(default, deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub description: String,
    /// Packages installed with this one: NAME or SOURCE/NAME.
    #[serde(default)]
    pub depends: List<PackageId>,
    /// Names of compositions, or folders in the package.
    #[serde(default, rename = "skills")]
    #[cfg_attr(test, schemars(with = "List<String>"))]
    pub _skills: IgnoredAny,
    /// Names of compositions, or files and folders in the package.
    #[serde(default, rename = "rules")]
    #[cfg_attr(test, schemars(with = "List<String>"))]
    pub _rules: IgnoredAny,
    /// Names of compositions, or files and folders in the package.
    #[serde(default, rename = "agents")]
    #[cfg_attr(test, schemars(with = "List<String>"))]
    pub _agents: IgnoredAny,
    /// Names of compositions, or files and folders in the package.
    #[serde(default, rename = "commands")]
    #[cfg_attr(test, schemars(with = "List<String>"))]
    pub _commands: IgnoredAny,
    /// Files installed to `.claude/config/PACKAGE/`; the first config layer.
    #[serde(default)]
    pub config: List<String>,
    /// By event, the hooks that orchex runs.
    #[serde(default, deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(
        with = "Option<BTreeMap<String, List<Short<Hook>>>>",
        extend("propertyNames" = { "pattern": "^[A-Za-z0-9_]+$" })
    ))]
    pub hooks: BTreeMap<String, List<Short<Hook>>>,
    /// Scripts for `orchex run`.
    #[serde(default)]
    pub scripts: List<Short<Script>>,
    /// Merged entry by entry into `permissions` in settings.json.
    #[serde(default, deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<crate::schemas::Permissions>"))]
    pub permissions: json::Map,
    /// Merged entry by entry into `sandbox` in settings.json.
    #[serde(default, deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<json::Map>"))]
    pub sandbox: json::Map,
    /// MCP servers by name, as in `.mcp.json`.
    #[serde(default, deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<BTreeMap<String, Server>>"))]
    pub mcp_servers: BTreeMap<String, Server>,
    /// Files and folders copied to the same path under `.claude/`.
    #[serde(default)]
    pub assets: List<String>,
    /// By event, hook groups written word for word into settings.json, for the client to run.
    #[serde(default, deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<crate::schemas::HookGroups>"))]
    pub settings_hooks: BTreeMap<String, List<json::Map>>,
    /// Files in the format of `.claude/guards.yaml`, installed as `.claude/guards/PACKAGE.yaml`.
    #[serde(default)]
    pub guards: List<String>,
    /// By name, the variables that its text uses as `{{ vars.NAME }}`.
    #[serde(default, deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<BTreeMap<String, Variable>>"))]
    pub vars: BTreeMap<String, Variable>,
    /// By name, the git sources that its dependencies come from.
    #[serde(default, deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<BTreeMap<String, SourceSpec>>"))]
    pub sources: BTreeMap<String, SourceSpec>,
    /// Its former names. A project that lists one of them gets this package.
    #[serde(default)]
    pub replaces: List<String>,
    #[serde(flatten)]
    #[cfg_attr(test, schemars(skip))]
    pub extra: json::Map,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Variable {
    /// Shown when the value is asked for.
    pub description: String,
    /// Without one, a project must give a value.
    pub default: Option<Scalar>,
}

impl Manifest {
    /// Whether it has a key that 0.3.0 would ignore, with another result.
    pub fn needs_newest_format(&self) -> bool {
        !self.guards.is_empty() || !self.vars.is_empty() || !self.sources.is_empty()
    }

    /// Guards would not fire without the hooks that enforce them.
    pub fn depend_on_guardrails(&mut self) {
        let is_named = self.depends.iter().any(|id| id.name == GUARDRAILS);
        if !self.guards.is_empty() && !is_named && self.name != GUARDRAILS {
            self.depends.0.push(PackageId::named(GUARDRAILS));
        }
    }

    pub fn version(&self) -> String {
        if self.version.is_null() {
            String::new()
        } else {
            json::plain(&self.version)
        }
    }
}

/// The lists of a manifest that can hold thousands of names. They are read apart, because each hook
/// call reads every manifest and has no use for them.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Listing {
    pub skills: List<String>,
    pub rules: List<String>,
    pub agents: List<String>,
    pub commands: List<String>,
}

impl Listing {
    pub fn items(&self) -> impl Iterator<Item = (Kind, &str)> {
        let lists = [
            (Kind::Skill, &self.skills),
            (Kind::Rule, &self.rules),
            (Kind::Agent, &self.agents),
            (Kind::Command, &self.commands),
        ];
        lists
            .into_iter()
            .flat_map(|(kind, list)| list.iter().map(move |item| (kind, item.as_str())))
    }
}

/// As assets, these would let a package act without consent, or overwrite orchex's own records.
pub fn is_reserved(file: &str) -> bool {
    const RESERVED: [&str; 8] = [
        "settings",
        "orchestra.",
        "guards.",
        "guards/",
        "patches/",
        "state/",
        "logs/",
        "facets/",
    ];
    let file = file.to_lowercase();
    RESERVED.iter().any(|start| file.starts_with(start))
}

/// The `command` and `args` of a handler in `settings.json`, as one text.
pub fn command_line(handler: &Value) -> String {
    let mut words = vec![&handler["command"]];
    if let Some(args) = handler["args"].as_array() {
        words.extend(args);
    }
    let words: Vec<&str> = words.into_iter().filter_map(Value::as_str).collect();
    words.join(" ")
}

/// A hook has exactly one of `file`, `builtin` and `command`.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(
    deny_unknown_fields,
    extend("oneOf" = crate::schemas::each_required(&["file", "builtin", "command"]))
))]
pub struct Hook {
    /// A script in the package's `hooks/`, run in place.
    pub file: Option<String>,
    /// The name of a built-in hook.
    pub builtin: Option<String>,
    /// A line of shell.
    pub command: Option<String>,
    /// Exact names between `|`, or a regular expression. Absent matches all.
    #[serde(deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub matcher: String,
    /// Seconds; 5 by default.
    pub timeout: Option<u32>,
    /// The shell that runs `command`; bash by default.
    pub shell: Option<Shell>,
    #[serde(flatten)]
    pub options: HookOptions,
    /// The matcher and the `if`, where what they name goes by another name in this project. Those
    /// above stay as they are, since consent and the hook's key are made from them.
    #[serde(skip)]
    pub local_matcher: Option<String>,
    #[serde(skip)]
    pub local_condition: Option<String>,
    #[serde(flatten)]
    #[cfg_attr(test, schemars(skip))]
    pub extra: json::Map,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Shell {
    Bash,
    PowerShell,
}

impl Hook {
    /// What a script hook runs, when and how. Consent is recorded as a hash of this line.
    pub fn summary(&self) -> Option<String> {
        let action = self.file.as_ref().or(self.command.as_ref())?;
        let mut how = String::new();
        if !self.options.are_default() {
            how = format!(" with {}", serde_json::json!(self.options));
        }
        if self.shell == Some(Shell::PowerShell) {
            how += " in PowerShell";
        }
        Some(format!("on `{}`{how}: {action}", self.matcher))
    }
}

impl From<String> for Hook {
    fn from(file: String) -> Self {
        Self {
            file: Some(file),
            ..Self::default()
        }
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Script {
    /// The file, in the package or in its `scripts/`.
    pub path: String,
    /// Shown by `orchex scripts`.
    #[serde(default)]
    pub description: String,
}

impl From<String> for Script {
    fn from(path: String) -> Self {
        Self {
            path,
            description: String::new(),
        }
    }
}
