//! Turns an edit of a built file's frontmatter into an edit of its composition.

use anyhow::{Result, bail};
use serde_json::Value;

use super::unfill;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::{frontmatter, json};
use crate::catalog::composition::Recipe;
use crate::model::item::Kind;
use crate::model::output::Origin;
use crate::render::Models;
use crate::routing;

/// The keys of the composition that change. Only fields that differ from the built ones are
/// taken, so what the build adds by itself, such as a configured model, stays out.
pub fn changed_keys(
    recipe: &Recipe,
    was: &str,
    now: &str,
    origin: &Origin,
    models: &Models,
) -> Result<json::Map> {
    let mut edited = edited_fields(now)?;
    let mut built = frontmatter::fields(was);
    if let Some(unfilled) = &origin.unfilled {
        for (key, stated) in frontmatter::fields(unfilled) {
            if let (Some(was), Some(now)) = (built.get(&key), edited.get_mut(&key)) {
                *now = unfill::field(&stated, was, now, &origin.values)?;
            }
            built.insert(key, stated);
        }
    }

    let mut changes = json::Map::new();
    let mut own = recipe.frontmatter.clone();
    for key in edited.keys().chain(built.keys()) {
        if edited.get(key) == built.get(key) {
            continue;
        }
        if key == "model" {
            refuse_configured_model(recipe, models)?;
        }

        let is_required = recipe.kind != Kind::Rule && (key == "name" || key == "description");
        // A description goes back to where the composition has it, which is usually its top level.
        let is_top_level = is_required && key == "description" && !own.contains_key(key);
        match edited.get(key) {
            None if is_required => {
                let message = format!("a {} needs its `{key}`", recipe.kind.noun());
                bail!(Diagnostic::new(Code::Missing, message).help("put it back"));
            }
            None => {
                own.shift_remove(key);
            }
            Some(text @ Value::String(_)) if is_top_level => {
                changes.insert(key.clone(), text.clone());
            }
            Some(value) => {
                own.insert(key.clone(), value.clone());
            }
        }
    }

    if own != recipe.frontmatter {
        changes.insert("frontmatter".into(), own.into());
    }
    Ok(changes)
}

fn edited_fields(text: &str) -> Result<json::Map> {
    let (Some(head), _) = frontmatter::split(text) else {
        bail!(
            Diagnostic::new(Code::Missing, "the file must open with its frontmatter")
                .help("restore that")
        );
    };
    let Some(fields) = frontmatter::parse(head) else {
        bail!(
            Diagnostic::new(Code::Syntax, "the frontmatter is not valid YAML")
                .help("correct it and extract again")
        );
    };
    if has_comment(head, &fields) {
        bail!(
            Diagnostic::new(Code::Loss, "built frontmatter holds no comments")
                .help("move the comment into the composition")
        );
    }
    Ok(fields)
}

/// A `#` starts a comment if the fields read the same without the rest of its line.
fn has_comment(head: &str, fields: &json::Map) -> bool {
    head.match_indices('#').any(|(at, _)| {
        let (before, rest) = head.split_at(at);
        let next_lines = rest.trim_start_matches(|c| c != '\n');
        frontmatter::parse(&[before, next_lines].concat()).as_ref() == Some(fields)
    })
}

fn refuse_configured_model(recipe: &Recipe, models: &Models) -> Result<()> {
    if recipe.kind == Kind::Agent && models.of_agent(&recipe.name).is_some() {
        let help = format!(
            "run `orchex config set {} agents.{}.model MODEL`",
            routing::PACKAGE,
            recipe.name
        );
        bail!(Diagnostic::new(Code::Conflict, "the config decides `model`").help(help));
    }
    Ok(())
}
