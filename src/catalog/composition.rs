//! The format of a composition: which facets make one skill, rule or agent.

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::base::disk::Reader;
use crate::base::lenient::{self, List, or_default};
use crate::base::path::{self, RelPath};
use crate::base::{json, text, yaml};

pub const KEYS: &str =
    "name type description frontmatter persona policies output_contracts instruction knowledge scripts";
/// Frontmatter that is easily written one level too high, where a rule would lose its scope or an agent its limits.
const CLIENT_KEYS: [&str; 5] = ["paths", "tools", "model", "allowed-tools", "disable-model-invocation"];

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

    pub fn main_file(self, name: &str) -> Result<RelPath> {
        let file = if self == Self::Skill { format!("{name}/SKILL.md") } else { format!("{name}.md") };
        RelPath::known(".claude").join(self.folder())?.join(&file)
    }

    /// The kind and name, if `path` is the main file of something under `.claude/`.
    pub fn of(path: &RelPath) -> Option<(Self, &str)> {
        let (folder, rest) = path.inside(".claude")?.split_once('/')?;
        match Self::ALL.into_iter().find(|kind| kind.folder() == folder)? {
            Self::Skill => {
                rest.strip_suffix("/SKILL.md").filter(|name| !name.contains('/')).map(|name| (Self::Skill, name))
            }
            kind => rest.strip_suffix(".md").map(|name| (kind, name)),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Recipe {
    #[serde(deserialize_with = "or_default")]
    pub name: String,
    #[serde(rename = "type", alias = "target", deserialize_with = "or_default")]
    pub kind: Kind,
    pub description: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub frontmatter: json::Map,
    pub persona: List<String>,
    pub policies: List<String>,
    pub output_contracts: List<String>,
    #[serde(deserialize_with = "or_default")]
    pub instruction: String,
    pub knowledge: List<String>,
    pub scripts: List<String>,
    #[serde(flatten)]
    extra: json::Map,
}

pub struct Composition {
    pub recipe: Recipe,
    /// Its index in `Facets`, and its path there.
    pub layer: usize,
    pub path: RelPath,
    pub shown: String,
    pub text: String,
}

impl Composition {
    pub fn parse(text: String, layer: usize, path: RelPath, shown: String, reader: &Reader) -> Result<Self> {
        let mut recipe: Recipe = yaml::parse(&text, &shown)?;
        if recipe.frontmatter.values().any(yaml::has_decimal) {
            recipe.frontmatter = serde_json::from_value(yaml::parse_loosely(&text, &shown)?["frontmatter"].take())?;
        }
        for key in CLIENT_KEYS.into_iter().filter(|key| recipe.extra.shift_remove(*key).is_some()) {
            reader.warn(format!("{shown}:{}: ignored `{key}`; put it under `frontmatter`", text::line_of(&text, key)));
        }
        lenient::warn_unknown(reader, &recipe.extra, KEYS, &shown, &text);
        if recipe.name.is_empty() {
            recipe.name = path.stem().into();
        }
        let composition = Self { recipe, layer, path, shown, text };
        path::check_name(&composition.recipe.name).with_context(|| composition.locate("name"))?;
        Ok(composition)
    }

    /// `FILE:LINE` of a text in the composition. The search starts at `key`, since a facet often shares its name.
    pub fn locate_in(&self, key: &str, needle: &str) -> String {
        let start = self.text.find(&format!("{key}:")).unwrap_or(0);
        format!("{}:{}", self.shown, text::line_at(&self.text, start) + text::line_of(&self.text[start..], needle) - 1)
    }

    pub fn locate(&self, key: &str) -> String {
        self.locate_in(key, key)
    }
}

impl Recipe {
    pub fn has_inline_instruction(&self) -> bool {
        self.instruction.contains('\n') || self.instruction.chars().count() > 100
    }

    /// Each facet that this names, in the order of the output: its key, its folder and its name.
    pub fn facets(&self) -> impl Iterator<Item = (&'static str, &'static str, &String)> {
        let is_named = !self.instruction.is_empty() && !self.has_inline_instruction();
        let lists: [(_, _, &[String]); 6] = [
            ("persona", "personas", &self.persona),
            ("policies", "policies", &self.policies),
            ("output_contracts", "output-contracts", &self.output_contracts),
            ("instruction", "instructions", if is_named { std::slice::from_ref(&self.instruction) } else { &[] }),
            ("knowledge", "knowledge", &self.knowledge),
            ("scripts", "scripts", &self.scripts),
        ];
        lists.into_iter().flat_map(|(key, folder, names)| names.iter().map(move |name| (key, folder, name)))
    }
}
