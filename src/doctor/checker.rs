//! What the checks share: the project, a way to read it, and the findings and repairs so far.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::env;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::file::File;
use super::finding::{Finding, FindingId, Site};
use super::options::{self, Options, Silence};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{Blob, Reader};
use crate::base::folders;
use crate::base::path::{self, RelPath};
use crate::base::{locate, text, yaml};
use crate::guard::{self, own::Target};
use crate::model::level::Level;
use crate::model::place::Place;
use crate::project::Project;
use crate::project::lock::Lock;
use crate::resolve::Resolved;

/// The most characters in a message or a fix, which may quote a file.
const SENTENCE_LIMIT: usize = 600;

pub struct Checker {
    pub project: Project,
    /// The user's own `.claude`.
    pub user_folder: Option<PathBuf>,
    pub reader: Reader,
    pub resolved: Resolved,
    pub lock: Lock,
    pub options: Options,
    silences: Vec<Silence>,
    findings: RefCell<Vec<Finding>>,
    repairs: RefCell<BTreeMap<RelPath, Blob>>,
}

/// The user's folder, if they have moved it away from `~/.claude`.
pub fn moved_user_folder() -> Option<PathBuf> {
    env::var_os("CLAUDE_CONFIG_DIR")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from)
}

impl Checker {
    /// With the default options, and nothing silenced.
    pub fn new(project: &Project) -> Self {
        let user_folder = moved_user_folder().or_else(|| Some(folders::home()?.join(".claude")));
        let reader = Reader::stamping();
        // The check for drift reports a lock that cannot be read, and `--fix` then refuses to work.
        let lock = Lock::load(project, &reader).ok().flatten();

        Self {
            project: project.clone(),
            user_folder: user_folder.map(|folder| path::resolve(&folder)),
            reader,
            resolved: Resolved::load(project.clone()),
            lock: lock.unwrap_or_default(),
            options: Options::default(),
            silences: Vec::new(),
            findings: RefCell::default(),
            repairs: RefCell::default(),
        }
    }

    /// With the project's options, and with the findings in `ignore` silenced too.
    pub fn configured(project: &Project, ignore: &[String]) -> Result<Self> {
        let mut checker = Self::new(project);
        for given in ignore {
            checker.silences.push(Silence::parse(given)?);
        }
        checker.load_options();
        Ok(checker)
    }

    fn load_options(&mut self) {
        let Some(file) = options::FILES
            .iter()
            .find_map(|name| self.read(&self.project.path(name)))
        else {
            return;
        };
        match yaml::parse::<Option<Options>>(file.content(), &file.site.path) {
            Ok(options) => self.options = options.unwrap_or_default(),
            Err(error) => {
                let fault = Diagnostic::from(error).consequence("Until then the defaults apply");
                self.report_diagnostic(FindingId::DoctorConfig, &file.site.path, fault);
            }
        }

        let mut errors = Vec::new();
        for given in self.options.ignore.iter() {
            match Silence::parse(given) {
                Ok(silence) => self.silences.push(silence),
                Err(error) => errors.push(error),
            }
        }
        for error in errors {
            let site = file
                .site
                .on_line(locate::in_yaml(file.content(), &["ignore"]));
            let fix = "correct the entry, which silences nothing";
            self.report(FindingId::DoctorConfig, &site, error, fix);
        }
    }

    /// The project's `.claude`, then the user's, unless they are one.
    pub fn tiers(&self) -> Vec<PathBuf> {
        let mut tiers = vec![self.project.path(".claude")];
        if !self.is_user_tier() {
            tiers.extend(self.user_folder.clone());
        }
        tiers
    }

    pub fn is_user_tier(&self) -> bool {
        self.user_folder == Some(path::resolve(&self.project.path(".claude")))
    }

    pub fn is_in_user_folder(&self, file: &Path) -> bool {
        self.user_folder
            .as_ref()
            .is_some_and(|folder| file.starts_with(folder))
    }

    /// Whether orchex wrote this entry of a shared file.
    pub fn is_generated(&self, file: &'static str, place: &Place) -> bool {
        let entries = self.lock.entries.get(&RelPath::known(file));
        entries.is_some_and(|entries| entries.contains_key(place))
    }

    pub fn guards_run(&self) -> bool {
        self.resolved.is_enabled(guard::PACKAGE)
    }

    /// What the project's guards deny or ask about, if they run.
    pub fn guard_targets(&self) -> Vec<&Target> {
        if !self.guards_run() {
            return Vec::new();
        }
        let levels: guard::Levels = self.resolved.config(guard::PACKAGE);
        let guards = self.resolved.guards().guards.iter();
        guards
            // The paths of a scope's guards do not start at the root.
            .filter(|guard| guard.home.scope.is_none())
            .filter(|guard| levels.chosen_for(guard) != Some(Level::Off))
            .flat_map(|guard| [&guard.deny, &guard.ask])
            .flatten()
            .collect()
    }

    /// Line 1 of a file.
    pub fn site(&self, file: &Path) -> Site {
        let Ok(relative) = RelPath::below(&self.project.root, &path::normalize(file)) else {
            let in_home = folders::home().and_then(|home| file.strip_prefix(home).ok());
            let shown = in_home.map_or_else(|| file.into(), |rest| Path::new("~").join(rest));
            return Site {
                path: path::with_slashes(&shown),
                line: 1,
                is_repairable: false,
            };
        };
        // A link may lead to a personal file, to a generated one, or out of the project.
        let real = path::resolve(file);
        let is_repairable = self.is_hand_made(&relative)
            && RelPath::below(&self.project.root, &real).is_ok_and(|real| self.is_hand_made(&real))
            && !self.is_in_user_folder(&real);
        Site {
            path: relative.to_string(),
            line: 1,
            is_repairable,
        }
    }

    /// Whether a file is the project's own: neither personal nor generated.
    fn is_hand_made(&self, path: &RelPath) -> bool {
        !path.is_local() && self.lock.files.get(path).is_none_or(|record| record.seed)
    }
}

// Reading reports what it cannot read, and carries on.
impl Checker {
    pub fn read(&self, path: &Path) -> Option<File> {
        let site = self.site(path);
        let fault = match File::read(&self.reader, path, &site) {
            Ok(None) if path.is_symlink() => {
                Diagnostic::new(Code::Missing, "it is a link to nothing")
            }
            Ok(file) => return file,
            Err(error) => error.into(),
        };
        self.report_unreadable(&site, fault);
        None
    }

    /// Everything but folders, down to `depth`, in a fixed order.
    pub fn walk(&self, folder: &Path, depth: usize) -> Vec<PathBuf> {
        let mut files = Vec::new();
        if folder.symlink_metadata().is_err() {
            return files;
        }
        let entries = WalkDir::new(folder)
            .follow_links(true)
            .min_depth(1)
            .max_depth(depth)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| {
                entry.file_name() != ".git" && entry.file_name() != "node_modules"
            });
        for entry in entries {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => files.push(entry.into_path()),
                Err(error) => {
                    let site = self.site(error.path().unwrap_or(folder));
                    self.report_unreadable(&site, walk_failure(&error, &site.path));
                }
            }
        }
        files
    }

    fn report_unreadable(&self, site: &Site, mut fault: Diagnostic) {
        let help = fault.help.take();
        let message = format!("not checked, and Claude Code may not load it either: {fault}");
        let fix = help.as_deref().unwrap_or("make it readable, or remove it");
        self.report(FindingId::Unreadable, site, message, fix);
    }
}

/// Names the file as the user knows it, where the library's message has the full path.
fn walk_failure(error: &walkdir::Error, name: &str) -> Diagnostic {
    let message = match error.loop_ancestor() {
        Some(ancestor) => format!("{name}: file system loop found to {}", ancestor.display()),
        None => format!("{name}: i/o error for operation"),
    };
    Diagnostic::new(Code::Io, message)
}

// Findings and repairs.
impl Checker {
    /// Reports a finding that has no repair.
    pub fn report(&self, id: FindingId, site: &Site, message: impl Display, fix: impl Display) {
        self.offer(id, site, None::<()>, message, fix);
    }

    /// Reports a finding. Gives `repair` back to be made, unless the user has silenced the finding.
    pub fn offer<T>(
        &self,
        id: FindingId,
        site: &Site,
        repair: Option<T>,
        message: impl Display,
        fix: impl Display,
    ) -> Option<T> {
        if self
            .silences
            .iter()
            .any(|silence| silence.covers(id, &site.path))
        {
            return None;
        }
        self.findings.borrow_mut().push(Finding {
            id,
            severity: id.severity(),
            path: site.path.clone(),
            line: site.line,
            message: text::clip(&message.to_string(), SENTENCE_LIMIT),
            fix: text::clip(&fix.to_string(), SENTENCE_LIMIT),
            fixable: repair.is_some() && site.is_repairable,
        });
        repair
    }

    /// Reports what another part of orchex found. A fault that is not in a file at hand, such as
    /// one in a git source, is put down to `fallback`, and its message says where it is.
    pub fn report_diagnostic(&self, id: FindingId, fallback: &str, mut fault: Diagnostic) {
        if let Some(at) = &mut fault.at
            && let Ok(relative) = Path::new(&at.file).strip_prefix(&self.project.root)
        {
            at.file = path::with_slashes(relative);
        }
        let mut site = Site {
            path: fallback.into(),
            line: 1,
            is_repairable: false,
        };
        if let Some(at) = fault.at.take_if(|at| at.file.starts_with('.')) {
            site.path = at.file;
            site.line = at.line.unwrap_or(1);
        }
        let help = fault.help.take();
        self.report(id, &site, fault, help.as_deref().unwrap_or("correct it"));
    }

    /// Keeps a repaired file for `--fix`, if that may write it.
    pub fn save(&self, site: &Site, blob: Blob) {
        if site.is_repairable
            && let Ok(path) = RelPath::new(&site.path)
        {
            self.repairs.borrow_mut().insert(path, blob);
        }
    }

    /// Takes back the repairs that findings in this file have promised so far.
    pub fn withdraw_offers(&self, path: &str) {
        for finding in self.findings.borrow_mut().iter_mut() {
            if finding.path == path {
                finding.fixable = false;
            }
        }
    }

    /// Each finding once, the gravest first.
    pub fn take_findings(&self) -> Vec<Finding> {
        let mut findings = self.findings.take();
        findings.sort_by(|a, b| {
            (a.severity, &a.path, a.line, &a.message)
                .cmp(&(b.severity, &b.path, b.line, &b.message))
        });
        findings.dedup_by(|a, b| a.path == b.path && a.line == b.line && a.message == b.message);
        findings
    }

    pub fn take_repairs(&self) -> BTreeMap<RelPath, Blob> {
        self.repairs.take()
    }
}
