//! Tests that are skipped, silenced or deleted.

use serde_json::json;

use super::with;

const WEAKENS: &str = "weakens the tests";

#[test]
fn a_new_skip_or_suppression_is_questioned_once() {
    let sandbox = with("quality-gates");
    for (file, line) in [
        ("tests/test_a.py", "@pytest.mark.skip"),
        ("tests/test_b.py", "self.skipTest('later')"),
        ("tests/test_c.py", "x = 1  # type: ignore"),
        ("a.test.ts", "it.skip('works', f)"),
        ("a_test.go", "t.Skip()"),
        ("src/lib.rs", "#[ignore]"),
    ] {
        sandbox
            .save(file, line)
            .tells_model(&format!("{file} gained `{line}`"));
        sandbox.remove(file);
        sandbox.save(file, line).omits(WEAKENS);
    }
}

#[test]
fn everyday_code_and_old_skips_are_not() {
    let sandbox = with("quality-gates");
    for (file, line) in [
        ("a.py", "import a  # noqa"),
        ("a.rs", "it.skip(1)"),
        ("a.test.js", "exit(1)"),
        ("tests/a.md", "# noqa"),
    ] {
        sandbox.save(file, line).omits(WEAKENS);
    }
    let input = json!({
        "file_path": "test_a.py",
        "old_string": "@unittest.skip('a')",
        "new_string": "@unittest.skip('b')",
    });
    sandbox
        .replay_with("PostToolUse-Edit", json!({ "tool_input": input }))
        .omits(WEAKENS);
}

#[cfg(unix)]
#[test]
fn what_the_shell_did_is_read_from_git() {
    let sandbox = with("quality-gates");
    for name in ["a", "b", "c", "d", "e", "f", "g", "h"] {
        sandbox.write(&format!("tests/{name}/test_{name}.py"), name);
    }
    sandbox.commit();
    let run = |command: &str| match sandbox.sh(command).code {
        Some(0) => sandbox.passed(command, ""),
        _ => sandbox.failed(command, ""),
    };
    for (command, finding) in [
        ("git rm -q tests/a/test_a.py", "test_a.py was deleted"),
        ("cd tests/b && rm test_*", "test_b.py was deleted"),
        ("rm -r tests/c; false", "test_c.py was deleted"),
        (
            "touch x && mv x y && rm tests/d/test_d.py",
            "test_d.py was deleted",
        ),
        (
            "echo '@pytest.mark.xfail' >> tests/e/test_e.py",
            "test_e.py gained",
        ),
    ] {
        run(command).tells_model(finding);
    }
    for command in [
        "mv tests/f/test_f.py tests/test_moved.py",
        "git mv tests/g/test_g.py tests/test_renamed.py",
        "touch tests/test_scratch.py; rm tests/test_scratch.py",
        "false && rm tests/h/test_h.py",
    ] {
        run(command).stays_silent();
    }
}
