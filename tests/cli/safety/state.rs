//! What orchex deletes of its own state, and what it leaves to others.
