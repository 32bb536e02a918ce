//! `report kpi|usage|failures|log`.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use strum::VariantNames;

use super::Exit;
use super::args::Common;
use crate::base::diagnostic::Diagnostic;
use crate::base::{disk, ui};
use crate::log;
use crate::log::record::RecordKind;
use crate::report::{Page, Report, events, failures, html, kpi, markdown, usage};
use crate::resolve::Resolved;

/// How many days `report kpi` lists one by one. A page in HTML has room for all.
const LATEST_DAYS: usize = 14;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    which: Which,
    /// Only the last N days
    #[arg(long, global = true, value_name = "N")]
    days: Option<u32>,
    /// Print Markdown
    #[arg(long, global = true, conflicts_with = "json")]
    markdown: bool,
    /// Write one self-contained page with charts
    #[arg(long, global = true, value_name = "FILE")]
    html: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Which {
    /// Route match rate, hints followed, CLI success, gates passed, blocks by guard, hook latency
    #[command(after_help = "Example: orchex report kpi --days 30 --html kpi.html")]
    Kpi,
    /// What has lain unused, what it costs, and how to remove it
    #[command(after_help = "Example: orchex report usage --markdown")]
    Usage,
    /// Commands, guards' blocks and hooks that fail again and again
    #[command(after_help = "Example: orchex report failures --days 30")]
    Failures,
    /// The latest events
    #[command(after_help = "Example: orchex report log --type guard --days 7")]
    Log {
        /// Only events of this type, such as guard, skill or hook; repeatable
        #[arg(long = "type", value_name = "TYPE", value_delimiter = ',')]
        types: Vec<String>,
        /// Only this session; the start of its id is enough
        #[arg(long, value_name = "ID")]
        session: Option<String>,
        /// From this date or time on, in UTC unless it has an offset
        #[arg(long, value_name = "TIME", value_parser = moment)]
        since: Option<i64>,
        /// Before this date or time
        #[arg(long, value_name = "TIME", value_parser = moment)]
        until: Option<i64>,
        /// How many to show
        #[arg(long, value_name = "N", default_value_t = 100)]
        limit: usize,
    },
}

fn moment(text: &str) -> Result<i64, &'static str> {
    let parsed = ["", "Z", "T00:00:00Z"]
        .iter()
        .find_map(|rest| format!("{text}{rest}").parse::<Timestamp>().ok());
    parsed
        .map(Timestamp::as_second)
        .ok_or("give a date such as 2026-03-01, or a time such as 2026-03-01T09:30")
}

pub fn run(common: &Common, args: &Args) -> Result<Exit> {
    let project = common.project()?;
    let from = args.days.map_or(i64::MIN, log::days_ago);
    match &args.which {
        Which::Kpi => {
            let most_days = if args.html.is_some() {
                usize::MAX
            } else {
                LATEST_DAYS
            };
            show(common, args, &kpi::report(&project, from, most_days)?)
        }
        Which::Failures => show(common, args, &failures::report(&project, from)?),
        Which::Usage => {
            let resolved = Resolved::load(project);
            show(common, args, &usage::report(&resolved, from)?)
        }
        Which::Log {
            types,
            session,
            since,
            until,
            limit,
        } => {
            warn_of_unknown(types);
            let filter = events::Filter {
                types,
                session: session.as_deref(),
                since: since.unwrap_or(from).max(from),
                until: until.unwrap_or(i64::MAX),
                limit: *limit,
            };
            show(common, args, &events::report(&project, &filter)?)
        }
    }
}

fn warn_of_unknown(types: &[String]) {
    for name in types {
        if name.parse::<RecordKind>().is_err() {
            ui::warn(Diagnostic::unknown(
                "event type",
                name,
                RecordKind::VARIANTS,
            ));
        }
    }
}

fn show(common: &Common, args: &Args, report: &Report<impl Serialize>) -> Result<Exit> {
    if let Some(file) = &args.html {
        let html = html::render(&report.page);
        disk::write(&std::path::absolute(file)?, &html.into(), false)?;
        ui::say(format_args!("Wrote {}", file.display()));
    }

    if common.json {
        ui::json(&report.data);
    } else if args.markdown {
        ui::raw(markdown::render(&report.page).as_bytes());
    } else if args.html.is_none() {
        print(&report.page);
    }
    Ok(Exit::DONE)
}

fn print(page: &Page) {
    ui::out(&page.summary);
    for table in page.tables() {
        ui::out(format_args!("\n{}{}{:#}", ui::BOLD, table.title, ui::BOLD));
        let capitals: Vec<String> = table
            .header
            .iter()
            .map(|name| name.to_uppercase())
            .collect();
        let header: Vec<&str> = capitals.iter().map(String::as_str).collect();
        ui::table(&header, &table.rows);
    }
}
