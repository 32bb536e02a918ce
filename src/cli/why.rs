//! `why`.

use anyhow::Result;

use super::Exit;
use super::args::Common;
use crate::author::why::{self, Explanation, Provenance, Uses};
use crate::base::text;
use crate::base::ui::{self, BOLD};

pub fn run(common: &Common, given: &str) -> Result<Exit> {
    let explanation = why::explain(&common.project()?, given)?;
    match &explanation {
        _ if common.json => ui::json(&explanation),
        Explanation::Outputs { outputs } => {
            for output in outputs {
                print_provenance(output);
            }
        }
        Explanation::Facet(uses) => print_uses(uses),
    }
    Ok(Exit::DONE)
}

fn print_provenance(output: &Provenance) {
    ui::out(format_args!(
        "{BOLD}{}{BOLD:#}: {}",
        output.shown,
        owner(output)
    ));
    for part in &output.parts {
        let lines = match part.lines {
            None => "all".into(),
            Some([first, last]) if first == last => first.to_string(),
            Some([first, last]) => format!("{first}-{last}"),
        };
        let note = if part.inherited { " (inherited)" } else { "" };
        ui::out(format_args!("  {lines:>9}  {}{note}", part.from));
    }
    for patch in &output.patches {
        ui::out(format_args!("  {:>9}  {patch}", "patch"));
    }
    for var in &output.vars {
        let giver = match (&var.scope, var.origin) {
            (Some(folder), _) => format!("set for {folder}"),
            (None, "default") => "the package's default".into(),
            (None, _) => "set for the project".into(),
        };
        ui::out(format_args!(
            "  {:>9}  {} = {} ({giver}, {})",
            "variable", var.name, var.value, var.from
        ));
    }
}

fn owner(output: &Provenance) -> String {
    if output.is_seed {
        return "written once where there is none; yours from then on".into();
    }
    match (&output.package, &output.source) {
        (_, None) => "orchex itself".into(),
        (None, Some(source)) => format!("a composition that no package names, source {source}"),
        (Some(package), Some(source)) => format!("package {package}, source {source}"),
    }
}

fn print_uses(uses: &Uses) {
    let files = text::count(uses.used_by.len(), "installed file");
    ui::out(format_args!(
        "{BOLD}{}{BOLD:#} is used by {files}",
        uses.from
    ));
    for file in &uses.used_by {
        ui::out(format_args!("  {file}"));
    }
}
