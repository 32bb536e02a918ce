//! The type that a setting must have.

use serde_json::{Value, json};
use strum::Display;

#[derive(Clone, Copy, Display)]
pub enum JsonType {
    #[strum(to_string = "a string")]
    Text,
    #[strum(to_string = "true or false")]
    Switch,
    #[strum(to_string = "a number")]
    Number,
    #[strum(to_string = "a list")]
    List,
    #[strum(to_string = "an object")]
    Map,
}

impl JsonType {
    pub fn accepts(self, value: &Value) -> bool {
        match self {
            Self::Text => value.is_string(),
            Self::Switch => value.is_boolean(),
            Self::Number => value.is_number(),
            Self::List => value.is_array(),
            Self::Map => value.is_object(),
        }
    }

    /// The value of this type that was plainly meant by a string, such as `5` by `"5"`.
    pub fn meant_by(self, value: &Value) -> Option<Value> {
        let text = value.as_str()?;
        match self {
            Self::Switch | Self::Number => serde_json::from_str(text)
                .ok()
                .filter(|unquoted| self.accepts(unquoted)),
            Self::List => Some(json!([text])),
            Self::Text | Self::Map => None,
        }
    }
}
