//! The format of a composition: which facets make one skill, rule or agent.
//!
//! The doc comments on the fields of `Recipe` are the schema's descriptions.

use anyhow::Result;
use serde::Deserialize;

use crate::base::diagnostic::{At, Code, Diagnostic, Location};
use crate::base::disk::Reader;
use crate::base::lenient::{self, List, or_default};
use crate::base::path::{self, RelPath};
use crate::base::{json, locate, placeholder, yaml};
use crate::model::item::Kind;

pub const KEYS: [&str; 10] = [
    "name",
    "type",
    "description",
    "frontmatter",
    "persona",
    "policies",
    "output_contracts",
    "instruction",
    "knowledge",
    "scripts",
];
/// A longer `instruction` is the text itself, and not the name of a facet.
const LONGEST_NAME: usize = 100;
/// Frontmatter that is easily written one level too high. A rule would then lose its scope, or an
/// agent its limits.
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

/// `facets/compositions/**/NAME.yaml`: which facets make one skill, rule, agent or command.
#[derive(Default, Deserialize)]
#[serde(default)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub struct Recipe {
    /// The output's name; the file's own by default.
    #[serde(deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<String>", pattern(r"^[^/\\]*$")))]
    pub name: String,
    /// What is built; a skill by default.
    #[serde(rename = "type", alias = "target", deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<Kind>"))]
    pub kind: Kind,
    /// What it does and when to use it. The model chooses a skill or agent by this.
    pub description: Option<String>,
    /// Any keys for the output's frontmatter, kept in order: `paths`, `tools`, `model` and so on.
    #[serde(deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<json::Map>"))]
    pub frontmatter: json::Map,
    /// Names in `facets/personas/`.
    pub persona: List<String>,
    /// Names in `facets/policies/`.
    pub policies: List<String>,
    /// Names in `facets/output-contracts/`.
    pub output_contracts: List<String>,
    /// A name in `facets/instructions/`. Text with a line break, or over 100 characters, is the
    /// instruction itself.
    #[serde(deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub instruction: String,
    /// Names in `facets/knowledge/`, copied to a skill's `references/` and linked.
    pub knowledge: List<String>,
    /// Files in `facets/scripts/`, copied to a skill's `scripts/`.
    pub scripts: List<String>,
    #[serde(flatten)]
    #[cfg_attr(test, schemars(skip))]
    extra: json::Map,
}

pub struct Composition {
    pub recipe: Recipe,
    /// The index of its folder in `Facets`.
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
        let masked = placeholder::mask(&text);
        let mut recipe: Recipe = yaml::parse(&masked, &shown)?;
        if recipe.frontmatter.values().any(yaml::has_decimal) {
            recipe.frontmatter = serde_json::from_value(
                yaml::parse_loosely(&masked, &shown)?["frontmatter"].take(),
            )?;
        }
        if masked != text {
            recipe.unmask();
        }
        if recipe.name.is_empty() {
            recipe.name = path.stem().into();
        }
        let extra = std::mem::take(&mut recipe.extra);
        let composition = Self {
            recipe,
            layer,
            path,
            shown,
            text,
        };

        composition.warn_of_unknown_keys(extra, reader);
        path::check_name(&composition.recipe.name).at(|| composition.location(&["name"]))?;
        Ok(composition)
    }

    fn warn_of_unknown_keys(&self, mut extra: json::Map, reader: &Reader) {
        for key in CLIENT_KEYS {
            if extra.shift_remove(key).is_some() {
                reader.warn(
                    Diagnostic::new(Code::Ignored, format!("ignored `{key}`"))
                        .at(self.location(&[key]))
                        .help("put it under `frontmatter`"),
                );
            }
        }
        lenient::warn_unknown_keys(reader, &extra, &KEYS, |key| self.location(&[key]));
    }

    /// The place of a value in the composition's file.
    pub fn location(&self, path: &[&str]) -> Location {
        let masked = placeholder::mask(&self.text);
        Location::line(&self.shown, locate::in_yaml(&masked, path))
    }
}

impl Recipe {
    fn unmask(&mut self) {
        self.name = placeholder::unmask(&self.name);
        self.description = self.description.as_deref().map(placeholder::unmask);
        self.instruction = placeholder::unmask(&self.instruction);
        for value in self.frontmatter.values_mut() {
            *value = placeholder::unmask_value(value);
        }
    }

    pub fn has_inline_instruction(&self) -> bool {
        self.instruction.contains('\n') || self.instruction.chars().count() > LONGEST_NAME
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
