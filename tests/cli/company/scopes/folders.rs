//! Which folder `--in` names, and which folders cannot be scopes.

use serde_json::json;

use super::{RULE, monorepo, web};
use crate::support::{INTENT, Run, Sandbox};

fn scopes(project: &Sandbox) -> Vec<String> {
    let intent = project.json(INTENT);
    let scopes = intent["scopes"].as_object().into_iter().flatten();
    scopes.map(|(folder, _)| folder.clone()).collect()
}

#[test]
fn every_spelling_of_a_folder_is_one_scope() {
    let project = monorepo();
    let absolute = project.path("apps/web").display().to_string();
    for (start, given) in [
        (".", "./apps/web/"),
        (".", r"apps\web"),
        (".", "apps//web"),
        (".", "apps/api/../web"),
        (".", &absolute),
        ("apps", "web"),
        ("apps/web", "."),
        ("apps/web", "apps/web"),
        ("apps/api", "../web"),
        ("apps/api", r"..\web"),
    ] {
        let run = |verb: &str| {
            let mut command = project.orchex_command(&format!("{verb} web --in '{given}'"));
            Run::of(command.current_dir(project.path(start))).ok()
        };
        run("install");
        assert_eq!(scopes(&project), ["apps/web"], "{given} from {start}");
        run("uninstall");
        assert!(!project.exists(&web(RULE)), "{given} from {start}");
    }
}

#[test]
fn the_root_is_no_scope() {
    let project = monorepo();
    let mut command = project.orchex_command("install web --in ../..");
    Run::of(command.current_dir(project.path("apps/web"))).ok();
    assert!(scopes(&project).is_empty() && project.exists(RULE));
}

#[test]
fn a_folder_that_is_not_the_projects_own_is_refused() {
    let project = monorepo();
    project.write("../outside/file", "");
    project.write("vendor/lib/.git/HEAD", "");
    let outside = project.path("../outside").display().to_string();
    for (given, reason) in [
        ("../outside", "not a path inside"),
        ("apps/../../outside", "not a path inside"),
        (&outside, "not a path inside"),
        (r"C:\apps", "not a path inside"),
        ("", "not a path inside"),
        (".git/hooks", "own folder"),
        (".claude", "own folder"),
        ("apps/wbe", "no such folder"),
        ("apps/web/index.js", "not a file"),
        ("vendor/lib", "repository of its own"),
    ] {
        let line = format!("install web --in '{given}'");
        project.unchanged_by(&line).exits(2).says(reason);
    }

    let scope = json!({ "../outside": { "installed_packages": ["web"] } });
    project.set_intent("scopes", scope);
    let refused = project.unchanged_by("sync").exits(2);
    refused.says("orchestra.json:").says("not a path inside");
    assert!(!project.exists("../outside/.claude"));
}

#[cfg(unix)]
#[test]
fn no_link_leads_a_scopes_files_out_of_the_project() {
    let project = monorepo();
    project.write("../outside/web/file", "");
    let before = project.snapshot_of("../outside");
    project.sh("ln -s ../outside linked").ok();
    let refused = project.unchanged_by("install web --in linked/web");
    refused.exits(2).says("is a link");

    project.sh("ln -s ../../../outside apps/api/.claude").ok();
    project.unchanged_by("install web --in apps/api").exits(2);
    assert_eq!(project.snapshot_of("../outside"), before);
}

#[test]
fn a_scope_whose_folder_is_gone_can_be_uninstalled() {
    let project = monorepo();
    project.orchex("install web --in apps/web").ok();
    project.orchex("sync").ok();
    project.remove("apps/web");
    let refused = project.unchanged_by("sync").exits(2);
    refused.says("orchex uninstall --in apps/web");
    project.orchex("uninstall --in apps/web --all").ok();
    assert!(scopes(&project).is_empty() && !project.exists("apps/web"));
    project.assert_settled();
}

#[test]
fn an_empty_folder_outlasts_its_scope() {
    let project = monorepo();
    std::fs::create_dir(project.path("apps/new")).unwrap();
    project.orchex("install web --in apps/new").ok();
    project.orchex("uninstall web --in apps/new").ok();
    assert!(project.exists("apps/new") && !project.exists("apps/new/.claude"));
}
