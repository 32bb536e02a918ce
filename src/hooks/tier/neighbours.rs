//! The projects around the one that a session starts in, and those inside it that a call reaches.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::base::path;
use crate::hooks::call::Call;
use crate::hooks::session::Session;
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
    calls: &[Call],
) -> Vec<Project> {
    let Some(Call { event, .. }) = calls.first() else {
        return Vec::new();
    };
    let session = Session::open(caller, &event.session_id);
    if matches!(event.name, EventName::Stop | EventName::SessionEnd) {
        let visited = session.get(VISITED).unwrap_or_default();
        let roots: BTreeSet<&Path> = visited.lines().map(Path::new).collect();
        return roots.into_iter().filter_map(set_up_at).collect();
    }

    let top = &enclosing.last().unwrap_or(project).root;
    // Paths as plain text, since a long command line may name thousands, and these compare faster.
    let places: BTreeSet<OsString> = calls.iter().flat_map(places).map(Into::into).collect();
    let mut folders: BTreeSet<OsString> = BTreeSet::new();
    for place in places {
        if project.root.starts_with(&place) {
            continue;
        }
        for folder in path::resolve(place.as_ref()).ancestors() {
            let is_other = folder.starts_with(top) && !project.root.starts_with(folder);
            if !is_other || !folders.insert(folder.into()) {
                break;
            }
        }
    }

    let mut found = Vec::new();
    for inner in folders
        .iter()
        .filter_map(|folder| set_up_at(folder.as_ref()))
    {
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
fn places(call: &Call) -> Vec<PathBuf> {
    let event = call.event;
    let is_guarded =
        matches!(event.name, EventName::PreSkillShellCommand) || event.name.is_tool_use();
    if !is_guarded {
        return Vec::new();
    }
    let mut places = vec![event.cwd()];
    places.extend(event.file());
    if event.name != EventName::PostToolUse {
        for command in call.commands() {
            places.extend(command.resolve("."));
            places.extend(command.written());
            places.extend(command.removed());
            places.extend(command.shown());
        }
    }
    places
}
