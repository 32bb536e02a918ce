//! Mutates commands of `sh` and PowerShell, and judges each result. None is ever run.

use std::path::Path;

use fastrand::Rng;
use serde::Deserialize;

use super::shell::{self, Simple};
use super::{RuleId, destructive, protected};

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/commands.jsonl");
const PROJECT: &str = "/no/such/project";
const SH_PIECES: &[&str] = &[
    "'", "\"", "`", "$(", ")", "${", "}", "{", "$'", "\\", "\n", "<<E\n", "\nE\n", "<<<", "|",
    "&&", ";", "&", ">", "<", "#", "$$", "é", "設", "\0", "-", "--", "-c", "-I", "-t", "-exec",
    "-C", "*", "~", "=", ",",
];

const POWERSHELL_PIECES: &[&str] = &[
    "'", "\"", "`", "$(", "(", ")", "${", "{", "}", "@(", "@'\n", "\n'@", "@\"\n", "\n\"@", "<#",
    "#>", "#", "\n", "\r\n", "|", "&", ";", ">", "2>&1", "=", ",", ":", "\\", "é", "İ", "–", "-",
    "*", "~", "$null", " ", "iex ", "cmd /c ", "pwsh -c ", "saps ",
];
const POWERSHELL_SEEDS: &[&str] = &[
    "cd src; git.exe reset --hard",
    r"& 'C:\Program Files\Git\cmd\git.exe' clean -fdx",
    "if ($ready) { git push --force } else { echo no }",
    "[string]$out = git reset HEAD@{1} --hard 2>&1",
    r#"Write-Host "got $(git stash clear)""#,
    "Invoke-Expression 'git reset --hard'",
    "Start-Process git -ArgumentList 'reset','--hard' -Wait",
    r#"powershell -Command "Remove-Item -Recurse /etc""#,
    r"cmd /c rd /s /q D:\photos",
    r"Remove-Item -Recurse -Force $env:TEMP\build\* 2>$null",
    r"Copy-Item -Destination golden\a -Path:b",
    "Get-Content .env | Set-Content a.txt -Encoding utf8",
    "git commit -m @'\nit's done\n'@ <# a #> # b",
];

#[derive(Deserialize)]
struct Case {
    command: String,
}

#[test]
fn no_mutation_of_a_command_panics() {
    let seeds: Vec<String> = std::fs::read_to_string(CORPUS)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str::<Case>(line).unwrap().command)
        .collect();

    let seeds: Vec<&str> = seeds.iter().map(String::as_str).collect();

    let mut random = Rng::with_seed(1);
    let mut breaches = 0;
    for _ in 0..10_000 {
        let line = mutation(&seeds, SH_PIECES, &mut random);
        breaches += broken_rules(&line, shell::parse).len();
    }
    assert!(breaches > 1000, "the mutations no longer reach the rules");
}

#[test]
fn no_mutation_of_powershell_panics_or_hides_the_statement_before_it() {
    let mut random = Rng::with_seed(2);
    let mut later_breaches = 0;
    for _ in 0..3000 {
        let rest = mutation(POWERSHELL_SEEDS, POWERSHELL_PIECES, &mut random);
        let line = format!("dropdb shop\n{rest}");
        let rules = broken_rules(&line, shell::parse_powershell);
        assert_eq!(rules.first(), Some(&RuleId::SqlDestroy), "{line:?}");
        later_breaches += rules.len() - 1;
    }
    assert!(
        later_breaches > 100,
        "the mutations no longer reach the rules"
    );
}

#[test]
fn text_in_powershell_is_not_run_and_hides_nothing_after_it() {
    let mut random = Rng::with_seed(3);
    for _ in 0..500 {
        let text = mutation(POWERSHELL_SEEDS, POWERSHELL_PIECES, &mut random);
        let escaped = text
            .replace('`', "``")
            .replace('"', "`\"")
            .replace('$', "`$");
        for inert in [
            format!("'{}'", text.replace('\'', "''")),
            format!("\"{escaped}\""),
            format!("@'\n{}\n'@", text.replace("\n'@", "\n '@")),
            format!("<# {} #>", text.replace("#>", "# >")),
        ] {
            let line = format!("Write-Host {inert}; dropdb shop");
            let commands = shell::parse_powershell(&line, Path::new(PROJECT)).unwrap();
            let programs: Vec<&str> = commands.iter().map(Simple::program).collect();
            assert_eq!(programs, ["write-host", "dropdb"], "{line:?}");
        }
    }
}

#[test]
fn a_cmdlet_is_known_however_it_is_spelt() {
    const CHOICES: [&[&str]; 5] = [
        &["", "& ", "$x = ", "cd /; ", "if ($a) { ", "$(", "1 | % { "],
        &["Remove-Item", "ri", "del", "rm"],
        &["-Recurse", "-r", "-rec", "–Recurse", "-Recurse:$true"],
        &["", "-Force", "-ErrorAction Stop", "2>$null"],
        &[
            "/etc",
            r"'\etc'",
            "\"/etc\"",
            "-Path /etc",
            "-Path:/etc",
            "a,/etc",
        ],
    ];
    let mut random = Rng::with_seed(4);
    for _ in 0..500 {
        let mut parts = CHOICES.map(|choices| choices[random.usize(..choices.len())].to_owned());
        if random.bool() {
            parts[1].make_ascii_uppercase();
        }
        random.shuffle(&mut parts[2..]);
        let line = parts.join([" ", "\t", " `\n", " `\r\n "][random.usize(..4)]);
        let rules = broken_rules(&line, shell::parse_powershell);
        assert_eq!(rules, [RuleId::RmRecursive], "{line:?}");
    }
}

/// One of the seeds, with a few short runs replaced by pieces of syntax or by another seed.
fn mutation(seeds: &[&str], pieces: &[&str], random: &mut Rng) -> String {
    let mut line: Vec<char> = random.choice(seeds).unwrap().chars().collect();
    for _ in 0..random.usize(1..6) {
        let start = random.usize(..=line.len());
        let end = line.len().min(start + random.usize(..4));
        let piece = if random.u8(..5) == 0 {
            *random.choice(seeds).unwrap()
        } else {
            *random.choice(pieces).unwrap()
        };
        line.splice(start..end, piece.chars());
    }
    String::from_iter(line)
}

type Parser = fn(&str, &Path) -> anyhow::Result<Vec<Simple>>;

/// The strict rules that the line breaks, in order.
fn broken_rules(line: &str, parse: Parser) -> Vec<RuleId> {
    let judge_all = || {
        let commands = parse(line, Path::new(PROJECT)).unwrap_or_default();
        commands.into_iter().filter_map(judge).collect::<Vec<_>>()
    };
    let Ok(rules) = std::panic::catch_unwind(judge_all) else {
        panic!("on {line:?}");
    };
    rules
}

fn judge(command: Simple) -> Option<RuleId> {
    let project = Path::new(PROJECT);
    // These must not panic either.
    drop((command.written(), command.removed(), command.shown()));

    let breach =
        destructive::judge(&command, project).or(protected::loosens_harness(&command, |_| false));
    // Without its folder, so that no git is started.
    let anywhere = Simple {
        cwd: None,
        ..command
    };
    drop((
        anywhere.losses(),
        destructive::question(&anywhere, &[], project),
    ));
    breach.map(|breach| breach.rule)
}
