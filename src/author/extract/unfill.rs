//! Puts placeholders back into edited text, in place of the values and of what was inherited.

use std::ops::Range;

use anyhow::{Result, bail};
use serde_json::Value;
use similar::{DiffTag, TextDiff};

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::placeholder;
use crate::catalog::inherited;
use crate::model::output::Filled;

/// From this likeness on, a new line is an edit of an old one.
const SAME_LINE: f64 = 0.5;
/// Between the texts of a field, while they are treated as one.
const JOINT: &str = "\n\0\n";

/// A value in a built line, with the text on either side.
struct Landing<'a> {
    placeholder: &'a str,
    filled: &'a Filled,
    before: String,
    after: String,
}

/// A line of the edited text.
struct Line<'a> {
    text: &'a str,
    is_edited: bool,
    /// Where placeholders go.
    swaps: Vec<(Range<usize>, &'a str)>,
}

/// `template` became `was`, line by line, and the user made `now` of that.
pub fn variables(template: &str, was: &str, now: &str, values: &[Filled]) -> Result<String> {
    if template == was {
        return Ok(now.into());
    }
    let old: Vec<&str> = was.split('\n').collect();
    let new: Vec<&str> = now.split('\n').collect();
    let pairs: Vec<(&str, &str)> = template.split('\n').zip(old.iter().copied()).collect();
    let mut lines: Vec<Line> = new.iter().map(|text| Line::new(text, true)).collect();

    let mut gone = Vec::new();
    for operation in TextDiff::from_slices(&old, &new).ops() {
        let (tag, from, to) = operation.as_tag_tuple();
        for (step, pair) in pairs.get(from).unwrap_or_default().iter().enumerate() {
            if tag == DiffTag::Equal {
                lines[to.start + step] = Line::new(pair.0, false);
            } else if pair.0 != pair.1 {
                gone.push((*pair, to.clone()));
            }
        }
    }
    // A line that was moved or copied whole needs no guessing.
    gone.retain(|((_, built), _)| !lines.iter().any(|it| it.is_edited && it.text == *built));
    for line in lines.iter_mut().filter(|line| line.is_edited) {
        if let Some((stated, _)) = pairs.iter().find(|(_, built)| *built == line.text) {
            *line = Line::new(stated, false);
        }
    }

    for ((stated, built), successors) in gone {
        for landing in landings(stated, built, values) {
            let is_successor = |line: &Line| {
                let only_value_differs =
                    line.text.starts_with(&landing.before) && line.text.ends_with(&landing.after);
                let is_alike = strsim::sorensen_dice(built, line.text) >= SAME_LINE;
                line.is_edited && !line.text.is_empty() && (only_value_differs || is_alike)
            };
            let is_still_there = lines[successors.clone()].iter().any(is_successor);
            if !landing.put_back(&mut lines) && is_still_there {
                bail!(value_changed(landing.filled));
            }
        }
    }
    let lines: Vec<String> = lines.into_iter().map(Line::finish).collect();
    Ok(lines.join("\n"))
}

/// The same for a field of frontmatter.
pub fn field(template: &Value, was: &Value, now: &Value, values: &[Filled]) -> Result<Value> {
    let joined = |value: &Value| {
        let mut texts = Vec::new();
        placeholder::map_texts(value, &mut |text| {
            texts.push(text.to_owned());
            String::new()
        });
        texts.join(JOINT)
    };
    let restored = variables(&joined(template), &joined(was), &joined(now), values)?;
    let mut texts = restored.split(JOINT);
    Ok(placeholder::map_texts(now, &mut |text| {
        texts.next().unwrap_or(text).into()
    }))
}

/// Puts the line that inherits in place of `block`, which must still stand there whole.
pub fn inheritance(text: &str, block: &str, from: &str) -> Result<String> {
    if block.is_empty() {
        return Ok(format!("{}\n{text}", inherited::LINE));
    }
    let (text, block) = (format!("\n{text}\n"), format!("\n{block}\n"));
    if !text.contains(&block) {
        let message = format!("it changes text that is inherited from {from}");
        let help = "keep it with `orchex patch`, or add your lines above or below that text";
        bail!(Diagnostic::new(Code::Conflict, message).help(help));
    }
    let marker = format!("\n{}\n", inherited::LINE);
    Ok(text.replacen(&block, &marker, 1).trim().into())
}

fn value_changed(filled: &Filled) -> Diagnostic {
    let Filled { name, value, .. } = filled;
    let message = format!("it changes `{value}`, which is the value of the variable `{name}`");
    Diagnostic::new(Code::Conflict, message).help(format!(
        "undo that part, and set it with `orchex sync --var {name}=VALUE`"
    ))
}

fn landings<'a>(stated: &'a str, built: &str, values: &'a [Filled]) -> Vec<Landing<'a>> {
    let value_of = |name: &str| values.iter().find(|it| it.name == name);
    let fill = |text| placeholder::replace(text, |it| Some(value_of(it.name)?.value.clone()));
    let mut landings = Vec::new();
    for found in placeholder::all(stated) {
        let placeholder = &stated[found.range.clone()];
        if let Some(filled) = value_of(found.name)
            && !built.contains(placeholder)
        {
            landings.push(Landing {
                placeholder,
                filled,
                before: fill(&stated[..found.range.start]),
                after: fill(&stated[found.range.end..]),
            });
        }
    }
    landings
}

impl<'a> Landing<'a> {
    /// Of the places where the edited lines have the value, takes that with the most of its old
    /// surroundings. Returns whether there is one.
    fn put_back(&self, lines: &mut [Line<'a>]) -> bool {
        let mut best = None;
        for (index, line) in lines.iter().enumerate().filter(|(_, it)| it.is_edited) {
            for (start, value) in line.text.match_indices(&self.filled.value) {
                let range = start..start + value.len();
                let overlaps = |it: &Range<usize>| it.start < range.end && range.start < it.end;
                if !line.swaps.iter().any(|(taken, _)| overlaps(taken))
                    && let Some(fit) = self.fit(&line.text[..start], &line.text[range.end..])
                    && best.as_ref().is_none_or(|(most, _, _)| fit > *most)
                {
                    best = Some((fit, index, range));
                }
            }
        }
        let Some((_, index, range)) = best else {
            return false;
        };
        lines[index].swaps.push((range, self.placeholder));
        true
    }

    /// How many characters around a place are as they were. `None` inside another word.
    fn fit(&self, before: &str, after: &str) -> Option<usize> {
        let is_same = |(a, b): &(char, char)| a == b;
        let left = before.chars().rev().zip(self.before.chars().rev());
        let left = left.take_while(is_same).count();
        let right = after.chars().zip(self.after.chars());
        let right = right.take_while(is_same).count();

        let value = &self.filled.value;
        let is_word = |c: char| c.is_ascii_alphanumeric();
        let grows_left = left == 0 && before.ends_with(is_word) && value.starts_with(is_word);
        let grows_right = right == 0 && after.starts_with(is_word) && value.ends_with(is_word);
        if grows_left || grows_right || (value.is_empty() && left + right < 2) {
            return None;
        }
        Some(left + right)
    }
}

impl<'a> Line<'a> {
    fn new(text: &'a str, is_edited: bool) -> Self {
        Self {
            text,
            is_edited,
            swaps: Vec::new(),
        }
    }

    fn finish(mut self) -> String {
        self.swaps
            .sort_by_key(|(range, _)| (range.start, range.end));
        let mut text = self.text.to_owned();
        for (range, placeholder) in self.swaps.into_iter().rev() {
            text.replace_range(range, placeholder);
        }
        text
    }
}
