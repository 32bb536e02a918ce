//! Skills, agents, commands and rules that Claude Code does not find, or does not read as meant.

mod definition;
mod fields;
mod placement;

use std::collections::HashMap;
use std::path::Path;

use super::checker::Checker;
use super::file::File;
use super::finding::FindingId;
use crate::base::diagnostic::Diagnostic;
use crate::base::{frontmatter, json, path, text};
use crate::model::item::Kind;
pub use definition::{DESCRIPTION_LIMIT, Definition};

/// Text between two `---` lines is taken for frontmatter only if it has one of these.
const TELLING_KEYS: [&str; 5] = ["name", "description", "paths", "globs", "allowed-tools"];

/// Returns those that the client loads.
pub fn check(checker: &Checker) -> Vec<Definition> {
    let mut all = Vec::new();
    for tier in checker.tiers() {
        for kind in Kind::ALL {
            let loaded = load_folder(checker, kind, &tier.join(kind.folder()));
            if kind == Kind::Agent {
                check_agent_names(checker, &loaded);
            }
            all.extend(loaded);
        }
    }
    check_hidden_commands(checker, &all);
    all
}

fn check_hidden_commands(checker: &Checker, all: &[Definition]) {
    let skills = all.iter().filter(|it| it.kind == Kind::Skill);
    let skills: HashMap<_, _> = skills.map(|it| (&it.name, &it.file.site.path)).collect();
    for command in all.iter().filter(|it| it.kind == Kind::Command) {
        let name = &command.name;
        if let Some(skill) = skills.get(name) {
            let message = format!("{skill} is also `/{name}`: Claude Code runs only the skill");
            let fix = "rename this command, or remove one of the two";
            checker.report(FindingId::CommandHidden, &command.file.site, message, fix);
        }
    }
}

fn load_folder(checker: &Checker, kind: Kind, folder: &Path) -> Vec<Definition> {
    let depth = if kind == Kind::Skill { 4 } else { 16 };
    let mut loaded = Vec::new();
    for path in checker.walk(folder, depth) {
        let relative = path::with_slashes(path.strip_prefix(folder).unwrap_or(&path));
        if let Some(name) = placement::name(checker, kind, folder, &relative)
            && let Some(file) = checker.read(&path)
        {
            loaded.extend(load(checker, kind, name, file));
        }
    }
    loaded
}

fn check_agent_names(checker: &Checker, agents: &[Definition]) {
    let mut paths = HashMap::new();
    for agent in agents {
        let name = &agent.name;
        if let Some(other) = paths.insert(name, &agent.file.site.path) {
            let message = format!("{other} is also named `{name}`: Claude Code keeps only one");
            checker.report(
                FindingId::AgentNameTaken,
                &agent.locate("name"),
                message,
                "rename one",
            );
        }
    }
}

/// Checks and repairs one file. `None` if the client does not load it.
fn load(checker: &Checker, kind: Kind, name: &str, mut file: File) -> Option<Definition> {
    if let Some(moved) = with_frontmatter_first(file.content()) {
        let message = format!("the frontmatter does not start on line 1: {}", loss(kind));
        let fix = "move what is above it below it";
        let moved = checker.offer(
            FindingId::FrontmatterNotFirst,
            &file.site,
            Some(moved),
            message,
            fix,
        )?;
        repair(checker, &mut file, moved);
    }

    let has_frontmatter = frontmatter::split(file.content()).0.is_some();
    let parsed = read_fields(checker, kind, &file);
    let is_parsed = parsed.is_some();
    let mut definition = Definition {
        kind,
        name: name.replace('/', ":"),
        file,
        fields: parsed.unwrap_or_default(),
    };

    match kind {
        _ if !is_parsed => {}
        Kind::Rule => {
            if let Some(repaired) = fields::check_rule(checker, &definition) {
                repair(checker, &mut definition.file, repaired);
            }
        }
        // People keep notes among their agents.
        Kind::Agent if !has_frontmatter && (name.contains('/') || placement::is_note(name)) => {}
        Kind::Agent => fields::check_agent(checker, &definition),
        Kind::Skill | Kind::Command => fields::check_skill(checker, &definition),
    }

    // The client loads an agent only if it has both fields.
    if kind == Kind::Agent {
        definition.description()?;
        definition.name = json::plain(definition.fields.get("name")?);
    }
    Some(definition)
}

fn repair(checker: &Checker, file: &mut File, repaired: String) {
    checker.save(&file.site, file.with_content(&repaired));
    file.text.content = repaired;
}

/// What is lost with the frontmatter.
fn loss(kind: Kind) -> &'static str {
    match kind {
        Kind::Agent => "Claude Code does not load this agent",
        Kind::Rule => "Claude Code ignores its `paths`, and loads the rule with every request",
        Kind::Skill | Kind::Command => {
            "Claude Code drops all its fields, the description and any restriction included"
        }
    }
}

/// `None`, with a finding, if the frontmatter does not parse.
fn read_fields(checker: &Checker, kind: Kind, file: &File) -> Option<json::Map> {
    let head = frontmatter::split(file.content()).0.unwrap_or_default();
    // An empty line stands for the fence, so that an error has the file's line number.
    let fault = match frontmatter::read(&format!("\n{head}")) {
        Ok(fields) => return Some(fields),
        Err(error) => Diagnostic::from(error),
    };
    let line = fault.at.and_then(|at| at.line).unwrap_or(1);
    let message = format!(
        "the frontmatter is not YAML ({}): {}",
        fault.message,
        loss(kind)
    );
    let fix = fault.help.as_deref().unwrap_or("correct the YAML");
    checker.report(
        FindingId::FrontmatterInvalid,
        &file.site.on_line(line),
        message,
        fix,
    );
    None
}

/// The text with its frontmatter moved up, if only comments, headings and blank lines are above it.
fn with_frontmatter_first(source: &str) -> Option<String> {
    let mut rest = source.trim_start();
    while let Some(comment) = rest.strip_prefix("<!--") {
        rest = comment.split_once("-->")?.1.trim_start();
    }
    while rest.starts_with('#') {
        rest = rest.split_once('\n')?.1.trim_start();
    }
    let above = source.strip_suffix(rest)?;
    if above.is_empty() {
        return None;
    }

    let (head, body) = frontmatter::split(rest);
    let fields = frontmatter::parse(head?)?;
    if !TELLING_KEYS.iter().any(|key| fields.contains_key(*key)) {
        return None;
    }
    let fenced = rest.strip_suffix(body)?.trim_end();
    Some([fenced, text::line_ending(source), above, body].concat())
}
