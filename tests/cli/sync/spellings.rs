//! Files as people write them.

use serde_json::json;

use crate::support::team::*;
use crate::support::{Sandbox, assert_same};

#[test]
fn a_bom_and_crlf_in_every_source_give_the_same_result() {
    let (clean, project) = (
        installed(),
        Sandbox::named("it's a 設計 project").with_catalog(),
    );
    for (path, text) in project
        .snapshot_of("../catalog")
        .iter()
        .filter(|(path, _)| !path.ends_with('/'))
    {
        project.write(
            &format!("../catalog/{path}"),
            format!("\u{feff}{}", text.replace('\n', "\r\n")),
        );
    }
    let project = project.set_up();
    for path in [
        SHIP,
        RULE,
        AGENT,
        SETTINGS,
        LOCK,
        ".claude/skills/ship/references/rollback.md",
    ] {
        assert_eq!(project.read(path), clean.read(path));
    }
    project.assert_settled();
}

#[test]
fn names_may_be_japanese() {
    let project = offered();
    project.package("部品", json!({ "skills": "設計" }), &[]);
    project.facet(
        "compositions/設計.yaml",
        "description: 設計する\ninstruction: 手順\n",
    );
    project.facet("instructions/手順.md", "考える。\n");
    let project = project.set_up();
    assert_eq!(
        project.read(".claude/skills/設計/SKILL.md"),
        "---\nname: 設計\ndescription: 設計する\n---\n\n考える。\n"
    );
    project.orchex("uninstall 部品").ok();
    assert!(!project.exists(".claude/skills/設計"));
}

#[test]
fn other_spellings_mean_the_same() {
    let project = installed();
    for (path, old, new) in [
        (RECIPE, "policies: [style]", "policies: style"),
        (RECIPE, "persona: manager", "persona: manager.md"),
        (
            RECIPE,
            "name: ship\n",
            "---\ntarget: skill # a comment\nfrontmatter:\n",
        ),
        (
            "../catalog/facets/compositions/dba.yaml",
            "policies: [style]",
            "persona:\npolicies:\n- style\nknowledge:",
        ),
        (MANIFEST, "\"1.2.0\"", "1.0"),
        (MANIFEST, "\"ship\"", "\"skills/ship\""),
        (MANIFEST, "\"dba\"", "\"agents/dba.md\""),
        (
            MANIFEST,
            "\"skills/triage\"",
            "\"./skills/triage/SKILL.md\"",
        ),
        (
            MANIFEST,
            "{",
            r#"{"files": ["x"], "context_files": {}, "rules": null, "description": null,"#,
        ),
    ] {
        project.replace(path, old, new);
        project.orchex("check").ok().omits("warning");
    }
    std::fs::rename(
        project.path(RECIPE),
        project.path(&RECIPE.replace(".yaml", ".yml")),
    )
    .unwrap();
    project.assert_settled();
    project.orchex("list").ok().says("1.0");
}

#[test]
fn policies_may_be_left_empty() {
    let project = installed();
    project.replace(RECIPE, "policies: [style]", "policies:");
    project.orchex("sync").ok();
    assert!(!project.read(SHIP).contains("tabs"));
}

#[test]
fn a_slip_in_a_key_is_named_with_the_nearest_key() {
    for (path, old, new, wrong, right) in [
        (RECIPE, "name: ship", "Type: Skill", "`Type`", "`type`"),
        (RECIPE, "name: ship", "type: Skill", "type", "`skill`"),
        (
            RECIPE,
            "output_contracts",
            "output-contracts",
            "`output-contracts`",
            "`output_contracts`",
        ),
        (
            MANIFEST,
            "\"depends\"",
            "\"Depends\"",
            "`Depends`",
            "`depends`",
        ),
        (MANIFEST, "\"allow\"", "\"alow\"", "alow`", "`allow`"),
        (INTENT, "{", "{\"exlude\": [],", "`exlude`", "`exclude`"),
    ] {
        let project = installed();
        project.replace(path, old, new);
        project.orchex("sync").says(path).says(wrong).says(right);
    }
}

#[test]
fn frontmatter_that_strict_yaml_rejects_is_copied_as_it_is() {
    let heads = [
        "description: Tidy imports. Flags: --all",
        "argument-hint: [file] [line]",
        "paths: **/*.rs",
        "tools: *",
        "tools: Agent(a, b), Bash(npm run test:*)\nx-unknown: {a: 1}",
        "tools:\n\t- Read",
    ];
    let project = offered();
    project.package(
        "loose",
        json!({ "skills": "skills/", "rules": "rules/", "agents": "agents/" }),
        &[],
    );
    let mut files = Vec::new();
    for (index, head) in heads.iter().enumerate() {
        for path in [
            format!("skills/s{index}/SKILL.md"),
            format!("rules/r{index}.md"),
            format!("agents/a{index}.md"),
        ] {
            files.push((path, format!("---\nname: other\n{head}\n---\nBody")));
        }
    }
    for (path, text) in &files {
        project.write(&format!("../catalog/packages/loose/{path}"), text);
    }
    let project = project.set_up();
    for (path, text) in &files {
        assert_eq!(project.read(&format!(".claude/{path}")), *text);
    }
}

#[test]
fn a_composition_keeps_unknown_frontmatter_in_order() {
    let project = installed();
    project.append(
        RECIPE,
        "frontmatter:\n  zeta: 'a: b'\n  tools: Agent(a, b), Bash(npm run test:*)\n  alpha: [1]\n",
    );
    project.orchex("sync").ok();
    project.assert_has(
        SHIP,
        "zeta: 'a: b'\ntools: Agent(a, b), Bash(npm run test:*)\nalpha:\n- 1\n---\n",
    );
}

#[test]
fn skills_hold_any_bytes_and_names_recur_between_subfolders() {
    let project = offered();
    let paths = [
        "rules/web/style.md",
        "rules/api/style.md",
        "agents/web/lead.md",
        "agents/api/lead.md",
    ];
    let manifest =
        json!({ "rules": paths[..2], "agents": paths[2..], "commands": "commands/go.md" });
    project.package("deep", manifest, &paths.map(|path| (path, path)));
    project.write("../catalog/packages/deep/commands/go.md", "Go.");
    let (source, font) = ("../catalog/packages/team/skills/triage", b"\0\xff\r\n\xfe");
    project.write(&format!("{source}/fonts/a b.ttf"), font);
    project.write(&format!("{source}/__init__.py"), "");
    project.write(&format!("{source}/.hidden"), "x");
    let project = project.set_up();
    for path in &paths {
        assert_eq!(project.read(&format!(".claude/{path}")), *path);
    }
    assert_eq!(project.read(".claude/commands/go.md"), "Go.");
    assert_eq!(
        std::fs::read(project.path(".claude/skills/triage/fonts/a b.ttf")).unwrap(),
        font
    );
    assert_same(
        &project.snapshot_of(source),
        &project.snapshot_of(".claude/skills/triage"),
    );
    project.assert_settled();

    project.write(&format!("{source}/fonts/a b.ttf"), b"\0\xff\n\xfe");
    project.orchex("diff").exits(1).says("Binary file");
}

#[test]
fn editor_litter_among_the_facets_is_ignored() {
    let project = installed();
    project.facet("compositions/ship.yaml~", "{");
    project.write(
        "../catalog/facets/compositions/._ship.yaml",
        b"\0\x05\x16\x07\xff",
    );
    #[cfg(unix)]
    project
        .sh("ln -s me@host.123 '../catalog/facets/policies/.#style.md'")
        .ok();
    project.write("../catalog/packages/team/skills/triage/.SKILL.md.swp", "x");
    project.assert_settled();
}

#[test]
fn a_hand_written_intent_keeps_its_layout() {
    let project = offered();
    let intent = "\u{feff}{\r\n\t\"installed_packages\": \"base\",\r\n\t\"note\": 1.50,\r\n\
         \t\"sources\": {\"main\": {\"dir\": \"../catalog\", \"replaces_builtin\": true}}\r\n\
         }";
    project.write(INTENT, intent);
    project.orchex("sync").ok();
    assert_eq!(project.read(INTENT), intent);
    project.orchex("install team").ok();
    assert!(
        project
            .read(INTENT)
            .ends_with(&intent[intent.find(",\r\n").unwrap()..])
    );
    project.assert_settled();
}

#[cfg(unix)]
#[test]
fn mending_the_line_ends_of_a_script_reaches_its_output() {
    let project = offered();
    project.facet("scripts/tag.sh", "#!/bin/sh\r\necho\r\n");
    let project = project.set_up();
    project.facet("scripts/tag.sh", "#!/bin/sh\necho\n");
    project.orchex("sync").ok();
    assert_eq!(
        project.read(".claude/skills/ship/scripts/tag.sh"),
        "#!/bin/sh\necho\n"
    );
    project.assert_settled();
}

#[test]
fn common_slips_get_their_own_hint() {
    for (path, text, hint) in [
        (
            RECIPE,
            "policies:\n  -\n  - style\n",
            "item of the list is empty",
        ),
        (
            RECIPE,
            "instruction: Do the thing now.\n",
            "`instruction: |`",
        ),
        (
            RECIPE,
            "policies: style\npaths: [src]\n",
            "under `frontmatter`",
        ),
        (MANIFEST, "", "holds no JSON value"),
    ] {
        let project = installed();
        project.write(path, text);
        project.orchex("sync").says(path).says(hint);
    }
}
