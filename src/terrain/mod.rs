//! The quadtree of chunks: meshing, choice of detail, culling and streaming. It knows nothing of
//! Vulkan: it says what to upload and what to draw.
//!
//! A node's samples are its [`page`]. From that come its [`mesh`]es, one for each tolerance that
//! has been needed, and its [`tile`] of normals. Each frame, [`select`] walks the tree.

mod cache;
mod grid;
mod ground;
mod horizon;
mod jobs;
mod loaded;
mod mesh;
mod node;
mod outline;
mod page;
mod plots;
mod select;
pub mod shade;
mod skyline;
mod survey;
mod tile;
mod view;
mod workers;

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use cache::Cache;
pub use cache::{Changes, MeshId};
pub use ground::{Ground, VIEW_CELLS};
use jobs::{Job, JobKey, Product};
pub use mesh::{Mesh, Parts};
pub use node::{LEAF_CELLS, Node, PAGE_STEPS};
pub use plots::{Plots, Thinning};
pub use select::Chunk;
use select::Walk;
pub use tile::{TILE_BORDER, TILE_SIDE, TileStyle};
pub use view::{Frustum, View};
use workers::guarded;
pub use workers::{WorkerPanic, Workers};

/// Jobs under way at once in a window. More would still be queued when the camera has moved on.
const STREAMING_JOBS: usize = 96;
/// Finished jobs taken in by one frame of a window, so that uploads never cause a hitch.
const PRODUCTS_PER_FRAME: usize = 24;

/// How finely to draw, and which savings to make.
#[derive(Clone, Copy, Debug)]
pub struct Detail {
    pub pixel_error: f32,
    pub budget_bytes: usize,
    pub frustum_culling: bool,
    pub occlusion_culling: bool,
    pub skirt_culling: bool,
    pub adaptive_meshes: bool,
    pub thinning: bool,
    /// Whether ground that shows only in the water is wanted too.
    pub reflections: bool,
}

pub struct Quadtree {
    ground: Arc<Ground>,
    detail: Detail,
    style: TileStyle,
    errors: FxHashMap<Node, f32>,
    cache: Cache,
    workers: Workers<(JobKey, Product)>,
    started: FxHashSet<JobKey>,
}

impl Quadtree {
    pub fn new(
        ground: Arc<Ground>,
        detail: Detail,
        style: TileStyle,
        tile_slots: u32,
    ) -> Result<Self, WorkerPanic> {
        let errors = guarded(|| survey::survey(&ground))?;
        let (cache, workers) = (Cache::new(tile_slots), Workers::new());
        Ok(Self { ground, detail, style, errors, cache, workers, started: FxHashSet::default() })
    }

    /// The chunks to draw, front to back. With `wait` they are exactly as fine as was asked for;
    /// without it they are the best that is ready.
    pub fn select(&mut self, view: &View, wait: bool) -> Result<Vec<Chunk>, WorkerPanic> {
        loop {
            self.collect(wait)?;
            self.cache.frame += 1;
            let water_level = self.style.water_level;
            let (chunks, mut jobs) =
                Walk::run(&self.ground, &mut self.cache, view, &self.detail, water_level, !wait);

            // Until the pages are in, it isn't known which meshes will be hidden.
            if wait && jobs.iter().any(|job| matches!(job, Job::Page(_))) {
                jobs.retain(|job| matches!(job, Job::Page(_)));
            }
            jobs.retain(|job| !self.started.contains(&job.key()));
            // Coarse first, so that the whole view sharpens evenly.
            jobs.sort_by_key(|job| (matches!(job, Job::Mesh(..)), Reverse(job.node().level)));
            self.make_room(&mut jobs);
            if !wait {
                jobs.truncate(STREAMING_JOBS.saturating_sub(self.workers.busy()));
            }
            jobs.iter().for_each(|&job| self.start(job, wait));
            if !wait || jobs.is_empty() {
                return Ok(chunks);
            }
        }
    }

    /// Whether anything is still being built.
    pub fn is_streaming(&self) -> bool {
        self.workers.busy() > 0
    }

    /// What has been built and dropped. The caller removes what it has dealt with.
    pub fn changes(&mut self) -> &mut Changes {
        &mut self.cache.changes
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
            let (ground, style, error) =
                (self.ground.clone(), self.style, self.errors.get(&job.node()).copied());
            let page = self.cache.touch(job.node()).loaded.as_ref().map(|(page, _)| page.clone());
            self.workers.start(wait, move || (job.key(), job.run(&ground, style, page, error)));
        }
    }

    fn collect(&mut self, wait: bool) -> Result<(), WorkerPanic> {
        let mut products = Vec::new();
        for _ in 0..if wait { usize::MAX } else { PRODUCTS_PER_FRAME } {
            let Some((key, product)) =
                self.workers.collect(wait).inspect_err(|_| self.started.clear())?
            else {
                break;
            };
            self.started.remove(&key);
            products.push((key.0, product));
        }
        // A tile's slot affects how its coordinates round, so it mustn't depend on who finished first.
        products.sort_by_key(|(node, _)| (node.level, node.index.to_array()));
        products.into_iter().for_each(|(node, product)| product.store(node, &mut self.cache));
        Ok(())
    }
}
