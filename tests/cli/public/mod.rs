//! Skills and plugins that other people wrote, and plugins for other people.

mod consent;
mod discovery;
mod export;
mod names;
mod parts;
mod references;

use serde_json::json;

use crate::support::Sandbox;

/// `folder` lies beside the project.
fn skill(project: &Sandbox, folder: &str, body: &str) {
    let name = folder.rsplit('/').next().unwrap();
    let text = format!("---\nname: {name}\ndescription: Helps.\n---\n{body}\n");
    project.write(&format!("../{folder}/SKILL.md"), text);
}

fn agent(project: &Sandbox, file: &str, name: &str, body: &str) {
    let text = format!("---\nname: {name}\ndescription: Works.\n---\n{body}\n");
    project.write(&format!("../{file}"), text);
}

/// `../market` lists these plugins, each in a folder of its name.
fn market(plugins: &[&str]) -> Sandbox {
    let project = Sandbox::new();
    let mut entries = Vec::new();
    for name in plugins {
        entries.push(json!({ "name": name, "source": format!("./{name}") }));
        let manifest = json!({ "name": name }).to_string();
        project.write(
            &format!("../market/{name}/.claude-plugin/plugin.json"),
            manifest,
        );
    }
    let listing = json!({ "name": "m", "plugins": entries }).to_string();
    project.write("../market/.claude-plugin/marketplace.json", listing);
    project
}

/// The names in a folder of `.claude/`.
fn installed(project: &Sandbox, folder: &str) -> String {
    let listed = project
        .sh(&format!("cd .claude/{folder} && LC_ALL=C ls"))
        .ok();
    listed
        .stdout
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}
