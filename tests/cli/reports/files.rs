//! The log on disk.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::{fs, thread};

use serde_json::json;

use crate::support::log::{audited, days_ago, file_of};

#[test]
fn it_is_private_and_ignored_by_git() {
    let sandbox = audited();
    sandbox.passed("cargo test", "ok");
    let mode = |path: std::path::PathBuf| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let file = fs::read_dir(sandbox.path(".claude/logs"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    assert_eq!(
        (mode(sandbox.path(".claude/logs")), mode(file)),
        (0o700, 0o600)
    );
    assert!(
        !sandbox
            .git("status --porcelain -uall")
            .contains(".claude/logs")
    );
}

#[test]
fn a_link_in_its_place_is_not_written_through() {
    let sandbox = audited();
    sandbox.write("notes.txt", "mine\n");
    fs::create_dir_all(sandbox.path(".claude/logs")).unwrap();
    for day in [0, -1] {
        symlink(
            sandbox.path("notes.txt"),
            sandbox.path(&file_of(&days_ago(day))),
        )
        .unwrap();
    }
    sandbox.replay("PostToolUse-Skill").says("cannot append");
    assert_eq!(sandbox.read("notes.txt"), "mine\n");
}

#[test]
fn parallel_writers_lose_nothing() {
    let sandbox = audited();
    let write = || {
        for _ in 0..5 {
            sandbox.failed("pytest", &"long line\n".repeat(200));
        }
    };
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(write);
        }
    });
    let kpi = sandbox.report("kpi");
    assert_eq!(
        (&kpi["gates"]["run"], &kpi["skipped_lines"]),
        (&json!(40), &json!(0))
    );
}

#[test]
fn retention_deletes_only_old_days_of_the_log() {
    let sandbox = audited();
    let files = [
        file_of(&days_ago(202)),
        file_of(&days_ago(198)),
        ".claude/logs/events-2001-01-01.local.jsonl".into(),
    ];
    for file in &files {
        sandbox.write(file, "");
    }
    let left = || {
        sandbox.replay("SessionStart");
        files.each_ref().map(|file| sandbox.exists(file))
    };
    assert_eq!(left(), [false, true, true]);
    for (days, expected) in [(0, [false, true, true]), (30, [false, false, true])] {
        sandbox
            .orchex(&format!("config set cli-logging retention_days {days}"))
            .ok();
        assert_eq!(left(), expected);
    }
}

#[test]
fn torn_and_foreign_lines_are_counted_and_harm_no_other() {
    let sandbox = audited();
    let huge = "x".repeat(5 << 20);
    let lines: [&[u8]; 7] = [
        b"text",
        b"\xff\xfe",
        b"[1]",
        br#"{"level":"info"}"#,
        br#"{"v":1,"ts":"noon","type":"skill"}"#,
        huge.as_bytes(),
        br#"{"v":1,"ts":"20"#,
    ];
    sandbox.write(&file_of(&days_ago(0)), lines.join(&b'\n'));
    sandbox.passed("cargo test", "ok");
    for report in ["kpi", "usage", "log"] {
        assert_eq!(sandbox.report(report)["skipped_lines"], 7);
        sandbox
            .orchex(&format!("report {report}"))
            .ok()
            .says("Skipped 7 torn or foreign lines");
    }
    assert_eq!(sandbox.report("kpi")["gates"]["passed"], 1);
}
