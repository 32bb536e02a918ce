//! Fills a Markdown file: its frontmatter as YAML, and its body line by line.

use anyhow::{Result, bail};

use super::values::Filler;
use crate::base::diagnostic::{Code, Diagnostic, Location};
use crate::base::{frontmatter, placeholder};
use crate::catalog::facets::PROJECT;
use crate::model::output::{Origin, Part};

/// Keeps the lines in `origin` true, as a field that is printed anew may take more or fewer.
pub fn fill(text: &str, origin: &mut Origin, filler: &mut Filler) -> Result<String> {
    let (head, body) = text.split_at(text.len() - frontmatter::split(text).1.len());
    let mut filled = fill_head(head, origin, filler)?;
    let (old_start, new_start) = (head.lines().count(), filled.lines().count());
    for (line, number) in body.split_inclusive('\n').zip(old_start..) {
        filled += &fill_text(line, is_own(origin, number), filler);
    }

    if origin.composition.is_some() {
        origin.unfilled = Some(text.into());
    }
    let shift = |line: usize| match line.checked_sub(old_start) {
        Some(in_body) => new_start + in_body,
        None => line,
    };
    let parts = origin.parts.iter().map(|part| Part {
        lines: part.lines.as_ref().map(|it| shift(it.start)..shift(it.end)),
        ..part.clone()
    });
    origin.parts = parts.collect();
    Ok(filled)
}

/// Whether the project wrote this line. Inherited text is listed after the part that it lies in.
fn is_own(origin: &Origin, line: usize) -> bool {
    let covers = |part: &&Part| part.lines.as_ref().is_none_or(|it| it.contains(&line));
    let part = origin.parts.iter().rfind(covers);
    part.is_some_and(|part| part.source == PROJECT)
}

fn fill_text(text: &str, is_own: bool, filler: &mut Filler) -> String {
    if is_own {
        filler.any_in(text)
    } else {
        filler.declared_in(text)
    }
}

/// `head` has its fences. Only the fields that get a value are printed anew.
fn fill_head(head: &str, origin: &Origin, filler: &mut Filler) -> Result<String> {
    let is_own = is_own(origin, 0);
    if fill_text(head, is_own, filler) == head {
        return Ok(head.into());
    }
    let mut masked = placeholder::mask(head);
    let Some(fields) = frontmatter::split(&masked).0.and_then(frontmatter::parse) else {
        let message = "the frontmatter is not valid YAML, so its variables cannot be filled in";
        bail!(
            Diagnostic::new(Code::Syntax, message)
                .at(Location::line(super::file_of(origin), 1))
                .help("correct the YAML and run again")
        );
    };
    for (key, value) in &fields {
        let stated = placeholder::unmask_value(value);
        let filled = placeholder::map_texts(&stated, &mut |text| fill_text(text, is_own, filler));
        if filled != stated {
            masked = frontmatter::set(&masked, key, filled);
        }
    }
    Ok(placeholder::unmask(&masked))
}
