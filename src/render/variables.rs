//! Puts the values of variables in place of `{{ vars.NAME }}`.

use anyhow::Result;

use super::Desired;
use crate::model::item::Item;
use crate::resolve::Resolved;

/// What the calls of `fill` have met.
#[derive(Default)]
pub struct Usage {}

/// The items are those of the root, or of the scope in `folder`.
pub fn fill(
    _items: &mut [Item],
    _resolved: &Resolved,
    _folder: Option<&str>,
    _desired: &mut Desired,
) -> Result<()> {
    Ok(())
}
