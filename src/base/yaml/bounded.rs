//! Builds a value from YAML within limits. Aliases let a few lines expand to gigabytes.

use std::cell::Cell;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::FALSE_SPACES;
use crate::base::disk::{NESTING_LIMIT, TEXT_LIMIT};

#[derive(Clone, Copy, PartialEq)]
pub enum Keys {
    /// A key that is repeated, or indented with something that only looks like a space, is refused.
    Strict,
    /// Any key is taken, and a repeated one replaces the earlier.
    Lenient,
}

/// Reads one value, and fails once the document has grown too large or too deep.
#[derive(Clone, Copy)]
pub struct BoundedValue<'a> {
    /// The memory that the whole document may still take. All of its values share this.
    pub bytes_left: &'a Cell<u64>,
    pub depth: usize,
    pub keys: Keys,
    /// This value as an earlier pass read it. The parser turns `1.10` into 1.1 unless it is asked
    /// for a string, so a second pass asks for one wherever the first found a decimal.
    pub first_reading: Option<&'a Value>,
}

impl BoundedValue<'_> {
    /// The reader of one item or field of this value.
    fn inside(self, index: impl serde_json::value::Index) -> Self {
        Self {
            first_reading: self.first_reading.and_then(|value| value.get(index)),
            ..self
        }
    }

    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let Some(left) = self.bytes_left.get().checked_sub(bytes as u64) else {
            let limit = TEXT_LIMIT >> 20;
            return Err(E::custom(format!("expands past the limit of {limit} MiB")));
        };
        self.bytes_left.set(left);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for BoundedValue<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        if self.depth > NESTING_LIMIT {
            return Err(de::Error::custom(format!(
                "nested deeper than the limit of {NESTING_LIMIT}"
            )));
        }
        self.spend(size_of::<Value>())?;

        if let Some(number) = self.first_reading.filter(|value| value.is_f64()) {
            let spelt = String::deserialize(input)?;
            let printed = number.to_string();
            return Ok(if spelt == printed {
                number.clone()
            } else {
                spelt.into()
            });
        }
        input.deserialize_any(Self {
            depth: self.depth + 1,
            ..self
        })
    }
}

impl<'de> Visitor<'de> for BoundedValue<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("plain YAML without tags (quote a value that starts with `!`)")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.spend(text.len())?;
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while let Some(item) = items.next_element_seed(self.inside(list.len()))? {
            list.push(item);
        }
        Ok(list.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<Value, A::Error> {
        let mut map = serde_json::Map::new();
        let mut merged = Vec::new();
        while let Some(key) = pairs.next_key::<String>()? {
            self.spend(key.len())?;
            if self.keys == Keys::Strict && map.contains_key(&key) {
                return Err(de::Error::custom(format!("the key `{key}` is given twice")));
            }
            if self.keys == Keys::Strict && key.starts_with(FALSE_SPACES) {
                return Err(de::Error::custom(format!(
                    "the key `{}` is not indented with spaces",
                    key.trim()
                )));
            }
            let value = pairs.next_value_seed(self.inside(&key))?;
            if key == "<<" {
                merged = value.as_array().cloned().unwrap_or_else(|| vec![value]);
            } else {
                map.insert(key, value);
            }
        }

        // The maps behind `<<` give defaults, and the first of them wins.
        for defaults in merged {
            let Value::Object(defaults) = defaults else {
                return Err(de::Error::custom("`<<` merges only maps"));
            };
            for (key, value) in defaults {
                map.entry(key).or_insert(value);
            }
        }
        Ok(map.into())
    }
}
