//! A three-way merge whose common ancestor can only be recognised, as by its hash.

use std::collections::VecDeque;

use similar::DiffTag;

use super::write::{lines, operations};

/// How many bytes are tried before the search is given up.
const BUDGET: usize = 64 << 20;

/// Both sides' changes in one text, or `None` if they touch.
///
/// Where the sides differ, one of them still has the ancestor's lines. So the ancestor is among
/// the mixtures of the two, and the opposite mixture is the merge.
pub fn merge(ours: &str, theirs: &str, is_ancestor: impl Fn(&str) -> bool) -> Option<String> {
    let (ours, theirs) = (lines(ours), lines(theirs));
    let runs: Vec<(bool, [String; 2])> = operations(&ours, &theirs)
        .iter()
        .map(|operation| {
            let (tag, our, their) = operation.as_tag_tuple();
            let sides = [ours[our].concat(), theirs[their].concat()];
            (tag != DiffTag::Equal, sides)
        })
        .collect();
    let mixture = |chosen: &[usize], chosen_side: bool| -> String {
        let side = |index| usize::from(chosen.contains(&index) == chosen_side);
        let runs = runs.iter().enumerate();
        runs.map(|(index, (_, sides))| sides[side(index)].as_str())
            .collect()
    };

    // One side has usually made few of the changes, so small choices come first.
    let mut tries = BUDGET / mixture(&[], true).len().max(1024);
    let mut choices = VecDeque::from([Vec::new()]);
    while let Some(chosen) = choices.pop_front() {
        let [one, other] = [true, false].map(|side| mixture(&chosen, side));
        if is_ancestor(&one) {
            return Some(other);
        }
        if is_ancestor(&other) {
            return Some(one);
        }
        let first_open = chosen.last().map_or(0, |last| last + 1);
        for (index, (differs, _)) in runs.iter().enumerate().skip(first_open) {
            if *differs && tries > 0 {
                tries -= 1;
                choices.push_back([&chosen[..], &[index]].concat());
            }
        }
    }
    None
}
