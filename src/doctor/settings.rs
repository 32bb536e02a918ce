//! The three settings files: unknown keys, and values that make Claude Code drop the file.

use serde::Deserialize;
use serde_json::Value;

use super::checker::Checker;
use super::document::{Document, JsonFile};
use super::finding::{FindingId, Site};
use super::hooks::{self, Hook, Tier};
use super::json_type::JsonType;
use super::{json_repair, keys, permission_keys, permission_rules};
use crate::base::{json, text};
use crate::clients::claude::LOCAL_SETTINGS;

/// A value of another type at any of these was seen to make the client drop the file.
const TYPES: [(JsonType, &[&str]); 5] = [
    (
        JsonType::Map,
        &[
            "permissions",
            "env",
            "statusLine",
            "attribution",
            "enabledPlugins",
            "sandbox",
            "sandbox/network",
            "sandbox/filesystem",
        ],
    ),
    (
        JsonType::Text,
        &["agent", "model", "outputStyle", "language", "apiKeyHelper"],
    ),
    (
        JsonType::Switch,
        &[
            "includeCoAuthoredBy",
            "disableAllHooks",
            "enableAllProjectMcpServers",
            "alwaysThinkingEnabled",
            "respectGitignore",
            "sandbox/enabled",
        ],
    ),
    (
        JsonType::Number,
        &["cleanupPeriodDays", "skillListingBudgetFraction"],
    ),
    (
        JsonType::List,
        &[
            "permissions/allow",
            "permissions/ask",
            "permissions/deny",
            "permissions/additionalDirectories",
            "sandbox/excludedCommands",
            "sandbox/network/allowedDomains",
            "sandbox/filesystem/allowWrite",
            "sandbox/filesystem/denyWrite",
            "sandbox/filesystem/denyRead",
        ],
    ),
];
const KEYS: &[&str] = &[
    "permissions",
    "hooks",
    "env",
    "statusLine",
    "attribution",
    "enabledPlugins",
    "sandbox",
    "agent",
    "model",
    "outputStyle",
    "language",
    "apiKeyHelper",
    "includeCoAuthoredBy",
    "disableAllHooks",
    "enableAllProjectMcpServers",
    "alwaysThinkingEnabled",
    "respectGitignore",
    "cleanupPeriodDays",
    "skillListingBudgetFraction",
    "enabledMcpjsonServers",
    "disabledMcpjsonServers",
    "extraKnownMarketplaces",
    "allowedMcpServers",
    "deniedMcpServers",
    "availableModels",
    "effortLevel",
    "fastMode",
    "forceLoginMethod",
    "forceLoginOrgUUID",
    "awsAuthRefresh",
    "awsCredentialExport",
    "otelHeadersHelper",
    "companyAnnouncements",
    "fileSuggestion",
    "plansDirectory",
    "autoUpdatesChannel",
    "autoMemoryEnabled",
    "autoMemoryDirectory",
    "autoMode",
    "claudeMdExcludes",
    "includeGitInstructions",
    "spinnerTipsEnabled",
    "spinnerVerbs",
    "showTurnDuration",
    "teammateMode",
    "pluginConfigs",
    "skipDangerousModePermissionPrompt",
    "skipWebFetchPreflight",
    "theme",
    "worktree",
    "modelOverrides",
    "defaultShell",
    "skillOverrides",
    "feedbackSurveyState",
    "mcpServers",
];
/// Keys that articles recommend, or that belong a level down.
const IMAGINED: &[&str] = &[
    "observability",
    "allow",
    "deny",
    "ask",
    "allowedTools",
    "disallowedTools",
    "defaultMode",
    "additionalDirectories",
];

/// What the settings of all tiers add up to, as repaired.
#[derive(Default)]
pub struct Settings {
    pub hooks: Vec<Hook>,
    /// The `deny` and `ask` rules.
    pub limits: Vec<String>,
    pub allowed: Vec<String>,
    /// The strongest file comes first.
    files: Vec<JsonFile>,
}

impl Settings {
    /// The value that is in force for a top-level key, and where it is set.
    pub fn get(&self, key: &str) -> Option<(Site, &Value)> {
        let file = self
            .files
            .iter()
            .find(|file| file.value.get(key).is_some())?;
        Some((file.document.locate(&format!("/{key}")), &file.value[key]))
    }
}

/// `mcp_file` is the project's `.mcp.json`, into which a repair may move servers.
pub fn check(checker: &Checker, mut mcp_file: Option<&mut JsonFile>) -> Settings {
    let mut paths = vec![checker.project.path(LOCAL_SETTINGS)];
    paths.extend(
        checker
            .tiers()
            .iter()
            .map(|tier| tier.join("settings.json")),
    );

    let mut all = Settings::default();
    for path in paths {
        let Some(file) = checker.read(&path) else {
            continue;
        };
        let Some(mut file) = JsonFile::parse(checker, &file, loss_if_dropped(file.content()))
        else {
            continue;
        };
        let tier = if path.starts_with(checker.project.path(".claude")) {
            Tier::Project
        } else {
            Tier::User
        };

        let JsonFile { document, value } = &mut file;
        permission_keys::move_misplaced(checker, document, value);
        check_types(checker, document, value);
        if let Some(Value::Object(permissions)) = value.get_mut("permissions") {
            permission_keys::check(checker, document, permissions);
            permission_rules::check(checker, document, permissions);
        }
        all.hooks
            .extend(hooks::check(checker, document, value, tier));
        check_servers(checker, document, value, mcp_file.as_deref_mut());
        check_keys(checker, document, value);
        file.save(checker);

        all.limits.extend(rules(&file.value, "deny"));
        all.limits.extend(rules(&file.value, "ask"));
        all.allowed.extend(rules(&file.value, "allow"));
        all.files.push(file);
    }
    for hook in &all.hooks {
        hooks::variables::check(checker, hook, |name| {
            let mut files = all.files.iter();
            files.any(|file| file.value["env"].get(name).is_some())
        });
    }

    if let Some((site, Value::Bool(true))) = all.get("disableAllHooks")
        && !all.hooks.is_empty()
    {
        let hooks = text::count(all.hooks.len(), "hook");
        let message = format!("`disableAllHooks` is on, which switches off {hooks}");
        checker.report(FindingId::HooksDisabled, &site, message, "remove the key");
    }
    all
}

fn rules(settings: &Value, list: &str) -> Vec<String> {
    match &settings["permissions"][list] {
        Value::Array(rules) => rules.iter().map(json::plain).collect(),
        _ => Vec::new(),
    }
}

pub const DROPPED: &str = "Claude Code ignores this whole file";

fn loss_if_dropped(source: &str) -> String {
    let whole = DROPPED;
    match count_deny_rules(source) {
        0 if source.contains("\"hooks\"") => format!("{whole}, including its hooks"),
        0 => whole.into(),
        count => format!("{whole}, including its {}", text::count(count, "deny rule")),
    }
}

/// Counts in the text, since the file may not parse.
fn count_deny_rules(source: &str) -> usize {
    let list = source
        .split_once("\"deny\"")
        .and_then(|(_, rest)| rest.trim_start().strip_prefix(':'))
        .unwrap_or_default();
    if let Ok(rules) = Vec::<Value>::deserialize(&mut serde_json::Deserializer::from_str(list)) {
        return rules.len();
    }
    let inside = list.split(']').next().unwrap_or_default();
    inside.matches('"').count() / 2
}

fn check_types(checker: &Checker, document: &Document, settings: &mut Value) {
    let has_agent_permissions = settings["agent"].get("permissions").is_some();
    for (wanted, keys) in TYPES {
        for &key in keys {
            let pointer = format!("/{key}");
            let Some(value) = settings.pointer_mut(&pointer) else {
                continue;
            };
            // `agent.permissions` has a finding of its own.
            if wanted.accepts(value) || key == "agent" && has_agent_permissions {
                continue;
            }
            let meant = wanted.meant_by(value);
            let name = key.replace('/', ".");
            let message = format!("`{name}` must be {wanted}: {}", document.if_dropped);
            let fix = match &meant {
                Some(meant) => format!("write {meant}"),
                None => format!("make it {wanted}, or remove it"),
            };
            let site = document.locate(&pointer);
            if let Some(meant) = checker.offer(FindingId::SettingType, &site, meant, message, fix) {
                *value = meant;
            }
        }
    }
}

fn check_keys(checker: &Checker, document: &Document, settings: &Value) {
    let Some(settings) = settings.as_object() else {
        return;
    };
    // An event outside `hooks` has a finding of its own.
    for key in settings
        .keys()
        .filter(|key| hooks::known_event(key).is_none())
    {
        if IMAGINED.contains(&key.as_str()) {
            let site = document.locate(&format!("/{key}"));
            let fix = "remove it; rules go under `permissions`, as `allow`, `ask` and `deny`";
            checker.report(FindingId::UnknownKey, &site, keys::is_no_setting(key), fix);
        } else {
            keys::check(checker, document, "", key, KEYS);
        }
    }
}

fn check_servers(
    checker: &Checker,
    document: &Document,
    settings: &mut Value,
    mcp_file: Option<&mut JsonFile>,
) {
    let servers = match &settings["mcpServers"] {
        Value::Object(servers) if !servers.is_empty() => servers.clone(),
        _ => return,
    };
    let site = document.locate("/mcpServers");
    let destination = mcp_file.filter(|file| site.is_repairable && has_room_for(file, &servers));
    let message = format!(
        "Claude Code ignores `mcpServers` in settings, and never starts its {}",
        text::count(servers.len(), "server")
    );
    let fix = "move them to .mcp.json, or for yourself alone use `claude mcp add`";
    if let Some(file) = checker.offer(FindingId::McpInSettings, &site, destination, message, fix) {
        for (name, server) in servers {
            file.value["mcpServers"][name] = server;
        }
        json_repair::remove_key(settings, "mcpServers");
    }
}

fn has_room_for(mcp_file: &JsonFile, servers: &json::Map) -> bool {
    let is_free = match mcp_file.value.get("mcpServers") {
        None => true,
        Some(Value::Object(present)) => servers
            .iter()
            .all(|(name, server)| present.get(name).is_none_or(|other| other == server)),
        Some(_) => false,
    };
    is_free && mcp_file.document.site.is_repairable
}
