//! The commands and the flags that they share. Doc comments here are the help text.
#![allow(clippy::doc_markdown)]

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

use crate::clients::ClientId;

/// A package manager for the harness around a coding agent
#[derive(Parser)]
#[command(
    name = "orchex",
    version,
    arg_required_else_help = true,
    max_term_width = 110
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Common {
    /// The project's root; `.` if bare [default: the nearest one above]
    #[arg(long, global = true, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    pub project: Option<PathBuf>,
    /// Work on ~/.claude, or CLAUDE_CONFIG_DIR, instead of a project
    #[arg(long, global = true, conflicts_with = "project")]
    pub global: bool,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Args, Clone, Copy, Default)]
pub struct Writing {
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Replace hand-edited files too, after a backup
    #[arg(long)]
    pub force: bool,
    /// Agree to new or changed code from git sources without being asked
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Install a preset, completely; without one, list the presets
    #[command(after_help = "Example: orchex setup all --project")]
    Setup(super::setup::Args),
    /// Bring the project up to date with its sources
    #[command(after_help = "Example: orchex sync --dry-run")]
    Sync {
        /// Run as the SessionStart hook: never prompt, answer in JSON, always exit 0
        #[arg(long, conflicts_with_all = ["check", "dry_run", "assignments", "folder", "clients"])]
        hook: bool,
        /// The client that calls the hook
        #[arg(long, value_name = "NAME", requires = "hook")]
        client: Option<ClientId>,
        /// The same as `orchex check`
        #[arg(long, conflicts_with_all = ["force", "yes", "assignments", "folder", "clients"])]
        check: bool,
        #[command(flatten)]
        values: super::values::Values,
        #[command(flatten)]
        targets: super::values::Targets,
        #[command(flatten)]
        writing: Writing,
    },
    /// Fail if sync has anything to do or to report; in a catalog, validate it
    #[command(after_help = "Example: orchex check --json")]
    Check(super::check::Args),
    /// Show the text that sync would change, and your hand edits
    #[command(after_help = "Example: orchex diff")]
    Diff,
    /// Install from a repository or folder, in one step
    #[command(after_help = "Example: orchex add acme/harness@^1 python-service")]
    Add(super::add::Args),
    /// Keep your edits of installed files as patches, so that updates go on
    #[command(after_help = "Example: orchex patch .claude/skills/review/SKILL.md")]
    Patch(super::patch::Args),
    /// List all that can run here and where it came from, or hold it against requirements
    #[command(after_help = "Example: orchex audit --against requirements.yaml")]
    Audit(super::audit::Args),
    /// Install packages with their dependencies
    #[command(after_help = "Example: orchex install issue-workflow --exclude skills/pr-create")]
    Install(super::packages::Install),
    /// Remove packages, or all that orchex put here
    #[command(
        override_usage = "orchex uninstall [OPTIONS] <PACKAGE>...\n       \
                          orchex uninstall [OPTIONS] --all",
        after_help = "Example: orchex uninstall --all --dry-run"
    )]
    Uninstall(super::packages::Uninstall),
    /// Switch a package's hooks back on
    #[command(after_help = "Example: orchex enable quality-gates")]
    Enable(super::packages::Packages),
    /// Switch a package's hooks off, and keep its files
    #[command(after_help = "Example: orchex disable quality-gates")]
    Disable(super::packages::Packages),
    /// List the packages on offer, or search them and their contents
    #[command(after_help = "Example: orchex list review")]
    List {
        /// Only the packages, skills, agents, rules and commands that mention this
        word: Option<String>,
    },
    /// Describe a package, skill, agent or rule: its context cost, and what it runs
    #[command(after_help = "Example: orchex show quality-gates")]
    Show {
        /// Installed or not; `skills/NAME` or `PACKAGE/NAME` picks one of several
        name: String,
    },
    /// Show what needs attention, and what this project has
    #[command(after_help = "Example: orchex status --verbose")]
    Status {
        /// List every package and hook
        #[arg(long, short)]
        verbose: bool,
    },
    /// Show where a file came from, or what uses a facet
    #[command(
        after_help = "Examples:\n  orchex why .claude/skills/review/SKILL.md\n  \
                      orchex why policies/code-quality"
    )]
    Why {
        /// An output, a folder of outputs, or a facet
        path: String,
    },
    /// Build compositions, or make a facet your own
    #[command(
        subcommand,
        after_help = "Example: orchex facet eject policies/code-quality"
    )]
    Facet(super::facet::Command),
    /// Read or set a package's config
    #[command(
        subcommand,
        after_help = "Example: orchex config set agent-routing subagent.default_model sonnet"
    )]
    Config(super::config::Command),
    /// Add, list and test the project's own hard rules
    #[command(
        subcommand,
        after_help = "Example: orchex guard add no-destroy --deny --command 'terraform destroy*'"
    )]
    Guard(super::guard::Command),
    /// Bring back files that a command of the agent deleted or overwrote
    #[command(
        subcommand,
        after_help = "Example: orchex snapshot restore --path src/old"
    )]
    Snapshot(super::snapshot::Command),
    /// List the scripts that packages offer
    #[command(after_help = "Example: orchex scripts --package team")]
    Scripts {
        /// Only those of this package
        #[arg(long)]
        package: Option<String>,
    },
    /// Run a package's script in the project folder
    #[command(after_help = "Example: orchex run team tidy -- --verbose")]
    Run {
        /// Installed or not
        package: String,
        /// As `orchex scripts` lists it
        script: String,
        /// Handed to the script
        #[arg(last = true)]
        arguments: Vec<OsString>,
    },
    /// Run the hooks of one event; the client calls this
    #[command(after_help = "Example: orchex hook PreToolUse < payload.json")]
    Hook {
        /// Such as PreToolUse; its JSON comes on standard input
        event: String,
        /// Whose hook protocol to speak [default: claude]
        #[arg(long, value_name = "NAME")]
        client: Option<ClientId>,
    },
    /// Show which agent and tool a prompt would go to, and why
    #[command(after_help = "Example: orchex route 'review this change for security holes'")]
    Route {
        /// The prompt [default: standard input]
        text: Vec<String>,
        /// Show this agent's tool instead
        #[arg(long, value_name = "NAME", conflicts_with = "text")]
        agent: Option<String>,
    },
    /// Run an agent in the CLI that it is routed to, Codex or Gemini
    #[command(after_help = "Example: git diff | orchex delegate code-reviewer --tool codex")]
    Delegate(super::route::Delegate),
    /// Sync or check only CLAUDE.md, AGENTS.md and GEMINI.md
    #[command(subcommand, after_help = "Example: orchex context check")]
    Context(super::context::Command),
    /// What a pane of tmux-monitor runs
    #[command(hide = true)]
    Follow { transcript: PathBuf },
    /// Find configuration that silently does nothing, in any .claude/ folder
    #[command(after_help = "Example: orchex doctor --strict")]
    Doctor(super::doctor::Args),
    /// Show what the harness did, from the event log
    #[command(after_help = "Example: orchex report kpi --days 30 --html kpi.html")]
    Report(super::report::Args),
    /// Add, remove and list the places that packages come from
    #[command(
        subcommand,
        after_help = "Example: orchex source add acme/harness --ref v1.2.0"
    )]
    Source(super::sources::Command),
    /// Show which git sources have something newer than their pins
    #[command(after_help = "Example: orchex outdated --json")]
    Outdated,
    /// Move the pins of git sources, and sync
    #[command(after_help = "Example: orchex update harness --ref v1.3.0 --dry-run")]
    Update(super::update::Args),
    /// Start a catalog, package, skill, rule, agent or policy
    #[command(after_help = "Example: orchex new skill ship --policy house-style")]
    New(super::author::New),
    /// Turn this project's hand-made .claude/ into a package
    #[command(after_help = "Example: orchex import --name team --into ../harness")]
    Import(super::author::Import),
    /// Build a catalog's packages into plugins, for people without orchex
    #[command(after_help = "Example: orchex export --into ../marketplace")]
    Export(super::author::Export),
    /// Run one command over many projects
    #[command(after_help = "Example: orchex fleet update ~/work --dry-run")]
    Fleet(super::fleet::Args),
    /// Print an installed plugin's folder, or run a command that needs it
    #[command(hide = true)]
    Root {
        package: String,
        #[arg(last = true)]
        command: Vec<String>,
    },
    /// Print a completion script
    #[command(after_help = "Example: orchex completions zsh > ~/.zfunc/_orchex")]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}
