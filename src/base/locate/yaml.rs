//! Follows a path through a YAML text. The parser tells a position only in an error, so the
//! visitors here fail on purpose when they arrive.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::base::yaml;

pub fn in_yaml(source: &str, path: &[impl AsRef<str>]) -> usize {
    let path: Vec<&str> = path.iter().map(AsRef::as_ref).collect();
    (1..=path.len())
        .rev()
        .find_map(|depth| yaml::line_of_failure(source, Seek(&path[..depth])))
        .unwrap_or(1)
}

/// The line of each item of the list under a top-level key, for the price of two searches. It is
/// empty unless each item starts with `- ` on a line of its own.
pub fn items_in_yaml(source: &str, key: &str) -> Vec<usize> {
    let first = in_yaml(source, &[key, "0"]);
    let mut opening = None;
    let mut lines = Vec::new();
    for (line, number) in source.lines().zip(1_usize..).skip(first.saturating_sub(1)) {
        let rest = line.trim_start_matches(' ');
        let indent = line.len() - rest.len();
        if rest.starts_with("- ") && *opening.get_or_insert(indent) == indent {
            lines.push(number);
        }
    }
    let last = lines.len().saturating_sub(1).to_string();
    let is_confirmed = lines.first() == Some(&first)
        && lines.last() == Some(&in_yaml(source, &[key, last.as_str()]));
    if is_confirmed { lines } else { Vec::new() }
}

fn arrived<E: de::Error>() -> E {
    E::custom("here")
}

/// Walks down a path, and fails at its end.
#[derive(Clone, Copy)]
struct Seek<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    // A scalar is not what this expects, so it stops the walk, on its own line.
    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<(), A::Error> {
        let [wanted, rest @ ..] = self.0 else {
            return Err(arrived());
        };
        let key = SeekKey {
            wanted,
            ends_path: rest.is_empty(),
        };
        while let Some(is_wanted) = pairs.next_key_seed(key)? {
            if is_wanted {
                pairs.next_value_seed(Seek(rest))?;
            } else {
                pairs.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let [wanted, rest @ ..] = self.0 else {
            return Err(arrived());
        };
        let wanted_index = wanted.parse::<usize>().ok();
        for index in 0.. {
            let item = if wanted_index == Some(index) {
                items.next_element_seed(Seek(rest))?
            } else {
                items.next_element_seed(SeekItem(wanted))?
            };
            if item.is_none() {
                break;
            }
        }
        Ok(())
    }
}

/// Reads a key, and tells whether it is the wanted one. It fails there if that ends the path.
#[derive(Clone, Copy)]
struct SeekKey<'a> {
    wanted: &'a str,
    ends_path: bool,
}

impl<'de> DeserializeSeed<'de> for SeekKey<'_> {
    type Value = bool;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<bool, D::Error> {
        input.deserialize_str(self)
    }
}

impl Visitor<'_> for SeekKey<'_> {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a text")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<bool, E> {
        if self.ends_path && key == self.wanted {
            return Err(arrived());
        }
        Ok(key == self.wanted)
    }
}

/// Fails at an item that is this text, and passes over an item of any other kind.
struct SeekItem<'a>(&'a str);

impl<'de> DeserializeSeed<'de> for SeekItem<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for SeekItem<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an item")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        if text == self.0 {
            return Err(arrived());
        }
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        IgnoredAny.visit_seq(items).map(drop)
    }

    fn visit_map<A: MapAccess<'de>>(self, pairs: A) -> Result<(), A::Error> {
        IgnoredAny.visit_map(pairs).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::items_in_yaml;

    #[test]
    fn items_get_their_lines_only_where_the_parser_agrees() {
        let nested = "a:\n  - id: x\n    path:\n      - y\n  # z\n  - id: z\n";
        assert_eq!(items_in_yaml(nested, "a"), [2, 6]);
        for unsure in [
            "a: [x, y]\n",
            "a:\n- x\nb:\n- y\n",
            "a:\n- x\n-\n  y\n- z\n",
        ] {
            assert!(items_in_yaml(unsure, "a").is_empty(), "{unsure}");
        }
    }
}
