//! The same project with seeded damage to one file, through the real binary.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{payload, project};
use crate::support::{LOCK, Run, assert_same};

const SEEDS: u64 = 20;

fn damage_bytes(rng: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    let at = rng.usize(..=bytes.len());
    let piece = rng
        .choice([&b""[..], b"\0", b"\xff", b"\"", b"[", b"~", "é".as_bytes()])
        .unwrap();
    [
        &bytes[..at],
        piece,
        match bytes.get(at + 1..) {
            Some(rest) if rng.u8(..5) > 0 => rest,
            _ => &[],
        },
    ]
    .concat()
}

/// Gives one value another type, which gets further than broken syntax does.
fn damage_value(rng: &mut Rng, value: &mut Value) {
    let inner: Vec<_> = match value {
        Value::Object(map) => map.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    if let Some(inner) = rng.choice(inner)
        && rng.u8(..6) > 0
    {
        return damage_value(rng, inner);
    }
    let others = [
        json!(null),
        json!(""),
        json!("é"),
        json!(-1),
        json!(u64::MAX),
        json!([]),
        json!([[]]),
        json!({}),
    ];
    *value = rng.choice(others).unwrap();
}

fn damaged(seed: u64, text: &str) -> Vec<u8> {
    let (rng, mut value) = (
        &mut Rng::with_seed(seed),
        serde_json::from_str(text).unwrap(),
    );
    damage_value(rng, &mut value);
    if seed.is_multiple_of(3) {
        damage_bytes(rng, text.as_bytes())
    } else {
        value.to_string().into()
    }
}

fn survives(run: Run) -> Run {
    run.omits("panicked").omits("crashed")
}

#[test]
fn check_and_sync_agree_and_a_refusal_writes_nothing() {
    for file in [
        LOCK,
        ".claude/orchestra.json",
        ".claude/settings.json",
        ".claude/state/ledger.json",
    ] {
        for seed in 0..SEEDS {
            let project = project();
            let intact = if project.exists(file) {
                project.read(file)
            } else {
                format!("[{}]", project.read(LOCK))
            };
            project.write(file, damaged(seed, &intact));
            let before = project.snapshot();
            survives(
                project.orchex_with_stdin(
                    "hook PreToolUse",
                    payload("PreToolUse", "make").to_string(),
                ),
            )
            .ok();
            let [check, sync] = ["check", "sync"].map(|command| survives(project.orchex(command)));
            match (check.code, sync.code) {
                (Some(0), Some(0)) | (Some(2), Some(2)) => {
                    assert_same(&project.snapshot(), &before);
                }
                (Some(1), Some(code @ (0 | 1))) => _ = project.orchex("check").exits(code),
                _ => panic!("{file}, seed {seed}: {check:#?} {sync:#?}"),
            }
            for own in ["CLAUDE.md", ".claude/guards.yaml"] {
                assert_eq!(project.read(own), before[own], "{file}, seed {seed}");
            }
        }
    }
}

#[test]
fn a_damaged_stat_cache_hides_no_change() {
    let project = project();
    let before = project.snapshot();
    for seed in 0..SEEDS {
        project.orchex("sync").ok();
        // A file system with a coarse clock gets no cache.
        let cache = std::fs::read(project.path(".claude/state/stat-cache")).unwrap_or_default();
        project.write(
            ".claude/state/stat-cache",
            damage_bytes(&mut Rng::with_seed(seed), &cache),
        );
        project.remove(".claude/rules/api.md");
        project.orchex("sync").ok();
        assert_same(&project.snapshot(), &before);
    }
}

#[test]
fn a_damaged_payload_gets_one_answer_or_none() {
    let project = project();
    for seed in 0..SEEDS {
        let input = damaged(seed, &payload("PreToolUse", "deploy prod").to_string());
        let run = survives(project.orchex_with_stdin("hook PreToolUse", input)).ok();
        assert!(run.stdout.is_empty() || run.json().is_object());
    }
}
