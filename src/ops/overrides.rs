//! Reports what is written in the project's own facets and has no effect.

use std::collections::BTreeSet;

use super::workspace::{Rendered, Workspace};
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::path::RelPath;
use crate::base::{placeholder, spelling, text};
use crate::catalog::facets::{Facet, Facets, PROJECT};
use crate::project::FACETS;

pub(super) fn warn_of_idle(workspace: &Workspace, rendered: &Rendered) {
    let facets = &rendered.facets;
    let is_own = |facet: &Facet| facets.source(facet.layer).name == PROJECT;
    let mut own: Vec<Facet> = facets.all().take_while(is_own).collect();
    if own.is_empty() {
        return;
    }
    let outputs = rendered.desired.outputs.values();
    let parts = outputs.flat_map(|output| output.origin.parts.iter());
    let mut used: BTreeSet<RelPath> = parts.filter_map(|part| part.facet.clone()).collect();
    for facet in own.iter().filter(|facet| used.contains(&facet.path)) {
        warn_of_valueless(facet, rendered);
    }

    own.retain(|facet| facet.can_be_named() && !used.contains(&facet.path));
    // One that this command creates has had no chance to be used.
    own.retain(|facet| !workspace.is_drafted(&format!("{FACETS}/{}", facet.path)));
    if own.is_empty() {
        return;
    }
    // One that waits for a package to be installed is in order.
    for composition in &facets.compositions {
        let named = facets.used_by(composition).unwrap_or_default();
        used.extend(named.into_iter().map(|(_, facet)| facet.path));
    }
    for facet in own.iter().filter(|facet| !used.contains(&facet.path)) {
        rendered.resolved.reader.warn(idle(facet, facets, &used));
    }
}

fn idle(facet: &Facet, facets: &Facets, used: &BTreeSet<RelPath>) -> Diagnostic {
    let folder = facet.path.split('/').next().unwrap_or_default();
    let siblings = used.iter().filter_map(|path| path.inside(folder));
    let siblings = siblings.map(|name| name.trim_end_matches(".md"));
    let name = facet.path.inside(folder).unwrap_or_default();
    let help = match spelling::nearest(name.trim_end_matches(".md"), siblings) {
        Some(near) => format!("if its facet is now `{folder}/{near}`, rename it; or delete it"),
        None => "if its facet has a new name, rename it; or delete it".into(),
    };
    let message = "this override matches nothing: no composition uses such a facet";
    Diagnostic::new(Code::Ignored, message)
        .at(Location::file(facets.show(facet)))
        .help(help)
}

/// Where no variables are in use, `{{ vars.NAME }}` belongs to some other program.
fn warn_of_valueless(facet: &Facet, rendered: &Rendered) {
    let known = rendered.desired.variables.known.iter();
    let given = rendered.resolved.intent.vars.keys();
    let known: Vec<&String> = known.map(|(_, name)| name).chain(given).collect();
    if known.is_empty() || facet.path.inside("scripts").is_some() {
        return;
    }
    let Ok(content) = rendered.facets.text(facet) else {
        return;
    };
    for found in placeholder::all(&content) {
        let name = found.name;
        if known.iter().any(|it| *it == name) {
            continue;
        }
        let help = match spelling::nearest(name, &known) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("run `orchex sync --var {name}=VALUE`"),
        };
        let line = text::line_at(&content, found.range.start);
        let message = format!("the variable `{name}` has no value, so its placeholder stays");
        let warning = Diagnostic::new(Code::Ignored, message)
            .at(Location::line(rendered.facets.show(facet), line))
            .help(help);
        rendered.resolved.reader.warn(warning);
    }
}
