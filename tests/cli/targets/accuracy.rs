//! The router against held-out prompts.
//! Only totals are printed, so that no prompt can shape the keywords.

use serde_json::Value;

use super::project::Project;

#[test]
#[expect(clippy::print_stdout, reason = "docs/tested.md quotes these figures")]
fn nine_hints_in_ten_are_right() {
    let project = Project::with("agent-routing");
    let (mut total, mut wanted, mut given, mut right, mut unwanted) = (0, 0, 0, 0, 0);
    for line in include_str!("../../data/prompts.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let agents = case["agents"].as_array().unwrap();
        let run = project.orchex_with_stdin("route --json", case["prompt"].as_str().unwrap());
        assert_eq!(run.code, Some(0), "line {}", total + 1);
        let hint = &run.json()["agent"];
        total += 1;
        wanted += u32::from(!agents.is_empty());
        given += u32::from(!hint.is_null());
        right += u32::from(agents.contains(hint));
        unwanted += u32::from(agents.is_empty() && !hint.is_null());
    }
    let share = |part: u32, whole: u32| {
        format!(
            "{part} of {whole} ({:.1}%)",
            100.0 * f64::from(part) / f64::from(whole)
        )
    };
    println!(
        "precision: {}\nrecall: {}",
        share(right, given),
        share(right, wanted)
    );
    println!(
        "hints where none is wanted: {}",
        share(unwanted, total - wanted)
    );
    assert!(
        total >= 100 && (total - wanted) * 3 >= total,
        "the set is too small, or has too few prompts for no hint"
    );
    assert!(
        given > 0 && right * 10 >= given * 9,
        "precision is under 90%"
    );
}
