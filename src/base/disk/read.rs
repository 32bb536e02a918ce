//! Reads files within the stated limits.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, bail};
use filetime::FileTime;
use foldhash::HashMap;

use super::{Blob, FILE_LIMIT, Fingerprint, TEXT_LIMIT, if_present, is_executable};
use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::base::parallel::locked;
use crate::base::{path, text};

/// A larger file is hashed piece by piece, and only when it is asked for.
const SMALL_FILE: u64 = 1 << 20;

/// What `stat` says of a file, with times in nanoseconds. All is zero for an absent file.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Stamp {
    pub size: u64,
    pub modified: u64,
    pub changed: u64,
    pub inode: u64,
}

impl Stamp {
    pub fn of(meta: &Metadata) -> Self {
        let nanos = |seconds: i64, rest: i64| {
            seconds
                .wrapping_mul(1_000_000_000)
                .wrapping_add(rest)
                .cast_unsigned()
        };
        let time = FileTime::from_last_modification_time(meta);
        let modified = nanos(time.unix_seconds(), time.nanoseconds().into());
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            (nanos(meta.ctime(), meta.ctime_nsec()), meta.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (modified, 0);
        Self {
            size: meta.len(),
            modified,
            changed,
            inode,
        }
    }
}

/// By path.
pub type Stamps = BTreeMap<String, Stamp>;

/// Each path that a reader has looked at, with the stamp that it had the first time. The paths are
/// plain text, which hashes faster.
#[derive(Default)]
struct Seen {
    inputs: HashMap<OsString, Stamp>,
    /// `None` until `Reader::end_of_inputs`.
    others: Option<HashMap<OsString, Stamp>>,
}

impl Seen {
    fn get(&self, path: &Path) -> Option<&Stamp> {
        let path = path.as_os_str();
        let later = || self.others.as_ref()?.get(path);
        self.inputs.get(path).or_else(later)
    }

    fn note(&mut self, path: &Path, stamp: Stamp) {
        let stamps = self.others.as_mut().unwrap_or(&mut self.inputs);
        stamps.entry(path.into()).or_insert(stamp);
    }
}

/// Reads files within the stated limits, and keeps what a run noticed while reading.
#[derive(Default)]
pub struct Reader {
    seen: Option<Mutex<Seen>>,
    warnings: Diagnostics,
    substitutes: Mutex<BTreeMap<PathBuf, Blob>>,
    ahead: Mutex<HashMap<OsString, (Metadata, Fingerprint)>>,
}

impl Reader {
    /// A reader that also notes the stamp of each path that it looks at.
    pub fn stamping() -> Self {
        Self {
            seen: Some(Mutex::default()),
            ..Self::default()
        }
    }

    /// `None` if it does not stamp, or has met a path that is not text.
    pub fn stamps(&self) -> Option<Stamps> {
        let seen = locked(self.seen.as_ref()?);
        // Of two stamps for one path the last is kept, which is the earlier.
        let all = seen.others.iter().flatten().chain(&seen.inputs);
        all.map(|(path, stamp)| Some((path.to_str()?.to_owned(), *stamp)))
            .collect()
    }

    /// Says that all that is read from now on is only compared, and nothing is made of it.
    pub fn end_of_inputs(&self) {
        if let Some(seen) = &self.seen {
            locked(seen).others.get_or_insert_default();
        }
    }

    pub fn is_input(&self, path: &Path) -> bool {
        let seen = self.seen.as_ref();
        seen.is_some_and(|seen| locked(seen).inputs.contains_key(path.as_os_str()))
    }

    pub fn is_stamping(&self) -> bool {
        self.seen.is_some()
    }

    /// Whether `path` is a file that is not as this reader first saw it. A file that it never looked
    /// at counts as unchanged, and so does one that is gone, since nothing of it can be lost.
    pub fn has_changed(&self, path: &Path) -> bool {
        let Some(seen) = &self.seen else {
            return false;
        };
        let now = match fs::metadata(path) {
            Ok(meta) if meta.is_file() => Stamp::of(&meta),
            _ => return false,
        };
        let real = path::resolve(path);
        let seen = locked(seen);
        [path, &real]
            .into_iter()
            .filter_map(|name| seen.get(name))
            .any(|then| *then != now)
    }

    pub fn warn(&self, warning: impl Into<Diagnostic>) {
        self.warnings.add(warning.into());
    }

    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        self.warnings.take()
    }

    /// `None` means absent. Unreadable is an error.
    pub fn stat(&self, path: &Path) -> Result<Option<Metadata>> {
        let meta = if_present(fs::metadata(path))
            .with_context(|| format!("cannot read {}", path.display()))?;
        self.note(path, meta.as_ref());
        Ok(meta)
    }

    fn note(&self, path: &Path, meta: Option<&Metadata>) {
        if let Some(seen) = &self.seen {
            locked(seen).note(path, meta.map(Stamp::of).unwrap_or_default());
        }
    }

    /// Takes now what `fingerprint` is going to be asked for. Any fault is left for that call.
    pub fn read_ahead(&self, path: PathBuf) {
        if let Some(found) = small_fingerprint(&path) {
            locked(&self.ahead).insert(path.into(), found);
        }
    }

    /// `None` means absent. Only a regular file within the limit has a fingerprint.
    pub fn fingerprint(&self, path: &Path) -> Result<Option<(Metadata, Option<Fingerprint>)>> {
        let ahead = locked(&self.ahead).remove(path.as_os_str());
        if let Some((meta, fingerprint)) = ahead.or_else(|| small_fingerprint(path)) {
            self.note(path, Some(&meta));
            return Ok(Some((meta, Some(fingerprint))));
        }
        let Some(meta) = self.stat(path)? else {
            return Ok(None);
        };
        let mut fingerprint = None;
        if meta.is_file() && meta.len() <= FILE_LIMIT {
            fingerprint = Some(Fingerprint::of_file(path, &meta)?);
        }
        Ok(Some((meta, fingerprint)))
    }

    /// Has `blob` give these bytes for a file that it has read, and that the run will replace.
    pub fn substitute(&self, path: PathBuf, bytes: Vec<u8>) {
        locked(&self.substitutes).insert(path, bytes.into());
    }

    /// The files below a folder that have a substitute, whether or not they are on the disk.
    pub fn substituted_in(&self, folder: &Path) -> Vec<PathBuf> {
        let substitutes = locked(&self.substitutes);
        let below = substitutes.keys().filter(|path| path.starts_with(folder));
        below.cloned().collect()
    }

    pub fn blob(&self, path: &Path, limit: u64) -> Result<Option<Blob>> {
        if let Some(blob) = locked(&self.substitutes).get(path) {
            return Ok(Some(blob.clone()));
        }
        match if_present(open_and_read(path, limit)) {
            Ok(found) => {
                self.note(path, found.as_ref().map(|(meta, _)| meta));
                found.map(|(_, blob)| blob).transpose()
            }
            // What `stat` says makes the better message.
            Err(_) => self
                .stat(path)?
                .map(|meta| read(path, &meta, limit))
                .transpose(),
        }
    }

    /// A file to read, with LF line ends.
    pub fn text(&self, path: &Path) -> Result<Option<String>> {
        self.blob(path, TEXT_LIMIT)?
            .map(|blob| text::decode(&blob.bytes, path.display()))
            .transpose()
    }

    /// A file that will be edited in place, and then saved as it was.
    pub fn editable(&self, path: &Path) -> Result<Option<Text>> {
        self.blob(path, TEXT_LIMIT)?
            .map(|blob| Text::decode(&blob.bytes, path.display()))
            .transpose()
    }
}

/// Refuses what is no regular file, or is too large.
pub(super) fn check(path: &Path, meta: &Metadata, limit: u64) -> Result<()> {
    if !meta.is_file() {
        let message = format!("{} is not a regular file", path.display());
        bail!(Diagnostic::new(Code::Invalid, message).help("move it away"));
    }
    if meta.len() > limit {
        let message = format!(
            "{} is larger than the limit of {} MiB",
            path.display(),
            limit >> 20
        );
        bail!(Diagnostic::new(Code::Limit, message).help("shrink it or move it away"));
    }

    Ok(())
}

/// The content of a file for which `Reader::stat` gave `meta`.
pub fn read(path: &Path, meta: &Metadata, limit: u64) -> Result<Blob> {
    check(path, meta, limit)?;
    File::open(path)
        .and_then(|file| content(file, meta, limit))
        .with_context(|| format!("cannot read {}", path.display()))
}

/// `None` for all but a small, regular file that can be read.
fn small_fingerprint(path: &Path) -> Option<(Metadata, Fingerprint)> {
    let (meta, blob) = open_and_read(path, SMALL_FILE).ok()?;
    Some((meta, Fingerprint::of_bytes(&blob.ok()?.bytes)))
}

/// To ask the open file what it is saves the system a second walk of the path.
fn open_and_read(path: &Path, limit: u64) -> io::Result<(Metadata, Result<Blob>)> {
    let mut options = File::options();
    // Otherwise a pipe would wait for a writer.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        rustix::fs::OFlags::NONBLOCK.bits().cast_signed(),
    );
    let file = options.read(true).open(path)?;
    let meta = file.metadata()?;
    let blob = match check(path, &meta, limit) {
        Ok(()) => Ok(content(file, &meta, limit)?),
        Err(refusal) => Err(refusal),
    };
    Ok((meta, blob))
}

fn content(file: File, meta: &Metadata, limit: u64) -> io::Result<Blob> {
    // Stopping at the known size saves the read that would only find the end.
    let size = if meta.len() == 0 { limit } else { meta.len() };
    let mut bytes = Vec::with_capacity(usize::try_from(meta.len()).unwrap_or_default());
    file.take(size).read_to_end(&mut bytes)?;

    let executable = is_executable(meta).unwrap_or_else(|| bytes.starts_with(b"#!"));
    Ok(Blob {
        bytes: bytes.into(),
        executable,
    })
}
