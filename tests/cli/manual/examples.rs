//! Follows the README, the tutorial and each guide as a reader would, a page in one shell.
//!
//! - A `sh` block is run. It prints the `text` block that comes next, or else nothing.
//! - A block whose first line ends in `file=PATH` is saved there.
//! - A `sh not-run` block is left out. That is for what needs a network, a compiler or a client.
//! - `stages/PAGE.sh`, if there is one, runs first and makes what the page takes for granted.
//!   A line `<!-- stage: NAME -->` calls one of its functions, for what others do meanwhile.

use std::fs;
use std::path::Path;

use super::{checkout, pages_in};
use crate::support::Sandbox;

const NEXT_STEP: &str = "=== next step ===";

struct Step {
    script: String,
    shown: String,
}

impl Step {
    fn silent(script: String) -> Self {
        let shown = String::new();
        Self { script, shown }
    }
}

fn steps(page: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut lines = page.lines();
    while let Some(line) = lines.next() {
        if let Some(call) = line.strip_prefix("<!-- stage: ") {
            steps.push(Step::silent(format!("{}\n", call.trim_end_matches("-->"))));
        }
        if !line.starts_with("```") {
            continue;
        }
        let kind = line.trim_start_matches('`');
        let fence = &line[..line.len() - kind.len()];
        let inside = lines.by_ref().take_while(|line| *line != fence);
        let body = inside.flat_map(|line| [line, "\n"]).collect();
        match (kind, kind.split_once(" file=")) {
            (_, Some((_, path))) => steps.push(Step::silent(format!(
                "mkdir -p \"$(dirname {path})\"\ncat > {path} <<'END OF FILE'\n{body}END OF FILE\n"
            ))),
            ("sh", _) => steps.push(Step::silent(body)),
            ("text", _) => steps.last_mut().expect("output before a command").shown = body,
            _ => {}
        }
    }
    steps
}

/// `…` stands for what varies within a line, and on a line of its own for any number of lines.
fn fits(shown: &str, printed: &str) -> bool {
    let line_pattern = |line: &str| match line {
        "…" => "(?:.*\n)*".to_string(),
        _ => regex_lite::escape(line).replace('…', ".+") + "\n",
    };
    let pattern: String = shown.lines().map(line_pattern).collect();
    regex_lite::Regex::new(&format!("^{pattern}$"))
        .unwrap()
        .is_match(printed)
}

fn follow(page: &Path) {
    let steps = steps(&fs::read_to_string(page).unwrap());
    let name = page.file_stem().unwrap().display();
    assert!(!steps.is_empty(), "{name} has no example");
    let stage = fs::read_to_string(checkout(&format!("tests/cli/manual/stages/{name}.sh")));
    let scripts: Vec<&str> = steps.iter().map(|step| &*step.script).collect();
    let run = Sandbox::new().sh(&format!(
        "set -e; exec 2>&1; cd\n{}\n{}",
        stage.unwrap_or_default(),
        scripts.join(&format!("echo '{NEXT_STEP}'\n"))
    ));
    let outputs: Vec<&str> = run.stdout.split(&format!("{NEXT_STEP}\n")).collect();
    for (Step { script, shown }, printed) in steps.iter().zip(&outputs) {
        assert!(
            fits(shown, printed),
            "\n{script}\nprints:\n{printed}\nbut {name} shows:\n{shown}"
        );
    }
    let last = &steps[outputs.len() - 1].script;
    assert_eq!(outputs.len(), steps.len(), "{name} fails at:\n{last}");
    run.ok();
}

#[test]
fn the_readme_prints_what_it_shows() {
    follow(&checkout("README.md"));
}

#[test]
fn the_tutorial_prints_what_it_shows() {
    follow(&checkout("docs/tutorial.md"));
}

#[test]
fn each_guide_prints_what_it_shows() {
    let guides = pages_in("docs/guides");
    assert!(!guides.is_empty());
    std::thread::scope(|scope| {
        for guide in &guides {
            scope.spawn(|| follow(guide));
        }
    });
}
