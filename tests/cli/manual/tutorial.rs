//! Runs the tutorial's `sh` blocks in one shell. Each prints the `text` block after it, or nothing.

use crate::support::Sandbox;

const NEXT_STEP: &str = "=== next step ===";

/// Each script, with the output shown for it.
fn steps(page: &str) -> Vec<(&str, &str)> {
    let mut steps = Vec::new();
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n') {
            Some(("sh", script)) => steps.push((script, "")),
            Some(("text", shown)) => steps.last_mut().unwrap().1 = shown,
            _ => {}
        }
    }
    steps
}

/// `…` stands for what differs from run to run, within one line.
fn fits(shown: &str, printed: &str) -> bool {
    let pattern = regex_lite::escape(shown).replace('…', ".+");
    regex_lite::Regex::new(&format!("^{pattern}$"))
        .unwrap()
        .is_match(printed)
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    let (page, sandbox) = (super::page("docs/tutorial.md"), Sandbox::new());
    let steps = steps(&page);
    let scripts: Vec<&str> = steps.iter().map(|(script, _)| *script).collect();
    let run = sandbox.sh(&format!(
        "set -e; exec 2>&1; cd\n{}",
        scripts.join(&format!("echo '{NEXT_STEP}'\n"))
    ));
    for ((script, shown), printed) in steps
        .iter()
        .zip(run.stdout.split(&format!("{NEXT_STEP}\n")))
    {
        assert!(
            fits(shown, printed),
            "\n{script}\nprints:\n{printed}\nbut the tutorial shows:\n{shown}"
        );
    }
    assert_eq!(run.ok().stdout.matches(NEXT_STEP).count() + 1, steps.len());
}
