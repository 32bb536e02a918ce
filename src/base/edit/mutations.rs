//! Seeded mutations of what the parsers and editors read, each held to what its callers rely on.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Found, Place, block};
use crate::base::path::RelPath;
use crate::base::{frontmatter, yaml};
use crate::project::lock::Lock;

const SEEDS: usize = 2_000;
const PIECES: &str = "\n|\r\n|\t| |  |: |:|- |---\n|...\n|#|\"|'|[|]|{|}|(|)|,|&a |*a|<<: |>|~|~1|/|\\|é|\u{a0}|\u{feff}|1.10|\
    model: x\n|guards:| []|<!-- orchex:begin -->\n|<!-- orchex:end -->\n";

fn mutants(samples: &[&str]) -> impl Iterator<Item = String> {
    let pieces: Vec<_> = PIECES.split('|').collect();
    (0..SEEDS).map(move |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let mut text: Vec<char> = rng.choice(samples).unwrap().chars().collect();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..=text.len());
            let end = text.len().min(at + rng.usize(..3));
            text.splice(at..end, rng.choice(&pieces).unwrap().chars());
        }
        text.into_iter().collect()
    })
}

#[test]
fn setting_a_field_changes_no_other_and_not_the_body() {
    let samples = [
        "---\nname: a\nmodel: old\ntools:\n- Read\n---\nBody\n---\n",
        "---\r\nmodel: >\r\n  a\r\n\r\n  b\r\ndescription: Use: now\r\ntools:\r\n\t- Read\r\n---\r\nBody",
        "---\n{ name: a, tools: [Read], version: 1.10 }\n---\n",
    ];
    for (source, value) in
        mutants(&samples).zip(["opus", "4.10", "true", "a: b", ""].into_iter().cycle())
    {
        let (edited, (head, body)) = (
            frontmatter::set(&source, "model", value),
            frontmatter::split(&source),
        );
        assert!(
            source.ends_with(body) && frontmatter::split(&edited).1 == body,
            "{source:?}"
        );
        let Some(mut expected) = head.and_then(frontmatter::parse) else {
            assert_eq!(edited, source);
            continue;
        };
        expected.insert("model".into(), value.into());
        assert_eq!(frontmatter::fields(&edited), expected, "{source:?}");
    }
}

#[test]
fn a_list_loses_only_its_separators() {
    let letters = |text: &str| text.replace(|c: char| c == ',' || c.is_whitespace(), "");
    for text in mutants(&["Read, Agent(a, b), src/*.{c,h}"]) {
        let entries = frontmatter::list(&text.as_str().into());
        assert_eq!(letters(&entries.concat()), letters(&text));
        assert!(
            entries
                .iter()
                .all(|entry| !entry.is_empty() && entry.trim() == entry),
            "{text:?}"
        );
    }
}

#[test]
fn a_block_holds_any_text_and_leaves_without_a_trace() {
    let file = RelPath::known("AGENTS.md");
    let samples = [
        "# Mine\n\ntext\n",
        "a\r\nb",
        "a\n\n<!-- orchex:begin -->\nold\n<!-- orchex:end -->\nb\n",
    ];
    for (source, content) in mutants(&samples).zip(mutants(&samples).skip(1)) {
        let Ok(before) = block::read(&file, &source) else {
            continue;
        };
        let (content, found) = (block::content(&file, &content), &mut Found::new());
        let edited = block::set(&file, &source, content.as_str(), found)
            .unwrap()
            .unwrap();
        assert_eq!(block::read(&file, &edited).unwrap(), content, "{source:?}");
        let restored = block::set(&file, &edited, before.as_str(), found)
            .unwrap()
            .unwrap_or_default();
        // A block that was there takes the file's line ends.
        let comparable = |text: &str| {
            if before.is_null() {
                text.into()
            } else {
                text.replace('\r', "")
            }
        };
        assert_eq!(comparable(&restored), comparable(&source), "{content}");
    }
}

#[test]
fn appending_adds_one_item_and_changes_nothing_else() {
    let samples = [
        "# mine\nguards:\n  - id: a # why\n",
        "other: >\n  x\nguards: []",
        "guards:\r\n- id: a\r\n",
        "a: 1\n",
    ];
    let (item, mut appended) = (json!({ "id": "new", "reason": "a\n\nb: #" }), 0);
    for source in mutants(&samples) {
        let Ok(edited) = super::yaml::append("f", &source, "guards", &item) else {
            continue;
        };
        let read =
            |text: &str| yaml::parse::<Value>(text.trim_start_matches('\u{feff}'), "f").unwrap();
        let mut expected = read(&source);
        expected["guards"] = [
            expected["guards"].as_array().cloned().unwrap_or_default(),
            vec![item.clone()],
        ]
        .concat()
        .into();
        assert_eq!(read(&edited), expected, "{source:?}");
        assert_eq!(
            edited.matches('#').count(),
            source.matches('#').count() + 1,
            "{source:?}"
        );
        appended += 1;
    }
    assert!(appended > SEEDS / 10);
}

#[test]
fn an_address_reads_back_whatever_its_keys_hold() {
    for text in mutants(&["a/b[c]", "~0]", "block"]) {
        for place in [
            Place::key(&[&text]),
            Place::key(&["a", &text]),
            Place::item(&[&text, ""], &text),
        ] {
            assert_eq!(Place::try_from(place.to_string()).unwrap(), place);
        }
    }
}

#[test]
fn a_lock_that_parses_is_written_back_as_the_same_lock() {
    let sample = r#"{"files":{".claude/a b.md":{"hash":"1"}},"entries":{".mcp.json":{"/a~1b/c[d]":{"hash":"2"}}}}"#;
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

#[test]
fn odd_line_ends_and_lookalike_keys_do_no_harm() {
    let (file, found) = (RelPath::known("AGENTS.md"), &mut Found::new());
    assert_eq!(block::content(&file, "a\r\r\n"), "a\n");
    let edited = block::set(&file, "a\r", Some("b\n"), found)
        .unwrap()
        .unwrap();
    assert_eq!(
        block::set(&file, &edited, None, found).unwrap().unwrap(),
        "a\r"
    );
    let edited =
        super::yaml::append("f", "# was guards: []\nguards: []\n", "guards", &json!(1)).unwrap();
    assert_eq!(edited, "# was guards: []\nguards:\n  - 1\n");
}

#[test]
fn frontmatter_is_read_as_the_client_reads_it() {
    for head in [
        "tools:\n\t- Read\n",
        "tools: Bash\ntools: [Read]\n",
        "a: b: c\ntools:\n\t- Read\n",
        "<<: {tools: [Read]}",
    ] {
        assert_eq!(
            frontmatter::read(head).unwrap()["tools"],
            json!(["Read"]),
            "{head}"
        );
    }
    assert_eq!(
        frontmatter::read("a: [1.10, 1.1, 2]").unwrap()["a"],
        json!(["1.10", 1.1, 2])
    );
}

#[test]
fn merge_keys_give_defaults() {
    let value: Value =
        yaml::parse("a: &a {x: 1, y: 1}\nb: {y: 2, <<: [*a, {x: 3, z: 3}]}", "f").unwrap();
    assert_eq!(value["b"], json!({ "x": 1, "y": 2, "z": 3 }));
    assert!(
        yaml::parse::<Value>("<<: text", "f")
            .unwrap_err()
            .to_string()
            .contains("`<<`")
    );
}

#[test]
fn a_no_break_space_is_named() {
    for source in [
        "a:\n\u{a0}\u{a0}b: 1\n",
        "a: 1\nb:\u{a0}2\nc: 3\n",
        "a:\n\u{3000}- b\nc: 1\n",
    ] {
        let message = yaml::parse::<Value>(source, "f").unwrap_err().to_string();
        assert!(message.contains("line 2 has a no-break"), "{message}");
    }
    let message = crate::base::json::parse::<Value>("{\"a\":\u{a0}1}", "f")
        .unwrap_err()
        .to_string();
    assert!(message.contains("no-break space"), "{message}");
}
