//! The project's files, and the programs that run in it.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

use super::Run;

pub const BINARY: &str = env!("CARGO_BIN_EXE_orchex");

/// Each file's content, each link's target, and each folder (its path ends in `/`).
pub type Snapshot = BTreeMap<String, String>;

pub struct Sandbox {
    top: TempDir,
    pub root: PathBuf,
    /// The only folder on the PATH of orchex, for a test that decides which programs exist.
    pub programs: Option<PathBuf>,
}

impl Sandbox {
    pub fn new() -> Self {
        Self::named("project")
    }

    pub fn named(folder: &str) -> Self {
        let top = tempfile::tempdir().unwrap();
        let sandbox = Self {
            root: top.path().join(folder),
            top,
            programs: None,
        };
        fs::create_dir(&sandbox.root).unwrap();
        sandbox.write(
            "../home/.gitconfig",
            "[user]\nname = Test\nemail = test@example.com\n",
        );
        sandbox.git("init -q -b main");
        sandbox
    }

    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("../")
            .map_or_else(|| self.root.join(path), |rest| self.top.path().join(rest))
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).expect(path)
    }

    #[track_caller]
    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).expect(path)
    }

    pub fn exists(&self, path: &str) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    #[track_caller]
    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path))
            .or_else(|_| fs::remove_dir_all(self.path(path)))
            .expect(path);
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old:?}: {text}");
        self.write(path, text.replacen(old, new, 1));
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    #[track_caller]
    pub fn assert_has(&self, path: &str, text: &str) {
        let content = self.read(path);
        assert!(content.contains(text), "{path} lacks {text:?}: {content}");
    }

    /// Makes an executable shell script. A child writes it, because a file that this process had
    /// open for writing could still be busy in another test's fork.
    #[cfg(unix)]
    pub fn program(&self, path: &str, body: &str) {
        let file = self.path(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        let script = r#"printf '#!/bin/sh\n%s\n' "$1" > "$2" && chmod 755 "$2""#;
        Run::of(
            self.command("sh")
                .args(["-c", script, "sh", body])
                .arg(file),
        )
        .ok();
    }

    /// Adds a package to the folder catalog.
    /// `manifest` needs no `name`; `files` lie in the package's folder.
    pub fn package(&self, name: &str, mut manifest: Value, files: &[(&str, &str)]) {
        manifest["name"] = name.into();
        self.write(
            &format!("../catalog/packages/{name}/manifest.json"),
            format!("{manifest:#}\n"),
        );
        for (path, text) in files {
            self.write(&format!("../catalog/packages/{name}/{path}"), text);
        }
    }

    pub fn facet(&self, path: &str, text: &str) {
        self.write(&format!("../catalog/facets/{path}"), text);
    }

    /// `program` in the project, with the built binary first on PATH and nothing of the caller's
    /// own setup.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let personal = [
            "CLAUDE",
            "CODEX_",
            "GEMINI_",
            "AI_ORCHESTRA_",
            "ORCHEX_",
            "XDG_",
            "GIT_",
            "CLICOLOR",
            "COLUMNS",
        ];
        for (name, _) in env::vars_os() {
            if personal
                .iter()
                .any(|prefix| name.to_string_lossy().starts_with(prefix))
            {
                command.env_remove(name);
            }
        }
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = [Path::new(BINARY).parent().unwrap().into()]
            .into_iter()
            .chain(env::split_paths(&inherited));
        command
            .env("PATH", env::join_paths(folders).unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
            .env("HOME", self.path("../home"))
            .env("USERPROFILE", self.path("../home"));
        command.current_dir(&self.root).stdin(Stdio::null());
        command
    }

    /// The binary with `line` as its arguments, split as a shell would.
    pub fn orchex_command(&self, line: &str) -> Command {
        let mut command = self.command(BINARY);
        command.args(shlex::split(line).unwrap());
        if let Some(folder) = &self.programs {
            command.env("PATH", folder);
        }
        command
    }

    pub fn orchex(&self, line: &str) -> Run {
        Run::of(&mut self.orchex_command(line))
    }

    pub fn orchex_with_stdin(&self, line: &str, input: impl AsRef<[u8]>) -> Run {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref())
            .and_then(|()| file.rewind())
            .unwrap();
        Run::of(self.orchex_command(line).stdin(file))
    }

    pub fn sh(&self, script: &str) -> Run {
        Run::of(self.command("sh").args(["-c", script]))
    }

    /// Must succeed. Returns what git printed.
    #[track_caller]
    pub fn git(&self, line: &str) -> String {
        Run::of(self.command("git").args(shlex::split(line).unwrap()))
            .ok()
            .stdout
    }

    #[track_caller]
    pub fn commit(&self) {
        self.git("add -A");
        self.git("commit -q --allow-empty -m change");
    }

    /// The project without `.git`, and without what is never committed: `.claude/state` and
    /// `.claude/logs`.
    pub fn snapshot(&self) -> Snapshot {
        let mut tree = self.snapshot_of(".");
        tree.retain(|path, _| {
            !path.starts_with(".claude/state/") && !path.starts_with(".claude/logs/")
        });
        tree
    }

    /// All below `folder`, apart from `.git`.
    pub fn snapshot_of(&self, folder: &str) -> Snapshot {
        let folder = self.path(folder);
        let walk = walkdir::WalkDir::new(&folder).min_depth(1).into_iter();
        let entries = walk
            .filter_entry(|entry| entry.file_name() != ".git")
            .map(Result::unwrap)
            .map(|entry| {
                let name = entry
                    .path()
                    .strip_prefix(&folder)
                    .unwrap()
                    .to_string_lossy()
                    .replace('\\', "/");
                match entry.file_type() {
                    kind if kind.is_dir() => (name + "/", String::new()),
                    kind if kind.is_file() => (
                        name,
                        String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into(),
                    ),
                    _ => (name, format!("-> {:?}", entry.path().read_link().ok())),
                }
            });
        entries.collect()
    }
}

/// Like `assert_eq!`, but prints only the paths that differ.
#[track_caller]
pub fn assert_same(left: &Snapshot, right: &Snapshot) {
    let differing = left
        .keys()
        .chain(right.keys())
        .filter(|path| left.get(*path) != right.get(*path));
    let differing: BTreeMap<_, _> = differing
        .map(|path| (path, (left.get(path), right.get(path))))
        .collect();
    assert!(differing.is_empty(), "the trees differ: {differing:#?}");
}
