//! Nothing of the user's is lost, and no guard is silently off.

mod checkouts;
mod guard_gaps;
mod hook_scripts;
mod links;
mod merges;
mod reruns;
mod script_hooks;
mod state;
mod tiers;
mod writes;
