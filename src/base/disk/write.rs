//! Writes files so that a crash leaves either the old content or the new.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, Seek};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail};

use super::{FileData, if_present};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path;

const SCRATCH_START: &str = ".orchex.";
const SCRATCH_END: &str = ".tmp";

/// Whether this is the name of a half-written file.
pub fn is_scratch(name: &OsStr) -> bool {
    name.to_str()
        .is_some_and(|name| name.starts_with(SCRATCH_START) && name.ends_with(SCRATCH_END))
}

/// Projects that hold different locks can still share a folder, so no two writers use one name.
fn scratch_name() -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let number = COUNT.fetch_add(1, Ordering::Relaxed);
    format!(
        "{SCRATCH_START}{}-{number}{SCRATCH_END}",
        std::process::id()
    )
}

/// The real file behind `path`, unless that is one of the user's `*.local.*` files.
pub fn writable(path: &Path) -> Result<PathBuf> {
    let real = path::resolve(path);
    if [path, &real]
        .iter()
        .filter_map(|path| path.file_name())
        .any(|name| path::is_local(&name.to_string_lossy()))
    {
        let message = format!(
            "{} leads to a *.local.* file, which orchex never writes",
            path.display()
        );
        bail!(Diagnostic::new(Code::Refused, message).help("make it a file of its own"));
    }
    Ok(real)
}

/// Replaces a file whole, through any symlink. It keeps its owner and its mode.
///
/// `durable` is for the user's own content, which a rerun could not rebuild after a power cut.
/// Such a file is flushed to the disk, and never loses its executable bit.
pub fn write(path: &Path, data: &FileData, durable: bool) -> Result<()> {
    Staged::new(path, data, durable)?.commit()
}

/// New content that lies complete beside its file. Dropping it leaves the file as it was.
pub struct Staged {
    shown: PathBuf,
    real: PathBuf,
    scratch: PathBuf,
    /// Only root can give a file away, so a rename would make another user's file ours.
    has_wrong_owner: bool,
}

impl Staged {
    /// See `write`.
    pub fn new(path: &Path, data: &FileData, durable: bool) -> Result<Self> {
        Self::with_access_of(path, path, data, durable)
    }

    /// The same, with the owner and mode of `model`, if that exists.
    pub fn with_access_of(
        model: &Path,
        path: &Path,
        data: &FileData,
        durable: bool,
    ) -> Result<Self> {
        let real = writable(path)?;
        let mut staged = Self {
            shown: path.into(),
            scratch: real.with_file_name(scratch_name()),
            real,
            has_wrong_owner: false,
        };
        let old = fs::metadata(model).ok().filter(Metadata::is_file);
        staged
            .fill(old.as_ref(), data, durable)
            .with_context(|| staged.attempt())?;
        Ok(staged)
    }

    pub fn commit(self) -> Result<()> {
        if self.has_wrong_owner
            && let Ok(file) = File::options().write(true).open(&self.real)
        {
            return self.copy_into(file).with_context(|| self.attempt());
        }
        fs::rename(&self.scratch, &self.real).with_context(|| self.attempt())
    }

    fn attempt(&self) -> String {
        format!("cannot write {}", self.shown.display())
    }

    #[cfg_attr(
        not(unix),
        expect(unused_variables, reason = "only Unix has modes to carry over")
    )]
    fn fill(&mut self, old: Option<&Metadata>, data: &FileData, durable: bool) -> io::Result<()> {
        fs::create_dir_all(self.real.parent().unwrap_or(&self.real))?;
        if_present(fs::remove_file(&self.scratch))?;

        let mut options = File::options();
        options.write(true).create_new(true);
        // Nobody else may open the copy of a private file before it has that file's mode.
        #[cfg(unix)]
        if old.is_some() {
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        let mut file = options.open(&self.scratch)?;
        #[cfg(unix)]
        self.set_access(&file, old, data.is_executable(), durable)?;

        data.write_to(&mut file)?;
        if durable {
            file.sync_all()?;
        }
        Ok(())
    }

    #[cfg(unix)]
    fn set_access(
        &mut self,
        file: &File,
        old: Option<&Metadata>,
        executable: bool,
        durable: bool,
    ) -> io::Result<()> {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

        let new = file.metadata()?;
        let old = old.unwrap_or(&new);
        if (old.uid(), old.gid()) != (new.uid(), new.gid()) {
            self.has_wrong_owner = fchown(file, Some(old.uid()), Some(old.gid())).is_err();
        }
        let was_executable = old.mode() & 0o100 != 0;
        let mode = match (executable, was_executable) {
            // Whoever may read the file may now run it.
            (true, false) => old.mode() | (old.mode() & 0o444) >> 2,
            (false, true) if !durable => old.mode() & !0o111,
            _ => old.mode(),
        };
        if mode != new.mode() {
            file.set_permissions(fs::Permissions::from_mode(mode))?;
        }
        Ok(())
    }

    /// Unlike a rename, this is not one step. The staged copy stays whole until it is done.
    fn copy_into(&self, mut file: File) -> io::Result<()> {
        io::copy(&mut File::open(&self.scratch)?, &mut file)?;
        let length = file.stream_position()?;
        file.set_len(length)?;
        file.sync_all()
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.scratch);
    }
}

/// Makes a folder that only its owner can enter.
pub fn private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

/// Opens a file of state or log. If its folder is missing, that is made, for the owner alone.
pub fn in_private_folder(folder: &Path, open: impl Fn() -> io::Result<File>) -> io::Result<File> {
    if let Some(file) = if_present(open())? {
        return Ok(file);
    }
    private_folder(folder)?;
    open()
}
