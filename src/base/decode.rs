//! The one place where a file's bytes become text. No other code sees a byte order mark.

use std::borrow::Cow;
use std::fmt::Display;

use anyhow::{Result, bail};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::diagnostic::{Code, Diagnostic, Location};
use super::text;

const BOM: &str = "\u{feff}";

/// The text of a file, and how it was saved, so that an edit can be saved the same way.
#[derive(Clone, Default, PartialEq)]
pub struct Text {
    /// With its own line ends.
    pub content: String,
    /// The encoding that the file's byte order mark names, if it has one.
    mark: Option<&'static Encoding>,
}

impl Text {
    pub fn decode(bytes: &[u8], file: impl Display) -> Result<Self> {
        let (content, encoding, is_malformed) = UTF_8.decode(bytes);
        if is_malformed {
            // UTF-8 may hold a real U+FFFD before the stray byte, so it is asked for the place.
            let offset = if encoding == UTF_8 {
                let body = bytes.strip_prefix(BOM.as_bytes()).unwrap_or(bytes);
                Encoding::utf8_valid_up_to(body)
            } else {
                content.find(char::REPLACEMENT_CHARACTER).unwrap_or(0)
            };
            bail!(not_utf8(file, text::line_at(&content, offset)));
        }
        Ok(Self::new(content, bytes))
    }

    /// The same. Plain UTF-8 stays where it is, which counts when thousands of files are read.
    pub fn from_vec(bytes: Vec<u8>, file: impl Display) -> Result<Self> {
        match String::from_utf8(bytes) {
            Ok(content) if !content.starts_with(BOM) => Ok(Self {
                content,
                mark: None,
            }),
            Ok(marked) => Self::decode(marked.as_bytes(), file),
            Err(other) => Self::decode(other.as_bytes(), file),
        }
    }

    /// For input in which one stray byte must not hide the rest.
    pub fn lossy(bytes: &[u8]) -> Self {
        Self::new(UTF_8.decode(bytes).0, bytes)
    }

    fn new(content: Cow<str>, bytes: &[u8]) -> Self {
        Self {
            content: content.into_owned(),
            mark: Encoding::for_bom(bytes).map(|(encoding, _)| encoding),
        }
    }

    pub fn has_bom(&self) -> bool {
        self.mark.is_some()
    }

    /// For a file that other programs read too, which may know no other encoding.
    pub fn require_utf8(self, file: impl Display) -> Result<Self> {
        if self.mark.is_some_and(|encoding| encoding != UTF_8) {
            bail!(not_utf8(file, 1));
        }
        Ok(self)
    }

    /// The content with LF line ends, for reading.
    pub fn into_lf(self) -> String {
        if has_cr(self.content.as_bytes()) {
            self.content.replace("\r\n", "\n")
        } else {
            self.content
        }
    }

    /// The bytes of `edited`, saved as this text was.
    pub fn encode(&self, edited: &str) -> Vec<u8> {
        let Some(encoding) = self.mark else {
            return edited.into();
        };
        let marked = [BOM, edited].concat();
        if encoding == UTF_16LE {
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if encoding == UTF_16BE {
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            marked.into()
        }
    }
}

/// UTF-8 text without its mark and with LF line ends. Any other bytes stay as they are.
pub fn comparable(bytes: &[u8]) -> Cow<'_, [u8]> {
    if !has_cr(bytes) && !bytes.starts_with(BOM.as_bytes()) {
        return Cow::Borrowed(bytes);
    }
    match str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => {
            let plain = without_mark(text).replace("\r\n", "\n");
            Cow::Owned(plain.into_bytes())
        }
        _ => Cow::Borrowed(bytes),
    }
}

/// The same as `Text::lossy(bytes).into_lf()`, without a copy of text that is so already.
pub fn readable(bytes: &[u8]) -> Cow<'_, str> {
    let text = UTF_8.decode(bytes).0;
    if has_cr(text.as_bytes()) {
        return text.replace("\r\n", "\n").into();
    }
    text
}

fn has_cr(bytes: &[u8]) -> bool {
    memchr::memchr(b'\r', bytes).is_some()
}

pub fn without_mark(text: &str) -> &str {
    text.trim_start_matches(BOM)
}

fn not_utf8(file: impl Display, line: usize) -> Diagnostic {
    Diagnostic::new(Code::Encoding, "not UTF-8 text")
        .at(Location::line(file, line))
        .help("save the file as UTF-8")
}
