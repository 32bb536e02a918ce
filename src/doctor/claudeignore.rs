//! `.claudeignore`, which Claude Code does not read.

use super::checker::Checker;
use super::finding::FindingId;
use super::settings::Settings;
use crate::base::text;

pub fn check(checker: &Checker, settings: &Settings) {
    let Some(file) = checker.read(&checker.project.path(".claudeignore")) else {
        return;
    };
    let is_pattern = |line: &str| !line.is_empty() && !line.starts_with(['#', '!']);
    let lines = file.content().lines().map(str::trim).zip(1..);
    let unprotected: Vec<_> = lines
        .filter(|(line, _)| is_pattern(line) && !is_denied(line, settings))
        .collect();
    let Some((first, line)) = unprotected.first() else {
        return;
    };

    let message = format!(
        "Claude Code has no .claudeignore, and still reads what {} here would hide",
        text::count(unprotected.len(), "pattern")
    );
    let tail = if first.ends_with('/') { "**" } else { "" };
    let fix = format!(
        "put what must stay unread in `permissions.deny`, as in `Read({first}{tail})`, \
         and delete this file"
    );
    checker.report(
        FindingId::Claudeignore,
        &file.site.on_line(*line),
        message,
        fix,
    );
}

fn is_denied(pattern: &str, settings: &Settings) -> bool {
    let name = pattern.trim_matches('/');
    settings
        .limits
        .iter()
        .any(|rule| rule.starts_with("Read(") && rule.contains(name))
}
