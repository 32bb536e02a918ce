//! Sources that packages bring, and renamed packages.

#![cfg(unix)]

use serde_json::{Value, json};

use crate::support::{INTENT, LOCK, Run, Sandbox, assert_same};

const REVIEW: &str = ".claude/rules/review.md";

/// Writes a package into `../REPOSITORY`.
fn offer(sandbox: &Sandbox, repository: &str, name: &str, mut manifest: Value) {
    manifest["name"] = name.into();
    let path = format!("../{repository}/packages/{name}/manifest.json");
    sandbox.write(&path, format!("{manifest:#}\n"));
}

fn release_kit(sandbox: &Sandbox, tag: &str) -> String {
    sandbox.write("../kit/facets/policies/version.md", format!("kit {tag}"));
    sandbox.publish("kit", tag)
}

fn needing_kit(sandbox: &Sandbox, range: &str) -> Value {
    let kit = json!({ "url": sandbox.url("kit"), "ref": range });
    json!({ "sources": { "kit": kit }, "depends": ["kit/review"] })
}

/// `../catalog` at `v1` is a source. Its `service` needs `kit/review` at `^2`, and its `narrow` at
/// `~2.0`. The kit has `v2.0.0`, `v2.1.0` and `v3.0.0`.
fn offered() -> Sandbox {
    let sandbox = Sandbox::new();
    let review = json!({ "rules": ["review"], "hooks": { "UserPromptSubmit": ["say.sh"] } });
    offer(&sandbox, "kit", "review", review);
    offer(&sandbox, "kit", "lint", json!({}));
    offer(&sandbox, "kit", "core", json!({}));
    sandbox.write("../kit/packages/review/hooks/say.sh", "echo from-the-kit\n");
    for name in ["review", "stray"] {
        let recipe = format!("name: {name}\ntype: rule\npolicies: [version]\n");
        sandbox.write(&format!("../kit/facets/compositions/{name}.yaml"), recipe);
    }
    for tag in ["v2.0.0", "v2.1.0", "v3.0.0"] {
        release_kit(&sandbox, tag);
    }
    sandbox.package("service", needing_kit(&sandbox, "^2"), &[]);
    sandbox.package("narrow", needing_kit(&sandbox, "~2.0"), &[]);
    sandbox.publish("catalog", "v1");
    let url = sandbox.url("catalog");
    sandbox.orchex(&format!("source add {url}")).ok();
    sandbox
}

fn installed() -> Sandbox {
    let sandbox = offered();
    sandbox.orchex("install service --yes").ok();
    sandbox.commit();
    sandbox
}

/// Publishes a new manifest of `service`, which `update` must refuse without writing anything.
fn refused(sandbox: &Sandbox, manifest: Value) -> Run {
    sandbox.package("service", manifest, &[]);
    sandbox.publish("catalog", "v2");
    let before = sandbox.snapshot();
    let run = sandbox.orchex("update --yes").exits(2);
    assert_same(&before, &sandbox.snapshot());
    run
}

#[test]
fn a_brought_source_is_shown_pinned_and_removed_again() {
    let sandbox = offered();
    let url = sandbox.url("kit");
    assert_eq!(sandbox.json(LOCK)["sources"]["kit"], Value::Null);
    sandbox.orchex("show service").ok().says("kit/review");
    let asked = sandbox.orchex("install service").exits(2);
    let asked = asked.says(&url).says("brought by service");

    sandbox.orchex("install service --yes").ok();
    asked.says(&sandbox.pinned("kit")[..7]);
    sandbox.assert_has(REVIEW, "kit v2.1.0");
    assert!(!sandbox.exists(".claude/rules/stray.md"));
    assert!(!sandbox.read(INTENT).contains("kit"));
    for command in ["status", "source list", "list"] {
        sandbox.orchex(command).ok().says("kit");
    }
    sandbox.orchex("install core").ok();
    assert_eq!(sandbox.json(LOCK)["packages"]["core"], "builtin");
    sandbox.orchex("check").ok();

    let run = sandbox.orchex("uninstall service").ok();
    run.says("Nothing needs the source `kit`");
    assert!(!sandbox.exists(REVIEW));
    assert!(!sandbox.read(LOCK).contains("kit"));
}

#[test]
fn the_pin_holds_until_an_update() {
    let sandbox = installed();
    release_kit(&sandbox, "v2.2.0");
    sandbox.as_fresh_clone();
    sandbox.orchex("sync").ok();
    sandbox.assert_has(REVIEW, "kit v2.1.0");
    sandbox.sh("mv ../kit ../away").ok();
    sandbox.prompt_hooks().says("from-the-kit");
    sandbox.orchex("check").ok();
    sandbox.sh("mv ../away ../kit").ok();

    sandbox.orchex("outdated").exits(1).says("v2.2.0");
    let run = sandbox.orchex("update kit --ref v3.0.0").exits(2);
    run.says("brought by service");
    sandbox.orchex("update catalog").ok().says("No pin moves");
    sandbox.orchex("update kit").ok().says("v2.2.0");
    release_kit(&sandbox, "v2.3.0");
    sandbox.orchex("update").ok();
    sandbox.assert_has(REVIEW, "kit v2.3.0");

    sandbox.package("service", needing_kit(&sandbox, "^3"), &[]);
    sandbox.publish("catalog", "v2");
    sandbox.orchex("update catalog").ok();
    sandbox.assert_has(REVIEW, "kit v3.0.0");
}

#[test]
fn requirements_that_can_both_hold_share_a_pin() {
    let sandbox = installed();
    sandbox.orchex("install narrow").ok();
    sandbox.assert_has(REVIEW, "kit v2.0.0");
    let url = sandbox.url("kit");
    sandbox.orchex(&format!("source add {url} --ref ^2")).ok();
    sandbox.orchex("update").ok();
    sandbox.assert_has(REVIEW, "kit v2.0.0");
    sandbox.orchex("check").ok();

    let run = sandbox.orchex("update kit --ref ^3").exits(2);
    run.says("orchestra.json:").says("narrow/manifest.json:");
}

#[test]
fn requirements_that_cannot_both_hold_are_named() {
    let sandbox = installed();
    sandbox.orchex("install narrow").ok();
    let elsewhere = json!({ "sources": { "kit": { "url": sandbox.url("other"), "ref": "^2" } } });
    let [range, tag] = ["^3", "v2.1.0"].map(|wanted| needing_kit(&sandbox, wanted));
    for manifest in [range, tag, elsewhere] {
        refused(&sandbox, manifest)
            .says("service/manifest.json:3")
            .says("narrow/manifest.json:3");
    }
}

#[test]
fn a_package_that_the_project_asks_for_keeps_its_source() {
    let sandbox = installed();
    sandbox.orchex("install kit/lint").ok();
    sandbox.orchex("uninstall service").ok();
    assert_eq!(sandbox.json(LOCK)["packages"], json!({ "lint": "kit" }));
}

/// Has git reach `../NAME` as `acme/NAME` on GitHub, by HTTPS and by SSH.
fn host(sandbox: &Sandbox, name: &str) {
    let url = sandbox.url(name);
    for site in ["https://github.com/", "git@github.com:"] {
        sandbox.git(&format!(
            "config --global --add url.{url}.insteadOf {site}acme/{name}.git"
        ));
    }
}

/// Like `offered`, but `service` names the kit on GitHub.
fn hosted() -> Sandbox {
    let sandbox = offered();
    host(&sandbox, "kit");
    let mut manifest = needing_kit(&sandbox, "^V2");
    manifest["sources"]["kit"]["url"] = "https://github.com/acme/kit.git".into();
    sandbox.package("service", manifest, &[]);
    sandbox.publish("catalog", "v2");
    sandbox.orchex("update").ok();
    sandbox
}

#[test]
fn add_takes_over_a_brought_source_at_its_pin() {
    for address in [
        "acme/kit lint",
        "git@github.com:acme/kit.git lint",
        "acme/kit/packages/lint",
    ] {
        let sandbox = hosted();
        sandbox.orchex("install service --yes").ok();
        release_kit(&sandbox, "v2.2.0");
        let before = sandbox.snapshot();
        let run = sandbox.orchex("add acme/kit@^3 lint").exits(2);
        run.says("the ref `^V2` too");
        assert_same(&before, &sandbox.snapshot());

        sandbox.orchex(&format!("add {address}")).ok();
        sandbox.assert_has(REVIEW, "kit v2.1.0");
        sandbox.orchex("uninstall service").ok();
        assert_eq!(sandbox.json(LOCK)["packages"], json!({ "lint": "kit" }));
    }
}

#[test]
fn ssh_and_https_reach_one_repository() {
    let sandbox = hosted();
    let url = "git@github.com:acme/kit.git";
    sandbox.orchex(&format!("add {url}@~2.0 lint")).ok();
    sandbox.orchex("install service --yes").ok();
    sandbox.assert_has(REVIEW, "kit v2.0.0");
    assert_eq!(sandbox.json(LOCK)["sources"]["kit"]["url"], url);
    sandbox.orchex("check").ok();
}

#[test]
fn a_range_without_a_tag_is_no_conflict_with_another() {
    let sandbox = installed();
    sandbox.orchex("install narrow").ok();
    refused(&sandbox, needing_kit(&sandbox, "^8"))
        .says("matches `^8`")
        .says("service/manifest.json:3")
        .says("v3.0.0, v2.1.0");
}

#[test]
fn a_dated_tag_is_no_newer_release() {
    let sandbox = installed();
    release_kit(&sandbox, "20240101");
    let run = sandbox.orchex("outdated").exits(1);
    run.says("v3.0.0, beyond").omits("20240101");
}

#[test]
fn sources_nest_but_not_in_a_cycle() {
    let sandbox = installed();
    let bringing = |name: &str, repository: &str, package: &str| {
        let sources = json!({ name: { "url": sandbox.url(repository) } });
        json!({ "sources": sources, "depends": [format!("{name}/{package}")] })
    };
    offer(&sandbox, "base", "ground", json!({}));
    sandbox.publish("base", "v1");
    offer(
        &sandbox,
        "kit",
        "review",
        bringing("base", "base", "ground"),
    );
    release_kit(&sandbox, "v2.2.0");
    sandbox.orchex("update").ok().says("brought by review");
    assert_eq!(sandbox.json(LOCK)["packages"]["ground"], "base");

    let back = bringing("again", "catalog", "service");
    offer(&sandbox, "base", "ground", back);
    sandbox.publish("base", "v2");
    let run = sandbox.orchex("update").exits(2);
    run.says("cycle of sources").says("ground/manifest.json:3");
}

#[test]
fn a_git_source_brings_nothing_of_the_users_machine() {
    let sandbox = installed();
    let (url, folder) = (sandbox.url("kit"), sandbox.path("../kit"));
    let entries = [
        json!({ "kit": { "dir": "../kit" } }),
        json!({ "kit": { "url": "../kit" } }),
        json!({ "kit": { "url": "~/kit" } }),
        json!({ "kit": { "url": folder } }),
        json!({ "kit": { "url": "ext::true" } }),
        json!({ "kit": { "url": url, "path": "../.." } }),
        json!({ "kit": { "url": url, "replaces_builtin": true } }),
        json!({ "kit": { "url": url, "via": "catalog" } }),
        json!({ "builtin": { "url": url } }),
    ];
    for sources in entries {
        refused(&sandbox, json!({ "sources": sources }))
            .says("`service` cannot bring")
            .says("manifest.json:3");
    }
}

#[test]
fn a_source_on_the_network_brings_no_file_url() {
    let sandbox = offered();
    let address = "https://git.example.invalid/acme.git";
    let local = sandbox.url("catalog");
    sandbox.git(&format!("config --global url.{local}.insteadOf {address}"));
    sandbox.orchex(&format!("source add {address}")).ok();
    let run = sandbox.orchex("install acme/service --yes").exits(2);
    run.says("of the user's machine");
}

#[test]
fn a_catalog_is_checked_with_the_sources_that_it_brings() {
    let sandbox = offered();
    sandbox.orchex("check --project ../catalog").ok();
    sandbox.package("service", needing_kit(&sandbox, "^9"), &[]);
    let run = sandbox.orchex("check --project ../catalog").exits(1);
    run.says("service/manifest.json:3").says("^9");
}

#[test]
fn branches_that_bring_one_source_are_merged() {
    let sandbox = offered();
    sandbox.commit();
    let install = |package: &str, scope: &str, name: &str| {
        sandbox.set_intent("vars", json!({ name: "set" }));
        let scopes = json!({ scope: { "installed_packages": [package] } });
        sandbox.write(&format!("{scope}/README.md"), "");
        sandbox.set_intent("scopes", scopes);
        sandbox.orchex("sync --yes").ok();
        sandbox.commit();
    };
    sandbox.git("branch other");
    install("service", "api", "one");
    sandbox.git("checkout -q other");
    install("narrow", "web", "two");
    sandbox.sh("git merge -").exits(1);

    sandbox.orchex("sync").ok();
    let (intent, lock) = (sandbox.json(INTENT), sandbox.json(LOCK));
    assert_eq!(intent["vars"], json!({ "one": "set", "two": "set" }));
    assert_eq!(intent["scopes"].as_object().unwrap().len(), 2);
    let pin = &lock["sources"]["kit"];
    assert_eq!(pin["tag"], "v2.0.0");
    assert_eq!(pin["brought_by"], json!(["narrow", "service"]));
    sandbox.orchex("check").ok();
}

fn rename_team(sandbox: &Sandbox) {
    sandbox.sh("cd ../catalog/packages && mv team crew").ok();
    let names = "\"name\": \"crew\", \"replaces\": \"team\"";
    let manifest = "../catalog/packages/crew/manifest.json";
    sandbox.replace(manifest, "\"name\": \"team\"", names);
}

#[test]
fn a_project_follows_a_renamed_package() {
    let sandbox = Sandbox::with_team();
    let levels = |id: &str| json!({ "rules": { id: "ask" } });
    let config = json!({ "team": { "size": 3 }, "guardrails": levels("team/no-destroy") });
    sandbox.set_intent("config", config);
    sandbox.set_intent("disabled", json!(["team"]));
    sandbox.set_intent("disabled_hooks", json!(["team/greet.sh"]));
    sandbox.set_intent("exclude", json!(["team:rules/style.md"]));
    rename_team(&sandbox);
    sandbox.publish("catalog", "v2");

    // The code is the same, so nothing is asked.
    let run = sandbox.orchex("update --ref v2").ok();
    run.says("`team` is now `crew`");
    let intent = sandbox.json(INTENT);
    assert_eq!(intent["installed_packages"], json!(["crew"]));
    assert_eq!(intent["disabled"], json!(["crew"]));
    assert_eq!(intent["disabled_hooks"], json!(["crew/greet.sh"]));
    assert_eq!(intent["exclude"], json!(["crew:rules/style.md"]));
    assert_eq!(intent["config"]["crew"]["size"], 3);
    assert_eq!(intent["config"]["guardrails"], levels("crew/no-destroy"));
    sandbox.orchex("check").ok();

    sandbox.orchex("update --ref v1").ok();
    assert_eq!(sandbox.json(INTENT)["disabled"], json!(["team"]));
}

#[test]
fn a_former_name_finds_one_package() {
    let sandbox = Sandbox::with_remote();
    sandbox.orchex("source add ../catalog").ok();
    sandbox.orchex("install team").ok();
    rename_team(&sandbox);
    sandbox.package("preset", json!({ "depends": ["team"] }), &[]);
    sandbox.orchex("check").exits(1);
    sandbox.orchex("sync").ok().says("`team` is now `crew`");
    for name in ["team", "preset"] {
        sandbox.orchex("uninstall crew").ok();
        sandbox.orchex(&format!("install {name}")).ok();
        assert_eq!(sandbox.json(LOCK)["packages"]["crew"], "catalog");
    }

    sandbox.package("rival", json!({ "replaces": ["team"] }), &[]);
    for (line, code) in [("sync", 2), ("check --project ../catalog", 1)] {
        let run = sandbox.orchex(line).exits(code).says("both replace `team`");
        run.says("crew/manifest.json:").says("rival/manifest.json:");
    }
}
