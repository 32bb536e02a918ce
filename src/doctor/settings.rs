//! The three settings files: keys that Claude Code does not know, and values that make it drop the file.

use serde::Deserialize;
use serde_json::{Value, json};

use super::document::{self, Document};
use super::hooks::{self, Hook};
use super::{At, Exam, permissions};
use crate::base::{json, text};

#[derive(Clone, Copy)]
pub enum Type {
    Text,
    Switch,
    Number,
    List,
    Map,
}

/// Each of these was seen to drop the file.
const TYPES: [(Type, &str); 5] = [
    (
        Type::Map,
        "permissions env statusLine attribution enabledPlugins sandbox sandbox/network sandbox/filesystem",
    ),
    (Type::Text, "agent model outputStyle language apiKeyHelper"),
    (
        Type::Switch,
        "includeCoAuthoredBy disableAllHooks enableAllProjectMcpServers alwaysThinkingEnabled respectGitignore sandbox/enabled",
    ),
    (Type::Number, "cleanupPeriodDays skillListingBudgetFraction"),
    (
        Type::List,
        "permissions/allow permissions/ask permissions/deny permissions/additionalDirectories sandbox/excludedCommands \
         sandbox/network/allowedDomains sandbox/filesystem/allowWrite sandbox/filesystem/denyWrite sandbox/filesystem/denyRead",
    ),
];
const KEYS: &str = "permissions hooks env statusLine attribution enabledPlugins sandbox agent model outputStyle language \
    apiKeyHelper includeCoAuthoredBy disableAllHooks enableAllProjectMcpServers alwaysThinkingEnabled respectGitignore \
    cleanupPeriodDays skillListingBudgetFraction enabledMcpjsonServers disabledMcpjsonServers extraKnownMarketplaces \
    allowedMcpServers deniedMcpServers availableModels effortLevel fastMode forceLoginMethod forceLoginOrgUUID \
    awsAuthRefresh awsCredentialExport otelHeadersHelper companyAnnouncements fileSuggestion plansDirectory \
    autoUpdatesChannel autoMemoryEnabled autoMemoryDirectory autoMode claudeMdExcludes includeGitInstructions \
    spinnerTipsEnabled spinnerVerbs showTurnDuration teammateMode pluginConfigs skipDangerousModePermissionPrompt \
    skipWebFetchPreflight theme worktree modelOverrides defaultShell skillOverrides feedbackSurveyState mcpServers";
/// Keys that articles recommend, or that belong a level down.
const IMAGINED: &str =
    "observability allow deny ask allowedTools disallowedTools defaultMode additionalDirectories";

/// What the settings of all tiers add up to, as repaired.
#[derive(Default)]
pub struct Settings {
    pub hooks: Vec<Hook>,
    /// The `deny` and `ask` rules.
    pub limits: Vec<String>,
    pub allowed: Vec<String>,
    /// The strongest file comes first.
    values: Vec<(Document, Value)>,
}

impl Settings {
    pub fn get(&self, key: &str) -> Option<(At, &Value)> {
        self.values
            .iter()
            .find_map(|(file, value)| Some((file.locate(&format!("/{key}")), value.get(key)?)))
    }
}

/// `servers` is the project's `.mcp.json`, if it can take more.
pub fn check(exam: &Exam, mut servers: Option<&mut (Document, Value)>) -> Settings {
    let mut all = Settings::default();
    let shared = exam
        .tiers()
        .into_iter()
        .map(|tier| tier.join("settings.json"));
    for path in [exam.project.path(".claude/settings.local.json")]
        .into_iter()
        .chain(shared)
    {
        let Some(file) = exam.read(&path) else {
            continue;
        };
        let Some((document, mut value)) = Document::parse(exam, &file, dropped(&file.text)) else {
            continue;
        };
        permissions::rehome(exam, &document, &mut value);
        for (kind, keys) in TYPES {
            // An object in `agent` has a finding of its own.
            let is_told = value["agent"].get("permissions").is_some();
            keys.split(' ')
                .filter(|key| *key != "agent" || !is_told)
                .for_each(|key| check_type(exam, &document, &mut value, key, kind));
        }
        permissions::check(exam, &document, &mut value);
        all.hooks.extend(hooks::check(
            exam,
            &document,
            &mut value,
            path.starts_with(exam.project.path(".claude")),
        ));
        misplaced_servers(exam, &document, &mut value, servers.as_deref_mut());
        let keys = value
            .as_object()
            .into_iter()
            .flat_map(json::Map::keys)
            .filter(|key| !hooks::is_event(key));
        keys.for_each(|key| check_key(exam, &document, "", key, KEYS));
        document.save(exam, &value);

        let rules = |list: &str| {
            value["permissions"][list]
                .as_array()
                .into_iter()
                .flatten()
                .map(json::plain)
        };
        all.limits.extend(rules("deny").chain(rules("ask")));
        all.allowed.extend(rules("allow"));
        all.values.push((document, value));
    }
    if let Some((at, Value::Bool(true))) =
        all.get("disableAllHooks").filter(|_| !all.hooks.is_empty())
    {
        let message = format!(
            "`disableAllHooks` is on, which switches off {}",
            text::count(all.hooks.len(), "hook")
        );
        exam.report("hooks-disabled", &at, message, "remove the key");
    }
    permissions::check_claudeignore(exam, &all);
    all
}

/// Counted in the text, since the file may not parse.
fn dropped(source: &str) -> String {
    let list = source
        .split_once("\"deny\"")
        .and_then(|(_, rest)| rest.trim_start().strip_prefix(':'))
        .unwrap_or_default();
    let strict = Vec::<Value>::deserialize(&mut serde_json::Deserializer::from_str(list))
        .map(|rules| rules.len());
    let denies = strict.unwrap_or_else(|_| {
        list.split(']')
            .next()
            .unwrap_or_default()
            .matches('"')
            .count()
            / 2
    });
    match denies {
        0 if source.contains("\"hooks\"") => {
            "Claude Code ignores this whole file, including its hooks".into()
        }
        0 => "Claude Code ignores this whole file".into(),
        _ => format!(
            "Claude Code ignores this whole file, including its {}",
            text::count(denies, "deny rule")
        ),
    }
}

impl Type {
    /// For a value of another type: what is wanted, and the value that was plainly meant.
    pub fn misfit(self, value: &Value) -> Option<(&'static str, Option<Value>)> {
        let unquoted = || {
            value
                .as_str()
                .and_then(|text| serde_json::from_str::<Value>(text).ok())
        };
        match self {
            Self::Text if !value.is_string() => Some(("a string", None)),
            Self::Map if !value.is_object() => Some(("an object", None)),
            Self::Switch if !value.is_boolean() => {
                Some(("true or false", unquoted().filter(Value::is_boolean)))
            }
            Self::Number if !value.is_number() => {
                Some(("a number", unquoted().filter(Value::is_number)))
            }
            Self::List if !value.is_array() => {
                Some(("a list", value.as_str().map(|one| json!([one]))))
            }
            _ => None,
        }
    }
}

fn check_type(exam: &Exam, document: &Document, settings: &mut Value, key: &str, kind: Type) {
    let pointer = format!("/{key}");
    let Some(value) = settings.pointer_mut(&pointer) else {
        return;
    };
    let Some((wanted, meant)) = kind.misfit(value) else {
        return;
    };
    let message = format!(
        "`{}` must be {wanted}: {}",
        key.replace('/', "."),
        document.dropped
    );
    let fix = meant
        .as_ref()
        .map_or(format!("make it {wanted}, or remove it"), |meant| {
            format!("write {meant}")
        });
    if exam.offer(
        "setting-type",
        &document.locate(&pointer),
        meant.is_some(),
        message,
        fix,
    ) {
        *value = meant.unwrap_or_default();
    }
}

/// The client keeps growing, so a key that is merely new to us is only noted.
pub fn check_key(exam: &Exam, document: &Document, parent: &str, key: &str, known: &str) {
    if document::is_remark(key) || known.split(' ').any(|name| name == key) {
        return;
    }
    let (at, message) = (
        document.locate(&format!("{parent}/{key}")),
        format!("`{key}` is no setting: Claude Code ignores it"),
    );
    match slip(key, known) {
        _ if parent.is_empty() && IMAGINED.split(' ').any(|name| name == key) => {
            exam.report(
                "unknown-key",
                &at,
                message,
                "remove it; rules go under `permissions`, as `allow`, `ask` and `deny`",
            );
        }
        Some(meant) => exam.report(
            "unknown-key",
            &at,
            message,
            format!("did you mean `{meant}`?"),
        ),
        None => {
            let message = format!(
                "orchex does not know `{key}`; if Claude Code does not either, it does nothing"
            );
            exam.report(
                "unrecognised-key",
                &at,
                message,
                "look it up in Claude Code's settings reference",
            );
        }
    }
}

/// The known name, of those between spaces, for which this one is a slip of the pen.
pub fn slip<'a>(name: &str, known: &'a str) -> Option<&'a str> {
    let name = text::clip(name, 100).to_lowercase();
    let distances = known.split(' ').map(|other| {
        (
            strsim::damerau_levenshtein(&name, &other.to_lowercase()),
            other,
        )
    });
    distances
        .min()
        .filter(|(distance, other)| *distance <= if other.len() > 5 { 2 } else { 1 })
        .map(|(_, other)| other)
}

fn misplaced_servers(
    exam: &Exam,
    document: &Document,
    settings: &mut Value,
    home: Option<&mut (Document, Value)>,
) {
    let Some(servers) = settings["mcpServers"]
        .as_object()
        .filter(|servers| !servers.is_empty())
        .cloned()
    else {
        return;
    };
    let home = home.filter(|(file, value)| {
        let is_free = |(name, server)| {
            value["mcpServers"]
                .get(name)
                .is_none_or(|other| other == server)
        };
        file.at.is_repairable
            && document.at.is_repairable
            && value.get("mcpServers").is_none_or(Value::is_object)
            && servers.iter().all(is_free)
    });
    let message = format!(
        "Claude Code ignores `mcpServers` in settings, and never starts its {}",
        text::count(servers.len(), "server")
    );
    let fix = "move them to .mcp.json, or for yourself alone use `claude mcp add`";
    if exam.offer(
        "mcp-in-settings",
        &document.locate("/mcpServers"),
        home.is_some(),
        message,
        fix,
    ) && let (Some((_, home)), Some(settings)) = (home, settings.as_object_mut())
    {
        servers
            .into_iter()
            .for_each(|(name, server)| home["mcpServers"][name] = server);
        settings.shift_remove("mcpServers");
    }
}
