//! Puts the values of variables in place of `{{ vars.NAME }}`.
//!
//! A value is one line, and structured text is filled after it is parsed. So no value can move a
//! line of the body, or change the structure around it.

mod guards;
mod markdown;
mod values;

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::Desired;
use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::{Blob, FileData};
use crate::base::path::RelPath;
use crate::base::{placeholder, text};
use crate::catalog::facets::PROJECT;
use crate::model::item::{Body, Item};
use crate::model::output::{Origin, Role};
use crate::resolve::Resolved;
use values::{Filler, Known};

/// What the calls of `fill` have met. A value that is missing leaves its placeholder, so that a
/// project can be described without it. Only a plan needs them all.
#[derive(Default)]
pub struct Usage {
    pub missing: Vec<Missing>,
    /// Each name that a package declares or a facet uses, after the folder of its scope.
    pub known: BTreeSet<(Option<String>, String)>,
}

/// A required variable without a value.
pub struct Missing {
    pub name: String,
    pub description: String,
    pub package: String,
    pub folder: Option<String>,
}

/// The items are those of the root, or of the scope in `folder`.
pub fn fill(
    items: &mut [Item],
    resolved: &Resolved,
    folder: Option<&str>,
    desired: &mut Desired,
) -> Result<()> {
    note_declared(resolved, folder, &mut desired.variables)?;
    let known = Known::default();
    for item in items {
        let mut parts = item.origin.parts.iter();
        desired.needs_newest_format |= parts.clone().any(|part| part.role == Role::Inherited);

        let package = item.origin.package.as_deref();
        let mut filler = Filler::new(resolved, folder, package, &known);
        let has_own_text = parts.any(|part| part.source == PROJECT);
        if filler.has_declarations() || (has_own_text && filler.has_values()) {
            fill_item(item, &mut filler)?;
            Arc::make_mut(&mut item.origin).values = filler.finish()?;
            for filled in &item.origin.values {
                let key = (folder.map(String::from), filled.name.clone());
                desired.variables.known.insert(key);
            }
        }
    }
    Ok(())
}

fn note_declared(resolved: &Resolved, folder: Option<&str>, usage: &mut Usage) -> Result<()> {
    let path = folder.map(RelPath::new).transpose()?;
    let known = Known::default();
    for package in resolved.packages_in(path.as_ref()) {
        let filler = Filler::new(resolved, folder, Some(&package.name), &known);
        for (name, variable) in &package.manifest.vars {
            let folder = folder.map(String::from);
            usage.known.insert((folder.clone(), name.clone()));
            // A value for the root serves every scope too.
            let is_noted =
                |it: &Missing| it.name == *name && (it.folder.is_none() || it.folder == folder);
            if filler.look_up(name).is_none() && !usage.missing.iter().any(is_noted) {
                usage.missing.push(Missing {
                    name: name.clone(),
                    description: variable.description.clone(),
                    package: package.name.clone(),
                    folder,
                });
            }
        }
    }
    Ok(())
}

/// The file of an item, if it is prose for the model. A script never is, whatever its name.
pub fn prose_of(item: &Item) -> Option<&FileData> {
    let Body::Attachment(attachment) = &item.body else {
        return item.body.document().map(|(_, document)| &document.data);
    };
    let name = item.name.to_lowercase();
    let is_markdown = matches!(name.rsplit('.').next(), Some("md" | "markdown" | "mdx"));
    let is_among_scripts = name.split('/').skip(1).any(|part| part == "scripts");
    if is_markdown && !is_among_scripts {
        Some(&attachment.data)
    } else {
        None
    }
}

fn fill_item(item: &mut Item, filler: &mut Filler) -> Result<()> {
    if let Body::Server(server) = &mut item.body {
        let stated = serde_json::to_value(&server.definition)?;
        let filled = placeholder::map_texts(&stated, &mut |text| filler.declared_in(text));
        server.definition = serde_json::from_value(filled)?;
        return Ok(());
    }

    let is_guards = filler.is_guards(&item.name);
    let data = match &item.body {
        Body::Asset(data) if is_guards => Some(data),
        _ => prose_of(item),
    };
    let Some(blob) = data.map(FileData::load).transpose()?.flatten() else {
        return Ok(());
    };
    if !placeholder::is_in(&Text::lossy(&blob.bytes).content) {
        return Ok(());
    }
    let file = file_of(&item.origin);
    let text = Text::decode(&blob.bytes, &file)?;
    let executable = blob.executable;

    let filled = if is_guards {
        guards::fill(&text.content, &file, filler)?
    } else {
        markdown::fill(&text.content, Arc::make_mut(&mut item.origin), filler)?
    };
    let data = FileData::from(Blob {
        bytes: text.encode(&filled).into(),
        executable,
    });
    item.body.set_data(data);
    Ok(())
}

fn file_of(origin: &Origin) -> String {
    let first = origin.parts.first();
    first.map_or_else(|| origin.describe(), |part| part.from.clone())
}

/// Fails for a value that would not stay on its line.
pub fn check_value(name: &str, value: &str) -> Result<(), Diagnostic> {
    if placeholder::is_one_line(value) {
        return Ok(());
    }
    let message = format!(
        "the value of `{name}` has a line break or a control character: {:?}",
        text::clip(value, 60)
    );
    Err(Diagnostic::new(Code::Invalid, message)
        .help("write it on one line; longer text belongs in a facet or a script"))
}
