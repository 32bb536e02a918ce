//! Builds one composition into its item, and a skill's attachments.

use std::borrow::Cow;

use anyhow::{Result, bail};
use serde_json::Value;

use super::builtin::Models;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::disk::{Blob, Reader};
use crate::base::text::SEPARATOR;
use crate::base::{json, text, yaml};
use crate::catalog::composition::{Composition, FacetKind};
use crate::catalog::facets::{Facet, Facets};
use crate::catalog::inherited;
use crate::model::document::Document;
use crate::model::item::{Attachment, Body, Item, Kind, Scope};
use crate::model::output::{Origin, Part, Role};

pub struct Composer<'a> {
    pub facets: &'a Facets,
    pub reader: &'a Reader,
    pub models: &'a Models,
    pub scope: Scope,
}

/// One part of the text, before it has its lines.
struct Section<'t> {
    part: Part,
    text: Cow<'t, str>,
    /// What it inherits, with lines that count from its own start.
    inherited: Vec<Part>,
}

impl Composer<'_> {
    pub fn build(&self, composition: &Composition, package: Option<&str>) -> Result<Vec<Item>> {
        let recipe = &composition.recipe;
        let own = Facet {
            layer: composition.layer,
            path: composition.path.clone(),
        };
        let item = |name: String, parts: Vec<Part>, body: Body| Item {
            name,
            scope: self.scope.clone(),
            origin: Origin {
                package: package.map(str::to_owned),
                source: Some(self.facets.source(own.layer).name.clone()),
                composition: Some(recipe.name.clone()),
                build: Some(composition.shown.as_str().into()),
                parts,
                ..Origin::default()
            }
            .into(),
            body,
        };

        let (mut attached, joined): (Vec<_>, Vec<_>) = self
            .facets
            .used_by(composition)?
            .into_iter()
            .partition(|(kind, _)| matches!(kind, FacetKind::Knowledge | FacetKind::Script));
        let read = |(_, facet): &(_, Facet)| self.facets.text(facet);
        let texts = joined.iter().map(read).collect::<Result<Vec<_>>>()?;
        let mut sections = Vec::with_capacity(texts.len() + 2);
        for ((kind, facet), text) in joined.into_iter().zip(&texts) {
            let section = self.facet_section(composition, &facet, text)?;
            if kind == FacetKind::Instruction && recipe.kind == Kind::Skill {
                self.attach_linked(composition, &section.text, &mut attached);
            }
            sections.push(section);
        }

        let mut items = Vec::with_capacity(attached.len() + 1);
        let mut links = Vec::new();
        for (kind, facet) in attached {
            let (path, parts, body) = self.attachment(composition, kind, &facet, &mut links)?;
            items.push(item(format!("{}/{path}", recipe.name), parts, body));
        }
        if recipe.has_inline_instruction() {
            sections.push(self.section(Role::InlineInstruction, &own, recipe.instruction.trim()));
        }
        sections.retain(|section| !section.text.is_empty());

        let Some(instruction) = sections.last() else {
            bail!(
                Diagnostic::new(Code::Invalid, format!("`{}` would be empty", recipe.name))
                    .at(composition.location(&["instruction"]))
                    .help("give it an `instruction` or a policy")
            );
        };
        let fields = self.fields(composition, &instruction.text);
        if !links.is_empty() {
            let text = format!("## Additional resources\n\n{}", links.join("\n"));
            sections.push(self.section(Role::Links, &own, text));
        }
        if !fields.is_empty() {
            let head = ["---\n", &yaml::map_to_string(&fields)?, "---"].concat();
            sections.insert(0, self.section(Role::Frontmatter, &own, head));
        }

        let (text, parts) = join(sections);
        let body = Body::of(recipe.kind, Document::composed(text, fields));
        items.push(item(recipe.name.clone(), parts, body));
        Ok(items)
    }

    /// Adds the facets that a skill's text links to. A project may override the text or the
    /// composition alone, and the catalog's other half then moves on without it.
    fn attach_linked(
        &self,
        composition: &Composition,
        text: &str,
        used: &mut Vec<(FacetKind, Facet)>,
    ) {
        // This is far quicker than the search for each kind, and most texts end here.
        if !text.contains("](") {
            return;
        }
        let asking = &self.facets.source(composition.layer).name;
        for (kind, opening) in [
            (FacetKind::Knowledge, "](references/"),
            (FacetKind::Script, "](scripts/"),
        ] {
            for rest in text.split(opening).skip(1) {
                let name = rest.split([')', '#']).next().unwrap_or_default();
                if let Ok(facet) = self.facets.find(kind, name, asking)
                    && facet.path.inside(kind.folder()) == Some(name)
                    && used.iter().all(|(_, other)| other.path != facet.path)
                {
                    used.push((kind, facet));
                }
            }
        }
    }

    fn part(&self, role: Role, facet: &Facet) -> Part {
        Part {
            role,
            lines: None,
            from: self.facets.show(facet),
            source: self.facets.source(facet.layer).name.clone(),
            facet: Some(facet.path.clone()),
        }
    }

    fn section<'t>(&self, role: Role, facet: &Facet, text: impl Into<Cow<'t, str>>) -> Section<'t> {
        Section {
            part: self.part(role, facet),
            text: text.into(),
            inherited: Vec::new(),
        }
    }

    /// The section of a facet whose file holds `text`.
    fn facet_section<'t>(
        &self,
        composition: &Composition,
        facet: &Facet,
        text: &'t str,
    ) -> Result<Section<'t>> {
        let asking = &self.facets.source(composition.layer).name;
        let Some(expanded) = inherited::expand(self.facets, facet, text, asking)? else {
            return Ok(self.section(Role::Facet, facet, text.trim()));
        };
        let inherited = expanded.runs.into_iter().map(|lines| Part {
            lines: Some(lines),
            ..self.part(Role::Inherited, &expanded.from)
        });
        Ok(Section {
            inherited: inherited.collect(),
            ..self.section(Role::Facet, facet, expanded.text)
        })
    }

    /// A file in the skill's folder, with its path there. Knowledge also gets a line in `links`.
    fn attachment(
        &self,
        composition: &Composition,
        kind: FacetKind,
        facet: &Facet,
        links: &mut Vec<String>,
    ) -> Result<(String, Vec<Part>, Body)> {
        if composition.recipe.kind != Kind::Skill {
            let message = format!("only a skill has a folder for `{}`", kind.key());
            bail!(
                Diagnostic::new(Code::Invalid, message)
                    .at(composition.location(&[kind.key()]))
                    .help("name the text under `policies` instead")
            );
        }
        let name = facet.path.inside(kind.folder()).unwrap_or(&facet.path);
        let (path, mut blob) = if kind == FacetKind::Knowledge {
            let text = self.facets.text(facet)?.to_string();
            (format!("references/{name}"), Blob::from(text))
        } else {
            (format!("scripts/{name}"), self.facets.blob(facet)?)
        };

        let mut parts = vec![self.part(Role::Facet, facet)];
        if let Ok(text) = text::decode(&blob.bytes, &path) {
            let section = self.facet_section(composition, facet, &text)?;
            let inherits = !section.inherited.is_empty();
            if kind == FacetKind::Knowledge {
                let shown: &str = if inherits { &section.text } else { &text };
                links.push(link(&path, shown));
            }
            if inherits {
                let whole;
                (whole, parts) = join(vec![section]);
                blob.executable |= whole.starts_with("#!");
                blob.bytes = whole.into_bytes().into();
            }
        }
        let attachment = Attachment {
            beside: Kind::Skill,
            data: blob.into(),
        };
        Ok((path, parts, Body::Attachment(attachment)))
    }

    fn fields(&self, composition: &Composition, instruction: &str) -> json::Map {
        let recipe = &composition.recipe;
        let lacks = |key: &str| {
            recipe.kind != Kind::Rule && recipe.frontmatter.get(key).is_none_or(Value::is_null)
        };

        let mut fields = json::Map::new();
        if lacks("name") {
            fields.insert("name".into(), recipe.name.as_str().into());
        }
        if lacks("description") {
            fields.insert(
                "description".into(),
                self.description(composition, instruction).into(),
            );
        }
        for (key, value) in &recipe.frontmatter {
            if !value.is_null() {
                fields.insert(key.clone(), value.clone());
            }
        }
        if recipe.kind == Kind::Agent
            && let Some(model) = self.models.of_agent(&recipe.name)
        {
            fields.insert("model".into(), model.into());
        }
        fields
    }

    fn description(&self, composition: &Composition, instruction: &str) -> String {
        let given = composition
            .recipe
            .description
            .as_deref()
            .unwrap_or_default()
            .trim();
        if !given.is_empty() {
            return given.into();
        }
        self.reader.warn(
            Diagnostic::new(Code::Caution, "no `description`, so the first line is used")
                .at(Location::line(&composition.shown, 1))
                .help("say when to use it"),
        );

        let prose = instruction
            .lines()
            .map(str::trim)
            .find(|line| !line.is_empty() && !line.starts_with('#'));
        let heading = instruction
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches(['#', ' ']);
        text::clip(prose.unwrap_or(heading), 200)
    }
}

/// The whole text, and its parts with the lines that each takes.
fn join(sections: Vec<Section>) -> (String, Vec<Part>) {
    let count = sections.len();
    let sizes = sections.iter().map(|it| it.text.len() + SEPARATOR.len());
    let mut text = String::with_capacity(sizes.sum());
    let mut parts = Vec::with_capacity(count);
    let mut start = 0;
    for (section, number) in sections.into_iter().zip(1..) {
        let gap = if number == count {
            "\n"
        } else if section.part.role == Role::Frontmatter {
            "\n\n"
        } else {
            SEPARATOR
        };
        let is_open = !section.text.is_empty() && !section.text.ends_with('\n');
        let end = start + text::count_bytes(&section.text, b'\n') + usize::from(is_open);
        parts.push(Part {
            lines: Some(start..end),
            ..section.part
        });
        parts.extend(section.inherited.into_iter().map(|part| Part {
            lines: part.lines.map(|it| start + it.start..start + it.end),
            ..part
        }));
        text.extend([&*section.text, gap]);
        // The gap's first line break ends the section's own last line.
        start = end + text::count_bytes(gap, b'\n') - 1;
    }
    (text, parts)
}

fn link(path: &str, reference: &str) -> String {
    let link = if path.contains([' ', '(', ')']) {
        format!("- [{path}](<{path}>)")
    } else {
        format!("- [{path}]({path})")
    };
    match reference
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("# "))
    {
        Some(title) => format!("{link}: {}", title.trim()),
        None => link,
    }
}
