//! The user tier's calls on behalf of projects whose own settings the client has not loaded.

use crate::model::item::{Item, Scope};
use crate::resolve::Resolved;

pub fn hooks(_resolved: &Resolved, _scope: Scope) -> Vec<Item> {
    Vec::new()
}
