//! Which formatters and linters a project has configured in its root.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::base::decode::Text;
use crate::base::disk::TEXT_LIMIT;
use crate::base::edit::block;
use crate::base::path::RelPath;
use crate::project::tool_files::{DPRINT_CONFIGS, MARKDOWNLINT_IGNORE, PRETTIER_IGNORE};
use crate::resolve::Resolved;

const PRETTIER_CONFIGS: [&str; 2] = [".prettierrc", "prettier.config."];
const MARKDOWNLINT_CONFIGS: [&str; 3] =
    [".markdownlint.", ".markdownlintrc", ".markdownlint-cli2."];

pub struct Tools {
    pub prettier: bool,
    /// Either of its two commands, which share their rules' file.
    pub markdownlint: bool,
    /// Its config file.
    pub dprint: Option<&'static str>,
}

/// The names in the project's root, each with whether it is a link.
pub struct Root<'a> {
    resolved: &'a Resolved,
    names: BTreeMap<String, bool>,
}

impl<'a> Root<'a> {
    /// The folder's one stamp stands in the stat cache for the dozens of names that a config may
    /// have.
    pub fn list(resolved: &'a Resolved) -> Result<Self> {
        let folder = &resolved.project.root;
        let mut names = BTreeMap::new();
        if resolved.reader.stat(folder)?.is_some() {
            let entries = fs::read_dir(folder)
                .with_context(|| format!("cannot list {}", folder.display()))?;
            for entry in entries.flatten() {
                let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
                names.insert(entry.file_name().to_string_lossy().into(), is_link);
            }
        }
        Ok(Self { resolved, names })
    }

    pub fn is_link(&self, name: &str) -> bool {
        self.names.get(name) == Some(&true)
    }

    pub fn tools(&self) -> Tools {
        let programs = self.programs();
        let uses = |names: &[&str]| programs.iter().any(|it| names.contains(&it.as_str()));
        Tools {
            prettier: self.has_config(&PRETTIER_CONFIGS)
                || self.has_own_lines(PRETTIER_IGNORE)
                || uses(&["prettier"]),
            markdownlint: self.has_config(&MARKDOWNLINT_CONFIGS)
                || self.has_own_lines(MARKDOWNLINT_IGNORE)
                || uses(&["markdownlint", "markdownlint-cli", "markdownlint-cli2"]),
            dprint: DPRINT_CONFIGS
                .into_iter()
                .find(|name| self.names.contains_key(*name)),
        }
    }

    /// A personal file does not count, since the outputs are committed.
    fn has_config(&self, prefixes: &[&str]) -> bool {
        let mut shared = self.names.keys().filter(|name| !name.contains(".local"));
        shared.any(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
    }

    /// Our own block is no sign of a tool, or it would never go.
    fn has_own_lines(&self, name: &'static str) -> bool {
        let own = block::outside(&RelPath::known(name), &self.text(name));
        own.is_ok_and(|own| !own.trim().is_empty())
    }

    /// What `package.json` configures, depends on or runs, and the ids of pre-commit's hooks.
    fn programs(&self) -> Vec<String> {
        let manifest: Value = serde_json::from_str(&self.text("package.json")).unwrap_or_default();
        let mut programs = Vec::new();
        for section in [
            &manifest,
            &manifest["dependencies"],
            &manifest["devDependencies"],
        ] {
            if let Some(section) = section.as_object() {
                programs.extend(section.keys().cloned());
            }
        }
        if let Some(scripts) = manifest["scripts"].as_object() {
            for script in scripts.values().filter_map(Value::as_str) {
                programs.extend(script.split([' ', '@']).map(String::from));
            }
        }
        for line in self.text(".pre-commit-config.yaml").lines() {
            if let Some(id) = line.trim_start_matches([' ', '-']).strip_prefix("id:") {
                let id = id.split_whitespace().next().unwrap_or_default();
                programs.push(id.trim_matches(['"', '\'']).trim_end_matches("-fix").into());
            }
        }
        programs
    }

    /// Empty where the file cannot be read: that is for its own tool to report.
    fn text(&self, name: &str) -> String {
        if !self.names.contains_key(name) {
            return String::new();
        }
        let path = self.resolved.project.path(name);
        match self.resolved.reader.blob(&path, TEXT_LIMIT) {
            Ok(Some(blob)) => Text::lossy(&blob.bytes).content,
            _ => String::new(),
        }
    }
}
