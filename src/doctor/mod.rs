//! Finds configuration that silently does nothing.
