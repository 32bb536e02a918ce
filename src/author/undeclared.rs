//! Holds the variables that a package uses against those that it declares.

use std::collections::HashMap;

use anyhow::Result;

use crate::base::decode::Text;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::{json, placeholder, spelling, text};
use crate::catalog::facets::{Facet, Facets, PROJECT};
use crate::catalog::package::Package;
use crate::render::{preview, variables};
use crate::resolve::Resolved;

/// Each placeholder in the package's text: its name, and where it is written.
pub struct Uses(Vec<(String, Location)>);

/// Finds the placeholders of one package after another.
pub struct Scanner<'a> {
    pub facets: &'a Facets,
    /// Each facet, by the name under which a part of an item cites it.
    cited: HashMap<String, Facet>,
}

impl<'a> Scanner<'a> {
    pub fn new(facets: &'a Facets) -> Self {
        let cited = facets.all().map(|facet| (facets.show(&facet), facet));
        Self {
            facets,
            cited: cited.collect(),
        }
    }

    pub fn uses(&self, package: &Package, resolved: &Resolved) -> Result<Uses> {
        let facets = self.facets;
        let mut uses = Uses(Vec::new());
        for item in preview::of(package, resolved, facets)? {
            let data = variables::prose_of(&item);
            let Some(blob) = data.map(|it| it.load()).transpose()?.flatten() else {
                continue;
            };
            let built = Text::lossy(&blob.bytes).content;
            if !placeholder::is_in(&built) {
                continue;
            }
            for part in item.origin.parts.iter().filter(|it| it.source != PROJECT) {
                match self.cited.get(&part.from) {
                    Some(facet) => uses.add(&facets.text(facet)?, &part.from),
                    None => uses.add(&built, &part.from),
                }
            }
        }

        let tree = &package.source.tree;
        for given in package.manifest.guards.iter() {
            let path = package.path(given)?;
            if let Some(text) = tree.text(&path, &resolved.reader)? {
                uses.add(&text, &tree.show(&path));
            }
        }
        let servers = serde_json::to_value(&package.manifest.mcp_servers)?;
        for (keys, value) in json::leaves(&servers) {
            let mut path = vec!["mcp_servers"];
            path.extend(keys.iter().map(String::as_str));
            for found in placeholder::all(&value.to_string()) {
                uses.0.push((found.name.into(), package.location(&path)));
            }
        }
        Ok(uses)
    }
}

impl Uses {
    fn add(&mut self, content: &str, file: &str) {
        let is_yaml = matches!(file.rsplit('.').next(), Some("yaml" | "yml"));
        for found in placeholder::all(content) {
            let before = &content[..found.range.start];
            let line = before.rsplit('\n').next().unwrap_or_default();
            if !(is_yaml && line.starts_with('#')) {
                let at = Location::line(file, text::line_at(content, found.range.start));
                self.0.push((found.name.into(), at));
            }
        }
    }

    pub fn undeclared(&self, package: &Package) -> Vec<Diagnostic> {
        let declared = &package.manifest.vars;
        let mut faults = Vec::new();
        for (name, at) in self.0.iter().filter(|it| !declared.contains_key(&it.0)) {
            let message = format!(
                "the variable `{name}` is not declared by package `{}`",
                package.name
            );
            let help = match spelling::nearest(name, declared.keys()) {
                Some(near) => format!("did you mean `{near}`? Otherwise add it to `vars`"),
                None => format!(
                    "it is installed unfilled until {} has \
                     `\"vars\": {{ \"{name}\": {{ \"description\": \"What it is for\" }} }}`",
                    package.location(&["vars"]).file
                ),
            };
            let fault = Diagnostic::new(Code::Unknown, message).help(help);
            faults.push(fault.at(at.clone()));
        }
        faults
    }

    pub fn unused(&self, package: &Package) -> Vec<Diagnostic> {
        let declared = package.manifest.vars.keys();
        declared
            .filter(|name| self.0.iter().all(|(used, _)| used != *name))
            .map(|name| {
                Diagnostic::new(Code::Ignored, format!("nothing uses the variable `{name}`"))
                    .at(package.location(&["vars", name]))
                    .help("use it in a skill, rule, agent, command, guard or server, or remove it")
            })
            .collect()
    }
}
