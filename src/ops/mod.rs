//! What each command does to a project. Nothing here parses a flag or prints.

pub mod add;
pub mod consent;
pub mod delegate;
pub mod delivery;
pub mod files;
pub mod fleet;
pub mod guard_state;
pub mod hook_state;
pub mod install;
mod merge;
mod nesting;
mod news;
pub mod offer;
mod overrides;
pub mod patch;
pub mod pins;
mod portability;
mod rerun;
pub mod scopes;
pub mod setup;
pub mod sources;
pub mod switch;
pub mod transaction;
pub mod uninstall;
pub mod upgrade;
pub mod variables;
pub mod workspace;
