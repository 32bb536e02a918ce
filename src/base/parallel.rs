//! Spreads independent work over the cores.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

thread_local! {
    /// The projects of a fleet already fill the cores, so the work within each is not spread again.
    static IS_WORKING: Cell<bool> = const { Cell::new(false) };
}

/// The results keep the order of the items. A thread takes `batch` items at a time, and none is started for fewer.
pub fn map<T: Sync, R: Send>(items: &[T], batch: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() <= batch || IS_WORKING.get() {
        return items.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_turns = || {
        IS_WORKING.set(true);
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let batches = turns.map_while(|turn| Some((turn, items.chunks(batch).nth(turn)?)));
        batches
            .map(|(turn, items)| (turn, items.iter().map(&work).collect::<Vec<R>>()))
            .collect::<Vec<_>>()
    };
    let threads = thread::available_parallelism()
        .map_or(1, usize::from)
        .min(items.len().div_ceil(batch));
    let mut done = thread::scope(|scope| {
        // A thread that cannot be started only leaves more for the others.
        let others: Vec<_> = (1..threads)
            .flat_map(|_| thread::Builder::new().spawn_scoped(scope, take_turns))
            .collect();
        let mut done = take_turns();
        done.extend(others.into_iter().flat_map(|other| {
            other
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        }));
        done
    });
    IS_WORKING.set(false);
    done.sort_unstable_by_key(|(turn, _)| *turn);
    done.into_iter().flat_map(|(_, results)| results).collect()
}

/// The batch for work that reads about one file an item.
pub const FILES: usize = 48;

/// What these mutexes guard stays usable after a panic elsewhere.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
