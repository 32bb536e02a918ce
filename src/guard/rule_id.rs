//! The built-in rules, by id.

use strum::{AsRefStr, Display, EnumIter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, AsRefStr, Display, EnumIter)]
#[strum(serialize_all = "kebab-case")]
pub enum RuleId {
    RmRecursive,
    ChmodRecursive,
    GitForcePush,
    GitResetHard,
    GitClean,
    GitDiscard,
    SqlDestroy,
    DiskOverwrite,
    MachineHalt,
    UnreadableCommand,
    ProtectHarness,
    ProtectEnv,
    ProtectGenerated,
}

impl RuleId {
    /// What the rule stops.
    pub fn description(self) -> &'static str {
        match self {
            Self::RmRecursive => {
                "Deleting the root, a system or home folder, the whole project or its .git"
            }
            Self::ChmodRecursive => "Recursive chmod or chown of the root, a system or home folder",
            Self::GitForcePush => {
                "A force push without a lease; rewriting or deleting main or master"
            }
            Self::GitResetHard => "git reset --hard",
            Self::GitClean => "A forced git clean of the whole work tree",
            Self::GitDiscard => "Discarding all uncommitted changes, or all stashes",
            Self::SqlDestroy => {
                "DROP, TRUNCATE, DELETE without WHERE, and their like in Redis and MongoDB"
            }
            Self::DiskOverwrite => "Formatting, wiping or writing onto a disk device",
            Self::MachineHalt => "Shutdown, reboot, killing every process, a fork bomb",
            Self::UnreadableCommand => "A command too deep or too large to check",
            Self::ProtectHarness => {
                "Changes to the settings, hooks and guards that check the agent"
            }
            Self::ProtectEnv => "Reading .env files, apart from examples",
            Self::ProtectGenerated => "Edits to files that orchex builds",
        }
    }
}
