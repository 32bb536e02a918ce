//! `add`, addresses and ranges.
#![cfg(unix)]

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;

use rustix::pty::{self, OpenptFlags};
use serde_json::json;

use crate::support::remotes::RULE;
use crate::support::{INTENT, LOCK, Run, Sandbox};

/// Publishes a repository of skills as `v1`, and has git find it on GitHub and GitLab.
fn host(project: &Sandbox, repository: &str, skills: &[&str]) {
    for name in skills {
        project.write(
            &format!("../hub/{repository}.git/skills/{name}/SKILL.md"),
            format!("---\nname: {name}\ndescription: Does it.\n---\nFrom {repository}.\n"),
        );
    }
    project.publish(&format!("hub/{repository}.git"), "v1");
    let hub = project.url("hub");
    for site in [
        "https://github.com/",
        "https://gitlab.com/",
        "git@github.com:",
    ] {
        project.git(&format!(
            "config --global --add url.{hub}/.insteadOf {site}"
        ));
    }
}

/// Both ends of a terminal: the user's, and the program's.
fn terminal() -> (File, File) {
    let user = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&user).unwrap();
    pty::unlockpt(&user).unwrap();
    let name = pty::ptsname(&user, Vec::new()).unwrap();
    let mut options = File::options();
    let program = options.read(true).write(true);
    let program = program.open(OsStr::from_bytes(name.as_bytes())).unwrap();
    (user.into(), program)
}

#[test]
fn add_adopts_in_one_step_and_can_be_repeated() {
    let project = Sandbox::with_remote();
    let url = project.url("catalog");
    project.unchanged_by(&format!("add {url}@v1 --dry-run"));
    project
        .orchex(&format!("add {url}@v1 --yes"))
        .ok()
        .says("Installed team");
    assert_eq!(project.json(INTENT)["installed_packages"], json!(["team"]));

    project.release("Be kind.", "v2");
    for again in [
        format!("{url}@v1"),
        format!("{url}/"),
        "../catalog team".into(),
    ] {
        project.unchanged_by(&format!("add {again}")).ok();
    }
    project
        .unchanged_by(&format!("add {url} taem"))
        .exits(2)
        .says("did you mean `team`");
    project
        .unchanged_by(&format!("add {url} guardrails"))
        .exits(2);

    project
        .orchex(&format!("add {url}#v2 team"))
        .ok()
        .says("-> v2");
    project.assert_has(RULE, "Be kind.");
    assert_eq!(
        project.json(INTENT)["sources"],
        json!({ "catalog": { "url": url, "ref": "v2" } })
    );
    project.assert_settled();
}

#[test]
fn several_packages_are_listed_or_chosen_on_a_terminal() {
    let project = Sandbox::new().with_catalog();
    project
        .unchanged_by("add ../catalog")
        .exits(2)
        .says("base, team");

    let (mut user, program) = terminal();
    user.write_all(b"1\n").unwrap();
    Run::of(project.orchex_command("add ../catalog").stdin(program))
        .ok()
        .says("2  team");
    assert_eq!(project.json(INTENT)["installed_packages"], json!(["base"]));
}

#[test]
fn repositories_of_one_name_get_a_name_each() {
    let project = Sandbox::new();
    host(&project, "acme/kit", &["a", "b"]);
    host(&project, "other/kit", &["c"]);
    project.orchex("add acme/kit a").ok();
    project.orchex("add other/kit").ok().says("`other-kit`");
    project
        .orchex("add git@github.com:acme/kit.git b")
        .ok()
        .omits("Added");
    project.unchanged_by("add other/kit").ok();
    assert_eq!(
        project.json(INTENT)["sources"].as_object().unwrap().len(),
        2
    );
    for skill in ["a", "b", "c"] {
        assert!(project.exists(&format!(".claude/skills/{skill}/SKILL.md")));
    }
}

#[test]
fn every_address_of_a_skill_installs_that_skill() {
    for (address, reference) in [
        ("acme/kit/skills/a@feature/x", "feature/x"),
        ("acme/kit/skills/a/#v1", "v1"),
        (
            "https://github.com/acme/kit/tree/feature/x/skills/a/",
            "feature/x",
        ),
        (
            "https://github.com/acme/kit/blob/v1/skills/a/SKILL.md?plain=1#L2",
            "v1",
        ),
        (
            "https://gitlab.com/acme/kit/-/tree/main/skills/a?ref_type=heads",
            "main",
        ),
    ] {
        let project = Sandbox::new();
        host(&project, "acme/kit", &["a", "b"]);
        project.git("-C ../hub/acme/kit.git branch feature/x");
        project
            .orchex(&format!("add {address}"))
            .ok()
            .omits("credentials");

        let source = &project.json(INTENT)["sources"]["a"];
        assert!(
            source["url"]
                .as_str()
                .unwrap()
                .ends_with(".com/acme/kit.git")
        );
        assert_eq!([&source["ref"], &source["path"]], [reference, "skills/a"]);
        assert!(project.exists(".claude/skills/a/SKILL.md"));
        assert!(!project.exists(".claude/skills/b"));
        project.unchanged_by(&format!("add {address} a")).ok();
        project.unchanged_by(&format!("source add {address}")).ok();
    }
}

#[test]
fn an_address_that_fails_says_what_was_tried() {
    let project = Sandbox::new();
    host(&project, "acme/kit", &["a"]);
    for (line, expected) in [
        ("add acme/none", "https://github.com/acme/none.git"),
        ("add acme/kit@v9", "`v9`"),
        ("add acme/kit/none", "no folder `none`"),
        ("add acme/kit/../x", ".."),
        (
            "add https://github.com/acme/kit/tree/gone/skills",
            "main, v1",
        ),
        ("add acme/kit@^2", "versions: v1"),
        ("add acme/kit@^one", "no range"),
        ("add ./none", "does not exist as a folder"),
        ("source add acme/kit@v1 --ref main", "give only one"),
    ] {
        project.unchanged_by(line).exits(2).says(expected);
    }
}

#[test]
fn a_range_takes_the_highest_tag_and_holds_until_an_update() {
    let project = Sandbox::with_remote();
    project.release("Old.", "v1.2");
    project.release("First.", "1.9.0");
    let url = project.url("catalog");
    project
        .orchex(&format!("add {url}@^1 --yes"))
        .ok()
        .says("at 1.9.0");
    project.orchex("outdated").ok();

    let newest = project.release("Second.", "v1.10.0");
    project.release("Unready.", "v1.11.0-rc.1");
    project.release("Breaking.", "v2.0.0");
    project.as_fresh_clone();
    project.assert_settled();
    project.orchex("status").says("1.9.0");
    project.orchex("source list").says("^1 (1.9.0)");
    project
        .orchex("outdated")
        .exits(1)
        .says("v1.10.0, within")
        .says("--ref '^2.0.0'");
    assert_eq!(
        project.orchex("outdated --json").json()["sources"][0]["newer"],
        json!({ "commit": newest, "tag": "v2.0.0", "within": "v1.10.0", "beyond": "v2.0.0" })
    );

    project.orchex("update").ok().says("-> v1.10.0");
    assert_eq!(project.json(LOCK)["sources"]["catalog"]["tag"], "v1.10.0");
    project
        .unchanged_by("update --ref ^3")
        .exits(2)
        .says("v2.0.0, v1.11.0-rc.1");
    for (reference, policy) in [
        ("^2", "Breaking."),
        ("~1.2", "Old."),
        ("^v1.11.0-rc", "Unready."),
        ("1.9.0", "First."),
    ] {
        project.orchex(&format!("update --ref {reference}")).ok();
        project.assert_has(RULE, policy);
        project.assert_settled();
    }
}

#[test]
fn a_package_with_only_depends_follows_its_catalog() {
    let project = Sandbox::new();
    for name in ["kept", "dropped", "added"] {
        let rule = format!("rules/{name}.md");
        project.package(name, json!({ "rules": [rule] }), &[(&rule, "Do it.\n")]);
    }
    project.package("preset", json!({ "depends": ["kept", "dropped"] }), &[]);
    project.publish("catalog", "v1.0.0");
    project.orchex("add ../catalog@^1 preset").ok();
    assert!(project.exists(".claude/rules/dropped.md"));

    project.package("preset", json!({ "depends": ["kept", "added"] }), &[]);
    project.publish("catalog", "v1.1.0");
    project.orchex("update").ok();
    assert!(project.exists(".claude/rules/kept.md") && project.exists(".claude/rules/added.md"));
    assert!(!project.exists(".claude/rules/dropped.md"));
    project.assert_settled();
}

#[test]
fn only_a_terminal_is_told_of_a_fetch() {
    let project = Sandbox::with_remote();
    let line = format!("source add {} --dry-run", project.url("catalog"));
    project.orchex(&line).ok().omits("Fetching");

    project.git("init -q ../repos/api");
    let for_many = format!("fleet add ../repos -- {} --dry-run", project.url("catalog"));
    for line in [line, for_many] {
        let (mut user, program) = terminal();
        let mut command = project.orchex_command(&line);
        Run::of(command.stderr(program)).ok().omits("Fetching");
        drop(command);
        let mut shown = [0; 8];
        user.read_exact(&mut shown).unwrap();
        assert_eq!(&shown, b"Fetching");
    }
}

#[test]
fn the_folder_of_a_package_stands_for_that_package() {
    for address in ["../catalog/packages/team", "acme/catalog/packages/team@v1"] {
        let project = Sandbox::with_remote();
        let url = project.url("catalog");
        project.git(&format!(
            "config --global url.{url}.insteadOf https://github.com/acme/catalog.git"
        ));
        project.orchex(&format!("add {address} --yes")).ok();
        project.assert_has(RULE, "Be brief.");
        project.unchanged_by(&format!("add {address}")).ok();
    }
}

#[test]
fn an_intent_without_packages_stays_readable() {
    let project = Sandbox::new().with_catalog();
    project.write(INTENT, r#"{"targets":["claude"]}"#);
    project.orchex("source add ../catalog").ok();
    project.orchex("install base").ok();
}
