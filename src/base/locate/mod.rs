//! The line on which a value stands in a JSON, TOML or YAML text, as its parser sees it.
//!
//! A step of a path is a key of a map. In a list it is an item's index, or the text of an item.
//! Where the path leads nowhere, the line is that of the last value on the way.

mod outline;
mod yaml;

pub use outline::{Outline, in_json};
pub use yaml::{in_yaml, items_in_yaml};
