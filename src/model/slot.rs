//! What orchex can own.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::place::Place;
use crate::base::path::RelPath;

/// A whole file, or one entry of a shared file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub path: RelPath,
    pub place: Option<Place>,
}

impl Slot {
    pub fn is_hook(&self) -> bool {
        matches!(&self.place, Some(Place::Item(keys, _)) if keys[0] == "hooks")
    }
}

impl From<RelPath> for Slot {
    fn from(path: RelPath) -> Self {
        Self { path, place: None }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.path)?;
        if let Some(place) = &self.place {
            write!(f, "#{place}")?;
        }
        Ok(())
    }
}
