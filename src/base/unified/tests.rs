//! Holds the writer, the parser and `apply` against each other, over many seeded texts.

use fastrand::Rng;

use super::{apply, parse, write};
use crate::base::mutants::{SEEDS, mutants_with};

/// Few, so that they repeat, and some that look like the syntax of a diff once they are marked.
#[rustfmt::skip]
const LINES: [&str; 14] = [
    "", "a", "b", "c", "d", "e", " ", "é", "-- a", "++ b", "@@ -1 +1 @@", "\\ x", "<<<<<<< x", "f",
];

fn some_lines(rng: &mut Rng, limit: usize) -> Vec<&'static str> {
    let count = rng.usize(..limit);
    (0..count).map(|_| rng.choice(LINES).unwrap()).collect()
}

fn text_of(rng: &mut Rng, lines: &[&str]) -> String {
    lines.join("\n") + rng.choice(["\n", "\n", ""]).unwrap()
}

/// A text, and the same after a few edits, of which some repeat the lines above them.
fn before_and_after(seed: usize) -> (String, String) {
    let rng = &mut Rng::with_seed(seed as u64);
    let mut lines = some_lines(rng, 30);
    let before = text_of(rng, &lines);
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=lines.len());
        let end = lines.len().min(at + rng.usize(..3));
        let new = if rng.usize(..4) == 0 {
            lines[at.saturating_sub(rng.usize(..8))..at].to_vec()
        } else {
            some_lines(rng, 4)
        };
        lines.splice(at..end, new);
    }
    (before, text_of(rng, &lines))
}

/// `None` if the diff is refused, or has no place in the text.
fn patched(text: &str, diff: &str) -> Option<String> {
    let mut text = text.to_owned();
    for section in parse(diff, "f.patch").ok()? {
        text = apply(&text, &section.hunks).ok()?;
    }
    Some(text)
}

#[test]
fn a_diff_leads_from_one_text_to_the_other() {
    for (before, after) in (0..SEEDS).map(before_and_after) {
        let diff = write("f", &before, &after);
        assert_eq!(patched(&before, &diff), Some(after), "{before:?}\n{diff}");
    }
}

#[test]
fn lines_that_the_text_has_gained_are_not_added_twice() {
    let before = "a\nb\nc\nd\n";
    for after in ["x\na\nb\nc\nd\n", "a\nb\nx\nc\nd\n", "a\nb\nc\nd\nx\ny\n"] {
        let diff = write("f", before, after);
        assert_eq!(patched(after, &diff).unwrap(), after);
    }
}

#[test]
fn a_byte_order_mark_is_text_below_the_first_line() {
    let (before, after) = ("a\n\u{feff}b\nc\n", "a\n\u{feff}x\nc\n");
    assert_eq!(patched(before, &write("f", before, after)).unwrap(), after);

    let from_git = write("f", "\u{feff}a\nb\nc\n", "\u{feff}x\nc\n");
    assert_eq!(patched("a\nb\nc\n", &from_git).unwrap(), "x\nc\n");
}

#[test]
fn a_damaged_diff_is_refused_or_invents_no_line() {
    let text = "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk";
    let sample = write("é", text, "a\nx\nc\nd\ne\nf\ng\nh\ni\nj\nk\ny\n");
    let pieces = ["\n", " ", "+", "-", "@@", ",", "0", "9", "\\", "é", ""];
    let mut applied = 0;
    for diff in mutants_with(&[sample.as_str()], &pieces) {
        let Some(result) = patched(text, &diff) else {
            continue;
        };
        for line in result.lines() {
            let is_added = diff.contains(&format!("\n+{line}"));
            assert!(is_added || text.lines().any(|it| it == line), "{diff}");
        }
        applied += 1;
    }
    assert!(applied > SEEDS / 100);
}
