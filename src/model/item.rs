//! The things that a harness is made of.

use serde::Deserialize;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Skill,
    Rule,
    Agent,
    Command,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Skill, Self::Rule, Self::Agent, Self::Command];

    /// The folder's name, both in a package and under `.claude/`.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Skill => "skills",
            Self::Rule => "rules",
            Self::Agent => "agents",
            Self::Command => "commands",
        }
    }

    pub fn noun(self) -> &'static str {
        self.folder().trim_end_matches('s')
    }
}
