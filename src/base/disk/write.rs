//! Writes files so that a crash leaves either the old content or the new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::{Blob, if_present};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::path;

/// One name serves a whole folder, since writers hold a lock. A rerun then knows what to sweep up.
pub const SCRATCH_NAME: &str = ".orchex.tmp";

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

/// Replaces a file whole, through any symlink, keeping its permissions.
///
/// `durable` is for the user's own content, which a rerun could not rebuild after a power cut.
/// Such a file is flushed to the disk, and never loses its executable bit.
pub fn write(path: &Path, blob: &Blob, durable: bool) -> Result<()> {
    let real = writable(path)?;
    let scratch = real.with_file_name(SCRATCH_NAME);
    let written = replace(&real, &scratch, blob, durable);
    if written.is_err() {
        _ = fs::remove_file(&scratch);
    }
    written.with_context(|| format!("cannot write {}", path.display()))
}

fn replace(real: &Path, scratch: &Path, blob: &Blob, durable: bool) -> io::Result<()> {
    fs::create_dir_all(real.parent().unwrap_or(real))?;
    if_present(fs::remove_file(scratch))?;

    let mut file = File::create_new(scratch)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let meta = fs::metadata(real).or_else(|_| file.metadata())?;
        let mode = meta.permissions().mode();
        let was_executable = mode & 0o100 != 0;
        let mode = match (blob.executable, was_executable) {
            // Whoever may read the file may now run it.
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

    fs::rename(scratch, real)
}

/// Opens a file of state or log. If its folder is missing, that is made, for the owner alone.
pub fn in_private_folder(folder: &Path, open: impl Fn() -> io::Result<File>) -> io::Result<File> {
    if let Some(file) = if_present(open())? {
        return Ok(file);
    }
    fs::create_dir_all(folder)?;
    #[cfg(unix)]
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    open()
}
