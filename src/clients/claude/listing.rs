//! The list of skills that Claude Code sends with every request. Beyond its budget, skills lose
//! their descriptions.

/// In characters, with a context of a million tokens, and with Haiku.
pub const BUDGET: u32 = 30_000;
pub const SMALL_BUDGET: u32 = 8_000;
/// The setting that scales the budget, and its default.
pub const FRACTION_KEY: &str = "skillListingBudgetFraction";
const DEFAULT_FRACTION: f64 = 0.01;

/// The characters that the listing may take, with a model that allows `by_default`.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the cast saturates"
)]
pub fn budget(by_default: u32, fraction: Option<f64>) -> usize {
    (f64::from(by_default) * fraction.unwrap_or(DEFAULT_FRACTION) / DEFAULT_FRACTION) as usize
}
