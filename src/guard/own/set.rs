//! Loads a project's guards. A fault turns off as few of them as it can.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::home::FOLDER;
use super::index::Index;
use super::{Guard, GuardsFile, Home, Subjects};
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::Reader;
use crate::base::path::RelPath;
use crate::base::{conflict, json, locate, yaml};
use crate::project::Project;
use crate::project::intent::Intent;

pub const FILES: [&str; 2] = [".claude/guards.yaml", ".claude/guards.yml"];

#[derive(Default)]
pub struct GuardSet {
    pub guards: Vec<Guard>,
    /// Those of packages that are disabled.
    pub disabled: Vec<Guard>,
    /// Each names what is off. One faulty guard leaves the others in force.
    pub problems: Vec<Diagnostic>,
    /// Made when the first call is judged. `guards` must not change after that.
    index: OnceCell<Index>,
}

/// The file to which a new guard is added.
pub fn file(project: &Project) -> &'static str {
    FILES
        .into_iter()
        .find(|file| project.path(file).exists())
        .unwrap_or(FILES[0])
}

impl GuardSet {
    pub fn of(guards: Vec<Guard>) -> Self {
        Self {
            guards,
            ..Self::default()
        }
    }

    /// The project's own guards, and those of its packages. These come from the committed files,
    /// and so need no source.
    pub fn load(project: &Project, intent: &Intent, reader: &Reader) -> Self {
        let mut set = Self::of_project(project, reader);
        set.add_folder(FOLDER, project, intent, reader);
        for scope in intent.scopes.keys() {
            set.add_folder(&format!("{scope}/{FOLDER}"), project, intent, reader);
        }
        set
    }

    /// Without those of packages.
    pub fn of_project(project: &Project, reader: &Reader) -> Self {
        let mut set = Self::default();
        for file in FILES {
            set.read(&Home::of_project(file), project, reader);
        }
        set
    }

    pub fn parse(source: &str, file: &str) -> Self {
        Self::parse_in(source, &Home::of_project(file))
    }

    pub fn parse_in(source: &str, home: &Home) -> Self {
        let mut set = Self::default();
        set.add_file(source, home);
        set
    }

    /// The guards that may stop this call, in their order. No other does.
    pub fn candidates(&self, call: &Subjects) -> Vec<&Guard> {
        let index = self.index.get_or_init(|| Index::of(&self.guards));
        let positions = index.candidates(call).into_iter();
        positions.map(|position| &self.guards[position]).collect()
    }

    fn add_folder(&mut self, folder: &str, project: &Project, intent: &Intent, reader: &Reader) {
        let homes = match homes_in(folder, project, reader) {
            Ok(homes) => homes,
            Err(error) => return self.problems.push(file_is_off(error)),
        };
        for home in homes {
            let package = home.package.as_deref().unwrap_or_default();
            if intent.is_disabled(package) {
                let mut off = Self::default();
                off.read(&home, project, reader);
                self.disabled.extend(off.guards);
            } else {
                self.read(&home, project, reader);
            }
        }
    }

    fn read(&mut self, home: &Home, project: &Project, reader: &Reader) {
        match reader.text(&project.path(&home.file)) {
            Ok(Some(source)) => match conflict::first_line(&source) {
                Some(line) => self.add_both_sides(&source, home, line),
                None => self.add_file(&source, home),
            },
            Ok(None) => {}
            Err(error) => self.problems.push(file_is_off(error)),
        }
    }

    /// During a merge, what either branch guards is guarded. Ours wins where both have an id.
    fn add_both_sides(&mut self, source: &str, home: &Home, line: usize) {
        let [ours, theirs] = conflict::sides(source).map(|side| Self::parse_in(&side, home));
        let consequence = if ours.problems.is_empty() && theirs.problems.is_empty() {
            "The guards of both sides hold meanwhile"
        } else {
            "Some of its guards are off"
        };
        let unresolved = conflict::unresolved(&home.file, line);
        self.problems.push(unresolved.consequence(consequence));
        let in_scope = self.guards.iter().filter(|it| it.home.scope == home.scope);
        let mut ids: BTreeSet<String> = in_scope.map(|guard| guard.id.clone()).collect();
        for guard in ours.guards.into_iter().chain(theirs.guards) {
            if ids.insert(guard.id.clone()) {
                self.guards.push(guard);
            }
        }
    }

    fn add_file(&mut self, source: &str, home: &Home) {
        match yaml::parse::<Option<GuardsFile>>(source, &home.file) {
            Ok(Some(parsed)) => self.add_parsed(parsed, source, home),
            Ok(None) => {}
            Err(error) => self.problems.push(file_is_off(error)),
        }
    }

    pub(super) fn add_parsed(&mut self, parsed: GuardsFile, source: &str, home: &Home) {
        let file = &home.file;
        let location = |path: &[&str]| Location::line(file, locate::in_yaml(source, path));

        for key in parsed.extra.keys().filter(|key| *key != "$schema") {
            self.problems.push(key_is_ignored(key).at(location(&[key])));
        }

        let text: Arc<str> = source.into();
        let lines = Arc::default();
        for (index, entry) in parsed.guards.0.into_iter().enumerate() {
            let id = match entry.get("id") {
                Some(id) => home.full_id(&json::plain(id)),
                None => format!("number {}", index + 1),
            };
            let home = Home {
                text: text.clone(),
                lines: Arc::clone(&lines),
                index,
                ..home.clone()
            };
            match Guard::read(entry, home).and_then(|guard| guard.validate().map(|()| guard)) {
                Ok(guard) => self.guards.push(guard),
                Err(error) => {
                    let at = location(&["guards", &index.to_string()]);
                    self.problems.push(guard_is_off(&id, error).at(at));
                }
            }
        }
    }
}

/// The files of packages in a folder, by name.
fn homes_in(folder: &str, project: &Project, reader: &Reader) -> Result<Vec<Home>> {
    let path = project.path(folder);
    if !reader.stat(&path)?.is_some_and(|meta| meta.is_dir()) {
        return Ok(Vec::new());
    }
    let mut homes = Vec::new();
    for entry in fs::read_dir(&path).with_context(|| format!("cannot read {folder}"))? {
        let name = entry?.file_name();
        let name = name.to_string_lossy();
        // Editors and file systems leave hidden files beside others.
        if !name.starts_with('.')
            && let Ok(file) = RelPath::new(&format!("{folder}/{name}"))
        {
            homes.extend(Home::installed_at(&file));
        }
    }
    homes.sort_by(|one, other| one.file.cmp(&other.file));
    Ok(homes)
}

fn file_is_off(error: anyhow::Error) -> Diagnostic {
    Diagnostic::from(error).consequence("Its guards are off")
}

fn key_is_ignored(key: &str) -> Diagnostic {
    let unknown = Diagnostic::unknown("key", key, ["guards"]);
    Diagnostic {
        code: Code::Ignored,
        message: format!("ignored {}", unknown.message),
        ..unknown
    }
}

fn guard_is_off(id: &str, error: anyhow::Error) -> Diagnostic {
    let mut cause = Diagnostic::from(error);
    let help = cause.help.take();
    Diagnostic {
        help,
        ..Diagnostic::new(Code::Off, format!("guard `{id}` is off: {cause}"))
    }
}
