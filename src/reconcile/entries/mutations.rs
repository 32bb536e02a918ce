//! What is recorded stays readable, and free of secrets, whatever text it is given.

use crate::base::mutants::{SEEDS, mutants};
use crate::project::lock::Lock;

#[test]
fn a_lock_that_parses_is_written_back_as_the_same_lock() {
    let sample = concat!(
        r#"{"files":{".claude/a b.md":{"hash":"1"}},"#,
        r#""entries":{".mcp.json":{"/a~1b/c[d]":{"hash":"2"}}}}"#
    );
    let locks: Vec<Lock> = mutants(&[sample])
        .flat_map(|text| serde_json::from_str(&text))
        .collect();
    for lock in &locks {
        let text = lock.to_text().unwrap();
        assert!(
            serde_json::from_str::<Lock>(&text).unwrap() == *lock,
            "{text}"
        );
        assert!(lock.slots().all(
            |slot| lock.get(&slot).is_some() && !slot.path.split('/').any(|part| part == "..")
        ));
    }
    assert!(!locks.is_empty());
}

#[test]
fn a_secret_stays_masked_whatever_stands_around_it() {
    let secrets = [
        "TOKEN=hunter2hunter2",
        "Bearer hunter2hunter2",
        "ghp_hunter2hunter2hunter2",
        "x://me:hunter2@host",
    ];
    let around = mutants(&["run it", "password: 'a' and --token \"b\""]).take(SEEDS / 10);
    for (index, text) in around.enumerate() {
        let line = format!("{text} x {} {text}", secrets[index % secrets.len()]);
        let excerpt = crate::log::excerpt(&line, index % 90 + 1);
        assert!(
            !excerpt.contains("hun") && excerpt.chars().count() <= index % 90 + 1,
            "{line:?}: {excerpt}"
        );
    }
}
