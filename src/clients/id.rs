//! Names one of the clients, in the intent, on the command line and in the log.

use std::ops::Deref;
use std::sync::LazyLock;

use clap::builder::PossibleValue;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{ALL, Client};
use crate::model::event_name::EventName;
use crate::model::slot::Slot;

/// Dereferences to the client itself. The default is Claude Code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClientId(usize);

impl ClientId {
    /// The first in `ALL`.
    pub const CLAUDE: Self = Self(0);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..ALL.len()).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|client| client.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// The entry by which this client calls orchex on an event, if it has that event.
    pub fn hook_slot(self, event: &EventName) -> Option<Slot> {
        let hooks = &self.spec().hooks;
        Some(hooks.slot(hooks.event_name(event)?))
    }
}

impl Deref for ClientId {
    type Target = dyn Client;

    fn deref(&self) -> &Self::Target {
        ALL[self.0]
    }
}

impl Serialize for ClientId {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for ClientId {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        static NAMES: LazyLock<Vec<&str>> =
            LazyLock::new(|| ClientId::all().map(ClientId::name).collect());
        let name = String::deserialize(input)?;
        Self::all()
            .find(|client| client.name() == name)
            .ok_or_else(|| de::Error::unknown_variant(&name, &NAMES))
    }
}

impl clap::ValueEnum for ClientId {
    fn value_variants<'a>() -> &'a [Self] {
        static IDS: LazyLock<Vec<ClientId>> = LazyLock::new(|| ClientId::all().collect());
        &IDS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name()))
    }
}
