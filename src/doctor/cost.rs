//! What the harness adds to every request.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Exam;
use super::definitions::{DESCRIPTION_LIMIT, Definition};
use super::files::File;
use super::settings::Settings;
use crate::base::path::RelPath;
use crate::base::text;
use crate::base::text::tokens;
use crate::model::item::Kind;

/// Characters for the skill listing: with a context of a million tokens, and with Haiku.
const BUDGET: f64 = 30_000.0;
const SMALL_BUDGET: f64 = 8_000.0;
const DEFAULT_FRACTION: f64 = 0.01;

#[derive(Serialize)]
pub struct Cost {
    pub lines: usize,
    /// The files and both listings.
    pub tokens: usize,
    /// The dearest first.
    pub files: Vec<FileCost>,
    /// Tokens, listings included.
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

fn package(exam: &Exam, file: &File) -> String {
    let record = RelPath::new(&file.at.path)
        .ok()
        .and_then(|path| exam.lock.files.get(&path));
    match record
        .filter(|record| !record.seed)
        .and_then(|record| record.package.clone())
    {
        Some(package) => package,
        None if exam
            .user
            .as_ref()
            .is_some_and(|user| file.path.starts_with(user)) =>
        {
            "(user)".into()
        }
        None => "(project)".into(),
    }
}

pub(super) fn measure(
    exam: &Exam,
    instructions: &[File],
    definitions: &[Definition],
    settings: &Settings,
) -> Cost {
    let (mut files, mut packages) = (Vec::new(), BTreeMap::new());
    for file in instructions {
        let lines: Vec<&str> = file.loaded_lines().map(|(_, line, _)| line).collect();
        let cost = FileCost {
            path: file.at.path.clone(),
            package: package(exam, file),
            lines: lines.len(),
            tokens: tokens(&lines.join("\n")),
        };
        *packages.entry(cost.package.clone()).or_default() += cost.tokens;
        files.push(cost);
    }
    files.sort_by_key(|file| std::cmp::Reverse(file.tokens));

    let (mut listing, mut agent_listing_tokens, mut longest) = (Listing::default(), 0, None);
    for listed in definitions
        .iter()
        .filter(|listed| listed.kind != Kind::Rule && listed.is_offered())
    {
        let description = listed
            .description()
            .or_else(|| listed.body().lines().find(|line| !line.trim().is_empty()));
        let entry = format!(
            "- {}: {}\n",
            listed.name,
            text::clip(description.unwrap_or_default(), DESCRIPTION_LIMIT)
        );
        *packages.entry(package(exam, &listed.file)).or_default() += tokens(&entry);
        if listed.kind == Kind::Agent {
            agent_listing_tokens += tokens(&entry);
        } else {
            listing.characters += entry.chars().count();
            listing.tokens += tokens(&entry);
            longest = longest.max(Some((entry.len(), &listed.file.path)));
        }
    }

    let fraction = settings
        .get("skillListingBudgetFraction")
        .and_then(|(_, fraction)| fraction.as_f64());
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "the cast saturates"
    )]
    let budget = |base: f64| {
        exam.options
            .skill_listing_budget
            .unwrap_or((base * fraction.unwrap_or(DEFAULT_FRACTION) / DEFAULT_FRACTION) as usize)
    };
    listing.budget = budget(BUDGET);
    let limits = [
        ("skill-listing-over-budget", listing.budget, "the budget"),
        (
            "skill-listing-tight",
            budget(SMALL_BUDGET),
            "a small model's budget",
        ),
    ];
    if let Some(((id, limit, whose), (_, longest))) = limits
        .into_iter()
        .find(|(_, limit, _)| listing.characters > *limit)
        .zip(longest)
    {
        let message = format!(
            "the skill listing takes {} characters, over {whose} of {limit}: some skills are listed without their description",
            listing.characters
        );
        exam.report(id, &exam.at(longest), message, "shorten descriptions (this is the longest), remove skills, or set `disable-model-invocation: true` on those you only type");
    }
    Cost {
        lines: files.iter().map(|file| file.lines).sum(),
        tokens: packages.values().sum(),
        files,
        packages,
        skill_listing: listing,
        agent_listing_tokens,
    }
}
