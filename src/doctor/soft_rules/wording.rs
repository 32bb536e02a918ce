//! Brings a line into the plain form in which bans are looked for.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::bans::pattern;

/// A code span, or a stressed text. The stars of a glob and the underscores of a name are neither:
/// they have no partner, or stand inside a word.
static EMPHASIS: LazyLock<[(char, Regex); 5]> = LazyLock::new(|| {
    [
        ('*', r"\*\*\*", r"[^\s*/`]"),
        ('*', r"\*\*", r"[^\s*/`]"),
        ('_', "__", r"[^\s_/`]"),
        ('*', r"\*", r"[^\s*/`.]"),
        ('_', "_", r"[^\s_/`]"),
    ]
    .map(|(sign, mark, first)| {
        let text = format!("(?:`[^`]*`|{first})(?:`[^`]*`|[^`])*?");
        let after = r"$|[^\w/*.`]|\.$|\.[^\w`]";
        let stressed =
            format!(r"(?<before>^|[^\w/*.`]){mark}(?<text>{text}){mark}(?<after>{after})");
        (sign, pattern(&format!("`[^`]*`|{stressed}")))
    })
});

/// A sentence that names the banned thing first, in code spans.
static SUBJECT_FIRST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)(?<lead>[a-z][a-z ]*)?(?<subject>`[^`]+`(?:(?:,|,? and|,? or) `[^`]+`)*)",
        r"(?: (?:files?|folder|directory|command))?(?:",
        r" (?:must|should|shall|may|is|are) (?:never|not) (?:ever |to )?be (?<passive>[a-z-]+)",
        r"| (?:is|are) (?:strictly )?(?:forbidden|prohibited|banned|not allowed|never allowed)",
        r"|[^`]*?\b(?:never|must not) (?<verb>[a-z-]+)",
        r"(?: (?:it|them)\b|(?: by hand| directly| manually)?[.!]?$))",
    ))
});

pub fn without_emphasis(line: &str) -> String {
    let mut plain = line.to_owned();
    // A match takes the character after it, which the next may need, hence the second round.
    for _ in 0..2 {
        for (sign, emphasis) in EMPHASIS.iter() {
            if plain.contains(*sign) {
                plain = emphasis.replace_all(&plain, unstressed).into_owned();
            }
        }
    }
    plain
}

fn unstressed(found: &Captures) -> String {
    match found.name("text") {
        Some(text) => [&found["before"], text.as_str(), &found["after"]].concat(),
        None => found[0].into(),
    }
}

/// Turns "`dist/` must not be edited" into "edit `dist/`", as it would stand after "never".
pub fn with_verb_first(line: &str) -> Vec<String> {
    let mut clauses = Vec::new();
    if !line.contains('`') {
        return clauses;
    }
    for found in SUBJECT_FIRST.captures_iter(line) {
        let part = |name| found.name(name).map_or("", |part| part.as_str());
        let verb = match part("passive").to_lowercase().as_str() {
            "edited" | "hand-edited" | "modified" | "changed" | "touched" | "written"
            | "overwritten" | "deleted" | "removed" => "edit",
            "read" | "opened" => "read",
            "run" | "executed" => "run",
            "" if found.name("verb").is_some() => part("verb"),
            "" | "used" | "called" => "use",
            _ => continue,
        };
        // The words before a path may narrow it, as in "tests in `src/`".
        let is_about_command = matches!(verb, "run" | "use");
        let lead = if is_about_command { "" } else { part("lead") };
        let rest = found.get(0).map_or("", |whole| &line[whole.end()..]);
        clauses.push(format!("{verb} {lead}{}{rest}", part("subject")));
    }
    clauses
}
