//! Loads a project's guards. A fault turns off as few of them as it can.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::{Guard, GuardsFile};
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::Reader;
use crate::base::{conflict, json, locate, yaml};
use crate::project::Project;

const FILES: [&str; 2] = [".claude/guards.yaml", ".claude/guards.yml"];

#[derive(Default)]
pub struct GuardSet {
    pub guards: Vec<Guard>,
    /// Each names what is off. One faulty guard leaves the others in force.
    pub problems: Vec<Diagnostic>,
}

/// The file to which a new guard is added.
pub fn file(project: &Project) -> &'static str {
    FILES
        .into_iter()
        .find(|file| project.path(file).exists())
        .unwrap_or(FILES[0])
}

impl GuardSet {
    pub fn load(project: &Project, reader: &Reader) -> Self {
        let mut set = Self::default();
        for file in FILES {
            match reader.text(&project.path(file)) {
                Ok(Some(source)) => match conflict::first_line(&source) {
                    Some(line) => set.add_both_sides(&source, file, line),
                    None => set.add_file(&source, file),
                },
                Ok(None) => {}
                Err(error) => set.problems.push(file_is_off(error)),
            }
        }
        set
    }

    pub fn parse(source: &str, file: &str) -> Self {
        let mut set = Self::default();
        set.add_file(source, file);
        set
    }

    /// During a merge, what either branch guards is guarded. Ours wins where both have an id.
    fn add_both_sides(&mut self, source: &str, file: &str, line: usize) {
        let [ours, theirs] = conflict::sides(source).map(|side| Self::parse(&side, file));
        let consequence = if ours.problems.is_empty() && theirs.problems.is_empty() {
            "The guards of both sides hold meanwhile"
        } else {
            "Some of its guards are off"
        };
        let unresolved = conflict::unresolved(file, line);
        self.problems.push(unresolved.consequence(consequence));
        for guard in ours.guards.into_iter().chain(theirs.guards) {
            if self.guards.iter().all(|other| other.id != guard.id) {
                self.guards.push(guard);
            }
        }
    }

    fn add_file(&mut self, source: &str, file: &str) {
        let parsed = match yaml::parse::<Option<GuardsFile>>(source, file) {
            Ok(Some(parsed)) => parsed,
            Ok(None) => return,
            Err(error) => {
                self.problems.push(file_is_off(error));
                return;
            }
        };
        let location = |path: &[&str]| Location::line(file, locate::in_yaml(source, path));

        for key in parsed.extra.keys().filter(|key| *key != "$schema") {
            self.problems.push(key_is_ignored(key).at(location(&[key])));
        }

        for (index, entry) in parsed.guards.0.into_iter().enumerate() {
            let id = match entry.get("id") {
                Some(id) => json::plain(id),
                None => format!("number {}", index + 1),
            };
            match read_guard(entry, &id) {
                Ok(guard) => self.guards.push(guard),
                Err(error) => {
                    let at = location(&["guards", &index.to_string()]);
                    self.problems.push(guard_is_off(&id, error).at(at));
                }
            }
        }
    }
}

fn read_guard(mut entry: Value, id: &str) -> Result<Guard> {
    // An id may be written as a number.
    if let Some(given) = entry.get_mut("id") {
        *given = id.into();
    }
    let guard = Guard::deserialize(entry)?;
    guard.validate()?;
    Ok(guard)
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
