//! The first files of something new. They build as they are.

use anyhow::Result;
use serde::Serialize;

use super::Files;
use crate::base::disk::Blob;
use crate::base::path::RelPath;
use crate::base::{json, yaml};
use crate::model::item::Kind;

const PRESETS: &str = r#"{
  "all": {
    "description": "Every package",
    "packages": "__all__"
  }
}
"#;

const README: &str = "\
# An orchex catalog

- `orchex new package|skill|rule|agent|policy NAME` adds to it, and `orchex check` validates it.
- In a project, `orchex source add URL` and `orchex install PACKAGE` install from it.
";

#[derive(Serialize)]
struct NewManifest<'a> {
    name: &'a str,
    version: &'a str,
    description: &'a str,
    #[serde(flatten)]
    contents: &'a json::Map,
}

#[derive(Serialize)]
struct NewComposition<'a> {
    name: &'a str,
    #[serde(rename = "type")]
    kind: &'a str,
    description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    frontmatter: Option<AgentFields>,
    policies: &'a [String],
    instruction: &'a str,
}

#[derive(Serialize)]
struct AgentFields {
    tools: &'static str,
}

fn file(path: &str, text: impl Into<String>) -> Result<(RelPath, Blob)> {
    Ok((RelPath::new(path)?, text.into().into()))
}

pub fn presets() -> Result<(RelPath, Blob)> {
    file("presets.json", PRESETS)
}

pub fn readme() -> Result<(RelPath, Blob)> {
    file("README.md", README)
}

/// `contents` are the keys that list what the package brings.
pub fn manifest(name: &str, description: &str, contents: &json::Map) -> Result<(RelPath, Blob)> {
    let manifest = NewManifest {
        name,
        version: "0.1.0",
        description,
        contents,
    };
    let text = serde_json::to_string_pretty(&manifest)? + "\n";
    file(&format!("packages/{name}/manifest.json"), text)
}

/// The path is relative to a `facets/` folder.
pub fn policy(name: &str) -> Result<Files> {
    let prompt = "- State what must hold wherever this policy is used, one point a line.";
    let text = format!("## {name}\n\n{prompt}\n");
    Ok(vec![file(&format!("policies/{name}.md"), text)?])
}

/// A composition and its instruction. The paths are relative to a `facets/` folder.
pub fn composition(kind: Kind, name: &str, policies: &[String]) -> Result<Files> {
    let instruction = format!("{}/{name}", kind.folder());
    let frontmatter = match kind {
        Kind::Agent => Some(AgentFields {
            tools: "Read, Grep, Glob",
        }),
        _ => None,
    };
    let composition = NewComposition {
        name,
        kind: kind.noun(),
        description: format!("Say what {name} does. Use when (name the situation)."),
        frontmatter,
        policies,
        instruction: &instruction,
    };

    let recipe = yaml::to_string(&serde_json::to_value(composition)?)?;
    let text = format!("# {name}\n\n{}\n", writing_prompt(kind));
    Ok(vec![
        file(&format!("compositions/{instruction}.yaml"), recipe)?,
        file(&format!("instructions/{instruction}.md"), text)?,
    ])
}

fn writing_prompt(kind: Kind) -> &'static str {
    match kind {
        Kind::Rule => {
            "State the rule and its reason. \
             It loads with every request, unless `frontmatter.paths` narrows it."
        }
        Kind::Agent => {
            "Say what this agent checks or makes, what it returns to its caller, and when it stops."
        }
        Kind::Skill | Kind::Command => "List the steps, and how to tell that the job is done.",
    }
}
