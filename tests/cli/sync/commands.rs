//! What each command does, prints and exits with.

use serde_json::{Value, json};

use crate::support::team::*;
use crate::support::{Run, Sandbox};

fn names(list: &Value) -> Vec<&str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item["name"].as_str().unwrap())
        .collect()
}

#[test]
fn a_dry_run_writes_nothing_and_shows_the_plan_of_the_real_run() {
    let project = offered();
    for line in [
        "install base --source ../catalog",
        "setup all",
        "sync",
        "disable team",
        "enable team",
        "facet build",
        "facet build --name house",
        "facet eject personas/manager",
        "facet extract",
        "config set base retries 5",
        "uninstall team",
        "uninstall --all",
    ] {
        project.append(POLICY, "More.\n");
        if line == "facet extract" {
            project.replace(SHIP, "Tag", "Sign and tag");
        }
        let before = project.snapshot_of(".");
        let listed = project.orchex(&format!("{line} --dry-run")).ok();
        let planned = project
            .orchex(&format!("{line} --dry-run --json"))
            .ok()
            .json();
        assert_eq!(before, project.snapshot_of("."), "{line}");
        let changes = planned["changes"].as_array().unwrap();
        assert!(!changes.is_empty(), "{line}");
        assert!(
            changes
                .iter()
                .all(|change| listed.stdout.contains(change["path"].as_str().unwrap())),
            "{listed:?}"
        );
        assert_eq!(
            planned["changes"],
            project.orchex(&format!("{line} --json")).ok().json()["changes"],
            "{line}"
        );
    }
}

#[test]
fn every_report_goes_to_stdout_as_text_or_json_and_writes_nothing() {
    let project = installed();
    project.write(POLICY, "Use spaces.\n");
    let before = project.snapshot_of(".");
    let reports = [
        "setup",
        "list",
        "status",
        "why rules/house.md",
        "why style",
        "config get base",
    ]
    .map(|line| (line, 0));
    for (line, code) in reports
        .into_iter()
        .chain([("check", 1), ("sync --check", 1), ("diff", 1)])
    {
        let text = project.orchex(line).exits(code).stdout;
        assert!(
            !text.is_empty() && !text.contains('\u{1b}'),
            "{line}: {text:?}"
        );
        assert!(
            project
                .orchex(&format!("{line} --json"))
                .exits(code)
                .json()
                .is_object(),
            "{line}"
        );
    }
    assert_eq!(before, project.snapshot_of("."));
}

#[test]
fn check_names_each_state_and_diff_shows_the_text() {
    let project = installed();
    project.write(POLICY, "Use spaces.\n");
    project.append(TRIAGE, "Mine.\n");
    project.append(AGENT, "Mine.\n");
    project.remove(LIMITS);
    project.remove("../catalog/packages/team/skills/triage/labels.md");
    let listed = project.orchex("check").exits(1).says("orchex sync").stdout;
    let labels = ".claude/skills/triage/labels.md";
    for line in [
        ["stale", RULE],
        ["missing", LIMITS],
        ["edited", TRIAGE],
        ["orphaned", labels],
        ["conflict", AGENT],
    ] {
        assert!(
            listed
                .lines()
                .any(|listed| listed.split_whitespace().eq(line)),
            "{line:?} in {listed}"
        );
    }
    project
        .orchex("diff")
        .exits(1)
        .says("-Use tabs.\n+Use spaces.\n")
        .says("-Mine.")
        .says("+retries: 3")
        .says("-bug");
    assert_eq!(project.orchex("check --json").json()["conflicts"], 2);
}

#[test]
fn install_brings_dependencies_first_and_uninstall_protects_them() {
    let project = offered();
    project.package("other", json!({}), &[]);
    project
        .orchex("install team --source ../catalog")
        .ok()
        .says("base, team");
    project.unchanged_by("install team").ok();
    assert_eq!(
        names(&project.orchex("status --json").ok().json()["packages"]),
        ["base", "team"]
    );
    let listed = project.orchex("list --json").ok().json();
    assert_eq!(names(&listed["packages"]), ["base", "other", "team"]);
    assert_eq!(
        [0, 1].map(|at| listed["packages"][at]["installed"] == true),
        [true, false]
    );
    project
        .unchanged_by("uninstall base")
        .exits(2)
        .says("needed by team");
    project
        .unchanged_by("uninstall other")
        .exits(2)
        .says("not installed");
    project.orchex("uninstall team").ok();
    assert!(project.exists(RULE) && !project.exists(".claude/skills"));
    project.assert_settled();
}

#[test]
fn a_package_that_its_catalog_dropped_can_be_uninstalled() {
    let project = offered();
    project.package(
        "old",
        json!({ "rules": "rules/old.md" }),
        &[("rules/old.md", "Old.\n")],
    );
    let project = project.set_up();
    project.remove("../catalog/packages/old");
    project.orchex("uninstall old").ok();
    assert!(!project.exists(".claude/rules/old.md"));
}

#[test]
fn disable_lasts_and_keeps_the_files() {
    let project = installed();
    let enabled = || project.orchex("status --json").ok().json()["packages"][1]["enabled"] == true;
    let intent = project.read(INTENT);
    for line in ["disable team", "sync", "setup all", "install team"] {
        project.orchex(line).ok();
        assert!(!enabled() && project.exists(SHIP), "{line}");
    }
    project.orchex("enable team").ok();
    assert!(enabled());
    assert_eq!(project.read(INTENT), intent);
}

#[test]
fn presets_are_read_from_either_place_and_all_always_exists() {
    for place in [
        "../catalog/presets.json",
        "../catalog/packages/presets.json",
    ] {
        let project = offered();
        let presets = json!({
            "small": { "description": "Little", "packages": ["base"] },
            "big": { "description": null, "packages": "__all__" },
        });
        project.write(place, presets.to_string());
        project
            .unchanged_by("setup --source ../catalog")
            .ok()
            .says("Little")
            .says("big")
            .says("all");
        project
            .orchex("setup small --orchestra-dir ../catalog")
            .ok();
        assert!(project.exists(RULE) && !project.exists(SHIP));
        project.orchex("setup big").ok();
        assert!(project.exists(SHIP));
    }
}

#[test]
fn setup_gives_a_whole_harness_in_a_few_lines() {
    let project = Sandbox::new();
    let run = project.orchex("setup essential").ok().omits("PATH");
    assert!(
        run.stdout.is_empty() && run.stderr.lines().count() <= 8,
        "{run:#?}"
    );
    let status = project.orchex("status --json").ok().json();
    assert!(
        ["core", "agent-routing", "quality-gates"]
            .iter()
            .all(|name| names(&status["packages"]).contains(name))
    );
    assert!(
        [
            ".claude/skills",
            ".claude/rules",
            ".claude/agents",
            "CLAUDE.md"
        ]
        .iter()
        .all(|path| project.exists(path))
    );
    project.assert_settled();
}

#[test]
fn setup_warns_when_the_binary_is_not_on_path() {
    Run::of(offered().orchex_command(SETUP).env("PATH", ""))
        .ok()
        .says("not on PATH");
}

#[test]
fn a_mistyped_name_gets_the_nearest_real_one() {
    let project = installed();
    for (line, nearest) in [
        ("setup al", "`all`"),
        ("install taem", "`team`"),
        ("uninstall taem", "`team`"),
        ("enable bse", "`base`"),
        ("disable Team", "`team`"),
        ("config get bse", "`base`"),
        ("config get base retrys", "`retries`"),
        ("facet build --name shp", "`ship`"),
        ("facet extract --name shp", "`ship`"),
        ("facet eject policies/styl", "`policies/style`"),
        ("why styl", "`style`"),
        ("why .claude/rules/huose.md", RULE),
        ("snyc", "'sync'"),
    ] {
        project.unchanged_by(line).exits(2).says(nearest);
    }
}

#[test]
fn a_project_that_is_not_set_up_is_told_how() {
    let project = Sandbox::new();
    for line in [
        "sync",
        "check",
        "diff",
        "status",
        "why x",
        "uninstall core",
        "enable core",
        "config get core",
    ] {
        project.unchanged_by(line).exits(2).says("orchex setup");
    }
    project.unchanged_by("list").ok().says("core");
}

#[test]
fn completions_know_the_commands() {
    let project = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            project
                .orchex(&format!("completions {shell}"))
                .ok()
                .stdout
                .contains("uninstall")
        );
    }
}

#[test]
fn uninstall_says_so_where_nothing_was_set_up() {
    offered()
        .unchanged_by("uninstall --all")
        .ok()
        .says("Nothing to uninstall")
        .omits("Up to date");
}

#[test]
fn a_cell_in_japanese_keeps_the_columns_of_a_table_in_line() {
    let project = Sandbox::new();
    for (name, version) in [("narrow", "1.0"), ("wide", "試験版")] {
        let manifest = json!({ "version": version, "description": "MARK" });
        project.package(name, manifest, &[]);
    }
    project.orchex(SETUP).ok();

    let table = project.orchex("list").ok().stdout;
    let columns: Vec<usize> = table
        .lines()
        .filter_map(|row| row.split_once("MARK"))
        .map(|(before, _)| unicode_width::UnicodeWidthStr::width(before))
        .collect();
    assert!(columns.len() == 2 && columns[0] == columns[1], "{table}");
}
