//! The content of a file that is to be written. A large one stays in its source until then.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::Result;

use super::{Blob, FILE_LIMIT, Fingerprint, Reader, Shebang, Stamp, TEXT_LIMIT};
use crate::base::text;

/// Up to this size, a second read would cost more than the memory does.
const KEPT_IN_MEMORY: u64 = 16 << 10;

/// Cheap to clone, since several clients may get the same file.
#[derive(Clone)]
pub enum FileData {
    Memory(Arc<HeldFile>),
    Source(Arc<SourceFile>),
}

pub struct HeldFile {
    blob: Blob,
    /// Taken once, however many clients get the file.
    hash: OnceLock<String>,
}

#[derive(Clone)]
pub struct SourceFile {
    path: PathBuf,
    stamp: Stamp,
    executable: bool,
    fingerprint: Fingerprint,
}

impl Reader {
    /// A file to copy. `None` means absent.
    pub fn data(&self, path: &Path) -> Result<Option<FileData>> {
        let Some(meta) = self.stat(path)? else {
            return Ok(None);
        };
        if meta.len() <= KEPT_IN_MEMORY {
            return Ok(Some(super::read(path, &meta, FILE_LIMIT)?.into()));
        }
        let fingerprint = Fingerprint::of_file(path, &meta)?;
        let executable =
            super::is_executable(&meta).unwrap_or(fingerprint.shebang != Shebang::Absent);
        let file = SourceFile {
            path: path.into(),
            stamp: Stamp::of(&meta),
            executable,
            fingerprint,
        };
        Ok(Some(FileData::Source(file.into())))
    }
}

impl FileData {
    pub fn in_memory(&self) -> Option<&Blob> {
        match self {
            Self::Memory(file) => Some(&file.blob),
            Self::Source(_) => None,
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Memory(file) => file.blob.bytes.len() as u64,
            Self::Source(file) => file.stamp.size,
        }
    }

    pub fn is_executable(&self) -> bool {
        match self {
            Self::Memory(file) => file.blob.executable,
            Self::Source(file) => file.executable,
        }
    }

    pub fn hash(&self) -> String {
        match self {
            Self::Memory(file) => file
                .hash
                .get_or_init(|| text::hash(&file.blob.bytes))
                .clone(),
            Self::Source(file) => file.fingerprint.hash.clone(),
        }
    }

    pub fn shebang(&self) -> Shebang {
        match self {
            Self::Memory(file) => Shebang::of(&file.blob.bytes),
            Self::Source(file) => file.fingerprint.shebang,
        }
    }

    /// The same content, with or without the executable bit.
    #[must_use]
    pub fn with_executable(self, executable: bool) -> Self {
        match self {
            _ if self.is_executable() == executable => self,
            Self::Memory(file) => Blob {
                executable,
                ..file.blob.clone()
            }
            .into(),
            Self::Source(file) => Self::Source(Arc::new(SourceFile {
                executable,
                ..Arc::unwrap_or_clone(file)
            })),
        }
    }

    /// The bytes, to show or to search. `None` for a file that is too large to be text.
    pub fn load(&self) -> Result<Option<Cow<'_, Blob>>> {
        match self {
            Self::Memory(file) => Ok(Some(Cow::Borrowed(&file.blob))),
            Self::Source(file) if file.stamp.size > TEXT_LIMIT => Ok(None),
            Self::Source(file) => {
                let blob = Reader::default().blob(&file.path, TEXT_LIMIT)?;
                Ok(blob.map(|blob| {
                    Cow::Owned(Blob {
                        executable: file.executable,
                        ..blob
                    })
                }))
            }
        }
    }

    pub(super) fn write_to(&self, target: &mut File) -> io::Result<()> {
        let file = match self {
            Self::Memory(file) => return target.write_all(&file.blob.bytes),
            Self::Source(file) => file,
        };
        let mut source = File::open(&file.path)?;
        io::copy(&mut source, target)?;
        // Otherwise the lock would record a hash that the copy does not have.
        if Stamp::of(&source.metadata()?) != file.stamp {
            return Err(io::Error::other(format!(
                "{} changed while it was copied",
                file.path.display()
            )));
        }
        Ok(())
    }
}

impl PartialEq for FileData {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Memory(one), Self::Memory(other)) => {
                Arc::ptr_eq(one, other) || one.blob == other.blob
            }
            _ => self.hash() == other.hash() && self.is_executable() == other.is_executable(),
        }
    }
}

impl<T: Into<Blob>> From<T> for FileData {
    fn from(content: T) -> Self {
        Self::Memory(Arc::new(HeldFile {
            blob: content.into(),
            hash: OnceLock::new(),
        }))
    }
}
