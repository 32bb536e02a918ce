//! A sync rebuilds only what a changed text reaches, and ends where a whole run would.

use std::time::SystemTime;

use fastrand::Rng;
use serde_json::json;

use crate::support::Sandbox;
use crate::support::team::*;

const CACHE: &str = ".claude/state/stat-cache";
/// Every run that renders the whole project writes this anew.
const BUILDS: &str = ".claude/state/builds.jsonl";
const KNOWLEDGE: &str = "../catalog/facets/knowledge/rollback.md";
const OTHER_CLIENTS: &str = "sync --target codex,gemini,copilot,cursor,opencode";

fn written_at(project: &Sandbox, path: &str) -> SystemTime {
    project.path(path).metadata().unwrap().modified().unwrap()
}

/// Syncs, and says whether that was done without rendering the whole project.
fn syncs_in_part(project: &Sandbox) -> bool {
    let before = written_at(project, BUILDS);
    project.orchex("sync --json").json();
    before == written_at(project, BUILDS)
}

fn save_by_rename(project: &Sandbox, path: &str, text: &str) {
    project.write("../saved", text);
    std::fs::rename(project.path("../saved"), project.path(path)).unwrap();
}

/// `check` uses no cache. A further sync must say the same, from the cache alone.
#[track_caller]
fn assert_as_a_whole_run(project: &Sandbox, history: &[String]) {
    let checked = project.orchex("check --json").json();
    let mut changes = checked["changes"].as_array().unwrap().iter();
    assert!(
        changes.all(|it| it["action"] == "keep"),
        "{history:#?}{checked:#}"
    );
    let saved = written_at(project, CACHE);
    assert_eq!(
        project.orchex("sync --json").json(),
        checked,
        "{history:#?}"
    );
    assert_eq!(saved, written_at(project, CACHE), "{history:#?}");
}

#[test]
fn a_changed_text_rebuilds_only_what_is_made_from_it() {
    let project = installed();
    project.orchex(OTHER_CLIENTS).ok();
    let triage = project.read(TRIAGE_SOURCE) + "Oldest first.\n";
    for (source, text, output) in [
        (
            INSTRUCTION,
            "Tag it twice.\n",
            ".agents/skills/ship/SKILL.md",
        ),
        (POLICY, "Use spaces.\n", ".codex/agents/dba.toml"),
        (TRIAGE_SOURCE, &triage, TRIAGE),
    ] {
        project.write(source, text);
        assert!(syncs_in_part(&project), "{source}");
        project.assert_has(output, text.trim());
        assert_as_a_whole_run(&project, &[source.into()]);
    }
}

#[cfg(unix)]
#[test]
fn a_file_that_is_saved_by_a_rename_is_no_new_file_but_its_new_neighbour_is() {
    let project = installed();
    project.write(
        "../catalog/facets/policies/unused.md",
        "Nobody names this.\n",
    );
    project.orchex("sync").ok();
    save_by_rename(&project, POLICY, "Use spaces.\n");
    assert!(syncs_in_part(&project));
    project.assert_has(RULE, "Use spaces.");

    save_by_rename(&project, RECIPE, &project.read(RECIPE));
    project.facet("compositions/new.yaml", "type: rule\npolicies: style\n");
    assert!(!syncs_in_part(&project));
    project.assert_has(".claude/rules/new.md", "Use spaces.");
}

#[test]
fn a_rule_in_a_block_and_a_new_description_take_a_whole_run() {
    let project = installed();
    project.facet("compositions/house.yaml", "type: rule\npolicies: style\n");
    project.orchex("sync --target codex").ok();
    project.write(POLICY, "Use spaces.\n");
    assert!(!syncs_in_part(&project));
    project.assert_has("AGENTS.md", "Use spaces.");

    project.replace(RECIPE, "Cut a release.", "Ship it.");
    assert!(!syncs_in_part(&project));
    assert_as_a_whole_run(&project, &[]);
}

#[test]
fn a_standing_conflict_is_told_from_the_cache() {
    let project = installed();
    project.append(TRIAGE, "Mine.\n");
    let first = project.orchex("sync").exits(1).says("orchex patch");
    let saved = written_at(&project, CACHE);
    assert_eq!(project.orchex("sync").exits(1).stderr, first.stderr);
    project.orchex("sync --hook").ok().says("kept your version");
    assert_eq!(saved, written_at(&project, CACHE));

    project.write(INSTRUCTION, "Tag it twice.\n");
    assert!(syncs_in_part(&project));
    project.orchex("sync").exits(1).says(TRIAGE);
    project.replace(TRIAGE, "Mine.\n", "");
    project.orchex("sync").ok();
}

#[test]
fn a_damaged_list_of_builds_is_not_used() {
    let project = installed();
    let lines = project.read(BUILDS);
    project.write(BUILDS, lines.lines().next().unwrap());
    project.write(POLICY, "Use spaces.\n");
    project.orchex("sync").ok();
    project.assert_settled();
}

#[test]
fn a_manifest_in_a_skills_folder_is_more_than_text() {
    let project = installed();
    let skill = [("SKILL.md", "---\ndescription: Alone.\n---\nGo.\n")];
    project.package("solo", json!({ "skills": ["SKILL.md"] }), &skill);
    project.orchex("install solo").ok();
    let manifest = json!({ "skills": ["SKILL.md"], "permissions": { "deny": ["Read(/key)"] } });
    project.package("solo", manifest, &[]);
    project.orchex("sync").ok();
    project.assert_has(SETTINGS, "Read(/key)");
}

#[cfg(unix)]
#[test]
fn nothing_is_written_through_a_link_to_another_output() {
    let project = installed();
    let rules = [("rules/a.md", "Same.\n"), ("rules/b.md", "Same.\n")];
    project.package(
        "two",
        json!({ "rules": ["rules/a.md", "rules/b.md"] }),
        &rules,
    );
    project
        .sh("orchex install two && ln -sf a.md .claude/rules/b.md && orchex sync")
        .ok();
    project.write("../catalog/packages/two/rules/a.md", "Other.\n");
    project
        .unchanged_by("sync")
        .exits(2)
        .says("one file through a link");
}

#[test]
fn a_warning_about_an_idle_override_comes_and_goes() {
    let project = installed();
    let (own, idle) = (
        ".claude/facets/policies/style.md",
        ".claude/facets/policies/idle.md",
    );
    project.write(own, "Ours.\n");
    project.write(idle, "");
    project.orchex("sync").ok().says("idle.md");
    project.replace(RECIPE, "[style]", "[style, idle]");
    project.orchex("sync").ok().omits("idle.md");
    project.replace(RECIPE, "[style, idle]", "[style]");
    project.orchex("sync").ok().says("idle.md");
    project.remove(idle);
    save_by_rename(&project, own, "Still ours.\n");
    project.orchex("sync").ok().omits("idle.md");
}

/// Gives the project some of the features by which one item can depend on another.
fn entangle(project: &Sandbox, random: &mut Rng) {
    let mut manifest = project.json(MANIFEST);
    manifest["vars"] = json!({ "tool": { "default": "make" } });
    project.write(MANIFEST, manifest.to_string());
    project.facet("knowledge/checklist.md", "# Checklist\n");
    if random.bool() {
        project.orchex(OTHER_CLIENTS).ok();
    }
    if random.bool() {
        let twin = [
            ("skills/triage/labels.md", "bug\n"),
            ("skills/triage/SKILL.md", &project.read(TRIAGE_SOURCE)),
        ];
        project.package("twin", json!({ "skills": ["skills/triage"] }), &twin);
        project.orchex("install twin").ok();
    }
    if random.bool() {
        project.write("web/README.md", "");
        project.orchex("install team --in web --var tool=npm").ok();
    }
    if random.bool() {
        project.set_intent("exclude", json!(["agents/dba.md"]));
    }
    if random.bool() {
        project.write(".claude/facets/instructions/ship.md", "Ours.\n");
    }
    project.orchex("sync").ok();
    if random.bool() {
        project.replace(SHIP, "Use tabs.", "Use wide tabs.");
        project.orchex(&format!("patch {SHIP}")).ok();
    }
}

#[test]
fn over_random_edits_a_partial_sync_ends_as_a_whole_one() {
    let seeds = std::env::var("ORCHEX_TEST_SEEDS").map_or(8, |it| it.parse().unwrap());
    let mut partial = 0;
    for seed in 0..seeds {
        let (project, mut random) = (installed(), Rng::with_seed(seed));
        entangle(&project, &mut random);
        let mut history = vec![format!("seed {seed}")];
        for _ in 0..12 {
            let own = ".claude/facets/instructions/ship.md";
            let files = [POLICY, INSTRUCTION, KNOWLEDGE, TRIAGE_SOURCE, own, RULE];
            let file = random.choice(files).unwrap();
            let body = random.choice([
                "Use tabs.\n",
                "Sort them.\n",
                "# Title\n\nText.\n",
                "Run {{ vars.tool }}.\n",
                "Run {{ vars.other }}.\n",
                "See [it](references/checklist.md).\n",
                "Take $ARGUMENTS.\n",
            ]);
            let head = match (file, random.u8(..4)) {
                (TRIAGE_SOURCE, 0) => "---\nname: ship\ndescription: Sort bugs.\n---\n",
                (TRIAGE_SOURCE, _) => "---\nname: triage\ndescription: Sort bugs.\n---\n",
                _ => "",
            };
            let text = [head, body.unwrap()].concat();
            history.push(format!("{file}: {text}"));
            if project.exists(file) && random.bool() {
                save_by_rename(&project, file, &text);
            } else {
                project.write(file, &text);
            }
            partial += usize::from(syncs_in_part(&project));
            assert_as_a_whole_run(&project, &history);
        }
    }
    assert!(partial >= 8, "only {partial} syncs were partial");
}
