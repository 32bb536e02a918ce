use std::path::Path;

use super::*;
use crate::base::lenient::List;
use crate::base::path::RelPath;
use crate::guard::shell;

#[test]
fn a_faulty_guard_is_reported_at_its_own_line_with_its_help_apart() {
    let source = "# deploy rules\nguards:\n\
        - id: a\n  deny: {command: x}\n\
        - id: deploy\n  deny: {command: make ; deploy}\n\
        - id: home\n  deny: {path: ~/x}\n\
        - reason: no id\n\
        gaurds: []\n";
    let set = GuardSet::parse(source, "guards.yaml");

    let parts: Vec<_> = set
        .problems
        .iter()
        .map(|problem| (problem.at.as_ref().unwrap().line, problem.help.as_deref()))
        .collect();
    let expected = [
        (Some(10), Some("did you mean `guards`?")),
        (Some(5), None),
        (Some(7), Some("use a `permissions.deny` rule")),
        (Some(9), None),
    ];
    assert_eq!(parts, expected);
    assert_eq!(
        set.problems[3].to_string(),
        "guards.yaml:9: guard `number 4` is off: missing field `id`"
    );
    assert_eq!(set.guards.len(), 1);
}

#[test]
fn a_command_pattern_matches_whole_commands() {
    for (pattern, line, expected) in [
        ("git push *", "git push", true),
        ("git  push *", "git -C sub push origin", true),
        ("git push", "git push origin", false),
        ("./deploy.sh *", "bash deploy.sh prod", true),
        ("echo 'a b'", "echo \"a b\"", true),
        ("deploy *", "echo deploy prod", false),
    ] {
        let target = Target {
            command: List(vec![pattern.into()]),
            ..Target::default()
        };
        let commands = shell::parse(line, Path::new("/project")).unwrap_or_default();
        let matches = commands.iter().any(|it| target.matches_command(it));
        assert_eq!(matches, expected, "{pattern} against {line}");
    }
}

#[test]
fn a_tool_pattern_may_name_a_whole_server() {
    for (pattern, tool, expected) in [
        ("WebFetch|WebSearch", "WebSearch", true),
        ("Web", "WebSearch", false),
        ("mcp__db", "mcp__db__query", true),
        ("mcp__db", "mcp__dbx__query", false),
    ] {
        let target = Target {
            tool: List(vec![pattern.into()]),
            ..Target::default()
        };
        assert_eq!(target.matches_tool(tool), expected, "{pattern}, {tool}");
    }
}

#[test]
fn a_path_pattern_covers_what_is_in_it() {
    for (pattern, path, expected) in [
        ("*.lock", "a/b/c.lock", true),
        ("golden/", "tests/golden/a", true),
        ("tests/golden", "other/tests/golden", false),
        ("tests/golden/**", "tests", false),
    ] {
        let covered = covers(&[pattern.into()], &RelPath::known(path));
        assert_eq!(covered, expected, "{pattern} against {path}");
    }
}

#[test]
fn a_removal_reaches_the_patterns_below_it() {
    for (pattern, folder, expected) in [
        ("tests/golden/**", "tests", true),
        ("tests/golden/**", "tests/*", true),
        ("tests/golden/**", "tests/other", false),
        (".github/workflows", "*", false),
        ("**/golden", "tests", false),
        ("*.lock", "tests", false),
    ] {
        let holds = holds_guarded(&[pattern.into()], &RelPath::known(folder));
        assert_eq!(holds, expected, "{pattern} below {folder}");
    }
}
