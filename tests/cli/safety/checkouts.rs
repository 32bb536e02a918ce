//! The same result on every checkout.
#![cfg(unix)]

use serde_json::json;

use crate::support::team::{SETUP, installed, offered};
use crate::support::{LOCK, Sandbox, assert_same};

const FROM: &str = "../catalog/packages/team/skills/triage";
const TO: &str = ".claude/skills/triage";

fn add_to_skill(project: &Sandbox, name: &str, content: impl AsRef<[u8]>) {
    project.write(&format!("{FROM}/{name}"), content);
}

fn has(project: &Sandbox, name: &str) -> bool {
    project.exists(&format!("{TO}/{name}"))
}

fn check_clone(project: &Sandbox, flags: &str) {
    project.commit();
    project.git(&format!("clone -q {flags} . ../clone"));
    project.orchex("check --project ../clone").ok();
}

#[test]
fn the_rule_that_hides_an_output_is_named_by_the_run_that_writes_it() {
    let project = offered();
    project.write(".gitignore", "*.md\n!*.md\nconfig/\n");
    project
        .orchex(SETUP)
        .ok()
        .says(".gitignore:3: `config/` makes git ignore .claude/config/base/limits.yaml")
        .omits("*.md");
    project.remove(".claude/state");
    let (run, calls) = project.orchex_watching_git("sync", "");
    run.ok().omits("warning");
    assert_eq!(calls, "");

    project.git("add --force .claude/config");
    project.remove(".claude/config");
    project.orchex("sync").ok().omits("warning");
}

#[test]
fn a_harness_that_is_kept_out_of_git_is_mentioned_once() {
    let project = offered();
    project.write(".gitignore", ".claude/\n");
    project.orchex(SETUP).ok().says("`.claude/` makes git");
    add_to_skill(&project, "more.md", "more\n");
    project.orchex("sync").ok().omits("warning");
}

#[test]
fn the_command_for_an_unrecorded_executable_bit_mends_it() {
    let project = offered();
    project.program(&format!("{FROM}/run me.sh"), "true");
    project.git("config core.fileMode false");
    let run = project.orchex(SETUP).ok().says("core.fileMode=false");
    let mut quoted = run.stderr.split('`');
    let command = quoted.find(|it| it.starts_with("git add")).unwrap();
    project.sh(command).ok();
    check_clone(&project, "");
}

#[test]
fn a_script_that_would_get_crlf_is_named() {
    for (autocrlf, attributes, is_named) in [
        ("true", "", true),
        ("input", "* text=auto\n", false),
        ("false", "* eol=crlf\n", true),
        ("true", "*.sh text eol=lf\n", false),
        ("true", "*.sh -text\n", false),
    ] {
        let project = offered();
        project.git(&format!("config core.autocrlf {autocrlf}"));
        project.write(".gitattributes", attributes);
        let run = project.orchex(SETUP).ok();
        assert_eq!(run.stderr.contains("tag.sh with CRLF"), is_named, "{run:?}");
        if !is_named {
            check_clone(&project, &format!("-c core.autocrlf={autocrlf}"));
        }
    }
}

#[test]
fn text_that_is_not_utf8_is_named_until_git_leaves_it_alone() {
    let project = offered();
    add_to_skill(&project, "old.txt", b"caf\xe9\n");
    add_to_skill(&project, "image.png", b"\x89\0\n");
    let advice = format!("{TO}/old.txt -text");
    project
        .orchex(SETUP)
        .says(&format!("text of {TO}/old.txt is not UTF-8"))
        .says(&advice);
    project.write(".gitattributes", advice + "\n*.sh eol=lf\n");
    project.remove(TO);
    project.orchex("sync").ok().omits("warning");
    check_clone(&project, "-c core.autocrlf=true");
}

#[test]
fn what_a_source_ignores_is_left_out_unless_git_tracks_it() {
    let project = offered();
    project.write("../catalog/.gitignore", ".env\nnode_modules/\n*.log\n");
    project.publish("catalog", "v1");
    project.write("../catalog/.git/info/exclude", "mine.md\n");
    for name in [".env", "node_modules/a/b.js", "x.log", "mine.md"] {
        add_to_skill(&project, name, "x\n");
    }
    let link = project.path(&format!("{FROM}/node_modules/broken"));
    std::os::unix::fs::symlink("nowhere", link).unwrap();
    project.orchex(SETUP).ok();
    assert!(has(&project, "mine.md"));
    assert!(!has(&project, ".env") && !has(&project, "node_modules") && !has(&project, "x.log"));

    project.git(&format!("-C {FROM} add --force x.log"));
    project.orchex("sync").ok();
    assert!(has(&project, "x.log"));
    project.write("../catalog/packages/.gitignore", "mine.md\n");
    project.orchex("sync").ok();
    assert!(!has(&project, "mine.md"));
    project.write("../catalog/packages/.gitignore", "!.env\n");
    project.orchex("sync").ok();
    assert!(has(&project, "mine.md") && has(&project, ".env"));
}

#[test]
fn a_source_that_is_ignored_as_a_whole_works() {
    for rule in ["vendor/", "/vendor/kit/*", "vendor/**"] {
        let project = offered();
        project.write("../catalog/.gitignore", ".env\n");
        add_to_skill(&project, ".env", "x\n");
        project.sh("mkdir vendor && mv ../catalog vendor/kit").ok();
        project.write(".gitignore", rule);
        project.orchex("setup all --source ./vendor/kit").ok();
        assert!(
            has(&project, "labels.md") && !has(&project, ".env"),
            "{rule}"
        );
    }
}

#[test]
fn a_submodule_that_is_not_checked_out_deletes_nothing() {
    let project = offered();
    project.sh("mv ../catalog kit").ok();
    project.write(".claude/facets/policies/style.md", "Use spaces.\n");
    project.orchex("setup all --source ./kit").ok();
    for folder in [
        ".claude/facets",
        "kit",
        "kit/facets",
        "kit/packages/team",
        "kit/packages/team/skills/triage",
    ] {
        project.write(
            ".gitmodules",
            format!("[submodule \"a\"]\n\tpath = {folder}\n"),
        );
        project.orchex("sync").ok();
        project
            .sh(&format!("mv {folder} ../away && mkdir {folder}"))
            .ok();
        let fault = format!("the submodule `{folder}` is not checked out");
        project.unchanged_by("sync").exits(2).says(&fault);
        project.unchanged_by("sync --hook").ok().says(&fault);
        project
            .sh(&format!("rmdir {folder} && mv ../away {folder}"))
            .ok();
    }
    project.write(".gitmodules", "[submodule \"a\"]\n\tpath = kit/unused\n");
    project.assert_settled();
}

#[test]
fn a_source_with_links_as_text_gives_the_same_files() {
    let project = offered();
    project
        .sh(&format!(
            "ln -s labels.md {FROM}/link.md && mv ../catalog kit"
        ))
        .ok();
    project.orchex("setup all --source ./kit").ok();
    check_clone(&project, "-c core.symlinks=false");
}

#[test]
fn a_git_source_is_the_same_under_any_git_settings() {
    let project = offered();
    project.write("../catalog/.gitattributes", "* text eol=crlf\n");
    project.sh(&format!("ln -s labels.md {FROM}/link.md")).ok();
    project.git("init -q -b main --object-format=sha256 ../catalog");
    project.publish("catalog", "v1");
    let setup = format!("setup all --yes --source {}", project.url("catalog"));
    project.orchex(&setup).ok();
    let before = project.snapshot();

    project.as_fresh_clone();
    project.append(
        "../home/.gitconfig",
        "[core]\nsymlinks = false\nautocrlf = true\nfileMode = false\nsparseCheckout = true\n\
         [submodule]\nrecurse = true\n",
    );
    project.orchex("check").ok();
    project.orchex("update").ok();
    assert_same(&before, &project.snapshot());
}

#[test]
fn names_that_other_systems_refuse_get_a_warning_and_litter_none() {
    let project = offered();
    let refused = ["AUX.tar.gz", "com1", "what?.md", "dot.", "a:b.md"];
    let others = ["Icon\r", "SKILL.md:Zone.Identifier", "com10.md"];
    for name in refused.iter().chain(&others) {
        add_to_skill(&project, name, "x\n");
    }
    for line in [SETUP, "check --project ../catalog"] {
        let mut run = project.orchex(line).ok();
        for name in refused {
            run = run.says(&format!("{name}: "));
        }
        run.omits("Icon").omits("Zone").omits("com10.md: ");
    }
    assert!(!project.read(LOCK).contains("Zone"));
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_other_systems_take_for_one_get_a_warning() {
    let project = offered();
    add_to_skill(&project, "caf\u{e9}.md", "x\n");
    add_to_skill(&project, "Docs/a.md", "x\n");
    project.orchex(SETUP).ok().omits("warning");
    add_to_skill(&project, "cafe\u{301}.md", "x\n");
    add_to_skill(&project, "docs/b.md", "x\n");
    project
        .orchex("sync")
        .says(&format!("takes this for {TO}/caf\u{e9}.md"))
        .says(&format!("takes this for {TO}/Docs"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_stdout_fails_all_but_hooks_and_a_closed_pipe_nothing() {
    let project = installed();
    for line in ["status --json", "list", "--help", "completions bash"] {
        project
            .sh(&format!("orchex {line} > /dev/full"))
            .exits(2)
            .says("cannot write to stdout");
    }
    project.remove(TO);
    project.sh("orchex sync --hook > /dev/full").ok();

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = project.orchex_command("list").stdout(writer).status();
    assert!(status.unwrap().success());
}

#[test]
fn yaml_quotes_what_an_older_reader_would_misread() {
    let misread = [
        "2025-01-01",
        "2025-01-01 10:00:00",
        "no",
        "On",
        "1_000",
        "1:30",
        "1.5",
        "null",
    ];
    let plain = ["1.2.3", "note", "2025-01-01-x", "QuoteZ"];
    let project = Sandbox::new();
    let recipe = json!({
        "type": "rule",
        "instruction": "One.\nTwo.\n",
        "frontmatter": { "on": true, "misread": misread, "plain": plain },
    });
    project.write(".claude/facets/compositions/words.yaml", recipe.to_string());
    project.orchex("install core").ok();
    let rule = ".claude/rules/words.md";
    project.assert_has(rule, "'on': true\n");
    for word in misread {
        project.assert_has(rule, &format!("- '{word}'\n"));
    }
    for word in plain {
        project.assert_has(rule, &format!("- {word}\n"));
    }
}

#[test]
fn an_ignored_facet_is_named() {
    let project = Sandbox::new();
    project.write(".gitignore", "mine.md\n");
    let recipe = "type: rule\ninstruction: mine\n";
    project.write(".claude/facets/compositions/api.yaml", recipe);
    project.write(".claude/facets/instructions/mine.md", "Be brief.\n");
    let run = project.orchex("install guardrails").ok();
    run.says("ignore .claude/facets/instructions/mine.md");
}

#[test]
fn a_name_with_a_backslash_is_left_out() {
    let project = offered();
    add_to_skill(&project, "a\\b.md", "text");
    project.orchex(SETUP).ok().says("left out, since Windows");
    assert!(has(&project, "labels.md"));
}

#[test]
fn settings_behind_a_link_are_mentioned_once() {
    let project = offered();
    project.write("shared.json", "{}\n");
    project.write(".claude/notes", "");
    project
        .sh("ln -s ../shared.json .claude/settings.json")
        .ok();
    project.orchex(SETUP).ok().says("core.symlinks=false");
    project.orchex("uninstall team").ok().omits("symlinks");
}
