//! Routing, delegation and delivery to Codex and Gemini, through the real binary.
//! `tests/clients/` has the real CLIs.

mod accuracy;
mod delegate;
mod delivery;
mod guards;
mod instructions;
mod mcp;
mod project;
mod routing;
mod suggestions;
