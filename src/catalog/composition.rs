//! The format of a composition: which facets make one skill, rule or agent.

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::base::diagnostic::Location;
use crate::base::disk::Reader;
use crate::base::lenient::{self, List, or_default};
use crate::base::locate;
use crate::base::path::{self, RelPath};
use crate::base::{json, text, yaml};
use crate::model::item::Kind;

pub const KEYS: &str = "name type description frontmatter persona policies output_contracts instruction knowledge scripts";
/// Frontmatter that is easily written one level too high, where a rule would lose its scope or an agent its limits.
const CLIENT_KEYS: [&str; 5] = [
    "paths",
    "tools",
    "model",
    "allowed-tools",
    "disable-model-invocation",
];

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumIter)]
pub enum FacetKind {
    Persona,
    Policy,
    OutputContract,
    Instruction,
    Knowledge,
    Script,
}

impl FacetKind {
    /// The key that names such facets in a composition.
    pub fn key(self) -> &'static str {
        match self {
            Self::Persona => "persona",
            Self::Policy => "policies",
            Self::OutputContract => "output_contracts",
            Self::Instruction => "instruction",
            Self::Knowledge => "knowledge",
            Self::Script => "scripts",
        }
    }

    /// Their folder in `facets/`.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Persona => "personas",
            Self::Policy => "policies",
            Self::OutputContract => "output-contracts",
            Self::Instruction => "instructions",
            Self::Knowledge => "knowledge",
            Self::Script => "scripts",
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
    pub fn parse(
        text: String,
        layer: usize,
        path: RelPath,
        shown: String,
        reader: &Reader,
    ) -> Result<Self> {
        let mut recipe: Recipe = yaml::parse(&text, &shown)?;
        if recipe.frontmatter.values().any(yaml::has_decimal) {
            recipe.frontmatter =
                serde_json::from_value(yaml::parse_loosely(&text, &shown)?["frontmatter"].take())?;
        }
        for key in CLIENT_KEYS
            .into_iter()
            .filter(|key| recipe.extra.shift_remove(*key).is_some())
        {
            reader.warn(format!(
                "{shown}:{}: ignored `{key}`; put it under `frontmatter`",
                text::line_of(&text, key)
            ));
        }
        lenient::warn_unknown(reader, &recipe.extra, KEYS, &shown, &text);
        if recipe.name.is_empty() {
            recipe.name = path.stem().into();
        }
        let composition = Self {
            recipe,
            layer,
            path,
            shown,
            text,
        };
        path::check_name(&composition.recipe.name).with_context(|| composition.locate("name"))?;
        Ok(composition)
    }

    /// `FILE:LINE` of a text in the composition. The search starts at `key`, since a facet often shares its name.
    #[deprecated = "use `location`"]
    pub fn locate_in(&self, key: &str, needle: &str) -> String {
        let start = self.text.find(&format!("{key}:")).unwrap_or(0);
        format!(
            "{}:{}",
            self.shown,
            text::line_at(&self.text, start) + text::line_of(&self.text[start..], needle) - 1
        )
    }

    /// The place of a value in the composition's file.
    pub fn location(&self, path: &[&str]) -> Location {
        Location::line(&self.shown, locate::in_yaml(&self.text, path))
    }

    #[deprecated = "use `location`"]
    pub fn locate(&self, key: &str) -> String {
        self.locate_in(key, key)
    }
}

impl Recipe {
    pub fn has_inline_instruction(&self) -> bool {
        self.instruction.contains('\n') || self.instruction.chars().count() > 100
    }

    /// Each facet that this names, in the order of the output: its kind and its name.
    pub fn facets(&self) -> impl Iterator<Item = (FacetKind, &String)> {
        let is_named = !self.instruction.is_empty() && !self.has_inline_instruction();
        let instruction = if is_named {
            std::slice::from_ref(&self.instruction)
        } else {
            &[]
        };
        let lists: [(FacetKind, &[String]); 6] = [
            (FacetKind::Persona, &self.persona),
            (FacetKind::Policy, &self.policies),
            (FacetKind::OutputContract, &self.output_contracts),
            (FacetKind::Instruction, instruction),
            (FacetKind::Knowledge, &self.knowledge),
            (FacetKind::Script, &self.scripts),
        ];
        lists
            .into_iter()
            .flat_map(|(kind, names)| names.iter().map(move |name| (kind, name)))
    }
}
