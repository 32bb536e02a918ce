//! What a git source gets to run or grant. The lock lists what was agreed to, so the user is asked
//! only about what is new or has changed.

use std::collections::BTreeMap;

use anyhow::Result;
use serde_json::Value;

use super::Desired;
use crate::base::decode::Text;
use crate::base::disk::{FileData, Reader, Shebang};
use crate::base::path::RelPath;
use crate::base::{placeholder, text};
use crate::catalog::package::Package;
use crate::clients::ClientId;
use crate::clients::claude::layout;
use crate::guard::own::Packaged;
use crate::model::item::Kind;
use crate::model::output::Output;
use crate::resolve::Resolved;
use crate::resolve::config::Config;
use crate::source::Source;
use crate::source::marketplace::Shape;

const SCRIPT_EXTENSIONS: [&str; 17] = [
    "sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "lua", "ps1", "bat",
    "cmd", "jar", "wasm",
];
/// In a package's config, these decide what orchex starts: an MCP server, or a delegated CLI and
/// its access.
const LAUNCHING_KEYS: [&str; 5] = ["command", "args", "env", "flags", "sandbox"];

/// When a piece of code takes effect, the most pressing first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Also the checks of guards.
    Hook,
    /// Also the other programs that a config starts.
    Server,
    /// Permissions, and shell that runs when a skill is loaded.
    Grants,
    Script,
}

pub struct Code {
    pub effect: Effect,
    pub hash: String,
    pub shown: String,
    /// Where a script is, in its source or in the project.
    pub script: Option<RelPath>,
}

/// By source, then by a label that says what it is.
pub type Inventory = BTreeMap<String, BTreeMap<String, Code>>;

pub fn inventory(resolved: &Resolved, desired: &Desired) -> Result<Inventory> {
    let mut inventory = Inventory::new();
    for source in resolved
        .catalog
        .sources
        .iter()
        .filter(|source| source.pin.is_some())
    {
        let mut found = Found {
            reader: &resolved.reader,
            clients: [vec![ClientId::CLAUDE], resolved.intent.clients()].concat(),
            code: BTreeMap::new(),
        };
        let packages: Vec<&Package> = resolved
            .packages
            .iter()
            .filter(|package| package.source.name == source.name)
            .collect();
        // A catalog's hooks get its root, and reach other packages and shared helpers through it.
        let is_reachable = packages
            .iter()
            .any(|package| package.plugin.is_none() && runs_in_place(package));
        for package in packages {
            found.add_declarations(package)?;
            found.add_guard_checks(package)?;
            // A repository that is only searched for skills runs none of its other scripts.
            let is_plugin = package
                .plugin
                .as_ref()
                .is_some_and(|it| it.shape != Shape::Skills);
            if is_reachable || is_plugin {
                found.add_scripts(package)?;
            }
        }
        if is_reachable {
            found.add_shared_helpers(source)?;
        }
        for output in desired
            .outputs
            .values()
            .filter(|output| comes_from(output, source))
        {
            found.add_output(output);
        }
        if !found.code.is_empty() {
            inventory.insert(source.name.clone(), found.code);
        }
    }
    Ok(inventory)
}

/// A facet of one source may end up in a composition of another.
fn comes_from(output: &Output, source: &Source) -> bool {
    output.origin.source.as_ref() == Some(&source.name)
        || output
            .origin
            .parts
            .iter()
            .any(|part| part.source == source.name)
}

/// Whether anything of the package runs from its own folder in the source.
fn runs_in_place(package: &Package) -> bool {
    let manifest = &package.manifest;
    let mut hooks = manifest.hooks.values().flat_map(|hooks| hooks.iter());
    !manifest.mcp_servers.is_empty()
        || !manifest.scripts.is_empty()
        || hooks.any(|hook| hook.builtin.is_none())
}

struct Found<'a> {
    reader: &'a Reader,
    clients: Vec<ClientId>,
    code: BTreeMap<String, Code>,
}

impl Found<'_> {
    fn add_lines(&mut self, effect: Effect, label: String, lines: &[String]) {
        if !lines.is_empty() {
            let shown = lines.join("\n");
            let hash = text::hash(shown.as_bytes());
            self.code.insert(
                label,
                Code {
                    effect,
                    hash,
                    shown,
                    script: None,
                },
            );
        }
    }

    fn add_script(&mut self, path: &RelPath, data: &FileData) {
        // A stray byte must not hide a script from the user who is asked about it.
        let text = data
            .load()
            .ok()
            .flatten()
            .map(|loaded| Text::lossy(&loaded.bytes).content);
        let shown = match text {
            Some(text) if !text.contains('\0') || text.starts_with("#!") => text,
            _ => "(binary)".into(),
        };
        let code = Code {
            effect: Effect::Script,
            hash: data.hash(),
            shown,
            script: Some(path.clone()),
        };
        self.code.insert(format!("script {path}"), code);
    }

    /// The commands that the manifest and the config name.
    fn add_declarations(&mut self, package: &Package) -> Result<()> {
        let name = &package.name;
        for (event, hooks) in &package.manifest.hooks {
            let runs: Vec<String> = hooks.iter().filter_map(|hook| hook.summary()).collect();
            let label = format!("{event} hook of {name}");
            self.add_lines(Effect::Hook, label.clone(), &runs);
            // Locks hold the hash of the lines with their empty matchers, so only the display differs.
            if let Some(code) = self.code.get_mut(&label) {
                let lines: Vec<&str> = runs.iter().map(|it| without_empty_matcher(it)).collect();
                code.shown = lines.join("\n");
            }
        }
        if !package.manifest.mcp_servers.is_empty() {
            let servers = serde_json::to_string(&package.manifest.mcp_servers)?;
            // A variable's default can change what a server starts.
            let defaults = placeholder::all(&servers).filter_map(|used| {
                let default = package.manifest.vars.get(used.name)?.default.as_ref()?;
                Some(format!("{} = {default}", used.name))
            });
            let lines: Vec<String> = [servers.clone()].into_iter().chain(defaults).collect();
            self.add_lines(Effect::Server, format!("MCP servers of {name}"), &lines);
        }
        let servers = package.plugin.iter().flat_map(|plugin| &plugin.lsp_servers);
        let lines: Vec<String> = servers.map(|(_, server)| server.to_string()).collect();
        self.add_lines(Effect::Server, format!("LSP servers of {name}"), &lines);

        let mut config = Config::default();
        config.add_package(package, self.reader)?;
        self.add_lines(
            Effect::Server,
            format!("commands in the config of {name}"),
            &launching("", &config.merged()),
        );
        Ok(())
    }

    /// The commands that its guards run. A variable's default is the package's code too, while a
    /// value that the project gives is not.
    fn add_guard_checks(&mut self, package: &Package) -> Result<()> {
        let packaged = Packaged::read(package, self.reader)?;
        let defaults = packaged.with_defaults(package)?;
        for (guard, by_default) in packaged.as_written()?.into_iter().zip(defaults) {
            let mut lines = Vec::new();
            for (when, check, by_default) in [
                ("after an edit", guard.after_edit, by_default.after_edit),
                ("before a stop", guard.before_stop, by_default.before_stop),
            ] {
                if let Some((check, by_default)) = check.zip(by_default) {
                    lines.push(format!("{when}: {}", check.run));
                    if by_default.run != check.run {
                        lines.push(format!(
                            "unless the project sets a value: {}",
                            by_default.run
                        ));
                    }
                }
            }
            self.add_lines(Effect::Hook, format!("guard {}", guard.id), &lines);
        }
        Ok(())
    }

    /// A hook or server can run any script of its package, and a plugin's skills can too.
    fn add_scripts(&mut self, package: &Package) -> Result<()> {
        let mut hook_files = Vec::new();
        let mut command_lines = String::new();
        for hook in package
            .manifest
            .hooks
            .values()
            .flat_map(|hooks| hooks.iter())
        {
            hook_files.extend(
                hook.file
                    .as_ref()
                    .and_then(|file| package.path_in("hooks", file).ok()),
            );
            command_lines += hook.command.as_deref().unwrap_or_default();
        }
        command_lines += &serde_json::to_string(&package.manifest.mcp_servers)?;

        let tree = &package.source.tree;
        let runs_in_place = runs_in_place(package);
        for file in tree.everything(&package.folder) {
            // Otherwise a skill's scripts run only as outputs, which are listed as such.
            if file.starts_with("skills/") && !runs_in_place {
                continue;
            }
            let path = package.path(&file)?;
            let data = tree.listed_data(&path, self.reader)?;
            let is_named =
                hook_files.contains(&path) || command_lines.contains(&format!("/{file}"));
            if is_named || is_script(&file, &data) {
                self.add_script(&path, &data);
            }
        }
        Ok(())
    }

    fn add_shared_helpers(&mut self, source: &Source) -> Result<()> {
        for path in source.tree.everything("") {
            if ["packages/", "facets/", "."]
                .iter()
                .any(|start| path.starts_with(start))
            {
                continue;
            }
            let data = source.tree.listed_data(&path, self.reader)?;
            if is_script(&path, &data) {
                self.add_script(&path, &data);
            }
        }
        Ok(())
    }

    fn add_output(&mut self, output: &Output) {
        if let Some(grant) = self.clients.iter().find_map(|client| client.grant(output)) {
            let hash = text::hash(grant.agreed_text.as_bytes());
            let is_hook = output.slot.to_string().contains("#/hooks/");
            self.code.insert(
                grant.label,
                Code {
                    effect: if is_hook {
                        Effect::Hook
                    } else {
                        Effect::Grants
                    },
                    hash,
                    shown: grant.shown,
                    script: None,
                },
            );
            return;
        }
        let path = &output.slot.path;
        let is_definition = layout::item_at(path).is_some_and(|(kind, _)| kind != Kind::Rule);
        if let Some(data) = output.data()
            && !is_definition
            && is_script(path, data)
        {
            self.add_script(path, data);
        }
    }
}

pub fn is_script(path: &RelPath, data: &FileData) -> bool {
    let extension = path.extension();
    // What a hook reads in as code need not look like a script.
    let is_beside_hooks = path.trim_start_matches(".claude/").starts_with("hooks/")
        && !matches!(&*extension, "md" | "json");
    data.is_executable()
        || is_beside_hooks
        || data.shebang() != Shebang::Absent
        || SCRIPT_EXTENSIONS.contains(&&*extension)
}

fn without_empty_matcher(summary: &str) -> &str {
    let rest = summary.strip_prefix("on ``: ");
    rest.or(summary.strip_prefix("on `` ")).unwrap_or(summary)
}

/// Each of the launching keys in a config, as a line.
fn launching(prefix: &str, config: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for (key, value) in config.as_object().into_iter().flatten() {
        if LAUNCHING_KEYS.contains(&key.as_str()) {
            lines.push(format!("{prefix}{key}: {value}"));
        } else {
            lines.extend(launching(&format!("{prefix}{key}."), value));
        }
    }
    lines
}
