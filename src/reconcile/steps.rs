//! Lets the tests stop a run, or hold it, between any two steps. Release builds do neither.

use std::{env, io, process};

use crate::base::ui;

/// Step number `step` is about to happen.
pub fn reached(step: usize) {
    if !cfg!(debug_assertions) {
        return;
    }
    let is_asked = |name| env::var(name).is_ok_and(|asked| asked.parse() == Ok(step));
    if is_asked("ORCHEX_CRASH_AT_STEP") {
        process::exit(137);
    }
    // The test makes its edit once it has read this line, and then closes standard input.
    if is_asked("ORCHEX_PAUSE_AT_STEP") {
        ui::say("paused");
        _ = io::read_to_string(io::stdin());
    }
}
