//! What lasts from one frame to the next, for one terrain.

pub mod baked;
pub mod chunks;
pub mod clipmap;
pub mod history;
pub mod imagery;
pub mod incoming;
pub mod lighting;
pub mod pictures;
pub mod props;
pub mod routes;
pub mod scenery;
pub mod shadow_map;
pub mod sheets;
mod slots;

use std::sync::Arc;

use glam::UVec2;

use super::eye::Eye;
use super::{Feature, Look, RenderError, RenderOptions};
use crate::Camera;
use crate::gpu::Gpu;
use crate::heights::{Placement, Terrain};
use crate::terrain::{Ground, Scope, Selector, TileStyle};
use chunks::Chunks;
use imagery::VirtualTexture;
use routes::Routes;

/// A terrain's quadtree, the GPU's copy of it, and what is laid on it.
pub struct Geometry {
    pub ground: Arc<Ground>,
    pub placement: Placement,
    pub tree: Selector,
    pub chunks: Chunks,
    pub imagery: Option<VirtualTexture>,
    pub routes: Option<Routes>,
    /// About where the mirror is, for choosing the chunks that it shows. It lags, so that walks can be kept.
    sought_mirror: Option<f32>,
}

impl Geometry {
    pub fn new(gpu: &Gpu, terrain: &Terrain, options: &RenderOptions) -> Result<Self, RenderError> {
        let style = match options.look {
            Look::Full => TileStyle { mip_levels: 3, has_heights: true },
            Look::Basic => TileStyle { mip_levels: 1, has_heights: false },
        };
        let has_relief = options.look == Look::Full && options.has(Feature::Relief);
        let terrain = if has_relief { terrain } else { &terrain.without_relief() };
        let ground = Arc::new(Ground::new(terrain));
        let chunks = Chunks::new(gpu, &ground, style)?;
        let tree = Selector::new(ground.clone(), options.detail(), style, chunks.tile_slots())?;
        let imagery =
            options.is_draped().then(|| VirtualTexture::new(gpu, terrain, &options.imagery));
        let routes =
            (!options.overlays.is_empty()).then(|| Routes::new(gpu, terrain, &options.overlays));
        let (imagery, routes) = (imagery.transpose()?, routes.transpose()?);
        Ok(Self {
            ground,
            placement: terrain.placement(),
            tree,
            chunks,
            imagery,
            routes,
            sought_mirror: None,
        })
    }

    pub fn eye(&self, camera: &Camera, size: UVec2) -> Eye {
        Eye::new(camera, size, &self.ground, self.placement)
    }

    /// The height of the water that is drawn, in ground space.
    pub fn water_level(&self, options: &RenderOptions) -> Option<f32> {
        options.drawn_water_level().map(|level| level * self.ground.height_scale)
    }

    /// The height at which the world is mirrored, in ground space. There is one mirror for all waters.
    pub fn mirror_level(&self, options: &RenderOptions) -> Option<f32> {
        let sea = self.water_level(options).filter(|_| options.draws_reflections())?;
        Some(self.chunks.sheets.main_level.map_or(sea, |level| level.max(sea)))
    }

    /// Makes later scopes suit the mirror, and says whether they have changed.
    pub fn follow_mirror(&mut self, eye: &Eye, options: &RenderOptions) -> bool {
        /// A share of the eye's height over the mirror, and metres.
        const LAG: (f32, f32) = (0.1, 2.0);
        let levels = self.mirror_level(options).zip(self.scope(eye, options).mirror());
        let has_moved = |&(level, sought): &(f32, f32)| {
            (level - sought).abs() > LAG.0 * (eye.view.eye.y as f32 - level).abs() + LAG.1
        };
        let moved = levels.filter(has_moved).map(|(level, _)| level);
        self.sought_mirror = moved.or(self.sought_mirror);
        moved.is_some()
    }

    /// A chunk's water is drawn with it, so it is wanted if its water is in sight, or its reflection.
    pub fn scope(&self, eye: &Eye, options: &RenderOptions) -> Scope {
        let water_level = self.water_level(options);
        let mirror = water_level.filter(|_| options.draws_reflections());
        let mirror = mirror.map(|sea| self.sought_mirror.map_or(sea, |level| level.max(sea)));
        Scope {
            view: eye.view,
            least_top: water_level.unwrap_or(-1e30),
            second_view: mirror.map(|level| eye.view.mirrored(level)),
        }
    }
}
