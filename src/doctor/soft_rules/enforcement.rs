//! Whether a hook, a guard or a deny rule stands behind a ban.

use super::bans::{Act, Ban};
use crate::base::path::RelPath;
use crate::doctor::checker::Checker;
use crate::doctor::settings::Settings;
use crate::guard::own::{self, Target};
use crate::guard::protected::Change;
use crate::guard::{self, Breach, Levels, destructive, protected, shell};
use crate::model::event_name::EventName;
use crate::model::level::Level;
use crate::model::permission_rule::PermissionRule;
use crate::model::tool_name::ToolName;

pub struct Enforcement<'a> {
    checker: &'a Checker,
    settings: &'a Settings,
    guard_targets: Vec<&'a Target>,
    /// These three are what the deny and ask rules stop.
    commands: Target,
    reads: Vec<String>,
    edits: Vec<String>,
    /// `None` where the built-in rules do not run.
    levels: Option<Levels>,
}

impl<'a> Enforcement<'a> {
    pub fn new(checker: &'a Checker, settings: &'a Settings) -> Self {
        let levels = if checker.guards_run() {
            Some(checker.resolved.config(guard::PACKAGE))
        } else {
            None
        };
        let commands = patterns(settings, &ToolName::Bash);
        Self {
            checker,
            settings,
            guard_targets: checker.guard_targets(),
            commands: Target::of_bash_rules(commands.iter().map(String::as_str)),
            reads: patterns(settings, &ToolName::Read),
            edits: patterns(settings, &ToolName::Edit),
            levels,
        }
    }

    pub fn covers(&self, ban: &Ban) -> bool {
        if self.is_named_by_a_hook(&ban.object) {
            return true;
        }
        match ban.act {
            Act::Run => self.stops_command(&ban.object),
            Act::Edit => sample_files(&ban.object).any(|file| self.stops_edit(&file)),
            Act::Read => sample_files(&ban.object).any(|file| self.stops_read(&file)),
        }
    }

    /// What a script does cannot be told, but one that names the object is probably about it.
    fn is_named_by_a_hook(&self, object: &str) -> bool {
        let words = || object.split([' ', '*']).map(|word| word.trim_matches('/'));
        self.settings
            .hooks
            .iter()
            .filter(|hook| hook.event == EventName::PreToolUse && !hook.is_ours())
            .any(|hook| words().all(|word| hook.source.contains(word)))
    }

    fn is_enforced(&self, breach: Option<Breach>) -> bool {
        let (Some(breach), Some(levels)) = (breach, &self.levels) else {
            return false;
        };
        levels.of(breach.rule) != Level::Off
    }

    fn stops_command(&self, line: &str) -> bool {
        let root = &self.checker.project.root;
        // A ban often leaves the operand out.
        let mut commands = shell::parse(line, root).unwrap_or_default();
        commands.extend(shell::parse(&format!("{line} x"), root).unwrap_or_default());
        commands.iter().any(|command| {
            self.commands.matches_command(command)
                || self
                    .guard_targets
                    .iter()
                    .any(|target| target.matches_command(command))
                || self.is_enforced(destructive::judge(command, root))
        })
    }

    fn stops_read(&self, file: &RelPath) -> bool {
        own::covers(&self.reads, file)
            || self.is_enforced(protected::secret(&self.checker.project.path(file)))
    }

    fn stops_edit(&self, file: &RelPath) -> bool {
        let Checker {
            project, reader, ..
        } = self.checker;
        let generated = || {
            protected::generated(file, &[], project, reader)
                .ok()
                .flatten()
        };
        own::covers(&self.edits, file)
            || self
                .guard_targets
                .iter()
                .any(|target| own::covers(&target.path, file))
            || self.is_enforced(
                protected::changes_harness(file, Change::Write, &[]).or_else(generated),
            )
    }
}

/// The patterns of the deny and ask rules for a tool.
fn patterns(settings: &Settings, tool: &ToolName) -> Vec<String> {
    settings
        .limits
        .iter()
        .map(|rule| PermissionRule::parse(rule))
        .filter(|rule| rule.tool == *tool)
        .map(|rule| rule.pattern.unwrap_or("*").into())
        .collect()
}

/// Files that a banned path stands for, whether it names a folder or a file.
fn sample_files(path: &str) -> impl Iterator<Item = RelPath> + use<> {
    let sample = path.trim_matches('/').replace('*', "x");
    [format!("{sample}/x"), sample]
        .into_iter()
        .filter_map(|sample| RelPath::new(&sample).ok())
}
