//! Leaves: nothing here knows about projects, catalogs or clients.

pub mod disk;
pub mod edit;
pub mod frontmatter;
pub mod json;
pub mod lenient;
pub mod matcher;
pub mod parallel;
pub mod path;
pub mod process;
pub mod shell;
pub mod text;
pub mod ui;
pub mod yaml;
