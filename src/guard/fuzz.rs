//! Mutates the corpus of commands, and judges each result.

use std::path::Path;

use super::{destructive, protected};
use crate::guard::shell::parse;

const PIECES: &str = "' \" ` $( ) ${ } { $' \\ \n <<E\n \nE\n <<< | && ; & > < # $$ é 設 \0 - -- -c -I -t -exec -C * ~ = ,";

#[test]
fn no_mutation_of_a_command_panics() {
    let field = |line| {
        serde_json::from_str::<serde_json::Value>(line).unwrap()["command"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let corpus = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/data/commands.jsonl"
    ))
    .unwrap();
    let seeds: Vec<String> = corpus.lines().map(field).collect();
    let (pieces, project) = (
        PIECES.split(' ').collect::<Vec<_>>(),
        Path::new("/no/such/project"),
    );
    let (mut random, mut breaches) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..10_000 {
        let mut line: Vec<char> = random.choice(&seeds).unwrap().chars().collect();
        for _ in 0..random.usize(1..6) {
            let at = random.usize(..=line.len());
            let end = line.len().min(at + random.usize(..4));
            let piece = if random.u8(..5) == 0 {
                random.choice(&seeds).unwrap()
            } else {
                *random.choice(&pieces).unwrap()
            };
            line.splice(at..end, piece.chars());
        }
        let line = String::from_iter(line);
        let judged = std::panic::catch_unwind(|| {
            let commands = parse(&line, project).unwrap_or_default();
            for command in &commands {
                drop((command.written(), command.removed(), command.shown()));
            }
            commands
                .iter()
                .filter_map(|it| destructive::judge(it, project).or(protected::loosens_harness(it)))
                .count()
        });
        breaches += judged.unwrap_or_else(|_| panic!("on {line:?}"));
    }
    assert!(breaches > 1000, "the mutations no longer reach the rules");
}
