//! Has a package's text follow an item of its own that was renamed.
//!
//! A bare name may also be an ordinary word, so it changes only where its place shows what it is.

use std::collections::{BTreeMap, BTreeSet};

use super::unit::Family;
use crate::base::frontmatter;
use crate::catalog::plugin::names::{is_in_name, replace_tool_names};
use crate::model::item::Kind;

/// What comes before a slash command.
const VERBS: [&str; 6] = ["run", "use", "type", "invoke", "with", "usage:"];
const MARKS: [char; 4] = ['`', '*', '"', '\''];

/// The renamed items of one package.
#[derive(Default)]
pub struct Mentions {
    renamed: Vec<Renamed>,
    /// Indexes into `renamed`, by a word that any text holds which names the item. A package may
    /// have a thousand renames, of which a text names few.
    by_word: BTreeMap<String, Vec<usize>>,
}

impl Mentions {
    pub fn add(&mut self, renamed: Renamed) {
        // A server's name is only a part of a word, so it is looked for in every text.
        let word = match renamed.family {
            Family::Server => "",
            _ => words(&renamed.old).next().unwrap_or_default(),
        };
        let indexes = self.by_word.entry(word.into()).or_default();
        indexes.push(self.renamed.len());
        self.renamed.push(renamed);
    }

    pub fn follow(&self, text: &str) -> String {
        let known = words(text)
            .chain([""])
            .filter_map(|word| self.by_word.get(word));
        let named: BTreeSet<usize> = known.flatten().copied().collect();
        let mut followed = text.to_owned();
        for index in named {
            followed = self.renamed[index].follow(&followed);
        }
        followed
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_name(c))
        .filter(|word| !word.is_empty())
}

pub struct Renamed {
    pub family: Family,
    pub old: String,
    pub new: String,
}

impl Renamed {
    fn follow(&self, text: &str) -> String {
        let Self { old, new, .. } = self;
        if self.family == Family::Server {
            return replace_tool_names(text, &format!("mcp__{old}"), &format!("mcp__{new}"));
        }
        let mut followed = String::new();
        let mut done = 0;
        for (at, _) in text.match_indices(old.as_str()) {
            if self.is_meant(&text[..at], &text[at + old.len()..]) {
                followed += &text[done..at];
                followed += new;
                done = at + old.len();
            }
        }
        self.in_preloaded_skills(followed + &text[done..])
    }

    fn is_meant(&self, before: &str, after: &str) -> bool {
        let has_extension = after
            .strip_prefix('.')
            .is_some_and(|it| it.starts_with(is_in_name));
        let is_whole = !before.ends_with(|c| is_in_name(c) || c == ':')
            && !after.starts_with(|c| is_in_name(c) || c == '/')
            && !has_extension;
        let (leads, nouns): (&[&str], &[&str]) = match self.family {
            _ if !is_whole => return false,
            Family::Of(Kind::Agent) => (
                &[
                    "subagent_type",
                    "agentType",
                    "agent_type",
                    "\nagent",
                    "Agent(",
                    "Task(",
                ],
                &[" agent", " subagent"],
            ),
            Family::Of(Kind::Skill) => (&["Skill(", "Skill(skill"], &[" skill"]),
            Family::Of(Kind::Command) => (&["Skill(", "Skill(skill"], &[]),
            Family::Workflow => (&["workflow("], &[" workflow"]),
            _ => return false,
        };
        // A name of one word is also an ordinary word, or the start of a path.
        let is_odd = self.old.contains('-');
        if let Some(before) = before.strip_suffix('/') {
            let starts_word = !before.ends_with(|c| is_in_name(c) || "./}~)".contains(c));
            let verb = before
                .trim_end_matches(' ')
                .rsplit(' ')
                .next()
                .unwrap_or_default();
            let is_command = is_odd
                || before.is_empty()
                || before.ends_with(['`', '\n', '*'])
                || VERBS.contains(&&*verb.trim_start_matches('\n').to_lowercase());
            return starts_word && is_command && self.family != Family::Of(Kind::Agent);
        }

        let is_marked = before.ends_with(MARKS) && after.starts_with(MARKS);
        let is_definite = is_marked || is_odd || before.ends_with("he ");
        let lead = before.trim_end_matches(|c| MARKS.contains(&c) || " :=".contains(c));
        let next = after.trim_start_matches(MARKS);
        (is_marked && is_odd)
            || leads.iter().any(|it| lead.ends_with(it))
            || (is_definite && nouns.iter().any(|it| next.starts_with(it)))
    }

    /// An agent lists those in its frontmatter.
    fn in_preloaded_skills(&self, text: String) -> String {
        let is_listed = frontmatter::split(&text)
            .0
            .is_some_and(|it| it.contains("skills:"));
        if self.family != Family::Of(Kind::Skill) || !is_listed {
            return text;
        }
        let fields = frontmatter::fields(&text);
        let mut skills = fields
            .get("skills")
            .map(frontmatter::list)
            .unwrap_or_default();
        let Some(old) = skills.iter_mut().find(|it| **it == self.old) else {
            return text;
        };
        old.clone_from(&self.new);
        frontmatter::set(&text, "skills", skills)
    }
}
