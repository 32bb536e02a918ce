//! The `@path` imports in instruction files.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::decode::Text;
use crate::base::disk::{Reader, TEXT_LIMIT};
use crate::base::{markdown, path};

const DEPTH_LIMIT: usize = 5;

pub struct Import {
    /// Counted from 1.
    pub line: usize,
    pub path: String,
}

/// Those that a client follows: none in code or in a comment.
pub fn imports(source: &str) -> Vec<Import> {
    let mut found = Vec::new();
    for (text, line) in markdown::prose(source).lines().zip(1..) {
        for word in text
            .split_whitespace()
            .filter_map(|word| word.strip_prefix('@'))
        {
            let path = word.trim_end_matches(['.', ',', ';', ':', ')']);
            if !path.is_empty() {
                found.push(Import {
                    line,
                    path: path.into(),
                });
            }
        }
    }
    found
}

/// The real paths of these files, and of all that they import.
pub fn follow(files: &[PathBuf], reader: &Reader) -> Result<Vec<PathBuf>> {
    let mut loaded = Vec::new();
    for file in files {
        visit(file, 0, reader, &mut loaded)?;
    }
    Ok(loaded)
}

fn visit(file: &Path, depth: usize, reader: &Reader, loaded: &mut Vec<PathBuf>) -> Result<()> {
    let real = path::resolve(file);
    if depth > DEPTH_LIMIT || loaded.contains(&real) {
        return Ok(());
    }
    loaded.push(real);
    if !reader.stat(file)?.is_some_and(|meta| meta.is_file()) {
        return Ok(());
    }
    let Some(blob) = reader.blob(file, TEXT_LIMIT)? else {
        return Ok(());
    };
    // A client reads any file as UTF-8, and so finds no import in one of another encoding.
    let text = Text::lossy(&blob.bytes)
        .require_utf8(file.display())
        .unwrap_or_default();
    for import in imports(&text.content) {
        // Personal files differ between teammates, and must not shape what is committed.
        let is_personal = import.path.starts_with(['~', '/']) || path::is_local(&import.path);
        if !is_personal {
            visit(
                &file.with_file_name("").join(import.path),
                depth + 1,
                reader,
                loaded,
            )?;
        }
    }
    Ok(())
}
