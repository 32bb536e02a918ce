//! The commands that the built-in packages let the model run unasked.

use crate::support::{SETTINGS, Sandbox};

/// What stands in each `Bash(…)` of the allow list.
fn patterns(sandbox: &Sandbox) -> Vec<String> {
    let settings = sandbox.json(SETTINGS);
    let rules = settings["permissions"]["allow"].as_array().unwrap().iter();
    rules
        .filter_map(|rule| rule.as_str()?.strip_prefix("Bash(")?.strip_suffix(')'))
        .map(String::from)
        .collect()
}

fn covers(pattern: &str, command: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(start) => format!("{command} ").starts_with(start),
        None => command == pattern,
    }
}

#[test]
fn what_reads_is_allowed_and_what_writes_or_runs_is_not() {
    let sandbox = Sandbox::new();
    sandbox.orchex("setup all").ok();
    let patterns = patterns(&sandbox);
    for pattern in &patterns {
        assert!(!pattern.trim_end_matches(" *").contains('*'), "{pattern}");
    }
    let is_allowed = |line: &str| {
        let command = format!("orchex {}", line.trim());
        patterns.iter().any(|pattern| covers(pattern, &command))
    };

    let reading = "status, check, diff, doctor, doctor --json, guard list, report usage,
        report kpi --json, report log, report failures --json, why a, show a, list,
        config get core, route --agent a, guard test ls";
    for line in reading.split(',') {
        assert!(is_allowed(line), "{line}");
    }
    let acting = "doctor --fix, doctor --json --fix, report kpi --html a, run a b, delegate a,
        report kpi --json --html a, report usage --html a, config set a b c, guard add a, sync,
        install a, hook Stop, --project . run a b";
    for line in acting.split(',') {
        assert!(!is_allowed(line), "{line}");
    }
}
