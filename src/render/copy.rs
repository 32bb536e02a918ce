//! The items that are copies of a package's own files.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::builtin::Models;
use super::plugin::text as plugin_text;
use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{FileData, Reader};
use crate::base::path::RelPath;
use crate::base::{conflict, frontmatter};
use crate::catalog::manifest;
use crate::catalog::package::Package;
use crate::catalog::plugin::{self, names::WORKFLOWS};
use crate::model::item::{self, Item, Kind, Scope};
use crate::model::output::{Origin, Part, Role};
use crate::resolve::config::Config;
use crate::source::BUILTIN;
use crate::source::tree::Node;

pub struct Copier<'a> {
    pub package: &'a Package,
    pub reader: &'a Reader,
    pub models: &'a Models,
    pub scope: Scope,
}

/// The origin of what a package's manifest itself defines.
pub fn origin_in(package: &Package) -> Origin {
    Origin {
        package: Some(package.name.clone()),
        source: Some(package.source.name.clone()),
        ..Origin::default()
    }
}

impl Copier<'_> {
    /// A file or folder that the manifest lists under `kind`.
    pub fn listed(&self, kind: Kind, path: &RelPath, node: Node) -> Result<Vec<Item>> {
        let build: Arc<str> = self.package.source.tree.show(path).into();
        let mut items = self.copies(kind, path, node)?;
        for item in &mut items {
            Arc::make_mut(&mut item.origin).build = Some(build.clone());
        }
        Ok(items)
    }

    fn copies(&self, kind: Kind, path: &RelPath, node: Node) -> Result<Vec<Item>> {
        let package = self.package;
        let home = RelPath::known(kind.folder());
        if package.plugin.is_some() {
            return self.of_plugin(kind, path);
        }
        // Rules, agents and commands keep their subfolders.
        let in_package = path.inside(&package.folder).unwrap_or(path);
        let keeps_its_place = in_package.split('/').next() == Some(kind.folder());
        let target = if keeps_its_place {
            RelPath::new(in_package)?
        } else {
            home.join(path.name())?
        };

        // A skill loads only from the top level, and from a file called SKILL.md.
        match (kind, node) {
            (Kind::Skill, Node::File) if path.name() != "SKILL.md" => {
                self.file(path, &home.join(path.stem())?.join("SKILL.md")?)
            }
            (Kind::Skill, _) if target != home => {
                let folder = if node == Node::File {
                    path.ancestors().nth(1).unwrap_or_default()
                } else {
                    path
                };
                let name = if folder == package.folder {
                    &package.name
                } else {
                    folder.rsplit('/').next().unwrap_or(folder)
                };
                self.folder(folder, &home.join(name)?)
            }
            (_, Node::Folder) => self.folder(path, &target),
            _ => self.file(path, &target),
        }
    }

    /// A plugin lists the one file that defines each item.
    fn of_plugin(&self, kind: Kind, file: &RelPath) -> Result<Vec<Item>> {
        let name = self.package.name_of(kind, file);
        let home = RelPath::known(kind.folder());
        if kind != Kind::Skill {
            return self.file(file, &home.join(&format!("{name}.md"))?);
        }
        let folder = file.ancestors().nth(1).unwrap_or_default();
        let mut items = self.folder(folder, &home.join(&name)?)?;
        // With a manifest, the client would load the folder as a plugin, hooks and all.
        items.retain(|item| !item.name.starts_with(&format!("{name}/.claude-plugin/")));

        let is_renamed = self.package.skill_name_for(folder).is_some();
        for item in items.iter_mut().filter(|it| is_renamed && it.name == name) {
            item.body
                .edit(|text| frontmatter::set(text, "name", &*name))?;
        }
        Ok(items)
    }

    /// A plugin's workflows, output styles, and files beside its agents and commands.
    pub fn extras(&self) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for extra in self.package.plugin.iter().flat_map(|plugin| &plugin.extras) {
            if !self
                .package
                .source
                .tree
                .is_ignored(&extra.from, self.reader)?
            {
                items.extend(self.file(&extra.from, &extra.to)?);
            }
        }
        items.extend(super::plugin::lsp_servers(self.package, &self.scope));
        Ok(items)
    }

    pub fn file(&self, from: &RelPath, to: &RelPath) -> Result<Vec<Item>> {
        self.package.source.tree.check_confined(from)?;
        Ok(vec![self.adapted(from, to)?])
    }

    fn folder(&self, folder: &str, to: &RelPath) -> Result<Vec<Item>> {
        let tree = &self.package.source.tree;
        let mut items = Vec::new();
        for file in tree.files(folder, self.reader)? {
            let from = RelPath::new(&format!("./{folder}/{file}"))?;
            items.push(self.adapted(&from, &to.join(&file)?)?);
        }
        Ok(items)
    }

    /// An agent gets its configured model, and a plugin's text is made to work outside the plugin.
    fn adapted(&self, from: &RelPath, to: &RelPath) -> Result<Item> {
        let tree = &self.package.source.tree;
        let is_agent = to.inside(Kind::Agent.folder()).is_some() && to.ends_with(".md");
        let is_workflow = to.inside(WORKFLOWS).is_some();
        let is_plugin_text =
            self.package.plugin.is_some() && (to.extension() == "md" || is_workflow);
        if !is_plugin_text && !item::is_main_file(to) {
            let data = tree.listed_data(from, self.reader)?;
            if to.extension() == "md"
                && let Some(blob) = data.load()?
            {
                self.refuse_conflict(from, &blob.bytes)?;
            }
            return Ok(self.item(tree.show(from), to, data));
        }

        let mut blob = tree.listed_blob(from, self.reader)?;
        self.refuse_conflict(from, &blob.bytes)?;
        if (is_agent || is_plugin_text)
            && let Ok(text) = Text::decode(&blob.bytes, from)
        {
            let mut edited = text.content.clone();
            if is_agent && is_plugin_text {
                edited = plugin_text::complete_agent(edited, to, &self.package.name)?;
            }
            if is_agent {
                edited = self.with_model(edited, to.stem());
            }
            if is_plugin_text && to.inside(Kind::Rule.folder()).is_some() {
                edited = plugin_text::with_paths(edited);
            }
            if is_plugin_text && is_workflow {
                let package = self.package;
                edited = plugin::with_plain_tool_names(&edited, &package.name, &package.manifest);
            } else if is_plugin_text {
                edited =
                    plugin_text::adapt(&edited, self.package, item::is_main_file(to), self.reader)?;
            }
            blob.bytes = text.encode(&edited).into();
        }
        Ok(self.item(tree.show(from), to, blob.into()))
    }

    /// A folder source may be in the middle of a merge, and its markers must not reach the model.
    fn refuse_conflict(&self, from: &RelPath, markdown: &[u8]) -> Result<()> {
        let source = &self.package.source;
        if source.name != BUILTIN
            && source.pin.is_none()
            && let Some(line) = conflict::first_line_in_markdown(&String::from_utf8_lossy(markdown))
        {
            bail!(conflict::unresolved(source.tree.show(from), line));
        }
        Ok(())
    }

    fn with_model(&self, agent: String, file_stem: &str) -> String {
        let fields = frontmatter::fields(&agent);
        let name = fields.get("name").and_then(|name| name.as_str());
        match self.models.of_agent(name.unwrap_or(file_stem)) {
            Some(model) => frontmatter::set(&agent, "model", model),
            None => agent,
        }
    }

    /// A file or folder that the manifest lists under `assets`.
    pub fn assets(&self, given: &str) -> Result<Vec<Item>> {
        let tree = &self.package.source.tree;
        let location = || self.package.location(&["assets", given]);
        let path = self.package.path(given)?;
        let inner = RelPath::new(given)?;
        let files = match tree.node(&path, self.reader)? {
            Node::Folder => tree
                .files(&path, self.reader)?
                .iter()
                .map(|file| inner.join(file))
                .collect::<Result<_>>()?,
            Node::File => vec![inner],
            Node::Absent => bail!(
                Diagnostic::new(Code::Missing, format!("`{given}` does not exist"))
                    .at(location())
                    .help("add it, or correct the name")
            ),
        };

        let mut items = Vec::new();
        for file in files {
            if manifest::is_reserved(&file) {
                let message = format!(".claude/{file} cannot be an asset");
                bail!(
                    Diagnostic::new(Code::Invalid, message)
                        .at(location())
                        .help("leave it out")
                );
            }
            let from = self.package.path(&file)?;
            let data = if item::is_main_file(&file) {
                tree.blob(&from, self.reader)?.into()
            } else {
                tree.data(&from, self.reader)?
            };
            items.push(self.item(tree.show(&from), &file, data));
        }
        Ok(items)
    }

    /// The package's config files, with the project's overrides in them.
    pub fn config(&self, config: &Config) -> Result<Vec<Item>> {
        for suspect in config.suspect_overrides() {
            self.reader.warn(suspect);
        }
        let mut items = Vec::new();
        for file in config.installed(self.package, self.reader)? {
            let to = RelPath::new(file.path.inside(".claude").unwrap_or(&file.path))?;
            items.push(self.item(file.from, &to, file.blob.into()));
        }
        Ok(items)
    }

    fn item(&self, from: String, to: &RelPath, data: FileData) -> Item {
        let part = Part {
            role: Role::Copy,
            lines: None,
            from,
            source: self.package.source.name.clone(),
            facet: None,
        };
        let origin = Origin {
            parts: [part].into(),
            ..origin_in(self.package)
        };
        Item::from_file(to, data, self.scope.clone(), origin)
    }
}
