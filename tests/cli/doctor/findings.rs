//! What is found, and how it is told.

use serde_json::json;

use super::{SETTINGS, cases, findings, ids, project};
use crate::support::{Run, assert_same};

#[test]
fn each_case_has_its_findings_and_fix_settles_those_it_promises() {
    let manual = include_str!("../../../docs/reference/doctor.md");
    let mut wrong = Vec::new();
    for case in cases::all() {
        let sandbox = project(&case.files);
        let (given, before) = (sandbox.snapshot(), findings(&sandbox));
        sandbox.orchex("doctor --fix --dry-run");
        assert_same(&given, &sandbox.snapshot());
        sandbox.orchex("doctor --fix");
        let (after, once) = (findings(&sandbox), sandbox.snapshot_of("."));
        sandbox.orchex("doctor --fix");
        assert_same(&once, &sandbox.snapshot_of("."));

        let unfixable: Vec<_> = before
            .iter()
            .filter(|finding| finding["fixable"] == false)
            .cloned()
            .collect();
        if [ids(&before), ids(&after), ids(&unfixable)] != [case.before, case.after, case.after] {
            wrong.push(format!(
                "{:?}\n  before: {}\n  after: {}",
                case.files,
                json!(before),
                json!(after)
            ));
        }
        for finding in before {
            let above = manual
                .split_once(&format!("| `{}` |", finding["id"].as_str().unwrap()))
                .unwrap()
                .0;
            let section = ["error", "warning", "info"][above.matches("\n## ").count() - 2];
            assert_eq!(finding["severity"], section, "{finding}");
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_report_gives_place_consequence_fix_cost_and_layers() {
    let settings = r#"{
  "permissions": { "deny": ["Read(/a)", "Read(/b)"] },
  "hooks": {
    "PreToolUse": [{ "type": "command", "command": "true" }],
    "Stop": [{ "type": "command", "command": "true" }]
  }
}"#;
    let sandbox = project(&[
        (SETTINGS, settings),
        ("CLAUDE.md", "<!-- free -->\nBe brief, and see @more.md\n"),
        ("more.md", "日本語で\n答える\n"),
        (
            ".claude/rules/scoped.md",
            "---\npaths: src/**\n---\nCosts nothing yet.\n",
        ),
        (
            ".claude/skills/a/SKILL.md",
            "---\ndescription: Formats SQL migrations.\n---\n",
        ),
    ]);
    let run = sandbox.orchex("doctor").exits(1);
    let expected = include_str!("report.txt");
    assert_eq!(run.stdout, expected);
    assert_eq!(
        run.stderr,
        "2 errors, 0 warnings, 0 notes. `orchex doctor --fix` repairs 2.\n"
    );
}

#[test]
fn severity_and_silences_decide_the_exit_code() {
    let sandbox = project(&[(".claudeignore", "a"), (".claude/rules/a.txt", "")]);
    for (line, code) in [
        ("doctor", 0),
        ("doctor --strict", 1),
        ("doctor --strict --ignore claudeignore", 1),
        (
            "doctor --strict --ignore claudeignore --ignore file-not-loaded",
            0,
        ),
        (
            "doctor --strict --ignore claudeignore --ignore 'file-not-loaded:docs/**'",
            1,
        ),
    ] {
        sandbox.orchex(line).exits(code);
    }
    sandbox
        .orchex("doctor --ignore claudignore")
        .exits(2)
        .says("did you mean `claudeignore`");
    sandbox.write(
        ".claude/doctor.yaml",
        "ignore: [claudeignore, 'file-not-loaded:.claude/rules/*']",
    );
    sandbox.orchex("doctor --strict").ok();
}

#[test]
fn the_user_tier_follows_claude_config_dir() {
    let sandbox = project(&[
        ("../home/.claude/settings.json", "{,"),
        ("../elsewhere/agents/a.md", "No frontmatter."),
    ]);
    sandbox
        .orchex("doctor")
        .exits(1)
        .says("~/.claude/settings.json:1 [json-syntax]");
    let mut moved = sandbox.orchex_command("doctor");
    Run::of(moved.env("CLAUDE_CONFIG_DIR", sandbox.path("../elsewhere")))
        .says("agent-incomplete")
        .omits("json-syntax");
}

#[test]
fn one_pair_of_twins_is_found_among_a_thousand_skills() {
    let sandbox = project(&[(".claude/doctor.yaml", "skill_listing_budget: 100000")]);
    for number in 0..1000 {
        let mut random = fastrand::Rng::with_seed(number % 999);
        let words: Vec<_> = (0..80).map(|_| format!("w{}", random.u16(..500))).collect();
        let text = format!(
            "---\ndescription: Handles topic {number}\n---\n{} {number}",
            words.join(" ")
        );
        sandbox.write(&format!(".claude/skills/s{number}/SKILL.md"), text);
    }
    let found = findings(&sandbox);
    assert_eq!(ids(&found), "near-duplicate");
    assert_eq!(found[0]["path"], ".claude/skills/s999/SKILL.md");
}
