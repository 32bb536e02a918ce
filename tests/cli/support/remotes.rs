//! Repositories beside the project, and ways to watch how orchex reaches them.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

pub use super::{INTENT, LOCK};
use super::{Run, Sandbox};

pub const RULE: &str = ".claude/rules/style.md";

impl Sandbox {
    /// With `../catalog` published as `v1`.
    /// Its package `team` has a rule with one policy, and a hook with a helper.
    pub fn with_remote() -> Self {
        let sandbox = Self::new();
        let hook = (
            "hooks/greet.sh",
            ". \"$CLAUDE_PLUGIN_ROOT/hooks/words\"\necho \"$GREETING\"\n",
        );
        let manifest = json!({ "rules": ["style"], "hooks": { "UserPromptSubmit": ["greet.sh"] } });
        sandbox.package(
            "team",
            manifest,
            &[hook, ("hooks/words", "GREETING=ahoy\n")],
        );
        sandbox.facet(
            "compositions/style.yaml",
            "name: style\ntype: rule\npolicies: [tone]\n",
        );
        sandbox.release("Be brief.", "v1");
        sandbox
    }

    /// The same, with `team` installed from `v1` and committed.
    pub fn with_team() -> Self {
        let sandbox = Self::with_remote();
        sandbox
            .orchex(&format!("source add {} --ref v1", sandbox.url("catalog")))
            .ok();
        sandbox.orchex("install team --yes").ok();
        sandbox.commit();
        sandbox
    }

    pub fn url(&self, repository: &str) -> String {
        format!(
            "file://{}",
            self.path(&format!("../{repository}")).display()
        )
    }

    /// Commits all in `../REPOSITORY`, puts the tag there, and returns the commit.
    pub fn publish(&self, repository: &str, tag: &str) -> String {
        let commit = "git init -q -b main && git add -A && git commit -q --allow-empty -m change";
        let script = format!(
            "cd ../{repository} && {commit} && git tag -fam release {tag} >&2 && git rev-parse HEAD"
        );
        self.sh(&script).ok().stdout.trim().into()
    }

    pub fn release(&self, policy: &str, tag: &str) -> String {
        self.facet("policies/tone.md", policy);
        self.publish("catalog", tag)
    }

    pub fn pinned(&self, source: &str) -> String {
        self.json(LOCK)["sources"][source]["commit"]
            .as_str()
            .unwrap()
            .into()
    }

    pub fn cache(&self) -> PathBuf {
        self.path(if cfg!(target_os = "macos") {
            "../home/Library/Caches"
        } else {
            "../home/.cache"
        })
        .join("orchex/git")
    }

    /// What a teammate has after cloning: the committed files, and no cache.
    pub fn as_fresh_clone(&self) {
        self.commit();
        self.git("clean -qfdx");
        fs::remove_dir_all(self.cache()).unwrap();
    }

    pub fn take_remote_offline(&self) {
        fs::rename(self.path("../catalog"), self.path("../offline")).unwrap();
    }

    pub fn prompt_hooks(&self) -> Run {
        let event = json!({ "hook_event_name": "UserPromptSubmit", "prompt": "hi" });
        self.hook("UserPromptSubmit", event)
    }

    /// Runs orchex with a `git` that first runs `script`, and returns the arguments of each call
    /// too.
    #[cfg(unix)]
    pub fn orchex_watching_git(&self, line: &str, script: &str) -> (Run, String) {
        let real = which::which("git").unwrap();
        let log = self.path("../git.log");
        self.write("../git.log", "");
        let wrapper = format!(
            "echo \"$*\" >> '{}'\n{script}\nexec '{}' \"$@\"",
            log.display(),
            real.display()
        );
        self.program("../bin/git", &wrapper);
        let run = self.sh(&format!(
            "PATH='{}':$PATH exec orchex {line}",
            self.path("../bin").display()
        ));
        (run, self.read("../git.log"))
    }
}
