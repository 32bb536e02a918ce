//! Where an entry sits in a file that orchex shares with the user.

pub use crate::base::edit::{Found, Place};
