//! The guards of a package, as one committed file.

use anyhow::Result;

use crate::base::disk::Reader;
use crate::catalog::package::Package;
use crate::model::item::{Item, Scope};

pub fn item(_package: &Package, _reader: &Reader, _scope: Scope) -> Result<Option<Item>> {
    Ok(None)
}
