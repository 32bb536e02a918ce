//! What handlers answer, how answers merge, and how Claude Code is told.

use serde_json::{Value, json};

use crate::base::{json, text};
use crate::model::level::Level;

/// The client replaces longer context with a preview.
const CONTEXT_LIMIT: usize = 10_000;
#[derive(Default)]
pub struct Reply {
    pub verdicts: Vec<Verdict>,
    /// For the model.
    pub contexts: Vec<String>,
    /// For the user.
    pub notices: Vec<String>,
    /// Fields of a script's JSON that orchex has no opinion on, such as `updatedInput`.
    pub passed: Value,
    /// A script's plain output, on an event that has its own use for it.
    pub plain: String,
}

/// `Deny` blocks whatever the event is about: a tool call, a prompt, or the end of a turn.
pub struct Verdict {
    pub guard: String,
    pub level: Level,
    pub reason: String,
}

impl Reply {
    pub fn context(text: impl Into<String>) -> Self {
        Self {
            contexts: vec![text.into()],
            ..Self::default()
        }
    }

    pub fn notice(text: impl Into<String>) -> Self {
        Self {
            notices: vec![text.into()],
            ..Self::default()
        }
    }

    pub fn verdict(guard: &str, level: Level, reason: String) -> Self {
        Self {
            verdicts: Vec::from_iter((level != Level::Off).then(|| Verdict {
                guard: guard.into(),
                level,
                reason,
            })),
            ..Self::default()
        }
    }

    pub fn absorb(&mut self, other: Self) {
        for verdict in other.verdicts {
            // A line of a thousand bad commands needs no thousand reasons.
            let alike: Vec<&Verdict> = self
                .verdicts
                .iter()
                .filter(|earlier| earlier.guard == verdict.guard && earlier.level == verdict.level)
                .collect();
            if alike.len() < 3 && !alike.iter().any(|earlier| earlier.reason == verdict.reason) {
                self.verdicts.push(verdict);
            }
        }
        self.contexts.extend(other.contexts);
        self.notices.extend(other.notices);
        self.plain += &other.plain;
        // A refusal stands, whoever answers after it.
        let refusals = ["/continue", "/hookSpecificOutput/decision/behavior"].map(|at| {
            (
                at,
                self.passed
                    .pointer(at)
                    .filter(|was| **was == false || *was == "deny")
                    .cloned(),
            )
        });
        if !other.passed.is_null() {
            json::merge(&mut self.passed, &other.passed);
        }
        for (at, was) in refusals {
            self.passed
                .pointer_mut(at)
                .zip(was)
                .into_iter()
                .for_each(|(now, was)| *now = was);
        }
    }

    /// Deny beats ask.
    pub fn strictest(&self) -> Option<(Level, String)> {
        [Level::Deny, Level::Ask].into_iter().find_map(|level| {
            let reasons: Vec<&str> = self
                .verdicts
                .iter()
                .filter(|verdict| verdict.level == level)
                .map(|verdict| &*verdict.reason)
                .collect();
            (!reasons.is_empty()).then(|| (level, join_within_limit(&reasons)))
        })
    }

    pub fn joined_context(&self) -> Option<String> {
        (!self.contexts.is_empty()).then(|| join_within_limit(&self.contexts))
    }
}

/// Short texts stay whole, and the long ones share what is left.
fn join_within_limit(texts: &[impl AsRef<str>]) -> String {
    // The client counts UTF-16 units.
    let length = |text: &str| text.encode_utf16().count();
    let mut lengths: Vec<usize> = texts.iter().map(|text| length(text.as_ref())).collect();
    lengths.sort_unstable();
    let (mut left, mut share) = (CONTEXT_LIMIT.saturating_sub(2 * texts.len()), CONTEXT_LIMIT);
    for (index, length) in lengths.iter().enumerate() {
        share = left / (lengths.len() - index);
        left -= share.min(*length);
    }
    let fit = |text: &str| match text::clip(text, share) {
        clipped if length(&clipped) > share => text::clip(text, share / 2),
        clipped => clipped,
    };
    texts
        .iter()
        .map(|text| fit(text.as_ref()))
        .collect::<Vec<_>>()
        .join("\n\n")
}

impl FromIterator<Self> for Reply {
    fn from_iter<I: IntoIterator<Item = Self>>(replies: I) -> Self {
        let mut merged = Self::default();
        replies.into_iter().for_each(|reply| merged.absorb(reply));
        merged
    }
}
