//! Hashing, and the small text helpers that messages need.

use std::borrow::Borrow;
use std::fmt::Display;

use anyhow::Result;
use sha2::{Digest, Sha256};

/// Between the parts of a composed file.
pub const SEPARATOR: &str = "\n\n---\n\n";

/// A file's text for reading, with LF line ends.
pub fn decode(bytes: &[u8], file: impl Display) -> Result<String> {
    Ok(super::decode::Text::decode(bytes, file)?.into_lf())
}

/// Text hashes the same however it was saved, so that `core.autocrlf` does not count as an edit.
pub fn hash(bytes: &[u8]) -> String {
    hash_of(Sha256::new_with_prefix(super::decode::comparable(bytes)))
}

/// Tells any two contents apart, line ends included.
pub fn exact_hash(bytes: &[u8]) -> String {
    hash_of(Sha256::new_with_prefix(bytes))
}

pub(super) fn hash_of(hasher: Sha256) -> String {
    let mut first_half = [0; 16];
    first_half.copy_from_slice(&hasher.finalize()[..16]);
    format!("{:032x}", u128::from_be_bytes(first_half))
}

pub fn line_at(text: &str, offset: usize) -> usize {
    text.bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count()
        + 1
}

pub fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// At most `limit` characters, with an ellipsis where something was cut.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some(_) => text
            .chars()
            .take(limit.saturating_sub(1))
            .chain(['…'])
            .collect(),
        None => text.into(),
    }
}

/// The words, with one space between them and no line break.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Such as "a, b and 3 more".
pub fn first_few(names: &[impl Borrow<str>], limit: usize) -> String {
    match names.split_at_checked(limit) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The deepest nesting of brackets, quoted or not. It is a cheap way to refuse input before a
/// parser chokes on it.
pub fn bracket_depth(text: &str, opening: &[u8], closing: &[u8]) -> usize {
    let mut depth = 0_usize;
    let mut deepest = 0;
    for byte in text.bytes() {
        if opening.contains(&byte) {
            depth += 1;
            deepest = deepest.max(depth);
        } else if closing.contains(&byte) {
            depth = depth.saturating_sub(1);
        }
    }
    deepest
}

/// About four bytes of ASCII make a token, and so does one character of Japanese.
pub fn tokens(text: &str) -> usize {
    text.chars()
        .map(|c| if c >= '\u{3000}' { 4 } else { c.len_utf8() })
        .sum::<usize>()
        .div_ceil(4)
}

pub fn count_bytes(text: &str, wanted: u8) -> usize {
    memchr::memchr_iter(wanted, text.as_bytes()).count()
}
