//! A catalog's life as one repository sees it, from the first release to an audit.

use serde_json::json;

use crate::support::Sandbox;

const SKILL: &str = ".claude/skills/release/SKILL.md";
const CODEX_SKILL: &str = ".agents/skills/release/SKILL.md";
const OWN_LINE: &str = "Tell the support team.\n";

fn release(lead: &Sandbox, tag: &str, first_step: &str) {
    let skill = format!(
        "---\nname: release\ndescription: Cut a release.\n---\n{first_step}\n\n\
         Run `{{{{ vars.test_command }}}}`.\n\nRead the log.\n\nWrite the notes.\n\nPush the tag.\n"
    );
    let guards = "guards:\n  - id: no-destroy\n    deny: { command: terraform destroy* }\n";
    lead.package(
        "service",
        json!({
            "depends": ["guardrails"],
            "skills": ["skills/release"],
            "guards": ["guards.yaml"],
            "vars": { "test_command": { "description": "Runs the tests" } },
        }),
        &[("skills/release/SKILL.md", &skill), ("guards.yaml", guards)],
    );
    lead.package(
        "web",
        json!({ "rules": ["rules/web.md"] }),
        &[("rules/web.md", "Use pnpm.\n")],
    );
    lead.package("python-service", json!({ "depends": ["service"] }), &[]);
    lead.publish("catalog", tag);
}

#[track_caller]
fn assert_has_patched(repo: &Sandbox, first_step: &str) {
    for skill in [SKILL, CODEX_SKILL] {
        repo.assert_has(skill, first_step);
        repo.assert_has(skill, OWN_LINE);
    }
    repo.orchex("check").ok();
}

#[test]
fn a_repository_adopts_patches_updates_rolls_back_merges_and_is_audited() {
    let repo = Sandbox::new();
    release(&repo, "v1.0.0", "Pull main.");
    let url = repo.url("catalog");

    repo.orchex("setup essential --target claude,codex").ok();
    repo.unchanged_by(&format!("add {url}@^1 python-service --yes"))
        .exits(2)
        .says("--var test_command=");
    repo.orchex(&format!(
        "add {url}@^1 python-service --yes --var test_command=pytest"
    ))
    .ok();
    repo.assert_has(SKILL, "Run `pytest`.");
    repo.bash("terraform destroy").decides("deny");

    repo.append(SKILL, OWN_LINE);
    repo.orchex("patch").ok();
    assert_has_patched(&repo, "Pull main.");

    release(&repo, "v1.1.0", "Fetch main.");
    release(&repo, "v2.0.0", "Freeze main.");
    repo.orchex("outdated")
        .exits(1)
        .says("v1.1.0")
        .says("v2.0.0");
    repo.orchex("update --yes").ok();
    assert_has_patched(&repo, "Fetch main.");
    repo.orchex("update --ref ^2 --yes").ok();
    assert_has_patched(&repo, "Freeze main.");
    repo.orchex("update --ref v1.0.0 --yes").ok();
    assert_has_patched(&repo, "Pull main.");

    repo.write("apps/web/index.ts", "");
    repo.commit();
    repo.git("checkout -qb web");
    repo.orchex("install web --in apps/web").ok();
    repo.orchex("sync --var test_command=tox").ok();
    repo.commit();
    repo.git("checkout -q -");
    repo.orchex("update --ref ^1 --yes").ok();
    repo.commit();
    repo.sh("git merge --no-commit web");
    repo.orchex("sync --yes").ok();
    assert_has_patched(&repo, "Fetch main.");
    repo.assert_has(SKILL, "Run `tox`.");
    repo.assert_has("apps/web/.claude/rules/web.md", "Use pnpm.");
    repo.commit();

    let requirements = json!({
        "require": { "packages": ["service"], "guards": ["service/no-destroy", "git-force-push"] },
        "allow": { "sources": [url] },
    });
    repo.write("../required.yaml", requirements.to_string());
    repo.orchex("audit --against ../required.yaml").ok();
    repo.remove(".claude/guards/service.yaml");
    repo.orchex("audit --against ../required.yaml")
        .exits(1)
        .says("service/no-destroy");
}
