use std::fs;

use regex_lite::Regex;

use super::{checkout, pages_in};

fn prose(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

/// As GitHub derives them from the headings.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading
            .trim_start_matches('#')
            .trim()
            .to_lowercase()
            .replace(' ', "-");
        words.replace(
            |letter: char| !letter.is_alphanumeric() && !"-_".contains(letter),
            "",
        )
    };
    prose(page)
        .lines()
        .filter(|line| line.starts_with('#'))
        .map(anchor)
        .collect()
}

#[test]
fn every_relative_link_resolves() {
    let (code, link) = (
        Regex::new("`[^`\n]*`").unwrap(),
        Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap(),
    );
    let mut broken = Vec::new();
    for page in pages_in("docs").into_iter().chain([checkout("README.md")]) {
        let text = prose(&fs::read_to_string(&page).unwrap());
        for found in link.captures_iter(&code.replace_all(&text, "")) {
            let target = if found[1].is_empty() {
                page.clone()
            } else {
                page.with_file_name(&found[1])
            };
            let has = |anchor: &str| {
                anchors(&fs::read_to_string(&target).unwrap())
                    .iter()
                    .any(|own| own == anchor)
            };
            if !target.exists() || found.get(2).is_some_and(|anchor| !has(anchor.as_str())) {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
