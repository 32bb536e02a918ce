//! The pipeline for one project: load, let a command edit the intent in memory, render, plan, apply.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};

use crate::base::disk::{Blob, Reader};
use crate::base::path::RelPath;
use crate::catalog::Catalog;
use crate::catalog::facets::Facets;
use crate::model::place::Place;
use crate::resolve::{Request, Resolved};

use crate::model::slot::Slot;
use crate::project::exclusive::Exclusive;
use crate::project::intent::Intent;
use crate::project::lock::Pin;
use crate::project::{FACETS, INTENT, LOCK, Project};
use crate::reconcile::apply;
use crate::reconcile::plan::{self, Action, Change, Options, Plan, State, Write};
use crate::reconcile::recorded::Recorded;
use crate::reconcile::{observe, stat_cache};
use crate::render::{self, Desired};
use crate::source::tree::Tree;
use crate::source::{self, Access, OpenSources};

pub struct Workspace {
    pub project: Project,
    pub reader: Arc<Reader>,
    pub intent: Intent,
    intent_text: Option<String>,
    pub recorded: Recorded,
    pub options: Options,
    /// The user's own files that the command writes along with the plan.
    drafts: Vec<Write>,
    /// After an upgrade: the old tool's files, which go once all else is written.
    pub(super) closing: Option<Vec<Write>>,
    /// A source without one here is pinned anew.
    pub pins: BTreeMap<String, Pin>,
    pub access: Access,
    /// `uninstall --all`.
    pub leaving: bool,
    opened: OpenSources,
}

/// All that the intent stands for.
pub struct Rendered {
    pub facets: Facets,
    pub resolved: Resolved,
    pub desired: Desired,
}

impl Workspace {
    pub fn open(project: &Project) -> Result<Self> {
        Self::read(project, Reader::default())
    }

    fn read(project: &Project, reader: Reader) -> Result<Self> {
        let (intent, intent_text) = Intent::load(project, &reader)?.unzip();
        let recorded = Recorded::load(project, &reader)?;
        Ok(Self {
            pins: recorded
                .lock
                .as_ref()
                .map(|lock| lock.sources.clone())
                .unwrap_or_default(),
            access: Access::Pinned,
            closing: None,
            project: project.clone(),
            intent: intent.unwrap_or_default(),
            intent_text,
            recorded,
            reader: Arc::new(reader),
            options: Options::default(),
            drafts: Vec::new(),
            leaving: false,
            opened: OpenSources::default(),
        })
    }

    pub fn is_set_up(&self) -> bool {
        self.intent_text.is_some()
    }

    pub fn require_setup(&self) -> Result<()> {
        if !self.is_set_up() {
            bail!(
                "{} has no {INTENT}; run `orchex setup essential` there, or name the project with `--project DIR`",
                self.project.root.display()
            );
        }
        Ok(())
    }

    pub fn draft(&mut self, path: RelPath, blob: Blob, backup: bool) {
        self.drafts.push(Write {
            path,
            blob: Some(blob),
            backup,
            precious: true,
        });
    }

    fn request(&self) -> Request<'_> {
        static NONE: BTreeMap<String, String> = BTreeMap::new();
        let chosen = self
            .recorded
            .lock
            .as_ref()
            .map_or(&NONE, |lock| &lock.packages);
        Request {
            project: &self.project,
            intent: &self.intent,
            pins: &self.pins,
            chosen,
            access: self.access,
            reader: &self.reader,
            opened: &self.opened,
        }
    }

    pub fn catalog(&self) -> Result<Catalog> {
        self.request().catalog()
    }

    /// The project as its intent now stands. A source or package that cannot be loaded is an error.
    pub fn resolve(&self) -> Result<Resolved> {
        Resolved::new(&self.request()).strict()
    }

    /// Leaves every other slot as it is.
    pub fn limit_to(&mut self, slots: std::collections::BTreeSet<Slot>) {
        self.options.only = Some(slots);
    }

    /// Lets the plan replace the hand edit of this file, after a backup.
    pub fn allow_replacing(&mut self, path: RelPath) {
        self.options.replace.insert(path);
    }

    pub(super) fn note_arriving(&mut self, packages: &[String]) {
        self.options.arriving.extend(packages.iter().cloned());
    }

    pub fn facets(&self, catalog: &Catalog) -> Result<Facets> {
        let drafted = self.drafts.iter().filter_map(|draft| {
            Some((
                RelPath::new(draft.path.inside(FACETS)?).ok()?,
                draft.blob.clone()?,
            ))
        });
        let own = Tree::folder(&self.project.path(FACETS), FACETS, &self.reader)?;
        Facets::load(
            [Tree::Drafts(drafted.collect::<BTreeMap<_, _>>())]
                .into_iter()
                .chain(own)
                .collect(),
            catalog,
        )
    }

    pub fn render(&self) -> Result<Rendered> {
        let resolved = self.resolve()?;
        let facets = self.facets(&resolved.catalog)?;
        Ok(Rendered {
            desired: render::render(&resolved, &facets)?,
            facets,
            resolved,
        })
    }

    /// Leaving needs no sources, so it works even when they are gone.
    pub fn desired(&self) -> Result<Desired> {
        if self.leaving {
            Ok(Desired::default())
        } else {
            Ok(self.render()?.desired)
        }
    }

    /// The whole plan: the command's own files, the outputs, and last the lock.
    pub fn plan(&self, desired: &Desired) -> Result<Plan> {
        let actual = observe::observe(&self.project, desired, &self.recorded, &self.reader)?;
        let mut plan = plan::plan(desired, &self.recorded, &actual, &self.options)?;
        plan.lock.builtin = self.builtin_stamp(desired, &plan.lock)?;

        plan.lock.sources.clone_from(&desired.pins);
        for (source, code) in &desired.code {
            plan.lock.agreed.insert(
                source.clone(),
                code.iter()
                    .map(|(label, code)| (label.clone(), code.hash.clone()))
                    .collect(),
            );
        }
        for (name, _) in desired
            .pins
            .iter()
            .filter(|(name, pin)| !source::is_pin_of(pin, &self.intent.sources[*name]))
        {
            let slot = Slot {
                path: RelPath::known(INTENT),
                place: Some(Place::key(&["sources", name])),
            };
            plan.changes.push(Change {
                slot,
                state: State::Conflict,
                action: Action::Keep,
                package: None,
            });
        }

        let own = |path, text: Option<String>| Write {
            path: RelPath::known(path),
            blob: text.map(Blob::from),
            backup: false,
            precious: true,
        };
        let mut first = self.drafts.clone();
        let mut last = Vec::new();
        if self.leaving {
            last.extend(
                [LOCK, INTENT]
                    .into_iter()
                    .filter(|path| self.project.path(path).exists())
                    .map(|path| own(path, None)),
            );
        } else {
            let intent = Some(self.intent.save_over(self.intent_text.as_deref())?);
            if intent != self.intent_text {
                if self.closing.is_some() {
                    &mut last
                } else {
                    &mut first
                }
                .push(own(INTENT, intent));
            }
            last.splice(0..0, self.closing.iter().flatten().cloned());
            if self.recorded.lock.as_ref() != Some(&plan.lock) {
                last.push(own(LOCK, Some(plan.lock.to_text()?)));
            }
        }
        for write in first.iter().chain(&last) {
            let (state, action) = match (&write.blob, self.project.path(&write.path).exists()) {
                (None, _) => (State::Orphaned, Action::Delete),
                (_, true) => (State::Stale, Action::Update),
                (_, false) => (State::Missing, Action::Create),
            };
            plan.changes.push(Change {
                slot: write.path.clone().into(),
                state,
                action,
                package: None,
            });
        }
        plan.writes = [first, plan.writes, last].into_iter().flatten().collect();
        Ok(plan)
    }

    /// Returns the folder of any backups.
    pub fn apply(&self, plan: &Plan, exclusive: &Exclusive) -> Result<Option<PathBuf>> {
        let backups = apply::apply(
            &self.project,
            &plan.writes,
            &self.recorded,
            &plan.lock,
            exclusive,
        )?;
        if self.leaving {
            apply::remove_state(&self.project, exclusive);
        }
        Ok(backups)
    }
}

/// Lets the next sync take the short way. A cache that cannot be saved costs only time, so errors are dropped.
pub fn remember_if_clean(project: &Project, _: &Exclusive) {
    _ = stat_cache::save(project, || {
        let workspace = Workspace::read(project, Reader::stamping())?;
        let is_clean = workspace.plan(&workspace.desired()?)?.changes.is_empty();
        Ok(Arc::into_inner(workspace.reader)
            .filter(|_| is_clean)
            .and_then(Reader::into_stamps))
    });
}
