//! Over random histories: no user byte is lost, a second sync changes nothing, and `check` agrees
//! with `sync`.
//!
//! `ORCHEX_TEST_SEEDS=500` runs more histories than the default.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::json;

use crate::support::team::*;
use crate::support::{Run, Sandbox, Snapshot, assert_same};

const STEPS: usize = 30;
const EXTRA: &str = "../catalog/packages/team/skills/triage/extra/more.md";
const USER_FILES: [&str; 8] = [
    SHIP,
    TRIAGE,
    RULE,
    AGENT,
    LIMITS,
    ".claude/skills/triage/extra/more.md",
    ".claude/skills/ship/references/mine.md",
    ".claude/skills/ship/notes.local.md",
];

struct History {
    project: Sandbox,
    rng: Rng,
    /// What the user wrote last into each file, and has not deleted.
    mine: BTreeMap<&'static str, String>,
    my_rules: Vec<String>,
    seed: u64,
    log: Vec<String>,
}

impl Drop for History {
    #[expect(clippy::print_stderr, reason = "a failure must show how to repeat it")]
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("seed {}: {:#?}", self.seed, self.log);
        }
    }
}

impl History {
    fn step(&mut self, step: usize) {
        let (project, rng) = (&self.project, &mut self.rng);
        // Few variants, so that sources also return to what they were.
        let variant = rng.u8(..3);
        let file = rng.choice(USER_FILES).unwrap();
        let done = match rng.u8(..12) {
            0..=2 => {
                let source = rng
                    .choice([POLICY, INSTRUCTION, TRIAGE_SOURCE, EXTRA])
                    .unwrap();
                if source == EXTRA && project.exists(EXTRA) {
                    project.remove(EXTRA);
                } else {
                    project.write(source, format!("Variant {variant}.\n"));
                }
                format!("edit {source} to {variant}")
            }
            3 => {
                let mut manifest = project.json(MANIFEST);
                manifest["permissions"]["allow"] = json!([format!("Bash(v{variant} *)")]);
                project.write(MANIFEST, manifest.to_string());
                format!("change the permissions to {variant}")
            }
            4 => {
                self.mine.insert(file, format!("mine: {step}\n"));
                project.write(file, &self.mine[file]);
                format!("write {file}")
            }
            5 if project.exists(file) => {
                self.mine.remove(file);
                project.remove(file);
                format!("delete {file}")
            }
            6 => {
                let mut settings = project.json(SETTINGS);
                self.my_rules.push(format!("Bash(mine{step})"));
                settings["permissions"]["allow"]
                    .as_array_mut()
                    .unwrap()
                    .push(json!(self.my_rules.last()));
                project.write(SETTINGS, format!("{settings:#}"));
                "add a permission".into()
            }
            7 if project.exists(INTENT) => {
                self.log.push("compare check and sync".into());
                return self.assert_check_agrees_with_sync();
            }
            _ => self.run_some_command(),
        };
        self.log.push(done);
    }

    /// The command may be stopped at some step. Returns what happened, for the log.
    fn run_some_command(&mut self) -> String {
        let (project, rng) = (&self.project, &mut self.rng);
        let install = [
            "install team --source ../catalog",
            "install base --source ../catalog",
        ];
        let others = [
            "sync",
            "sync",
            "uninstall team",
            "uninstall --all",
            "facet build --name house",
        ];
        let line = if project.exists(INTENT) {
            rng.choice([&install[..], &others].concat()).unwrap()
        } else {
            SETUP
        };
        let stop = if rng.bool() {
            Some(rng.u8(..10).to_string())
        } else {
            None
        };
        let run = Run::of(
            project
                .orchex_command(line)
                .envs(stop.iter().map(|at| ("ORCHEX_CRASH_AT_STEP", at))),
        );
        let is_refusal = run.code == Some(2) && run.stderr.contains("installed");
        assert!(
            matches!(run.code, Some(0 | 1 | 137)) || is_refusal,
            "{run:#?}"
        );
        format!("{line}, stop at {stop:?}: exit {:?}", run.code)
    }

    fn assert_nothing_is_lost(&self) {
        for (path, text) in &self.mine {
            assert_eq!(self.project.read(path), *text, "{path}");
        }
        for rule in &self.my_rules {
            self.project.assert_has(SETTINGS, rule);
        }
    }

    fn assert_check_agrees_with_sync(&self) {
        let project = &self.project;
        let before = project.snapshot();
        let (check, sync) = (
            project.unchanged_by("check --json"),
            project.orchex("sync --json"),
        );
        let report = sync.json();
        assert_eq!(check.json()["changes"], report["changes"]);
        let files = |tree: &Snapshot| {
            tree.clone()
                .into_iter()
                .filter(|(path, _)| !path.ends_with('/'))
        };
        let wrote = !files(&before).eq(files(&project.snapshot()));
        assert_eq!(
            check.code,
            Some(i32::from(wrote || sync.code == Some(1))),
            "{check:#?}"
        );
        for kept in report["changes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|change| change["action"] == "keep")
        {
            assert!(
                self.mine.contains_key(kept["path"].as_str().unwrap()),
                "a false conflict: {kept}"
            );
        }
        assert_eq!(project.unchanged_by("sync").code, sync.code);
        assert_eq!(project.orchex("check").code, sync.code);
    }
}

#[test]
fn random_histories_keep_the_promises() {
    let seeds = std::env::var("ORCHEX_TEST_SEEDS").map_or(20, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let project = offered();
        project.write(SETTINGS, r#"{"permissions": {"allow": ["Bash(v0 *)"]}}"#);
        let (rng, my_rules) = (Rng::with_seed(seed), vec!["Bash(v0 *)".into()]);
        let mut history = History {
            project,
            rng,
            mine: BTreeMap::new(),
            my_rules,
            seed,
            log: Vec::new(),
        };
        for step in 0..STEPS {
            history.step(step);
            history.assert_nothing_is_lost();
        }
        history.project.orchex(SETUP);
        history.assert_check_agrees_with_sync();
        history.project.orchex("uninstall --all");
        history.assert_nothing_is_lost();

        assert_eq!(
            history.project.json(SETTINGS),
            json!({ "permissions": { "allow": history.my_rules } })
        );
        let mut left = history.project.snapshot_of(".");
        left.retain(|path, _| !path.ends_with('/') && path != SETTINGS);
        assert_same(
            &left,
            &history
                .mine
                .iter()
                .map(|(path, text)| ((*path).into(), text.clone()))
                .collect(),
        );
    }
}
