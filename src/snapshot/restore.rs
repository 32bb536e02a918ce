//! Puts the files of a snapshot back.

use std::fs;
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::symlink as link;
#[cfg(windows)]
use std::os::windows::fs::symlink_file as link;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Serialize;
use tempfile::NamedTempFile;

use super::store::{Saved, Snapshot, Store, describe};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{path, text};

#[derive(Serialize)]
pub struct Restoration {
    pub id: u64,
    /// The files that were gone, and those that had other content.
    pub created: Vec<String>,
    pub replaced: Vec<String>,
    /// The snapshot that holds what was replaced.
    pub saved_as: Option<u64>,
}

/// `paths` are files or folders from the project's root; without any, all. Without `id`, it takes
/// the latest snapshot that has one of them.
pub fn restore(
    store: &Store,
    id: Option<u64>,
    paths: &[PathBuf],
    dry_run: bool,
) -> Result<Restoration> {
    let snapshot = choose(store, id, paths)?;
    let _lock = if dry_run { None } else { Some(store.lock()?) };
    let mut done = Restoration {
        id: snapshot.id,
        created: Vec::new(),
        replaced: Vec::new(),
        saved_as: None,
    };
    let mut writes = Vec::new();
    for saved in snapshot.files.iter().filter(|it| is_named(it, paths)) {
        let file = place_of(store, saved)?;
        let list = match describe(&store.root, &file) {
            Ok((now, _)) if now == *saved => continue,
            _ if file.symlink_metadata().is_ok() => &mut done.replaced,
            _ => &mut done.created,
        };
        list.push(saved.path.clone());
        let content = fs::read(store.object(&saved.hash)).ok();
        let content = content.filter(|it| text::exact_hash(it) == saved.hash);
        writes.push((
            file,
            saved,
            content.with_context(|| format!("the saved copy of {} is damaged", saved.path))?,
        ));
    }
    if dry_run {
        return Ok(done);
    }

    if !done.replaced.is_empty() {
        let files: Vec<PathBuf> = done.replaced.iter().map(|it| store.root.join(it)).collect();
        let command = format!("orchex snapshot restore {}", snapshot.id);
        done.saved_as = Some(store.save(&files, &command, true)?);
    }
    for (file, saved, content) in writes {
        write(&file, saved, &content)
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(done)
}

fn is_named(saved: &Saved, paths: &[PathBuf]) -> bool {
    paths.is_empty()
        || paths
            .iter()
            .any(|path| Path::new(&saved.path).starts_with(path))
}

fn choose(store: &Store, id: Option<u64>, paths: &[PathBuf]) -> Result<Snapshot> {
    // Otherwise a restore that is repeated would undo itself.
    let is_meant = |it: &Snapshot| id.map_or(!it.is_from_restore, |id| it.id == id);
    let has_path = |it: &Snapshot| it.files.iter().any(|file| is_named(file, paths));
    let Some(found) = store
        .all()
        .into_iter()
        .find(|it| is_meant(it) && has_path(it))
    else {
        let which = id.map_or("no snapshot".into(), |id| format!("no snapshot {id}"));
        let with = paths
            .first()
            .map(|it| format!(" with {}", it.display()))
            .unwrap_or_default();
        let help = "`orchex snapshot list` shows what there is; what git has is not saved again";
        bail!(Diagnostic::new(Code::Missing, format!("this project has {which}{with}")).help(help));
    };
    Ok(found)
}

fn place_of(store: &Store, saved: &Saved) -> Result<PathBuf> {
    let inner = Path::new(&saved.path);
    let file = store.root.join(inner);
    let folder = path::resolve(file.parent().unwrap_or(&store.root));
    let is_plain = inner
        .components()
        .all(|part| matches!(part, Component::Normal(_)));
    let obstacle = if !is_plain || !folder.starts_with(&store.root) {
        "it would lie outside the project"
    } else if file.symlink_metadata().is_ok_and(|meta| meta.is_dir()) {
        "a folder is in its place"
    } else if folder.ancestors().any(Path::is_file) {
        "a file is in the place of its folder"
    } else {
        return Ok(file);
    };
    let message = format!("cannot restore {}: {obstacle}", saved.path);
    bail!(
        Diagnostic::new(Code::Conflict, message)
            .help("move that away, or name other files with `--path`")
    )
}

/// Not through orchex's own writer, which refuses `*.local.*` files: these are the user's, given back.
fn write(file: &Path, saved: &Saved, content: &[u8]) -> io::Result<()> {
    let folder = file.parent().ok_or(io::ErrorKind::NotFound)?;
    fs::create_dir_all(folder)?;
    if saved.is_link {
        _ = fs::remove_file(file);
        return link(&*String::from_utf8_lossy(content), file);
    }
    let mut new = NamedTempFile::new_in(folder)?;
    new.write_all(content)?;
    #[cfg(unix)]
    new.as_file()
        .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(saved.mode))?;
    new.persist(file)?;
    Ok(())
}
