//! Leaves the hook lines of 0.3.0 alone, until a sync on Windows or with `--force`.
//!
//! They still work in `sh`. Without a built-in package the lock names no version, so a teammate's older
//! orchex would write them back at each start, and the two would take turns for ever.

use crate::base::json;
use crate::model::hook_call;
use crate::model::output::Content;
use crate::model::place::HANDLERS;
use crate::project::lock::Lock;
use crate::render::Desired;

pub(super) fn keep(desired: &mut Desired, lock: &Lock) {
    if lock.builtin.is_some() || desired.needs_newest_format {
        return;
    }
    for (slot, output) in &mut desired.outputs {
        if let (Content::Entry(group), Some(record)) = (&mut output.content, lock.get(slot))
            && let Some(line) = group[HANDLERS][0]["command"]
                .as_str()
                .and_then(hook_call::former_line)
        {
            let mut former = group.clone();
            former[HANDLERS][0]["command"] = line.into();
            if json::hash(&former) == record.hash {
                *group = former;
            }
        }
    }
}
