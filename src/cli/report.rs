//! `report kpi|usage|log`.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;

use super::Exit;
use super::args::Common;
use crate::base::diagnostic::Diagnostic;
use crate::base::{disk, text, ui};
use crate::log;
use crate::report::{events, html, kpi, usage};
use crate::resolve::Resolved;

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
    /// Route match rate, CLI success, gates passed, blocks by guard, hook latency
    #[command(after_help = "Example: orchex report kpi --days 30 --html kpi.html")]
    Kpi,
    /// What has lain unused, what it costs, and how to remove it
    #[command(after_help = "Example: orchex report usage --markdown")]
    Usage,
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
    let (project, from) = (common.project()?, args.days.map_or(i64::MIN, log::days_ago));
    let page = match &args.which {
        Which::Kpi => kpi::page(&project, from)?,
        Which::Usage => usage::page(&Resolved::load(project), from)?,
        Which::Log {
            types,
            session,
            since,
            until,
            limit,
        } => {
            for kind in types
                .iter()
                .filter(|kind| !log::TYPES.split(' ').any(|known| known == *kind))
            {
                ui::warn(Diagnostic::unknown(
                    "event type",
                    kind,
                    log::TYPES.split(' '),
                ));
            }
            let (since, until) = (since.unwrap_or(from).max(from), until.unwrap_or(i64::MAX));
            events::page(
                &project,
                &events::Filter {
                    types,
                    session: session.as_deref().unwrap_or_default(),
                    since,
                    until,
                    limit: *limit,
                },
            )?
        }
    };
    if let Some(file) = &args.html {
        disk::write(
            &std::path::absolute(file)?,
            &html::render(&page).into(),
            false,
        )?;
        ui::say(format_args!("Wrote {}", file.display()));
    }
    if common.json {
        ui::json(&page.json);
    } else if args.markdown {
        ui::raw(page.to_markdown().as_bytes());
    } else if args.html.is_none() {
        page.print();
    }
    Ok(Exit::DONE)
}
