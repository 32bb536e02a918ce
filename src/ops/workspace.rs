//! One project in memory: a command edits its intent, and it is then rendered and planned.

mod former_lines;
mod renamed;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::merge::Settlement;
use super::pins;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{Blob, Reader};
use crate::base::parallel;
use crate::base::path::RelPath;
use crate::catalog::Catalog;
use crate::catalog::facets::Facets;
use crate::model::ids::PackageId;
use crate::model::slot::Slot;
use crate::project::intent::Intent;
use crate::project::lock::Pin;
use crate::project::{FACETS, INTENT, Project};
use crate::reconcile::observe;
use crate::reconcile::plan::{FileWrite, Plan};
use crate::reconcile::planner::{self, Goal, Options};
use crate::reconcile::recorded::Recorded;
use crate::render::{self, Desired, Rendering};
use crate::resolve::{Request, Resolved};
use crate::source::tree::Tree;
use crate::source::{Access, OpenSources, requirement};

pub struct Workspace {
    pub project: Project,
    pub reader: Arc<Reader>,
    pub intent: Intent,
    pub recorded: Recorded,
    intent_text: Option<String>,
    goal: Goal,
    options: Options,
    /// The user's own files that the command writes along with the outputs.
    drafts: Vec<FileWrite>,
    /// A source without a pin here is pinned anew.
    pins: BTreeMap<String, Pin>,
    access: Access,
    opened: OpenSources,
    /// The builds that are rendered, if not all.
    only: Option<BTreeSet<String>>,
    pub(super) settlement: Settlement,
}

/// All that the intent stands for.
pub struct Rendered {
    pub facets: Facets,
    pub resolved: Resolved,
    pub desired: Desired,
}

impl Workspace {
    /// For a command that only reads: every pin holds.
    pub fn open(project: &Project) -> Result<Self> {
        Self::read_with(project, Arc::default())
    }

    /// For a transaction, which decides how far to go for sources and with hand edits.
    pub(super) fn open_for_run(project: &Project, access: Access, force: bool) -> Result<Self> {
        let mut workspace = Self::read_with(project, Arc::new(Reader::stamping()))?;
        workspace.access = access;
        workspace.options.force = force;
        Ok(workspace)
    }

    fn read_with(project: &Project, reader: Arc<Reader>) -> Result<Self> {
        let mut settlement = Settlement::read(project, &reader)?;
        let (intent, intent_text) = Intent::load(project, &reader)?.unzip();
        let mut recorded = Recorded::load(project, &reader)?;
        recorded.ledger.splice(0..0, settlement.known.drain(..));
        let pins = recorded.lock.as_ref().map(|lock| lock.sources.clone());
        Ok(Self {
            project: project.clone(),
            reader,
            intent: intent.unwrap_or_default(),
            recorded,
            intent_text,
            goal: Goal::Converge,
            options: Options::default(),
            drafts: Vec::new(),
            pins: pins.unwrap_or_default(),
            access: Access::Pinned,
            opened: OpenSources::default(),
            only: None,
            settlement,
        })
    }

    pub fn is_set_up(&self) -> bool {
        self.intent_text.is_some()
    }

    pub fn require_setup(&self) -> Result<()> {
        if !self.is_set_up() {
            let message = format!("{} has no {INTENT}", self.project.root.display());
            let help = self.project.way_to_set_up();
            bail!(Diagnostic::new(Code::Missing, message).help(help));
        }
        Ok(())
    }

    /// Has the plan write one of the user's own files.
    pub fn draft(&mut self, path: RelPath, blob: Blob, backup: bool) {
        let write = FileWrite::of_user_text(path, blob, backup);
        self.drafts.push(write);
    }

    /// Deletes a file of the user's as part of the plan.
    pub fn draft_deletion(&mut self, path: RelPath) {
        self.drafts.push(FileWrite::deletion(path, false));
    }

    pub(super) fn is_drafted(&self, path: &str) -> bool {
        self.drafts.iter().any(|draft| *draft.path == *path)
    }

    /// Has the plan leave every other slot as it is.
    pub fn limit_to(&mut self, slots: BTreeSet<Slot>) {
        self.options.only = Some(slots);
    }

    /// Has only these builds rendered, and takes all else for settled.
    pub(super) fn rebuild_only(&mut self, builds: BTreeSet<String>) {
        self.only = Some(builds);
        self.goal = Goal::ConvergeInPart;
    }

    pub(super) fn is_partial(&self) -> bool {
        self.only.is_some()
    }

    /// Lets the plan replace the hand edit of this file, after a backup.
    pub fn allow_replacing(&mut self, path: RelPath) {
        self.options.replace.insert(path);
    }

    pub(super) fn may_replace(&self, path: &RelPath) -> bool {
        self.options.replace.contains(path)
    }

    /// Notes the packages that this run installs.
    pub(super) fn note_arriving(&mut self, packages: &[String]) {
        self.options.arriving.extend(packages.iter().cloned());
    }

    pub(super) fn is_arriving(&self, package: &str) -> bool {
        self.options.arriving.contains(package)
    }

    pub(super) fn set_goal(&mut self, goal: Goal) {
        self.goal = goal;
    }

    pub(super) fn is_leaving(&self) -> bool {
        self.goal == Goal::Leave
    }

    pub fn pins(&self) -> &BTreeMap<String, Pin> {
        &self.pins
    }

    /// Has this source pinned anew when it is next opened.
    pub(super) fn unpin(&mut self, source: &str) {
        self.pins.remove(source);
    }

    fn request(&self) -> Request<'_> {
        static NONE: BTreeMap<String, String> = BTreeMap::new();
        let lock = self.recorded.lock.as_ref();
        Request {
            project: &self.project,
            intent: &self.intent,
            pins: &self.pins,
            chosen: lock.map_or(&NONE, |lock| &lock.packages),
            lock,
            access: self.access,
            reader: &self.reader,
            opened: &self.opened,
        }
    }

    pub fn catalog(&self) -> Result<Catalog> {
        self.request().catalog()
    }

    /// The catalog with the sources that these packages bring, once the root lists them.
    pub fn catalog_with(&self, packages: &[PackageId]) -> Result<Catalog> {
        let mut intent = self.intent.clone();
        intent.installed_packages.0.extend_from_slice(packages);
        let request = Request {
            intent: &intent,
            ..self.request()
        };
        request.catalog()
    }

    /// A package that the project asks for by name must not go with the one that brought its
    /// source. So the intent gets that source, at the same pin.
    pub(super) fn adopt_sources_of(&mut self, catalog: &Catalog, packages: &[PackageId]) {
        for package in packages
            .iter()
            .flat_map(|id| catalog.find(id, None))
            .flatten()
        {
            let source = &package.source;
            if let Some(pin) = source.pin.as_ref().filter(|_| source.is_brought()) {
                let spec = requirement::spec_of(pin);
                self.intent.sources.insert(source.name.clone(), spec);
            }
        }
    }

    /// Carries the intent over renamed packages. Adds that to the headline, and what becomes of
    /// the sources that packages bring.
    pub(super) fn follow_catalog(&mut self, headline: String) -> Result<String> {
        let lock = self.recorded.lock.as_ref();
        let has_sources = !self.intent.sources.is_empty();
        if self.is_leaving() || !(has_sources || lock.is_some_and(|it| !it.sources.is_empty())) {
            return Ok(headline);
        }
        let catalog = self.catalog()?;
        let mut lines = renamed::follow(self, &catalog);
        // A name that has come back may bring other sources.
        let catalog = if lines.is_empty() {
            catalog
        } else {
            self.catalog().unwrap_or(catalog)
        };
        lines.extend(pins::describe_brought(self, &catalog));
        lines.retain(|line| !headline.contains(line));
        if !headline.is_empty() {
            lines.insert(0, headline);
        }
        Ok(lines.join("\n"))
    }

    /// The project as its intent now stands. A source or package that fails to load is an error.
    pub fn resolve(&self) -> Result<Resolved> {
        Resolved::new(&self.request()).strict()
    }

    /// The catalog's facets, behind the project's own and those that the command has drafted.
    pub fn facets(&self, catalog: &Catalog) -> Result<Facets> {
        let drafted = self.drafts.iter().filter_map(|draft| {
            let path = RelPath::new(draft.path.inside(FACETS)?).ok()?;
            Some((path, draft.data.as_ref()?.in_memory()?.clone()))
        });
        let mut trees = vec![Tree::Drafts(drafted.collect())];
        trees.extend(self.own_facets()?);
        Facets::load(trees, catalog, self.only.clone())
    }

    pub(super) fn own_facets(&self) -> Result<Option<Tree>> {
        Tree::folder(&self.project.path(FACETS), FACETS, &self.reader)
    }

    pub fn render(&self) -> Result<Rendered> {
        let resolved = self.resolve()?;
        let facets = self.facets(&resolved.catalog)?;
        let (resolved, mut desired) = self.render_with(resolved, &facets)?;
        if let Some(lock) = self
            .recorded
            .lock
            .as_ref()
            .filter(|_| !self.options.force && !cfg!(windows))
        {
            former_lines::keep(&mut desired, lock);
        }
        Ok(Rendered {
            facets,
            resolved,
            desired,
        })
    }

    /// The same, while the files that the plan will compare are read. Much of a render keeps only
    /// one core busy.
    pub(super) fn render_for_plan(&self) -> Result<Rendered> {
        let lock = self.recorded.lock.as_ref();
        let Some(lock) = lock.filter(|it| it.files.len() > parallel::LOOKUPS && !self.is_partial())
        else {
            return self.render();
        };
        let (project, reader) = (&self.project, &self.reader);
        let files = lock.files.keys().map(|file| project.path(file));
        parallel::meanwhile(files, |file| reader.read_ahead(file), || self.render())
    }

    /// Drops it without waiting for a large lock to be freed.
    pub(super) fn close(self) {
        let records = self.recorded.lock.as_ref().map_or(0, |it| it.files.len());
        parallel::drop_aside(self.recorded, records);
    }

    /// Each round adds renames, of which there are only so many.
    pub fn render_with(
        &self,
        mut resolved: Resolved,
        facets: &Facets,
    ) -> Result<(Resolved, Desired)> {
        loop {
            match render::render(&resolved, facets)? {
                Rendering::Done(desired) => return Ok((resolved, *desired)),
                Rendering::Needs(renames) => {
                    let intent = Intent {
                        renames,
                        ..self.intent.clone()
                    };
                    let request = Request {
                        intent: &intent,
                        ..self.request()
                    };
                    resolved = Resolved::new(&request).strict()?;
                }
            }
        }
    }

    pub fn desired(&self) -> Result<Desired> {
        // Leaving needs no sources, so it works even when they are gone.
        if self.is_leaving() {
            return Ok(Desired::default());
        }
        Ok(self.render()?.desired)
    }

    pub fn plan(&self, desired: &Desired) -> Result<Plan> {
        let request = planner::Request {
            goal: &self.goal,
            options: &self.options,
            desired,
            intent: &self.intent,
            intent_text: self.intent_text.as_deref(),
            drafts: &self.drafts,
        };
        self.reader.end_of_inputs();
        let actual = observe::observe(&self.project, &request, &self.recorded, &self.reader)?;
        let mut plan = planner::plan(&request, &self.recorded, &actual)?;
        self.settlement.add_to(&mut plan);
        Ok(plan)
    }
}
