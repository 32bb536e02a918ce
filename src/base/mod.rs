//! Leaves: nothing here knows about projects, catalogs or clients.

pub mod conflict;
pub mod decode;
pub mod diagnostic;
pub mod disk;
pub mod edit;
pub mod folders;
pub mod frontmatter;
pub mod git;
pub mod json;
pub mod lenient;
pub mod locate;
pub mod markdown;
#[cfg(test)]
pub mod mutants;
pub mod parallel;
pub mod path;
pub mod placeholder;
pub mod process;
pub mod spelling;
pub mod table;
#[cfg(test)]
mod tests;
pub mod text;
pub mod ui;
pub mod unified;
pub mod wildcard;
pub mod yaml;
