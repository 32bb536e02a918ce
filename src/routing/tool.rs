//! What runs an agent, as the config, the command line and the log name it.

use std::fmt;
use std::sync::LazyLock;

use clap::builder::PossibleValue;
use serde::de::{self, EnumAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::clients::ClientId;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tool {
    /// One of `clis()`.
    Cli(ClientId),
    #[default]
    ClaudeDirect,
    Auto,
}

/// The clients that work can be handed to, in the order in which `Auto` tries them.
pub fn clis() -> impl Iterator<Item = ClientId> {
    ClientId::all().filter(|client| client.cli().is_some())
}

static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| Tool::all().map(Tool::name).collect());

impl Tool {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        clis()
            .map(Self::Cli)
            .chain([Self::ClaudeDirect, Self::Auto])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Cli(client) => client.name(),
            Self::ClaudeDirect => "claude-direct",
            Self::Auto => "auto",
        }
    }
}

impl Serialize for Tool {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Tool {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_enum("Tool", &NAMES, ToolVisitor)
    }
}

struct ToolVisitor;

impl<'de> Visitor<'de> for ToolVisitor {
    type Value = Tool;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("enum Tool")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, input: A) -> Result<Tool, A::Error> {
        let (name, variant) = input.variant::<String>()?;
        let Some(tool) = Tool::all().find(|tool| tool.name() == name) else {
            return Err(de::Error::unknown_variant(&name, &NAMES));
        };
        variant.unit_variant()?;
        Ok(tool)
    }
}

/// `--tool` takes only a CLI.
impl clap::ValueEnum for Tool {
    fn value_variants<'a>() -> &'a [Self] {
        static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| clis().map(Tool::Cli).collect());
        &TOOLS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}
