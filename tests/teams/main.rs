//! Git sources, plugins and fleets, through the real binary. Every remote is a repository on this disk.
#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod cache;
mod consent;
mod fleet;
mod layers;
mod pins;
mod plugins;
mod remotes;
mod rollout;
mod urls;
