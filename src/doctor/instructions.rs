//! The text that loads with every request: CLAUDE.md files, AGENTS.md, their imports, and rules without `paths`.

use std::collections::{HashSet, VecDeque};

use super::Exam;
use super::definitions::Definition;
use super::files::File;
use crate::base::{frontmatter, path, text};
use crate::clients::claude::imports::imports;
use crate::model::item::Kind;

const MEMORY: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];

pub fn is_scoped(rule: &Definition) -> bool {
    rule.kind == Kind::Rule
        && rule
            .fields
            .get("paths")
            .is_some_and(|paths| !frontmatter::list(paths).is_empty())
}

/// Returns the files that always load.
pub fn check(exam: &Exam, definitions: &[Definition]) -> Vec<File> {
    let own: Vec<File> = MEMORY
        .iter()
        .filter_map(|name| exam.read(&exam.project.path(name)))
        .collect();
    let has_memory = MEMORY.iter().any(|name| exam.project.path(name).is_file());
    let agents = exam.read(&exam.project.path("AGENTS.md"));
    let user = exam
        .user
        .as_ref()
        .and_then(|user| exam.read(&user.join("CLAUDE.md")));
    let memory = own
        .iter()
        .chain(agents.iter().filter(|_| !has_memory))
        .chain(&user);
    let rules = definitions
        .iter()
        .filter(|rule| rule.kind == Kind::Rule && !is_scoped(rule))
        .map(|rule| &rule.file);
    let mut waiting: VecDeque<File> = memory
        .inspect(|file| check_length(exam, file))
        .chain(rules)
        .cloned()
        .collect();

    let (mut loaded, mut seen) = (Vec::new(), HashSet::new());
    waiting.retain(|file| seen.insert(path::resolve(&file.path)));
    while let Some(file) = waiting.pop_front() {
        let prose: HashSet<usize> = file
            .loaded_lines()
            .filter(|(.., is_code)| !is_code)
            .map(|(number, ..)| number)
            .collect();
        for (line, import) in imports(&file.text)
            .iter()
            .map(|import| (import.line, import.path.as_str()))
            .filter(|(line, import)| prose.contains(line) && import.len() < 1024)
        {
            let import = import.split('#').next().unwrap_or_default();
            let target = file.path.with_file_name("").join(path::expand_home(import));
            // `@types/node` and `@alice` are no imports, and a personal file is absent for everyone else.
            let is_meant = import.is_ascii()
                && (import.starts_with("./")
                    || import.starts_with("../")
                    || matches!(import.rsplit_once('.'), Some((_, "md" | "txt"))));
            if target.is_file() {
                waiting.extend(
                    seen.insert(path::resolve(&target))
                        .then(|| exam.read(&target))
                        .flatten(),
                );
            } else if is_meant
                && !target.exists()
                && !import.starts_with('~')
                && !path::is_local(import)
            {
                let fix = "correct the path, which is relative to this file";
                exam.report(
                    "import-missing",
                    &file.at.line(line),
                    format!("@{import} does not exist: Claude Code skips it without a word"),
                    fix,
                );
            }
        }
        loaded.push(file);
    }

    if let Some(agents) = agents.filter(|agents| !seen.contains(&path::resolve(&agents.path))) {
        check_agents_md(exam, &agents, &own, &loaded);
    }
    let stray = exam.project.path(".claude/CLAUDE.local.md");
    if stray.is_file() && !seen.contains(&path::resolve(&stray)) {
        exam.report(
            "file-not-loaded",
            &exam.at(&stray),
            "Claude Code does not look for CLAUDE.local.md here",
            "move it to the project's root",
        );
    }
    loaded
}

fn check_length(exam: &Exam, file: &File) {
    let (lines, options) = (file.loaded_lines().count(), &exam.options);
    let limits = [
        ("claude-md-too-long", options.claude_md_warn_lines),
        ("claude-md-long", options.claude_md_note_lines),
    ];
    if let Some((id, limit)) = limits.into_iter().find(|(_, limit)| lines > *limit) {
        let message = format!(
            "{lines} lines load with every request; past {limit}, each gets less attention"
        );
        exam.report(
            id,
            &file.at.line(limit + 1),
            message,
            "move procedures into skills, and what concerns some files into rules with `paths:`",
        );
    }
}

fn check_agents_md(exam: &Exam, agents: &File, own: &[File], loaded: &[File]) {
    let known: HashSet<&str> = loaded
        .iter()
        .flat_map(|file| file.text.lines())
        .map(str::trim)
        .collect();
    // Our block repeats the rules for other clients. Claude Code has them already, and an import would double them.
    let line_with = |mark: &str| {
        agents
            .text
            .find(mark)
            .map(|at| text::line_at(&agents.text, at))
    };
    let block = line_with("orchex:begin").zip(line_with("orchex:end"));
    let mut lines = agents
        .loaded_lines()
        .filter(|(number, ..)| block.is_none_or(|(begin, end)| !(begin..=end).contains(number)));
    let Some((line, ..)) = lines.find(|(_, line, _)| {
        !line.trim().is_empty()
            && !line.starts_with('#')
            && !line.contains("CLAUDE.md")
            && !known.contains(line.trim())
    }) else {
        return;
    };
    let Some(memory) = own.first() else { return };
    let import = if memory.at.path.starts_with(".claude/") {
        "@../AGENTS.md"
    } else {
        "@AGENTS.md"
    };
    let end = text::line_ending(&memory.text);
    let repaired = [
        &*memory.text,
        if memory.text.ends_with('\n') { "" } else { end },
        end,
        import,
        end,
    ]
    .concat();
    // An unclosed fence or comment would swallow the import.
    let is_read = File {
        text: repaired.clone(),
        ..memory.clone()
    }
    .loaded_lines()
    .last()
    .is_some_and(|(_, line, is_code)| line == import && !is_code);
    let at = super::At {
        is_repairable: memory.at.is_repairable,
        ..agents.at.line(line)
    };
    let message = format!(
        "Claude Code does not load AGENTS.md, because {} exists and does not import it",
        memory.at.path
    );
    if exam.offer(
        "agents-md-not-imported",
        &at,
        block.is_none() && is_read,
        message,
        format!("add the line `{import}` to {}", memory.at.path),
    ) {
        exam.save(&memory.at, repaired.into());
    }
}
