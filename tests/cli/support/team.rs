//! The small catalog that most tests of sync start from, and the checks that they share.

use serde_json::json;

pub use super::{INTENT, LOCK, SETTINGS};
use super::{Run, Sandbox, assert_same};

pub const SETUP: &str = "setup all --source ../catalog";

pub const SHIP: &str = ".claude/skills/ship/SKILL.md";
pub const TRIAGE: &str = ".claude/skills/triage/SKILL.md";
pub const RULE: &str = ".claude/rules/house.md";
pub const AGENT: &str = ".claude/agents/dba.md";
pub const LIMITS: &str = ".claude/config/base/limits.yaml";

pub const MANIFEST: &str = "../catalog/packages/team/manifest.json";
pub const RECIPE: &str = "../catalog/facets/compositions/ship.yaml";
pub const POLICY: &str = "../catalog/facets/policies/style.md";
pub const INSTRUCTION: &str = "../catalog/facets/instructions/ship.md";
pub const TRIAGE_SOURCE: &str = "../catalog/packages/team/skills/triage/SKILL.md";

impl Sandbox {
    /// `team` depends on `base`.
    /// The skill `ship`, the rule `house` and the agent `dba` share the policy `style`.
    pub fn with_catalog(self) -> Self {
        self.package(
            "base",
            json!({
                "rules": ["house"],
                "config": ["config/limits.yaml"],
                "permissions": { "deny": ["Read(/.env)"] },
            }),
            &[(
                "config/limits.yaml",
                "# Limits\nretries: 3\nlabel: plain\nreview:\n  depth: 1\n  paths: [src]\n",
            )],
        );
        self.package(
            "team",
            json!({
                "version": "1.2.0",
                "depends": ["base"],
                "skills": ["ship", "skills/triage"],
                "agents": ["dba"],
                "permissions": { "allow": ["Bash(make *)"] },
            }),
            &[
                (
                    "skills/triage/SKILL.md",
                    "---\nname: triage\ndescription: Sort bugs.\n---\nSort them.\n",
                ),
                ("skills/triage/labels.md", "bug\n"),
            ],
        );
        for (path, text) in [
            (
                "compositions/ship.yaml",
                "name: ship\ndescription: Cut a release.\npersona: manager\n\
                 policies: [style]\noutput_contracts: [verdict]\ninstruction: ship\n\
                 knowledge: [rollback]\nscripts: [tag.sh]\n",
            ),
            (
                "compositions/house.yaml",
                "type: rule\nfrontmatter:\n  paths: [\"src/**\"]\npolicies: [style]\n",
            ),
            (
                "compositions/dba.yaml",
                "type: agent\ndescription: Tune queries.\npolicies: [style]\n",
            ),
            ("personas/manager.md", "You manage releases.\n"),
            ("policies/style.md", "Use tabs.\n"),
            ("output-contracts/verdict.md", "\nSay go or no-go.\n\n"),
            ("instructions/ship.md", "Tag {{version}}.\n"),
            ("knowledge/rollback.md", "Revert the tag.\n"),
            ("scripts/tag.sh", "#!/bin/sh\necho tag\n"),
        ] {
            self.facet(path, text);
        }
        self
    }

    #[track_caller]
    pub fn set_up(self) -> Self {
        self.orchex(SETUP).ok();
        self
    }

    pub fn set_intent(&self, key: &str, value: serde_json::Value) {
        let mut intent = self.json(INTENT);
        intent[key] = value;
        self.write(INTENT, format!("{intent:#}\n"));
    }

    /// Runs a command that must leave the project as it is.
    #[track_caller]
    pub fn unchanged_by(&self, line: &str) -> Run {
        let before = self.snapshot();
        let run = self.orchex(line);
        assert_same(&before, &self.snapshot());
        run
    }

    #[track_caller]
    pub fn assert_settled(&self) {
        self.unchanged_by("check").ok();
        self.unchanged_by("sync").ok();
    }

    /// The state that `check` gives a path.
    #[track_caller]
    pub fn state_of(&self, path: &str) -> String {
        let report = self.unchanged_by("check --json").json();
        let change = report["changes"]
            .as_array()
            .unwrap()
            .iter()
            .find(|change| change["path"] == path);
        change
            .map_or("clean", |change| change["state"].as_str().unwrap())
            .into()
    }
}

/// The catalog beside a project that is not set up.
pub fn offered() -> Sandbox {
    Sandbox::new().with_catalog()
}

pub fn installed() -> Sandbox {
    offered().set_up()
}
