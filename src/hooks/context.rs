//! What a built-in handler gets. Whatever several of them need is worked out once, and only on demand.

use std::cell::OnceCell;
use std::path::Path;

use super::session::{Journal, Session};
use crate::base::path::{RelPath, expand_stars};
use crate::clients::ClientId;
use crate::guard::own::GuardSet;
use crate::guard::shell::{self, Simple};
use crate::model::event::Event;
use crate::model::reply::Reply;
use crate::project::Project;
use crate::resolve::Resolved;

pub struct Context<'a> {
    pub resolved: &'a Resolved,
    pub project: &'a Project,
    /// Who calls.
    pub client: ClientId,
    pub event: &'a Event,
    pub session: Session,

    parsed: OnceCell<anyhow::Result<Vec<Simple>>>,
    edited: OnceCell<Option<RelPath>>,
    touched: OnceCell<Vec<(RelPath, bool)>>,
    journal: OnceCell<Journal>,
}

impl<'a> Context<'a> {
    pub fn new(
        resolved: &'a Resolved,
        client: ClientId,
        event: &'a Event,
        session: Session,
    ) -> Self {
        let project = &resolved.project;
        Self {
            resolved,
            project,
            client,
            event,
            session,

            parsed: OnceCell::new(),
            edited: OnceCell::new(),
            touched: OnceCell::new(),
            journal: OnceCell::new(),
        }
    }

    pub fn parsed(&self) -> &anyhow::Result<Vec<Simple>> {
        self.parsed.get_or_init(|| match self.event.tool() {
            "Bash" | "Monitor" => shell::parse(
                self.event.input("command"),
                &crate::base::path::resolve(&self.event.cwd()),
            ),
            _ => Ok(Vec::new()),
        })
    }

    /// The simple commands of a shell call; none for any other tool.
    pub fn commands(&self) -> &[Simple] {
        self.parsed().as_deref().unwrap_or_default()
    }

    /// The file in the project that an edit tool is called on.
    pub fn edited(&self) -> Option<&RelPath> {
        self.edited
            .get_or_init(|| {
                self.project
                    .relative(&self.event.file().filter(|_| self.event.is_edit())?)
            })
            .as_ref()
    }

    /// The files in the project that this call would change, each with whether it is removed.
    pub fn touched(&self) -> &[(RelPath, bool)] {
        self.touched
            .get_or_init(|| self.touched_below(&self.project.root))
    }

    pub fn touched_below(&self, root: &Path) -> Vec<(RelPath, bool)> {
        let mut paths = Vec::from_iter(
            self.event
                .file()
                .filter(|_| self.event.is_edit())
                .map(|file| (file, false)),
        );
        for command in self.commands() {
            paths.extend(command.written().into_iter().map(|path| (path, false)));
            for path in command.removed() {
                if path == root {
                    paths.extend(["*", ".claude"].map(|inner| (root.join(inner), true)));
                }
                let is_whole = !path.ends_with(shell::SOME_FILE);
                paths.push((path, is_whole));
            }
        }
        let patterns = paths
            .iter()
            .filter(|(path, _)| path.starts_with(root) && path.to_string_lossy().contains('*'));
        let matches = patterns.take(8).flat_map(|(path, removed)| {
            expand_stars(path).into_iter().map(|path| (path, *removed))
        });
        paths.extend(matches.collect::<Vec<_>>());
        // By the name given, and by where a symlink leads.
        let spellings = paths.into_iter().flat_map(|(path, removed)| {
            [
                (crate::base::path::resolve(&path), removed),
                (path, removed),
            ]
        });
        let mut touched: Vec<_> = spellings
            .filter_map(|(path, removed)| Some((RelPath::below(root, &path).ok()?, removed)))
            .collect();
        touched.dedup();
        touched
    }

    /// The session's edits, with the one that this event reports. Its first use records that edit.
    pub fn journal(&self) -> &Journal {
        self.journal.get_or_init(|| {
            if let Some(file) = self
                .edited()
                .filter(|file| self.event.name == "PostToolUse" && !file.starts_with(".claude/"))
            {
                self.session.note_edit(
                    file,
                    self.event
                        .replacement()
                        .1
                        .lines()
                        .filter(|line| !line.trim().is_empty())
                        .count(),
                );
            }
            self.session.journal()
        })
    }

    pub fn guards(&self) -> &GuardSet {
        self.resolved.guards()
    }

    /// Context for the model, the first time in this session that `key` comes up.
    pub fn hint_once(&self, key: &str, text: impl Into<String>) -> Reply {
        if self.session.first_time(key) {
            Reply::context(text)
        } else {
            Reply::default()
        }
    }
}
