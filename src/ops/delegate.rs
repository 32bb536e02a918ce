//! Runs an agent in the CLI that it is routed to.
