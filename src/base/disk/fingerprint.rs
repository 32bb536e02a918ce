//! What a plan needs to know of a file's content, taken without holding a large file in memory.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};

use crate::base::{decode, text};

const CHUNK: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fingerprint {
    /// As `text::hash` gives it.
    pub hash: String,
    pub shebang: Shebang,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shebang {
    Absent,
    /// Unix cannot run `#!/bin/sh\r`.
    Broken,
    Working,
}

impl Shebang {
    pub fn of(start: &[u8]) -> Self {
        let mut first_line = start.iter().take_while(|byte| **byte != b'\n');
        if !start.starts_with(b"#!") {
            Self::Absent
        } else if first_line.any(|byte| *byte == b'\r') {
            Self::Broken
        } else {
            Self::Working
        }
    }
}

impl Fingerprint {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self {
            hash: text::hash(bytes),
            shebang: Shebang::of(bytes),
        }
    }

    /// Of a file for which `Reader::stat` gave `meta`.
    pub fn of_file(path: &Path, meta: &Metadata) -> Result<Self> {
        super::read::check(path, meta, super::FILE_LIMIT)?;
        if meta.len() <= CHUNK as u64 {
            return Ok(Self::of_bytes(
                &super::read(path, meta, CHUNK as u64)?.bytes,
            ));
        }
        File::open(path)
            .and_then(|file| Self::of_stream(file, CHUNK))
            .with_context(|| format!("cannot read {}", path.display()))
    }

    /// Whether the content is text shows only at its end, so it is hashed both ways until then.
    fn of_stream(mut input: impl Read, chunk_size: usize) -> io::Result<Self> {
        let mut as_bytes = Sha256::new();
        let mut as_text = Some(TextHasher::default());
        let mut shebang = None;
        let mut chunk = Vec::with_capacity(chunk_size);
        while input
            .by_ref()
            .take(chunk_size as u64)
            .read_to_end(&mut chunk)?
            > 0
        {
            shebang.get_or_insert_with(|| Shebang::of(&chunk));
            as_bytes.update(&chunk);
            as_text = as_text.and_then(|hasher| hasher.add(&chunk));
            chunk.clear();
        }
        let hasher = as_text.and_then(TextHasher::finish).unwrap_or(as_bytes);
        Ok(Self {
            hash: text::hash_of(hasher),
            shebang: shebang.unwrap_or(Shebang::Absent),
        })
    }
}

/// Hashes text as `decode::comparable` would give it. Each step is `None` if it is not text.
#[derive(Default)]
struct TextHasher {
    hasher: Sha256,
    /// Half a character, or a CR that may be half a line end.
    held_back: Vec<u8>,
    has_begun: bool,
}

impl TextHasher {
    fn add(mut self, chunk: &[u8]) -> Option<Self> {
        let bytes = [&self.held_back, chunk].concat();
        let whole = match str::from_utf8(&bytes) {
            Ok(text) => text,
            Err(cut) if cut.error_len().is_none() => {
                str::from_utf8(&bytes[..cut.valid_up_to()]).ok()?
            }
            Err(_) => return None,
        };
        if whole.contains('\0') {
            return None;
        }
        let mut ready = whole.strip_suffix('\r').unwrap_or(whole);
        self.held_back = bytes[ready.len()..].into();
        if !self.has_begun {
            ready = decode::without_mark(ready);
            self.has_begun = !ready.is_empty();
        }
        self.hasher.update(ready.replace("\r\n", "\n"));
        Some(self)
    }

    fn finish(self) -> Option<Sha256> {
        let rest = str::from_utf8(&self.held_back).ok()?;
        Some(self.hasher.chain_update(rest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_hashes_as_its_bytes_do_wherever_it_is_cut() {
        let pieces: [&[u8]; 8] = [
            b"a",
            b"\r",
            b"\n",
            b"\r\n",
            "\u{feff}".as_bytes(),
            "é".as_bytes(),
            b"\0",
            b"\xe3",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let kinds = random.usize(6..=8);
            let bytes: Vec<u8> = (0..random.usize(..8))
                .flat_map(|_| pieces[random.usize(..kinds)])
                .copied()
                .collect();
            let streamed = Fingerprint::of_stream(&*bytes, random.usize(1..5)).unwrap();
            assert_eq!(streamed.hash, text::hash(&bytes), "{bytes:?}");
        }
    }
}
