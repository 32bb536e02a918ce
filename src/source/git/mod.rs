//! Talks to remotes, always through the user's own `git`, with their keys, helpers and proxies.

pub mod progress;
mod submodules;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::url;
pub use super::url::{public, remember_credentials};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::git;
use crate::base::process::{self, Finished};
use progress::Progress;

/// For a whole `sync --hook`, well within the time that the client gives it.
const UNATTENDED_LIMIT: Duration = Duration::from_secs(20);
const ATTENDED_LIMIT: Duration = Duration::from_secs(600);
const SETTINGS: [&str; 10] = [
    // The files must be the commit's own bytes on every machine.
    "core.autocrlf=false",
    "core.sparseCheckout=false",
    "core.longPaths=true",
    "submodule.recurse=false",
    "fetch.recurseSubmodules=no",
    // A hook of the user's could change the files, or refuse the fetch.
    "core.hooksPath=/dev/null",
    "gc.auto=0",
    "maintenance.auto=false",
    // A URL in a lock or a marketplace must never be a command line, whatever the user allows.
    "protocol.ext.allow=never",
    "core.fsmonitor=false",
];
const NO_PROMPTS: [(&str, &str); 5] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("GCM_INTERACTIVE", "never"),
    // Otherwise ssh asks on the client's terminal.
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("SSH_ASKPASS", "false"),
];
const NO_CONVERSIONS: &str = "* -text -filter -ident -working-tree-encoding\n";

/// Whether this is a whole commit id, in SHA-1 or SHA-256.
pub fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && is_hex(text)
}

/// Whether this could be a commit id, whole or abbreviated.
pub fn may_be_commit(text: &str) -> bool {
    text.len() >= 7 && is_hex(text)
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub struct Remote {
    /// Public, and absolute if it is a path.
    pub url: String,
    /// Nobody is there to answer a prompt.
    pub unattended: bool,
}

enum Fetched<'a> {
    /// The wanted commit has this name in the local repository.
    As(&'a str),
    Failed {
        fault: Diagnostic,
        /// The remote names its objects with another hash than the local repository.
        is_other_hash: bool,
    },
}

impl Remote {
    /// The commit of each branch and tag, and of `HEAD`.
    pub fn refs(&self) -> Result<BTreeMap<String, String>> {
        let mut list = command(
            None,
            &["ls-remote", "--", &url::with_credentials(&self.url)],
        );
        list.args(["HEAD", "refs/heads/*", "refs/tags/*"]);
        let _progress = self.progress(None);
        let listed = self
            .output(&mut list)
            .with_context(|| format!("cannot reach {}", self.url))?;

        // An annotated tag is followed by its commit, under the same name and `^{}`.
        let pairs = listed.lines().filter_map(|line| line.split_once('\t'));
        Ok(pairs
            .map(|(commit, name)| (name.trim_end_matches("^{}").into(), commit.into()))
            .collect())
    }

    /// Puts the files of a ref or commit into `scratch/tree`, and returns the commit.
    pub fn check_out(&self, wanted: &str, scratch: &Path) -> Result<String> {
        if wanted.starts_with(['-', '+']) || wanted.contains([':', '*', ' ']) {
            let message = format!("`{wanted}` is no branch, tag or commit");
            bail!(Diagnostic::new(Code::Invalid, message));
        }
        let repository = scratch.join("git");
        let _progress = self.progress(Some(repository.join("objects")));
        let name = self.fetch_with_either_hash(wanted, &repository)?;
        let git = |arguments: &[&str]| self.output(&mut command(Some(&repository), arguments));

        let peeled = format!("{name}^{{commit}}");
        let Ok(commit) = git(&["rev-parse", "--verify", "--quiet", &peeled]) else {
            bail!(Diagnostic::new(
                Code::Missing,
                "the remote has no such commit"
            ));
        };
        let commit = commit.trim();

        let tree = scratch.join("tree");
        fs::create_dir_all(repository.join("info"))?;
        fs::write(repository.join("info/attributes"), NO_CONVERSIONS)?;
        fs::create_dir(&tree)?;
        let links = format!("core.symlinks={}", can_link_in(scratch));
        let mut read_tree = command(Some(&repository), &["-c", &links, "--work-tree"]);
        self.output(
            read_tree
                .arg(tree)
                .args(["read-tree", "-u", "--reset", commit]),
        )?;
        Ok(commit.into())
    }

    /// Git fetches only between repositories that use the same hash. Asking the remote for its hash
    /// first would cost every source one more connection, and perhaps a password.
    fn fetch_with_either_hash<'a>(&self, wanted: &'a str, repository: &Path) -> Result<&'a str> {
        let is_long_id = wanted.len() == 64 && is_hex(wanted);
        let mut fetched = self.fetch(
            wanted,
            repository,
            if is_long_id { "sha256" } else { "sha1" },
        )?;
        if let Fetched::Failed {
            is_other_hash: true,
            ..
        } = fetched
            && !is_long_id
        {
            fs::remove_dir_all(repository)?;
            fetched = self.fetch(wanted, repository, "sha256")?;
        }
        match fetched {
            Fetched::As(name) => Ok(name),
            Fetched::Failed { fault, .. } => bail!(fault),
        }
    }

    /// Makes a repository that uses `hash`, and fetches into it.
    fn fetch<'a>(&self, wanted: &'a str, repository: &Path, hash: &str) -> Result<Fetched<'a>> {
        let git = |arguments: &[&str]| command(Some(repository), arguments);
        // The variable wins over the user's config. Unlike the flag, an old git ignores it.
        self.output(
            git(&["init", "--quiet", "--bare", "--template="]).env("GIT_DEFAULT_HASH", hash),
        )?;

        let url = url::with_credentials(&self.url);
        let mut one = git(&["fetch", "--quiet", "--no-tags", "--depth=1"]);
        let first = self.run(one.args(["--", &url, wanted]))?;
        if first.succeeded() {
            return Ok(Fetched::As("FETCH_HEAD"));
        }
        let mut is_other_hash = names_other_hash(&first);

        // Some servers hand out no single commit, or no shallow one. None knows an abbreviation.
        if may_be_commit(wanted) || first.stderr.contains("shallow") {
            let mut all = git(&["fetch", "--quiet", "--tags", "--", &url]);
            let second =
                self.run(all.args(["+refs/heads/*:refs/heads/*", "+HEAD:refs/default"]))?;
            if second.succeeded() {
                let name = if wanted == "HEAD" {
                    "refs/default"
                } else {
                    wanted
                };
                return Ok(Fetched::As(name));
            }
            is_other_hash |= names_other_hash(&second);
        }
        Ok(Fetched::Failed {
            fault: self.failure(&first),
            is_other_hash,
        })
    }

    fn progress(&self, objects: Option<PathBuf>) -> Progress {
        if self.unattended {
            return Progress::default();
        }
        Progress::start(&self.url, objects)
    }

    /// What git prints. An exit status other than 0 is an error.
    fn output(&self, git: &mut Command) -> Result<String> {
        let finished = self.run(git)?;
        if !finished.succeeded() {
            bail!(self.failure(&finished));
        }
        Ok(finished.stdout)
    }

    fn run(&self, git: &mut Command) -> Result<Finished> {
        static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
        let finished = if self.unattended {
            let time_left = UNATTENDED_LIMIT.saturating_sub(STARTED.elapsed());
            process::run(git.envs(NO_PROMPTS), b"", time_left)
        } else {
            process::stream(git, b"", ATTENDED_LIMIT, None)
        };
        finished.context("a git source needs git")
    }

    fn failure(&self, finished: &Finished) -> Diagnostic {
        let lines = finished.stderr.lines();
        let lines = lines.map(|it| it.trim().trim_end_matches('.'));
        let mut lines: Vec<&str> = lines.filter(|it| !it.is_empty()).take(3).collect();
        // What follows is general advice, which would be cut off in the middle of a sentence.
        if let Some(last) = lines.iter().rposition(|it| it.starts_with("fatal:")) {
            lines.truncate(last + 1);
        }
        let said = url::hide_credentials(&lines.join("; "), &self.url);
        let message = format!("git {}: {said}", finished.ending());
        Diagnostic::new(Code::External, message.trim_end_matches([':', ' ', '.']))
    }
}

/// Git has no exit status for this. Its words depend on the protocol, and on the user's language.
fn names_other_hash(fetch: &Finished) -> bool {
    fetch.stderr.contains("sha256") || fetch.stderr.contains("object format")
}

/// The file system decides whether a source's links are links, and not the user's config.
fn can_link_in(folder: &Path) -> bool {
    #[cfg(unix)]
    use std::os::unix::fs::symlink;
    #[cfg(windows)]
    use std::os::windows::fs::symlink_file as symlink;
    symlink("tree", folder.join("link")).is_ok()
}

fn command(repository: Option<&Path>, arguments: &[&str]) -> Command {
    let mut git = git::command();
    if let Some(folder) = repository {
        git.arg("--git-dir").arg(folder);
    }
    for setting in SETTINGS {
        git.args(["-c", setting]);
    }
    git.args(arguments);
    git
}
