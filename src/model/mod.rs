//! The words that every layer shares: ids, items, events, replies, slots and outputs.

pub mod document;
pub mod event;
pub mod event_name;
pub mod hook_call;
pub mod hook_options;
pub mod ids;
pub mod item;
pub mod level;
pub mod matcher;
pub mod output;
pub mod permission_rule;
pub mod place;
pub mod reply;
pub mod server;
pub mod slot;
pub mod text_link;
pub mod tool_name;
