//! What orchex deletes of its own state, and what it leaves to others.

use filetime::FileTime;
use serde_json::json;

use crate::support::log::{audited, days_ago, file_of};
use crate::support::{Sandbox, assert_same};

const SESSIONS: &str = ".claude/state/sessions";
/// The session that the tests play is `one`.
const OTHERS: [&str; 9] = [
    ".claude/state/sessions/one/notes.md",
    ".claude/state/sessions/one/summary",
    ".claude/state/sessions/old/notes.md",
    ".claude/state/sessions/old/deep/journal",
    ".claude/state/sessions/old/mine.local.orchex",
    ".claude/state/sessions/index.json",
    ".claude/logs/events-mine.jsonl",
    ".claude/logs/events-2001-01-01.jsonl",
    ".claude/logs/events-2001-01-02.jsonl/part",
];
const THEIRS: &str = "{\"level\": \"info\"}\n";

fn add_others(sandbox: &Sandbox) {
    for file in OTHERS {
        sandbox.write(file, THEIRS);
    }
}

#[track_caller]
fn assert_others_stay(sandbox: &Sandbox) {
    for file in OTHERS {
        assert_eq!(sandbox.read(file), THEIRS);
    }
}

/// A session of this version in `old` and in `one`, and one of 0.3.0 in `former`.
fn add_sessions(sandbox: &Sandbox) {
    for session in ["one", "old"] {
        sandbox.replay_with("SubagentStop", json!({ "session_id": session }));
    }
    for name in ["journal", "77.tmp", &format!("once-{}", "0a".repeat(16))] {
        sandbox.write(&format!("{SESSIONS}/former/{name}"), "");
    }
}

fn with_sessions_beside_others() -> Sandbox {
    let sandbox = audited();
    sandbox.orchex("install core").ok();
    add_others(&sandbox);
    add_sessions(&sandbox);
    sandbox
}

#[track_caller]
fn assert_only_others_sessions(sandbox: &Sandbox) {
    assert_others_stay(sandbox);
    assert!(!sandbox.exists(&format!("{SESSIONS}/former")));
    for (path, text) in sandbox.snapshot_of(SESSIONS) {
        assert!(path.ends_with('/') || text == THEIRS, "{path} is left");
    }
}

#[test]
fn uninstall_touches_nothing_where_orchex_never_was() {
    let sandbox = Sandbox::new();
    add_others(&sandbox);
    sandbox.write(".claude/state/stat-cache", THEIRS);
    sandbox.write(&format!("{SESSIONS}/any/journal"), THEIRS);
    let before = sandbox.snapshot_of(".");
    sandbox.orchex("uninstall --all").ok().says("not set up");
    assert_same(&before, &sandbox.snapshot_of("."));

    sandbox.remove(".claude");
    std::fs::create_dir(sandbox.path(".claude")).unwrap();
    sandbox.orchex("uninstall --all").ok();
    assert!(sandbox.exists(".claude"));
}

#[test]
fn uninstall_takes_only_its_own_sessions_and_logs() {
    let sandbox = with_sessions_beside_others();
    let time = days_ago(3);
    sandbox.log(&time, &json!({ "type": "guard" }));
    sandbox.orchex("uninstall --all").ok().says("event log");
    assert_only_others_sessions(&sandbox);
    assert!(!sandbox.exists(&file_of(&time)));
}

#[test]
fn a_sessions_end_takes_only_its_own_files() {
    let sandbox = with_sessions_beside_others();
    for folder in ["old", "former"] {
        let path = sandbox.path(&format!("{SESSIONS}/{folder}"));
        filetime::set_file_mtime(path, FileTime::from_unix_time(1, 0)).unwrap();
    }
    sandbox.replay("SessionEnd");
    assert_only_others_sessions(&sandbox);
}

#[cfg(unix)]
#[test]
fn a_link_in_a_sessions_place_is_not_followed() {
    let sandbox = audited();
    sandbox.write("../elsewhere/journal", THEIRS);
    std::fs::create_dir_all(sandbox.path(SESSIONS)).unwrap();
    let link = format!("{SESSIONS}/one");
    std::os::unix::fs::symlink(sandbox.path("../elsewhere"), sandbox.path(&link)).unwrap();
    sandbox.replay("SessionEnd");
    sandbox.orchex("uninstall --all").ok();
    assert_eq!(sandbox.read(&format!("{link}/journal")), THEIRS);
}

#[test]
fn retention_spares_another_tools_log_of_the_same_name() {
    let sandbox = audited();
    add_others(&sandbox);
    let time = days_ago(300);
    sandbox.write(&file_of(&time), "{\"v\":1,\"torn\n");
    sandbox.log(&time, &json!({ "type": "guard" }));
    sandbox.replay("SessionStart");
    assert_others_stay(&sandbox);
    assert!(!sandbox.exists(&file_of(&time)));
}
