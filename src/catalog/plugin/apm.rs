//! Reads a package of APM, which keeps its content in `.apm/`.

use anyhow::Result;
use serde_json::{Value, json};

use super::PluginReader;
use crate::base::disk::Reader;
use crate::base::lenient::List;
use crate::base::path::RelPath;
use crate::base::{text, yaml};
use crate::catalog::manifest::Manifest;
use crate::source::marketplace::APM_FOLDER;
use crate::source::skills;
use crate::source::tree::Tree;

const MANIFEST: &str = "apm.yml";
const CARRIED: [&str; 7] = [
    "skills",
    "agents",
    "chatmodes",
    "prompts",
    "commands",
    "instructions",
    "hooks",
];

/// What `apm.yml` says, with the files of hooks under the key that a plugin's manifest has for them.
pub fn manifest(tree: &Tree, reader: &Reader) -> Result<Value> {
    let text = tree.text(&RelPath::known(MANIFEST), reader)?;
    let stated = yaml::parse_loosely(&text.unwrap_or_default(), tree.show(MANIFEST))?;
    let folder = format!("{APM_FOLDER}/hooks");
    let files = tree.files_even_ignored(&folder, reader)?;
    let hooks = files.iter().filter(|file| file.extension() == "json");
    Ok(json!({
        "description": stated["description"],
        "version": stated["version"],
        "requires": stated["dependencies"],
        "hooks": hooks.map(|file| format!("{folder}/{file}")).collect::<Vec<_>>(),
    }))
}

impl PluginReader<'_> {
    pub(super) fn add_apm_parts(&mut self, manifest: &mut Manifest) -> Result<()> {
        let tree = &self.package.source.tree;
        let mut found = Vec::new();
        for folder in [&format!("{APM_FOLDER}/skills"), "skills"] {
            skills::collect(tree, folder, self.reader, &mut found)?;
        }
        let mut skills: Vec<String> = found.iter().map(|it| format!("./{it}/SKILL.md")).collect();
        skills.sort();
        self.listing.skills = List(skills);
        self.listing.agents = self.apm_files(&["agents", "chatmodes"])?;
        self.listing.commands = self.apm_files(&["prompts", "commands"])?;
        self.listing.rules = self.apm_files(&["instructions"])?;
        self.add_hooks(manifest)?;

        let mut others = tree.folders(APM_FOLDER, self.reader)?;
        others.retain(|folder| !CARRIED.contains(&folder.as_str()));
        if !others.is_empty() {
            self.lose(format!("{} in {APM_FOLDER}/", text::first_few(&others, 5)));
        }
        let mut lists = self
            .listed("requires")
            .into_iter()
            .filter_map(Value::as_object);
        if lists.any(|it| it.values().any(|list| list.get(0).is_some())) {
            self.lose(format!(
                "the packages and servers that {MANIFEST} depends on"
            ));
        }
        Ok(())
    }

    fn apm_files(&self, folders: &[&str]) -> Result<List<String>> {
        let paths: Vec<String> = folders
            .iter()
            .map(|it| format!("{APM_FOLDER}/{it}"))
            .collect();
        let files = self.files_in(&paths)?;
        let markdown = files.iter().filter(|file| file.extension() == "md");
        Ok(List(markdown.map(ToString::to_string).collect()))
    }
}
