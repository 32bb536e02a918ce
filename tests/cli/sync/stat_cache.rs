//! The short way of a sync with nothing to do must never hide a change.

use std::collections::BTreeMap;

use filetime::{FileTime, set_file_mtime};
use serde_json::json;

use crate::support::Sandbox;
use crate::support::team::*;

const CACHE: &str = ".claude/state/stat-cache";

fn mtime(project: &Sandbox, path: &str) -> FileTime {
    FileTime::from_last_modification_time(&project.path(path).metadata().unwrap())
}

fn mtimes(project: &Sandbox) -> BTreeMap<String, FileTime> {
    project
        .snapshot()
        .into_keys()
        .map(|path| (path.clone(), mtime(project, &path)))
        .collect()
}

fn cached() -> Sandbox {
    let project = installed();
    project.orchex("sync").ok();
    assert!(!std::fs::read(project.path(CACHE)).unwrap().is_empty());
    project
}

#[test]
fn a_sync_with_nothing_to_do_writes_nothing_at_all() {
    let project = cached();
    set_file_mtime(
        project.path(CACHE),
        FileTime::from_unix_time(2_000_000_000, 0),
    )
    .unwrap();
    let before = (mtimes(&project), mtime(&project, CACHE));
    project.orchex("sync").ok();
    assert_eq!(before, (mtimes(&project), mtime(&project, CACHE)));
}

#[test]
fn a_change_of_the_same_size_is_seen_whatever_its_mtime() {
    let project = cached();
    let mut cases = vec![("Use TABS.\n", -86_400), ("Use Tabs.\n", 86_400)];
    if cfg!(unix) {
        cases.push(("Use tabs!\n", 0));
    }
    for (text, shift) in cases {
        let was = mtime(&project, POLICY);
        project.write(POLICY, text);
        let time = FileTime::from_unix_time(was.unix_seconds() + shift, was.nanoseconds());
        set_file_mtime(project.path(POLICY), time).unwrap();
        project.orchex("sync").ok();
        project.assert_has(RULE, text);
    }
}

#[test]
fn a_touched_source_rewrites_no_output() {
    let project = installed();
    for path in project
        .snapshot()
        .keys()
        .filter(|path| !path.ends_with('/'))
    {
        set_file_mtime(
            project.path(path),
            FileTime::from_unix_time(1_000_000_000, 0),
        )
        .unwrap();
    }
    let before = mtimes(&project);
    for path in &[POLICY, MANIFEST, TRIAGE_SOURCE] {
        project.write(path, project.read(path));
    }
    project.orchex("sync").ok();
    assert_eq!(before, mtimes(&project));
}

#[test]
fn a_new_input_is_seen() {
    let recipe = "type: rule\npolicies: style\n";
    for (source, text, output) in [
        (
            "../catalog/facets/compositions/deep/new.yaml",
            recipe,
            ".claude/rules/new.md",
        ),
        (
            ".claude/facets/compositions/new.yml",
            recipe,
            ".claude/rules/new.md",
        ),
        (
            ".claude/facets/policies/style.md",
            "Use tabs. Always.\n",
            RULE,
        ),
        (
            "../catalog/packages/team/skills/triage/a/b.md",
            "Use tabs.",
            ".claude/skills/triage/a/b.md",
        ),
    ] {
        let project = cached();
        project.write(source, text);
        project.orchex("sync").ok().says(output);
        project.assert_settled();
    }
}

#[test]
fn an_edit_of_the_intent_or_an_output_is_seen() {
    let project = cached();
    project.set_intent("installed_packages", json!(["base"]));
    project.orchex("sync").ok();
    assert!(!project.exists(SHIP));
    project.replace(RULE, "tabs", "TABS");
    project.orchex("sync").exits(1).says(RULE);
    project.orchex("sync").exits(1).says(RULE);
}

#[test]
fn a_damaged_cache_is_only_a_slow_one() {
    let project = cached();
    for kept in [0, 10, 300, 600] {
        let cache = std::fs::read(project.path(CACHE)).unwrap();
        project.write(CACHE, &cache[..kept.min(cache.len())]);
        project.write(POLICY, format!("Version {kept}.\n"));
        project.orchex("sync").ok();
        project.assert_has(RULE, &format!("Version {kept}."));
    }
}

#[cfg(unix)]
#[test]
fn a_copy_of_the_project_does_not_trust_the_cache_of_the_original() {
    let project = cached();
    project
        .sh(&format!(
            "cp -Rp . ../copy && cd ../copy && rm {RULE} && orchex sync"
        ))
        .ok();
    assert!(project.exists(&format!("../copy/{RULE}")));
}

#[cfg(unix)]
#[test]
fn a_catalog_link_that_is_pointed_elsewhere_is_seen() {
    let project = offered();
    project
        .sh("cp -R ../catalog ../next && echo Next. > ../next/facets/policies/style.md")
        .ok();
    project.sh("ln -s catalog ../current").ok();
    let project = project.set_up();
    project.replace(INTENT, "../catalog", "../current");
    project
        .sh("orchex sync && orchex sync && rm ../current && ln -s next ../current && orchex sync")
        .ok();
    project.assert_has(RULE, "Next.");
}

#[test]
fn a_repeated_sync_repeats_its_warnings() {
    let project = installed();
    project.replace(MANIFEST, "{", "{ \"colour\": 1,");
    let warnings = project.orchex("check --json").says("colour").json()["warnings"].take();
    assert!(warnings.to_string().contains("colour"));
    for _ in 0..3 {
        let report = project.orchex("sync --json").ok().json();
        assert_eq!(report["warnings"], warnings);
    }
}
