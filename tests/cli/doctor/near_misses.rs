//! Hooks, rules and bans that look as if they worked.

use serde_json::json;

use super::{SETTINGS, findings, ids, project};

fn hook(event: &str, matcher: &str, command: &str) -> String {
    let group = json!({ "matcher": matcher, "hooks": [{ "type": "command", "command": command }] });
    json!({ "env": { "CLAUDE_TEAM": "a" }, "hooks": { event: [group] } }).to_string()
}

#[test]
fn a_variable_that_nothing_sets_is_found() {
    let script = "sh \"$CLAUDE_PROJECT_DIR\"/hook";
    for (command, text, is_unset) in [
        ("echo $CLAUDE_FILE_PATHS", "", true),
        ("echo \"${CLAUDE_TOOL_INPUT_FILE_PATH:-}\"", "", true),
        ("echo $TOOL_INPUT", "", true),
        ("echo $CLAUDE_PROJECT_ROOT", "", true),
        (script, "os.getenv('CLAUDE_TOOL_NAME')", true),
        (script, "process.env.CLAUDE_TOOL_INPUT", true),
        (script, "# not $CLAUDE_TOOL_NAME\necho $FILE_PATH", false),
        ("FILE_PATH=$(cat); echo $FILE_PATH", "", false),
        ("echo $CLAUDE_ENV_FILE $CLAUDE_CODE_REMOTE", "", false),
        ("echo $CLAUDE_TEAM ${CLAUDE_QUIET:-0} $HOME", "", false),
    ] {
        let settings = hook("PostToolUse", "Edit", command);
        let found = ids(&findings(&project(&[
            (SETTINGS, &*settings),
            ("hook", text),
        ])));
        let expected = if is_unset { "hook-unset-variable" } else { "" };
        assert_eq!(found, expected, "{command} {text}");
    }
}

#[test]
fn a_matcher_in_the_wrong_case_is_repaired() {
    for (event, given, meant) in [
        ("SessionStart", "Startup", "startup"),
        ("SessionStart", "startup|RESUME", "startup|resume"),
        ("PreCompact", "^(Auto)$", "^(auto)$"),
        ("SubagentStart", "Explore", "Explore"),
    ] {
        let sandbox = project(&[(SETTINGS, hook(event, given, "true"))]);
        let expected = if given == meant { "" } else { "matcher-dead" };
        assert_eq!(ids(&findings(&sandbox)), expected, "{given}");
        sandbox.orchex("doctor --fix").ok();
        assert_eq!(sandbox.json(SETTINGS)["hooks"][event][0]["matcher"], meant);
    }
}

#[test]
fn an_exact_deny_of_a_final_act_is_widened() {
    let rules = |tail: &str| {
        let exact = ["npm publish", "cargo publish", "npm run deploy", "git push"];
        let mut rules = exact.map(|it| format!("Bash({it}{tail})")).to_vec();
        rules.push("Bash(git checkout release)".into());
        json!({ "permissions": { "deny": rules } })
    };
    let sandbox = project(&[(SETTINGS, rules("").to_string())]);
    sandbox.orchex("doctor --fix").ok();
    assert_eq!(sandbox.json(SETTINGS), rules(" *"));
}

#[test]
fn a_ban_is_read_whatever_its_order_and_emphasis() {
    let table = [
        ("`npm publish` must NEVER be run.", "npm publish"),
        ("- **`dist/`** MUST NOT be edited by hand.", "dist/"),
        ("Files in `gen/` must never be modified", "gen/"),
        ("`git push --force` is forbidden.", "git push --force"),
        ("`schema.sql` is generated. Never edit it.", "schema.sql"),
        ("NEVER use `sed -i`", "sed -i"),
        ("**NEVER edit Cargo.lock.** Use cargo.", "Cargo.lock"),
        ("NEVER edit *yarn.lock*", "yarn.lock"),
        ("NEVER edit build/**", "build/**"),
        ("NEVER edit __init__.py", "__init__.py"),
        ("**NEVER write a password in source.** Use the vault.", ""),
        ("_NEVER write a password in source._ Use the vault.", ""),
        ("*Never change **anything** in prod.*", ""),
        ("Tests in `src/` must not be changed", ""),
        ("`any` must never be used.", ""),
        ("`npm test` must not be skipped.", ""),
    ];
    let text = table.map(|(line, _)| line).join("\n");
    let found = findings(&project(&[("CLAUDE.md", text)]));
    for (index, (line, expected)) in table.into_iter().enumerate() {
        let banned: Vec<_> = found
            .iter()
            .filter(|finding| finding["id"] == "soft-rule" && finding["line"] == index + 1)
            .filter_map(|finding| finding["message"].as_str()?.split('`').nth(1))
            .collect();
        assert_eq!(banned.join(", "), expected, "{line}");
    }
}
