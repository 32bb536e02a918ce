//! Teammates with different versions of orchex must not undo each other's syncs.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::support::Sandbox;
use crate::support::team::*;

/// A project as another version left it, and a built-in file that this version wrote otherwise if
/// `differs`.
fn left_by(version: &str, differs: bool) -> (Sandbox, String) {
    let project = Sandbox::new();
    project.orchex("install core").ok();
    let mut lock = project.json(LOCK);
    lock["builtin"] = json!({ "version": version, "digest": "another" });
    let (path, record) = lock["files"]
        .as_object_mut()
        .unwrap()
        .iter_mut()
        .find(|(_, record)| record["package"] == "core")
        .unwrap();
    let path = path.clone();
    if differs {
        project.write(&path, "Theirs.\n");
        record["hash"] = format!(
            "{:032x}",
            u128::from_be_bytes(Sha256::digest("Theirs.\n")[..16].try_into().unwrap())
        )
        .into();
    }
    project.write(LOCK, format!("{lock:#}\n"));
    (project, path)
}

#[test]
fn a_newer_binary_updates_the_project() {
    let (project, path) = left_by("0.0.1", true);
    project.orchex("sync").ok().says(&path);
    assert_eq!(
        project.json(LOCK)["builtin"]["version"],
        env!("CARGO_PKG_VERSION")
    );
    project.assert_settled();
}

#[test]
fn an_older_binary_writes_nothing_and_asks_for_an_upgrade() {
    let (project, _) = left_by("99.0.0", true);
    for (line, code) in [
        ("sync", 2),
        ("sync --force", 2),
        ("check", 2),
        ("install quality-gates", 2),
        ("sync --hook", 0),
    ] {
        project
            .unchanged_by(line)
            .exits(code)
            .says("99.0.0")
            .says("upgrade");
    }
}

#[test]
fn another_version_with_the_same_output_changes_nothing() {
    for version in &["0.0.1", "99.0.0"] {
        left_by(version, false).0.assert_settled();
    }
}

#[test]
fn a_newer_format_asks_for_an_upgrade() {
    for path in [INTENT, LOCK] {
        for rest in ["", r#", "packages": [1], "installed_packages": {"a": 1}"#] {
            let project = installed();
            project.write(path, format!(r#"{{"format": 99{rest}}}"#));
            project
                .unchanged_by("sync")
                .exits(2)
                .says(path)
                .says("upgrade");
        }
    }
}
