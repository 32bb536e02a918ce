//! How a package is named.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// `NAME`, or `SOURCE/NAME` where it matters which source is meant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct PackageId {
    pub source: Option<String>,
    pub name: String,
}

impl PackageId {
    /// The package of this name, from whichever source offers it.
    pub fn named(name: &str) -> Self {
        Self {
            source: None,
            name: name.into(),
        }
    }

    pub fn from_source(source: &str, name: &str) -> Self {
        Self {
            source: Some(source.into()),
            name: name.into(),
        }
    }
}

impl From<&str> for PackageId {
    fn from(text: &str) -> Self {
        match text.split_once('/') {
            Some((source, name)) => Self::from_source(source, name),
            None => Self::named(text),
        }
    }
}

impl From<String> for PackageId {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl FromStr for PackageId {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text.into())
    }
}

impl From<PackageId> for String {
    fn from(id: PackageId) -> Self {
        id.to_string()
    }
}

impl fmt::Display for PackageId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.source {
            Some(source) => write!(f, "{source}/{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}
