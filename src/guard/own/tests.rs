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

/// One guard for each pattern, all in the same key.
fn guards_on(patterns: &[String], key: fn(&mut Target) -> &mut List<String>) -> GuardSet {
    let guards = patterns.iter().map(|pattern| {
        let mut target = Target::default();
        key(&mut target).0.push(pattern.clone());
        Guard {
            id: pattern.clone(),
            deny: Some(target),
            ..Guard::default()
        }
    });
    GuardSet::of(guards.collect())
}

fn random_texts(seed: u64, pieces: &[&str]) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut text = || -> String {
        let picks = (0..random.usize(1..5)).map(|_| pieces[random.usize(..pieces.len())]);
        picks.collect()
    };
    (0..200).map(|_| text()).collect()
}

/// How many guards match. Each of them must be a candidate.
fn matches_among_candidates(
    set: &GuardSet,
    call: &Subjects,
    is_match: impl Fn(&Target) -> bool,
) -> usize {
    let matching = |guards: Vec<&Guard>| -> Vec<String> {
        let hits = guards.iter().filter(|it| it.deny.iter().any(&is_match));
        hits.map(|guard| guard.id.clone()).collect()
    };
    let expected = matching(set.guards.iter().collect());
    let subjects = (call.spellings, call.tool, &call.files);
    assert_eq!(matching(set.candidates(call)), expected, "{subjects:?}");
    expected.len()
}

fn call_of(tool: &str) -> Subjects<'_> {
    Subjects {
        spellings: &[],
        tool,
        files: Vec::new(),
        removes: false,
    }
}

#[test]
fn every_guard_that_matches_a_command_is_a_candidate() {
    let patterns = random_texts(1, &["a", "é", " ", "*", " *", "./", "'a é'", "\t", "\""]);
    let set = guards_on(&patterns, |target| &mut target.command);
    let mut matches = 0;
    for line in random_texts(2, &["a", "é", " ", "./", "*"]) {
        let spellings = &[line];
        let call = Subjects {
            spellings,
            ..call_of("Bash")
        };
        matches += matches_among_candidates(&set, &call, |it| it.matches_spelling(spellings));
    }
    assert!(matches > 200, "{matches}");
}

#[test]
fn every_guard_that_matches_a_path_is_a_candidate() {
    let pieces = [
        "a", "é", "/", "./", "*", "**/", "/**", "?", "[aé]", "{a,é}", "\\a",
    ];
    let set = guards_on(&random_texts(3, &pieces), |target| &mut target.path);
    let mut matches = 0;
    for path in random_texts(4, &["a", "é", "a/a", "é/a", "a/é"]) {
        let file = RelPath::new(&path).unwrap();
        let in_scope = RelPath::new(&format!("apps/web/{path}")).unwrap();
        for seen in [&file, &in_scope] {
            let call = Subjects {
                files: vec![seen],
                ..call_of("Edit")
            };
            matches += matches_among_candidates(&set, &call, |it| covers(&it.path, &file));
        }
    }
    assert!(matches > 200, "{matches}");
}

#[test]
fn every_guard_that_matches_a_tool_is_a_candidate() {
    let pieces = [
        "mcp__a-b", "mcp__a_b", "__get", "Task", "Agent", "|", ", ", ".*",
    ];
    let set = guards_on(&random_texts(5, &pieces), |target| &mut target.tool);
    for tool in ["Agent", "mcp__a-b__get", "mcp__a_b__get", "mcp__a_b__put"] {
        assert!(matches_among_candidates(&set, &call_of(tool), |it| it.matches_tool(tool)) > 0);
    }
}

#[test]
fn a_guard_about_something_else_is_no_candidate() {
    let source = "guards:\n\
        - {id: push, deny: {command: git push *}}\n\
        - {id: pull, deny: {command: git pull *}}\n\
        - {id: vendor, deny: {path: vendor/**}}\n\
        - {id: golden, ask: {path: golden}}\n\
        - {id: web, ask: {tool: WebFetch}}\n";
    let file = RelPath::known("tests/golden/a");
    let call = Subjects {
        spellings: &["git push origin".into()],
        files: vec![&file],
        ..call_of("Bash")
    };
    let set = GuardSet::parse(source, "guards.yaml");
    let ids: Vec<_> = set.candidates(&call).iter().map(|it| &it.id).collect();
    assert_eq!(ids, ["push", "golden"]);
}
