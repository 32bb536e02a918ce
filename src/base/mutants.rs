//! Seeded mutations of sample texts, for tests of parsers and editors.

use fastrand::Rng;

pub const SEEDS: usize = 2_000;
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\r\n", "\t", " ", "  ", ": ", ":", "- ", "---\n", "...\n", "#",
    "\"", "'", "[", "]", "{", "}", "(", ")", ",", "&a ", "*a",
    "<<: ", ">", "~", "~1", "/", "\\", "é", "\u{a0}", "\u{feff}", "1.10", "model: x\n",
    "guards:", " []", "<!-- orchex:begin -->\n", "<!-- orchex:end -->\n",
];

pub fn mutants(samples: &[&str]) -> impl Iterator<Item = String> {
    mutants_with(samples, PIECES)
}

/// The same, with the pieces that mean something in one syntax.
pub fn mutants_with(samples: &[&str], pieces: &[&str]) -> impl Iterator<Item = String> {
    (0..SEEDS).map(move |seed| {
        let rng = &mut Rng::with_seed(seed as u64);
        let mut text: Vec<char> = rng.choice(samples).unwrap().chars().collect();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..=text.len());
            let end = text.len().min(at + rng.usize(..3));
            text.splice(at..end, rng.choice(pieces).unwrap().chars());
        }
        text.into_iter().collect()
    })
}
