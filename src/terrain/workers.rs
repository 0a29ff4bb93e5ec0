//! Runs work on other threads, and turns a panic there into an error here.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::heights::MapError;

/// One thread fewer than there are cores, so that streaming never takes the window's.
static STREAMING: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    ThreadPoolBuilder::new().num_threads(cores.max(2) - 1).build()
});

/// For short work that the next frame needs, and that mustn't queue behind the streaming.
static PROMPT: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> =
    LazyLock::new(|| ThreadPoolBuilder::new().num_threads(1).build());

/// Building terrain failed, most likely in a height source of the program's own.
#[derive(Clone, Debug, thiserror::Error)]
#[error("building the terrain failed: {0}")]
pub struct WorkerPanic(String);

/// Why work that was waited for has no result.
#[derive(Clone, Debug)]
pub enum BuildError {
    Panic(WorkerPanic),
    Unreadable(Arc<MapError>),
}

impl From<Arc<MapError>> for BuildError {
    fn from(error: Arc<MapError>) -> Self {
        Self::Unreadable(error)
    }
}

pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, BuildError> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload
            .downcast_ref::<&str>()
            .copied()
            .or(payload.downcast_ref::<String>().map(String::as_str));
        BuildError::Panic(WorkerPanic(text.unwrap_or("no cause was given").into()))
    })
}

pub struct Workers<T> {
    sender: Sender<Result<T, BuildError>>,
    receiver: Receiver<Result<T, BuildError>>,
    busy: usize,
    /// Jobs that have not begun when this goes are skipped.
    life: Arc<()>,
}

impl<T: Send + 'static> Workers<T> {
    pub fn new() -> Self {
        let (sender, receiver) = channel();
        Self { sender, receiver, busy: 0, life: Arc::default() }
    }

    /// Jobs started and not yet collected.
    pub fn busy(&self) -> usize {
        self.busy
    }

    /// `is_awaited` says that the caller has nothing else to do meanwhile.
    pub fn start(
        &mut self,
        is_awaited: bool,
        work: impl FnOnce() -> Result<T, BuildError> + Send + 'static,
    ) {
        self.start_in(STREAMING.as_ref().ok().filter(|_| !is_awaited), work);
    }

    pub fn start_at_once(&mut self, work: impl FnOnce() -> Result<T, BuildError> + Send + 'static) {
        self.start_in(PROMPT.as_ref().ok(), work);
    }

    fn start_in(
        &mut self,
        pool: Option<&ThreadPool>,
        work: impl FnOnce() -> Result<T, BuildError> + Send + 'static,
    ) {
        self.busy += 1;
        let (sender, life) = (self.sender.clone(), Arc::downgrade(&self.life));
        let job = move || {
            if life.strong_count() > 0 {
                // Nobody is listening if the terrain was dropped meanwhile.
                drop(sender.send(guarded(work).flatten()));
            }
        };
        match pool {
            Some(pool) => pool.spawn_fifo(job),
            None => rayon::spawn_fifo(job),
        }
    }

    /// One finished job. With `wait`, there is none only when all have been collected.
    pub fn collect(&mut self, wait: bool) -> Result<Option<T>, BuildError> {
        self.collect_by((!wait).then(Instant::now))
    }

    /// One finished job, if there is one by the deadline.
    pub fn collect_by(&mut self, deadline: Option<Instant>) -> Result<Option<T>, BuildError> {
        loop {
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            let finished = match self.receiver.try_recv() {
                Ok(finished) => Some(finished),
                Err(_) if self.busy == 0 || left.is_some_and(|left| left.is_zero()) => None,
                // A caller that is itself one of the pool's threads must lend a hand, or it could
                // wait for ever.
                Err(_) if rayon::yield_now().is_some() => continue,
                Err(_) => match left {
                    Some(left) => self.receiver.recv_timeout(left).ok(),
                    None => self.receiver.recv().ok(),
                },
            };
            self.busy -= usize::from(finished.is_some());
            return finished.transpose();
        }
    }
}
