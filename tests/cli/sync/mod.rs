//! The engine, through the real binary on real folders and git repositories.

mod bad_sources;
mod commands;
mod config;
mod discovery;
mod facets;
mod formatters;
mod interruption;
#[cfg(unix)]
mod limits;
#[cfg(unix)]
mod links;
mod ownership;
mod random;
mod rebuild;
mod repeatability;
mod session_start;
mod shared_files;
mod spellings;
mod stat_cache;
mod versions;
