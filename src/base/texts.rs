//! A list of thousands of short texts, kept in one piece of memory.
//!
//! Each hook call reads every manifest. A string for each name in one would double its time.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, SeqAccess, Visitor};

/// Read as a `lenient::List` is: a list, one text standing for a list of one, or nothing.
#[derive(Default)]
pub struct Texts(String);

/// Ends each text. No name or path has it.
const END: char = '\0';

impl Texts {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_terminator(END)
    }

    fn push(&mut self, text: &str) {
        self.0.push_str(text);
        self.0.push(END);
    }

    fn push_given<E: de::Error>(&mut self, text: &str) -> Result<(), E> {
        if text.bytes().any(|byte| char::from(byte) == END) {
            return Err(E::custom(format!("{text:?} is not a usable name")));
        }
        self.push(text);
        Ok(())
    }
}

impl<'a> FromIterator<&'a String> for Texts {
    fn from_iter<I: IntoIterator<Item = &'a String>>(given: I) -> Self {
        let mut texts = Self::default();
        for text in given {
            texts.push(text);
        }
        texts
    }
}

impl<'de> Deserialize<'de> for Texts {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Texts {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list, or one text")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E: de::Error>(mut self, one: &str) -> Result<Self, E> {
        if !one.is_empty() {
            self.push_given(one)?;
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut many: A) -> Result<Self, A::Error> {
        while many.next_element_seed(NextText(&mut self))?.is_some() {}
        Ok(self)
    }
}

/// Reads one text onto the end of the list.
struct NextText<'a>(&'a mut Texts);

impl<'de> DeserializeSeed<'de> for NextText<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_str(self)
    }
}

impl Visitor<'_> for NextText<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.0.push_given(text)
    }
}
