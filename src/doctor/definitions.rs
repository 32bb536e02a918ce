//! Skills, agents, commands and rules: files that Claude Code does not find, or reads otherwise than they were meant.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use super::Exam;
use super::files::File;
use crate::base::text::{self, BOM};
use crate::base::{frontmatter, json, path};
use crate::model::item::Kind;

/// The client cuts a description here.
pub const DESCRIPTION_LIMIT: usize = 1536;
const SKILL_KEYS: &str =
    "name description allowed-tools argument-hint disable-model-invocation user-invocable";
const AGENT_KEYS: &str = "name description tools disallowedTools permissionMode model";
/// What other tools, or a slip, put for a rule's `paths`.
const SCOPE_KEYS: [&str; 4] = ["globs", "glob", "path", "applyTo"];
/// Words that say nothing about when to use something.
const FILLER: &str = "a an the this that for with and of to it is use used when needed skill agent helper helps help helpful \
    useful does do things stuff various general tasks task misc utility assistant todo tbd description my";

/// One that the client loads.
pub struct Definition {
    pub kind: Kind,
    pub name: String,
    pub file: File,
    pub fields: json::Map,
}

impl Definition {
    pub fn description(&self) -> Option<&str> {
        self.fields
            .get("description")?
            .as_str()
            .map(str::trim)
            .filter(|text| !text.is_empty())
    }

    pub fn body(&self) -> &str {
        frontmatter::split(&self.file.text).1
    }

    /// Whether the model is told of it.
    pub fn is_offered(&self) -> bool {
        self.fields
            .get("disable-model-invocation")
            .is_none_or(|value| json::plain(value) != "true")
    }

    fn at(&self, key: &str) -> super::At {
        self.file.at.line(
            self.file
                .text
                .lines()
                .position(|line| line.starts_with(&format!("{key}:")))
                .map_or(1, |index| index + 1),
        )
    }
}

pub fn check(exam: &Exam) -> Vec<Definition> {
    let mut all = Vec::new();
    for tier in exam.tiers() {
        let mut agents = HashMap::new();
        for kind in Kind::ALL {
            let folder = tier.join(kind.folder());
            for path in exam.walk(&folder, if kind == Kind::Skill { 4 } else { 16 }) {
                let relative = path::with_slashes(path.strip_prefix(&folder).unwrap_or(&path));
                let Some(definition) = name(exam, kind, &folder, &relative)
                    .and_then(|name| load(exam, kind, name, exam.read(&path)?))
                else {
                    continue;
                };
                if kind == Kind::Agent
                    && let Some(other) =
                        agents.insert(definition.name.clone(), definition.file.at.path.clone())
                {
                    let message = format!(
                        "{other} is also named `{}`: Claude Code keeps only one",
                        definition.name
                    );
                    exam.report(
                        "agent-name-taken",
                        &definition.at("name"),
                        message,
                        "rename one",
                    );
                }
                all.push(definition);
            }
        }
    }
    all
}

/// The name that a file's place gives it. `None` if the client does not look there.
fn name<'a>(exam: &Exam, kind: Kind, folder: &Path, relative: &'a str) -> Option<&'a str> {
    let at = || exam.at(&folder.join(relative));
    let extension = relative.rsplit_once('.').unwrap_or_default().1;
    if kind != Kind::Skill {
        if kind == Kind::Rule && matches!(extension, "mdc" | "txt" | "markdown") {
            exam.report(
                "file-not-loaded",
                &at(),
                "Claude Code loads only `.md` files as rules",
                "rename it to end in `.md`",
            );
        }
        return relative.strip_suffix(".md");
    }
    let is_misplaced = match relative.split_once('/') {
        Some((name, "SKILL.md")) => return Some(name),
        Some((top, rest)) => {
            let is_main = rest
                .rsplit('/')
                .next()
                .is_some_and(|file| file.eq_ignore_ascii_case("SKILL.md"));
            // A folder that ignores case finds `skill.md` too.
            let is_found = is_main && folder.join(top).join("SKILL.md").exists();
            if is_found && !rest.contains('/') {
                return Some(top);
            }
            is_main && !is_found && !top.starts_with(['.', '_'])
        }
        None => extension == "md" && !is_readme(relative.trim_end_matches(".md")),
    };
    if is_misplaced {
        exam.report(
            "skill-misplaced",
            &at(),
            "Claude Code does not find a skill here",
            "move it to skills/NAME/SKILL.md, one folder deep",
        );
    }
    None
}

fn is_readme(stem: &str) -> bool {
    [
        "README",
        "CLAUDE",
        "AGENTS",
        "INDEX",
        "LICENSE",
        "CHANGELOG",
    ]
    .iter()
    .any(|name| stem.to_uppercase().starts_with(name))
}

fn load(exam: &Exam, kind: Kind, name: &str, mut file: File) -> Option<Definition> {
    let loss = match kind {
        Kind::Agent => "Claude Code does not load this agent",
        Kind::Rule => "Claude Code ignores its `paths`, and loads the rule with every request",
        _ => "Claude Code drops all its fields, the description and any restriction included",
    };
    let mut is_repaired = false;
    if let Some(moved) = with_frontmatter_first(&file.text) {
        is_repaired = exam.offer(
            "frontmatter-not-first",
            &file.at,
            true,
            format!("the frontmatter does not start on line 1: {loss}"),
            "move what is above it below it",
        );
        file.text = if is_repaired { moved } else { return None };
    }
    let head = frontmatter::split(&file.text).0;
    // With a line for the fence, so that errors have the file's line numbers.
    let parsed = frontmatter::read(&format!("\n{}", head.unwrap_or_default()));
    if let Err(error) = parsed.as_ref().map_err(ToString::to_string) {
        let (line, cause) = error
            .trim_start_matches(':')
            .split_once(": ")
            .unwrap_or_default();
        let (cause, fix) = cause
            .rsplit_once("; ")
            .unwrap_or((cause, "correct the YAML"));
        exam.report(
            "frontmatter-invalid",
            &file.at.line(line.parse().unwrap_or(1)),
            format!("the frontmatter is not YAML ({cause}): {loss}"),
            fix,
        );
    }
    let (has_head, is_parsed) = (head.is_some(), parsed.is_ok());
    let mut definition = Definition {
        kind,
        name: name.replace('/', ":"),
        file,
        fields: parsed.unwrap_or_default(),
    };
    match kind {
        _ if !is_parsed => {}
        Kind::Rule => is_repaired |= check_scope(exam, &mut definition),
        // Notes that lie among the agents.
        Kind::Agent if !has_head && (name.contains('/') || is_readme(name)) => return None,
        _ => check_fields(exam, &definition),
    }
    if is_repaired {
        exam.save(&definition.file.at, definition.file.text.clone().into());
    }
    if kind == Kind::Agent {
        definition.description()?;
        definition.name = json::plain(definition.fields.get("name")?);
    }
    Some(definition)
}

/// The text with its frontmatter moved up, if only comments and blank lines stand above it.
fn with_frontmatter_first(source: &str) -> Option<String> {
    let bare = source.trim_start_matches(BOM);
    let mut rest = bare.trim_start();
    while let Some(comment) = rest.strip_prefix("<!--") {
        rest = comment.split_once("-->")?.1.trim_start();
    }
    while rest.starts_with('#') {
        rest = rest.split_once('\n')?.1.trim_start();
    }
    let above = &bare[..bare.len() - rest.len()];
    let (head, body) = frontmatter::split(rest);
    let fields = frontmatter::parse(head.filter(|_| !above.is_empty())?)?;
    // Between two rules of a plain text there may be anything.
    ["name", "description", "paths", "globs", "allowed-tools"]
        .iter()
        .find(|key| fields.contains_key(**key))?;
    let (bom, fenced) = (
        &source[..source.len() - bare.len()],
        rest[..rest.len() - body.len()].trim_end(),
    );
    Some([bom, fenced, text::line_ending(source), above, body].concat())
}

/// Returns whether it changed the rule.
fn check_scope(exam: &Exam, rule: &mut Definition) -> bool {
    let is_meant_for_all = rule.fields.contains_key("paths")
        || rule.fields.get("alwaysApply") == Some(&Value::Bool(true));
    let scope = SCOPE_KEYS
        .into_iter()
        .find_map(|key| Some((key, rule.fields.get(key)?)));
    let Some((key, globs)) =
        scope.filter(|(_, globs)| !is_meant_for_all && !frontmatter::list(globs).is_empty())
    else {
        return false;
    };
    let renamed = rule.file.text.replacen(&format!("\n{key}:"), "\npaths:", 1);
    let has_repair = frontmatter::fields(&renamed).get("paths") == Some(globs);
    let message =
        format!("Claude Code does not know `{key}`, and loads this rule with every request");
    let is_repaired = exam.offer(
        "rule-globs",
        &rule.at(key),
        has_repair,
        message,
        "write `paths:`",
    );
    if is_repaired {
        rule.file.text = renamed;
    }
    is_repaired
}

fn check_fields(exam: &Exam, definition: &Definition) {
    let (fields, noun, is_agent) = (
        &definition.fields,
        definition.kind.noun(),
        definition.kind == Kind::Agent,
    );
    let plain = |key: &str| key.replace(['-', '_'], "").to_lowercase();
    for key in fields.keys() {
        let mut known = if is_agent { AGENT_KEYS } else { SKILL_KEYS }.split(' ');
        if let Some(meant) = known.find(|known| known != key && plain(known) == plain(key)) {
            exam.report(
                "frontmatter-key",
                &definition.at(key),
                format!("Claude Code does not know `{key}`, and ignores it"),
                format!("write `{meant}`"),
            );
        }
    }
    let missing = [
        ("name", fields.get("name").is_none_or(Value::is_null)),
        ("description", definition.description().is_none()),
    ];
    let missing: Vec<&str> = missing
        .into_iter()
        .filter_map(|(key, is_missing)| is_missing.then_some(key))
        .collect();
    if is_agent && !missing.is_empty() {
        let message = format!(
            "no `{}` in the frontmatter: Claude Code does not load this agent",
            missing.join("` or `")
        );
        return exam.report(
            "agent-incomplete",
            &definition.file.at,
            message,
            "give it a `name` and a `description`",
        );
    }
    let tools = fields
        .get("tools")
        .filter(|tools| !tools.is_null())
        .map(frontmatter::list);
    if is_agent
        && tools.is_none_or(|tools| tools == ["*"])
        && !fields.contains_key("disallowedTools")
    {
        exam.report(
            "agent-all-tools",
            &definition.at("tools"),
            "this agent may use every tool, those of all MCP servers included",
            "list what it needs, as in `tools: Read, Grep, Glob`",
        );
    }
    let (at, fix) = (
        definition.at("description"),
        "say what it does and when to use it, in a sentence or two",
    );
    match definition.description() {
        _ if !definition.is_offered() => {}
        Some(description) if description.chars().count() > DESCRIPTION_LIMIT && !is_agent => {
            exam.report(
                "description-too-long",
                &at,
                format!("Claude Code cuts this description at {DESCRIPTION_LIMIT} characters"),
                fix,
            );
        }
        // A command is typed, not chosen.
        _ if definition.kind == Kind::Command => {}
        None => exam.report(
            "description-missing",
            &at,
            "no `description`: the model must choose this skill by the first line of its body",
            fix,
        ),
        Some(description) if is_vague(description) => {
            exam.report(
                "description-vague",
                &at,
                format!("\"{description}\" does not tell the model when to choose this {noun}"),
                fix,
            );
        }
        Some(_) => {}
    }
}

fn is_vague(description: &str) -> bool {
    let words = description
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let telling = words.filter(|word| {
        !FILLER
            .split(' ')
            .any(|filler| filler.eq_ignore_ascii_case(word))
    });
    // Japanese and Chinese have no spaces; a word is about three characters.
    let sizes = telling.map(|word| {
        word.chars()
            .filter(|c| *c >= '\u{3000}')
            .count()
            .div_ceil(3)
            .max(1)
    });
    sizes.take(3).sum::<usize>() < 3
}
