//! Talks to remotes, always through the user's own `git`, with their keys, helpers and proxies.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::base::process;

/// For a whole `sync --hook`, well within the time that the client gives it.
const UNATTENDED_LIMIT: Duration = Duration::from_secs(20);
const ATTENDED_LIMIT: Duration = Duration::from_secs(600);
/// A git hook that runs orchex passes these on, and they would point git at the project's repository.
const INHERITED: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
];

/// URLs as they were typed, by their public form. Credentials live here, for this process, and nowhere else.
static TYPED: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// A URL without its credentials: the form for the intent, the lock and every message.
pub fn public(url: &str) -> String {
    let Some((scheme, rest)) = url
        .split_once("://")
        .filter(|(scheme, _)| *scheme != "file")
    else {
        return url.into();
    };
    let rest = rest.split('?').next().unwrap_or(rest);
    // A password may hold a slash, and a path an `@`. Only a port tells `host:8080/a@b` from `name:pass/word@host`.
    let is_login = |user: &str| {
        user.split_once('/').is_none_or(|(first, _)| {
            !first.starts_with('[')
                && first
                    .split_once(':')
                    .is_some_and(|(_, port)| port.parse::<u16>().is_err())
        })
    };
    let at = rest.find('@').filter(|&at| is_login(&rest[..at]));
    let at = at.and_then(|at| {
        rest[at..]
            .split('/')
            .next()?
            .rfind('@')
            .map(|last| at + last)
    });
    let (user, place) = at.map_or(("", rest), |at| (&rest[..at], &rest[at + 1..]));
    // SSH needs the account's name. Over HTTP, the name itself is often the token.
    let account = user
        .split(':')
        .next()
        .filter(|name| scheme.contains("ssh") && !name.is_empty())
        .map(|name| format!("{name}@"));
    let public = format!("{scheme}://{}{place}", account.unwrap_or_default());
    if let (true, Ok(mut typed)) = (public != url, TYPED.lock()) {
        typed.insert(public.clone(), url.into());
    }
    public
}

pub fn is_commit(text: &str) -> bool {
    text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub struct Remote {
    /// Public, and absolute if it is a path.
    pub url: String,
    /// Nobody is there to answer a prompt.
    pub unattended: bool,
}

impl Remote {
    fn git(&self, repository: Option<&Path>, arguments: &[&str]) -> Result<String> {
        static STARTED: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
        let typed = TYPED
            .lock()
            .ok()
            .and_then(|typed| typed.get(&self.url).cloned())
            .unwrap_or_else(|| self.url.clone());
        let mut git = Command::new("git");
        for name in &INHERITED {
            git.env_remove(name);
        }
        if let Some(folder) = repository {
            git.arg("--git-dir").arg(folder);
        }
        // The files must be the commit's own bytes on every machine.
        git.args([
            "-c",
            "core.autocrlf=false",
            "-c",
            "gc.auto=0",
            "-c",
            "maintenance.auto=false",
        ]);
        // A URL in a lock or a marketplace must never be a command line, whatever the user's config allows.
        git.args([
            "-c",
            "protocol.ext.allow=never",
            "-c",
            "core.fsmonitor=false",
        ]);
        git.args(
            arguments
                .iter()
                .map(|&word| if word == self.url { &*typed } else { word }),
        );
        let finished = if self.unattended {
            git.envs([
                ("GIT_TERMINAL_PROMPT", "0"),
                ("GIT_ASKPASS", ""),
                ("GCM_INTERACTIVE", "never"),
                // Otherwise ssh asks on the client's terminal.
                ("SSH_ASKPASS_REQUIRE", "force"),
                ("SSH_ASKPASS", "false"),
            ]);
            process::run(
                &mut git,
                b"",
                UNATTENDED_LIMIT.saturating_sub(STARTED.elapsed()),
            )
        } else {
            process::stream(&mut git, b"", ATTENDED_LIMIT, None)
        };
        let finished = finished.context("a git source needs git")?;
        if !finished.succeeded() {
            let said = finished
                .stderr
                .lines()
                .filter(|line| !line.trim().is_empty())
                .take(3)
                .collect::<Vec<_>>()
                .join(" ");
            let secrets = typed
                .split([':', '/', '@', '?', '=', '&'])
                .filter(|part| part.len() > 2 && !self.url.contains(part));
            let said = secrets.fold(said.replace(&typed, &self.url), |said, secret| {
                said.replace(secret, "***")
            });
            bail!(
                "{}",
                format!("git {}: {said}", finished.ending()).trim_end_matches([':', ' ', '.'])
            );
        }
        Ok(finished.stdout)
    }

    /// The commit of each branch and tag, and of `HEAD`.
    pub fn refs(&self) -> Result<BTreeMap<String, String>> {
        let listed = self.git(
            None,
            &[
                "ls-remote",
                "--",
                &self.url,
                "HEAD",
                "refs/heads/*",
                "refs/tags/*",
            ],
        );
        let listed = listed.with_context(|| format!("cannot reach {}", self.url))?;
        // An annotated tag is followed by its commit, under the same name and `^{}`.
        let pairs = listed.lines().filter_map(|line| line.split_once('\t'));
        Ok(pairs
            .map(|(commit, name)| (name.trim_end_matches("^{}").into(), commit.into()))
            .collect())
    }

    /// Puts the files of a ref or commit into `scratch/tree`, and returns the commit.
    pub fn check_out(&self, wanted: &str, scratch: &Path) -> Result<String> {
        ensure!(
            !wanted.starts_with(['-', '+']) && !wanted.contains([':', '*', ' ']),
            "`{wanted}` is no branch, tag or commit"
        );
        let (repository, tree) = (scratch.join("git"), scratch.join("tree"));
        let git = |arguments: &[&str]| self.git(Some(&repository), arguments);
        git(&["init", "--quiet", "--bare", "--template="])?;
        let mut name = "FETCH_HEAD";
        if let Err(error) = git(&[
            "fetch",
            "--quiet",
            "--no-tags",
            "--depth=1",
            "--",
            &self.url,
            wanted,
        ]) {
            // Some servers hand out no single commit, or no shallow one, and none knows an abbreviation.
            let may_be_commit =
                wanted.len() >= 7 && wanted.bytes().all(|byte| byte.is_ascii_hexdigit());
            if !may_be_commit && !error.to_string().contains("shallow") {
                return Err(error);
            }
            git(&[
                "fetch",
                "--quiet",
                "--tags",
                "--",
                &self.url,
                "+refs/heads/*:refs/heads/*",
                "+HEAD:refs/default",
            ])
            .map_err(|_| error)?;
            name = if wanted == "HEAD" {
                "refs/default"
            } else {
                wanted
            };
        }
        let commit = git(&[
            "rev-parse",
            "--verify",
            "--quiet",
            &format!("{name}^{{commit}}"),
        ])
        .ok()
        .context("the remote has no such commit")?;
        std::fs::create_dir_all(repository.join("info"))?;
        std::fs::write(
            repository.join("info/attributes"),
            "* -text -filter -ident -working-tree-encoding\n",
        )?;
        std::fs::create_dir(&tree)?;
        git(&[
            "--work-tree",
            &tree.to_string_lossy(),
            "read-tree",
            "-u",
            "--reset",
            commit.trim(),
        ])?;
        Ok(commit.trim().into())
    }
}
