use regex_lite::Regex;

use crate::support::Sandbox;

/// Called by orchex itself, never by a user.
const HIDDEN: [&str; 2] = ["follow", "root"];

/// Such as `guard` and `guard add`.
/// The completion script knows them all, whether or not the help does.
fn commands(sandbox: &Sandbox) -> Vec<String> {
    let script = sandbox.orchex("completions elvish").ok().stdout;
    let entry = Regex::new("&'orchex;([a-z;-]+)'=").unwrap();
    let paths = entry
        .captures_iter(&script)
        .map(|found| found[1].replace(';', " "));
    let shown: Vec<String> = paths
        .filter(|path| !HIDDEN.contains(&&**path) && path.split(' ').all(|word| word != "help"))
        .collect();
    assert!(shown.contains(&"guard add".into()), "{shown:?}");
    shown
}

#[test]
fn the_top_level_help_reads_as_recorded() {
    assert_eq!(
        Sandbox::new().orchex("--help").ok().stdout,
        include_str!("help.txt")
    );
}

#[test]
fn the_top_level_help_fits_a_screen() {
    let help = Sandbox::new().orchex("--help").ok().stdout;
    assert!(help.lines().count() <= 40, "{help}");
    assert!(help.lines().all(|line| line.len() <= 100), "{help}");
}

#[test]
fn every_command_has_a_group_and_an_example() {
    let sandbox = Sandbox::new();
    let top = sandbox.orchex("--help").ok().stdout;
    for command in commands(&sandbox) {
        // It starts a line of its own, or stands in a list of names.
        let named = format!(r"(?m)^  (Also: )?([a-z]+, )*{command}(,|$|  )");
        assert!(
            command.contains(' ') || Regex::new(&named).unwrap().is_match(&top),
            "{command} is in no group"
        );
        let help = sandbox.orchex(&format!("{command} --help")).ok().stdout;
        let examples = help
            .split_once("\nExample")
            .map(|(_, examples)| examples)
            .unwrap_or_default();
        assert!(
            examples.contains(&format!("orchex {command}")),
            "{command} has no example"
        );
    }
}

#[test]
fn every_command_and_flag_is_in_the_manual() {
    let (sandbox, page) = (Sandbox::new(), super::page("docs/reference/commands.md"));
    let flag = Regex::new(r"(?m)^ {2,6}(?:-\w, )?(--[a-z-]+)").unwrap();
    for command in commands(&sandbox) {
        assert!(
            page.contains(&format!("`{command}")),
            "{command} is missing"
        );
        for found in flag.captures_iter(&sandbox.orchex(&format!("{command} --help")).stdout) {
            assert!(
                page.contains(&found[1]),
                "{command} {} is missing",
                &found[1]
            );
        }
    }
}

#[test]
fn a_flag_that_could_have_no_effect_is_refused() {
    let sandbox = Sandbox::new();
    for (line, flag) in [
        ("setup --target codex", "--target"),
        ("sync --check --force", "--force"),
        ("new policy style --policy other", "--policy"),
        ("new catalog shared --package team", "--package"),
        ("run team tidy --json", "--json"),
        ("completions zsh --json", "--json"),
        ("fleet check . --global", "--global"),
    ] {
        sandbox.orchex(line).exits(2).says(flag);
    }
}
