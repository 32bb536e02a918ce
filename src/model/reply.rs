//! What handlers answer, and how their answers merge.

use serde_json::Value;

use crate::base::{json, text};
use crate::model::level::Level;

/// The client replaces longer context with a preview.
const CONTEXT_LIMIT: usize = 10_000;
const SEPARATOR: &str = "\n\n";
/// A line of a thousand bad commands needs no thousand reasons.
const REASONS_PER_GUARD: usize = 3;
/// The fields of `passed` by which a script can hold something back, as JSON pointers. Each has
/// the value that does so, and the field that gives the reason.
const REFUSALS: [(&str, &str, &str); 3] = [
    ("/continue", "false", "/stopReason"),
    (
        "/hookSpecificOutput/decision/behavior",
        "deny",
        "/hookSpecificOutput/decision/message",
    ),
    (
        "/hookSpecificOutput/permissionDecision",
        "defer",
        "/hookSpecificOutput/permissionDecisionReason",
    ),
];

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

    /// A guard that is `Off` says nothing.
    pub fn verdict(guard: &str, level: Level, reason: String) -> Self {
        let mut reply = Self::default();
        if level != Level::Off {
            reply.verdicts.push(Verdict {
                guard: guard.into(),
                level,
                reason,
            });
        }
        reply
    }

    pub fn absorb(&mut self, other: Self) {
        for verdict in other.verdicts {
            self.add_verdict(verdict);
        }
        self.contexts.extend(other.contexts);
        self.notices.extend(other.notices);
        self.plain += &other.plain;
        if !other.passed.is_null() {
            self.merge_passed(&other.passed);
        }
    }

    fn add_verdict(&mut self, verdict: Verdict) {
        let reasons: Vec<&String> = self
            .verdicts
            .iter()
            .filter(|earlier| earlier.guard == verdict.guard && earlier.level == verdict.level)
            .map(|earlier| &earlier.reason)
            .collect();
        if reasons.len() < REASONS_PER_GUARD && !reasons.contains(&&verdict.reason) {
            self.verdicts.push(verdict);
        }
    }

    /// The later answer wins, except that a refusal stands.
    fn merge_passed(&mut self, later: &Value) {
        let earlier = self.passed.clone();
        json::merge(&mut self.passed, later);
        for (field, refusal, reason) in REFUSALS {
            if earlier
                .pointer(field)
                .is_none_or(|value| json::plain(value) != refusal)
            {
                continue;
            }
            for kept in [field, reason] {
                if let Some(before) = earlier.pointer(kept)
                    && let Some(merged) = self.passed.pointer_mut(kept)
                {
                    merged.clone_from(before);
                }
            }
        }
    }

    /// Why a script ends the agent's turn with `continue: false`, if one does.
    pub fn stop_reason(&self) -> Option<&str> {
        if self.passed["continue"] != false {
            return None;
        }
        Some(
            self.passed["stopReason"]
                .as_str()
                .unwrap_or("Stopped by a hook."),
        )
    }

    /// Tells the user if `joined_context` has to cut anything.
    pub fn note_cut_context(&mut self) {
        let total: usize = self
            .contexts
            .iter()
            .map(|text| length(text) + SEPARATOR.len())
            .sum();
        if total > CONTEXT_LIMIT {
            self.notices.push(format!(
                "orchex: the hooks' context is cut from {total} characters to the {CONTEXT_LIMIT} \
                 that one answer can hold"
            ));
        }
    }

    /// The level that decides, with all of its reasons. Deny beats ask.
    pub fn strictest(&self) -> Option<(Level, String)> {
        for level in [Level::Deny, Level::Ask] {
            let reasons: Vec<&str> = self
                .verdicts
                .iter()
                .filter(|verdict| verdict.level == level)
                .map(|verdict| verdict.reason.as_str())
                .collect();
            if !reasons.is_empty() {
                return Some((level, join_within_limit(&reasons)));
            }
        }
        None
    }

    pub fn joined_context(&self) -> Option<String> {
        if self.contexts.is_empty() {
            None
        } else {
            Some(join_within_limit(&self.contexts))
        }
    }
}

impl FromIterator<Self> for Reply {
    fn from_iter<I: IntoIterator<Item = Self>>(replies: I) -> Self {
        let mut merged = Self::default();
        for reply in replies {
            merged.absorb(reply);
        }
        merged
    }
}

/// Short texts stay whole, and the long ones share what is left.
fn join_within_limit(texts: &[impl AsRef<str>]) -> String {
    let mut lengths: Vec<usize> = texts.iter().map(|text| length(text.as_ref())).collect();
    lengths.sort_unstable();

    let mut left = CONTEXT_LIMIT.saturating_sub(SEPARATOR.len() * texts.len());
    let mut share = CONTEXT_LIMIT;
    for (index, length) in lengths.iter().enumerate() {
        share = left / (lengths.len() - index);
        left -= share.min(*length);
    }

    let fitted: Vec<String> = texts.iter().map(|text| fit(text.as_ref(), share)).collect();
    fitted.join(SEPARATOR)
}

/// The client counts UTF-16 units.
fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

fn fit(text: &str, limit: usize) -> String {
    let clipped = text::clip(text, limit);
    if length(&clipped) <= limit {
        return clipped;
    }
    // A character takes two units at most.
    text::clip(text, limit / 2)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_refusal_outlasts_later_answers() {
        let reply: Reply = [json!({ "continue": false }), json!({ "continue": true })]
            .into_iter()
            .map(|passed| Reply {
                passed,
                ..Reply::default()
            })
            .collect();
        assert_eq!(reply.passed, json!({ "continue": false }));
    }

    #[test]
    fn long_texts_give_way_to_short_ones() {
        for long in ["x", "😀"] {
            let joined = join_within_limit(&[&long.repeat(20_000), "short"]);
            assert!(length(&joined) <= CONTEXT_LIMIT, "{long}");
            assert!(joined.ends_with("…\n\nshort"), "{long}");
        }
    }
}
