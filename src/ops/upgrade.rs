//! Takes over a project that the Python tool set up. It kept no hashes, so what it generated is backed up and replaced.

use anyhow::Result;
use serde_json::Value;

use super::workspace::Workspace;
use crate::base::edit::{self, Found};
use crate::base::path::RelPath;
use crate::base::{json, text, yaml};
use crate::clients::claude::layout;
use crate::model::item::Kind;
use crate::model::output::Output;
use crate::model::place::Place;
use crate::project::intent::{FORMAT, PYTHON_KEYS};
use crate::project::lock;
use crate::reconcile::plan::Write;
use crate::render::Desired;
use crate::source::BUILTIN;

const BUILT_NAMES: &str = ".claude/.facet-manifest.json";
/// Under any other name of the built-in catalog, an existing file is the user's.
const ITS_COMPOSITIONS: &str = "preflight startproject checkpointing task-state design review tdd design-tracker \
    release-readiness codex-system gemini-system issue-create issue-fix pr-create handoff config-loading \
    coding-principles task-memory-usage context-sharing escalation-strategy orchestra-usage agent-routing-policy \
    skill-review-policy codex-delegation gemini-delegation codex-suggestion-compliance gemini-suggestion-compliance \
    cocoindex-usage";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
pub const CLEANED: &str = ".claude/state/settings-cleaned.json";

fn is_python_hook(handler: &Value) -> bool {
    handler["command"].as_str().is_some_and(|command| {
        ["AI_ORCHESTRA_DIR", "sync-orchestra", "ai_orchestra/"]
            .iter()
            .any(|sign| command.contains(sign))
    })
}

impl Workspace {
    pub fn is_from_python(&self) -> bool {
        self.intent.format.is_none()
            && (PYTHON_KEYS
                .iter()
                .any(|key| self.intent.extra.contains_key(*key))
                || self.is_set_up() && self.project.path(BUILT_NAMES).exists())
    }

    /// Returns what to tell the user.
    pub fn upgrade(&mut self) -> Result<String> {
        let synced = self
            .intent
            .extra
            .get("synced_files")
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        let synced = synced
            .filter_map(|path| RelPath::new(path.strip_prefix(".claude/").unwrap_or(path)).ok());
        let mut generated: Vec<RelPath> = synced.map(|path| path.under(".claude")).collect();
        generated.extend(self.built_in(".claude")?);
        let for_codex = self.built_in(".codex")?;
        if for_codex
            .iter()
            .any(|path| self.project.path(path).exists())
        {
            self.reader.warn(
                "what was built into .codex/ is removed; `orchex facet build --target codex` builds for Codex again".to_owned(),
            );
        }
        generated.extend(for_codex);
        generated.push(RelPath::known(".claude/.facet-packages-hash"));
        self.intent
            .extra
            .retain(|key, _| !PYTHON_KEYS.contains(&&**key));
        self.intent.format = Some(FORMAT);

        let desired = self.desired()?;
        // Git ignores the list of built names, so a fresh clone has the files without it.
        if !self.project.path(BUILT_NAMES).exists() {
            let rebuilt = desired.outputs.values().filter(|output| {
                let is_known = |name: &String| {
                    output.origin.source.as_deref() != Some(BUILTIN)
                        || ITS_COMPOSITIONS.split(' ').any(|known| known == name)
                };
                output.origin.composition.as_ref().is_some_and(is_known)
            });
            generated.extend(rebuilt.map(|output| output.slot.path.clone()));
        }
        let skills: Vec<&str> = generated
            .iter()
            .filter_map(|path| path.strip_suffix("/SKILL.md"))
            .collect();
        let was_generated = |output: &&Output| {
            let path = &output.slot.path;
            path.starts_with(".claude/config/")
                || generated.contains(path)
                || skills.iter().any(|skill| path.inside(skill).is_some())
                // Its hook wrote the server's entry.
                || output.origin.package.as_deref() == Some("cocoindex") && output.slot.place.is_some()
        };
        self.options.replace.extend(
            desired
                .outputs
                .values()
                .filter(was_generated)
                .map(|output| output.slot.path.clone()),
        );
        generated.retain(|path| {
            lock::can_own(path)
                && !self.options.replace.contains(path)
                && self.project.path(path).is_file()
        });
        // Its records go last, so that an interrupted upgrade is still known for one.
        self.closing = Some(
            generated
                .into_iter()
                .map(|path| Write {
                    path,
                    blob: None,
                    backup: true,
                    precious: false,
                })
                .collect(),
        );
        self.warn_of_idle_overrides(&desired);

        let mut headline = String::from("Upgraded from the Python tool.");
        if let Some((cleaned, count)) = self.cleaned_settings()? {
            self.draft(RelPath::known(CLEANED), cleaned.into(), false);
            let quoted = |file| {
                shlex::try_quote(&self.project.path(file).to_string_lossy()).map(String::from)
            };
            let (hooks, from, to) = (
                text::count(count, "hook"),
                quoted(CLEANED)?,
                quoted(LOCAL_SETTINGS)?,
            );
            headline = format!(
                "{headline} Its {hooks} would still run from {LOCAL_SETTINGS}, which orchex never writes. \
                 To put a cleaned copy in place:\n  cp {from} {to}\n"
            );
        }
        Ok(headline)
    }

    /// The skills and rules that it built into a client's folder, and last its list of them.
    fn built_in(&self, folder: &'static str) -> Result<Vec<RelPath>> {
        let list = RelPath::known(".facet-manifest.json").under(folder);
        let Some(source) = self.reader.text(&self.project.path(&list))? else {
            return Ok(Vec::new());
        };
        let (built, mut files) = (json::parse::<Value>(&source, &list)?, Vec::new());
        for (keys, names) in json::leaves(&built) {
            let kind = if keys.iter().any(|key| key == "rules") {
                Kind::Rule
            } else {
                Kind::Skill
            };
            let names = names
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str);
            let paths = names.flat_map(|name| layout::main_file(kind, name));
            files.extend(paths.flat_map(|path| RelPath::new(&path.replacen(".claude", folder, 1))));
        }
        files.push(list);
        Ok(files)
    }

    /// Those of a file that is gone; and cocoindex's and agents' models, which shape committed files now.
    fn warn_of_idle_overrides(&self, desired: &Desired) {
        let files = walkdir::WalkDir::new(self.project.path(".claude/config"))
            .sort_by_file_name()
            .into_iter()
            .flatten();
        for file in files.filter_map(|entry| self.project.relative(entry.path())) {
            let Some((stem, _)) = file.rsplit_once(".local.") else {
                continue;
            };
            let has_base = desired.outputs.keys().any(|slot| {
                slot.path
                    .rsplit_once('.')
                    .is_some_and(|(base, _)| base == stem)
            });
            if !has_base || file.starts_with(".claude/config/cocoindex/") {
                self.reader.warn(format!(
                    "{file} no longer has an effect; set what replaces its keys with `orchex config set`"
                ));
            } else if stem == ".claude/config/agent-routing/cli-tools" {
                let source = self
                    .reader
                    .text(&self.project.path(&file))
                    .ok()
                    .flatten()
                    .unwrap_or_default();
                for (keys, _) in json::leaves(&yaml::parse(&source, &file).unwrap_or_default()) {
                    let key = keys.join(".");
                    if key == "subagent.default_model"
                        || matches!(&keys[..], [top, _, last] if top == "agents" && last == "model")
                    {
                        self.reader.warn(format!(
                            "{file}: `{key}` no longer has an effect; use `orchex config set agent-routing {key} MODEL`"
                        ));
                    }
                }
            }
        }
    }

    /// The personal settings without the Python tool's hooks, and how many those were.
    fn cleaned_settings(&self) -> Result<Option<(String, usize)>> {
        let Some(source) = self.reader.document(&self.project.path(LOCAL_SETTINGS))? else {
            return Ok(None);
        };
        let parsed = edit::json::read(LOCAL_SETTINGS, &source).map_err(|error| {
            self.reader
                .warn(format!("{error:#}; its old hooks may still be there"))
        });
        let (mut events, mut removed) = (
            parsed
                .ok()
                .and_then(|settings| settings["hooks"].as_object().cloned())
                .unwrap_or_default(),
            0,
        );
        for groups in events.values_mut().filter_map(Value::as_array_mut) {
            groups.retain_mut(|group| {
                let Some(handlers) = group.get_mut("hooks").and_then(Value::as_array_mut) else {
                    return true;
                };
                removed += handlers
                    .extract_if(.., |handler| is_python_hook(handler))
                    .count();
                !handlers.is_empty()
            });
        }
        events.retain(|_, groups| groups.as_array().is_none_or(|groups| !groups.is_empty()));
        let hooks = (!events.is_empty()).then(|| events.into());
        let cleaned = (removed > 0).then(|| {
            edit::json::set(
                LOCAL_SETTINGS,
                Some(&source),
                &Place::key(&["hooks"]),
                hooks.as_ref(),
                &mut Found::new(),
            )
        });
        Ok(cleaned
            .transpose()?
            .map(|text| (text.unwrap_or_else(|| "{}\n".into()), removed)))
    }
}
