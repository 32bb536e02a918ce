//! Symbolic links into sources, and between outputs.
