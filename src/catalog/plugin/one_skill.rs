//! One skill of a plugin or a repository, as a package under the skill's own name.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::ROOT_VARIABLE;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::Reader;
use crate::base::frontmatter;
use crate::base::path::RelPath;
use crate::catalog::package::{Package, Plugin};
use crate::model::item::Kind;
use crate::source::Source;
use crate::source::marketplace::Shape;

/// The name and the `SKILL.md` of each skill of a plugin.
pub fn skills_of(plugin: &Package) -> Vec<(String, RelPath)> {
    let files = plugin.manifest.skills.iter();
    let files = files.filter_map(|given| plugin.path(given).ok());
    files
        .map(|it| (plugin.name_of(Kind::Skill, &it), it))
        .collect()
}

pub fn load(source: &Arc<Source>, name: &str, reader: &Reader) -> Result<Option<Package>> {
    let mut found: Vec<(Package, RelPath, String)> = Vec::new();
    for entry in source.plugins(reader)? {
        let Ok(whole) = super::load(source, entry, reader) else {
            continue;
        };
        let mut skills = skills_of(&whole).into_iter();
        if let Some((_, file)) = skills.find(|(known, _)| known == name) {
            let text = source.tree.text(&file, reader).ok().flatten();
            found.push((whole, file, text.unwrap_or_default()));
        }
    }
    found.dedup_by(|one, other| one.2 == other.2);
    if let [(_, first, _), _, ..] = &found[..] {
        let plugins: Vec<&str> = found.iter().map(|(whole, ..)| &*whole.name).collect();
        let message = format!("{} each have a skill `{name}`", plugins.join(" and "));
        let folder = first.trim_end_matches("/SKILL.md");
        let help = format!("name a plugin, or the skill's folder: `orchex add ADDRESS/{folder}`");
        bail!(Diagnostic::new(Code::Ambiguous, message).help(help));
    }
    Ok(found
        .pop()
        .map(|(whole, file, text)| package(&whole, name, &file, &text)))
}

fn package(whole: &Package, name: &str, file: &RelPath, text: &str) -> Package {
    let mut package = Package::empty(&whole.source, name);
    // The rest of a plugin, whose scripts need consent, comes only with a skill that reaches for it.
    let shape = whole.plugin.as_ref().map(|plugin| plugin.shape);
    package.folder = if shape == Some(Shape::Plugin) && text.contains(ROOT_VARIABLE) {
        whole.folder.clone()
    } else {
        file.ancestors().nth(1).unwrap_or_default().into()
    };
    let inner = file.inside(&package.folder).unwrap_or(file);
    package.manifest.name = name.into();
    package.manifest.skills = [&format!("./{inner}")].into_iter().collect();
    if let Some(description) = frontmatter::fields(text).get("description") {
        package.manifest.description = description.as_str().unwrap_or_default().into();
    }
    let name_of = |(kind, given): (Kind, &str)| Some(whole.name_of(kind, &whole.path(given).ok()?));
    package.plugin = Some(Plugin {
        shape: Shape::OneSkill,
        prefix: Some(whole.name.clone()),
        siblings: whole.manifest.items().filter_map(name_of).collect(),
        ..Plugin::default()
    });
    package
}
