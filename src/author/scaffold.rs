//! The first files of something new. Each builds as it is.

use anyhow::Result;
use serde_json::json;

use super::Files;
use crate::base::path::RelPath;
use crate::base::yaml;
use crate::model::item::Kind;

fn file(path: &str, text: String) -> Result<(RelPath, crate::base::disk::Blob)> {
    Ok((RelPath::new(path)?, text.into()))
}

pub fn catalog() -> Result<Files> {
    let presets = json!({ "all": { "description": "Every package", "packages": "__all__" } });
    let readme = "# An orchex catalog\n\n\
                  - `orchex new package|skill|rule|agent|policy NAME` adds to it, and `orchex check` validates it.\n\
                  - In a project, `orchex source add URL` and `orchex install PACKAGE` install from it.\n";
    Ok(vec![
        file("presets.json", format!("{presets:#}\n"))?,
        file("README.md", readme.into())?,
    ])
}

pub fn package(name: &str) -> Result<Files> {
    let manifest = json!({ "name": name, "version": "0.1.0", "description": "" });
    Ok(vec![file(
        &format!("packages/{name}/manifest.json"),
        format!("{manifest:#}\n"),
    )?])
}

/// Paths here and below are relative to a `facets/` folder.
pub fn policy(name: &str) -> Result<Files> {
    Ok(vec![file(
        &format!("policies/{name}.md"),
        format!(
            "## {name}\n\n- State what must hold wherever this policy is used, one point a line.\n"
        ),
    )?])
}

pub fn composition(kind: Kind, name: &str, policies: &[String]) -> Result<Files> {
    let description = format!("Say what {name} does. Use when (name the situation).");
    let mut fields = json!({ "name": name, "type": kind.noun(), "description": description });
    if kind == Kind::Agent {
        fields["frontmatter"] = json!({ "tools": "Read, Grep, Glob" });
    }
    let instruction = format!("{}/{name}", kind.folder());
    (fields["policies"], fields["instruction"]) = (json!(policies), json!(instruction));
    let prompt = match kind {
        Kind::Rule => {
            "State the rule and its reason. It loads with every request, unless `frontmatter.paths` narrows it."
        }
        Kind::Agent => {
            "Say what this agent checks or makes, what it returns to its caller, and when it stops."
        }
        _ => "List the steps, and how to tell that the job is done.",
    };
    Ok(vec![
        file(
            &format!("compositions/{instruction}.yaml"),
            yaml::to_string(&fields)?,
        )?,
        file(
            &format!("instructions/{instruction}.md"),
            format!("# {name}\n\n{prompt}\n"),
        )?,
    ])
}
