//! Calls and changes that could get past a guard.
