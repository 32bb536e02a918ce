//! Turns what was made by hand in a project into one package. What orchex owns there, and `*.local.*`, is left out.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::{Files, hook_files};
use crate::base::disk::{FILE_LIMIT, Reader};
use crate::base::edit::{self};
use crate::base::json;
use crate::base::path::RelPath;
use crate::catalog::manifest::{self, UNLESS_PRESENT};
use crate::clients::claude::layout;
use crate::guard::protected;
use crate::model::item::Kind;
use crate::model::place::Place;
use crate::model::slot::Slot;
use crate::project::lock::Lock;
use crate::project::{Project, SETTINGS};
use crate::source::tree;

struct Import<'a> {
    project: &'a Project,
    reader: &'a Reader,
    name: &'a str,
    lock: Lock,
    manifest: Value,
    /// Each path in the package, with the project's file that it is a copy of.
    files: BTreeMap<RelPath, RelPath>,
}

pub fn package(project: &Project, name: &str, reader: &Reader) -> Result<Files> {
    let manifest = json!({ "name": name, "version": "0.1.0", "description": "Imported from a hand-made .claude/" });
    let mut import = Import {
        project,
        reader,
        name,
        lock: Lock::load(project, reader)?.unwrap_or_default(),
        manifest,
        files: BTreeMap::new(),
    };
    for folder in Kind::ALL.map(Kind::folder).into_iter().chain(["hooks"]) {
        import.take(folder)?;
    }
    import.settings()?;
    import.servers()?;
    if import
        .manifest
        .as_object()
        .is_none_or(|manifest| manifest.len() == 3)
    {
        bail!(
            "{} has nothing hand-made to import: no skill, rule, agent, command, hook, permission or MCP server",
            project.root.display()
        );
    }
    let home = RelPath::known("packages").join(name)?;
    let mut files = vec![(
        home.join("manifest.json")?,
        format!("{:#}\n", import.manifest).into(),
    )];
    for (file, from) in import.files {
        let blob = reader.blob(&project.path(&from), FILE_LIMIT)?;
        files.push((
            home.join(&file)?,
            blob.with_context(|| format!("{from} vanished while it was read; run again"))?,
        ));
    }
    Ok(files)
}

impl Import<'_> {
    fn list(&mut self, keys: &[impl AsRef<str>], item: Value) {
        let mut items = json::at(&self.manifest, keys)
            .and_then(Value::as_array)
            .cloned()
            .unwrap_or_default();
        if !items.contains(&item) {
            items.push(item);
            json::merge(&mut self.manifest, &json::nest(keys, items.into()));
        }
    }

    fn is_ours(&self, file: &'static str, place: Place) -> bool {
        self.lock
            .get(&Slot {
                path: RelPath::known(file),
                place: Some(place),
            })
            .is_some_and(|record| !record.adopted)
    }

    /// A file or folder below `.claude/`. Links are followed: dotfiles are the user's own.
    fn take(&mut self, inner: &str) -> Result<()> {
        let (claude, start) = (
            self.project.path(".claude"),
            self.project.path(&format!(".claude/{inner}")),
        );
        let walk = walkdir::WalkDir::new(&start)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter();
        for entry in walk
            .filter_entry(|entry| !tree::is_litter(entry.path()))
            .filter(|_| start.exists())
        {
            let entry = entry.with_context(|| format!("cannot import {}", start.display()))?;
            let file = RelPath::below(&claude, entry.path())?;
            let installed = file.under(".claude");
            if !entry.file_type().is_file()
                || file.is_local()
                || self.lock.files.contains_key(&installed)
            {
                continue;
            }
            if protected::secret(entry.path()).is_some() {
                self.reader
                    .warn(format!("{installed} is not imported, as it may hold secrets; each project needs its own"));
                continue;
            }
            let skill = file.ancestors().find(|folder| {
                folder.starts_with("skills/")
                    && folder.matches('/').count() == 1
                    && **folder != *file
            });
            match (skill, layout::item_at(&installed)) {
                (Some(skill), _)
                    if self
                        .lock
                        .files
                        .contains_key(&RelPath::new(&format!(".claude/{skill}/SKILL.md"))?) =>
                {
                    continue;
                }
                (Some(skill), _) => self.list(&["skills"], skill.into()),
                (_, Some((kind, _))) => self.list(&[kind.folder()], json!(file)),
                _ => self.list(&["assets"], json!(file)),
            }
            self.files.insert(file, installed);
        }
        Ok(())
    }

    fn document(&self, file: &str) -> Result<Value> {
        edit::json::read(
            file,
            &self
                .reader
                .text(&self.project.path(file))?
                .unwrap_or_default(),
        )
    }

    fn settings(&mut self) -> Result<()> {
        let settings = self.document(SETTINGS)?;
        for (keys, value) in json::leaves(&settings)
            .into_iter()
            .filter(|(keys, _)| !keys.is_empty())
        {
            let items = value.as_array().into_iter().flatten();
            match &*keys[0] {
                "hooks" if keys.len() == 2 => items
                    .into_iter()
                    .try_for_each(|group| self.hook(&keys[1], group))?,
                "permissions" | "sandbox" if value.is_array() => {
                    let theirs: Vec<&Value> = items
                        .filter(|item| {
                            !self.is_ours(SETTINGS, Place::Item(keys.clone(), json::plain(item)))
                        })
                        .collect();
                    for item in theirs {
                        self.list(&keys, item.clone());
                    }
                }
                "permissions" | "sandbox"
                    if value.is_object() || self.is_ours(SETTINGS, Place::Key(keys.clone())) => {}
                "permissions" | "sandbox" => {
                    json::merge(&mut self.manifest, &json::nest(&keys, value.clone()))
                }
                "$schema" | "hooks" => {}
                other => self.reader.warn(format!(
                    "{SETTINGS}: `{other}` is not imported; a package cannot carry it"
                )),
            }
        }
        Ok(())
    }

    /// Kept word for word, so that in this project the package finds the hook already there and adds no second one.
    fn hook(&mut self, event: &str, group: &Value) -> Result<()> {
        let mut group = group.clone();
        let is_orchex = |handler: &Value| {
            handler["command"].as_str().is_some_and(|command| {
                command.starts_with("orchex hook ") || command.starts_with("orchex sync ")
            })
        };
        let Some(handlers) = group.get_mut("hooks").and_then(Value::as_array_mut) else {
            self.reader.warn(format!(
                "{SETTINGS}: a flat {event} hook is not imported, since it never ran; `orchex doctor --fix` repairs it"
            ));
            return Ok(());
        };
        handlers.retain(|handler| !is_orchex(handler));
        let handlers = handlers.clone();
        if handlers.is_empty()
            || self.is_ours(
                SETTINGS,
                Place::item(&["hooks", event], &json::hash(&group)),
            )
        {
            return Ok(());
        }
        for (index, handler) in handlers.iter().enumerate() {
            if self.carry_files(event, &mut group["hooks"][index])? {
                group[UNLESS_PRESENT] = manifest::command_line(handler).into();
            }
        }
        self.list(&["settings_hooks", event], group);
        Ok(())
    }

    /// Takes the files that a handler names. Returns whether it had to be pointed at a copy.
    fn carry_files(&mut self, event: &str, handler: &mut Value) -> Result<bool> {
        let (mut moved, mut left) = (BTreeSet::new(), BTreeSet::new());
        for word in hook_files::words(handler) {
            let Some(file) = RelPath::new(&word.text)
                .ok()
                .filter(|file| self.project.path(file).is_file())
            else {
                if std::path::Path::new(&word.text).starts_with(&self.project.root) {
                    self.reader.warn(format!(
                        "a {event} hook names {}; write \"$CLAUDE_PROJECT_DIR\"/… so that it works elsewhere",
                        word.text
                    ));
                }
                continue;
            };
            match file.inside(".claude") {
                Some(inner) if !manifest::is_reserved(inner) && !file.is_local() => {
                    // A script may load its neighbours.
                    let folder = inner.rsplit_once('/').filter(|_| word.is_run);
                    self.take(folder.map_or(inner, |(folder, _)| folder))?;
                }
                None if word.is_run && hook_files::is_hand_made(&file) => _ = moved.insert(file),
                _ => _ = left.insert(file),
            }
        }
        let mut is_repointed = false;
        for file in moved {
            // A package writes only below `.claude/`.
            let copy = RelPath::known("hooks").join(self.name)?.join(&file)?;
            if !hook_files::repoint(handler, &file, &copy.under(".claude"))? {
                left.insert(file);
                continue;
            }
            self.reader.warn(format!(
                "the {event} hook's {file} will run as .claude/{copy}; add the files that it loads to `assets`"
            ));
            self.list(&["assets"], json!(copy));
            left.remove(&file);
            self.files.insert(copy, file);
            is_repointed = true;
        }
        for file in left {
            self.reader.warn(format!(
                "a {event} hook uses {file}, which is not imported; each project needs its own"
            ));
        }
        Ok(is_repointed)
    }

    fn servers(&mut self) -> Result<()> {
        let config = self.document(".mcp.json")?;
        for (name, server) in config["mcpServers"].as_object().into_iter().flatten() {
            if self.is_ours(".mcp.json", Place::key(&["mcpServers", name])) {
                continue;
            }
            for (keys, value) in json::leaves(server) {
                let pair = format!(
                    "{}={}",
                    keys.last().map_or("", |key| key),
                    json::plain(value)
                );
                if !pair.contains("${") && crate::log::excerpt(&pair, 2000).contains("[masked]") {
                    self.reader.warn(format!(
                        ".mcp.json: `{name}.{}` looks like a secret; make it a ${{VAR}} before you publish the package",
                        keys.join(".")
                    ));
                }
            }
            self.manifest["mcp_servers"][name] = server.clone();
        }
        Ok(())
    }
}
