//! Every read goes through `Reader`, so the stat cache knows all inputs. Every write is a rename.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result, anyhow, bail};
use filetime::FileTime;

use super::decode::Text;
use super::diagnostic::{Code, Diagnostic, Diagnostics, Location};
use super::parallel::locked;
use super::{path, text};

pub const TEXT_LIMIT: u64 = 8 << 20;
pub const FILE_LIMIT: u64 = 256 << 20;
pub const NESTING_LIMIT: usize = 64;
/// One fixed name for each folder: writers hold the project lock, and a rerun knows what to sweep.
pub const SCRATCH_NAME: &str = ".orchex.tmp";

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

/// What `stat` says of a file, in nanoseconds where it is a time. All zero for a file that is absent.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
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

/// Reads files within the stated limits, and keeps what a run noticed while reading.
#[derive(Default)]
pub struct Reader {
    stamps: Option<Mutex<HashMap<PathBuf, Stamp>>>,
    warnings: Diagnostics,
}

impl Reader {
    pub fn stamping() -> Self {
        Self {
            stamps: Some(Mutex::default()),
            ..Self::default()
        }
    }

    pub fn into_stamps(self) -> Option<HashMap<PathBuf, Stamp>> {
        self.stamps?.into_inner().ok()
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
        if let Some(stamps) = &self.stamps {
            locked(stamps)
                .entry(path.into())
                .or_insert(meta.as_ref().map(Stamp::of).unwrap_or_default());
        }
        Ok(meta)
    }

    pub fn blob(&self, path: &Path, limit: u64) -> Result<Option<Blob>> {
        self.stat(path)?
            .map(|meta| read(path, &meta, limit))
            .transpose()
    }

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

    #[deprecated = "use `editable`"]
    pub fn document(&self, path: &Path) -> Result<Option<String>> {
        let Some(blob) = self.blob(path, TEXT_LIMIT)? else {
            return Ok(None);
        };
        String::from_utf8(blob.bytes.into_owned())
            .map(Some)
            .map_err(|error| {
                let line = text::line_at(
                    &String::from_utf8_lossy(error.as_bytes()),
                    error.utf8_error().valid_up_to(),
                );
                anyhow!(
                    Diagnostic::new(Code::Encoding, "not UTF-8 text")
                        .at(Location::line(path.display(), line))
                        .help("save the file as UTF-8")
                )
            })
    }
}

/// The content of a file for which `Reader::stat` gave `meta`.
pub fn read(path: &Path, meta: &Metadata, limit: u64) -> Result<Blob> {
    if !meta.is_file() {
        bail!(
            Diagnostic::new(
                Code::Invalid,
                format!("{} is not a regular file", path.display())
            )
            .help("move it away")
        );
    }
    if meta.len() > limit {
        bail!(
            "{} is larger than the limit of {} MiB; shrink it or move it away",
            path.display(),
            limit >> 20
        );
    }
    let mut bytes = Vec::with_capacity(usize::try_from(meta.len())?);
    // Stopping at the known size saves the read that would only find the end.
    File::open(path)
        .and_then(|file| {
            file.take(if meta.len() == 0 { limit } else { meta.len() })
                .read_to_end(&mut bytes)
        })
        .with_context(|| format!("cannot read {}", path.display()))?;
    let executable = is_executable(meta).unwrap_or_else(|| bytes.starts_with(b"#!"));
    Ok(Blob {
        bytes: bytes.into(),
        executable,
    })
}

/// `None` where the platform has no executable bit.
#[cfg_attr(unix, expect(clippy::unnecessary_wraps))]
pub fn is_executable(meta: &Metadata) -> Option<bool> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::mode(meta) & 0o100 != 0);
    #[cfg(not(unix))]
    return (_ = meta, None).1;
}

pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}

/// The real file behind `path`, unless that is one of the user's `*.local.*` files.
pub fn writable(path: &Path) -> Result<PathBuf> {
    let real = path::resolve(path);
    if [path, &real]
        .iter()
        .filter_map(|path| path.file_name())
        .any(|name| path::is_local(&name.to_string_lossy()))
    {
        bail!(
            "{} leads to a *.local.* file, which orchex never writes; make it a file of its own",
            path.display()
        );
    }
    Ok(real)
}

/// Replaces a file whole, through any symlink, keeping its permissions.
/// `durable` is for the user's own content: a rerun could not rebuild it after a power cut, and it stays executable.
pub fn write(path: &Path, blob: &Blob, durable: bool) -> Result<()> {
    let real = writable(path)?;
    let scratch = real.with_file_name(SCRATCH_NAME);
    let attempt = || -> io::Result<()> {
        fs::create_dir_all(real.parent().unwrap_or(&real))?;
        if_present(fs::remove_file(&scratch))?;
        let mut file = File::create_new(&scratch)?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            let mode = fs::metadata(&real)
                .or_else(|_| file.metadata())?
                .permissions()
                .mode();
            let mode = match (blob.executable, mode & 0o100 != 0) {
                (true, false) => mode | (mode & 0o444) >> 2,
                (false, true) if !durable => mode & !0o111,
                _ => mode,
            };
            file.set_permissions(fs::Permissions::from_mode(mode))?;
        }
        file.write_all(&blob.bytes)?;
        if durable {
            file.sync_all()?;
        }
        drop(file);
        fs::rename(&scratch, &real)
    };
    attempt()
        .inspect_err(|_| _ = fs::remove_file(&scratch))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Opens a file of state or log, first making its folder, for the owner alone, if that turns out to be missing.
pub fn in_private_folder(folder: &Path, open: impl Fn() -> io::Result<File>) -> io::Result<File> {
    if let Some(file) = if_present(open())? {
        return Ok(file);
    }
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    open()
}
