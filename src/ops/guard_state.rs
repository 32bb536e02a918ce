//! Each guard of a project, with the level at which it would really fire.

use anyhow::Result;
use serde::Serialize;
use strum::IntoEnumIterator;

use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::clients::ClientId;
use crate::guard::own::{Guard, Home, Packaged};
use crate::guard::{Levels, PACKAGE, RuleId};
use crate::hooks::builtin::Builtin;
use crate::hooks::handler::Handler;
use crate::model::level::Level;
use crate::project::SETTINGS;
use crate::resolve::Resolved;

#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Author {
    Builtin,
    Project,
    Package,
}

pub struct GuardState {
    pub id: String,
    pub author: Author,
    pub package: Option<String>,
    pub scope: Option<String>,
    /// What its author gave it. A check counts as `Deny`.
    pub declared: Level,
    /// `Off` wherever it would not fire.
    pub level: Level,
    /// Where it is defined; `None` for a built-in rule.
    pub at: Option<Location>,
    /// Why it is off, or does less than its author declared.
    pub weakened: Option<Diagnostic>,
    /// `None` for a built-in rule.
    pub guard: Option<Guard>,
}

#[derive(Default)]
pub struct Guards {
    /// A package's guard is here once for each scope that has it.
    pub guards: Vec<GuardState>,
    /// What keeps guards from running, apart from a level or a package that the project chose.
    pub problems: Vec<Diagnostic>,
}

/// Whether the clients' settings still call the hooks is a question for `hook_state`.
pub fn of(resolved: &Resolved) -> Result<Guards> {
    let mut all = without_lines(resolved)?;
    for state in &mut all.guards {
        state.at = state.guard.as_ref().map(|guard| guard.home.location());
    }
    Ok(all)
}

/// The same, with only the file of each guard. Finding its line takes a parse of that whole file.
pub fn without_lines(resolved: &Resolved) -> Result<Guards> {
    let levels: Levels = resolved.config(PACKAGE);
    let set = resolved.guards();
    let mut all = Guards {
        guards: RuleId::iter().map(|rule| of_rule(rule, &levels)).collect(),
        problems: set.problems.clone(),
    };
    for guard in set.guards.iter().chain(&set.disabled) {
        all.guards
            .push(GuardState::of_guard(guard.clone(), &levels));
    }
    for state in &mut all.guards {
        state.explain_choice(resolved);
    }
    let lock = resolved.lock()?;
    for (path, record) in &lock.files {
        if let Some(home) = Home::installed_at(path) {
            let data = resolved
                .reader
                .data(&resolved.tier.path(path))
                .ok()
                .flatten();
            all.compare(&home, data.map(|data| data.hash() == record.hash), resolved);
        }
    }
    if let Some(obstacle) = obstacle(resolved, Builtin::GuardRules) {
        all.switch_off(&obstacle, |author| author == Author::Builtin);
    }
    // A catalog may do without the built-in rules, but a guard that somebody wrote should run.
    if let Some(obstacle) = obstacle(resolved, Builtin::ProjectGuards) {
        all.switch_off(&obstacle, |author| author != Author::Builtin);
        all.problems.push(obstacle);
    }
    Ok(all)
}

fn of_rule(rule: RuleId, levels: &Levels) -> GuardState {
    GuardState {
        id: rule.to_string(),
        author: Author::Builtin,
        package: None,
        scope: None,
        declared: rule.default_level(),
        level: levels.of(rule),
        at: None,
        weakened: None,
        guard: None,
    }
}

impl GuardState {
    pub fn of_guard(guard: Guard, levels: &Levels) -> Self {
        let home = &guard.home;
        let declared = guard.level();
        Self {
            id: guard.id.clone(),
            author: match home.package {
                Some(_) => Author::Package,
                None => Author::Project,
            },
            package: home.package.clone(),
            scope: home.scope.as_ref().map(ToString::to_string),
            declared,
            level: match levels.chosen_for(&guard) {
                // A check has nobody to ask.
                Some(Level::Ask) if !guard.stops_calls() => declared,
                chosen => chosen.unwrap_or(declared),
            },
            at: Some(Location::file(&home.file)),
            weakened: None,
            guard: Some(guard),
        }
    }

    fn switch_off(&mut self, why: Diagnostic) {
        self.level = Level::Off;
        self.weakened = Some(why);
    }

    /// Says where the project has disabled its package or lowered its level.
    fn explain_choice(&mut self, resolved: &Resolved) {
        let (id, intent) = (&self.id, &resolved.intent);
        if let Some(package) = &self.package
            && intent.is_disabled(package)
        {
            let why = Diagnostic::new(Code::Off, format!("its package `{package}` is disabled"))
                .at(intent.location(&["disabled", package]))
                .help(format!("run `orchex enable {package}`"));
            self.switch_off(why);
        } else if self.level != self.declared && self.level != Level::Deny {
            let message = format!("its level is lowered to `{}`", self.level.name());
            let why = Diagnostic::new(Code::Off, message);
            let committed = intent
                .config
                .get(PACKAGE)
                .map(|config| serde_json::from_value::<Levels>(config.clone()).unwrap_or_default());
            self.weakened = Some(
                if committed.and_then(|it| it.chosen(id)) == Some(self.level) {
                    why.at(intent.location(&["config", PACKAGE, "rules", id]))
                        .help(format!("run `orchex config set {PACKAGE} rules.{id} null`"))
                } else {
                    why.at(Location::file(format!(".claude/config/{PACKAGE}")))
                        .help(format!(
                            "`orchex config get {PACKAGE} rules.{id}` names the file"
                        ))
                },
            );
        }
    }
}

impl Guards {
    /// Holds an installed file against the lock and the package. `is_intact` is `None` if the file
    /// is gone.
    fn compare(&mut self, home: &Home, is_intact: Option<bool>, resolved: &Resolved) {
        let name = home.package.as_deref().unwrap_or_default();
        if is_intact == Some(true) || resolved.intent.is_disabled(name) {
            return;
        }
        let is_here = |at: &Option<Location>| at.as_ref().is_some_and(|at| at.file == home.file);
        let fault = |message: String, command: &str| {
            Diagnostic::new(Code::Off, message)
                .at(Location::file(&home.file))
                .help(format!("run `orchex {command}` to restore it"))
        };
        if is_intact.is_none() {
            let message = format!("the file is gone, so the guards of `{name}` are off");
            self.problems.push(fault(message, "sync"));
        }
        let edited = fault("the file was edited by hand".into(), "sync --force");
        let broken = self.problems.iter().find(|problem| is_here(&problem.at));
        let why_gone = broken.unwrap_or(&edited).clone();

        for state in self.guards.iter_mut().filter(|state| is_here(&state.at)) {
            state.weakened.get_or_insert_with(|| edited.clone());
        }
        // Without its source, what the package had in this file cannot be known.
        let original = resolved
            .package(name)
            .and_then(|package| Packaged::read(package, &resolved.reader).ok())
            .and_then(|packaged| packaged.as_written().ok());
        for guard in original.unwrap_or_default() {
            let mut states = self.guards.iter_mut();
            if let Some(state) = states.find(|state| state.id == guard.id && is_here(&state.at)) {
                state.declared = guard.level();
                continue;
            }
            let home = home.clone();
            let mut state = GuardState::of_guard(Guard { home, ..guard }, &Levels::default());
            state.switch_off(why_gone.clone());
            self.guards.push(state);
        }
    }

    fn switch_off(&mut self, why: &Diagnostic, is_affected: fn(Author) -> bool) {
        for state in self.guards.iter_mut().filter(|it| is_affected(it.author)) {
            state.switch_off(why.clone());
        }
    }
}

fn obstacle(resolved: &Resolved, hook: Builtin) -> Option<Diagnostic> {
    let intent = &resolved.intent;
    let off = |message: &str| Diagnostic::new(Code::Off, message);
    let handlers: Vec<Handler> = Handler::of(resolved.enabled(), None)
        .flatten()
        .filter(|handler| handler.builtin() == Some(hook))
        .collect();
    let Some(first) = handlers.first() else {
        let message = format!("no guard runs, because `{PACKAGE}` is not installed and enabled");
        return Some(if intent.is_disabled(PACKAGE) {
            off(&message)
                .at(intent.location(&["disabled", PACKAGE]))
                .help(format!("run `orchex enable {PACKAGE}`"))
        } else {
            off(&message).help(format!("run `orchex install {PACKAGE}`"))
        });
    };
    if handlers.iter().all(|it| intent.is_hook_disabled(&it.id)) {
        let id = &first.id;
        return Some(
            off(&format!(
                "the hook `{id}` is disabled, so its guards do not run"
            ))
            .at(intent.location(&["disabled_hooks", id]))
            .help(format!("run `orchex enable {id}`")),
        );
    }
    if intent.clients().contains(&ClientId::CLAUDE) && resolved.project.has_all_hooks_disabled() {
        return Some(
            off("no guard runs in Claude Code, because `disableAllHooks` is set").help(format!(
                "remove it from {SETTINGS}, or from the settings that have it"
            )),
        );
    }
    None
}
