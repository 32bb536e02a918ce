//! Turns what was made by hand in a project into one package.
//!
//! What orchex owns there is left out, and so are `*.local.*` files.

mod facets;
mod guards;
mod hook_files;
mod hooks;
mod settings;

use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::Value;
use walkdir::WalkDir;

use super::{Files, scaffold};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{FILE_LIMIT, Reader};
use crate::base::json;
use crate::base::path::RelPath;
use crate::clients::claude::layout;
use crate::guard::protected;
use crate::model::item::Kind;
use crate::project::Project;
use crate::project::lock::Lock;
use crate::source::tree;

const DESCRIPTION: &str = "Imported from a hand-made .claude/";

pub struct Imported {
    /// Relative to the catalog's root.
    pub files: Files,
    pub warnings: Vec<Diagnostic>,
}

pub fn package(project: &Project, name: &str) -> Result<Imported> {
    let reader = Reader::default();
    let mut import = Import {
        project,
        reader: &reader,
        name,
        lock: Lock::load(project, &reader)?.unwrap_or_default(),
        contents: json::Map::new().into(),
        listed: HashSet::new(),
        copies: BTreeMap::new(),
        facets: Files::new(),
    };
    for kind in Kind::ALL {
        import.take(kind.folder())?;
    }
    import.take("hooks")?;
    import.take_settings()?;
    import.take_servers()?;
    import.take_guards()?;
    import.take_facets()?;
    import.warn_of_the_rest();

    Ok(Imported {
        files: import.into_files()?,
        warnings: reader.take_warnings(),
    })
}

struct Import<'a> {
    project: &'a Project,
    reader: &'a Reader,
    name: &'a str,
    lock: Lock,
    /// The keys of the manifest that list what has been taken, in the order in which it was found.
    contents: Value,
    /// Each item of those lists, with the keys of its list.
    listed: HashSet<(Vec<String>, Value)>,
    /// Each path in the package, with the project's file that it is a copy of.
    copies: BTreeMap<RelPath, RelPath>,
    /// These lie beside the packages.
    facets: Files,
}

impl Import<'_> {
    /// Takes a file or folder below `.claude/`. Links are followed, as to the user's dotfiles.
    fn take(&mut self, inner: &str) -> Result<()> {
        let claude = self.project.path(".claude");
        let start = self.project.path(&format!(".claude/{inner}"));
        if !start.exists() {
            return Ok(());
        }

        let walk = WalkDir::new(&start)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| !tree::is_litter(entry.path()));
        for entry in walk {
            let entry = entry.with_context(|| format!("cannot import {}", start.display()))?;
            let file = RelPath::below(&claude, entry.path())?;
            if entry.file_type().is_file() {
                self.take_file(file, entry.path())?;
            }
        }
        Ok(())
    }

    /// `file` is relative to `.claude/`.
    fn take_file(&mut self, file: RelPath, on_disk: &Path) -> Result<()> {
        let original = file.under(".claude");
        if file.is_local() || self.lock.files.contains_key(&original) {
            return Ok(());
        }
        if protected::secret(on_disk).is_some() {
            let message = format!("{original} is not imported, as it may hold secrets");
            self.reader.warn(not_shared(message));
            return Ok(());
        }

        if let Some(skill) = skill_folder(&file) {
            // A file that the user added to one of our skills does not make it the user's skill.
            let main_file = RelPath::new(&format!(".claude/{skill}/SKILL.md"))?;
            if self.lock.files.contains_key(&main_file) {
                return Ok(());
            }
            self.list(&[Kind::Skill.folder()], skill.into());
        } else {
            let key = layout::item_at(&original).map_or("assets", |(kind, _)| kind.folder());
            self.list(&[key], file.to_string().into());
        }
        self.copies.insert(file, original);
        Ok(())
    }

    /// Adds an item to a list of the manifest, unless it is there.
    fn list(&mut self, keys: &[impl AsRef<str>], item: Value) {
        let keys: Vec<String> = keys.iter().map(|key| key.as_ref().to_owned()).collect();
        if !self.listed.insert((keys.clone(), item.clone())) {
            return;
        }
        let mut list = &mut self.contents;
        for key in &keys {
            list = &mut list[key.as_str()];
        }
        if let Some(items) = list.as_array_mut() {
            items.push(item);
        } else {
            *list = Value::Array(vec![item]);
        }
    }

    fn set(&mut self, keys: &[impl AsRef<str>], value: Value) {
        json::merge(&mut self.contents, &json::nest(keys, value));
    }

    /// Names the parts of a harness that no package holds.
    fn warn_of_the_rest(&self) {
        for path in [".claude/CLAUDE.md", ".claude/output-styles"] {
            if self.project.path(path).exists() {
                let message = format!("{path} is left out, because a package cannot carry it");
                self.reader.warn(Diagnostic::new(Code::Loss, message));
            }
        }
    }

    fn into_files(self) -> Result<Files> {
        let Some(contents) = self.contents.as_object().filter(|keys| !keys.is_empty()) else {
            let message = format!(
                "{} has nothing hand-made to import: \
                 no skill, rule, agent, command, hook, guard, permission or MCP server",
                self.project.root.display()
            );
            bail!(Diagnostic::new(Code::Missing, message));
        };

        let folder = RelPath::known("packages").join(self.name)?;
        let mut files = vec![scaffold::manifest(self.name, DESCRIPTION, contents)?];
        for (copy, original) in &self.copies {
            let Some(blob) = self.reader.blob(&self.project.path(original), FILE_LIMIT)? else {
                let message = format!("{original} vanished while it was read");
                bail!(Diagnostic::new(Code::Missing, message).help("run again"));
            };
            files.push((folder.join(copy)?, blob));
        }
        files.extend(self.facets);
        Ok(files)
    }
}

/// `skills/NAME`, for a file at any depth in that folder.
fn skill_folder(file: &RelPath) -> Option<String> {
    let skills = Kind::Skill.folder();
    let (name, _) = file.inside(skills)?.split_once('/')?;
    Some(format!("{skills}/{name}"))
}

/// The warning for a file that the package needs and does not bring.
fn not_shared(message: impl Display) -> Diagnostic {
    Diagnostic::new(Code::Loss, message).help("each project needs its own")
}
