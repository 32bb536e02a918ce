//! Brings the disk in line with the sources, without losing anything of the user's.
//!
//! Three states meet here. *Desired* is rendered from the sources. *Recorded* is what orchex last
//! wrote, by hash: the lock, plus the ledger of any run that was interrupted. *Actual* is the disk.
//! `observe` reads the actual state, `planner` compares the three without touching the disk, and
//! `apply` is the one place that changes a project.
//!
//! A file is orchex's to change only while it equals what was recorded. That makes a crash
//! dangerous in one way: a run writes a file, dies before the lock, and the file then looks like a
//! hand edit. So `apply` first notes the coming lock in the ledger, and a file that equals either
//! record is still ours. Recovery is a rerun.

pub mod apply;
mod decide;
mod edited_hooks;
pub mod entries;
mod hook_scripts;
mod links;
mod modes;
pub mod observe;
pub mod plan;
pub mod planner;
pub mod recorded;
pub mod stat_cache;
pub mod state;
mod steps;
mod text_links;
pub mod version;
mod writes;
