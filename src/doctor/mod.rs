//! Finds configuration that silently does nothing, in any `.claude/` folder.
//!
//! A check that knows the repair makes it at once, in memory, so later checks see the mended form and one run finds all.
//! `--fix` only writes the result down. What counts as an error is what Claude Code 2.1.358 was seen to drop.

pub mod checks;
pub mod cost;
mod definitions;
mod document;
mod duplicates;
mod files;
mod hook_commands;
mod hooks;
mod instructions;
pub mod layers;
mod mcp;
mod own_state;
mod permissions;
mod settings;
mod soft_rules;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::env;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::base::disk::{Blob, Reader};
use crate::base::lenient::List;
use crate::base::path::{self, RelPath};
use crate::base::{text, yaml};
use crate::project::Project;
use crate::project::exclusive::Exclusive;
use crate::project::lock::Lock;
use crate::reconcile::apply;
use crate::reconcile::plan::Write;
use crate::reconcile::recorded::Recorded;
use crate::resolve::Resolved;
use checks::Severity;

const OPTIONS: [&str; 2] = [".claude/doctor.yaml", ".claude/doctor.yml"];

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    /// `ID`, or `ID:GLOB` for some files.
    ignore: List<String>,
    claude_md_note_lines: usize,
    claude_md_warn_lines: usize,
    max_hooks: usize,
    skill_listing_budget: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            ignore: List(Vec::new()),
            claude_md_note_lines: 60,
            claude_md_warn_lines: 200,
            max_hooks: 20,
            skill_listing_budget: None,
        }
    }
}

#[derive(Serialize)]
pub struct Finding {
    pub id: &'static str,
    pub severity: Severity,
    pub path: String,
    pub line: usize,
    /// The fault and its consequence.
    pub message: String,
    pub fix: String,
    /// `--fix` would make the repair.
    pub fixable: bool,
}

#[derive(Serialize)]
pub struct Diagnosis {
    pub findings: Vec<Finding>,
    pub context: cost::Cost,
    pub layers: Vec<layers::Layer>,
    #[serde(skip)]
    repairs: BTreeMap<RelPath, Blob>,
}

/// Where a finding is.
#[derive(Clone)]
struct At {
    path: String,
    line: usize,
    is_repairable: bool,
}

impl At {
    fn line(&self, line: usize) -> Self {
        Self {
            line,
            ..self.clone()
        }
    }
}

/// What the checks share.
struct Exam<'a> {
    project: &'a Project,
    /// The user tier.
    user: Option<PathBuf>,
    reader: Reader,
    resolved: Resolved,
    lock: Lock,
    options: Options,
    findings: RefCell<Vec<Finding>>,
    repairs: RefCell<BTreeMap<RelPath, Blob>>,
}

pub fn examine(project: &Project, ignore: &[String]) -> Result<Diagnosis> {
    let exam = Exam::start(project, ignore)?;
    let mut servers = mcp::load(&exam);
    let settings = settings::check(&exam, servers.as_mut());
    let servers = mcp::check(&exam, servers.as_ref(), &settings);
    let definitions = definitions::check(&exam);
    let instructions = instructions::check(&exam, &definitions);
    duplicates::check(&exam, &definitions);
    soft_rules::check(&exam, &instructions, &definitions, &settings);
    own_state::check(&exam, &settings);
    let context = cost::measure(&exam, &instructions, &definitions, &settings);
    let layers = layers::count(&exam, &instructions, &definitions, &settings, servers);

    let mut findings = exam.findings.into_inner();
    findings.sort_by(|a, b| {
        (a.severity, &a.path, a.line, &a.message).cmp(&(b.severity, &b.path, b.line, &b.message))
    });
    findings.dedup_by(|a, b| (&a.path, a.line, &a.message) == (&b.path, b.line, &b.message));
    Ok(Diagnosis {
        findings,
        context,
        layers,
        repairs: exam.repairs.into_inner(),
    })
}

impl Diagnosis {
    /// Returns the folder of the backups.
    pub fn repair(&self, project: &Project, exclusive: &Exclusive) -> Result<Option<PathBuf>> {
        if self.repairs.is_empty() {
            return Ok(None);
        }
        let recorded = Recorded::load(project, &Reader::default())?;
        ensure!(
            recorded.ledger.is_empty(),
            "an earlier run was interrupted; run `orchex sync`, then `--fix` again"
        );
        // In reverse, `.mcp.json` gains a server before `.claude/settings.json` loses it.
        let writes = self.repairs.iter().rev().map(|(path, blob)| Write {
            path: path.clone(),
            blob: Some(blob.clone()),
            backup: true,
            precious: true,
        });
        let lock = recorded.lock.clone().unwrap_or_default();
        apply::apply(
            project,
            &writes.collect::<Vec<_>>(),
            &recorded,
            &lock,
            exclusive,
        )
    }
}

impl<'a> Exam<'a> {
    fn start(project: &'a Project, ignore: &[String]) -> Result<Self> {
        ignore
            .iter()
            .try_for_each(|silence| checks::validate(silence))?;
        let reader = Reader::default();
        let user = env::var_os("CLAUDE_CONFIG_DIR")
            .filter(|folder| !folder.is_empty())
            .map(PathBuf::from);
        let mut exam = Self {
            project,
            user: user
                .or_else(|| Some(dirs::home_dir()?.join(".claude")))
                .map(|folder| path::resolve(&folder)),
            resolved: Resolved::load(project.clone()),
            // The check for drift names a lock that cannot be read, and `repair` refuses to work without it.
            lock: Lock::load(project, &reader)
                .ok()
                .flatten()
                .unwrap_or_default(),
            reader,
            options: Options::default(),
            findings: RefCell::default(),
            repairs: RefCell::default(),
        };
        exam.options.ignore.0 = ignore.into();
        if let Some(file) = OPTIONS
            .into_iter()
            .find_map(|name| exam.read(&project.path(name)))
        {
            match yaml::parse::<Option<Options>>(
                file.text.trim_start_matches(text::BOM),
                &file.at.path,
            ) {
                Ok(options) => exam.options = options.unwrap_or_default(),
                Err(error) => {
                    exam.relay(
                        "doctor-config",
                        &file.at.path,
                        &format!("{error}. Until then the defaults apply"),
                    );
                }
            }
            exam.options.ignore.0.extend_from_slice(ignore);
            for error in exam
                .options
                .ignore
                .iter()
                .filter_map(|silence| checks::validate(silence).err())
            {
                exam.report(
                    "doctor-config",
                    &file.at.line(text::line_of(&file.text, "ignore")),
                    error,
                    "correct the entry, which silences nothing",
                );
            }
        }
        Ok(exam)
    }

    fn is_ignored(&self, id: &str, file: &str) -> bool {
        self.options
            .ignore
            .iter()
            .any(|silence| match silence.split_once(':') {
                Some((silenced, glob)) => {
                    silenced == id
                        && path::glob(glob.trim())
                            .is_ok_and(|glob| glob.is_match(file.trim_start_matches('/')))
                }
                None => silence == id,
            })
    }

    /// Reports a finding. Returns whether to make its repair: there is one, and the user has not silenced the finding.
    fn offer(
        &self,
        id: &'static str,
        at: &At,
        has_repair: bool,
        message: impl Display,
        fix: impl Display,
    ) -> bool {
        let is_heard = !self.is_ignored(id, &at.path);
        if is_heard {
            self.findings.borrow_mut().push(Finding {
                id,
                severity: checks::severity(id),
                path: at.path.clone(),
                line: at.line,
                message: text::clip(&message.to_string(), 600),
                fix: text::clip(&fix.to_string(), 600),
                fixable: has_repair && at.is_repairable,
            });
        }
        is_heard && has_repair
    }

    fn report(&self, id: &'static str, at: &At, message: impl Display, fix: impl Display) {
        self.offer(id, at, false, message, fix);
    }

    /// Reports a message of the usual form, `FILE:LINE: fault; way out`. `file` stands in where it names none.
    fn relay(&self, id: &'static str, file: &str, message: &str) {
        let (place, rest) = message
            .split_once(": ")
            .filter(|(place, _)| place.starts_with('.'))
            .unwrap_or((file, message));
        let (path, line) = place
            .rsplit_once(':')
            .and_then(|(path, line)| Some((path, line.parse().ok()?)))
            .unwrap_or((place, 1));
        let (fault, fix) = rest.rsplit_once("; ").unwrap_or((rest, "correct it"));
        self.report(
            id,
            &At {
                path: path.into(),
                line,
                is_repairable: false,
            },
            fault,
            fix,
        );
    }

    fn save(&self, at: &At, blob: Blob) {
        if let Some(path) = RelPath::new(&at.path).ok().filter(|_| at.is_repairable) {
            self.repairs.borrow_mut().insert(path, blob);
        }
    }

    /// Line 1 of a file, under the name that the user knows it by.
    fn at(&self, file: &Path) -> At {
        let relative = RelPath::below(&self.project.root, &path::normalize(file)).ok();
        let at_home = || Some(Path::new("~").join(file.strip_prefix(dirs::home_dir()?).ok()?));
        let path = relative.as_ref().map_or_else(
            || path::with_slashes(&at_home().unwrap_or_else(|| file.into())),
            RelPath::to_string,
        );
        // A link may lead to a personal file, a generated one, or out of the project.
        let real = path::resolve(file);
        let is_free = |path: RelPath| {
            !path.is_local() && self.lock.files.get(&path).is_none_or(|record| record.seed)
        };
        let is_repairable = relative.is_some_and(is_free)
            && RelPath::below(&self.project.root, &real).is_ok_and(is_free)
            && !self
                .user
                .as_ref()
                .is_some_and(|user| real.starts_with(user));
        At {
            path,
            line: 1,
            is_repairable,
        }
    }

    /// The project's `.claude`, then the user's, unless they are one.
    fn tiers(&self) -> Vec<PathBuf> {
        let own = self.project.path(".claude");
        let user = self
            .user
            .clone()
            .filter(|user| *user != path::resolve(&own));
        [own].into_iter().chain(user).collect()
    }
}
