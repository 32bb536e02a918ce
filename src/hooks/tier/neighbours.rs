//! The projects around the one that a session starts in, and those inside it that a call reaches.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::path;
use crate::guard::shell;
use crate::hooks::session::Session;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::project::Project;
use crate::project::nesting::set_up_at;

/// The session's note of the inner projects that it has worked in, a root on each line.
const VISITED: &str = "inner-projects";

/// The other projects below the outermost one in which these events have a file or a command. The
/// end of a turn concerns all that the session has been in; `caller` keeps that list.
pub fn inner(
    project: &Project,
    enclosing: &[Project],
    caller: &Project,
    events: &[Event],
) -> Vec<Project> {
    let Some(event) = events.first() else {
        return Vec::new();
    };
    let session = Session::open(caller, &event.session_id);
    if matches!(event.name, EventName::Stop | EventName::SessionEnd) {
        let visited = session.get(VISITED).unwrap_or_default();
        let roots: BTreeSet<&Path> = visited.lines().map(Path::new).collect();
        return roots.into_iter().filter_map(set_up_at).collect();
    }

    let top = &enclosing.last().unwrap_or(project).root;
    let places: BTreeSet<PathBuf> = events.iter().flat_map(places).collect();
    let mut folders = BTreeSet::new();
    for place in places {
        if project.root.starts_with(&place) {
            continue;
        }
        let place = path::resolve(&place);
        let below_top = place.ancestors().take_while(|it| it.starts_with(top));
        let others = below_top.filter(|folder| !project.root.starts_with(folder));
        folders.extend(others.map(PathBuf::from));
    }

    let mut found = Vec::new();
    for inner in folders.iter().filter_map(|folder| set_up_at(folder)) {
        // A tier enters the client's own worktrees by itself.
        let mut outers = std::iter::once(project).chain(enclosing);
        let is_entered = outers.any(|outer| {
            let worktree = outer.worktree_at(&inner.root);
            worktree.is_some_and(|worktree| worktree.root == inner.root)
        });
        if !is_entered {
            let root = inner.root.to_string_lossy();
            if session.first_time(&format!("inner {root}")) {
                session.append(VISITED, &root);
            }
            found.push(inner);
        }
    }
    found
}

/// Where a tool call works, and what it reads or changes.
fn places(event: &Event) -> Vec<PathBuf> {
    let is_guarded =
        matches!(event.name, EventName::PreSkillShellCommand) || event.name.is_tool_use();
    if !is_guarded {
        return Vec::new();
    }
    let mut places = vec![event.cwd()];
    places.extend(event.file());
    if !event.command.is_empty() && !matches!(event.name, EventName::PostToolUse) {
        for command in shell::parse(&event.command, &event.cwd()).unwrap_or_default() {
            places.extend(command.resolve("."));
            places.extend(command.written());
            places.extend(command.removed());
            places.extend(command.shown());
        }
    }
    places
}
