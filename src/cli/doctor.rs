//! `doctor`.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;

use super::Exit;
use super::args::Common;
use super::github::{Annotator, Formatting, Level};
use crate::base::diagnostic::Location;
use crate::base::table::printable;
use crate::base::{text, ui};
use crate::doctor::cost::Cost;
use crate::doctor::finding::{Finding, Severity};
use crate::doctor::layers::LayerCount;
use crate::doctor::{self, Outcome};

/// The most files, and the most warnings or notes of one id, that are printed. `--json` has all.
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
    #[command(flatten)]
    formatting: Formatting,
}

pub fn run(common: &Common, args: &Args) -> Result<Exit> {
    let is_github = args.formatting.is_github(common)?;
    let project = common.project()?;
    let output = if args.fix && !args.dry_run {
        doctor::fix(&project, &args.ignore)?
    } else {
        Outcome {
            diagnosis: doctor::examine(&project, &args.ignore)?,
            fixed: Vec::new(),
            backups: None,
        }
    };

    let findings = &output.diagnosis.findings;
    if common.json {
        ui::json(&output);
    } else if is_github {
        print_repairs(&output);
        annotate(&Annotator::of(&project), findings);
        print_summary(findings, args);
    } else {
        print_repairs(&output);
        print_findings(findings);
        print_cost(&output.diagnosis.context);
        print_layers(&output.diagnosis.layers);
        print_summary(findings, args);
    }

    let threshold = if args.strict {
        Severity::Warning
    } else {
        Severity::Error
    };
    let fails = findings.iter().any(|finding| finding.severity <= threshold);
    Ok(Exit::unless(fails))
}

fn annotate(annotator: &Annotator, findings: &[Finding]) {
    for finding in findings {
        let level = match finding.severity {
            Severity::Error => Level::Error,
            Severity::Warning => Level::Warning,
            Severity::Info => Level::Notice,
        };
        let at = Location::line(&finding.path, finding.line);
        let message = format!("{}\nfix: {}", finding.message, finding.fix);
        annotator.print(level, &finding.id.to_string(), Some(&at), message);
    }
}

fn place_and_id(finding: &Finding) -> String {
    format!(
        "{}:{} [{}]",
        printable(&finding.path),
        finding.line,
        finding.id
    )
}

fn print_repairs(output: &Outcome) {
    let green = ui::GREEN;
    for finding in &output.fixed {
        let place = place_and_id(finding);
        let fix = printable(&finding.fix);
        ui::say(format_args!("{green}fixed{green:#} {place} {fix}"));
    }
    if let Some(folder) = &output.backups {
        ui::say(format_args!("The old files are in {folder}.\n"));
    }
}

fn print_findings(findings: &[Finding]) {
    let mut counts = HashMap::new();
    for finding in findings {
        let id = finding.id;
        let count = counts.entry(id).or_insert(0);
        *count += 1;
        if finding.severity == Severity::Error || *count <= SHOWN {
            print_finding(finding);
        } else if *count == SHOWN + 1 {
            let more = findings.iter().filter(|other| other.id == id).count() - SHOWN;
            ui::out(format_args!(
                "… and {more} more of [{id}]; --json lists them"
            ));
        }
    }
    if !findings.is_empty() {
        ui::out("");
    }
}

fn print_finding(finding: &Finding) {
    let severity = finding.severity;
    let style = match severity {
        Severity::Error => ui::RED,
        Severity::Warning => ui::YELLOW,
        Severity::Info => ui::BOLD,
    };
    let label = if finding.fixable { "--fix" } else { "fix" };
    ui::out(format_args!(
        "{style}{severity}{style:#} {}",
        place_and_id(finding)
    ));
    ui::out(format_args!("  {}", printable(&finding.message)));
    ui::out(format_args!("  {label}: {}", printable(&finding.fix)));
}

fn print_cost(cost: &Cost) {
    let bold = ui::BOLD;
    ui::out(format_args!(
        "{bold}Context{bold:#}: about {} in every request, with {} of instructions",
        text::count(cost.tokens, "token"),
        text::count(cost.lines, "line")
    ));

    let mut rows = Vec::new();
    let mut add_row = |tokens: usize, what: &str, detail: String| {
        if tokens > 0 {
            rows.push(vec![format!("{tokens:>7}"), what.into(), detail]);
        }
    };
    let (shown, rest) = cost.files.split_at(cost.files.len().min(SHOWN));
    for file in shown {
        add_row(file.tokens, &file.path, text::count(file.lines, "line"));
    }
    add_row(
        rest.iter().map(|file| file.tokens).sum(),
        &text::count(rest.len(), "more file"),
        text::count(rest.iter().map(|file| file.lines).sum(), "line"),
    );
    let listing = &cost.skill_listing;
    let used = format!("{} of {} characters", listing.characters, listing.budget);
    add_row(listing.tokens, "skill listing", used);
    add_row(cost.agent_listing_tokens, "agent listing", String::new());
    ui::table(&[], &rows);

    if cost.packages.len() > 1 {
        let mut packages: Vec<_> = cost.packages.iter().collect();
        packages.sort_by_key(|(_, tokens)| Reverse(**tokens));
        let packages: Vec<_> = packages
            .iter()
            .map(|(package, tokens)| format!("{package} {tokens}"))
            .collect();
        ui::out(format_args!("  by package: {}", packages.join(", ")));
    }
}

fn print_layers(layers: &[LayerCount]) {
    let bold = ui::BOLD;
    let layers: Vec<_> = layers
        .iter()
        .map(|layer| format!("{} {}", layer.name, layer.count))
        .collect();
    ui::out(format_args!(
        "{bold}Layers{bold:#}, from the bottom: {}",
        layers.join(", ")
    ));
}

fn print_summary(findings: &[Finding], args: &Args) {
    let count = |severity, noun| {
        let matching = findings.iter().filter(|one| one.severity == severity);
        text::count(matching.count(), noun)
    };
    let repairs = match findings.iter().filter(|finding| finding.fixable).count() {
        0 => String::new(),
        count if args.fix && args.dry_run => format!(" Dry run: {count} would be repaired."),
        count => format!(" `orchex doctor --fix` repairs {count}."),
    };
    ui::say(format_args!(
        "{}, {}, {}.{repairs}",
        count(Severity::Error, "error"),
        count(Severity::Warning, "warning"),
        count(Severity::Info, "note")
    ));
}
