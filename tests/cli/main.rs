//! Tests of the real binary in scratch projects, with a module for each topic.
//!
//! To run one topic: `cargo test --test cli hooks::`.
#![cfg_attr(
    not(unix),
    allow(
        dead_code,
        unused_imports,
        reason = "some helpers serve only Unix tests"
    )
)]

mod support;

mod authoring;
mod catalog;
mod clients;
mod company;
mod compatibility;
mod doctor;
mod guards;
mod hooks;
mod manual;
mod output;
mod public;
mod reports;
mod safety;
mod sync;
// Every test of this one makes symbolic links.
#[cfg(unix)]
mod targets;
mod teams;
