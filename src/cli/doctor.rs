//! `doctor`.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::json;

use super::Exit;
use super::args::Common;
use crate::base::{json, text, ui};
use crate::doctor::checks::Severity;
use crate::doctor::{self, Diagnosis, Finding};

/// Of one id, short of errors, and of the files in the context. `--json` has them all.
const SHOWN: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// Make the mechanical repairs in the project's own files, after a backup
    #[arg(long)]
    fix: bool,
    /// Exit 1 on warnings too
    #[arg(long)]
    strict: bool,
    /// With --fix: show what would be repaired, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Silence a finding, or with ID:GLOB in some files; `ignore` in .claude/doctor.yaml lasts
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    ignore: Vec<String>,
}

pub fn run(common: &Common, args: &Args) -> Result<Exit> {
    let project = common.project()?;
    let exclusive = (args.fix && !args.dry_run)
        .then(|| project.lock())
        .transpose()?;
    let mut diagnosis = doctor::examine(&project, &args.ignore)?;
    let (mut fixed, mut backups) = (Vec::new(), None);
    if let Some(exclusive) = &exclusive {
        backups = diagnosis.repair(&project, exclusive)?;
        if diagnosis.findings.iter().any(|finding| finding.fixable) {
            fixed = std::mem::replace(&mut diagnosis, doctor::examine(&project, &args.ignore)?)
                .findings;
            fixed.retain(|finding| finding.fixable);
        }
    }

    if common.json {
        let mut all = json!(diagnosis);
        all["fixed"] = json!(fixed);
        all["backups"] = json!(backups.map(|folder| folder.to_string_lossy().into_owned()));
        ui::json(&all);
    } else {
        for Finding {
            id,
            path,
            line,
            fix,
            ..
        } in &fixed
        {
            ui::say(format_args!(
                "{}fixed{:#} {}",
                ui::GREEN,
                ui::GREEN,
                printable(&format!("{path}:{line} [{id}] {fix}"))
            ));
        }
        if let Some(folder) = &backups {
            ui::say(format_args!("The old files are in {}.\n", folder.display()));
        }
        print_findings(&diagnosis.findings);
        print_overview(&diagnosis);
        summarise(&diagnosis.findings, args.fix && args.dry_run);
    }
    let threshold = if args.strict {
        Severity::Warning
    } else {
        Severity::Error
    };
    Ok(Exit::unless(
        diagnosis
            .findings
            .iter()
            .any(|finding| finding.severity <= threshold),
    ))
}

/// Findings quote files, which may hold anything.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn print_findings(findings: &[Finding]) {
    let mut counts = HashMap::new();
    for Finding {
        id,
        severity,
        path,
        line,
        message,
        fix,
        fixable,
    } in findings
    {
        let count = counts
            .entry(id)
            .and_modify(|count| *count += 1)
            .or_insert(1);
        let style = match severity {
            Severity::Error => ui::RED,
            _ if *count > SHOWN + 1 => continue,
            _ if *count > SHOWN => {
                let more = findings.iter().filter(|other| other.id == *id).count() - SHOWN;
                ui::out(format_args!(
                    "… and {more} more of [{id}]; --json lists them"
                ));
                continue;
            }
            Severity::Warning => ui::YELLOW,
            Severity::Info => ui::BOLD,
        };
        ui::out(format_args!(
            "{style}{}{style:#} {}:{line} [{id}]",
            json::plain(&json!(severity)),
            printable(path)
        ));
        ui::out(format_args!(
            "  {}\n  {}: {}",
            printable(message),
            if *fixable { "--fix" } else { "fix" },
            printable(fix)
        ));
    }
    if !findings.is_empty() {
        ui::out("");
    }
}

fn print_overview(
    Diagnosis {
        context, layers, ..
    }: &Diagnosis,
) {
    let (bold, listing) = (ui::BOLD, &context.skill_listing);
    ui::out(format_args!(
        "{bold}Context{bold:#}: about {} in every request, with {} of instructions",
        text::count(context.tokens, "token"),
        text::count(context.lines, "line")
    ));
    let row = |tokens: usize, what: &str, detail: String| {
        vec![format!("{tokens:>7}"), what.into(), detail]
    };
    let (first, rest) = context.files.split_at(context.files.len().min(SHOWN));
    let mut rows: Vec<_> = first
        .iter()
        .map(|file| row(file.tokens, &file.path, text::count(file.lines, "line")))
        .collect();
    rows.extend([
        row(
            rest.iter().map(|file| file.tokens).sum(),
            &text::count(rest.len(), "more file"),
            text::count(rest.iter().map(|file| file.lines).sum(), "line"),
        ),
        row(
            listing.tokens,
            "skill listing",
            format!("{} of {} characters", listing.characters, listing.budget),
        ),
        row(context.agent_listing_tokens, "agent listing", String::new()),
    ]);
    rows.retain(|row| row[0].trim() != "0");
    ui::table(&[], &rows);
    if context.packages.len() > 1 {
        let mut packages: Vec<_> = context.packages.iter().collect();
        packages.sort_by_key(|(_, tokens)| std::cmp::Reverse(**tokens));
        let packages: Vec<_> = packages
            .iter()
            .map(|(package, tokens)| format!("{package} {tokens}"))
            .collect();
        ui::out(format_args!("  by package: {}", packages.join(", ")));
    }
    let layers: Vec<_> = layers
        .iter()
        .map(|layer| format!("{} {}", layer.name, layer.count))
        .collect();
    ui::out(format_args!(
        "{bold}Layers{bold:#}, from the bottom: {}",
        layers.join(", ")
    ));
}

fn summarise(findings: &[Finding], is_dry_run: bool) {
    let of = |severity, noun| {
        text::count(
            findings
                .iter()
                .filter(|finding| finding.severity == severity)
                .count(),
            noun,
        )
    };
    let repairs = match findings.iter().filter(|finding| finding.fixable).count() {
        0 => String::new(),
        count if is_dry_run => format!(" Dry run: {count} would be repaired."),
        count => format!(" `orchex doctor --fix` repairs {count}."),
    };
    ui::say(format_args!(
        "{}, {}, {}.{repairs}",
        of(Severity::Error, "error"),
        of(Severity::Warning, "warning"),
        of(Severity::Info, "note")
    ));
}
