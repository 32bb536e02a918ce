//! `{{ inherited }}`: in a project's facet, the line that stands for the facet it overrides.

use std::ops::Range;

use anyhow::{Result, bail};

use super::facets::{Facet, Facets, PROJECT};
use crate::base::diagnostic::{Code, Diagnostic, Location};

pub const LINE: &str = "{{ inherited }}";

/// The text of an override, with what it inherits in place.
pub struct Expanded {
    /// Trimmed.
    pub text: String,
    pub from: Facet,
    /// The lines that were inherited, counted from 0.
    pub runs: Vec<Range<usize>>,
}

fn is_marker(line: &str) -> bool {
    let inner = line.trim().strip_prefix("{{");
    let inner = inner.and_then(|rest| rest.strip_suffix("}}"));
    inner.is_some_and(|word| word.trim() == "inherited")
}

/// Counted from 1.
pub fn first_line(text: &str) -> Option<usize> {
    Some(text.lines().position(is_marker)? + 1)
}

/// `None` for a facet that inherits nothing. `asking` is the source whose facet is preferred.
pub fn expand(
    facets: &Facets,
    facet: &Facet,
    text: &str,
    asking: &str,
) -> Result<Option<Expanded>> {
    if facets.source(facet.layer).name != PROJECT {
        return Ok(None);
    }
    let Some(line) = first_line(text) else {
        return Ok(None);
    };
    let Some(from) = facets.overridden_by(facet, asking) else {
        let message = format!(
            "`{LINE}` has nothing to inherit: no source has facets/{}",
            facet.path
        );
        bail!(
            Diagnostic::new(Code::Missing, message)
                .at(Location::line(facets.show(facet), line))
                .help("give the file the path of the facet that it adds to, or remove the line")
        );
    };

    let inherited = facets.text(&from)?;
    let mut lines = Vec::new();
    let mut runs = Vec::new();
    for line in text.trim().lines() {
        if is_marker(line) {
            let start = lines.len();
            lines.extend(inherited.trim().lines());
            runs.push(start..lines.len());
        } else {
            lines.push(line);
        }
    }
    let text = lines.join("\n");
    Ok(Some(Expanded { text, from, runs }))
}

/// A composition is no text to add to.
pub fn refuse_in_composition(text: &str, file: &str) -> Result<()> {
    let Some(line) = first_line(text) else {
        return Ok(());
    };
    let message = format!("`{LINE}` has nothing to inherit in a composition");
    bail!(
        Diagnostic::new(Code::Invalid, message)
            .at(Location::line(file, line))
            .help("use it in the override of an instruction or a policy, or run `orchex patch`")
    );
}
