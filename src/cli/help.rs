//! The top-level help, grouped by task.

use clap::{Command, CommandFactory};

use super::args::Cli;
use crate::base::ui::BOLD;

const GROUPS: [(&str, &[&str]); 6] = [
    (
        "Set up and keep current",
        &["setup", "sync", "check", "diff", "status"],
    ),
    (
        "Packages",
        &[
            "list",
            "show",
            "add",
            "install",
            "uninstall",
            "enable",
            "disable",
            "config",
            "scripts",
            "run",
        ],
    ),
    (
        "Write your own",
        &["new", "guard", "import", "facet", "patch", "why", "context"],
    ),
    (
        "Share with a team",
        &["source", "outdated", "update", "fleet", "export"],
    ),
    (
        "Check and recover",
        &["doctor", "audit", "report", "snapshot"],
    ),
    (
        "Clients and shells",
        &["route", "delegate", "hook", "completions"],
    ),
];

const FOOTER: &str = "Example: orchex setup all --project\n\
                      Exit status: 0 done, 1 drift, conflicts or findings, 2 could not run.";

pub fn command() -> Command {
    let command = Cli::command();
    let mut lines = Vec::new();
    for (title, names) in GROUPS {
        lines.push(format!("\n{BOLD}{title}:{BOLD:#}"));
        for sub in names
            .iter()
            .filter_map(|name| command.find_subcommand(name))
        {
            let about = sub.get_about().unwrap_or_default();
            lines.push(format!("  {:12} {about}", sub.get_name()));
        }
    }
    let groups = lines.join("\n");
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{groups}\n\n\
         {BOLD}Options:{BOLD:#}\n{{options}}\n\n{FOOTER}"
    ))
}
