//! Frontmatter fields that are misspelt, missing, or of no help to the model.

use serde_json::Value;

use super::definition::{DESCRIPTION_LIMIT, Definition};
use crate::base::frontmatter;
use crate::doctor::checker::Checker;
use crate::doctor::finding::FindingId;
use crate::model::event::DEFAULT_AGENT;
use crate::model::item::Kind;

const SKILL_KEYS: &[&str] = &[
    "name",
    "description",
    "allowed-tools",
    "argument-hint",
    "disable-model-invocation",
    "user-invocable",
];
const AGENT_KEYS: &[&str] = &[
    "name",
    "description",
    "tools",
    "disallowedTools",
    "permissionMode",
    "model",
];
/// What other tools, or a typo, put for a rule's `paths`.
const SCOPE_KEYS: [&str; 4] = ["globs", "glob", "path", "applyTo"];
/// Words that say nothing about when to use something.
const FILLER: &[&str] = &[
    "a",
    "an",
    "the",
    "this",
    "that",
    "for",
    "with",
    "and",
    "of",
    "to",
    "it",
    "is",
    "use",
    "used",
    "when",
    "needed",
    "skill",
    "agent",
    "helper",
    "helps",
    "help",
    "helpful",
    "useful",
    "does",
    "do",
    "things",
    "stuff",
    "various",
    "general",
    "tasks",
    "task",
    "misc",
    "utility",
    "assistant",
    "todo",
    "tbd",
    "description",
    "my",
];

/// Returns the rule's text as repaired, if it needs that.
pub fn check_rule(checker: &Checker, rule: &Definition) -> Option<String> {
    let fields = &rule.fields;
    if fields.contains_key("paths") || fields.get("alwaysApply") == Some(&Value::Bool(true)) {
        return None;
    }
    let key = SCOPE_KEYS
        .into_iter()
        .find(|key| fields.contains_key(*key))?;
    let globs = &fields[key];
    if frontmatter::list(globs).is_empty() {
        return None;
    }

    let renamed = rule
        .file
        .content()
        .replacen(&format!("\n{key}:"), "\npaths:", 1);
    let is_renamed = frontmatter::fields(&renamed).get("paths") == Some(globs);
    checker.offer(
        FindingId::RuleGlobs,
        &rule.locate(key),
        if is_renamed { Some(renamed) } else { None },
        format!("Claude Code does not know `{key}`, and loads this rule with every request"),
        "write `paths:`",
    )
}

/// For a skill or a command.
pub fn check_skill(checker: &Checker, skill: &Definition) {
    check_keys(checker, skill, SKILL_KEYS);
    check_description(checker, skill);
}

pub fn check_agent(checker: &Checker, agent: &Definition) {
    check_keys(checker, agent, AGENT_KEYS);

    let mut missing = Vec::new();
    if agent.fields.get("name").is_none_or(Value::is_null) {
        missing.push("name");
    }
    if agent.description().is_none() {
        missing.push("description");
    }
    if !missing.is_empty() {
        let keys = missing.join("` or `");
        let message =
            format!("no `{keys}` in the frontmatter: Claude Code does not load this agent");
        let fix = "give it a `name` and a `description`";
        checker.report(FindingId::AgentIncomplete, &agent.file.site, message, fix);
        return;
    }

    let has_all_tools = match agent.fields.get("tools") {
        None | Some(Value::Null) => true,
        Some(tools) => frontmatter::list(tools) == ["*"],
    };
    // The agent that stands in for the client's own must be no weaker.
    if has_all_tools && agent.name != DEFAULT_AGENT && !agent.fields.contains_key("disallowedTools")
    {
        checker.report(
            FindingId::AgentAllTools,
            &agent.locate("tools"),
            "this agent may use every tool, those of all MCP servers included",
            "list what it needs, as in `tools: Read, Grep, Glob`",
        );
    }
    check_description(checker, agent);
}

fn check_keys(checker: &Checker, definition: &Definition, known: &[&str]) {
    let letters = |key: &str| key.replace(['-', '_'], "").to_lowercase();
    for key in definition.fields.keys() {
        if let Some(meant) = known.iter().find(|known| letters(known) == letters(key))
            && meant != key
        {
            checker.report(
                FindingId::FrontmatterKey,
                &definition.locate(key),
                format!("Claude Code does not know `{key}`, and ignores it"),
                format!("write `{meant}`"),
            );
        }
    }
}

fn check_description(checker: &Checker, definition: &Definition) {
    if !definition.is_offered() {
        return;
    }
    let kind = definition.kind;
    let noun = kind.noun();
    let (id, message) = match definition.description() {
        Some(text) if kind != Kind::Agent && text.chars().count() > DESCRIPTION_LIMIT => (
            FindingId::DescriptionTooLong,
            format!("Claude Code cuts this description at {DESCRIPTION_LIMIT} characters"),
        ),
        // The user types a command, so the model need not choose it.
        _ if kind == Kind::Command => return,
        None => (
            FindingId::DescriptionMissing,
            "no `description`: the model must choose this skill by the first line of its body"
                .into(),
        ),
        Some(text) if is_vague(text) => (
            FindingId::DescriptionVague,
            format!("\"{text}\" does not tell the model when to choose this {noun}"),
        ),
        Some(_) => return,
    };
    let fix = "say what it does and when to use it, in a sentence or two";
    checker.report(id, &definition.locate("description"), message, fix);
}

/// Whether a description has fewer than three words that tell anything.
fn is_vague(description: &str) -> bool {
    let is_filler = |word: &str| {
        FILLER
            .iter()
            .any(|filler| filler.eq_ignore_ascii_case(word))
    };
    let telling = description
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !is_filler(word));
    telling.take(3).map(words_in).sum::<usize>() < 3
}

/// Japanese and Chinese have no spaces, and a word is about three characters.
fn words_in(letters: &str) -> usize {
    let wide = letters.chars().filter(|c| *c >= '\u{3000}').count();
    wide.div_ceil(3).max(1)
}
