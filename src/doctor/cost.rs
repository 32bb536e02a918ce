//! What the harness adds to every request.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::checker::Checker;
use super::definitions::{DESCRIPTION_LIMIT, Definition};
use super::file::File;
use super::finding::FindingId;
use super::settings::Settings;
use crate::base::path::RelPath;
use crate::base::text;
use crate::base::text::tokens;
use crate::clients::claude::listing::{self, BUDGET, FRACTION_KEY, SMALL_BUDGET};
use crate::model::item::Kind;

#[derive(Default, Serialize)]
pub struct Cost {
    pub lines: usize,
    /// The files and both listings.
    pub tokens: usize,
    /// The largest comes first.
    pub files: Vec<FileCost>,
    /// The tokens of each package, listings included.
    pub packages: BTreeMap<String, usize>,
    pub skill_listing: Listing,
    pub agent_listing_tokens: usize,
}

#[derive(Serialize)]
pub struct FileCost {
    pub path: String,
    pub package: String,
    pub lines: usize,
    pub tokens: usize,
}

#[derive(Default, Serialize)]
pub struct Listing {
    pub characters: usize,
    pub budget: usize,
    pub tokens: usize,
}

pub(super) fn measure(
    checker: &Checker,
    instructions: &[File],
    definitions: &[Definition],
    settings: &Settings,
) -> Cost {
    let mut cost = Cost::default();
    for file in instructions {
        let lines: Vec<&str> = file.loaded_lines().iter().map(|line| line.text).collect();
        let package = package(checker, file);
        let tokens = tokens(&lines.join("\n"));
        cost.add(package.clone(), tokens);
        cost.lines += lines.len();
        cost.files.push(FileCost {
            path: file.site.path.clone(),
            package,
            lines: lines.len(),
            tokens,
        });
    }
    cost.files.sort_by_key(|file| Reverse(file.tokens));

    let mut longest_skill = None;
    for definition in definitions {
        if definition.kind == Kind::Rule || !definition.is_offered() {
            continue;
        }
        let entry = listing_entry(definition);
        let tokens = tokens(&entry);
        cost.add(package(checker, &definition.file), tokens);
        if definition.kind == Kind::Agent {
            cost.agent_listing_tokens += tokens;
        } else {
            cost.skill_listing.characters += entry.chars().count();
            cost.skill_listing.tokens += tokens;
            longest_skill = longest_skill.max(Some((entry.len(), &definition.file.path)));
        }
    }

    cost.skill_listing.budget = budget(checker, settings, BUDGET);
    if let Some((_, longest)) = longest_skill {
        check_listing(checker, settings, &cost.skill_listing, longest);
    }
    cost
}

impl Cost {
    fn add(&mut self, package: String, tokens: usize) {
        self.tokens += tokens;
        *self.packages.entry(package).or_default() += tokens;
    }
}

/// The package that a file is charged to.
fn package(checker: &Checker, file: &File) -> String {
    if let Ok(path) = RelPath::new(&file.site.path)
        && let Some(record) = checker.lock.files.get(&path)
        && !record.seed
        && let Some(package) = &record.package
    {
        package.clone()
    } else if checker.is_in_user_folder(&file.path) {
        "(user)".into()
    } else {
        "(project)".into()
    }
}

/// The line by which the client tells the model of a skill or an agent.
fn listing_entry(definition: &Definition) -> String {
    let first_line = || {
        definition
            .body()
            .lines()
            .find(|line| !line.trim().is_empty())
    };
    let description = definition
        .description()
        .or_else(first_line)
        .unwrap_or_default();
    let description = text::clip(description, DESCRIPTION_LIMIT);
    format!("- {}: {description}\n", definition.name)
}

fn budget(checker: &Checker, settings: &Settings, by_default: u32) -> usize {
    let fraction = settings.get(FRACTION_KEY).and_then(|(_, it)| it.as_f64());
    let scaled = listing::budget(by_default, fraction);
    checker.options.skill_listing_budget.unwrap_or(scaled)
}

fn check_listing(checker: &Checker, settings: &Settings, listing: &Listing, longest: &Path) {
    let characters = listing.characters;
    let small_budget = budget(checker, settings, SMALL_BUDGET);
    let (id, limit) = if characters > listing.budget {
        (
            FindingId::SkillListingOverBudget,
            format!("the budget of {}", listing.budget),
        )
    } else if characters > small_budget {
        (
            FindingId::SkillListingTight,
            format!("a small model's budget of {small_budget}"),
        )
    } else {
        return;
    };
    let message = format!(
        "the skill listing takes {characters} characters, over {limit}: \
         some skills are listed without their description"
    );
    let fix = "shorten descriptions (this is the longest), remove skills, \
        or set `disable-model-invocation: true` on those you only type";
    checker.report(id, &checker.site(longest), message, fix);
}
