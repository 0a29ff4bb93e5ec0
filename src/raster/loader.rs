//! Makes blocks on threads of its own, the coarsest first, and keeps them within a budget.
//!
//! A caller either waits for a block, or asks for it again and again until it is there. What nobody
//! waits or asks for any longer is dropped from the queue.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use rayon::ThreadPool;

use super::memo::Budgeted;
use super::store::Key;
use super::threads::{cores, lock, solitary};
use super::{MapError, MapFault, Window, http};

/// A block that hasn't been asked for in this long is no longer wanted.
const FORGOTTEN: Duration = Duration::from_millis(1500);
/// A block that failed is tried again after the first of these, then after twice as long, up to the second.
const RETRIES: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(8));

pub type Outcome<B> = Result<Arc<B>, Arc<MapError>>;

/// What the loader makes. A block is known by its window.
pub trait Work: Send + Sync + 'static {
    type Block: Send + Sync;
    type Step;

    /// Something to build first, if the block would otherwise take long.
    fn next_step(&self, block: Window, turn: usize) -> Option<Self::Step>;
    fn take_step(&self, step: Self::Step) -> Result<(), MapError>;
    fn make(&self, block: Window) -> Result<Self::Block, MapError>;
    fn bytes(block: &Self::Block) -> usize;
}

/// What a loader is doing.
pub struct Activity {
    /// How long the block that has been wanted for longest has been, not counting slow ones.
    pub longest_wait: Option<Duration>,
    pub is_building: bool,
    /// Why a block that is still wanted last failed.
    pub fault: Option<Arc<MapError>>,
}

pub struct Loader<W: Work> {
    shared: Arc<Shared<W>>,
    _threads: Vec<ThreadPool>,
}

struct Shared<W: Work> {
    work: W,
    is_remote: bool,
    state: Mutex<State<W::Block>>,
    has_work: Condvar,
}

struct State<B> {
    blocks: Budgeted<Window, Arc<B>>,
    requests: HashMap<Window, Request<B>>,
    /// The threads that are taking steps.
    builders: usize,
    is_closed: bool,
}

struct Request<B> {
    first_asked: Instant,
    last_asked: Instant,
    stage: Stage,
    /// Those who wait hold it too.
    outcome: Arc<OnceLock<Outcome<B>>>,
    /// When to try again, how long that was put off, and why.
    failure: Option<(Instant, Duration, Arc<MapError>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Queued,
    /// Any number of threads may be taking steps toward it.
    Slow,
    Running,
}

impl<B> Request<B> {
    fn is_awaited(&self) -> bool {
        Arc::strong_count(&self.outcome) > 1
    }
}

impl<W: Work> Loader<W> {
    pub fn new(work: W, budget: usize, is_remote: bool) -> Self {
        let (blocks, requests) = (Budgeted::new(budget), HashMap::new());
        let state = Mutex::new(State { blocks, requests, builders: 0, is_closed: false });
        let shared = Arc::new(Shared { work, is_remote, state, has_work: Condvar::new() });
        // Most wait: for the disk, the server, or another that is fetching the same bytes.
        let count = if is_remote { 3 * http::CONNECTIONS } else { (cores() + 2).min(16) };
        let start = |turn| {
            let (thread, shared) = (solitary(), shared.clone());
            thread.spawn(move || shared.serve(turn));
            thread
        };
        Self { _threads: (0..count).map(start).collect(), shared }
    }

    pub fn work(&self) -> &W {
        &self.shared.work
    }

    pub fn peek(&self, block: Window) -> Option<Arc<W::Block>> {
        lock(&self.shared.state).blocks.get(&block)
    }

    /// Whether all of these are there. Those that aren't are queued.
    pub fn request(&self, blocks: impl Iterator<Item = Window>) -> bool {
        let mut state = lock(&self.shared.state);
        blocks.filter(|&block| self.shared.ask(&mut state, block).is_err()).count() == 0
    }

    /// Queues them all, and then waits for each in turn.
    pub fn wait_for(&self, blocks: &[Window]) -> impl Iterator<Item = Outcome<W::Block>> + use<W> {
        let mut state = lock(&self.shared.state);
        let ticket = |&block| self.shared.ask(&mut state, block).map_err(|it| it.outcome.clone());
        let tickets: Vec<_> = blocks.iter().map(ticket).collect();
        if tickets.iter().any(Result::is_err) {
            self.shared.has_work.notify_all();
        }
        tickets.into_iter().map(|ticket| ticket.or_else(|outcome| outcome.wait().clone()))
    }

    pub fn activity(&self) -> Activity {
        let state = lock(&self.shared.state);
        let wanted = || {
            state
                .requests
                .values()
                .filter(|it| it.is_awaited() || it.last_asked.elapsed() < FORGOTTEN)
        };
        let quick = wanted().filter(|request| request.stage != Stage::Slow);
        Activity {
            longest_wait: quick.map(|request| request.first_asked.elapsed()).max(),
            is_building: wanted().any(|request| request.stage == Stage::Slow),
            fault: wanted()
                .filter_map(|it| it.failure.clone())
                .max_by_key(|it| it.0)
                .map(|it| it.2),
        }
    }
}

impl<W: Work> Drop for Loader<W> {
    /// It doesn't wait for its threads, which a server may be holding up.
    fn drop(&mut self) {
        lock(&self.shared.state).is_closed = true;
        self.shared.has_work.notify_all();
    }
}

impl<W: Work> Shared<W> {
    fn ask<'a>(
        &self,
        state: &'a mut State<W::Block>,
        block: Window,
    ) -> Result<Arc<W::Block>, &'a Request<W::Block>> {
        if let Some(made) = state.blocks.get(&block) {
            return Ok(made);
        }
        let now = Instant::now();
        let request = state.requests.entry(block).or_insert_with(|| {
            self.has_work.notify_one();
            let (stage, outcome) = (Stage::Queued, Arc::default());
            Request { first_asked: now, last_asked: now, stage, outcome, failure: None }
        });
        request.last_asked = now;
        Err(request)
    }

    fn serve(&self, turn: usize) {
        let mut state = lock(&self.state);
        while !state.is_closed {
            state = match self.choose(&mut state) {
                Some(block) => self.advance(state, block, turn),
                // Only a failed request becomes due without anyone saying so.
                None if state.requests.is_empty() => {
                    self.has_work.wait(state).unwrap_or_else(PoisonError::into_inner)
                }
                None => {
                    let waited = self.has_work.wait_timeout(state, RETRIES.0 / 4);
                    waited.unwrap_or_else(PoisonError::into_inner).0
                }
            };
        }
    }

    fn choose(&self, state: &mut State<W::Block>) -> Option<Window> {
        let now = Instant::now();
        state.requests.retain(|_, request| {
            request.stage == Stage::Running
                || request.is_awaited()
                || now < request.last_asked + FORGOTTEN
        });
        let may_build = self.is_remote || state.builders < cores();
        let is_due = |request: &Request<_>| {
            let is_resting = request.failure.as_ref().is_some_and(|failure| now < failure.0);
            (request.stage == Stage::Queued || request.stage == Stage::Slow && may_build)
                && (request.is_awaited() || !is_resting)
        };
        let rank = |(block, request): &(&Window, &Request<_>)| {
            // Overviews grow outward from the camera, where the finest are wanted.
            let is_slow = request.stage == Stage::Slow;
            let level = if is_slow { block.level } else { u32::MAX - block.level };
            // Neighbours share their bytes. That spares a disk, but would leave connections idle.
            let (column, row) = block.origin.into();
            let place = if self.is_remote {
                Key::of(block).0 as u64
            } else {
                u64::from(row) << 32 | u64::from(column)
            };
            (is_slow, level, place)
        };
        state.requests.iter().filter(|(_, it)| is_due(it)).min_by_key(rank).map(|(block, _)| *block)
    }

    /// Makes a block, or finds that it is slow, or takes one step toward it.
    fn advance<'a>(
        &'a self,
        mut state: MutexGuard<'a, State<W::Block>>,
        block: Window,
        turn: usize,
    ) -> MutexGuard<'a, State<W::Block>> {
        let Some(request) = state.requests.get_mut(&block) else { return state };
        let was_slow = request.stage == Stage::Slow;
        request.stage = if was_slow { Stage::Slow } else { Stage::Running };
        state.builders += usize::from(was_slow);
        drop(state);

        let (mut stage, mut made) = (Stage::Queued, None);
        let work = AssertUnwindSafe(|| match self.work.next_step(block, turn) {
            Some(step) => {
                stage = Stage::Slow;
                if was_slow { self.work.take_step(step) } else { Ok(()) }
            }
            None if was_slow => Ok(()),
            None => self.work.make(block).map(|it| made = Some(Arc::new(it))),
        });
        let panicked = |_| Err(MapFault::Damaged("it can't be decoded".into()).into());
        let outcome = catch_unwind(work).unwrap_or_else(panicked);

        let mut state = lock(&self.state);
        state.builders -= usize::from(was_slow);
        if let Some(made) = made {
            state.blocks.put(block, made.clone(), W::bytes(&made));
            state.requests.remove(&block).map(|request| request.outcome.set(Ok(made)));
        } else if let Some(request) = state.requests.get_mut(&block)
            // Another thread may have taken its last step meanwhile.
            && (request.stage == Stage::Slow || !was_slow)
        {
            request.stage = stage;
            if was_slow {
                request.first_asked = Instant::now();
            }
            let last_pause = request.failure.take().map_or(Duration::ZERO, |failure| failure.1);
            if let Err(error) = outcome.map_err(Arc::new) {
                drop(std::mem::take(&mut request.outcome).set(Err(error.clone())));
                let pause = (2 * last_pause).clamp(RETRIES.0, RETRIES.1);
                request.failure = Some((Instant::now() + pause, pause, error));
            }
            self.has_work.notify_all();
        }
        state
    }
}
