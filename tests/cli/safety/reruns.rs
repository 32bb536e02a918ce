//! Every command that writes can be stopped at any step, and run again.
