//! Adding entries and removing them, in any order, gives the original bytes.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{read, set};
use crate::base::path::RelPath;

use crate::model::place::{Found, Place};

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// The same text as another editor would save it.
fn respell(rng: &mut Rng, text: &str) -> String {
    let endings = [&["\n"][..], &["\r\n"], &["\n", "\r\n"]][rng.usize(..3)];
    let text = format!(
        "{}{}",
        text.trim_end(),
        pick(rng, &["", "\n", "\n\n", "\n  "])
    );
    let mut spelt = String::new();
    for c in text.chars() {
        if c == '\n' {
            spelt += pick(rng, endings);
        } else {
            spelt.push(c);
        }
    }
    spelt
}

fn holds(
    file: &'static str,
    entries: &[(Place, Value, Value)],
    document: impl Fn(&mut Rng) -> String,
) {
    let file = RelPath::known(file);
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let document = document(rng);
        let original = if seed == 0 {
            None
        } else {
            Some(respell(rng, &document))
        };
        let mut text = original.clone();
        let mut found = Found::new();
        let mut now = vec![None; entries.len()];
        // Some adds, updates and removals, and then the removal of all.
        let mut steps: Vec<_> = (0..8)
            .map(|_| (rng.usize(..entries.len()), rng.usize(..3)))
            .collect();
        let mut last: Vec<_> = (0..entries.len()).map(|index| (index, 2)).collect();
        rng.shuffle(&mut last);
        steps.append(&mut last);
        for (index, choice) in steps {
            let (place, first, second) = &entries[index];
            now[index] = [Some(first), Some(second), None][choice];
            let case = format!("seed {seed}: {place} in {text:?}, from {original:?}");
            text = set(&file, text.as_deref(), place, now[index], &mut found).expect(&case);
            let parsed = read(&file, text.as_deref().unwrap_or_default()).expect(&case);
            assert_eq!(
                entries
                    .iter()
                    .map(|(place, ..)| place.find(&parsed))
                    .collect::<Vec<_>>(),
                now,
                "{case}"
            );
        }
        assert_eq!(text, original, "seed {seed}");
    }
}

fn servers(group: &str) -> Vec<(Place, Value, Value)> {
    let (plain, full) = (
        json!({ "command": "x" }),
        json!({ "args": ["a\nb", "#"], "env": { "A b": "//" } }),
    );
    ["docs", "a.b c", "設計"]
        .map(|name| (Place::key(&[group, name]), plain.clone(), full.clone()))
        .into()
}

fn json_holds(file: &'static str, gaps: &[&str]) {
    let group = |timeout: u8| {
        let handler = json!({ "command": "orchex hook Stop || true", "timeout": timeout });
        json!({ "hooks": [handler] })
    };
    let mut entries = servers("mcpServers");
    entries.push((
        Place::item(&["hooks", "Stop"], "orchex hook Stop"),
        group(1),
        group(2),
    ));
    entries.extend(["A", "B"].map(|rule| {
        (
            Place::item(&["permissions", "deny"], rule),
            rule.into(),
            rule.into(),
        )
    }));
    // Each `_` is a place for white space or a comment.
    let members = [
        &[r#""url"_:_"http://a/*,""#][..],
        &[
            r#""mcpServers":_{_}"#,
            r#""mcpServers": {_"mine": {_"command": "m"_}_}"#,
        ],
        &[
            r#""hooks": {_}"#,
            r#""hooks": {_"Stop": [_]_}"#,
            r#""hooks": {"Stop": [_{"hooks": [{"command": "m"}]}_]}"#,
        ],
        &[
            r#""permissions": {_"deny": [_"x"_,_"y"_]_}"#,
            r#""permissions": {_"allow": []_}"#,
        ],
    ];
    holds(file, &entries, |rng| {
        let mut chosen = members.map(|shapes| pick(rng, shapes)).to_vec();
        chosen.retain(|_| rng.bool());
        rng.shuffle(&mut chosen);
        format!("_{{_{}_}}_", chosen.join("_,_"))
            .split('_')
            .flat_map(|piece| [piece, pick(rng, gaps)])
            .collect()
    });
}

#[test]
fn json() {
    json_holds(".claude/settings.json", &["", " ", "\n", "\n  ", "\n\t"]);
}

#[test]
fn json_with_comments() {
    json_holds(
        ".gemini/settings.json",
        &[
            "",
            " ",
            "\n  ",
            " // a, b \n",
            "\n  // \"c\" */\n  ",
            "/* d,\n} */",
        ],
    );
}

#[test]
fn toml() {
    let tops = [
        "",
        "model = 'o3'  # mine\n",
        "a.x = 1\nb = 2\na.y = 3\n",
        "text = \"\"\"\n[mcp_servers.docs]\n\"\"\"\n",
    ];
    let own = [
        "",
        "[mcp_servers]\n",
        "[mcp_servers]\nmine = { command = 'm' }\n",
        "# mine\n[mcp_servers.mine]\ncommand = 'm'\n\n[other]\n[mcp_servers.mine.env]\nA = '1'\n",
        "mcp_servers.mine.command = 'm'\n",
        "mcp_servers = {}\n",
        "mcp_servers = { }  # none\n",
        "mcp_servers = { mine = { command = 'm' }, too.command = 't' }\n",
    ];
    let ends = [
        "",
        "\n[profiles.fast]\nmodel = 'mini'\n",
        "[[list]]\n",
        "# the end\n",
        "\n\n# one\n\n# two\n",
    ];
    holds(".codex/config.toml", &servers("mcp_servers"), |rng| {
        [&tops[..], &own, &ends, &ends[3..]]
            .map(|shapes| {
                if rng.u8(..5) == 0 {
                    ""
                } else {
                    pick(rng, shapes)
                }
            })
            .concat()
    });
}

#[test]
fn block() {
    for file in ["AGENTS.md", ".gitignore"] {
        let lines = ["", "\n", "# Mine\n", "see # orchex:begin\n", "  "];
        holds(
            file,
            &[(Place::Block, "a\n".into(), "b\n\nc\n".into())],
            |rng| (0..3).map(|_| pick(rng, &lines)).collect(),
        );
    }
}

#[test]
fn comments_that_the_user_adds_to_our_entries_stay() {
    for (file, group, text) in [
        (
            ".codex/config.toml",
            "mcp_servers",
            "# 1\n[mcp_servers.docs] # 2\n# 3\na = 1 # 4\n[mcp_servers.docs.env]\nb = 2\n",
        ),
        (
            ".gemini/settings.json",
            "mcpServers",
            "{ // 1\n\"mcpServers\": { // 2\n/* 3 */ \"docs\": {} // 4\n}}",
        ),
    ] {
        let (file, place) = (RelPath::known(file), Place::key(&[group, "docs"]));
        for value in [None, Some(&json!({ "command": "x" }))] {
            let edited = set(&file, Some(text), &place, value, &mut Found::new())
                .unwrap()
                .unwrap();
            assert_eq!(place.find(&read(&file, &edited).unwrap()), value);
            assert!(
                [" 1", " 2", " 3", " 4"]
                    .iter()
                    .all(|comment| edited.contains(comment)),
                "{edited}"
            );
        }
    }
}

#[test]
fn our_handler_leaves_a_group_that_the_user_has_joined() {
    let file = RelPath::known(".claude/settings.json");
    let place = Place::item(&["hooks", "Stop"], "orchex hook Stop");
    let ours = json!({ "command": "orchex hook Stop" });
    let theirs = json!({ "command": "mine" });
    let shared = json!({ "hooks": { "Stop": [{ "hooks": [ours, theirs, ours] }] } }).to_string();
    let our_group = json!({ "hooks": [ours] });
    let their_group = json!({ "hooks": [theirs] });

    for (value, expected) in [
        (None, json!([their_group])),
        (Some(&our_group), json!([their_group, our_group])),
    ] {
        let edited = set(&file, Some(&shared), &place, value, &mut Found::new());
        let document = read(&file, &edited.unwrap().unwrap()).unwrap();
        assert_eq!(document["hooks"]["Stop"], expected);
    }
}
