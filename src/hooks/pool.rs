//! Runs scripts side by side, a bounded number at a time.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::model::hook_call::SCRIPTS_AT_ONCE;

/// Stacks of the default size would use up a limited address space.
const STACK_BYTES: usize = 512 << 10;

/// Does `work` for each job on other threads, and `meanwhile` on this one. The results are in the
/// order of the jobs.
pub fn run<Job: Sync, Done: Send + Sync>(
    jobs: &[Job],
    work: impl Fn(&Job) -> Done + Sync,
    meanwhile: impl FnOnce(),
) -> Vec<Done> {
    let results: Vec<OnceLock<Done>> = jobs.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let take_jobs = || loop {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let Some(job) = jobs.get(index) else {
            break;
        };
        _ = results[index].set(work(job));
    };

    thread::scope(|scope| {
        // This thread joins in at the end, so the jobs get done even if no other can be had.
        for _ in 0..jobs.len().min(SCRIPTS_AT_ONCE - 1) {
            if thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, take_jobs)
                .is_err()
            {
                break;
            }
        }
        meanwhile();
        take_jobs();
    });
    results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect()
}
