//! An edit that arrives while orchex runs, and what a rewritten file keeps.
