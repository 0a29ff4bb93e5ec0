//! The quadtree of chunks: meshing, choice of detail, culling and streaming. It knows nothing of
//! Vulkan: it says what to upload and what to draw.
//!
//! A node's samples are its [`page`]. From that come its [`mesh`]es, one for each tolerance that
//! has been needed, its [`tile`] of normals and its [`sheet`] of water. [`select`] walks the tree to choose
//! among them, and the [`selector`] keeps each [`selection`] for as long as it holds.

mod cache;
mod curve;
mod grid;
mod ground;
mod horizon;
mod jobs;
mod loaded;
mod mesh;
mod node;
mod outline;
mod page;
mod rays;
mod roughness;
mod select;
mod selection;
mod selector;
mod sheet;
mod skyline;
mod survey;
mod tile;
mod view;
mod workers;

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Instant;

use glam::Vec3Swizzles;
use rustc_hash::{FxHashMap, FxHashSet};

use cache::Cache;
pub use cache::{Changes, MeshId};
pub use curve::Quad;
pub use ground::{Ground, VIEW_CELLS};
use jobs::{Job, JobKey, Product};
pub use loaded::LoadedPages;
pub use mesh::Parts;
pub use node::{LEAF_CELLS, Node, PAGE_STEPS, Side};
use page::Page;
pub use select::Chunk;
use select::Walk;
pub use selection::Selection;
pub use selector::Selector;
pub use sheet::{Blocks, Knot, Sheet};
use survey::Findings;
pub use tile::{TILE_BORDER, TILE_SIDE, TileStyle, to_level};
pub use view::{Frustum, Scope, Slack, View};
use workers::guarded;
pub use workers::{BuildError, WorkerPanic, Workers};

/// Jobs under way at once in a window. More would still be queued when the camera has moved on.
const STREAMING_JOBS: usize = 96;
/// Pages of streamed or endless ground that are waited for at once.
const PAGE_BATCH: usize = 48;
/// Finished jobs taken in by one frame of a window, so that uploads never cause a hitch.
const PRODUCTS_PER_FRAME: usize = 12;

/// How finely to draw, and which savings to make.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Detail {
    pub pixel_error: f32,
    pub budget_bytes: usize,
    pub frustum_culling: bool,
    pub occlusion_culling: bool,
    pub skirt_culling: bool,
    pub adaptive_meshes: bool,
    pub thinning: bool,
}

struct Quadtree {
    ground: Arc<Ground>,
    detail: Detail,
    style: TileStyle,
    findings: FxHashMap<Node, Findings>,
    cache: Cache,
    workers: Workers<(JobKey, Product)>,
    started: FxHashSet<JobKey>,
    /// Finished, and waiting for the rest of their batch.
    arrived: Vec<(JobKey, Product)>,
    /// Whether the last walk wanted samples that a streamed source hasn't yet got.
    is_starved: bool,
}

impl Quadtree {
    pub fn new(
        ground: Arc<Ground>,
        detail: Detail,
        style: TileStyle,
        tile_slots: u32,
    ) -> Result<Self, BuildError> {
        let findings = guarded(|| survey::survey(&ground))?;
        let (cache, workers) = (Cache::new(tile_slots, style), Workers::new());
        let (started, arrived) = Default::default();
        Ok(Self {
            ground,
            detail,
            style,
            findings,
            cache,
            workers,
            started,
            arrived,
            is_starved: false,
        })
    }

    /// The chunks to draw. With `wait` they are at least as fine as was asked for; without it they
    /// are the best that is ready.
    pub fn select(
        &mut self,
        scope: Scope,
        slack: Slack,
        wait: bool,
    ) -> Result<Selection, BuildError> {
        loop {
            let most = if wait { usize::MAX } else { PRODUCTS_PER_FRAME };
            self.collect(most, (!wait).then(Instant::now))?;
            self.store();
            let chunks = self.walk(&scope, slack, wait);
            let (number, is_complete) =
                (self.cache.frame, self.workers.busy() == 0 && !self.is_starved);
            if !wait || is_complete {
                let pages =
                    LoadedPages { ground: self.ground.clone(), pages: self.cache.pages.clone() };
                return Ok(Selection {
                    chunks,
                    frame: self.ground.frame_at(scope.view.eye),
                    pages,
                    scope,
                    slack,
                    number,
                    was_awaited: wait,
                    is_complete,
                });
            }
        }
    }

    /// Works toward what [`Self::select`] would wait for. Returns about what share of it is built,
    /// which is 1 only when all is.
    pub fn build_until(&mut self, scope: &Scope, deadline: Instant) -> Result<f32, BuildError> {
        loop {
            self.collect(usize::MAX, Some(deadline))?;
            if self.workers.busy() > 0 {
                // Pages come first, and little is known of the rest until they have.
                let made = self.arrived.iter().filter(|(_, it)| !matches!(it, Product::Page(..)));
                return Ok(made.count() as f32 / (self.arrived.len() + self.workers.busy()) as f32);
            }
            self.store();
            self.walk(scope, Slack::default(), true);
            if self.workers.busy() == 0 {
                return Ok(1.0);
            }
        }
    }

    /// Chooses chunks from what is built, and starts on what is missing.
    fn walk(&mut self, scope: &Scope, slack: Slack, wait: bool) -> Vec<Chunk> {
        self.cache.frame += 1;
        let (chunks, mut jobs) =
            Walk::run(&self.ground, &mut self.cache, (scope, slack), &self.detail, !wait);

        // Until the pages are in, it isn't known which meshes will be hidden.
        if wait && jobs.iter().any(|job| matches!(job, Job::Page(_))) {
            jobs.retain(|job| matches!(job, Job::Page(_)));
            // The nearest go first, so that what they hide is never fetched.
            if !self.ground.is_surveyed() && self.detail.occlusion_culling {
                // A server is better kept busy, but endless ground costs as much far off as near.
                let eye = (scope.view.eye.xz() / self.ground.cell).as_i64vec2();
                let furthest = 2 * jobs[0].node().cells_from(eye) + jobs[0].node().cells();
                jobs.retain(|job| {
                    self.ground.is_streamed() || job.node().cells_from(eye) <= furthest
                });
                jobs.truncate(PAGE_BATCH);
            }
        }
        jobs.retain(|job| !self.started.contains(&job.key()));
        // Asking for all of a batch at once lets the source fetch it in parallel.
        let (source, wanted) = (self.ground.terrain.source(), jobs.len());
        jobs.retain(|job| {
            !matches!(job, Job::Page(_)) || source.request(Page::region(job.node())) || wait
        });
        self.is_starved = jobs.len() < wanted;
        // Coarse first, so that the whole view sharpens evenly.
        jobs.sort_by_key(|job| (matches!(job, Job::Mesh(..)), Reverse(job.node().level)));
        self.make_room(&mut jobs);
        if !wait {
            jobs.truncate(STREAMING_JOBS.saturating_sub(self.workers.busy()));
        }
        jobs.iter().for_each(|&job| self.start(job, wait));
        chunks
    }

    /// Evicts what is over the budget, and drops the last tile jobs if the atlas can't hold them.
    fn make_room(&mut self, jobs: &mut Vec<Job>) {
        let is_tile = |job: &Job| matches!(job, Job::Tile(_));
        let tiles = jobs.iter().filter(|job| is_tile(job));
        self.cache.evict(self.detail.budget_bytes, tiles.clone().count());
        // Other nodes can borrow their lighting, but a root with none would not be drawn.
        let roots = tiles.filter(|job| job.node().level == self.ground.root_level).count();
        (self.cache.free_tiles.len()..roots).for_each(|_| self.cache.give_up_tile());
        let mut slots = 0..self.cache.free_tiles.len();
        jobs.retain(|job| !is_tile(job) || slots.next().is_some());
    }

    fn start(&mut self, job: Job, wait: bool) {
        if self.started.insert(job.key()) {
            let (ground, style) = (self.ground.clone(), self.style);
            let findings = self.findings.get(&job.node()).copied().unwrap_or_default();
            let page = self.cache.touch(job.node()).loaded.as_ref().map(|(page, _)| page.clone());
            self.workers.start(wait, move || {
                Ok((job.key(), job.run(&ground, style, page, (findings, wait))?))
            });
        }
    }

    fn collect(&mut self, most: usize, deadline: Option<Instant>) -> Result<(), BuildError> {
        for _ in 0..most {
            let finished =
                self.workers.collect_by(deadline).inspect_err(|_| self.started.clear())?;
            let Some(finished) = finished else { break };
            self.arrived.push(finished);
        }
        Ok(())
    }

    fn store(&mut self) {
        // A tile's slot affects how its coordinates round, so it mustn't depend on who finished first.
        self.arrived.sort_by_key(|((node, _), _)| (node.level, node.index.to_array()));
        for (key, product) in self.arrived.drain(..) {
            self.started.remove(&key);
            product.store(key.0, &mut self.cache);
        }
    }
}
