//! Commands of other tools that destroy what no snapshot could bring back. `table.rs` lists them.

mod table;

use super::database;
use crate::base::wildcard::wildcard;
use crate::guard::shell::Simple;
use crate::guard::{Breach, RuleId};

/// The destructive commands of one tool.
pub struct Tool {
    rule: RuleId,
    programs: &'static [&'static str],
    /// Each is a list of words, and a word may have `*` and choices between `|`.
    ///
    /// A plain word is the next subcommand, and `...` stands for any further ones. A flag must be
    /// there, anywhere, and a word after `!` must not. `--flag=value` also stands for
    /// `--flag value`. A word after `<` is how the command's input must start.
    commands: &'static [&'static str],
    /// Examples, which the tests try.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests read them"))]
    stops: &'static [&'static str],
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests read them"))]
    passes: &'static [&'static str],
}

/// These start the tool that their first operand names.
const LAUNCHERS: [&str; 12] = [
    "php", "python", "python3", "py", "node", "ruby", "npm", "pnpm", "yarn", "bun", "sail", "ddev",
];
/// Their value says in which package of a workspace a launcher starts the tool.
const WORKSPACE_OPTIONS: [&str; 8] = [
    "--filter",
    "-F",
    "-C",
    "--dir",
    "--cwd",
    "--prefix",
    "--workspace",
    "workspace",
];
const TRIALS: [&str; 7] = [
    "--dry-run",
    "--dryrun",
    "--pretend",
    "--preview-only",
    "--what-if",
    "-help",
    "-h",
];
/// A database that only tests use is reset all the time.
const FOR_TESTS: [&str; 3] = ["_ENV=test", "--env=test", "--env test"];

pub fn judge(command: &Simple) -> Option<Breach> {
    let (program, arguments) = launched(command)?;
    let is_meant = |pattern: &&str| matches(pattern, arguments, &command.stdin);
    let tool = table::TOOLS
        .iter()
        .find(|tool| tool.programs.contains(&program) && tool.commands.iter().any(is_meant));
    let rule = match tool {
        Some(tool) => tool.rule,
        None if table::TAKE_SQL.contains(&program)
            && database::is_given_destructive_sql(command) =>
        {
            RuleId::DatabaseReset
        }
        None => return None,
    };

    let is_trial = |word: &String| {
        let (flag, value) = word.split_once('=').unwrap_or((word, ""));
        TRIALS.contains(&flag) && !matches!(value, "none" | "false")
    };
    let is_for_tests =
        rule == RuleId::DatabaseReset && FOR_TESTS.iter().any(|it| command.as_written.contains(it));
    if arguments.iter().any(is_trial)
        || arguments.last().is_some_and(|it| it == "help")
        || is_for_tests
    {
        return None;
    }
    Some(Breach::new(rule, reason(rule)))
}

fn reason(rule: RuleId) -> &'static str {
    match rule {
        RuleId::DatabaseReset => {
            "erases a database's data. To change its schema, write a migration"
        }
        RuleId::ContainerVolumes => "deletes volumes, with the databases and files in them",
        RuleId::InfraDestroy => {
            "can destroy running infrastructure and its data. Show the user the plan"
        }
        RuleId::CloudDelete => "deletes a resource in the cloud, with its data",
        RuleId::HostedDelete => "deletes something published, which others may rely on",
        RuleId::GitHistory => "rewrites or expires history, so that even the reflog loses it",
        _ => "erases data on a device",
    }
}

/// The tool's name, without its folder or version, and its arguments.
fn launched(command: &Simple) -> Option<(&str, &[String])> {
    let mut words = command.words.as_slice();
    loop {
        let (first, rest) = words.split_first()?;
        let name = first
            .rsplit('/')
            .next()?
            .split('@')
            .next()?
            .trim_end_matches(".exe");
        if !LAUNCHERS.contains(&name) || rest.first().is_some_and(|it| it == "unpublish") {
            return Some((name, rest));
        }
        words = rest;
        while let Some(word) = words.first().map(String::as_str) {
            let own = match word {
                "-w" if name == "npm" => 2,
                _ if WORKSPACE_OPTIONS.contains(&word) => 2,
                "run" | "x" | "exec" | "dlx" => 1,
                _ if word.starts_with('-') => 1,
                _ => break,
            };
            words = words.get(own..)?;
        }
    }
}

fn matches(pattern: &str, arguments: &[String], input: &str) -> bool {
    let (conditions, verbs): (Vec<&str>, Vec<&str>) = pattern
        .split_whitespace()
        .partition(|word| word.starts_with(['-', '!', '<']));
    let has = |choices: &str| choices.split('|').any(|flag| has_flag(arguments, flag));
    let holds = |condition: &str| match condition.split_at(1) {
        ("<", answer) => input.starts_with(answer),
        ("!", absent) => !has(absent),
        _ => has(condition),
    };
    // No tool has its subcommand further on, and this bounds the search.
    let start = &arguments[..arguments.len().min(24)];
    conditions.into_iter().all(holds) && starts_with(start, &verbs, false)
}

fn has_flag(arguments: &[String], flag: &str) -> bool {
    let stands_apart = flag.split_once('=').is_some_and(|(name, value)| {
        let mut pairs = arguments.windows(2);
        pairs.any(|pair| pair[0] == name && pair[1] == value)
    });
    stands_apart || arguments.iter().any(|word| is_flag(word, flag))
}

fn is_flag(word: &str, flag: &str) -> bool {
    let letters = word
        .strip_prefix('-')
        .filter(|it| it.len() <= 4 && !it.starts_with('-'));
    let is_in_cluster = flag.len() == 2 && letters.is_some_and(|it| it.contains(&flag[1..]));
    let (name, value) = word.split_once('=').unwrap_or((word, ""));
    is_in_cluster || wildcard(flag, word) || (name == flag && value != "false")
}

/// A word after a flag may be that flag's value.
fn starts_with(arguments: &[String], verbs: &[&str], follows_flag: bool) -> bool {
    let Some((verb, later)) = verbs.split_first() else {
        return true;
    };
    let Some((word, rest)) = arguments.split_first() else {
        return false;
    };
    if word.starts_with('-') {
        return starts_with(rest, verbs, !word.contains('='));
    }
    if *verb == "..." {
        return starts_with(arguments, later, follows_flag) || starts_with(rest, verbs, false);
    }
    (verb.split('|').any(|choice| wildcard(choice, word)) && starts_with(rest, later, false))
        || (follows_flag && starts_with(rest, verbs, false))
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::guard::shell;

    fn rules(line: &str) -> Vec<RuleId> {
        let commands = shell::parse(line, Path::new("/project")).unwrap();
        commands
            .iter()
            .filter_map(judge)
            .map(|breach| breach.rule)
            .collect()
    }

    #[test]
    fn each_tools_examples_hold_behind_any_launcher() {
        for tool in table::TOOLS {
            assert!(
                !tool.stops.is_empty() && !tool.passes.is_empty(),
                "{:?}",
                tool.programs
            );
            for start in [
                "",
                "npx -y ",
                "uv run ",
                "bundle exec ",
                "docker compose exec -T app ",
            ] {
                for line in tool.stops {
                    assert!(
                        rules(&format!("{start}{line}")).contains(&tool.rule),
                        "{start}{line}"
                    );
                }
                for line in tool.passes {
                    assert_eq!(rules(&format!("{start}{line}")), [], "{start}{line}");
                }
            }
        }
    }
}
