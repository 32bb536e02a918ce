//! Applies the project's patches to items, before any client gets them.

use anyhow::Result;

use super::Desired;
use crate::model::item::Item;
use crate::resolve::Resolved;

/// The items are those of the root and of all scopes.
pub fn apply(_items: &mut [Item], _resolved: &Resolved, _desired: &mut Desired) -> Result<()> {
    Ok(())
}
