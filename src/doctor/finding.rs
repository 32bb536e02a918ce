//! What a check reports.

use serde::Serialize;
use strum::{Display, EnumString, VariantNames};

/// The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

/// Users silence findings by these ids, so they never change. `docs/reference/doctor.md` explains each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, VariantNames, Serialize)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum FindingId {
    JsonSyntax,
    DuplicateKey,
    SettingType,
    AgentPermissions,
    McpInSettings,
    HookFlat,
    HookMisplaced,
    HookMalformed,
    MatcherDead,
    HookScriptMissing,
    HookScriptNotExecutable,
    DenyWrite,
    DenyMalformed,
    FrontmatterNotFirst,
    FrontmatterInvalid,
    SkillMisplaced,
    AgentIncomplete,
    Unreadable,
    DoctorConfig,
    UnknownKey,
    UnknownEvent,
    MatcherUnknownTool,
    HookUnquotedDir,
    HookRelativePath,
    HookUnsetVariable,
    HooksDisabled,
    DenyExact,
    PermissionDead,
    Claudeignore,
    FileNotLoaded,
    AgentsMdNotImported,
    ImportMissing,
    RuleGlobs,
    FrontmatterKey,
    DescriptionMissing,
    DescriptionVague,
    DescriptionTooLong,
    AgentAllTools,
    AgentNameTaken,
    CommandHidden,
    NearDuplicate,
    ClaudeMdTooLong,
    SkillListingOverBudget,
    SoftRule,
    Emphasis,
    TooManyHooks,
    McpInvalid,
    McpUncovered,
    OrchexBinary,
    Drift,
    ConfigOverride,
    GuardOff,
    PythonHook,
    UnrecognisedKey,
    ClaudeMdLong,
    SkillListingTight,
    FormerPlace,
    McpLauncherMissing,
    McpPackageUncovered,
    SubfolderStart,
}

impl FindingId {
    pub fn severity(self) -> Severity {
        match self {
            Self::JsonSyntax
            | Self::DuplicateKey
            | Self::SettingType
            | Self::AgentPermissions
            | Self::McpInSettings
            | Self::HookFlat
            | Self::HookMisplaced
            | Self::HookMalformed
            | Self::MatcherDead
            | Self::HookScriptMissing
            | Self::HookScriptNotExecutable
            | Self::DenyWrite
            | Self::DenyMalformed
            | Self::FrontmatterNotFirst
            | Self::FrontmatterInvalid
            | Self::SkillMisplaced
            | Self::AgentIncomplete => Severity::Error,
            Self::Unreadable
            | Self::DoctorConfig
            | Self::UnknownKey
            | Self::UnknownEvent
            | Self::MatcherUnknownTool
            | Self::HookUnquotedDir
            | Self::HookRelativePath
            | Self::HookUnsetVariable
            | Self::HooksDisabled
            | Self::DenyExact
            | Self::PermissionDead
            | Self::Claudeignore
            | Self::FileNotLoaded
            | Self::AgentsMdNotImported
            | Self::ImportMissing
            | Self::RuleGlobs
            | Self::FrontmatterKey
            | Self::DescriptionMissing
            | Self::DescriptionVague
            | Self::DescriptionTooLong
            | Self::AgentAllTools
            | Self::AgentNameTaken
            | Self::CommandHidden
            | Self::NearDuplicate
            | Self::ClaudeMdTooLong
            | Self::SkillListingOverBudget
            | Self::SoftRule
            | Self::Emphasis
            | Self::TooManyHooks
            | Self::McpInvalid
            | Self::McpUncovered
            | Self::OrchexBinary
            | Self::Drift
            | Self::ConfigOverride
            | Self::GuardOff
            | Self::PythonHook => Severity::Warning,
            Self::UnrecognisedKey
            | Self::ClaudeMdLong
            | Self::SkillListingTight
            | Self::FormerPlace
            | Self::McpLauncherMissing
            | Self::McpPackageUncovered
            | Self::SubfolderStart => Severity::Info,
        }
    }
}

#[derive(Serialize)]
pub struct Finding {
    pub id: FindingId,
    pub severity: Severity,
    pub path: String,
    pub line: usize,
    /// The fault and its consequence.
    pub message: String,
    pub fix: String,
    /// Whether `--fix` would make the repair.
    pub fixable: bool,
}

/// Where a finding is.
#[derive(Clone)]
pub struct Site {
    /// The file, under the name that the user knows it by.
    pub path: String,
    pub line: usize,
    /// Whether `--fix` may write the file that the repair goes into.
    pub is_repairable: bool,
}

impl Site {
    pub fn on_line(&self, line: usize) -> Self {
        Self {
            line,
            ..self.clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_lists_every_id_under_its_severity() {
        let manual = include_str!("../../docs/reference/doctor.md");
        let tables: Vec<&str> = manual.split("\n| Id |").skip(1).collect();
        let severities = [Severity::Error, Severity::Warning, Severity::Info];
        assert_eq!(tables.len(), severities.len());

        let mut listed = Vec::new();
        for (table, severity) in tables.into_iter().zip(severities) {
            for row in table
                .lines()
                .skip(2)
                .take_while(|line| line.starts_with('|'))
            {
                let name = row.split('`').nth(1).unwrap();
                let id: FindingId = name.parse().expect(name);
                assert_eq!(id.severity(), severity, "{name}");
                assert_eq!(serde_json::to_value(id).unwrap(), name);
                listed.push(name);
            }
        }
        let mut known = FindingId::VARIANTS.to_vec();
        known.sort_unstable();
        listed.sort_unstable();
        assert_eq!(listed, known);
    }
}
