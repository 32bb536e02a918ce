//! `why`: from an output to its sources, and from a facet to its uses.

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use super::Exit;
use super::args::Common;
use crate::base::path::RelPath;
use crate::base::{text, ui};
use crate::model::output::{Content, Output, Part};
use crate::ops::workspace::{Rendered, Workspace};

pub fn run(common: &Common, given: &str) -> Result<Exit> {
    let workspace = Workspace::open(&common.project()?)?;
    workspace.require_setup()?;
    let rendered = workspace.render()?;
    let from_here = std::path::absolute(given)
        .ok()
        .and_then(|path| workspace.project.relative(&path));
    let from_root = RelPath::new(given).ok();
    for path in [
        from_here,
        from_root.clone(),
        from_root.map(|path| path.under(".claude")),
    ]
    .into_iter()
    .flatten()
    {
        let below = rendered
            .desired
            .outputs
            .values()
            .filter(|output| output.slot.path.ancestors().any(|above| *above == *path));
        let outputs: Vec<&Output> = below.collect();
        if !outputs.is_empty() {
            if common.json {
                ui::json(
                    &json!({ "outputs": outputs.into_iter().map(to_json).collect::<Vec<_>>() }),
                );
            } else {
                outputs.into_iter().for_each(explain);
            }
            return Ok(Exit::DONE);
        }
    }
    uses(common, &rendered, given).map_err(|error| {
        let paths = rendered.desired.outputs.keys().map(|slot| &*slot.path);
        match crate::base::spelling::nearest(given, paths).filter(|_| given.starts_with('.')) {
            _ if workspace.project.path(given).exists() => {
                anyhow!("orchex does not write {given}; it is yours")
            }
            Some(near) => anyhow!("orchex does not write {given}; did you mean {near}?"),
            None => error,
        }
    })
}

fn line_range(part: &Part) -> Option<(usize, usize)> {
    part.lines
        .as_ref()
        .map(|lines| (lines.start + 1, lines.end))
}

fn to_json(output: &Output) -> Value {
    let parts = output.origin.parts.iter().map(
        |part| json!({ "lines": line_range(part), "from": part.from, "source": part.source, "facet": part.facet }),
    );

    json!({
        "path": output.slot.path,
        "entry": output.slot.place,
        "package": output.origin.package,
        "source": output.origin.source,
        "composition": output.origin.composition,
        "parts": parts.collect::<Vec<_>>(),
    })
}

fn explain(output: &Output) {
    let origin = &output.origin;
    let owner = match (&origin.package, &origin.source) {
        _ if matches!(output.content, Content::Seed(_)) => {
            "written once where there is none; yours from then on".into()
        }
        (_, None) => "orchex itself".into(),
        (None, Some(source)) => format!("a composition that no package names, source {source}"),
        (Some(package), Some(source)) => format!("package {package}, source {source}"),
    };
    ui::out(format_args!(
        "{}{}{:#}: {owner}",
        ui::BOLD,
        output.slot,
        ui::BOLD
    ));
    for part in &origin.parts {
        let lines = line_range(part).map_or("all".into(), |(first, last)| {
            if first == last {
                first.to_string()
            } else {
                format!("{first}-{last}")
            }
        });
        ui::out(format_args!("  {lines:>9}  {}", part.from));
    }
}

fn uses(common: &Common, rendered: &Rendered, given: &str) -> Result<Exit> {
    let facet = rendered.facets.named(given)?;
    let is_use = |output: &&Output| {
        output
            .origin
            .parts
            .iter()
            .any(|part| part.facet.as_ref() == Some(&facet.path))
    };
    let users: Vec<String> = rendered
        .desired
        .outputs
        .values()
        .filter(is_use)
        .map(|output| output.slot.to_string())
        .collect();
    let from = rendered.facets.show(&facet);
    if common.json {
        ui::json(&json!({ "facet": facet.path, "from": from, "used_by": users }));
    } else {
        ui::out(format_args!(
            "{}{from}{:#} is used by {}",
            ui::BOLD,
            ui::BOLD,
            text::count(users.len(), "installed file")
        ));
        for user in &users {
            ui::out(format_args!("  {user}"));
        }
    }
    Ok(Exit::DONE)
}
