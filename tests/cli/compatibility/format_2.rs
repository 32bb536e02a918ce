//! What orchex 0.5.0 wrote, with the features that 0.3.0 lacks.
//!
//! A later version may write a client's files otherwise. It must keep what the project asked for.

use serde_json::json;

use super::restore;
use crate::support::{INTENT, LOCK, Sandbox, assert_same};

const SKILL: &str = ".claude/skills/team-ship/SKILL.md";
const BROUGHT_SKILL: &str = ".claude/skills/ship/SKILL.md";
const AUDIT: &str = "audit --against ../requirements.yaml";

/// The catalog and the repository that its package `team` brings, beside an empty project.
/// `kit.fast-import` gives the same commits everywhere, and git takes the URL to that copy.
fn offered() -> Sandbox {
    let sandbox = Sandbox::new();
    restore(&sandbox, "format-2/catalog", "../catalog");
    restore(&sandbox, "format-2/beside", "..");
    sandbox.git("init -q --bare -b main --object-format=sha1 ../kit.git");
    let import = "git -C ../kit.git fast-import --quiet < ../kit.fast-import";
    sandbox.sh(import).ok();
    let copy = sandbox.url("kit.git").replace('\\', "/");
    sandbox.append(
        "../home/.gitconfig",
        &format!("[url \"{copy}\"]\ninsteadOf = https://example.invalid/kit.git\n"),
    );
    sandbox
}

/// A fresh clone: nothing is cached, and this user has never synced it.
fn project() -> Sandbox {
    let sandbox = offered();
    restore(&sandbox, "format-2/project", ".");
    sandbox
}

fn synced() -> Sandbox {
    let sandbox = project();
    sandbox.orchex("sync").ok();
    sandbox
}

#[test]
fn one_sync_keeps_the_intent_the_patch_and_the_pin() {
    let project = project();
    let (intent, pin) = (project.read(INTENT), project.pinned("kit"));
    let patches = project.snapshot_of(".claude/patches");

    project.orchex("sync").ok();
    project.assert_settled();
    assert_eq!(project.read(INTENT), intent);
    assert_eq!(project.pinned("kit"), pin);
    assert_same(&project.snapshot_of(".claude/patches"), &patches);
    project.assert_has("AGENTS.md", "# Shop\n");
}

#[test]
fn outputs_are_rebuilt_with_their_values_names_and_patch() {
    let project = project();
    let expected = [
        (SKILL, "description: Cut a release from trunk."),
        (SKILL, "Write short sentences.\n\nCount money in cents."),
        (".agents/skills/team-ship/SKILL.md", "Tell the shop team."),
        (BROUGHT_SKILL, "Read the diff."),
        ("apps/api/AGENTS.md", "Run `uv run pytest`"),
        (".claude/guards/team.yaml", "launch *"),
        (".mcp.json", "/docs/trunk"),
        (".codex/agents/dba.toml", "a way back"),
        (".gemini/agents/dba.md", "a way back"),
        (".github/agents/dba.agent.md", "a way back"),
        (".cursor/agents/dba.md", "a way back"),
        (".opencode/agents/dba.md", "a way back"),
    ];
    for (path, _) in expected {
        if project.exists(path) {
            project.remove(path);
        }
    }
    project.orchex("sync").ok();
    for (path, text) in expected {
        project.assert_has(path, text);
    }
}

#[test]
fn an_update_stays_in_the_range_and_keeps_the_patch() {
    let project = project();
    let instruction = "../catalog/facets/instructions/ship.md";
    project.replace(instruction, "the version", "the minor version");
    project.orchex("update").ok();
    assert_eq!(project.json(LOCK)["sources"]["kit"]["tag"], "v1.1.0");
    project.assert_has(BROUGHT_SKILL, "Read the diff twice.");
    project.assert_has(SKILL, "Raise the minor version.");
    project.assert_has(SKILL, "Tell the shop team.");
}

#[test]
fn the_packaged_guard_holds_and_meets_the_requirements() {
    let project = synced();
    let refusal = project.bash("make && launch prod").decides("deny");
    refusal.because("Only CI deploys.");
    project.orchex("guard test").ok().says("2 of 2");
    project.orchex(AUDIT).ok();
    project.orchex("disable team").ok();
    project.orchex(AUDIT).exits(1).says("team/no-deploy");
}

#[cfg(unix)]
#[test]
fn only_the_disabled_hook_is_off() {
    let answer = synced().prompt_hooks();
    answer.tells_model("Ahoy.").omits("Tidy up.");
}

#[test]
fn uninstalling_leaves_only_the_projects_own_files() {
    let project = project();
    project.orchex("uninstall --all").ok();
    let mut left: Vec<String> = project.snapshot().into_keys().collect();
    left.retain(|path| !path.ends_with('/'));
    let own = [
        ".claude/facets/policies/house-style.md",
        ".claude/patches/skills/team-ship/SKILL.md.patch",
        "AGENTS.md",
        "apps/api/README.md",
    ];
    assert_eq!(left, own);
    assert_eq!(project.read("AGENTS.md"), "# Shop\n");
}

#[test]
fn the_catalog_is_sound_and_installs_by_a_former_name() {
    let project = offered();
    project.orchex("check --project ../catalog").ok();
    project
        .orchex("add ../catalog backend --var deploy_command=launch --yes")
        .ok();
    project.assert_settled();
    project.assert_has(SKILL, "Merge into main.");
    project.assert_has(BROUGHT_SKILL, "Read the diff twice.");
    project.bash("launch prod").decides("deny");
}

#[test]
fn the_export_installs_and_its_record_lets_it_be_replaced() {
    let project = offered();
    restore(&project, "format-2/marketplace", "../marketplace");
    project.orchex("add ../marketplace service --yes").ok();
    project.assert_settled();

    let export = "orchex export service --into ../marketplace --var test_command=tox";
    let script = format!("cd ../catalog && {export} && {export} --check");
    project.sh(&script).ok();
    project.assert_has("../marketplace/plugins/service/GEMINI.md", "`tox`");
}

#[test]
fn reports_count_every_line_of_the_log() {
    let project = synced();
    restore(&project, "format-2/logs", ".claude/logs");
    let [kpi, usage] =
        ["kpi", "usage"].map(|it| project.orchex(&format!("report {it} --json")).ok().json());
    for report in [&kpi, &usage] {
        assert_eq!([&report["events"], &report["skipped_lines"]], [17, 0]);
    }
    assert_eq!(kpi["sessions"], 3);
    assert_eq!(kpi["blocks_by_guard"], json!({ "team/no-deploy": 1 }));
}

#[cfg(unix)]
mod snapshots {
    use std::fs;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::MetadataExt;

    use sha2::{Digest, Sha256};

    use super::{Sandbox, project, restore};

    /// The store is named by the hash of the project's path, and that too is part of the format.
    fn with_store() -> Sandbox {
        let project = project();
        let root = project.root.canonicalize().unwrap();
        let digest = Sha256::digest(root.as_os_str().as_bytes());
        let key = u128::from_be_bytes(digest[..16].try_into().unwrap());
        let state = if cfg!(target_os = "macos") {
            "Library/Application Support"
        } else {
            ".local/state"
        };
        let store = format!("../home/{state}/orchex/snapshots/{key:032x}");
        restore(&project, "format-2/snapshots", &store);
        project
    }

    #[test]
    fn each_is_listed_with_its_time_and_command() {
        with_store()
            .orchex("snapshot list")
            .ok()
            .says("2026-12-30T00:59:00Z")
            .says("rm notes/draft.txt notes/data.bin")
            .says("rm notes/run.sh notes/latest")
            .says("orchex snapshot restore 1");
    }

    #[test]
    fn bytes_links_and_permissions_come_back() {
        let project = with_store();
        let bytes = |path: &str| fs::read(project.path(path)).unwrap();
        project.orchex("snapshot restore 1").ok();
        assert_eq!(bytes("notes/draft.txt"), b"caf\xe9\r\nsecond\r\n");
        assert_eq!(bytes("notes/data.bin"), b"\x00\x01\x02\xff");

        // Without a number it passes over the third, which holds what a restore has replaced.
        project.orchex("snapshot restore").ok();
        let link = project.path("notes/latest").read_link().unwrap();
        assert_eq!(link.to_str(), Some("draft.txt"));
        let script = project.path("notes/run.sh").metadata().unwrap();
        assert_eq!(script.mode() & 0o777, 0o755);

        project.orchex("snapshot restore 3").ok().says("snapshot 4");
        assert_eq!(project.read("notes/draft.txt"), "A later draft.\n");
    }
}
