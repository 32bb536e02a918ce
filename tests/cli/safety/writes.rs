//! An edit that arrives while orchex runs, and what a rewritten file keeps.
#![cfg(unix)]

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::process::{Child, Command, Stdio};

use rustix::pty::{self, OpenptFlags};
use serde_json::json;

use crate::support::team::{MANIFEST, POLICY, RULE, installed};
use crate::support::{SETTINGS, Sandbox, remotes};

/// A run of orchex that waits for the test.
struct Waiting(Child);

impl Waiting {
    /// `None` if the run ends without printing `sign`.
    fn at(sign: &str, command: &mut Command) -> Option<Self> {
        let started = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let mut child = started.unwrap();
        let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
        if lines.any(|line| line.unwrap().contains(sign)) {
            return Some(Self(child));
        }
        child.wait().unwrap();
        None
    }

    fn at_step(sandbox: &Sandbox, line: &str, step: usize) -> Option<Self> {
        let mut command = sandbox.orchex_command(line);
        command.env("ORCHEX_PAUSE_AT_STEP", step.to_string());
        Self::at("paused", command.stdin(Stdio::piped()))
    }

    fn exit_code(self) -> Option<i32> {
        self.0.wait_with_output().unwrap().status.code()
    }
}

/// The keyboard of a terminal, and the standard input that it leads to.
fn terminal() -> (File, File) {
    let keyboard = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&keyboard).unwrap();
    pty::unlockpt(&keyboard).unwrap();
    let name = pty::ptsname(&keyboard, Vec::new()).unwrap();
    let input = File::open(OsStr::from_bytes(name.as_bytes())).unwrap();
    (keyboard.into(), input)
}

fn set_model(sandbox: &Sandbox) {
    let mut settings = sandbox.json(SETTINGS);
    settings["model"] = "mine".into();
    sandbox.write(SETTINGS, format!("{settings:#}\n"));
}

fn mode_of(sandbox: &Sandbox, path: &str) -> u32 {
    sandbox.path(path).metadata().unwrap().mode() & 0o777
}

#[test]
fn edits_made_during_the_question_are_kept() {
    let sandbox = Sandbox::with_team();
    let manifest = "../catalog/packages/team/manifest.json";
    sandbox.replace(
        manifest,
        "{",
        r#"{ "permissions": { "allow": ["Bash(ls)"] },"#,
    );
    sandbox.release("Be kind.", "v2");
    let (mut keyboard, input) = terminal();
    let mut update = sandbox.orchex_command("update catalog --ref v2");

    let run = Waiting::at("[y/N]", update.stdin(input)).unwrap();
    set_model(&sandbox);
    sandbox.append(remotes::RULE, "My own line.\n");
    keyboard.write_all(b"y\n").unwrap();

    assert_eq!(run.exit_code(), Some(1));
    assert_eq!(sandbox.json(SETTINGS)["model"], "mine");
    sandbox.assert_has(SETTINGS, "Bash(ls)");
    sandbox.assert_has(remotes::RULE, "My own line.");
}

#[test]
fn an_edit_of_a_shared_file_at_any_step_is_merged() {
    for step in 0.. {
        let sandbox = installed();
        sandbox.replace(MANIFEST, "make *", "just *");
        sandbox.write(POLICY, "Use spaces.\n");
        let Some(run) = Waiting::at_step(&sandbox, "sync", step) else {
            assert!(step > 3);
            break;
        };

        set_model(&sandbox);

        assert_eq!(run.exit_code(), Some(0), "step {step}");
        assert_eq!(sandbox.json(SETTINGS)["model"], "mine", "step {step}");
        sandbox.assert_has(SETTINGS, "just *");
        sandbox.assert_settled();
    }
}

#[test]
fn a_file_that_is_edited_just_before_its_removal_stays() {
    let sandbox = installed();
    let run = Waiting::at_step(&sandbox, "uninstall --all", 0).unwrap();

    sandbox.append(RULE, "My own line.\n");

    assert_eq!(run.exit_code(), Some(1));
    sandbox.assert_has(RULE, "My own line.");
}

#[test]
fn a_rewritten_file_keeps_its_owner_and_mode_and_so_does_its_backup() {
    let sandbox = installed();
    sandbox.append(RULE, "A private line.\n");
    sandbox.replace(MANIFEST, "make *", "just *");
    for path in [RULE, SETTINGS] {
        fs::set_permissions(sandbox.path(path), Permissions::from_mode(0o600)).unwrap();
    }
    // Only root can give a file away. For anyone else the owner to keep is themselves.
    _ = chown(sandbox.path(SETTINGS), Some(4321), Some(4321));
    let owner = || {
        let metadata = sandbox.path(SETTINGS).metadata().unwrap();
        (metadata.uid(), metadata.gid())
    };
    let before = owner();

    sandbox.orchex("sync --force").ok();

    sandbox.assert_has(SETTINGS, "just *");
    assert_eq!(owner(), before);
    let backups = sandbox.snapshot_of(".claude/state/backups");
    let backup = backups.keys().find(|path| path.ends_with(RULE)).unwrap();
    for path in [RULE, SETTINGS, &format!(".claude/state/backups/{backup}")] {
        assert_eq!(mode_of(&sandbox, path), 0o600, "{path}");
    }
}

#[test]
fn checkouts_that_share_a_claude_folder_take_turns() {
    let sandbox = installed();
    sandbox.git("init -q ../other");
    symlink(sandbox.path(".claude"), sandbox.path("../other/.claude")).unwrap();
    sandbox.write(POLICY, "Use spaces.\n");
    let first = Waiting::at_step(&sandbox, "sync", 0).unwrap();

    let mut sync = sandbox.orchex_command("sync");
    let second = Waiting::at("Waiting for", sync.current_dir(sandbox.path("../other"))).unwrap();

    assert_eq!(first.exit_code(), Some(0));
    assert_eq!(second.exit_code(), Some(0));
    sandbox.assert_has(RULE, "Use spaces.");
}

#[test]
fn a_session_starts_without_the_lock_that_another_run_holds() {
    let sandbox = installed();
    sandbox.write(POLICY, "Use spaces.\n");
    let holder = Waiting::at_step(&sandbox, "sync", 0).unwrap();

    sandbox.orchex("sync --hook").ok().says("another orchex");

    assert_eq!(holder.exit_code(), Some(0));
}

#[test]
fn a_killed_hook_takes_its_children_with_it() {
    let sandbox = Sandbox::new();
    // The grandchild holds the pipe open for as long as it lives, and writes only if it survives.
    let script = "{ echo started; sleep 30; echo survived; } > pipe &\nwait\n";
    let manifest = json!({ "hooks": { "Stop": ["slow.sh"] } });
    sandbox.package("slow", manifest, &[("hooks/slow.sh", script)]);
    sandbox.orchex("setup all --source ../catalog").ok();
    sandbox.sh("mkfifo pipe").ok();
    let event = json!({ "hook_event_name": "Stop", "session_id": "s", "cwd": sandbox.root });
    sandbox.write("../event.json", event.to_string());
    let mut hook = sandbox.orchex_command("hook Stop");
    let event = File::open(sandbox.path("../event.json")).unwrap();
    let mut hook = hook.stdin(event).spawn().unwrap();
    let mut pipe = BufReader::new(File::open(sandbox.path("pipe")).unwrap());
    let mut said = String::new();
    pipe.read_line(&mut said).unwrap();

    hook.kill().unwrap();
    hook.wait().unwrap();

    pipe.read_to_string(&mut said).unwrap();
    assert_eq!(said, "started\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_larger_than_memory_is_installed() {
    const SIZE: u64 = 48 << 20;
    let sandbox = crate::support::team::offered();
    let asset = sandbox.path("../catalog/packages/team/skills/triage/model.bin");
    File::create(asset).unwrap().set_len(SIZE).unwrap();

    let limit = SIZE / 1024 * 2 / 3;
    let setup = format!("ulimit -d {limit}; orchex setup all --source ../catalog");
    sandbox.sh(&setup).ok();

    let installed = sandbox.path(".claude/skills/triage/model.bin");
    assert_eq!(installed.metadata().unwrap().len(), SIZE);
}
