//! The built-in rules, by id.

use strum::{AsRefStr, Display, EnumIter};

use crate::model::level::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, AsRefStr, Display, EnumIter)]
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
    DatabaseReset,
    ContainerVolumes,
    InfraDestroy,
    CloudDelete,
    HostedDelete,
    DeviceWipe,
    RmOutside,
    RmUnbounded,
    GitHistory,
    GitLoseWork,
    EnvLoss,
    Unsaved,
    PushToMain,
}

impl RuleId {
    /// Those up to `ProtectGenerated` stop what is never right. The later ones stop what may be.
    pub fn is_strict(self) -> bool {
        self <= Self::ProtectGenerated
    }

    pub fn default_level(self) -> Level {
        match self {
            Self::PushToMain => Level::Off,
            _ if self.is_strict() => Level::Deny,
            _ => Level::Ask,
        }
    }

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
            Self::DatabaseReset => {
                "Resetting or dropping a database through its tools, such as Prisma or Rails"
            }
            Self::ContainerVolumes => "Deleting Docker or Podman volumes",
            Self::InfraDestroy => {
                "Destroying infrastructure, an apply that skips its question, deleting namespaces and volumes"
            }
            Self::CloudDelete => "Deleting machines, buckets and databases in a cloud",
            Self::HostedDelete => "Deleting a hosted repository or a published package",
            Self::DeviceWipe => "Erasing a device, or an app's data on it",
            Self::RmOutside => {
                "Recursive deletion outside the project, temporary and cache folders aside"
            }
            Self::RmUnbounded => {
                "Deletion that is wider than it looks: after a cd that may fail, by an empty variable, of all but a few files"
            }
            Self::GitHistory => "Rewriting or expiring history, so that even the reflog loses it",
            Self::GitLoseWork => {
                "Dropping a stash, branch or worktree whose work is nowhere else; reverting every changed file"
            }
            Self::EnvLoss => "Deleting or committing a .env file",
            Self::Unsaved => "A deletion that is too large for a snapshot, or whose snapshot fails",
            Self::PushToMain => "A push straight to main or master",
        }
    }
}
