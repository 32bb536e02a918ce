//! Embeds `packages/` and `facets/` as one sorted table, with a digest that tells two catalogs apart.

use std::fmt::Write;
use std::path::Path;
use std::{env, error::Error, fs};

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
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

    // Offsets instead of references: the loader has nothing to relocate, and every hook call starts sooner.
    let (mut paths, mut contents, mut table) = (String::new(), Vec::new(), String::new());
    for name in names {
        let text = fs::read_to_string(&name)?.replace("\r\n", "\n");
        let (path_at, content_at) = (paths.len(), contents.len());
        paths += &name;
        contents.extend(text.bytes());
        write!(
            table,
            "({path_at}..{}, {content_at}..{}),",
            paths.len(),
            contents.len()
        )?;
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
