//! One skill of a plugin or a repository, as a package under the skill's own name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};

use super::ROOT_VARIABLE;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::disk::Reader;
use crate::base::frontmatter;
use crate::base::lenient::List;
use crate::base::path::RelPath;
use crate::catalog::manifest::Listing;
use crate::catalog::package::{Package, Plugin};
use crate::model::item::Kind;
use crate::source::Source;
use crate::source::marketplace::Shape;

/// The name and the `SKILL.md` of each skill of a plugin.
pub fn skills_of(plugin: &Package) -> Vec<(String, RelPath)> {
    let files = plugin.listing().skills.iter();
    let files = files.filter_map(|given| plugin.path(given).ok());
    files
        .map(|it| (plugin.name_of(Kind::Skill, &it), it))
        .collect()
}

/// The skills of all plugins of one source. A project may install hundreds of them one by one, so
/// the plugins are read once for all.
#[derive(Default)]
pub struct Skills {
    plugins: Vec<Whole>,
    /// The `SKILL.md` in each plugin that has a skill of the name, by its index in `plugins`.
    by_name: BTreeMap<String, BTreeMap<usize, RelPath>>,
}

struct Whole {
    package: Package,
    item_names: Arc<BTreeSet<String>>,
}

impl Skills {
    pub fn of(source: &Arc<Source>, reader: &Reader) -> Result<Self> {
        let mut skills = Self::default();
        for entry in source.plugins(reader)? {
            let Ok(package) = super::load(source, entry, reader) else {
                continue;
            };
            let index = skills.plugins.len();
            for (name, file) in skills_of(&package) {
                let files = skills.by_name.entry(name).or_default();
                files.entry(index).or_insert(file);
            }
            let mut item_names = BTreeSet::new();
            for (kind, given) in package.listing().items() {
                if let Ok(file) = package.path(given) {
                    item_names.insert(package.name_of(kind, &file));
                }
            }
            skills.plugins.push(Whole {
                package,
                item_names: Arc::new(item_names),
            });
        }
        Ok(skills)
    }

    pub fn load(&self, name: &str, reader: &Reader) -> Result<Option<Package>> {
        let mut found: Vec<(&Whole, &RelPath, String)> = Vec::new();
        for (index, file) in self.by_name.get(name).into_iter().flatten() {
            let whole = &self.plugins[*index];
            let text = whole.package.source.tree.text(file, reader).ok().flatten();
            found.push((whole, file, text.unwrap_or_default()));
        }
        found.dedup_by(|(.., one), (.., other)| one == other);
        if let [(_, first, _), _, ..] = &found[..] {
            let plugins: Vec<&str> = found
                .iter()
                .map(|(whole, ..)| &*whole.package.name)
                .collect();
            let message = format!("{} each have a skill `{name}`", plugins.join(" and "));
            let folder = first.trim_end_matches("/SKILL.md");
            let help =
                format!("name a plugin, or the skill's folder: `orchex add ADDRESS/{folder}`");
            bail!(Diagnostic::new(Code::Ambiguous, message).help(help));
        }
        Ok(found
            .pop()
            .map(|(whole, file, text)| package(whole, name, file, &text)))
    }
}

fn package(home: &Whole, name: &str, file: &RelPath, text: &str) -> Package {
    let whole = &home.package;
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
    package.listing = OnceLock::from(Listing {
        skills: List(vec![format!("./{inner}")]),
        ..Listing::default()
    });
    if let Some(description) = frontmatter::fields(text).get("description") {
        package.manifest.description = description.as_str().unwrap_or_default().into();
    }
    package.plugin = Some(Plugin {
        shape: Shape::OneSkill,
        prefix: Some(whole.name.clone()),
        siblings: home.item_names.clone(),
        ..Plugin::default()
    });
    package
}
