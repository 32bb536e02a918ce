//! No file stops the examination.

use serde_json::{Value, json};

use super::{SETTINGS, cases, findings, ids, project};

#[test]
#[cfg(unix)]
fn unreadable_files_are_named_and_the_rest_is_checked() {
    let sandbox = project(&[
        (".claude/rules/z.md", "---\nglobs: a\n---\n"),
        ("CLAUDE.md/inside", ""),
    ]);
    sandbox.write(".claude/rules/binary.md", b"\xff\xfe\x00");
    sandbox.write(".claude/rules/huge.md", vec![b'a'; 9 << 20]);
    let script = "cd .claude && mkfifo settings.json && \
                  ln -s gone rules/dangling.md && ln -s . rules/loop";
    sandbox.sh(script).ok();
    let found = findings(&sandbox);
    let unreadable = found.iter().filter(|finding| finding["id"] == "unreadable");
    let names: Vec<_> = unreadable
        .filter_map(|finding| finding["path"].as_str()?.rsplit('/').next())
        .collect();
    assert_eq!(
        names,
        [
            "binary.md",
            "dangling.md",
            "huge.md",
            "loop",
            "settings.json",
            "CLAUDE.md"
        ]
    );
    assert!(ids(&found).contains("rule-globs"));
}

#[test]
fn deep_nesting_is_refused() {
    let deep = "[".repeat(100_000);
    let sandbox = project(&[
        (SETTINGS, &deep),
        (
            ".claude/skills/a/SKILL.md",
            &format!("---\na:\n {deep}\n---\n"),
        ),
    ]);
    assert_eq!(ids(&findings(&sandbox)), "frontmatter-invalid json-syntax");
}

fn scramble(value: &mut Value, random: &mut fastrand::Rng) {
    match value {
        _ if random.u8(..6) == 0 => {
            *value = random
                .choice([
                    json!(null),
                    json!(1),
                    json!("é("),
                    json!([]),
                    json!({}),
                    json!([[1]]),
                ])
                .unwrap();
        }
        Value::Array(list) => {
            for item in list {
                scramble(item, random);
            }
        }
        Value::Object(map) => {
            for item in map.values_mut() {
                scramble(item, random);
            }
        }
        _ => {}
    }
}

#[test]
fn mangled_files_are_examined_and_fixed_only_once() {
    let mut random = fastrand::Rng::with_seed(1);
    for mut case in cases::all().into_iter().chain(cases::all()) {
        let text = &mut case.files[0].1;
        if let Ok(mut value) = serde_json::from_str::<Value>(text) {
            scramble(&mut value, &mut random);
            *text = value.to_string();
        } else {
            *text = text
                .chars()
                .map(|c| {
                    if random.u8(..20) == 0 {
                        random.choice(['語', '`', '\n', '/']).unwrap()
                    } else {
                        c
                    }
                })
                .collect();
        }
        let sandbox = project(&case.files);
        let run = sandbox.orchex("doctor --fix");
        assert!(matches!(run.code, Some(0 | 1)), "{:?}: {run:?}", case.files);
        assert_eq!(
            sandbox.orchex("doctor --fix --json").json()["fixed"],
            json!([]),
            "{:?}",
            case.files
        );
    }
}
