//! The top-level help, grouped by task.

use clap::{Command, CommandFactory};

use super::args::Cli;
use crate::base::ui::BOLD;

struct Group {
    title: &'static str,
    /// Each of these gets a line, with what it does.
    everyday: &'static [&'static str],
    /// These share one line, so that the whole fits a screen.
    rarer: &'static [&'static str],
}

const GROUPS: [Group; 6] = [
    Group {
        title: "Set up and keep current",
        everyday: &["setup", "sync", "check", "diff", "status"],
        rarer: &[],
    },
    Group {
        title: "Packages",
        everyday: &["list", "add", "install"],
        rarer: &[
            "show",
            "uninstall",
            "enable",
            "disable",
            "config",
            "scripts",
            "run",
        ],
    },
    Group {
        title: "Write your own",
        everyday: &["new", "guard", "patch"],
        rarer: &["import", "facet", "why", "context"],
    },
    Group {
        title: "Share with a team",
        everyday: &["update"],
        rarer: &["source", "outdated", "fleet", "export"],
    },
    Group {
        title: "Check and recover",
        everyday: &["doctor", "snapshot"],
        rarer: &["audit", "report"],
    },
    Group {
        title: "Clients and shells",
        everyday: &[],
        rarer: &["route", "delegate", "hook", "completions"],
    },
];

const FOOTER: &str = "Example: orchex setup all --project\n\
                      `orchex COMMAND --help` describes any command, with an example.\n\
                      Exit status: 0 done, 1 drift, conflicts or findings, 2 could not run.";

pub fn command() -> Command {
    let command = Cli::command();
    let mut lines = Vec::new();
    for group in GROUPS {
        lines.push(format!("{BOLD}{}:{BOLD:#}", group.title));
        for name in group.everyday {
            let about = command.find_subcommand(name).and_then(Command::get_about);
            lines.push(format!("  {name:9} {}", about.unwrap_or_default()));
        }
        if !group.rarer.is_empty() {
            let also = if group.everyday.is_empty() {
                ""
            } else {
                "Also: "
            };
            lines.push(format!("  {also}{}", group.rarer.join(", ")));
        }
    }
    let groups = lines.join("\n");
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}\n\n\
         {BOLD}Options:{BOLD:#}\n{{options}}\n\n{FOOTER}"
    ))
}
