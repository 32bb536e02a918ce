//! The definition of an MCP server.

use serde::{Deserialize, Serialize, de};
use serde_json::Value;

use crate::base::json;
use crate::base::lenient::{List, or_default};

/// An MCP server, as `.mcp.json` has it. Other keys are passed on to Claude Code.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, remote = "Self")]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(
    rename = "Server",
    extend("oneOf" = crate::schemas::each_required(&["command", "url"]))
))]
pub struct Server {
    /// Keys that were given empty. They are written back, so that an import equals its original.
    #[serde(flatten, skip_deserializing)]
    #[cfg_attr(test, schemars(skip))]
    pub blank: json::Map,
    /// The transport; `http` by default where there is a `url`.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// The program of a local server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Its arguments.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, schemars(with = "Vec<Value>"))]
    pub args: List<Value>,
    /// Its environment. Write a secret as `${VAR}`.
    #[serde(skip_serializing_if = "json::Map::is_empty")]
    #[serde(deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<json::Map>"))]
    pub env: json::Map,
    /// The address of a remote server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Its request headers.
    #[serde(skip_serializing_if = "json::Map::is_empty")]
    #[serde(deserialize_with = "or_default")]
    #[cfg_attr(test, schemars(with = "Option<json::Map>"))]
    pub headers: json::Map,
    #[serde(flatten)]
    #[cfg_attr(test, schemars(skip))]
    pub extra: json::Map,
}

impl<'de> Deserialize<'de> for Server {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let given = json::Map::deserialize(input)?;
        let mut blank = given.clone();
        blank.retain(|key, value| {
            matches!(key.as_str(), "args" | "env" | "headers") && json::is_empty_collection(value)
        });

        // `remote = "Self"` makes the derived code an inherent function, which this calls.
        let server = Self::deserialize(Value::Object(given)).map_err(de::Error::custom)?;
        Ok(Self { blank, ..server })
    }
}

impl Serialize for Server {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, output)
    }
}
