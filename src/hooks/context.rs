//! What a built-in handler gets. Whatever several of them need is worked out once, on demand.

use std::cell::OnceCell;
use std::path::Path;

use anyhow::Result;

use super::call::Call;
use super::handler::{Handler, Selection};
use super::journal::{self, Journal};
use super::session::Session;
use super::touched::{self, Touched};
use crate::base::path::RelPath;
use crate::clients::ClientId;
use crate::guard::own::GuardSet;
use crate::guard::shell::Simple;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::model::reply::Reply;
use crate::project::Project;
use crate::resolve::Resolved;

/// Why a call is judged that no client is about to make.
#[derive(Clone, Copy)]
pub enum Rehearsal {
    /// It is an example of a guard.
    Example,
    /// The user wants to know what a session would be told.
    Question,
}

pub struct Context<'a> {
    pub resolved: &'a Resolved,
    pub project: &'a Project,
    /// The client that calls.
    pub client: ClientId,
    pub event: &'a Event,
    pub session: Session,
    pub rehearsal: Option<Rehearsal>,
    pub(super) selection: &'a Selection,

    call: &'a Call<'a>,
    edited: OnceCell<Option<RelPath>>,
    touched: OnceCell<Vec<Touched>>,
    journal: OnceCell<Journal>,
}

impl<'a> Context<'a> {
    pub fn new(
        resolved: &'a Resolved,
        selection: &'a Selection,
        call: &'a Call<'a>,
        session: Session,
    ) -> Self {
        Self {
            resolved,
            project: &resolved.project,
            client: call.client,
            event: call.event,
            session,
            rehearsal: None,
            selection,
            call,
            edited: OnceCell::new(),
            touched: OnceCell::new(),
            journal: OnceCell::new(),
        }
    }

    /// The handlers that this tier runs here, for all events.
    pub fn handlers(&self) -> Vec<Handler> {
        self.selection.handlers(self.resolved, None)
    }

    /// The same as `commands`, with the reason where a command line cannot be read.
    pub fn parsed(&self) -> &Result<Vec<Simple>> {
        self.call.parsed()
    }

    /// The simple commands of a shell call; none for any other tool.
    pub fn commands(&self) -> &[Simple] {
        self.call.commands()
    }

    /// The file in the project that an edit tool is called on.
    pub fn edited(&self) -> Option<&RelPath> {
        self.edited
            .get_or_init(|| self.project.relative(&self.event.edited_file()?))
            .as_ref()
    }

    /// The files in the project that this call would change.
    pub fn touched(&self) -> &[Touched] {
        self.touched
            .get_or_init(|| self.touched_below(&self.project.root))
    }

    pub fn touched_below(&self, root: &Path) -> Vec<Touched> {
        touched::below(root, self.event, self.commands())
    }

    /// The session's edits, with the one that this event reports. The first use records that edit.
    pub fn journal(&self) -> &Journal {
        self.journal.get_or_init(|| {
            if self.event.name == EventName::PostToolUse
                && let Some(file) = self.edited()
                && !file.starts_with(".claude/")
            {
                let written = self.event.edit().new;
                let lines = written.lines().filter(|line| !line.trim().is_empty());
                journal::note_edit(&self.session, file, lines.count());
            }
            Journal::read(&self.session)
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
