//! `--target` on the commands besides `setup`.

use serde_json::json;

use crate::support::team::{INTENT, offered};

#[test]
fn a_new_project_gets_just_the_named_targets_and_later_ones_add() {
    let project = offered();
    project.orchex("add ../catalog base --target codex").ok();
    assert_eq!(project.json(INTENT)["targets"], json!(["codex"]));
    for line in [
        "install team --target claude",
        "sync --target gemini",
        "fleet sync . --target cursor",
        "fleet install . -- team --target opencode",
        "fleet add . -- ../catalog team --target copilot,codex",
    ] {
        let count = || project.json(INTENT)["targets"].as_array().unwrap().len();
        let before = count();
        project.orchex(line).ok();
        assert_eq!(count(), before + 1, "{line}");
    }
    project.assert_settled();
    for line in ["sync --check", "fleet check ."] {
        let run = project.orchex(&format!("{line} --target codex"));
        run.exits(2).says("--target");
    }
}

#[test]
fn the_first_add_mentions_another_client_whose_files_are_there() {
    let project = offered();
    project.write(".cursor/rules/mine.mdc", "Mine.\n");
    let run = project.orchex("add ../catalog base").ok();
    run.says("`orchex sync --target cursor`");
    project.orchex("add ../catalog team").ok().omits("--target");
}
