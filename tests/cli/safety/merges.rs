//! `sync` settles a merge.

use serde_json::json;

use crate::support::{INTENT, LOCK, SETTINGS, Sandbox, assert_same};

const TAKE_OURS: &str = "git checkout -q --ours .";
const GO_ON: &str = "GIT_EDITOR=true git rebase --continue";
const RULE: &str = ".claude/rules/house.md";
const POLICY: &str = ".claude/facets/policies/house.md";

fn project() -> Sandbox {
    let project = Sandbox::new();
    for name in ["base", "a", "b"] {
        let manifest = json!({
            "rules": [format!("rules/{name}.md")],
            "permissions": { "allow": [format!("Bash({name} *)")] },
            "mcp_servers": { name: { "command": name } },
        });
        project.package(name, manifest, &[(&format!("rules/{name}.md"), name)]);
    }
    project.orchex("install base --source ../catalog").ok();
    project
}

/// Commits what each script does on a branch of its own, and stays on `main`.
fn diverge(project: &Sandbox, ours: &str, theirs: &str) {
    let commit = "git add -A && git commit -qm change";
    let script = format!(
        "{commit} --allow-empty && git switch -qc other && {theirs} && {commit} \
         && git switch -q main && {ours} && {commit}"
    );
    project.sh(&script).ok();
}

fn two_installs() -> Sandbox {
    let project = project();
    diverge(&project, "orchex install a", "orchex install b");
    project
}

#[track_caller]
fn assert_settles_both(project: &Sandbox) {
    project.unchanged_by("check").exits(1);
    project.orchex("sync").ok();
    project.assert_settled();
    for name in ["a", "b"] {
        project.assert_has(INTENT, &format!("\"{name}\""));
        project.assert_has(SETTINGS, &format!("Bash({name} *)"));
    }
    project.orchex("uninstall a b").ok();
    project.assert_settled();
    let allowed = &project.json(SETTINGS)["permissions"]["allow"];
    assert_eq!(*allowed, json!(["Bash(base *)"]));
    let servers = json!({ "base": project.json(".mcp.json")["mcpServers"]["base"] });
    assert_eq!(project.json(".mcp.json")["mcpServers"], servers);
}

#[test]
fn two_installs_are_settled_whatever_the_user_has_done_so_far() {
    for script in [
        "git merge other".into(),
        "git -c merge.conflictStyle=diff3 merge other".into(),
        format!("git merge other; git checkout --theirs {LOCK} {SETTINGS}; git add -A"),
        format!("git merge other; {TAKE_OURS}; git commit -qam merge"),
        format!("git merge other; orchex sync; git reset --hard; git merge other; {TAKE_OURS}"),
        format!("git merge other; orchex sync; {TAKE_OURS}"),
        format!("git rebase other; {TAKE_OURS}; git add -A"),
        format!("git rebase other; {TAKE_OURS}; git commit -qa --allow-empty -m a; {GO_ON}"),
        format!("git merge other; {TAKE_OURS}; git commit -qam a; git commit --allow-empty -m b"),
        "git cherry-pick other".into(),
        "git switch other; git reset HEAD^; git stash -u; git switch main; git stash pop".into(),
    ] {
        let project = two_installs();
        project.sh(&script);
        assert_settles_both(&project);
    }
}

#[test]
fn a_project_below_the_root_of_a_linked_worktree_is_settled() {
    let mut project = project();
    project.sh("mkdir app && mv .claude .mcp.json .gitignore app && cp -R ../catalog .");
    let install = |name| format!("orchex install {name} --project app");
    diverge(&project, &install("a"), &install("b"));
    project.git("worktree add -q ../linked");
    project.root = project.path("../linked/app");
    project.sh("git merge other").says("CONFLICT");
    assert_settles_both(&project);
}

#[test]
fn what_the_user_does_after_settling_stands() {
    let project = two_installs();
    project.sh("git merge other; orchex sync").ok();
    project.orchex("uninstall b").ok();
    project.assert_settled();
    project.commit();
    project.assert_settled();
    assert!(!project.exists(".claude/rules/b.md"));
    for depth in ["", "--depth 1"] {
        let clone = format!(
            "git clone -q {depth} \"file://$PWD\" ../clone{}",
            depth.len()
        );
        let check = format!("orchex check --project ../clone{}", depth.len());
        project.sh(&format!("{clone} && {check}")).ok();
    }
}

#[test]
fn the_users_own_keys_and_lines_are_merged() {
    let project = project();
    project.write("AGENTS.md", "Ours to edit.\n");
    project.set_intent("targets", json!(["claude", "codex"]));
    project.orchex("sync").ok();
    let side = |name: &str| {
        format!(
            "orchex install {name} && printf '\\n[own_{name}]\\nx = 1\\n' >> .codex/config.toml \
             && sed -i.old '1s/{{/{{ \"own_{name}\": 1,/' {SETTINGS} && rm {SETTINGS}.old"
        )
    };
    let theirs = side("b") + " && echo Theirs. >> AGENTS.md";
    diverge(&project, &side("a"), &theirs);
    project.sh("git merge other").says("CONFLICT");
    assert_settles_both(&project);
    for key in ["own_a", "own_b"] {
        project.assert_has(SETTINGS, key);
        project.assert_has(".codex/config.toml", key);
    }
    project.assert_has("AGENTS.md", "Ours to edit.");
    project.assert_has("AGENTS.md", "Theirs.");
}

#[test]
fn a_key_that_both_sides_changed_is_left_to_the_user() {
    let project = project();
    let side = |name: &str| {
        format!(
            "orchex install {name} && sed -i.old '1s/{{/{{ \"model\": \"{name}\",/' {SETTINGS} \
             && rm {SETTINGS}.old"
        )
    };
    diverge(&project, &side("a"), &side("b"));
    project.sh("git merge other");
    project.unchanged_by("sync").exits(2).says("`model`");
    project.git(&format!("checkout --theirs {SETTINGS}"));
    assert_settles_both(&project);
    assert_eq!(project.json(SETTINGS)["model"], "b");
}

#[test]
fn a_generated_file_is_rebuilt_unless_it_was_edited() {
    let project = project();
    let recipe = "name: house\ntype: rule\npolicies: [house]\n";
    project.write(".claude/facets/compositions/house.yaml", recipe);
    project.write(POLICY, "First.\nSecond.\nThird.\n");
    project.orchex("sync").ok();
    let side = |word| format!("echo {word} >> {POLICY} && orchex sync");
    diverge(&project, &side("Ours."), &side("Theirs."));
    project.sh("git merge other");
    project.unchanged_by("sync").exits(2).says("house.md:4");
    project.write(POLICY, "Both.\n```\n<<<<<<< example\n```\n");

    let conflicted = project.read(RULE);
    let before = project.snapshot();
    project.orchex("sync --dry-run").ok();
    assert_same(&before, &project.snapshot());
    for (old, new) in [("Second.\n", ""), ("Ours.", "Mine.")] {
        project.write(RULE, conflicted.replace(old, new));
        project.orchex("sync").exits(1);
        assert_eq!(project.read(RULE), conflicted.replace(old, new));
    }
    project.write(RULE, conflicted);
    project.orchex("sync").ok();
    project.assert_has(RULE, "Both.");
}

#[test]
fn markers_in_a_copied_rule_are_an_error() {
    let project = project();
    let marked = "Text.\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n";
    project.write("../catalog/packages/base/rules/base.md", marked);
    project.unchanged_by("sync").exits(2).says("base.md:2");
    project.set_intent("targets", json!(["codex"]));
    project.unchanged_by("sync").exits(2).says("base.md:2");
}

#[test]
fn the_guards_of_both_sides_hold_while_their_file_is_in_conflict() {
    let project = Sandbox::new();
    project.orchex("install guardrails").ok();
    project.write(".claude/guards.yaml", "guards:\n");
    let add = |name| format!("orchex guard add no-{name} --command '{name}*'");
    diverge(&project, &add("tea"), &add("coffee"));
    project.sh("git merge other").exits(1);

    for command in ["tea", "coffee"] {
        project.bash(command).decides("deny").says("both sides");
    }
}

#[cfg(unix)]
#[test]
fn a_pin_that_one_side_moved_is_kept_with_its_consent() {
    let project = Sandbox::with_team();
    project.write("../catalog/packages/team/hooks/words", "GREETING=hello\n");
    let moved = project.release("Be kind.", "v2");
    let update = "orchex update catalog --ref v2 --yes";
    diverge(&project, "orchex install guardrails", update);
    project.sh(&format!(
        "git merge other; git checkout HEAD {LOCK} {INTENT}"
    ));
    project.orchex("sync").ok();
    assert_eq!(project.pinned("catalog"), moved);

    project.orchex("update catalog --ref v1 --yes").ok();
    project.assert_settled();
    assert_ne!(project.pinned("catalog"), moved);
}

#[cfg(unix)]
#[test]
fn a_pin_that_both_sides_moved_is_left_to_the_user() {
    let project = Sandbox::with_team();
    let chosen = project.release("Be kind.", "v2");
    project.release("Be bold.", "v3");
    let update = |tag| format!("orchex update catalog --ref {tag} --yes");
    diverge(&project, &update("v3"), &update("v2"));
    project.sh("git merge other");
    project.unchanged_by("sync").exits(2).says("catalog");
    project.git(&format!("checkout --theirs {INTENT}"));
    project.orchex("sync").ok();
    assert_eq!(project.pinned("catalog"), chosen);
}

#[test]
fn the_hooks_of_both_sides_run_during_a_merge() {
    let project = Sandbox::new();
    let manifest = json!({ "hooks": { "UserPromptSubmit": ["greet.sh"] } });
    project.package("greeter", manifest, &[("hooks/greet.sh", "echo ahoy\n")]);
    project.orchex("source add ../catalog").ok();
    project.orchex("install guardrails").ok();
    project.orchex("guard add halt --command 'deploy *'").ok();
    let level = "orchex config set guardrails rules.git-force-push ask";
    let theirs = format!("orchex install greeter && {level}");
    diverge(&project, "orchex install core", &theirs);
    project.sh("git merge other").says("CONFLICT");

    project.bash("git reset --hard").decides("deny");
    project.bash("deploy now").decides("deny");
    let generated = ".claude/rules/task-memory-usage.md";
    project.before("Edit", generated).because("generates");
    project.bash("git push --force").decides("ask");
    let prompt = json!({ "prompt": "hi" });
    project
        .hook("UserPromptSubmit", prompt.clone())
        .says("ahoy");

    project.orchex("sync").ok();
    for file in [INTENT, LOCK] {
        project.replace(file, "\"format\": 1", "\"format\": 99");
    }
    project.bash("git push --force").decides("ask");
    project.hook("UserPromptSubmit", prompt).says("ahoy");
}

#[test]
fn a_plan_with_markers_is_left_alone() {
    let project = Sandbox::new();
    project.orchex("install core").ok();
    let plan = "## Project: A\n### One\n- [x] a\n<<<<<<< HEAD\n## Project: B\n- [ ] b\n\
                =======\n## Project: C\n- [ ] c\n>>>>>>> other\n";
    project.write("Plans.md", plan);
    project.hook("SessionStart", json!({})).says("Plans.md:4");
    assert_eq!(project.read("Plans.md"), plan);
}

#[test]
fn entries_that_a_lock_has_lost_go_with_their_package() {
    let project = project();
    let before = project.read(LOCK);
    project.orchex("install a").ok();
    project.write(LOCK, before);

    project.orchex("sync").ok();
    project.orchex("uninstall a").ok();

    let allowed = &project.json(SETTINGS)["permissions"]["allow"];
    assert_eq!(*allowed, json!(["Bash(base *)"]));
}
