//! Holds the parsers and editors to what their callers rely on, over many mutated inputs.

use serde_json::{Value, json};

use crate::base::edit::{self, Overwritten, block};
use crate::base::mutants::{SEEDS, mutants, mutants_with};
use crate::base::path::RelPath;
use crate::base::{conflict, frontmatter, placeholder, yaml};

#[test]
fn setting_a_field_changes_no_other_and_not_the_body() {
    let samples = [
        "---\nname: a\nmodel: old\ntools:\n- Read\n---\nBody\n---\n",
        "---\r\nmodel: >\r\n  a\r\n\r\n  b\r\ndescription: Use: now\r\n\
         tools:\r\n\t- Read\r\n---\r\nBody",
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
        let (content, found) = (block::content(&file, &content), &mut Overwritten::new());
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
        let Ok(edited) = edit::yaml::append("f", &source, "guards", &item) else {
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
fn odd_line_ends_and_lookalike_keys_do_no_harm() {
    let (file, found) = (RelPath::known("AGENTS.md"), &mut Overwritten::new());
    assert_eq!(block::content(&file, "a\r\r\n"), "a\n");
    let edited = block::set(&file, "a\r", Some("b\n"), found)
        .unwrap()
        .unwrap();
    assert_eq!(
        block::set(&file, &edited, None, found).unwrap().unwrap(),
        "a\r"
    );
    let edited =
        edit::yaml::append("f", "# was guards: []\nguards: []\n", "guards", &json!(1)).unwrap();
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

#[test]
fn only_placeholders_are_replaced_and_masks_come_off() {
    let samples = [
        "Run `{{ vars.a }}`{{vars.b-é}}\n",
        "a: ${{ vars.a }} {{ b }} {{\tvars.c }}",
    ];
    let pieces = ["{{", "}}", "{", "}", "$", "vars.", ".", " ", "\n", "é", ""];
    let mut seen = 0;
    for text in mutants_with(&samples, &pieces) {
        let masked = placeholder::mask(&text);
        assert!(!placeholder::is_in(&masked), "{text:?}");
        assert_eq!(placeholder::unmask(&masked), text);

        // A value that is itself a placeholder goes in as it is.
        let again = placeholder::replace(&text, |found| Some(text[found.range.clone()].into()));
        assert_eq!(again, text);
        for found in placeholder::all(&text) {
            let spelt = text[found.range.clone()].replace([' ', '\t'], "");
            assert_eq!(spelt, ["{{vars.", found.name, "}}"].concat());
            assert!(placeholder::is_name(found.name), "{text:?}");
            assert!(!text[..found.range.start].ends_with('$'), "{text:?}");
            seen += 1;
        }
    }
    assert!(seen > SEEDS / 10);
}

#[test]
fn a_conflict_gives_both_sides_back() {
    let texts: Vec<String> = mutants(&["a\nb\n", "", "Title\n===\n\n> c\n"])
        .map(|text| text + "\n")
        .collect();
    for (index, parts) in texts.windows(4).enumerate() {
        let [shared, ours, base, theirs] = [0, 1, 2, 3].map(|at| parts[at].as_str());
        let (size, end) = ([7, 10, 32][index % 3], ["\n", "\r\n"][index % 2]);
        let marker = |sign: &str, label: &str| format!("{}{label}{end}", sign.repeat(size));
        let (opening, closing) = (marker("<", " HEAD"), marker(">", " topic"));
        let divider = if index % 5 < 2 {
            marker("|", " base") + base + &marker("=", "")
        } else {
            marker("=", "")
        };
        let text = format!("{shared}{opening}{ours}{divider}{theirs}{closing}{shared}");

        let expected = [ours, theirs].map(|side| [shared, side, shared].concat());
        assert_eq!(conflict::sides(&text), expected, "{text:?}");
        let line = shared.lines().count() + 1;
        assert_eq!(conflict::first_line(&text), Some(line), "{text:?}");
    }
}

#[test]
fn damaged_markers_add_no_line_to_a_side() {
    let sample = "a\n<<<<<<< x\nb\n||||||| y\nc\n=======\nd\n>>>>>>> z\ne\n";
    let pieces = ["<<<<<<<", ">>>>>>>", "=======", "```", "\n", "\r", "é", ""];
    for text in mutants_with(&[sample], &pieces) {
        let first = conflict::first_line(&text);
        assert!(first.is_some() || conflict::first_line_in_markdown(&text).is_none());
        for side in conflict::sides(&text) {
            assert!(first.is_some() || side == text, "{text:?}");
            let mut rest = text.split_inclusive('\n');
            for line in side.split_inclusive('\n') {
                assert!(rest.any(|it| it == line), "{text:?}");
            }
        }
    }
}
