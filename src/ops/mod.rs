//! What each command does to a project. Nothing here parses a flag or prints.

pub mod delegate;
pub mod delivery;
pub mod files;
pub mod install;
pub mod upgrade;
mod version;
pub mod workspace;
