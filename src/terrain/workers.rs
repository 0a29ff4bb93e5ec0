//! Runs work on other threads, and turns a panic there into an error here.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, Sender, channel};

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// One thread fewer than there are cores, so that streaming never takes the window's.
static STREAMING: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    ThreadPoolBuilder::new().num_threads(cores.max(2) - 1).build()
});

/// Building terrain failed, most likely in a height source of the program's own.
#[derive(Clone, Debug, thiserror::Error)]
#[error("building the terrain failed: {0}")]
pub struct WorkerPanic(String);

pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, WorkerPanic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload
            .downcast_ref::<&str>()
            .copied()
            .or(payload.downcast_ref::<String>().map(String::as_str));
        WorkerPanic(text.unwrap_or("no cause was given").into())
    })
}

pub struct Workers<T> {
    sender: Sender<Result<T, WorkerPanic>>,
    receiver: Receiver<Result<T, WorkerPanic>>,
    busy: usize,
}

impl<T: Send + 'static> Workers<T> {
    pub fn new() -> Self {
        let (sender, receiver) = channel();
        Self { sender, receiver, busy: 0 }
    }

    /// Jobs started and not yet collected.
    pub fn busy(&self) -> usize {
        self.busy
    }

    /// `is_awaited` says that the caller has nothing else to do meanwhile.
    pub fn start(&mut self, is_awaited: bool, work: impl FnOnce() -> T + Send + 'static) {
        self.busy += 1;
        let sender = self.sender.clone();
        // Nobody is listening if the terrain was dropped meanwhile.
        let job = move || drop(sender.send(guarded(work)));
        match STREAMING.as_ref().ok().filter(|_| !is_awaited) {
            Some(pool) => pool.spawn_fifo(job),
            None => rayon::spawn_fifo(job),
        }
    }

    /// One finished job. With `wait`, there is none only when all have been collected.
    pub fn collect(&mut self, wait: bool) -> Result<Option<T>, WorkerPanic> {
        loop {
            let finished = match self.receiver.try_recv() {
                Ok(finished) => Some(finished),
                Err(_) if !wait || self.busy == 0 => None,
                // A caller that is itself one of the pool's threads must lend a hand, or it could
                // wait for ever.
                Err(_) if rayon::yield_now().is_some() => continue,
                Err(_) => self.receiver.recv().ok(),
            };
            self.busy -= usize::from(finished.is_some());
            return finished.transpose();
        }
    }
}
