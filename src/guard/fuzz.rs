//! Mutates the corpus of commands, and judges each result.

use std::path::Path;

use fastrand::Rng;
use serde::Deserialize;

use super::{destructive, protected, shell};

const CORPUS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/commands.jsonl");
const PIECES: &[&str] = &[
    "'", "\"", "`", "$(", ")", "${", "}", "{", "$'", "\\", "\n", "<<E\n", "\nE\n", "<<<", "|",
    "&&", ";", "&", ">", "<", "#", "$$", "é", "設", "\0", "-", "--", "-c", "-I", "-t", "-exec",
    "-C", "*", "~", "=", ",",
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

    let mut random = Rng::with_seed(1);
    let mut breaches = 0;
    for _ in 0..10_000 {
        let line = mutation(&seeds, &mut random);
        let Ok(count) = std::panic::catch_unwind(|| count_breaches(&line)) else {
            panic!("on {line:?}");
        };
        breaches += count;
    }
    assert!(breaches > 1000, "the mutations no longer reach the rules");
}

/// One of the seeds, with a few short runs replaced by shell syntax or by another seed.
fn mutation(seeds: &[String], random: &mut Rng) -> String {
    let mut line: Vec<char> = random.choice(seeds).unwrap().chars().collect();
    for _ in 0..random.usize(1..6) {
        let start = random.usize(..=line.len());
        let end = line.len().min(start + random.usize(..4));
        let piece = if random.u8(..5) == 0 {
            random.choice(seeds).unwrap()
        } else {
            *random.choice(PIECES).unwrap()
        };
        line.splice(start..end, piece.chars());
    }
    String::from_iter(line)
}

fn count_breaches(line: &str) -> usize {
    let project = Path::new("/no/such/project");
    let mut count = 0;
    for command in shell::parse(line, project).unwrap_or_default() {
        // These must not panic either.
        drop((command.written(), command.removed(), command.shown()));

        let breach = destructive::judge(&command, project)
            .or(protected::loosens_harness(&command, |_| false));
        // Without its folder, so that no git is started.
        let anywhere = shell::Simple {
            cwd: None,
            ..command
        };
        drop((
            anywhere.losses(),
            destructive::question(&anywhere, &[], project),
        ));
        count += usize::from(breach.is_some());
    }
    count
}
