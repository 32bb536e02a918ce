//! Composing, and the ways back from an output to its facets: `why`, `eject` and `extract`.

use serde_json::json;

use crate::support::Run;
use crate::support::team::*;

#[test]
fn parts_are_joined_in_the_stated_order() {
    let project = installed();
    let body = [
        "You manage releases.",
        "Use tabs.",
        "Say go or no-go.",
        "Tag {{version}}.",
        "## Additional resources\n\n- [references/rollback.md](references/rollback.md)\n",
    ];
    assert_eq!(
        project.read(SHIP),
        format!(
            "---\nname: ship\ndescription: Cut a release.\n---\n\n{}",
            body.join("\n\n---\n\n")
        )
    );
    assert_eq!(
        project.read(RULE),
        "---\npaths:\n- src/**\n---\n\nUse tabs.\n"
    );
    assert_eq!(
        project.read(AGENT),
        "---\nname: dba\ndescription: Tune queries.\n---\n\nUse tabs.\n"
    );
    project.assert_has(".claude/skills/ship/scripts/tag.sh", "echo tag");
}

#[test]
fn an_instruction_may_be_inline_and_a_description_is_derived() {
    let project = installed();
    for (yaml, text) in [
        ("|\n  # Title\n  Do it.", "Do it."),
        (&*"x".repeat(101), &*"x".repeat(101)),
    ] {
        project.facet("compositions/quick.yaml", &format!("instruction: {yaml}\n"));
        project
            .orchex("sync")
            .ok()
            .says("quick.yaml:1")
            .says("description");
        project.assert_has(
            ".claude/skills/quick/SKILL.md",
            &format!("description: {text}\n"),
        );
    }
}

#[test]
fn a_composition_is_built_with_its_package_or_always_if_it_has_none() {
    let project = offered();
    project.facet("compositions/free.yaml", "type: rule\npolicies: style\n");
    project.orchex("install base --source ../catalog").ok();
    assert!(project.exists(".claude/rules/free.md") && !project.exists(SHIP));
}

#[test]
fn build_by_name_leaves_the_rest_for_later() {
    let project = installed();
    project.write(POLICY, "Use spaces.\n");
    project.orchex("facet build --name house").ok();
    assert_eq!(
        [project.state_of(RULE), project.state_of(SHIP)],
        ["clean", "stale"]
    );
    project.orchex("sync").ok();
    project.assert_has(SHIP, "Use spaces.");
}

#[test]
fn build_and_extract_take_a_target() {
    let project = installed();
    project.write(POLICY, "Use spaces.\n");
    project.orchex("facet build --target claude").ok();
    project.assert_has(SHIP, "Use spaces.");

    project.replace(SHIP, "Use spaces.", "Use both.");
    project.orchex("facet extract --target claude").ok();
    assert_eq!(
        project.read(".claude/facets/policies/style.md"),
        "Use both.\n"
    );
}

#[test]
fn an_ejected_facet_wins_until_it_is_deleted() {
    let project = installed();
    let (built, own) = (project.read(SHIP), ".claude/facets/policies/style.md");
    project
        .orchex("facet eject policies/style compositions/ship")
        .ok();
    assert_eq!(
        [project.read(own), project.read(SHIP)],
        [project.read(POLICY), built.clone()]
    );
    project.write(own, "Ours.\n");
    project
        .unchanged_by("facet eject style --force")
        .exits(2)
        .says("already");
    project
        .unchanged_by("facet eject ship")
        .exits(2)
        .says("compositions/ship or instructions/ship");
    project.orchex("sync").ok();
    for path in &[SHIP, RULE, AGENT] {
        project.assert_has(path, "Ours.");
    }
    project.remove(own);
    project.orchex("sync").ok();
    assert_eq!(project.read(SHIP), built);
    project.orchex("uninstall --all").ok();
    assert!(project.exists(".claude/facets/compositions/ship.yaml"));
}

#[test]
fn extract_moves_an_edit_into_the_one_facet_that_it_touched() {
    for (path, old, new, facet) in [
        (SHIP, "Use tabs.", "Use spaces.", "policies/style.md"),
        (
            SHIP,
            "Use tabs.\n",
            "Rule\n---\nUse tabs.\n",
            "policies/style.md",
        ),
        (
            SHIP,
            "You manage",
            "First.\n\nYou manage",
            "personas/manager.md",
        ),
        (
            SHIP,
            "no-go.\n",
            "no-go.\nBriefly.\n",
            "output-contracts/verdict.md",
        ),
        (SHIP, "Tag {{", "Test.\nTag {{", "instructions/ship.md"),
        (
            SHIP,
            "Cut a release.\n",
            "Release.\nmodel: opus\n",
            "compositions/ship.yaml",
        ),
        (
            RULE,
            "Use tabs.\n",
            "Use tabs.\n\nAlways.\n",
            "policies/style.md",
        ),
        (
            ".claude/skills/ship/references/rollback.md",
            "Revert",
            "Delete",
            "knowledge/rollback.md",
        ),
        (
            ".claude/skills/ship/scripts/tag.sh",
            "echo",
            "git",
            "scripts/tag.sh",
        ),
    ] {
        let project = installed();
        project.replace(path, old, new);
        let (edited, catalog) = (project.read(path), project.snapshot_of("../catalog"));
        project.orchex("facet extract").ok();
        assert_eq!(project.read(path), edited);
        let own = project.snapshot_of(".claude/facets");
        assert_eq!(
            own.keys()
                .filter(|path| !path.ends_with('/'))
                .collect::<Vec<_>>(),
            [facet]
        );
        assert_eq!(catalog, project.snapshot_of("../catalog"));
        project.assert_settled();
    }
}

#[test]
fn extract_loses_no_edit_wherever_it_stands() {
    let built = installed().read(SHIP);
    let lines: Vec<&str> = built.split_inclusive('\n').collect();
    let body = 4..=lines.len();
    let inserted =
        body.map(|at| format!("{}Mine.\n{}", lines[..at].concat(), lines[at..].concat()));
    let others = [
        built.replace("rollback.md)", "rollback.md) Mine."),
        built.replace("name:", "# Mine.\nname:"),
    ];
    for edited in inserted
        .chain(others)
        .chain([format!("Mine.\n{built}"), "Mine.\n".into()])
    {
        let project = installed();
        project.write(SHIP, &edited);
        let run = project.orchex("facet extract");
        assert!(project.read(SHIP).contains("Mine."), "{edited}\n{run:#?}");
    }
}

#[test]
fn extract_does_not_take_a_newer_source_for_an_edit() {
    let project = installed();
    project.replace(SHIP, "Tag", "Sign and tag");
    project.write(POLICY, "Use spaces.\n");
    project.orchex("facet extract --name ship").ok();
    project.assert_has(SHIP, "Sign and tag");
    project.assert_has(SHIP, "Use spaces.");
    assert!(!project.exists(".claude/facets/policies"));
}

#[test]
fn extract_refuses_two_different_edits_of_one_facet() {
    let project = installed();
    project.replace(RULE, "tabs", "spaces");
    project.replace(AGENT, "tabs", "both");
    project
        .unchanged_by("facet extract")
        .exits(2)
        .says(RULE)
        .says(AGENT);
    project
        .orchex("facet extract --name house")
        .exits(1)
        .says(AGENT);
    project.assert_has(SHIP, "Use spaces.");
    project.assert_has(AGENT, "Use both.");
}

#[test]
fn why_gives_the_lines_of_each_facet_and_the_users_of_a_facet() {
    let project = installed();
    let why = &project.orchex(&format!("why {SHIP} --json")).ok().json()["outputs"][0];
    assert_eq!(
        (&why["package"], &why["source"]),
        (&json!("team"), &json!("catalog"))
    );
    let part = why["parts"]
        .as_array()
        .unwrap()
        .iter()
        .find(|part| part["from"] == POLICY)
        .unwrap();
    let line = project
        .read(SHIP)
        .lines()
        .position(|line| line == "Use tabs.")
        .unwrap()
        + 1;
    assert_eq!(part["lines"], json!([line, line]));
    for name in ["style", "policies/style", POLICY] {
        assert_eq!(
            project.orchex(&format!("why {name} --json")).ok().json()["used_by"],
            json!([AGENT, RULE, SHIP])
        );
    }
    Run::of(
        project
            .orchex_command("why SKILL.md")
            .current_dir(project.path(".claude/skills/triage")),
    )
    .ok()
    .says(TRIAGE_SOURCE);
    project
        .orchex(&format!("why {SETTINGS}"))
        .ok()
        .says("Read(/.env)")
        .says("package base");
    project.write("mine.md", "");
    project.orchex("why mine.md").says("yours");
}

#[test]
fn extract_refuses_a_facet_that_changed_on_both_sides() {
    for (facet, output) in [
        ("policies/style.md", RULE),
        (
            "knowledge/rollback.md",
            ".claude/skills/ship/references/rollback.md",
        ),
    ] {
        let project = installed();
        project.orchex(&format!("facet eject {facet}")).ok();
        project.append(output, "Written in the output.\n");
        project.append(
            &format!(".claude/facets/{facet}"),
            "Written in the facet.\n",
        );
        assert_ne!(project.orchex("facet extract").says(output).code, Some(0));
        project.assert_has(output, "Written in the output.");
        project.assert_has(&format!(".claude/facets/{facet}"), "Written in the facet.");
    }
}

#[test]
fn extract_does_not_freeze_the_configured_model() {
    let project = installed();
    project.set_intent(
        "config",
        json!({ "agent-routing": { "subagent": { "default_model": "sonnet" } } }),
    );
    project.orchex("sync").ok();
    project.replace(AGENT, "Tune queries.", "Tune indexes.");
    project.orchex("facet extract").ok();
    project.set_intent("config", json!({}));
    project.orchex("sync").ok();
    assert_eq!(
        project.read(AGENT),
        "---\nname: dba\ndescription: Tune indexes.\n---\n\nUse tabs.\n"
    );
}

#[test]
fn extract_keeps_the_comments_of_a_composition() {
    let project = installed();
    project.replace(
        RECIPE,
        "name: ship",
        "# Ask before you change this.\nname: ship",
    );
    project.replace(SHIP, "Cut a release.\n", "Release.\nmodel: opus\n");
    project.orchex("facet extract").ok();
    project.assert_has(
        ".claude/facets/compositions/ship.yaml",
        "# Ask before you change this.",
    );
}

#[test]
fn a_facet_needs_its_subfolder_only_where_two_share_a_name() {
    let project = installed();
    project.facet("instructions/skills/launch.md", "Count down.\n");
    project.replace(RECIPE, "instruction: ship", "instruction: launch");
    project.orchex("sync").ok();
    project.assert_has(SHIP, "Count down.");

    project.facet("instructions/agents/launch.md", "Lift off.\n");
    let run = project.unchanged_by("sync").exits(2);
    run.says("agents/launch or skills/launch");

    project.facet("instructions/launch.md", "Go.\n");
    project.orchex("sync").ok();
    project.assert_has(SHIP, "Go.");
}

#[test]
fn a_skill_gets_the_files_that_its_instruction_links_to() {
    let project = installed();
    project.facet("scripts/sum.sh", "echo sum\n");
    project.facet("knowledge/scope.md", "The scope.\n");
    let text = "[a](scripts/sum.sh) [b](references/scope.md#top) [c](scripts/none.sh)\n";
    project.write(".claude/facets/instructions/ship.md", text);

    project.orchex("sync").ok();

    project.assert_has(".claude/skills/ship/scripts/sum.sh", "echo sum");
    project.assert_has(".claude/skills/ship/references/scope.md", "The scope.");
    project.assert_settled();
}
