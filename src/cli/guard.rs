//! `guard add`, `guard list` and `guard test`.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::args::{Common, Writing};
use super::{Exit, changes, converge, packages};
use crate::base::lenient::List;
use crate::base::path::RelPath;
use crate::base::{edit, json, text, ui};
use crate::guard::own::{self, Check, Examples, Guard, GuardSet, Target};
use crate::guard::{Levels, RuleId};
use crate::model::event::Event;
use crate::ops::workspace::Workspace;
use crate::resolve::Resolved;
use strum::IntoEnumIterator;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Append a guard to .claude/guards.yaml, if its examples pass
    #[command(after_help = "Examples:
  orchex guard add no-destroy --deny --command 'terraform destroy*' --reason 'Use the runbook.' \\
      --blocks 'cd infra && terraform destroy' --allows 'terraform plan'
  orchex guard add cart --after-edit --path cart.py --run 'python3 check_cart.py'
  orchex guard add green --before-stop --run 'cargo test'")]
    Add(Box<NewGuard>),
    /// Show every guard, the built-in ones too
    #[command(after_help = "Example: orchex guard list --json")]
    List,
    /// Put each guard's examples through the real dispatcher; nothing is executed
    #[command(after_help = "Example: orchex guard test")]
    Test,
}

#[derive(clap::Args)]
#[allow(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct NewGuard {
    /// A short name, shown with each verdict
    pub id: String,
    /// What the model is told
    #[arg(long, value_name = "TEXT")]
    pub reason: Option<String>,
    /// Refuse the call [default]
    #[arg(long, group = "action")]
    pub deny: bool,
    /// Let the user decide
    #[arg(long, group = "action")]
    pub ask: bool,
    /// Run a check after each edit of --path; a failure goes back to the model
    #[arg(long, groups = ["action", "check"], requires = "run")]
    pub after_edit: bool,
    /// Run a check before a turn ends in which files changed
    #[arg(long, groups = ["action", "check"], requires = "run")]
    pub before_stop: bool,
    /// Matches each simple command of a shell call
    #[arg(long, value_name = "GLOB")]
    pub command: Vec<String>,
    /// Matches the files that a call would change
    #[arg(long, value_name = "GLOB")]
    pub path: Vec<String>,
    /// Matches a tool's name, such as `mcp__notion__.*`
    #[arg(long, value_name = "MATCHER")]
    pub tool: Vec<String>,
    /// The check's shell command
    #[arg(long, value_name = "COMMAND", requires = "check", conflicts_with_all = ["command", "tool", "blocks", "allows"])]
    pub run: Option<String>,
    /// A command, path or tool that the guard must stop
    #[arg(long, value_name = "EXAMPLE")]
    pub blocks: Vec<String>,
    /// One that must get through
    #[arg(long, value_name = "EXAMPLE")]
    pub allows: Vec<String>,
    #[command(flatten)]
    pub writing: Writing,
}

pub fn run(common: &Common, command: Command) -> Result<Exit> {
    match command {
        Command::Add(new) => add(common, *new),
        Command::List => list(common),
        Command::Test => test(common),
    }
}

/// A guard without its empty fields.
fn fields(guard: &Guard) -> Value {
    let mut fields = json!({});
    for (keys, leaf) in json::leaves(&json!(guard)) {
        match leaf.as_array().map(Vec::as_slice) {
            Some([]) => {}
            Some([one]) if keys[0] != "examples" => {
                json::merge(&mut fields, &json::nest(&keys, one.clone()))
            }
            _ if leaf.is_null() || leaf == "" => {}
            _ => json::merge(&mut fields, &json::nest(&keys, leaf.clone())),
        }
    }
    fields
}

fn add(common: &Common, mut new: NewGuard) -> Result<Exit> {
    let project = common.project()?;
    if new.run.is_none() && new.command.len() + new.path.len() + new.tool.len() == 0 {
        bail!(
            "say what `{}` stops, with `--command`, `--path` or `--tool`",
            new.id
        );
    }
    // A leading `/` is the project's root, so a full path would match nothing.
    for pattern in new
        .path
        .iter_mut()
        .filter(|pattern| pattern.starts_with('/'))
    {
        let is_rooted = project
            .path(pattern.split('/').nth(1).unwrap_or_default())
            .exists();
        if let Some(inner) = project.relative(pattern.as_ref()).filter(|_| !is_rooted) {
            *pattern = format!("/{inner}");
        }
    }
    let examples = Examples {
        blocks: List(new.blocks),
        allows: List(new.allows),
    };
    let mut guard = Guard {
        id: new.id,
        reason: new.reason.unwrap_or_default(),
        examples,
        ..Guard::default()
    };
    if let Some(run) = new.run {
        *(if new.after_edit {
            &mut guard.after_edit
        } else {
            &mut guard.before_stop
        }) = Some(Check {
            path: List(new.path),
            run,
            timeout: None,
        });
    } else {
        *(if new.ask {
            &mut guard.ask
        } else {
            &mut guard.deny
        }) = Some(Target {
            command: List(new.command),
            path: List(new.path),
            tool: List(new.tool),
        });
    }
    guard
        .validate()
        .with_context(|| format!("cannot add `{}`", guard.id))?;

    let file = own::file(&project);
    let outcome = converge::converge(&project, new.writing, |workspace| {
        let old = workspace
            .reader
            .document(&project.path(file))?
            .unwrap_or_default();
        let existing = GuardSet::load(&project, &workspace.reader);
        if existing.guards.iter().any(|other| other.id == guard.id)
            || RuleId::iter().any(|id| id.as_ref() == guard.id)
        {
            bail!(
                "there is already a guard `{}`; choose another id, or edit it in {file}",
                guard.id
            );
        }
        let source = edit::yaml::append(file, &old, "guards", &fields(&guard))?;
        if workspace.intent.is_disabled("guardrails") {
            bail!(
                "guards do not run while `guardrails` is disabled; run `orchex enable guardrails` first"
            );
        }
        let installed = packages::add(workspace, &["guardrails".into()])?;
        let resolved = workspace
            .resolve()?
            .with_guards(GuardSet::parse(&source, file));
        if let Some(failure) = trials(&resolved, &guard)
            .into_iter()
            .find(|trial| !trial.passed)
        {
            bail!("`{}` was not added: {}", guard.id, failure.describe());
        }
        workspace.draft(RelPath::known(file), source.into(), false);
        Ok(format!("{installed} The guard `{}` is in force.", guard.id)
            .trim()
            .into())
    })?;
    if new.writing.dry_run && !common.json {
        ui::out(crate::base::yaml::to_string(&json!([fields(&guard)]))?);
    }
    Ok(changes::report(common, &outcome, new.writing.dry_run))
}

fn load(common: &Common) -> Result<(Resolved, GuardSet)> {
    let workspace = Workspace::open(&common.project()?)?;
    workspace.require_setup()?;
    let resolved = Resolved::load(workspace.project);
    let mut guards = GuardSet::load(&resolved.project, &resolved.reader);
    if !resolved.is_enabled("guardrails") {
        guards.problems.push(
            "no guard runs, because `guardrails` is not installed and enabled; run `orchex install guardrails`".to_owned().into(),
        );
    }
    Ok((resolved, guards))
}

fn list(common: &Common) -> Result<Exit> {
    let (resolved, guards) = load(common)?;
    let levels: Levels = resolved.config("guardrails");
    let builtin = RuleId::iter().map(|id| json!({ "id": id.as_ref(), "origin": "builtin", "action": levels.of(id).name(), "on": "", "reason": id.description() }),
    );
    let own = guards.guards.iter().flat_map(|guard| {
        let fields = fields(guard);
        let describe = move |action: &str| {
            let on: Vec<String> = fields.get(action)?.as_object()?.iter().map(|(key, value)| format!("{key} {value}")).collect();
            Some(json!({ "id": guard.id, "origin": "project", "action": action, "on": on.join(", "), "reason": guard.reason }))
        };
        ["deny", "ask", "after_edit", "before_stop"].into_iter().filter_map(describe)
    });
    let all: Vec<Value> = builtin.chain(own).collect();
    let problems = [guards.problems.clone(), resolved.take_problems()].concat();
    problems.iter().for_each(ui::warn);
    if common.json {
        ui::json(&json!({ "guards": all, "problems": problems }));
    } else {
        let cell = |guard: &Value, key: &str| json::plain(&guard[key]);
        let rows = all.iter().map(|guard| {
            vec![
                cell(guard, "id"),
                cell(guard, "origin"),
                cell(guard, "action"),
                format!("{}  {}", cell(guard, "on"), cell(guard, "reason"))
                    .trim()
                    .into(),
            ]
        });
        ui::table(
            &["GUARD", "ORIGIN", "ACTION", "WHAT"],
            &rows.collect::<Vec<_>>(),
        );
    }
    Ok(Exit::unless(!problems.is_empty()))
}

#[derive(serde::Serialize)]
struct Trial {
    guard: String,
    example: String,
    expected: &'static str,
    stopped_by: Vec<String>,
    passed: bool,
}

impl Trial {
    fn describe(&self) -> String {
        match self.expected {
            "block" => {
                format!(
                    "{} should block `{}`, but lets it through; widen its pattern",
                    self.guard, self.example
                )
            }
            _ => format!(
                "{} should allow `{}`, but {} stops it; narrow the pattern",
                self.guard,
                self.example,
                self.stopped_by.join(" and ")
            ),
        }
    }
}

/// An example is a command, a path or a tool name, whichever the guard is about. It is judged, never run.
fn trials(resolved: &Resolved, guard: &Guard) -> Vec<Trial> {
    let root = &resolved.project.root;
    let stoppers = |example: &str| -> Vec<String> {
        let calls = [&guard.deny, &guard.ask]
            .into_iter()
            .flatten()
            .flat_map(|target| {
                let calls = [
                    (&target.command, "Bash", json!({ "command": example })),
                    (&target.path, "Edit", json!({ "file_path": example })),
                    (&target.tool, example, json!({})),
                ];
                calls
                    .into_iter()
                    .filter(|(patterns, ..)| !patterns.is_empty())
            });
        let events = calls.map(|(_, tool, input)| {
            Event::new(
                crate::model::event_name::EventName::PreToolUse,
                json!({ "cwd": root.to_string_lossy(), "tool_name": tool, "tool_input": input }),
            )
        });
        events
            .flat_map(|event| crate::hooks::rehearse(resolved, &event).verdicts)
            .map(|verdict| verdict.guard)
            .collect()
    };
    let examples = [
        ("block", &guard.examples.blocks),
        ("allow", &guard.examples.allows),
    ];
    let trials = examples
        .into_iter()
        .flat_map(|(expected, examples)| examples.iter().map(move |example| (expected, example)));
    let judge = |(expected, example): (&'static str, &String)| {
        let stopped_by = stoppers(example);
        let passed = if expected == "block" {
            stopped_by.contains(&guard.id)
        } else {
            stopped_by.is_empty()
        };
        Trial {
            guard: guard.id.clone(),
            example: example.clone(),
            expected,
            stopped_by,
            passed,
        }
    };
    trials.map(judge).collect()
}

fn test(common: &Common) -> Result<Exit> {
    let (resolved, mut guards) = load(common)?;
    // Read now, because a rehearsal would swallow the report of a broken layer.
    resolved.config::<Levels>("guardrails");
    guards.problems.extend(resolved.take_problems());

    let trials: Vec<Trial> = guards
        .guards
        .iter()
        .flat_map(|guard| trials(&resolved, guard))
        .collect();
    let failures: Vec<String> = trials
        .iter()
        .filter(|trial| !trial.passed)
        .map(Trial::describe)
        .collect();
    if common.json {
        ui::json(
            &json!({ "examples": trials, "failed": failures.len(), "problems": guards.problems }),
        );
    } else {
        guards.problems.iter().for_each(ui::out);
        failures.iter().for_each(ui::out);
        let untried = guards.guards.iter().filter(|guard| {
            guard.examples.blocks.is_empty() && (guard.deny.is_some() || guard.ask.is_some())
        });
        untried.for_each(|guard| {
            ui::warn(format_args!(
                "{} has no example under `examples.blocks`",
                guard.id
            ))
        });
        ui::say(format_args!(
            "{} of {} passed.",
            trials.len() - failures.len(),
            text::count(trials.len(), "example")
        ));
    }
    Ok(Exit::unless(
        !failures.is_empty() || !guards.problems.is_empty(),
    ))
}
