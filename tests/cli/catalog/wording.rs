//! What the catalog's text must say, and what it must leave to the session.

use super::{AGENT, Page, SKILL, holds};
use crate::support::Sandbox;

fn unquoted_requests(_: &Sandbox, page: &Page) -> Vec<String> {
    let description = page.field("description").unwrap_or_default();
    let quotes_both = description.contains('"') && description.contains('「');
    if page.path.ends_with("/SKILL.md") && !quotes_both {
        vec![description]
    } else {
        Vec::new()
    }
}

#[test]
fn skill_descriptions_quote_a_request_in_english_and_japanese() {
    let mistakes = [
        "---\ndescription: Use for \"review this\".\n---\n",
        "---\ndescription: Use for 「レビューして」.\n---\n",
    ];
    holds(unquoted_requests, &mistakes.map(|text| (SKILL, text)));
}

fn needless_lookups(_: &Sandbox, page: &Page) -> Vec<String> {
    page.all(r"orchex (route --agent|config get \S+ (?:language|plans_file))")
}

#[test]
fn nothing_looks_up_what_the_session_is_told() {
    let mistakes = [
        "Run `orchex route --agent planner`.",
        "`orchex config get agent-routing language`",
        "`orchex config get core plans_file`",
    ];
    holds(needless_lookups, &mistakes.map(|text| (AGENT, text)));
}

fn search_tools_advised(_: &Sandbox, page: &Page) -> Vec<String> {
    page.all(r"(?m)^(.*\b(?:Grep|Glob)\b.*)$")
        .into_iter()
        .filter(|line| !line.starts_with("tools:"))
        .collect()
}

#[test]
fn no_text_advises_a_search_tool_that_the_client_may_lack() {
    holds(search_tools_advised, &[(AGENT, "Search with Grep first.")]);
}

/// Rules reach the main conversation and every subagent, so a copy elsewhere arrives as well.
fn lines_of_rules(project: &Sandbox, page: &Page) -> Vec<String> {
    let mut repeated = Vec::new();
    for entry in std::fs::read_dir(project.path(".claude/rules")).unwrap() {
        let path = format!(".claude/rules/{}", entry.unwrap().file_name().display());
        if path == page.path {
            continue;
        }
        let rule = project.read(&path);
        let lines = rule.lines().filter(|line| line.len() > 40);
        repeated.extend(
            lines
                .filter(|line| page.text.contains(line))
                .map(String::from),
        );
    }
    repeated
}

#[test]
fn no_page_repeats_a_rule() {
    let policy = include_str!("../../../facets/policies/code-quality.md");
    holds(lines_of_rules, &[(AGENT, policy)]);
}
