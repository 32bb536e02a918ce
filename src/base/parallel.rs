//! Spreads independent work over the cores.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

thread_local! {
    /// Outer work already fills the cores, so the work within it is not spread again.
    static IS_WORKING: Cell<bool> = const { Cell::new(false) };
}

/// How many calls of `map` have their work spread over the cores now.
static SPREAD: AtomicUsize = AtomicUsize::new(0);

/// The results keep the order of the items. A thread takes `batch` items at a time, and none is
/// started for fewer.
pub fn map<T: Sync, R: Send>(items: &[T], batch: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() <= batch || IS_WORKING.get() {
        return items.iter().map(work).collect();
    }
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let threads = cores.min(items.len().div_ceil(batch));
    let next = AtomicUsize::new(0);
    let worker = || take_batches(items, batch, &next, &work);

    SPREAD.fetch_add(1, Ordering::Relaxed);
    let mut done = thread::scope(|scope| {
        // A thread that cannot be started only leaves more for the others.
        let others: Vec<_> = (1..threads)
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, worker).ok())
            .collect();
        let mut done = worker();
        for other in others {
            match other.join() {
                Ok(batches) => done.extend(batches),
                Err(panic) => panic::resume_unwind(panic),
            }
        }
        done
    });
    SPREAD.fetch_sub(1, Ordering::Relaxed);
    IS_WORKING.set(false);

    done.sort_unstable_by_key(|batch| batch.index);
    let mut results = Vec::with_capacity(items.len());
    for mut batch in done {
        results.append(&mut batch.results);
    }
    results
}

struct Batch<R> {
    index: usize,
    results: Vec<R>,
}

/// Works on whichever batch is next, until none is left.
fn take_batches<T, R>(
    items: &[T],
    size: usize,
    next: &AtomicUsize,
    work: &impl Fn(&T) -> R,
) -> Vec<Batch<R>> {
    IS_WORKING.set(true);
    let mut done = Vec::new();
    loop {
        let index = next.fetch_add(1, Ordering::Relaxed);
        let Some(batch) = items.chunks(size).nth(index) else {
            return done;
        };
        let results = batch.iter().map(work).collect();
        done.push(Batch { index, results });
    }
}

/// The batch for work that reads about one file an item.
pub const FILES: usize = 48;
/// The batch for work that only looks a few things up in memory.
pub const LOOKUPS: usize = 512;

/// Frees a value on another core, if it has more `parts` than are freed sooner than a thread starts.
pub fn drop_aside(value: impl Send + 'static, parts: usize) {
    if parts > LOOKUPS && !IS_WORKING.get() {
        // If no thread can be started, the value is dropped here.
        _ = thread::Builder::new().spawn(move || drop(value));
    }
}

/// Does `work`, and meanwhile `aside` for one item after another, whenever `work` leaves a core
/// idle. The items that are left when `work` ends are skipped.
pub fn meanwhile<T, R>(
    items: impl Iterator<Item = T> + Send,
    aside: impl Fn(T) + Sync,
    work: impl FnOnce() -> R,
) -> R {
    let is_done = AtomicBool::new(false);
    let fill_gaps = || {
        for item in items {
            while SPREAD.load(Ordering::Relaxed) > 0 && !is_done.load(Ordering::Relaxed) {
                thread::sleep(Duration::from_micros(500));
            }
            if is_done.load(Ordering::Relaxed) {
                return;
            }
            aside(item);
        }
    };
    thread::scope(|scope| {
        if !IS_WORKING.get() {
            _ = thread::Builder::new().spawn_scoped(scope, fill_gaps);
        }
        let result = panic::catch_unwind(AssertUnwindSafe(work));
        is_done.store(true, Ordering::Relaxed);
        result.unwrap_or_else(|panic| panic::resume_unwind(panic))
    })
}

/// What these mutexes guard stays usable after a panic elsewhere.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
