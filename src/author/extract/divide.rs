//! Cuts an edited file back into the parts that it was built from.
//!
//! A line diff ties each line of the edited file to a line of the built one, its anchor. The
//! anchor says which part the line belongs to.

use std::ops::Range;

use similar::{DiffTag, TextDiff};

use crate::base::{frontmatter, text};
use crate::model::output::{Part, Role};

/// How each line of the list of links starts.
const LINK: &str = "- [references/";

/// The lines of an edited file that belong to one part.
#[derive(Clone, Default)]
pub struct Section<'a> {
    lines: Vec<Line<'a>>,
}

#[derive(Clone)]
struct Line<'a> {
    text: &'a str,
    /// Its place in the edited file, counted from 1.
    number: usize,
    /// The line of the built file that it keeps, replaces or is next to, counted from 0.
    anchor: usize,
    is_edited: bool,
}

impl Section<'_> {
    pub fn text(&self) -> String {
        self.untrimmed().trim().into()
    }

    /// The number of the first line that says something which `old` does not.
    pub fn first_line_not_in(&self, old: &str) -> Option<usize> {
        self.lines
            .iter()
            .filter(|line| !line.text.trim().is_empty())
            .find(|line| !old.lines().any(|known| known == line.text))
            .map(|line| line.number)
    }

    fn untrimmed(&self) -> String {
        self.lines
            .iter()
            .flat_map(|line| [line.text, "\n"])
            .collect()
    }

    fn holds_whole_frontmatter(&self) -> bool {
        frontmatter::split(&self.untrimmed()).0.is_some()
    }
}

/// One section for each of `parts`, whose line ranges refer to `built`.
pub fn into_sections<'a>(parts: &[Part], built: &str, edited: &'a str) -> Vec<Section<'a>> {
    let built: Vec<&str> = built.lines().collect();
    let layout = Layout::new(parts, &built);

    let mut sections = vec![Section::default(); parts.len()];
    let mut is_past_frontmatter = false;
    for line in anchored_lines(&layout, &built, edited) {
        if !line.is_edited && layout.is_separator(line.anchor) {
            continue;
        }

        let mut index = layout.part_for(&line);
        // What is written right below the frontmatter opens the body.
        if is_past_frontmatter {
            index = index.max(1);
        }
        // The links are generated, so other text among them goes to the part before.
        if line.is_edited && parts[index].role == Role::Links && !line.text.starts_with(LINK) {
            index -= 1;
        }

        sections[index].lines.push(line);
        if parts[index].role == Role::Frontmatter {
            is_past_frontmatter = sections[index].holds_whole_frontmatter();
        }
    }
    sections
}

/// The first line of a part in the built file, counted from 0.
pub fn start(part: &Part) -> usize {
    part.lines.as_ref().map_or(0, |lines| lines.start)
}

fn anchored_lines<'a>(layout: &Layout, built: &[&str], edited: &'a str) -> Vec<Line<'a>> {
    let edited: Vec<&str> = edited.lines().collect();
    let mut lines = Vec::new();
    for operation in TextDiff::from_slices(built, &edited).ops() {
        let (tag, old, new) = operation.as_tag_tuple();
        for (step, index) in new.enumerate() {
            let anchor = match tag {
                // An insertion continues the line above it, unless it is at the top of a part.
                DiffTag::Insert if layout.starts_a_part(old.start) => old.start,
                DiffTag::Insert => old.start.saturating_sub(1),
                // Where more lines come than go, the extra ones stay with the last that goes.
                _ => (old.start + step).min(old.end - 1),
            };
            lines.push(Line {
                text: edited[index],
                number: index + 1,
                anchor,
                is_edited: tag != DiffTag::Equal,
            });
        }
    }
    lines
}

/// Where the parts lie in the built file.
struct Layout<'a> {
    parts: &'a [Part],
    /// The lines from each separator up to the part that it opens.
    openings: Vec<Range<usize>>,
}

impl<'a> Layout<'a> {
    fn new(parts: &'a [Part], built: &[&str]) -> Self {
        let is_separator = |line: &usize| built.get(*line) == Some(&text::SEPARATOR.trim());
        let mut openings = Vec::new();
        for pair in parts.windows(2) {
            let (Some(above), Some(below)) = (&pair[0].lines, &pair[1].lines) else {
                continue;
            };
            if let Some(separator) = (above.end..below.start).find(is_separator) {
                openings.push(separator..below.start);
            }
        }
        Self { parts, openings }
    }

    fn starts_a_part(&self, line: usize) -> bool {
        self.parts.iter().any(|part| start(part) == line)
    }

    fn is_separator(&self, line: usize) -> bool {
        self.openings.iter().any(|opening| opening.start == line)
    }

    /// The index of the part at or above a line's anchor. An edit at or after a separator belongs
    /// to the part that the separator opens.
    fn part_for(&self, line: &Line) -> usize {
        let opening = self.openings.iter().find(|one| one.contains(&line.anchor));
        let anchor = match opening {
            Some(opening) if line.is_edited => opening.end,
            _ => line.anchor,
        };
        let index = self.parts.iter().rposition(|part| start(part) <= anchor);
        index.unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = "---\nname: a\n---";
    const LINKS: &str = "## Links\n- [references/x]";
    const BUILT: &str =
        "---\nname: a\n---\n\none\n\n---\n\ntwo\n\n---\n\n## Links\n- [references/x]\n";

    fn parts() -> Vec<Part> {
        let layout = [
            (Role::Frontmatter, 0..3),
            (Role::Facet, 4..5),
            (Role::Facet, 8..9),
            (Role::Links, 12..14),
        ];
        let part = |(role, lines)| Part {
            role,
            lines: Some(lines),
            from: String::new(),
            source: String::new(),
            facet: None,
        };
        layout.map(part).into()
    }

    #[test]
    fn each_edit_lands_in_its_part() {
        let cases = [
            ("one", "one", [HEAD, "one", "two", LINKS]),
            ("one", "1", [HEAD, "1", "two", LINKS]),
            ("one\n", "one\nmore\n", [HEAD, "one\nmore", "two", LINKS]),
            ("two\n", "more\ntwo\n", [HEAD, "one", "more\ntwo", LINKS]),
            ("\n\ntwo", "\nnew\n\ntwo", [HEAD, "one", "new\ntwo", LINKS]),
            (
                "\n\none",
                "\nnew\n\none",
                [HEAD, "new\n\none", "two", LINKS],
            ),
            ("x]\n", "x]\nlast\n", [HEAD, "one", "two\n\n\nlast", LINKS]),
            ("two\n", "", [HEAD, "one", "", LINKS]),
        ];
        for (old, new, expected) in cases {
            let edited = BUILT.replacen(old, new, 1);
            let sections = into_sections(&parts(), BUILT, &edited);
            let texts: Vec<String> = sections.iter().map(Section::text).collect();
            assert_eq!(texts, expected, "{edited}");
        }
    }

    #[test]
    fn a_new_line_has_its_own_number_though_the_same_text_stands_above() {
        let edited = BUILT.replace("two\n", "two\none\n");
        let sections = into_sections(&parts(), BUILT, &edited);
        assert_eq!(sections[2].first_line_not_in("two"), Some(10));
    }
}
