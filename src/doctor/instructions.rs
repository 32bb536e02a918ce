//! The text that loads with every request: CLAUDE.md files, AGENTS.md, their imports, and rules
//! without `paths`.

use std::collections::{HashSet, VecDeque};
use std::path::PathBuf;

use super::checker::Checker;
use super::definitions::Definition;
use super::file::File;
use super::finding::{FindingId, Site};
use crate::base::edit::block;
use crate::base::path::{self, RelPath};
use crate::base::{markdown, text};
use crate::clients::imports;
use crate::model::item::Kind;

const MEMORY: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];
/// A longer word after `@` is no path.
const IMPORT_LIMIT: usize = 1024;

/// Returns the files that always load.
pub fn check(checker: &Checker, definitions: &[Definition]) -> Vec<File> {
    let project = &checker.project;
    let memory: Vec<File> = MEMORY
        .iter()
        .filter_map(|name| checker.read(&project.path(name)))
        .collect();
    let agents_md = checker.read(&project.path("AGENTS.md"));

    let mut roots = memory.clone();
    if !MEMORY.iter().any(|name| project.path(name).is_file()) {
        roots.extend(agents_md.clone());
    }
    if let Some(folder) = &checker.user_folder {
        roots.extend(checker.read(&folder.join("CLAUDE.md")));
    }
    for file in &roots {
        check_length(checker, file);
    }
    let rules = definitions
        .iter()
        .filter(|rule| rule.kind == Kind::Rule && !rule.is_scoped_rule());
    roots.extend(rules.map(|rule| rule.file.clone()));

    let mut seen = HashSet::new();
    let loaded = with_imports(checker, roots, &mut seen);

    if let (Some(agents_md), Some(memory)) = (&agents_md, memory.first())
        && !seen.contains(&path::resolve(&agents_md.path))
    {
        check_agents_md(checker, agents_md, memory, &loaded);
    }
    let stray = project.path(".claude/CLAUDE.local.md");
    if stray.is_file() && !seen.contains(&path::resolve(&stray)) {
        checker.report(
            FindingId::FileNotLoaded,
            &checker.site(&stray),
            "Claude Code does not look for CLAUDE.local.md here",
            "move it to the project's root",
        );
    }
    loaded
}

/// The files and all that they import, each once. `seen` gains their real paths.
fn with_imports(checker: &Checker, roots: Vec<File>, seen: &mut HashSet<PathBuf>) -> Vec<File> {
    let mut waiting = VecDeque::from(roots);
    waiting.retain(|file| seen.insert(path::resolve(&file.path)));

    let mut loaded = Vec::new();
    while let Some(file) = waiting.pop_front() {
        for import in imports(file.content()) {
            if import.path.len() >= IMPORT_LIMIT {
                continue;
            }
            let name = import.path.split('#').next().unwrap_or_default();
            let target = file.path.with_file_name("").join(path::expand_home(name));
            if target.is_file() {
                if seen.insert(path::resolve(&target)) {
                    waiting.extend(checker.read(&target));
                }
            } else if should_exist(name) && !target.exists() {
                checker.report(
                    FindingId::ImportMissing,
                    &file.site.on_line(import.line),
                    format!("@{name} does not exist: Claude Code skips it without a word"),
                    "correct the path, which is relative to this file",
                );
            }
        }
        loaded.push(file);
    }
    loaded
}

/// `@types/node` and `@alice` are no imports, and a personal file is absent for everyone else.
fn should_exist(import: &str) -> bool {
    let is_path = import.starts_with("./")
        || import.starts_with("../")
        || matches!(import.rsplit_once('.'), Some((_, "md" | "txt")));
    let is_personal = import.starts_with('~') || path::is_local(import);
    import.is_ascii() && is_path && !is_personal
}

fn check_length(checker: &Checker, file: &File) {
    let lines = file.loaded_lines().len();
    let options = &checker.options;
    let (id, limit) = if lines > options.claude_md_warn_lines {
        (FindingId::ClaudeMdTooLong, options.claude_md_warn_lines)
    } else if lines > options.claude_md_note_lines {
        (FindingId::ClaudeMdLong, options.claude_md_note_lines)
    } else {
        return;
    };
    let message =
        format!("{lines} lines load with every request; past {limit}, each gets less attention");
    let fix = "move procedures into skills, and what concerns some files into rules with `paths:`";
    checker.report(id, &file.site.on_line(limit + 1), message, fix);
}

/// For an AGENTS.md that `memory` switches off.
fn check_agents_md(checker: &Checker, agents_md: &File, memory: &File, loaded: &[File]) {
    // Our block repeats the rules for other clients. Claude Code has them already, and an import
    // would double them.
    let source = agents_md.content();
    // Markers that do not pair up make no block. The check for drift reports them.
    let block = block::lines(&RelPath::known("AGENTS.md"), source).unwrap_or_default();
    let known: HashSet<&str> = loaded
        .iter()
        .flat_map(|file| file.content().lines())
        .map(str::trim)
        .collect();
    let first_lost = agents_md.loaded_lines().into_iter().find(|line| {
        block
            .as_ref()
            .is_none_or(|block| !block.contains(&line.number))
            && is_instruction(line.text)
            && !known.contains(line.text.trim())
    });
    let Some(first_lost) = first_lost else {
        return;
    };

    let name = &memory.site.path;
    let import = if name.starts_with(".claude/") {
        "@../AGENTS.md"
    } else {
        "@AGENTS.md"
    };
    let repaired = if block.is_some() || markdown::is_left_open(memory.content()) {
        None
    } else {
        Some(with_paragraph(memory.content(), import))
    };
    let site = Site {
        is_repairable: memory.site.is_repairable,
        ..agents_md.site.on_line(first_lost.number)
    };
    let message = format!(
        "Claude Code does not load AGENTS.md, because {name} exists and does not import it"
    );
    let fix = format!("add the line `{import}` to {name}");
    if let Some(repaired) = checker.offer(
        FindingId::AgentsMdNotImported,
        &site,
        repaired,
        message,
        fix,
    ) {
        checker.save(&memory.site, memory.with_content(&repaired));
    }
}

/// A heading is none, and neither is a pointer to CLAUDE.md.
fn is_instruction(line: &str) -> bool {
    !line.trim().is_empty() && !line.starts_with('#') && !line.contains("CLAUDE.md")
}

fn with_paragraph(source: &str, paragraph: &str) -> String {
    let line_end = text::line_ending(source);
    let missing_end = if source.ends_with('\n') { "" } else { line_end };
    [source, missing_end, line_end, paragraph, line_end].concat()
}
