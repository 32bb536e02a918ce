//! Takes over a project that the Python tool set up. That tool kept no hashes, so what it
//! generated is backed up and replaced.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::Value;
use walkdir::WalkDir;

use super::workspace::Workspace;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::path::RelPath;
use crate::base::{json, text, yaml};
use crate::clients::claude::{LOCAL_SETTINGS, layout};
use crate::model::hook_call;
use crate::model::item::Kind;
use crate::model::output::Output;
use crate::model::place::{Found, Place};
use crate::project::intent::{FORMAT, PYTHON_KEYS};
use crate::project::lock;
use crate::reconcile::planner::Goal;
use crate::reconcile::{entries, observe};
use crate::render::Desired;
use crate::source::BUILTIN;

/// A copy of the personal settings without the Python tool's hooks.
const CLEANED: &str = ".claude/state/settings-cleaned.json";
const BUILT_NAMES: &str = ".claude/.facet-manifest.json";
/// Under any other name of the built-in catalog, an existing file is the user's.
const PYTHON_COMPOSITIONS: [&str; 28] = [
    "preflight",
    "startproject",
    "checkpointing",
    "task-state",
    "design",
    "review",
    "tdd",
    "design-tracker",
    "release-readiness",
    "codex-system",
    "gemini-system",
    "issue-create",
    "issue-fix",
    "pr-create",
    "handoff",
    "config-loading",
    "coding-principles",
    "task-memory-usage",
    "context-sharing",
    "escalation-strategy",
    "orchestra-usage",
    "agent-routing-policy",
    "skill-review-policy",
    "codex-delegation",
    "gemini-delegation",
    "codex-suggestion-compliance",
    "gemini-suggestion-compliance",
    "cocoindex-usage",
];

impl Workspace {
    pub fn is_from_python(&self) -> bool {
        let extra = &self.intent.extra;
        self.intent.format.is_none()
            && (PYTHON_KEYS.iter().any(|key| extra.contains_key(*key))
                || (self.is_set_up() && self.project.path(BUILT_NAMES).exists()))
    }
}

/// Makes the upgrade the workspace's goal, and returns the headline.
pub(super) fn take_over(workspace: &mut Workspace) -> Result<String> {
    let mut generated = listed_files(workspace)?;
    let intent = &mut workspace.intent;
    intent.extra.retain(|key, _| !PYTHON_KEYS.contains(&&**key));
    intent.format = Some(FORMAT);

    let desired = workspace.desired()?;
    // Git ignores the list of built names, so a fresh clone has the files without it.
    if !workspace.project.path(BUILT_NAMES).exists() {
        let built = desired.outputs.values().filter(|output| was_built(output));
        generated.extend(built.map(|output| output.slot.path.clone()));
    }
    let files: BTreeSet<&str> = generated.iter().map(|path| &**path).collect();
    let skills: BTreeSet<&str> = generated
        .iter()
        .filter_map(|path| path.strip_suffix("/SKILL.md"))
        .collect();
    for output in desired.outputs.values() {
        if was_generated(output, &files, &skills) {
            workspace.allow_replacing(output.slot.path.clone());
        }
    }

    let mut leftovers = generated;
    leftovers.retain(|path| {
        lock::can_own(path)
            && !workspace.may_replace(path)
            && workspace.project.path(path).is_file()
    });
    workspace.set_goal(Goal::Upgrade { leftovers });
    warn_of_unused_overrides(workspace, &desired);

    let advice = draft_cleaned_settings(workspace)?.unwrap_or_default();
    Ok(format!("Upgraded from the Python tool.{advice}"))
}

/// The files that the Python tool's own records name, and those records.
fn listed_files(workspace: &Workspace) -> Result<Vec<RelPath>> {
    let mut files = Vec::new();
    if let Some(synced) = workspace.intent.extra.get("synced_files") {
        let paths = strings(synced)
            .filter_map(|path| RelPath::new(path.strip_prefix(".claude/").unwrap_or(path)).ok());
        files.extend(paths.map(|path| path.under(".claude")));
    }

    let for_codex = built_into(workspace, ".codex")?;
    let project = &workspace.project;
    if for_codex.iter().any(|path| project.path(path).exists()) {
        workspace.reader.warn(
            Diagnostic::new(Code::Loss, "what was built into .codex/ is removed")
                .help("`orchex facet build --target codex` builds for Codex again"),
        );
    }
    files.extend(for_codex);
    files.push(RelPath::known(".claude/.facet-packages-hash"));
    // These go last, because their list may be the only sign of the Python tool.
    files.extend(built_into(workspace, ".claude")?);
    Ok(files)
}

/// The skills and rules that the Python tool built into a client's folder, and last its list of
/// them. The list goes last, so that an interrupted upgrade still finds it.
fn built_into(workspace: &Workspace, folder: &'static str) -> Result<Vec<RelPath>> {
    let list = RelPath::known(".facet-manifest.json").under(folder);
    let Some(source) = workspace.reader.text(&workspace.project.path(&list))? else {
        return Ok(Vec::new());
    };
    let built: Value = json::parse(&source, &list)?;

    let mut files = Vec::new();
    for (keys, names) in json::leaves(&built) {
        let is_rule = keys.iter().any(|key| key == "rules");
        let kind = if is_rule { Kind::Rule } else { Kind::Skill };
        for name in strings(names) {
            if let Ok(path) = layout::main_file(kind, name)
                && let Ok(path) = RelPath::new(&path.replacen(".claude", folder, 1))
            {
                files.push(path);
            }
        }
    }
    files.push(list);
    Ok(files)
}

/// The texts in a JSON list. Anything else holds none.
fn strings(list: &Value) -> impl Iterator<Item = &str> {
    let items = list.as_array().map(Vec::as_slice).unwrap_or_default();
    items.iter().filter_map(Value::as_str)
}

fn was_built(output: &Output) -> bool {
    let Some(name) = &output.origin.composition else {
        return false;
    };
    output.origin.source.as_deref() != Some(BUILTIN) || PYTHON_COMPOSITIONS.contains(&&**name)
}

fn was_generated(output: &Output, files: &BTreeSet<&str>, skills: &BTreeSet<&str>) -> bool {
    let path = &output.slot.path;
    // The Python tool's cocoindex hook wrote that server's entry.
    let is_cocoindex_entry =
        output.origin.package.as_deref() == Some("cocoindex") && output.slot.place.is_some();
    is_cocoindex_entry
        || path.starts_with(".claude/config/")
        || files.contains(&**path)
        || path
            .ancestors()
            .skip(1)
            .any(|folder| skills.contains(folder))
}

/// A personal override has no effect once its base file is gone. Nor has one of cocoindex's config
/// or of an agent's model, because those shape committed files.
fn warn_of_unused_overrides(workspace: &Workspace, desired: &Desired) {
    let project = &workspace.project;
    let walk = WalkDir::new(project.path(".claude/config")).sort_by_file_name();
    let entries = walk.into_iter().flatten();
    for file in entries.filter_map(|entry| project.relative(entry.path())) {
        let Some((stem, _)) = file.rsplit_once(".local.") else {
            continue;
        };
        let outputs = desired.outputs.keys();
        let has_base = outputs
            .filter_map(|slot| slot.path.rsplit_once('.'))
            .any(|(base, _)| base == stem);

        if !has_base || file.starts_with(".claude/config/cocoindex/") {
            workspace.reader.warn(
                Diagnostic::new(Code::Ignored, format!("{file} no longer has an effect"))
                    .help("set what replaces its keys with `orchex config set`"),
            );
        } else if stem == ".claude/config/agent-routing/cli-tools" {
            warn_of_model_overrides(workspace, &file);
        }
    }
}

fn warn_of_model_overrides(workspace: &Workspace, file: &RelPath) {
    let Ok(Some(source)) = workspace.reader.text(&workspace.project.path(file)) else {
        return;
    };
    let overrides: Value = yaml::parse(&source, file).unwrap_or_default();
    for (keys, _) in json::leaves(&overrides) {
        let key = keys.join(".");
        let is_of_one_agent =
            matches!(&keys[..], [top, _, last] if top == "agents" && last == "model");
        if is_of_one_agent || key == "subagent.default_model" {
            workspace.reader.warn(
                Diagnostic::new(Code::Ignored, format!("`{key}` no longer has an effect"))
                    .at(Location::file(file))
                    .help(format!("use `orchex config set agent-routing {key} MODEL`")),
            );
        }
    }
}

/// Drafts a copy of the personal settings without the Python tool's hooks, if they have any.
/// Returns the advice on what to do with it.
fn draft_cleaned_settings(workspace: &mut Workspace) -> Result<Option<String>> {
    let file = RelPath::known(LOCAL_SETTINGS);
    let Some(source) = observe::document(&workspace.project, &file, &workspace.reader)? else {
        return Ok(None);
    };
    let settings = match entries::read(&file, &source.content) {
        Ok(settings) => settings,
        Err(error) => {
            let mut fault = Diagnostic::from(error);
            let last = fault.help.as_mut().unwrap_or(&mut fault.message);
            last.push_str("; its old hooks may still be there");
            workspace.reader.warn(fault);
            return Ok(None);
        }
    };
    let mut events = settings["hooks"].as_object().cloned().unwrap_or_default();
    let removed = remove_python_hooks(&mut events);
    if removed == 0 {
        return Ok(None);
    }

    let hooks = if events.is_empty() {
        None
    } else {
        Some(Value::Object(events))
    };
    let cleaned = entries::set(
        &file,
        Some(&source.content),
        &Place::key(&["hooks"]),
        hooks.as_ref(),
        &mut Found::new(),
    )?;
    let bytes = source.encode(cleaned.as_deref().unwrap_or("{}\n"));
    workspace.draft(RelPath::known(CLEANED), bytes.into(), false);

    Ok(Some(format!(
        " Its {} would still run from {LOCAL_SETTINGS}, which orchex never writes. \
         To put a cleaned copy in place:\n  cp {} {}\n",
        text::count(removed, "hook"),
        shell_word(workspace, CLEANED)?,
        shell_word(workspace, LOCAL_SETTINGS)?,
    )))
}

/// Returns how many there were. Groups and events that are left empty go too.
fn remove_python_hooks(events: &mut json::Map) -> usize {
    let mut removed = 0;
    for groups in events.values_mut().filter_map(Value::as_array_mut) {
        groups.retain_mut(|group| {
            let Some(handlers) = group.get_mut("hooks").and_then(Value::as_array_mut) else {
                return true;
            };
            let before = handlers.len();
            handlers.retain(|handler| !is_python_hook(handler));
            removed += before - handlers.len();
            !handlers.is_empty()
        });
    }
    events.retain(|_, groups| !groups.as_array().is_some_and(Vec::is_empty));
    removed
}

fn is_python_hook(handler: &Value) -> bool {
    let command = handler["command"].as_str();
    command.is_some_and(hook_call::is_python_tools)
}

fn shell_word(workspace: &Workspace, file: &str) -> Result<String> {
    let path = workspace.project.path(file);
    Ok(shlex::try_quote(&path.to_string_lossy())?.into_owned())
}
