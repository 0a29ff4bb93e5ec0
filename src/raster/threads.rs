//! Threads for work that waits on disks, servers and each other.
//!
//! A rayon thread that waits runs other jobs meanwhile, and one of those may need a lock that it holds.
//! So each of these threads is a pool of its own, in which parallel loops simply run in order.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn solitary() -> ThreadPool {
    ThreadPoolBuilder::new().num_threads(1).build().expect("the system gives a thread")
}

/// Gives the results in order, or the first item's error. After an error, no more are begun.
pub fn try_map<T: Sync, R: Send, E: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let take_turns = || {
        while let number = next.fetch_add(1, Relaxed)
            && let Some(item) = items.get(number)
        {
            let result = work(item).inspect_err(|_| next.store(items.len(), Relaxed));
            lock(&results).push((number, result));
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..threads.min(items.len()) {
            scope.spawn(|| solitary().install(take_turns));
        }
    });
    let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}

/// A panic elsewhere leaves nothing that is locked here half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Counts finished items, and reports their share in order.
pub struct Tally<'a> {
    done: Mutex<usize>,
    total: usize,
    report: &'a (dyn Fn(f32) + Sync),
}

impl<'a> Tally<'a> {
    pub fn new(total: usize, report: &'a (dyn Fn(f32) + Sync)) -> Self {
        Self { done: Mutex::new(0), total, report }
    }

    pub fn count(&self) {
        let mut done = lock(&self.done);
        *done += 1;
        (self.report)(*done as f32 / self.total as f32);
    }
}
