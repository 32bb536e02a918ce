//! Takes over a project that the Python tool set up. It kept no hashes, so what it generated is backed up and replaced.

use anyhow::Result;
use serde_json::Value;

use super::Workspace;
use crate::base::edit::{self, Found, Place};
use crate::base::path::RelPath;
use crate::base::{json, text};
use crate::catalog::composition::Kind;
use crate::project::intent::{FORMAT, PYTHON_KEYS};
use crate::project::lock;
use crate::reconcile::plan::Write;

const BUILT_NAMES: &str = ".claude/.facet-manifest.json";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
pub const CLEANED: &str = ".claude/state/settings-cleaned.json";

fn is_python_hook(handler: &Value) -> bool {
    handler["command"].as_str().is_some_and(|command| {
        ["AI_ORCHESTRA_DIR", "sync-orchestra", "ai_orchestra/"].iter().any(|sign| command.contains(sign))
    })
}

impl Workspace {
    pub fn is_from_python(&self) -> bool {
        self.intent.format.is_none()
            && (PYTHON_KEYS.iter().any(|key| self.intent.extra.contains_key(*key))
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
        let synced = synced.filter_map(|path| RelPath::new(path.strip_prefix(".claude/").unwrap_or(path)).ok());
        let mut generated: Vec<RelPath> = synced.map(|path| path.under(".claude")).collect();
        let built: Value = self
            .reader
            .text(&self.project.path(BUILT_NAMES))?
            .map(|text| json::parse(&text, BUILT_NAMES))
            .transpose()?
            .unwrap_or_default();
        for (keys, names) in json::leaves(&built) {
            let kinds = [Kind::Skill, Kind::Rule]
                .into_iter()
                .filter(|kind| !keys.iter().any(|key| ["skills", "rules"].contains(&&**key) && key != kind.folder()));
            let names = names.as_array().into_iter().flatten().filter_map(Value::as_str);
            generated.extend(kinds.flat_map(|kind| names.clone().flat_map(move |name| kind.main_file(name))));
        }
        generated.extend([BUILT_NAMES, ".claude/.facet-packages-hash"].map(RelPath::known));
        self.intent.extra.retain(|key, _| !PYTHON_KEYS.contains(&&**key));
        self.intent.format = Some(FORMAT);

        let desired = self.desired()?;
        let skills: Vec<&str> = generated.iter().filter_map(|path| path.strip_suffix("/SKILL.md")).collect();
        let was_generated = |path: &&RelPath| {
            path.starts_with(".claude/config/")
                || generated.contains(path)
                || skills.iter().any(|skill| path.inside(skill).is_some())
        };
        self.options.replace.extend(desired.outputs.keys().map(|slot| &slot.path).filter(was_generated).cloned());
        generated.retain(|path| {
            lock::can_own(path) && !self.options.replace.contains(path) && self.project.path(path).is_file()
        });
        // Its records go last, so that an interrupted upgrade is still known for one.
        self.closing =
            Some(generated.into_iter().map(|path| Write { path, blob: None, backup: true, precious: false }).collect());
        self.warn_of_idle_overrides();

        let mut headline = String::from("Upgraded from the Python tool.");
        if let Some((cleaned, count)) = self.cleaned_settings()? {
            self.draft(RelPath::known(CLEANED), cleaned.into(), false);
            let quoted = |file| shlex::try_quote(&self.project.path(file).to_string_lossy()).map(String::from);
            let (hooks, from, to) = (text::count(count, "hook"), quoted(CLEANED)?, quoted(LOCAL_SETTINGS)?);
            headline = format!(
                "{headline} Its {hooks} would still run from {LOCAL_SETTINGS}, which orchex never writes. To put a cleaned copy in place:\n  cp {from} {to}\n"
            );
        }
        Ok(headline)
    }

    fn warn_of_idle_overrides(&self) {
        for (folder, now) in [("audit", "quality-gates` or `route-audit"), ("cocoindex", "cocoindex")] {
            let entries =
                std::fs::read_dir(self.project.path(".claude/config").join(folder)).into_iter().flatten().flatten();
            for name in entries
                .map(|entry| entry.file_name().to_string_lossy().into_owned())
                .filter(|name| crate::base::path::is_local(name))
            {
                self.reader.warn(format!(".claude/config/{folder}/{name} no longer has its effect; set its keys with `orchex config set` for `{now}`"));
            }
        }
    }

    /// The personal settings without the Python tool's hooks, and how many those were.
    fn cleaned_settings(&self) -> Result<Option<(String, usize)>> {
        let Some(source) = self.reader.document(&self.project.path(LOCAL_SETTINGS))? else { return Ok(None) };
        let parsed = edit::json::read(LOCAL_SETTINGS, &source)
            .map_err(|error| self.reader.warn(format!("{error:#}; its old hooks may still be there")));
        let (mut events, mut removed) =
            (parsed.ok().and_then(|settings| settings["hooks"].as_object().cloned()).unwrap_or_default(), 0);
        for groups in events.values_mut().filter_map(Value::as_array_mut) {
            groups.retain_mut(|group| {
                let Some(handlers) = group.get_mut("hooks").and_then(Value::as_array_mut) else { return true };
                removed += handlers.extract_if(.., |handler| is_python_hook(handler)).count();
                !handlers.is_empty()
            });
        }
        events.retain(|_, groups| groups.as_array().is_none_or(|groups| !groups.is_empty()));
        let hooks = (!events.is_empty()).then(|| events.into());
        let cleaned = (removed > 0).then(|| {
            edit::json::set(LOCAL_SETTINGS, Some(&source), &Place::key(&["hooks"]), hooks.as_ref(), &mut Found::new())
        });
        Ok(cleaned.transpose()?.map(|text| (text.unwrap_or_else(|| "{}\n".into()), removed)))
    }
}
