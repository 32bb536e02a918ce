//! Git sources, plugins and fleets, through the real binary.
//! Every remote is a repository on this disk.

mod cache;
mod consent;
mod fleet;
mod layers;
mod pins;
mod plugins;
mod rollout;
mod urls;
