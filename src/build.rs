//! Embeds `packages/` and `facets/` as one sorted table, with a digest of both, and links the
//! binary for a quick start.

use std::collections::BTreeMap;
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
    let mut digest = Sha256::new();
    for (name, text) in with_parsed_config(files()?)? {
        digest.update([&name, "\0", &text, "\0"].concat());
        let path = append(&mut paths, &name);
        let content = append(&mut contents, &text);
        write!(table, "({path:?}, {content:?}),")?;
    }
    let digest = u64::from_be_bytes(digest.finalize()[..8].try_into()?);

    let out = env::var("OUT_DIR")?;
    let out = Path::new(&out);
    fs::write(out.join("paths"), paths)?;
    fs::write(out.join("contents"), contents)?;
    fs::write(out.join("table.rs"), format!("[{table}]"))?;
    println!("cargo::rustc-env=CATALOG_DIGEST={digest:016x}");
    link_for_quick_start()?;
    keep_startup_code_together(out)
}

/// With glibc, a quarter of a hook call would go to the dynamic loader: it would copy and relocate
/// ninety pages of pointers, and load the unwinder. The price is that the program's own code lies at
/// a fixed address. That of the libraries, the heap and the stack stays random.
fn link_for_quick_start() -> Result<(), Box<dyn Error>> {
    let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    if env::var("TARGET")?.ends_with("-linux-gnu") && !features.contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
    }
    Ok(())
}

/// A hook runs a tenth of the program. Spread over all of it, that code would take a page fault for
/// every few functions. `tests/bench/startup.py` makes the list.
fn keep_startup_code_together(out: &Path) -> Result<(), Box<dyn Error>> {
    // mold and gold, which a user may have chosen, do not know `INSERT`.
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS")?;
    let has_own_linker = env::var_os("RUSTC_LINKER").is_some() || flags.contains("link");
    if has_own_linker
        || env::var("CARGO_CFG_TARGET_OS")? != "linux"
        || env::var("PROFILE")? != "release"
    {
        return Ok(());
    }
    let mut script = String::from("SECTIONS { .text.startup_code : {\n");
    for function in include_str!("startup.txt").split_whitespace() {
        writeln!(script, "*(.text.{function} .text.unlikely.{function})")?;
    }
    script.push_str("} } INSERT BEFORE .text;\n");
    let file = out.join("startup.ld");
    fs::write(&file, script)?;
    println!("cargo::rustc-link-arg-bins=-T{}", file.display());
    Ok(())
}

/// The text of each file, by its path.
fn files() -> Result<BTreeMap<String, String>, Box<dyn Error>> {
    let mut files = BTreeMap::new();
    for folder in ["packages", "facets"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in WalkDir::new(folder) {
            let entry = entry?;
            if entry.file_type().is_file() && !entry.file_name().to_string_lossy().starts_with('.')
            {
                let name = entry.path().to_string_lossy().replace('\\', "/");
                let text = fs::read_to_string(entry.path())?.replace("\r\n", "\n");
                files.insert(name, text);
            }
        }
    }
    Ok(files)
}

/// Adds each config file as JSON, below `parsed/`. A hook reads that in a fraction of the time.
fn with_parsed_config(
    mut files: BTreeMap<String, String>,
) -> Result<BTreeMap<String, String>, Box<dyn Error>> {
    for (name, text) in files.clone() {
        let is_yaml = Path::new(&name).extension().is_some_and(|it| it == "yaml");
        if is_yaml && name.starts_with("packages/") && name.contains("/config/") {
            let value: serde_json::Value = serde_yaml::from_str(&text)?;
            files.insert(format!("parsed/{name}"), value.to_string());
        }
    }
    Ok(files)
}

/// Returns where in `whole` the part now stands.
fn append(whole: &mut String, part: &str) -> Range<usize> {
    let start = whole.len();
    whole.push_str(part);
    start..whole.len()
}
