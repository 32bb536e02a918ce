//! Permission rules as Codex's own, which match the first words of a command.

use serde_json::json;

use crate::base::path::RelPath;
use crate::clients::shared::permissions;
use crate::clients::{Fate, Rendering};
use crate::model::item::Item;
use crate::model::level::Level;
use crate::model::output::{Origin, Output};
use crate::model::tool_name::ToolName;

const FILE: &str = ".codex/rules/orchex.rules";

pub fn write(items: &[Item], out: &mut Rendering) {
    let mut lines = Vec::new();
    permissions::translate(items, out, |item, limit, _| {
        if limit.rule.tool != ToolName::Bash {
            return None;
        }
        let command = limit.command();
        let start = command.trim_end_matches(['*', ' ']);
        let words = shlex::split(start).filter(|it| !it.is_empty() && !start.contains('*'))?;
        let decision = if limit.level == Level::Deny {
            "forbidden"
        } else {
            "prompt"
        };
        let package = item.origin.package.as_deref().unwrap_or_default();
        let reason = format!("A rule of the package {package}");
        // Starlark's strings and lists are written as JSON's are.
        lines.push(format!(
            "prefix_rule(pattern={}, decision=\"{decision}\", justification={})\n",
            json!(words),
            json!(reason)
        ));
        Some(if command.ends_with(" *") {
            Fate::Delivered
        } else {
            Fate::degraded("Codex matches whole words at the start of a command, whatever follows")
        })
    });
    if !lines.is_empty() {
        out.outputs.push(Output::file(
            RelPath::known(FILE),
            lines.concat(),
            Origin::default(),
        ));
    }
}
