//! Reads and changes single entries of the files that orchex shares with the user.

pub use crate::base::edit::{read, set};
