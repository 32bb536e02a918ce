//! Finds a plugin's skills, agents and commands.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use super::PluginReader;
use crate::base::lenient::List;
use crate::source::marketplace;
use crate::source::tree::Node;

impl PluginReader<'_> {
    /// The `SKILL.md` of each skill.
    pub(super) fn skills(&mut self) -> Result<List<String>> {
        let mut found = BTreeSet::new();
        for path in self.paths("skills")? {
            let mut children = Vec::new();
            if !path.is_empty() {
                let folder = self.package.path(&path)?;
                children = self.package.source.tree.folders(&folder, self.reader)?;
            }

            // A path is one skill, or else a folder of skills.
            let own = format!("./{}/SKILL.md", path.trim_end_matches("/SKILL.md"));
            if self.node(&own)? == Node::File {
                found.insert(own);
                continue;
            }
            for child in children {
                let file = format!("./{path}/{child}/SKILL.md");
                if self.is(&file, Node::File) {
                    found.insert(file);
                }
            }
        }

        if found.is_empty() && self.node("SKILL.md")? == Node::File {
            found.insert("./SKILL.md".into());
        }
        Ok(List(found.into_iter().collect()))
    }

    /// The files of the `agents` or the `commands`.
    pub(super) fn markdown_files(&mut self, key: &str) -> Result<List<String>> {
        let paths = self.paths(key)?;
        // In a plugin that is one skill, a folder of that name belongs to the skill.
        if self.is("SKILL.md", Node::File) {
            return Ok(List::default());
        }

        let tree = &self.package.source.tree;
        let mut found = BTreeSet::new();
        for path in paths.into_iter().filter(|path| !path.is_empty()) {
            for file in tree.files_even_ignored(&self.package.path(&path)?, self.reader)? {
                if file.extension() == "md" && file.name() != "README.md" {
                    found.insert(format!("{path}/{file}"));
                }
            }
            if self.node(&path)? == Node::File {
                found.insert(path);
            }
        }
        Ok(List(found.into_iter().collect()))
    }

    /// The paths that the manifests list under a key, and the usual folder of that name.
    fn paths(&mut self, key: &str) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for given in self.listed(key).into_iter().filter_map(Value::as_str) {
            let path = marketplace::inner_folder(given)?;
            if !path.is_empty() && self.is(&path, Node::Absent) {
                self.uncarried
                    .push(format!("`{path}`, which is listed but does not exist"));
            }
            paths.push(path);
        }

        // Plugins that share one tree get only what their marketplace's entries list.
        let entry = self.manifests.last();
        // Listed skills add to the usual folder. Listed agents and commands take its place.
        let is_replaced = key != "skills" && self.manifests.iter().any(|it| it.get(key).is_some());
        if !is_replaced && entry.is_none_or(|entry| entry.get(key).is_none()) {
            paths.push(key.into());
        }
        Ok(paths)
    }

    fn is(&self, inner: &str, wanted: Node) -> bool {
        self.node(inner).is_ok_and(|node| node == wanted)
    }
}
