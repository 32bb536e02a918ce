//! Which tiers answer a call, and with which of their hooks.
//!
//! A client calls orchex from the user's settings, and from those of the folder in which it starts.
//! The second call also answers for the projects around and inside that folder. Where it does not
//! come, the first one does. Either way a hook runs once, and the guards of every tier hold.

mod neighbours;
mod trust;

use anyhow::Result;

use super::Part;
use super::builtin::Builtin;
use super::call::Call;
use super::handler::Selection;
use super::session::Session;
use crate::base::path;
use crate::catalog::manifest::Hook;
use crate::catalog::package::Package;
use crate::model::event::Event;
use crate::model::event_name::EventName;
use crate::project::Project;
use crate::project::calls::Calls;
use crate::resolve::Resolved;

/// Whose settings hold the entry that made the call.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    #[default]
    Project,
    User,
}

pub struct Tier {
    pub resolved: Resolved,
    pub selection: Selection,
}

/// A project that takes part in a call.
struct Member {
    resolved: Resolved,
    /// Whether its code may run, and its config may replace the user's.
    is_trusted: bool,
}

impl Tier {
    fn whole(resolved: Resolved) -> Self {
        Self {
            resolved,
            selection: Selection::default(),
        }
    }

    /// An agent in a worktree is checked by the main checkout's packages, against its own files.
    fn enter_worktree_of(&mut self, event: &Event) {
        let place = event.edited_file().unwrap_or_else(|| event.cwd());
        if let Some(worktree) = self.resolved.project.worktree_at(&place) {
            self.resolved.project = worktree;
        }
    }
}

pub fn for_calls(
    project: &Project,
    origin: Origin,
    calls: &[Call],
    part: &Part,
) -> Result<Vec<Tier>> {
    let Some(Call { event, .. }) = calls.first() else {
        return Ok(Vec::new());
    };
    let mut tiers = match origin {
        Origin::Project => for_project(project, event, calls, part),
        Origin::User => for_user(project, event, calls, part)?,
    };
    for tier in &mut tiers {
        tier.enter_worktree_of(event);
    }
    Ok(tiers)
}

/// The session that remembers what the user has been told. The call for a single script shows no
/// notice, so it must not use one up.
fn told(caller: &Project, event: &Event, part: &Part) -> Session {
    match part {
        Part::AllBut(_) => Session::open(caller, &event.session_id),
        Part::Only(_) => Session::none(),
    }
}

fn for_project(project: &Project, event: &Event, calls: &[Call], part: &Part) -> Vec<Tier> {
    let enclosing = project.enclosing();
    // The client has loaded this project's settings, and so runs its code in any case.
    let mut members = vec![Member {
        resolved: load(project.clone(), event),
        is_trusted: true,
    }];
    for outer in &enclosing {
        join(&mut members, outer.clone(), event);
    }
    for inner in neighbours::inner(project, &enclosing, project, calls) {
        join_with_guards(&mut members, inner, event);
    }
    into_tiers(members, &told(project, event, part), event)
}

fn for_user(project: &Project, event: &Event, calls: &[Call], part: &Part) -> Result<Vec<Tier>> {
    let home = Project::user_tier()?;
    let mut user = load(home.clone(), event).at_work_in(project.clone());
    if project.is_user_tier() {
        return Ok(vec![Tier::whole(user)]);
    }
    let told = told(&home, event, part);
    trust::hold_back_formatters(&mut user, &told, event);

    let start = start_folder(project);
    let own_calls = start.calls_on(&event.name, event.subject());
    // The folder of a scope has settings that call on the project's behalf.
    let is_loaded = start.root == project.root || own_calls != Calls::Never;
    let enclosing = project.enclosing();
    let mut members = Vec::new();
    if own_calls != Calls::Never || !is_loaded {
        join(&mut members, project.clone(), event);
    }
    for outer in &enclosing {
        join(&mut members, outer.clone(), event);
    }

    // A package that a trusted project has too runs from there, with that project's config.
    let trusted = members.iter().filter(|member| member.is_trusted);
    let mut tiers = vec![Tier {
        resolved: user,
        selection: Selection::only_guards_of(trusted.flat_map(|it| it.resolved.enabled())),
    }];
    if own_calls != Calls::Dispatcher {
        for inner in neighbours::inner(project, &enclosing, &home, calls) {
            join_with_guards(&mut members, inner, event);
        }
        members.retain(|it| !is_loaded || it.resolved.project.root != project.root);
        tiers.extend(into_tiers(members, &told, event));
    }
    Ok(tiers)
}

/// Claude Code skips the project's settings, and so its hooks, when it is started in a subfolder.
/// It loads those of that folder instead.
fn start_folder(project: &Project) -> Project {
    std::env::var_os("CLAUDE_PROJECT_DIR")
        .and_then(|start| Project::at(start.as_ref()).ok())
        .unwrap_or_else(|| project.clone())
}

/// At the first start in a clone, the sync that runs beside this call has yet to fetch the sources.
fn load(project: Project, event: &Event) -> Resolved {
    let resolved = Resolved::load(project);
    if event.name == EventName::SessionStart {
        resolved.with_sources_fetched()
    } else {
        resolved
    }
}

/// Adds a project, without the hooks that an earlier one runs already.
fn join(members: &mut Vec<Member>, project: Project, event: &Event) {
    let is_trusted = project.is_synced();
    let mut resolved = if is_trusted {
        load(project, event)
    } else {
        Resolved::load(project)
    };
    let earlier = members.iter().filter(|member| member.is_trusted);
    let running: Vec<&Package> = earlier.flat_map(|it| it.resolved.enabled()).collect();
    for package in &mut resolved.packages {
        if running.iter().any(|other| is_same_package(package, other)) {
            keep_hooks(package, |_, hook| {
                builtin_of(hook).is_some_and(Builtin::guards)
            });
        }
    }
    members.push(Member {
        resolved,
        is_trusted,
    });
}

/// The session is not this project's, so it takes part only with what can stop a call.
fn join_with_guards(members: &mut Vec<Member>, project: Project, event: &Event) {
    join(members, project, event);
    let Some(member) = members.last_mut() else {
        return;
    };
    for package in &mut member.resolved.packages {
        keep_hooks(package, |event, hook| match builtin_of(hook) {
            Some(builtin) => builtin.guards(),
            None => event == EventName::PreToolUse.as_str(),
        });
    }
}

fn into_tiers(members: Vec<Member>, told: &Session, event: &Event) -> Vec<Tier> {
    let mut tiers = Vec::new();
    for member in members {
        tiers.push(Tier::whole(if member.is_trusted {
            member.resolved
        } else {
            trust::without_code(member.resolved, told, event)
        }));
    }
    tiers
}

/// Two catalogs can give one name to different scripts.
fn is_same_package(one: &Package, other: &Package) -> bool {
    let place = |package: &Package| package.source.tree.root().map(path::resolve);
    one.name == other.name && place(one) == place(other)
}

fn builtin_of(hook: &Hook) -> Option<Builtin> {
    hook.builtin.as_ref()?.parse().ok()
}

/// `keep` gets the event's name and the hook. Returns whether any hook was taken out.
fn keep_hooks(package: &mut Package, keep: impl Fn(&str, &Hook) -> bool) -> bool {
    let mut has_lost = false;
    for (event, hooks) in &mut package.manifest.hooks {
        let before = hooks.0.len();
        hooks.0.retain(|hook| keep(event, hook));
        has_lost |= hooks.0.len() < before;
    }
    has_lost
}
