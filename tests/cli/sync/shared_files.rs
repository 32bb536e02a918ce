//! `settings.json` and `.gitignore` are the user's; orchex owns single entries in them.

use serde_json::json;

use crate::support::assert_same;
use crate::support::team::*;

const SETTINGS_SHAPES: &[&str] = &[
    "",
    "\n",
    "{}",
    "{ }\n",
    "{\n}\n",
    "\u{feff}{}\r\n",
    r#"{"model":"opus"}"#,
    r#"  { "hooks": {}, "permissions": { } }  "#,
    r#"{"hooks":{"SessionStart":[ ]},"permissions":{"allow":[],"deny":[]}}"#,
    r#"{"permissions":{"deny":["Read(/.env)"]}}"#,
    r#"{"permissions":{"deny":["Read(/.env)","Read(/.env)"],"allow":["Bash(make \u002a)"]}}"#,
    "{\n\t\"zeta\": 1.50,\n\t\"big\": 12345678901234567890123,\n\t\"設計\": \"\\u00e9\\/\"\n}",
    "\u{feff}{\r\n    \"permissions\": {\r\n        \"allow\": [\"Read\", \
     \"Edit\"]\r\n    }\r\n}\r\n",
    "{\r\n  \"a\": 1,\n  \"b\": 2\n}\n\n\n",
    "{ \"a\" : 1\n, \"permissions\" : { \"deny\" : [ \"x\"\n , \"y\" ] }\n}\n",
    "{\"permissions\": {\"allow\": [\"a\"]}, \"permissions\": {\"allow\": [\"b\"]}}\n",
    r#"{
  "hooks": {
    "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }],
    "SessionStart": [
      { "matcher": "startup", "hooks": [{ "type": "command", "command": "echo // hi" }] }
    ]
  },
  "unknown": [null, {}]
}
"#,
];

#[test]
fn uninstall_gives_back_the_bytes_of_settings() {
    for (index, shape) in SETTINGS_SHAPES.iter().enumerate() {
        let project = offered();
        project.write(SETTINGS, shape);
        let before = project.snapshot_of(".");
        let project = project.set_up();
        project.assert_settled();
        let text = project.read(SETTINGS);
        let settings: serde_json::Value =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap();
        assert!(
            settings["permissions"]["deny"]
                .as_array()
                .unwrap()
                .contains(&json!("Read(/.env)")),
            "{text}"
        );
        assert_eq!(text.matches("orchex sync --hook").count(), 1, "{text}");
        if index % 2 == 0 {
            project.orchex("uninstall team").ok();
        }
        project.orchex("uninstall --all").ok();
        assert_same(&before, &project.snapshot_of("."));
    }
}

#[test]
fn uninstall_gives_back_the_bytes_of_gitignore() {
    let shapes = [
        "",
        "\n",
        "target",
        "target\n",
        "target\n\n\n",
        "a\r\nb\r\n",
        "a\r\nb",
        "a\r\nb\n",
        "\u{feff}target\n",
        ".claude/state/\n",
        "# see # orchex:begin\n  ",
    ];
    for shape in shapes {
        let project = offered();
        project.write(".gitignore", shape);
        let project = project.set_up();
        project.assert_settled();
        let private = ".claude/state/x .claude/logs/x .claude/settings.local.json";
        assert_eq!(
            project
                .git(&format!("check-ignore {private}"))
                .lines()
                .count(),
            3
        );
        project.orchex("uninstall --all").ok();
        assert_eq!(project.read(".gitignore"), shape);
    }
}

#[test]
fn new_entries_follow_the_indentation_and_line_ends() {
    let project = offered();
    project.write(SETTINGS, "{\r\n\t\"zeta\": 1,\r\n\t\"alpha\": 2\r\n}\r\n");
    let text = project.set_up().read(SETTINGS);
    assert!(
        text.starts_with("{\r\n\t\"zeta\": 1,\r\n\t\"alpha\": 2,\r\n\t\""),
        "{text}"
    );
    assert!(
        text.split_inclusive('\n')
            .all(|line| line.ends_with("\r\n") && !line.starts_with(' ')),
        "{text}"
    );
}

#[test]
fn what_the_user_wrote_since_setup_stays() {
    let project = installed();
    project.replace(SETTINGS, "\"Read(/.env)\"", "\"Read(/.env)\", \"WebFetch\"");
    project.append(".gitignore", "target\n");
    project.assert_settled();
    project.orchex("uninstall --all").ok();
    assert_eq!(
        project.json(SETTINGS),
        json!({ "permissions": { "deny": ["WebFetch"] } })
    );
    assert_eq!(project.read(".gitignore"), "target\n");
}

#[test]
fn a_rule_of_two_packages_stays_until_both_are_gone() {
    let project = offered();
    project.package(
        "also",
        json!({ "permissions": { "deny": "Read(/.env)" } }),
        &[],
    );
    let project = project.set_up();
    project.orchex("uninstall also").ok();
    assert_eq!(
        project.json(SETTINGS)["permissions"]["deny"],
        json!(["Read(/.env)"])
    );
    project.orchex("uninstall base team").ok();
    assert!(project.json(SETTINGS)["permissions"].is_null());
}

#[test]
fn a_setting_with_another_value_is_a_conflict() {
    let project = offered();
    project.package("boxed", json!({ "sandbox": { "enabled": true } }), &[]);
    let mine = r#"{"sandbox": {"enabled": false}}"#;
    project.write(SETTINGS, mine);
    project.orchex(SETUP).exits(1).says("/sandbox/enabled");
    project.orchex("uninstall --all").ok();
    assert_eq!(project.read(SETTINGS), mine);
}

#[test]
fn an_edited_sync_hook_is_kept_and_not_doubled() {
    let project = installed();
    project.replace(SETTINGS, "\"timeout\": 60", "\"timeout\": 5");
    project.unchanged_by("sync").exits(1).says("SessionStart");
}

#[test]
fn a_shared_file_that_does_not_parse_stops_everything() {
    for (path, text, line) in [
        (SETTINGS, "{\n  \"a\": [1,\n 2,]\n}\n", 3),
        (SETTINGS, "{\n  // mine\n  \"a\": 1\n}\n", 2),
        (SETTINGS, "{\n<<<<<<< HEAD\n}\n", 2),
        (SETTINGS, "[]", 1),
        (SETTINGS, "{\n  \"hooks\": []\n}", 2),
        (
            SETTINGS,
            "{\n  \"permissions\": {\n    \"deny\": \"Read\"\n  }\n}",
            3,
        ),
        (".gitignore", "target\n# orchex:begin\nmine\n", 2),
    ] {
        let project = offered();
        project.write(path, text);
        project
            .unchanged_by(&format!("{SETUP} --force"))
            .exits(2)
            .says(&format!("{path}:{line}:"));
    }
    let project = offered();
    project.write(".gitignore", b"target\n# caf\xe9\n");
    project
        .unchanged_by(SETUP)
        .exits(2)
        .says(".gitignore:2:")
        .says("UTF-8");
}

#[cfg(unix)]
#[test]
fn a_shared_file_keeps_its_mode() {
    use std::os::unix::fs::MetadataExt;
    for mode in [0o600, 0o755] {
        let project = offered();
        project.write(SETTINGS, "{}");
        project.sh(&format!("chmod {mode:o} {SETTINGS}")).ok();
        let project = project.set_up();
        assert_eq!(
            project.path(SETTINGS).metadata().unwrap().mode() & 0o777,
            mode
        );
    }
}

#[test]
fn a_handler_added_beside_the_sync_hook_is_the_users() {
    let project = installed();
    let (mut settings, mine) = (
        project.json(SETTINGS),
        json!({ "type": "command", "command": "echo mine" }),
    );
    settings["hooks"]["SessionStart"][0]["hooks"]
        .as_array_mut()
        .unwrap()
        .push(mine.clone());
    project.write(SETTINGS, format!("{settings:#}"));
    project.orchex("uninstall --all").ok();
    assert_eq!(
        project.json(SETTINGS),
        json!({ "hooks": { "SessionStart": [{ "hooks": [mine] }] } })
    );
}
