//! Finds a plugin's skills, agents, commands and further files.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;

use super::PluginReader;
use crate::base::lenient::List;
use crate::base::path::RelPath;
use crate::base::text;
use crate::catalog::package::Extra;
use crate::clients::claude::MCP_FILE;
use crate::model::item::Kind;
use crate::source::marketplace::{self, Shape};
use crate::source::skills;
use crate::source::tree::Node;

const ROOT_SKILL: &str = "./SKILL.md";
/// The key in a manifest, the folder here and under `.claude/`, and the files' extension.
const CLIENTS_FOLDERS: [(&str, &str, &str); 2] = [
    ("workflows", "workflows", "js"),
    ("outputStyles", "output-styles", "md"),
];

impl PluginReader<'_> {
    /// The `SKILL.md` of each skill.
    pub(super) fn skills(&mut self) -> Result<List<String>> {
        let mut found = BTreeSet::new();
        for path in self.paths("skills", "skills")? {
            // A path is one skill, or else a folder of skills.
            let own = format!("./{}/SKILL.md", path.trim_end_matches("/SKILL.md"));
            if self.node(&own)? == Node::File {
                found.insert(own);
                continue;
            }
            if path.is_empty() {
                continue;
            }
            let folder = self.package.path(&path)?;
            let mut below = Vec::new();
            skills::collect(&self.package.source.tree, &folder, self.reader, &mut below)?;
            let mut deeper = Vec::new();
            for child in below.iter().filter_map(|it| it.inside(&folder)) {
                if child.contains('/') || child.starts_with('.') {
                    deeper.push(child);
                } else {
                    found.insert(format!("./{path}/{child}/SKILL.md"));
                }
            }
            deeper.sort_unstable();
            self.note_skills(&deeper, "which the client does not load from there either");
        }

        if found.is_empty() && self.node(ROOT_SKILL)? == Node::File {
            found.insert(ROOT_SKILL.into());
        }
        Ok(List(found.into_iter().collect()))
    }

    /// The same for a repository, in which nothing lists them.
    pub(super) fn searched_skills(&mut self) -> Result<List<String>> {
        let has_root_skill = self.is(ROOT_SKILL, Node::File);
        if has_root_skill && !self.is("skills", Node::Folder) {
            return Ok(List(vec![ROOT_SKILL.into()]));
        }
        let found = self.package.source.skills(self.reader)?;
        let aside: Vec<&str> = found.passed_over.iter().map(|it| &**it).collect();
        self.note_skills(
            &aside,
            "taken for a copy, a translation, a template or test material; \
             to install one, end the address in its folder",
        );

        let mut files = Vec::new();
        for skill in &found.skills {
            files.push(format!("./{}/SKILL.md", skill.folder));
            if skill.name != skill.folder.name() {
                let names = &mut self.plugin.skill_names;
                names.insert(skill.folder.to_string(), skill.name.clone());
            }
        }
        if has_root_skill && files.is_empty() {
            files.push(ROOT_SKILL.into());
        } else if has_root_skill {
            self.lose("the SKILL.md in its root, beside its other skills");
        }
        Ok(List(files))
    }

    /// In a repository that is searched for skills, what else a client could load.
    pub(super) fn note_what_lies_beside_skills(&mut self) -> Result<()> {
        let mut homes = BTreeSet::from([".claude"]);
        for skill in &self.package.source.skills(self.reader)?.skills {
            homes.extend(skill.folder.split_once("/skills/").map(|(home, _)| home));
        }
        for home in homes {
            let mut parts = vec!["agents", "commands", "hooks"];
            parts.retain(|part| self.is(&format!("{home}/{part}"), Node::Folder));
            if !parts.is_empty() {
                let parts = parts.join(" and ");
                self.lose(format!(
                    "the {parts} in {home}/; for those, end the address in that folder"
                ));
            }
        }
        if self.is(MCP_FILE, Node::File) {
            self.lose(format!(
                "the servers in its {MCP_FILE}, which are for work on that repository"
            ));
        }
        Ok(())
    }

    fn note_skills(&mut self, folders: &[&str], reason: &str) {
        if !folders.is_empty() {
            self.lose(format!("{}, {reason}", text::first_few(folders, 5)));
        }
    }

    /// The files that define the agents or the commands. The others beside them become extras.
    pub(super) fn markdown_files(&mut self, kind: Kind) -> Result<List<String>> {
        let paths = self.paths(kind.folder(), kind.folder())?;
        // In a repository that is one skill, a folder of that name belongs to the skill.
        if self.plugin.shape != Shape::Plugin && self.is(ROOT_SKILL, Node::File) {
            return Ok(List::default());
        }

        let mut found = BTreeSet::new();
        for file in self.files_in(&paths)? {
            if file.extension() == "md" && file.name() != "README.md" {
                found.insert(file.to_string());
            } else if file.extension() != "md" && file.inside(kind.folder()).is_some() {
                let from = self.package.path(&file)?;
                self.plugin.extras.push(Extra { from, to: file });
            } else if file.extension() != "md" {
                self.lose(format!("`{file}`, which is no Markdown"));
            }
        }
        Ok(List(found.into_iter().collect()))
    }

    pub(super) fn add_workflows_and_styles(&mut self) -> Result<()> {
        for (key, folder, extension) in CLIENTS_FOLDERS {
            let paths = self.paths(key, folder)?;
            for file in self.files_in(&paths)? {
                if file.extension() == extension && file.name() != "README.md" {
                    self.plugin.extras.push(Extra {
                        from: self.package.path(&file)?,
                        to: RelPath::known(folder).join(file.name())?,
                    });
                }
            }
        }
        Ok(())
    }

    /// Each path is a file or a folder of the plugin.
    pub(super) fn files_in(&self, paths: &[String]) -> Result<BTreeSet<RelPath>> {
        let tree = &self.package.source.tree;
        let mut found = BTreeSet::new();
        for path in paths.iter().filter(|path| !path.is_empty()) {
            let given = RelPath::new(path)?;
            for file in tree.files_even_ignored(&self.package.path(path)?, self.reader)? {
                found.insert(given.join(&file)?);
            }
            if self.node(path)? == Node::File {
                found.insert(given);
            }
        }
        Ok(found)
    }

    /// The paths that the manifests list under a key, and the usual folder.
    fn paths(&mut self, key: &str, usual: &str) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for given in self.listed(key).into_iter().filter_map(Value::as_str) {
            let path = marketplace::inner_folder(given)?;
            if !path.is_empty() && self.is(&path, Node::Absent) {
                self.lose(format!("`{path}`, which is listed but does not exist"));
            }
            paths.push(path);
        }

        // Plugins that share one tree get only what their marketplace's entries list.
        let entry = self.manifests.last();
        // Listed skills add to the usual folder. Other lists take its place.
        let is_replaced = key != "skills" && self.manifests.iter().any(|it| it.get(key).is_some());
        if !is_replaced && entry.is_none_or(|entry| entry.get(key).is_none()) {
            paths.push(usual.into());
        }
        Ok(paths)
    }

    pub(super) fn is(&self, inner: &str, wanted: Node) -> bool {
        self.node(inner).is_ok_and(|node| node == wanted)
    }
}
