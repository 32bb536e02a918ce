//! Files on disk. What a sync depends on is read through `Reader`, so that the stat cache knows
//! every input. A file is written by renaming a finished copy over it.

mod data;
mod fingerprint;
mod read;
mod write;

use std::borrow::Cow;
use std::fs::Metadata;
use std::io::{self, ErrorKind};

pub use data::FileData;
pub use fingerprint::{Fingerprint, Shebang};
pub use read::{Reader, Stamp, Stamps, read};
pub use write::{Staged, in_private_folder, is_scratch, private_folder, writable, write};

pub const TEXT_LIMIT: u64 = 8 << 20;
pub const FILE_LIMIT: u64 = 256 << 20;
pub const NESTING_LIMIT: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blob {
    pub bytes: Cow<'static, [u8]>,
    pub executable: bool,
}

impl From<String> for Blob {
    fn from(text: String) -> Self {
        Self {
            bytes: text.into_bytes().into(),
            executable: false,
        }
    }
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self {
            bytes: bytes.into(),
            executable: false,
        }
    }
}

/// `None` where the platform has no executable bit.
#[cfg(unix)]
#[expect(clippy::unnecessary_wraps)]
pub fn is_executable(meta: &Metadata) -> Option<bool> {
    Some(std::os::unix::fs::MetadataExt::mode(meta) & 0o100 != 0)
}

#[cfg(not(unix))]
pub fn is_executable(_: &Metadata) -> Option<bool> {
    None
}

/// Tells a file that is absent, which is `None`, from one that cannot be used.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}
