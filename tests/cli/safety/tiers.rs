//! Guards hold in subfolders, nested projects, worktrees and fresh clones.
