//! Embeds `packages/` and `facets/` as one sorted table, with a digest of both.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;
use std::{env, error::Error, fs};

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    // The table holds offsets instead of references. The loader then has nothing to relocate, and
    // every hook call starts sooner.
    let mut paths = String::new();
    let mut contents = String::new();
    let mut table = String::new();
    for name in file_names()? {
        let path = append(&mut paths, &name);
        let content = append(
            &mut contents,
            &fs::read_to_string(&name)?.replace("\r\n", "\n"),
        );
        write!(table, "({path:?}, {content:?}),")?;
    }

    let digest = Sha256::new()
        .chain_update(&paths)
        .chain_update(&contents)
        .finalize();
    let digest = u64::from_be_bytes(digest[..8].try_into()?);

    let out = env::var("OUT_DIR")?;
    let out = Path::new(&out);
    fs::write(out.join("paths"), paths)?;
    fs::write(out.join("contents"), contents)?;
    fs::write(out.join("table.rs"), format!("[{table}]"))?;
    println!("cargo::rustc-env=CATALOG_DIGEST={digest:016x}");
    Ok(())
}

fn file_names() -> Result<Vec<String>, walkdir::Error> {
    let mut names = Vec::new();
    for folder in ["packages", "facets"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in WalkDir::new(folder) {
            let entry = entry?;
            if entry.file_type().is_file() && !entry.file_name().to_string_lossy().starts_with('.')
            {
                names.push(entry.path().to_string_lossy().replace('\\', "/"));
            }
        }
    }
    names.sort();
    Ok(names)
}

/// Returns where in `whole` the part now stands.
fn append(whole: &mut String, part: &str) -> Range<usize> {
    let start = whole.len();
    whole.push_str(part);
    start..whole.len()
}
