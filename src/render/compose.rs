//! Builds one composition into its files.

use anyhow::{Result, bail};
use serde_json::Value;

use crate::base::disk::Reader;
use crate::base::text::SEPARATOR;
use crate::base::{json, text, yaml};
use crate::catalog::composition::Composition;
use crate::catalog::facets::{Facet, Facets};
use crate::clients::claude::layout;
use crate::model::item::Kind;
use crate::model::output::{Origin, Output, Part, Role};

pub fn build(
    composition: &Composition,
    facets: &Facets,
    package: &str,
    model: Option<&str>,
    reader: &Reader,
) -> Result<Vec<Output>> {
    let recipe = &composition.recipe;
    let own = Facet {
        layer: composition.layer,
        path: composition.path.clone(),
    };
    let part = |role, facet: &Facet| Part {
        role,
        lines: None,
        from: facets.show(facet),
        source: facets.source(facet.layer).name.clone(),
        facet: Some(facet.path.clone()),
    };
    let origin = |parts| Origin {
        package: (!package.is_empty()).then(|| package.into()),
        source: Some(facets.source(own.layer).name.clone()),
        composition: Some(recipe.name.clone()),
        parts,
    };
    let main = layout::main_file(recipe.kind, &recipe.name)?;

    let (mut outputs, mut body, mut links) = (Vec::new(), Vec::new(), Vec::new());
    for (kind, facet) in facets.used_by(composition)? {
        let key = kind.key();
        if !matches!(key, "knowledge" | "scripts") {
            body.push((
                part(Role::Facet, &facet),
                facets.text(&facet)?.trim().to_owned(),
            ));
            continue;
        }
        if recipe.kind != Kind::Skill {
            bail!(
                "{}: only a skill has a folder for `{key}`; name the text under `policies` instead",
                composition.locate(key)
            );
        }
        let name = facet.path.inside(key).unwrap_or(&facet.path);
        let (inner, blob) = if key == "knowledge" {
            let reference = facets.text(&facet)?;
            links.push(link(name, &reference));
            (format!("references/{name}"), reference.to_string().into())
        } else {
            (format!("scripts/{name}"), facets.blob(&facet)?)
        };
        let path = crate::base::path::RelPath::known(".claude/skills")
            .join(&recipe.name)?
            .join(&inner)?;
        outputs.push(Output::file(
            path,
            blob,
            origin(vec![part(Role::Facet, &facet)]),
        ));
    }
    if recipe.has_inline_instruction() {
        body.push((
            part(Role::InlineInstruction, &own),
            recipe.instruction.trim().into(),
        ));
    }
    body.retain(|(_, text)| !text.is_empty());
    let Some((_, last)) = body.last() else {
        bail!(
            "{}: `{}` would be empty; give it an `instruction` or a policy",
            composition.locate("instruction"),
            recipe.name
        );
    };
    let fields = frontmatter(composition, last, model, reader);
    if !links.is_empty() {
        body.push((
            part(Role::Links, &own),
            format!("## Additional resources\n\n{}", links.join("\n")),
        ));
    }

    let (mut file, mut parts, mut start) = (String::new(), Vec::with_capacity(body.len() + 1), 0);
    let mut push = |part: Part, text: &str, gap: &str| {
        let end = start + text.lines().count();
        parts.push(Part {
            lines: Some(start..end),
            ..part
        });
        start = end + gap.matches('\n').count() - 1;
        file.extend([text, gap]);
    };
    if !fields.is_empty() {
        push(
            part(Role::Frontmatter, &own),
            &format!("---\n{}---", yaml::to_string(&fields.into())?),
            "\n\n",
        );
    }
    let count = body.len();
    for (index, (part, text)) in body.into_iter().enumerate() {
        push(
            part,
            &text,
            if index + 1 == count { "\n" } else { SEPARATOR },
        );
    }
    file.shrink_to_fit();
    outputs.push(Output::file(main, file.into(), origin(parts)));
    Ok(outputs)
}

fn frontmatter(
    composition: &Composition,
    instruction: &str,
    model: Option<&str>,
    reader: &Reader,
) -> json::Map {
    let recipe = &composition.recipe;
    let mut fields = json::Map::new();
    let lacks = |key: &str| {
        recipe.kind != Kind::Rule && recipe.frontmatter.get(key).is_none_or(Value::is_null)
    };
    if lacks("name") {
        fields.insert("name".into(), recipe.name.as_str().into());
    }
    if lacks("description") {
        let given = recipe
            .description
            .as_deref()
            .map(str::trim)
            .filter(|text| !text.is_empty());
        let description = given.map_or_else(
            || {
                reader.warn(format!(
                    "{}:1: no `description`, so the first line is used; say when to use it",
                    composition.shown
                ));
                let prose = instruction
                    .lines()
                    .map(str::trim)
                    .find(|line| !line.is_empty() && !line.starts_with('#'));
                text::clip(
                    prose.unwrap_or(
                        instruction
                            .lines()
                            .next()
                            .unwrap_or_default()
                            .trim_start_matches(['#', ' ']),
                    ),
                    200,
                )
            },
            str::to_owned,
        );
        fields.insert("description".into(), description.into());
    }
    fields.extend(
        recipe
            .frontmatter
            .clone()
            .into_iter()
            .filter(|(_, value)| !value.is_null()),
    );
    fields.extend(model.map(|model| ("model".into(), model.into())));
    fields
}

fn link(name: &str, reference: &str) -> String {
    let target = format!("references/{name}");
    let title = reference
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("# "))
        .map(|title| format!(": {}", title.trim()));
    let address = if name.contains([' ', '(', ')']) {
        format!("<{target}>")
    } else {
        target.clone()
    };
    format!("- [{target}]({address}){}", title.unwrap_or_default())
}
