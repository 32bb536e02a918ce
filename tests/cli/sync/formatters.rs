//! What tells Prettier, markdownlint and dprint to leave the outputs alone.

use serde_json::json;

use crate::support::assert_same;
use crate::support::team::{LOCK, SETUP, installed, offered};

const IGNORE: &str = ".prettierignore";

#[test]
fn each_sign_of_prettier_brings_the_list_and_takes_it_away() {
    let sandbox = installed();
    for (file, text) in [
        (".prettierrc.yaml", ""),
        ("prettier.config.mjs", ""),
        ("package.json", r#"{"devDependencies": {"prettier": "3"}}"#),
        (".pre-commit-config.yaml", "hooks:\n  - id: prettier\n"),
    ] {
        sandbox.write(file, text);
        sandbox.orchex("sync").ok();
        let list = sandbox.read(IGNORE);
        for line in [
            "/.claude/skills/ship/**",
            "/.claude/rules/house.md",
            "/.claude/settings.json",
            "/.claude/orchestra.json",
            "/CLAUDE.md",
        ] {
            assert!(list.lines().any(|it| it == line), "{file}: {list}");
        }
        sandbox.remove(file);
        sandbox.orchex("sync").ok();
        assert!(!sandbox.exists(IGNORE), "{file}");
    }
}

#[test]
fn all_holds_in_a_clone_and_goes_with_uninstall() {
    let sandbox = offered();
    sandbox.write(IGNORE, "dist");
    sandbox.write("CLAUDE.md", "# Mine\n");
    sandbox.write(".markdownlint-cli2.mjs", "export default {};\n");
    sandbox.write(
        "dprint.jsonc",
        "{\n  \"excludes\": [\n    \"dist\", // built\n  ],\n}\n",
    );
    let before = sandbox.snapshot();

    sandbox
        .orchex(&format!("{SETUP} --target claude --target codex"))
        .ok();
    sandbox.assert_has(".markdownlintignore", "/.claude/agents/dba.md\n");
    sandbox.assert_has(".agents/.markdownlint-cli2.jsonc", "\"skills/ship/**\"");
    sandbox.assert_has("dprint.jsonc", "\"./.claude/rules/house.md\"");
    sandbox.assert_has("AGENTS.md", "<!-- prettier-ignore-start -->\n");
    for users in ["CLAUDE.md", "AGENTS.md"] {
        assert!(!sandbox.read(IGNORE).contains(users));
    }
    // Where 0.3.0 looks, the lock names none of these files.
    let lock = sandbox.json(LOCK);
    let known = json!([lock["files"], lock["entries"], lock["found"]]).to_string();
    for tool in ["prettier", "markdownlint", "dprint"] {
        assert!(!known.contains(tool), "{known}");
    }

    sandbox.commit();
    sandbox.git("clean -qfdx");
    sandbox.assert_settled();
    sandbox.orchex("uninstall --all").ok();
    assert_same(&before, &sandbox.snapshot());
}

#[test]
fn a_project_can_do_without_the_list() {
    let sandbox = installed();
    sandbox.write(".prettierrc", "{}\n");
    sandbox.set_intent("exclude", json!([IGNORE]));
    sandbox.assert_settled();
}

#[cfg(unix)]
#[test]
fn the_list_never_reaches_gitignore_through_a_link() {
    let sandbox = offered();
    sandbox.write(".gitignore", "dist\n");
    std::os::unix::fs::symlink(".gitignore", sandbox.path(IGNORE)).unwrap();
    sandbox.orchex(SETUP).ok().says("is a link");
    assert!(!sandbox.read(".gitignore").contains("rules"));
}
